#include "app/window/document.h"

#include "io/files.h"
#include "io/loader.h"
#include "io/network_edits.h"
#include "io/scenario_writer.h"

#include <QFileInfo>

namespace motelens {

/// Swaps the scenario with the one that it holds, whichever way it is going.
class Document::Edit final : public QUndoCommand {
public:
    Edit(Document& document, const QString& name, Scenario other, bool merges)
        : QUndoCommand(name), document_(document), other_(std::move(other)), merges_(merges) {}

    int id() const override { return merges_ ? 1 : -1; }
    void undo() override { redo(); }

    void redo() override {
        relocate(other_, document_.scenario().path);
        std::swap(document_.file_.scenario, other_);
        emit document_.edited();
    }

    bool mergeWith(const QUndoCommand* later) override {
        setObsolete(later->text() == text() && sameScenario(other_, document_.scenario()));
        return later->text() == text();
    }

private:
    Document& document_;
    Scenario other_;
    bool merges_;
};

Document::Document(QObject* parent) : QObject(parent) {
    connect(&history_, &QUndoStack::cleanChanged, this, &Document::stateChanged);
}

QString Document::path() const {
    return scenario().path.starts_with(':') ? "" : qt(scenario().path);
}

QString Document::name() const {
    return !path().isEmpty()          ? QFileInfo(path()).fileName()
           : scenario().title.empty() ? "Untitled"
                                      : qt(scenario().title);
}

void Document::replace(ScenarioFile file, bool unsaved) {
    emit aboutToBeReplaced();
    file_ = std::move(file);
    known_ = {};
    history_.clear();
    if (unsaved)
        history_.resetClean();
    emit replaced();
    emit stateChanged();
}

void Document::markSaved(ScenarioFile file) {
    const bool moved = file.scenario.path != scenario().path;
    file_ = std::move(file);
    history_.setClean();
    emit stateChanged();
    if (moved)
        emit edited();
}

void Document::edit(const QString& name, const std::function<void(Scenario&)>& change, bool merges) {
    Scenario changed = scenario();
    change(changed);
    if (sameScenario(changed, scenario()))
        return;
    forgetChangedPlaces(scenario(), changed);
    history_.push(new Edit(*this, name, std::move(changed), merges));
}

void Document::editNodes(const QString& name, const std::function<void(Nodes&)>& change) {
    auto changed = std::make_shared<Nodes>(nodes());
    change(*changed);
    edit(name, [&](Scenario& edited) {
        edits::setNodes(edited, *changed);
        rememberNodes(edited, changed);
    });
}

bool Document::knowsNodesOf(const Scenario& scenario) const {
    return known_.nodes && known_.topology == scenario.topology && known_.seed == scenario.seed &&
           known_.range == scenario.radio.range;
}

void Document::rememberNodes(const Scenario& scenario, std::shared_ptr<const Nodes> nodes) {
    known_ = {scenario.topology, scenario.seed, scenario.radio.range, std::move(nodes)};
}

const Nodes& Document::nodes() {
    if (!knowsNodesOf(scenario())) {
        const auto topology = Loader().topology(scenario());
        rememberNodes(scenario(), {topology, &topology->nodes});
    }
    return *known_.nodes;
}

} // namespace motelens
