#pragma once

#include "widgets/canvas/scene.h"

#include <QKeySequence>

namespace motelens {

class Canvas;

/// Where the mouse is.
struct Pointer {
    QPointF screen;
    Position ground;
    Projection pane;
    Qt::KeyboardModifiers modifiers;
    std::optional<NodeId> node;
};

/// From where the button went down to where the mouse is now.
struct Gesture {
    Pointer from;
    Pointer to;

    bool isDrag() const { return (to.screen - from.screen).manhattanLength() > 4; }
    bool joinsTwoNodes() const { return from.node && to.node && *from.node != *to.node; }
};

/// One way for the left mouse button to work on the canvas.
class Tool {
public:
    virtual ~Tool() = default;

    virtual void press(const Pointer&) {}
    virtual void drag(const Gesture&, QPointF /*sinceLast*/) {}
    virtual void release(const Gesture&) {}
    /// During a drag, with a dashed pen and a pale brush.
    virtual void paint(QPainter&, const Gesture&) const {}

    /// Also its icon's name.
    QString id;
    QString name;
    QString hint;
    QKeySequence shortcut;
    Qt::CursorShape cursor = Qt::ArrowCursor;

protected:
    Canvas* canvas = nullptr;
    friend std::vector<std::unique_ptr<Tool>> makeTools(Canvas& canvas);
};

std::vector<std::unique_ptr<Tool>> makeTools(Canvas& canvas);

} // namespace motelens
