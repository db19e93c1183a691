#pragma once

#include "app/window/document.h"
#include "app/window/engine.h"
#include "app/window/workspace.h"
#include "run/summary.h"

#include <QElapsedTimer>
#include <QTimer>

namespace motelens {

struct ChartData;

/// Keeps the views up to date with the engine, and answers what the user selects in them. It also runs the whole
/// scenario in the background, for its total cost and for the chart.
class Presenter : public QObject {
public:
    Presenter(const Workspace& workspace, Document& document, Engine& engine);

    bool isBusy() const { return background_.isBusy() || panelsDue_.isActive(); }

private:
    void connectSelection();
    void onLoaded(const std::shared_ptr<const Setup>& setup, const QString& problem, const Names& warnings);
    void onShown(const std::shared_ptr<const Snapshot>& snapshot, const std::shared_ptr<const Ground>& ground);
    void clear(const QString& message);
    void listProblems(const QString& fault, const Names& warnings) const;
    void updatePanels();
    void inspectPacket(const std::shared_ptr<const EpochScript>& script, std::size_t line);
    void inspectRow(const TracedRow& row, const Names& headings);
    void findMissing();
    void showComparison(const ChartData& data, const std::vector<StateTable>& savings) const;
    void priceCandidates();
    void compare(bool asked);

    const Workspace& workspace_;
    Document& document_;
    Engine& engine_;
    std::shared_ptr<const Setup> setup_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::optional<Summary> whole_;
    /// Whether the inspector follows the selected node, as opposed to showing a packet or a row.
    bool inspectsNode_ = true;
    /// What the chart, the candidate plans and the missing rows were last asked for.
    std::shared_ptr<const Setup> charted_;
    std::shared_ptr<const Setup> priced_;
    std::tuple<std::shared_ptr<const Setup>, std::size_t, Epoch> missingFor_;
    /// Text is laid out less often than the canvas is drawn.
    QTimer panelsDue_;
    QElapsedTimer sincePanels_;
    Worker background_;
};

} // namespace motelens
