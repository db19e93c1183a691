#pragma once

#include "io/scenario_file.h"
#include "model/topology.h"

#include <QUndoStack>

namespace motelens {

/// The scenario that is open, and its history of edits.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(QObject* parent = nullptr);

    const Scenario& scenario() const { return file_.scenario; }
    const ScenarioFile& file() const { return file_; }
    QUndoStack& history() { return history_; }
    /// Empty for an example, or one that has never been saved.
    QString path() const;
    QString name() const;
    bool isModified() const { return !history_.isClean(); }

    /// `unsaved` is for one that exists nowhere else, such as an import.
    void replace(ScenarioFile file, bool unsaved);
    void markSaved(ScenarioFile file);

    /// One undoable step. With `merges`, it joins the step before if that has the same name.
    void edit(const QString& name, const std::function<void(Scenario&)>& change, bool merges = false);
    /// The same, for a change to the nodes themselves.
    void editNodes(const QString& name, const std::function<void(Nodes&)>& change);

    /// Saves working out the nodes again when they are next edited.
    void rememberNodes(const Scenario& scenario, std::shared_ptr<const Nodes> nodes);
    /// Throws InputError if the scenario's topology cannot be built.
    const Nodes& nodes();

signals:
    void aboutToBeReplaced();
    void replaced();
    void edited();
    /// Its name or whether it is modified.
    void stateChanged();

private:
    class Edit;

    struct KnownNodes {
        TopologySettings topology;
        std::int64_t seed = 0;
        Metres range;
        std::shared_ptr<const Nodes> nodes;
    };

    bool knowsNodesOf(const Scenario& scenario) const;

    ScenarioFile file_;
    QUndoStack history_;
    KnownNodes known_;
};

} // namespace motelens
