#include "widgets/canvas/tools.h"

#include "io/network_edits.h"
#include "widgets/canvas/canvas.h"

#include <QPainter>

namespace motelens {
namespace {

bool extends(const Pointer& pointer) {
    return pointer.modifiers & (Qt::ShiftModifier | Qt::ControlModifier);
}

class SelectTool final : public Tool {
    void press(const Pointer& pointer) override {
        if (!pointer.node)
            return;
        NodeIds ids = canvas->selection();
        if (extends(pointer) && std::erase(ids, *pointer.node) == 0)
            ids.push_back(*pointer.node);
        else if (!extends(pointer) && !std::ranges::binary_search(ids, *pointer.node))
            ids = {*pointer.node};
        canvas->select(std::move(ids));
    }

    /// With snapping on, the node that was picked up lands on the grid, and the others keep their places around it.
    Position offset(const Gesture& gesture) const {
        const Position moved = gesture.from.pane.toGround(gesture.to.screen);
        const auto node = canvas->nodes().find(*gesture.from.node);
        const Position start = node ? canvas->nodes().positions[*node] : gesture.from.ground;
        const Position end = edits::snapped(
            {start.x + moved.x - gesture.from.ground.x, start.y + moved.y - gesture.from.ground.y}, canvas->snapStep());
        return {end.x - start.x, end.y - start.y};
    }

    void drag(const Gesture& gesture, QPointF) override {
        if (gesture.from.node)
            canvas->showDrag(gesture.isDrag() ? std::optional(offset(gesture)) : std::nullopt);
    }

    void release(const Gesture& gesture) override {
        if (gesture.from.node && gesture.isDrag() && offset(gesture) != Position())
            emit canvas->moveRequested(offset(gesture));
        else if (gesture.from.node)
            canvas->showDrag(std::nullopt);
        else if (gesture.isDrag() || !pickPacket(gesture.to))
            selectWithin(gesture);
    }

    bool pickPacket(const Pointer& pointer) const {
        constexpr double reach = 12;
        const auto apart = [&](const PacketView& packet) {
            return QLineF(packetPoint(packet, canvas->nodes(), pointer.pane), pointer.screen).length();
        };
        const auto& packets = canvas->snapshot()->main().packets;
        const auto nearest = std::ranges::min_element(packets, {}, apart);
        if (nearest == packets.end() ||
            apart(*nearest) > reach + (nearest->to == everyone ? 2 * canvas->scene().nodeRadius(pointer.pane) - 6 : 0))
            return false;
        emit canvas->packetPicked(nearest->line);
        return true;
    }

    void selectWithin(const Gesture& gesture) const {
        const QRectF box = QRectF(gesture.from.screen, gesture.to.screen).normalized();
        NodeIds ids = extends(gesture.from) ? canvas->selection() : NodeIds();
        for (const NodeIndex node : canvas->nodes().indices()) {
            if (box.contains(gesture.from.pane.toScreen(canvas->nodes().positions[node])))
                ids.push_back(canvas->nodes().ids[node]);
        }
        canvas->select(std::move(ids));
    }

    void paint(QPainter& painter, const Gesture& gesture) const override {
        if (!gesture.from.node)
            painter.drawRect(QRectF(gesture.from.screen, gesture.to.screen));
    }
};

class PanTool final : public Tool {
    void drag(const Gesture&, QPointF sinceLast) override { canvas->pan(sinceLast); }
};

class PlaceTool final : public Tool {
    void release(const Gesture& gesture) override {
        if (!gesture.to.node)
            emit canvas->placeRequested(edits::snapped(gesture.to.ground, canvas->snapStep()));
    }
};

class SinkTool final : public Tool {
    void release(const Gesture& gesture) override {
        if (gesture.to.node)
            emit canvas->sinkRequested(*gesture.to.node);
    }
};

class LinkTool : public Tool {
    void release(const Gesture& gesture) override {
        if (gesture.joinsTwoNodes())
            emit canvas->linkToggleRequested(*gesture.from.node, *gesture.to.node);
    }

    void paint(QPainter& painter, const Gesture& gesture) const override {
        if (gesture.from.node)
            painter.drawLine(gesture.from.screen, gesture.to.screen);
    }
};

class FailTool final : public LinkTool {
    void release(const Gesture& gesture) override {
        if (gesture.joinsTwoNodes())
            emit canvas->cutToggleRequested(*gesture.from.node, *gesture.to.node);
        else if (gesture.from.node && gesture.from.node == gesture.to.node)
            emit canvas->failToggleRequested(*gesture.from.node);
    }
};

class EventTool final : public Tool {
    void release(const Gesture& gesture) override {
        const Metres radius = gesture.isDrag()
                                  ? distance(gesture.from.ground, gesture.from.pane.toGround(gesture.to.screen))
                                  : canvas->scene().ground.spacing();
        emit canvas->disturbanceRequested(gesture.from.ground, radius);
    }

    void paint(QPainter& painter, const Gesture& gesture) const override {
        const double radius = QLineF(gesture.from.screen, gesture.to.screen).length();
        painter.drawEllipse(gesture.from.screen, radius, radius);
    }
};

} // namespace

std::vector<std::unique_ptr<Tool>> makeTools(Canvas& canvas) {
    std::vector<std::unique_ptr<Tool>> tools;
    const auto add = [&](std::unique_ptr<Tool> tool, const char* id, const char* name, Qt::Key key,
                         Qt::CursorShape cursor, const char* hint) {
        tool->canvas = &canvas;
        tool->id = id;
        tool->name = name;
        tool->shortcut = key;
        tool->cursor = cursor;
        tool->hint = hint;
        tools.push_back(std::move(tool));
    };
    add(std::make_unique<SelectTool>(), "select", "Select", Qt::Key_V, Qt::ArrowCursor,
        "Click a node or packet to inspect it. Drag a node to move it, or the ground to select. Right-drag pans; the "
        "wheel zooms.");
    add(std::make_unique<PanTool>(), "pan", "Pan", Qt::Key_H, Qt::OpenHandCursor, "Drag to move the view.");
    add(std::make_unique<PlaceTool>(), "place", "Place Nodes", Qt::Key_A, Qt::CrossCursor, "Click to place a node.");
    add(std::make_unique<LinkTool>(), "link", "Add or Remove Links", Qt::Key_L, Qt::CrossCursor,
        "Drag from one node to another to add a link, or to remove the one that is there.");
    add(std::make_unique<SinkTool>(), "sink", "Set the Sink", Qt::Key_K, Qt::PointingHandCursor,
        "Click the node that is to be the sink.");
    add(std::make_unique<FailTool>(), "fail", "Fail or Revive", Qt::Key_X, Qt::PointingHandCursor,
        "Click a node to fail or revive it from now on. Drag between two nodes to cut or restore their link.");
    add(std::make_unique<EventTool>(), "event", "Paint a Sensor Event", Qt::Key_E, Qt::CrossCursor,
        "Drag out a circle in which the readings of the heatmap's sensor, or the query's, rise from now on.");
    return tools;
}

} // namespace motelens
