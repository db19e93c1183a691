#pragma once

#include "app/window/document.h"
#include "app/window/engine.h"
#include "app/window/workspace.h"

namespace motelens {

/// Turns what the user does on the canvas, the timeline and the forms into edits of the document.
class EditController : public QObject {
public:
    EditController(const Workspace& workspace, Document& document, Engine& engine);

private:
    void addCommands();
    void addTools();
    void connectCanvas();
    void connectTimeline();
    void connectForms();

    /// Does it only while there is a network on show, and tells in place of any fault.
    void attempt(const std::function<void()>& act) const;
    void editNodes(const QString& name, const std::function<void(Nodes&)>& change);
    void removeSelected();
    void copy() const;
    void paste();
    void exploreRoute();
    void fillTableMenu(QMenu* menu);
    void layFloorPlan();

    /// The epoch from which a change made now takes effect.
    Epoch nextEpoch() const;
    /// Makes the edit, and moves on to where it takes effect so that it can be seen.
    void happen(const QString& name, const std::function<void(Scenario&, Epoch)>& change);
    void toggleAlive(const NodeIds& ids);
    void disturb(Position centre, Metres radius);
    void showTimelineMenu(QPoint at, Epoch epoch, std::optional<std::size_t> event);

    const Workspace& workspace_;
    Document& document_;
    Engine& engine_;
    Canvas& canvas_;
};

} // namespace motelens
