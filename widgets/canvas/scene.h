#pragma once

#include "run/journeys.h"
#include "run/snapshot.h"
#include "widgets/theme.h"

#include <QFont>
#include <QImage>

class QPainter;

namespace motelens {

/// The part of the ground that is in sight.
struct Camera {
    Position centre;
    double pixelsPerMetre = 1;
};

/// A camera's view in one rectangle of the screen. North is up.
struct Projection {
    Camera camera;
    QRectF area;

    QPointF toScreen(const Position& at) const {
        return area.center() + QPointF(at.x - camera.centre.x, camera.centre.y - at.y) * camera.pixelsPerMetre;
    }
    QRectF toScreen(const Extent& extent) const {
        return QRectF(toScreen(extent.least), toScreen(extent.greatest)).normalized();
    }
    Position toGround(QPointF point) const {
        const QPointF offset = (point - area.center()) / camera.pixelsPerMetre;
        return {camera.centre.x + offset.x(), camera.centre.y - offset.y()};
    }
};

struct Layers {
    bool links = true;
    bool tree = true;
    bool packets = true;
    bool labels = true;
    /// The sketch's layers that the user has turned on or off.
    std::map<std::string, bool, std::less<>> chosen;

    bool shows(const Sketch::Layer& layer) const {
        const auto found = chosen.find(layer.name);
        return found == chosen.end() ? layer.shownAtFirst : found->second;
    }
};

/// What is worked out once for each network, to draw it and to find nodes on it.
class Ground {
public:
    explicit Ground(std::shared_ptr<const Setup> setup);

    const Topology& topology() const { return setup_->topology(); }
    const Vicinity& vicinity() const;
    /// The usual distance from a node to its nearest neighbours.
    Metres spacing() const { return spacing_; }
    /// The nodes and the floor plan.
    const Extent& extent() const { return extent_; }
    const QImage& floorPlan() const { return floorPlan_; }
    const Extent& floorExtent() const { return floorExtent_; }
    /// Whether it also serves for that set-up.
    bool fits(const Setup& setup) const;

private:
    std::shared_ptr<const Setup> setup_;
    Extent extent_;
    Metres spacing_;
    QImage floorPlan_;
    Extent floorExtent_;
    mutable std::optional<Vicinity> vicinity_;
};

/// What the user is doing on top of the picture.
struct Overlay {
    /// Rising.
    NodeIds selected;
    /// How far the selected nodes have been dragged.
    std::optional<Position> dragged;
    std::vector<Journey> journeys;
};

/// One picture of the network: the window's canvas and `render` both draw this.
struct Scene {
    const Snapshot& snapshot;
    const Ground& ground;
    const Theme& theme;
    QRectF area;
    QFont font;
    Layers layers;
    /// The whole network if not given.
    std::optional<Camera> camera;
    const Overlay* overlay = nullptr;
    /// Whether every node must be a shape of its own, however many there are.
    bool vector = false;

    /// The camera that shows the whole network in a pane of that size.
    Camera cameraForAll(QSizeF size) const;
    /// Each view's place on the screen.
    std::vector<Projection> panes() const;
    double nodeRadius(const Projection& pane) const;
    double lineHeight() const;
    void paint(QPainter& painter) const;
};

/// The usual font, in pixels so that a picture is laid out alike on every device.
QFont sceneFont(double scale = 1);

/// Where a packet is drawn.
QPointF packetPoint(const PacketView& packet, const Nodes& nodes, const Projection& pane);

void paintNetwork(QPainter& painter, const Scene& scene, const NetworkView& view, const Projection& pane);
/// `points` are the places of its nodes.
void paintShape(QPainter& painter, const Scene& scene, const Sketch::Shape& shape, const QPolygonF& points,
                double radius);
void paintLegend(QPainter& painter, const Scene& scene, const QRectF& area);
void paintMark(QPainter& painter, const Theme& theme, MarkView::Kind kind, QPointF at, double radius);
void paintNode(QPainter& painter, const Theme& theme, QPointF at, double radius, const QColor& fill, NodeState state,
               bool isSink);
void paintCritical(QPainter& painter, const Theme& theme, QPointF at, double radius);

} // namespace motelens
