#pragma once

#include "widgets/canvas/scene.h"
#include "widgets/canvas/tools.h"

#include <QWidget>

namespace motelens {

/// A canvas's picture with all that it is made from, to be drawn on another thread while the canvas goes on.
struct HeldScene {
    std::shared_ptr<const Snapshot> snapshot;
    std::shared_ptr<const Ground> ground;
    Overlay overlay;
    Scene asShown;

    Scene scene(bool vector = false) const {
        Scene copy = asShown;
        copy.overlay = &overlay;
        copy.vector = vector;
        return copy;
    }
};

/// Shows a snapshot, pans and zooms, and hands the left button to the current tool. It changes nothing itself: the
/// tools ask for changes through its signals.
class Canvas : public QWidget {
    Q_OBJECT

public:
    explicit Canvas(QWidget* parent = nullptr);
    ~Canvas() override;

    /// With no snapshot it shows `message`.
    void showSnapshot(std::shared_ptr<const Snapshot> snapshot, std::shared_ptr<const Ground> ground);
    void showMessage(const QString& message);
    const Snapshot* snapshot() const { return snapshot_.get(); }
    const Nodes& nodes() const { return ground_->topology().nodes; }
    Scene scene() const;
    HeldScene holdScene() const { return {snapshot_, ground_, {.journeys = overlay_.journeys}, scene()}; }

    const std::vector<std::unique_ptr<Tool>>& tools() const { return tools_; }
    void setTool(Tool* tool);
    Layers& layers() { return layers_; }
    void setTextScale(double scale);
    void setSnapping(bool on) { snapping_ = on; }
    /// A round distance that suits the zoom, if snapping is on.
    std::optional<Metres> snapStep() const;

    const NodeIds& selection() const { return overlay_.selected; }
    void select(NodeIds ids);
    /// Selects the next or the previous node, by id.
    void selectNeighbour(int direction);
    void showDrag(std::optional<Position> offset);
    void showJourneys(std::vector<Journey> journeys);

    void fit();
    void zoom(double factor, std::optional<QPointF> about = {});
    void pan(QPointF pixels);
    /// Stops the view from following the network's extent, so that an edit does not move it.
    void holdStill();
    QPointF pointOf(NodeId id) const;
    Pointer pointerAt(QPointF screen, Qt::KeyboardModifiers modifiers = {}) const;

signals:
    void selectionChanged();
    void packetPicked(std::size_t line);
    void menuRequested(QPoint globalPosition);
    void placeRequested(motelens::Position at);
    void moveRequested(motelens::Position by);
    void sinkRequested(motelens::NodeId node);
    void linkToggleRequested(motelens::NodeId a, motelens::NodeId b);
    void failToggleRequested(motelens::NodeId node);
    void cutToggleRequested(motelens::NodeId a, motelens::NodeId b);
    void disturbanceRequested(motelens::Position centre, motelens::Metres radius);

private:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    Projection paneAt(QPointF screen) const;

    std::shared_ptr<const Snapshot> snapshot_;
    std::shared_ptr<const Ground> ground_;
    QString message_;
    std::optional<Camera> camera_;
    Layers layers_;
    Overlay overlay_;
    double textScale_ = 1;
    bool snapping_ = false;

    std::vector<std::unique_ptr<Tool>> tools_;
    Tool* tool_ = nullptr;
    std::optional<Gesture> gesture_;
    QPointF lastPoint_;
    bool panned_ = false;
};

} // namespace motelens
