#include "widgets/canvas/canvas.h"

#include <QMouseEvent>
#include <QPainter>

namespace motelens {

Canvas::Canvas(QWidget* parent) : QWidget(parent), tools_(makeTools(*this)) {
    setObjectName("canvas");
    setAccessibleName("Network");
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setMinimumSize(320, 220);
    setTool(tools_.front().get());
}

Canvas::~Canvas() = default;

void Canvas::showSnapshot(std::shared_ptr<const Snapshot> snapshot, std::shared_ptr<const Ground> ground) {
    if (!snapshot_ || &snapshot->setup() != &snapshot_->setup()) {
        overlay_.journeys.clear();
        if (!gesture_)
            overlay_.dragged.reset();
    }
    if (snapshot_ && snapshot->views.size() != snapshot_->views.size())
        camera_.reset();
    snapshot_ = std::move(snapshot);
    ground_ = std::move(ground);
    update();
}

void Canvas::showMessage(const QString& message) {
    snapshot_.reset();
    gesture_.reset();
    camera_.reset();
    overlay_ = {};
    message_ = message;
    update();
}

Scene Canvas::scene() const {
    return {*snapshot_, *ground_, Theme::of(palette()), rect(), sceneFont(textScale_), layers_, camera_, &overlay_};
}

void Canvas::setTool(Tool* tool) {
    tool_ = tool;
    gesture_.reset();
    setCursor(tool->cursor);
}

void Canvas::setTextScale(double scale) {
    textScale_ = scale;
    fit();
}

std::optional<Metres> Canvas::snapStep() const {
    constexpr double leastPixels = 16;
    return snapping_ && snapshot_ ? std::optional(Metres(roundStep(leastPixels / paneAt({}).camera.pixelsPerMetre)))
                                  : std::nullopt;
}

void Canvas::select(NodeIds ids) {
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    overlay_.selected = std::move(ids);
    update();
    emit selectionChanged();
}

void Canvas::selectNeighbour(int direction) {
    if (!snapshot_)
        return;
    const auto count = static_cast<std::int64_t>(nodes().size());
    const auto current = selection().empty() ? std::nullopt : nodes().find(selection().front());
    const std::int64_t next = current ? (raw(*current) + direction + count) % count : 0;
    select({nodes().ids[static_cast<NodeIndex>(next)]});
}

void Canvas::showDrag(std::optional<Position> offset) {
    overlay_.dragged = offset;
    update();
}

void Canvas::showJourneys(std::vector<Journey> journeys) {
    overlay_.journeys = std::move(journeys);
    update();
}

Projection Canvas::paneAt(QPointF screen) const {
    const std::vector<Projection> panes = scene().panes();
    const auto pane =
        std::ranges::find_if(panes, [&](const Projection& each) { return screen.x() < each.area.right(); });
    return pane == panes.end() ? panes.back() : *pane;
}

void Canvas::fit() {
    camera_.reset();
    update();
}

void Canvas::holdStill() {
    if (snapshot_)
        camera_ = paneAt({}).camera;
}

void Canvas::zoom(double factor, std::optional<QPointF> about) {
    if (!snapshot_)
        return;
    Projection pane = paneAt(about.value_or(QPointF()));
    const QPointF fixed = about.value_or(pane.area.center());
    const Position under = pane.toGround(fixed);
    const double spacing = ground_->spacing().count();
    const double widest = std::max({ground_->extent().width(), ground_->extent().height(), 10 * spacing});
    pane.camera.pixelsPerMetre = std::clamp(pane.camera.pixelsPerMetre * factor, 40 / widest, 3000 / spacing);
    camera_ = pane.camera;
    pan(fixed - pane.toScreen(under));
}

void Canvas::pan(QPointF pixels) {
    if (!snapshot_)
        return;
    const Projection pane = paneAt({});
    camera_ = Camera{pane.toGround(pane.area.center() - pixels), pane.camera.pixelsPerMetre};
    update();
}

QPointF Canvas::pointOf(NodeId id) const {
    return paneAt({}).toScreen(nodes().positions[nodes().find(id).value()]);
}

Pointer Canvas::pointerAt(QPointF screen, Qt::KeyboardModifiers modifiers) const {
    const Projection pane = paneAt(screen);
    Pointer pointer{screen, pane.toGround(screen), pane, modifiers};
    double nearest = std::max(scene().nodeRadius(pane) + 2, 6.0);
    for (const NodeIndex node : nodes().indices()) {
        const QPointF apart = pane.toScreen(nodes().positions[node]) - screen;
        if (apart.manhattanLength() < 2 * nearest && std::hypot(apart.x(), apart.y()) <= nearest) {
            nearest = std::hypot(apart.x(), apart.y());
            pointer.node = nodes().ids[node];
        }
    }
    return pointer;
}

void Canvas::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const Theme& theme = Theme::of(palette());
    if (!snapshot_) {
        painter.fillRect(rect(), theme.paper);
        painter.setPen(theme.faint);
        painter.drawText(rect().adjusted(30, 30, -30, -30), Qt::AlignCenter | Qt::TextWordWrap, message_);
        return;
    }
    scene().paint(painter);
    if (gesture_ && gesture_->isDrag()) {
        painter.setPen(QPen(theme.accent, 1.4, Qt::DashLine));
        painter.setBrush(withAlpha(theme.accent, 0.1));
        tool_->paint(painter, *gesture_);
    }
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    lastPoint_ = event->position();
    panned_ = false;
    if (!snapshot_ || event->button() != Qt::LeftButton)
        return;
    const Pointer pointer = pointerAt(event->position(), event->modifiers());
    gesture_ = Gesture{pointer, pointer};
    tool_->press(pointer);
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    const QPointF moved = event->position() - lastPoint_;
    if (gesture_) {
        gesture_->to = pointerAt(event->position(), event->modifiers());
        tool_->drag(*gesture_, moved);
        update();
    } else if ((event->buttons() & (Qt::MiddleButton | Qt::RightButton)) && (panned_ || moved.manhattanLength() > 3)) {
        panned_ = true;
        pan(moved);
    } else {
        return;
    }
    lastPoint_ = event->position();
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && gesture_) {
        const Gesture gesture{std::exchange(gesture_, std::nullopt)->from,
                              pointerAt(event->position(), event->modifiers())};
        tool_->release(gesture);
        update();
    } else if (event->button() == Qt::RightButton && !panned_ && snapshot_) {
        if (const auto node = pointerAt(event->position()).node;
            node && !std::ranges::binary_search(selection(), *node))
            select({*node});
        emit menuRequested(event->globalPosition().toPoint());
    }
}

void Canvas::wheelEvent(QWheelEvent* event) {
    zoom(std::pow(1.0015, event->angleDelta().y()), event->position());
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    const auto along = [&](Qt::Key less, Qt::Key more) {
        return event->key() == less ? -1.0 : event->key() == more ? 1.0 : 0.0;
    };
    const QPointF direction(along(Qt::Key_Left, Qt::Key_Right), along(Qt::Key_Down, Qt::Key_Up));
    if (event->key() == Qt::Key_Escape && (gesture_ || !selection().empty() || !overlay_.journeys.empty())) {
        gesture_.reset();
        overlay_ = {};
        select({});
    } else if (direction.isNull() || !snapshot_) {
        QWidget::keyPressEvent(event);
    } else if ((event->modifiers() & Qt::ShiftModifier) && !selection().empty()) {
        const double step = snapStep().value_or(Metres(roundStep(4 / paneAt({}).camera.pixelsPerMetre))).count();
        emit moveRequested({direction.x() * step, direction.y() * step});
    } else {
        pan(QPointF(-direction.x(), direction.y()) * 40);
    }
}

} // namespace motelens
