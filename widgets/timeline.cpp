#include "widgets/timeline.h"

#include "io/files.h"
#include "io/network_edits.h"
#include "run/summary.h"
#include "widgets/canvas/scene.h"

#include <QMouseEvent>
#include <QToolTip>

/// Where things are on the timeline, and what the mouse does there. timeline_painting.cpp draws it.
namespace motelens {
namespace {

constexpr double sideMargin = 10;
constexpr double usualSpan = 40;
constexpr double leastSpan = 3;

} // namespace

Timeline::Timeline(QWidget* parent) : QWidget(parent) {
    setObjectName("timeline");
    setAccessibleName("Timeline");
    setTextScale(1);
}

void Timeline::setTextScale(double scale) {
    font_ = sceneFont(0.9 * scale);
    setMinimumHeight(static_cast<int>(6.5 * line()));
    updateGeometry();
    update();
}

QSize Timeline::sizeHint() const {
    return {600, static_cast<int>(8.4 * line())};
}

void Timeline::showSnapshot(std::shared_ptr<const Snapshot> snapshot) {
    const bool moved = !snapshot_ || !snapshot || snapshot->clock != snapshot_->clock;
    const bool first = !snapshot_;
    const std::pair before(firstInSight(), lastInSight());
    snapshot_ = std::move(snapshot);
    if (grip_ != Grip::Event)
        draggedTo_.reset();
    if (snapshot_) {
        const double now = snapshot_->clock.count();
        const bool leavesSight = moved && grip_ != Grip::Playhead && (now < left_ || now > left_ + 0.8 * span());
        left_ = std::clamp(leavesSight ? now - 0.3 * span() : left_, runStart(), runStart() + runLength() - span());
    }
    if (first || before != std::pair(firstInSight(), lastInSight()))
        emit sightChanged();
    update();
}

void Timeline::becomeFigure(std::shared_ptr<const Snapshot> snapshot, Epoch from, Epoch until, const QFont& font,
                            int width) {
    snapshot_ = std::move(snapshot);
    font_ = font;
    left_ = static_cast<double>(from.number());
    span_ = static_cast<double>((until - from).count());
    figureHeader_ = 0;
    figureHeader_ = legend(width - 2 * sideMargin).back().box.bottom() + 2;
    setFixedSize(width, qRound(*figureHeader_ + (hasWindows() ? 9.5 : 7) * line()));
}

bool Timeline::hasWindows() const {
    return snapshot_ && snapshot_->setup().stages[snapshot_->stage].network.hasWindows;
}

double Timeline::line() const {
    return std::round(1.35 * font_.pixelSize());
}

double Timeline::runStart() const {
    return snapshot_ ? static_cast<double>(snapshot_->setup().deployment->firstEpoch().number()) : 0;
}

double Timeline::runLength() const {
    return snapshot_ ? static_cast<double>(snapshot_->setup().deployment->epochs().count()) : usualSpan;
}

double Timeline::span() const {
    return std::min(span_.value_or(runLength() <= 2 * usualSpan ? runLength() : usualSpan), runLength());
}

Epoch Timeline::firstInSight() const {
    return Epoch(static_cast<std::int64_t>(std::floor(left_)));
}

Epoch Timeline::lastInSight() const {
    return Epoch(static_cast<std::int64_t>(std::ceil(left_ + span())));
}

double Timeline::xOf(double epoch) const {
    return sideMargin + (epoch - left_) / span() * (width() - 2 * sideMargin);
}

double Timeline::epochAt(double x) const {
    return left_ + (x - sideMargin) / (width() - 2 * sideMargin) * span();
}

Epoch Timeline::wholeEpochAt(double x) const {
    return Epoch(std::llround(std::clamp(epochAt(x), runStart(), runStart() + runLength() - 1)));
}

void Timeline::scrollTo(double left) {
    left_ = std::clamp(left, runStart(), runStart() + runLength() - span());
    emit sightChanged();
    update();
}

QRectF Timeline::rulerArea() const {
    return {sideMargin, figureHeader_.value_or(1.3 * line()), width() - 2 * sideMargin, line()};
}

QRectF Timeline::overviewArea() const {
    const double lines = figureHeader_ ? 0 : 0.8;
    return {sideMargin, height() - (lines + 0.1) * line(), width() - 2 * sideMargin, lines * line()};
}

QRectF Timeline::windowsArea() const {
    const double bottom = overviewArea().top() - 2;
    const double top = hasWindows() ? rulerArea().bottom() + (figureHeader_ ? 4 : 1.5) * line() + 3 : bottom;
    return {sideMargin, top, width() - 2 * sideMargin, bottom - top};
}

QRectF Timeline::trafficArea() const {
    return {rulerArea().bottomLeft(), windowsArea().topRight() - QPointF(0, 3)};
}

QRectF Timeline::flagOf(std::size_t event) const {
    const auto& events = snapshot_->setup().scenario.events;
    const Epoch epoch = draggedTo_ && event == grippedEvent_ ? *draggedTo_ : events[event].epoch;
    // Events of one epoch stand side by side.
    double left = xOf(static_cast<double>(epoch.number()));
    const auto widthOf = [&](std::size_t index) {
        return QFontMetricsF(font_).horizontalAdvance(qt(edits::eventLabel(events[index]))) + 10;
    };
    if (figureHeader_ ? epoch < firstInSight() || epoch >= lastInSight() : left < -width() || left > width())
        return {};
    for (std::size_t earlier = 0; earlier < event; ++earlier)
        left += events[earlier].epoch == epoch ? widthOf(earlier) + 2 : 0;
    return {figureHeader_ ? std::min(left, width() - 1 - widthOf(event)) : left, trafficArea().top() + 1,
            widthOf(event), line()};
}

std::optional<std::size_t> Timeline::eventAt(QPointF point) const {
    for (std::size_t event = snapshot_->setup().scenario.events.size(); event > 0; --event) {
        if (flagOf(event - 1).contains(point))
            return event - 1;
    }
    return std::nullopt;
}

/// Queries that run share the top lane where they can; the others take the first free lane below it.
std::vector<std::pair<QRectF, const WindowBar*>> Timeline::windowBars() const {
    using State = event::WindowChanged::State;
    std::vector<double> laneEnds{-1e9};
    std::vector<std::pair<QRectF, const WindowBar*>> bars;
    for (const bool running : {true, false}) {
        std::vector<const WindowBar*> windows;
        for (const WindowBar& window : snapshot_->outline.windows) {
            if (running == (window.state == State::Active || window.state == State::Stopped))
                windows.push_back(&window);
        }
        const auto startOf = [&](const WindowBar* window) {
            return running ? window->from : std::min(window->trigger.next(), window->from);
        };
        std::ranges::stable_sort(windows, {}, startOf);
        const std::size_t firstLane = running ? 0 : laneEnds.size();
        for (const WindowBar* window : windows) {
            const double from = xOf(static_cast<double>(startOf(window).number()));
            const double to = xOf(static_cast<double>(window->to.next().number()));
            std::size_t lane = firstLane;
            while (lane < laneEnds.size() && laneEnds[lane] > from + 0.01)
                ++lane;
            laneEnds.resize(std::max(laneEnds.size(), lane + 1));
            laneEnds[lane] = to;
            if (to > from)
                bars.emplace_back(QRectF(from, static_cast<double>(lane), to - from, 1), window);
        }
    }
    const QRectF area = windowsArea();
    const auto lanes = static_cast<double>(laneEnds.size());
    const double first = std::min(line() + 2, area.height() / std::min(lanes, 2.0));
    const double others = std::min(line(), (area.height() - first) / std::max(lanes - 1, 1.0));
    for (auto& [bar, window] : bars) {
        const double height = bar.top() == 0 ? first : others;
        bar = {bar.left(), area.top() + (bar.top() == 0 ? 0 : first + (bar.top() - 1) * others), bar.width() - 1,
               std::max(height - 1.5, 0.8)};
    }
    return bars;
}

QString Timeline::tipAt(QPointF point) const {
    if (eventAt(point))
        return "Drag to move this event; right-click to delete it.";
    for (const auto& [bar, window] : windowBars()) {
        constexpr std::array states{"active", "delayed", "hidden", "replaced"};
        if (bar.adjusted(0, -1, 0, 1).contains(point))
            return QString("<qt>q%1, formed in epoch %2: %3; %4</qt>")
                .arg(QString::number(window->number), QString::number(window->trigger.number()),
                     qt(window->filter).toHtmlEscaped(), states.at(static_cast<std::size_t>(window->state)));
    }
    const OutlineView& outline = snapshot_->outline;
    const double place = (epochAt(point.x()) - static_cast<double>(outline.first.number())) /
                         static_cast<double>(outline.binWidth.count());
    if (!trafficArea().contains(point) || place < 0 || place >= static_cast<double>(outline.bins.size()))
        return {};
    const Activity& bin = outline.bins[static_cast<std::size_t>(place)];
    return qt(
        "Epoch " + std::to_string((outline.first + outline.binWidth * static_cast<std::int64_t>(place)).number()) +
        ": " + counted(bin.frames, "frame") + ", " + counted(bin.incidents[Incident::Row], "row") + ", " +
        grouped(bin.incidents[Incident::Miss]) + " missed, " + grouped(bin.incidents[Incident::Drop]) + " dropped");
}

bool Timeline::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !snapshot_)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), tipAt(help->pos()), this);
    return true;
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (!snapshot_ || event->button() != Qt::LeftButton)
        return;
    if (const auto flag = eventAt(event->position())) {
        grip_ = Grip::Event;
        grippedEvent_ = *flag;
        gripOffset_ =
            event->position().x() - xOf(static_cast<double>(snapshot_->setup().scenario.events[*flag].epoch.number()));
        emit eventPicked(*flag);
        return;
    }
    grip_ = event->position().y() >= overviewArea().top() ? Grip::Overview : Grip::Playhead;
    mouseMoveEvent(event);
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
    const double x = event->position().x();
    if (grip_ == Grip::Event) {
        draggedTo_ = wholeEpochAt(x - gripOffset_);
        update();
    } else if (grip_ != Grip::None) {
        const double point =
            grip_ == Grip::Overview ? runStart() + (x - sideMargin) / overviewArea().width() * runLength() : epochAt(x);
        // Unless an epoch is wide enough to aim within, the end of it is meant.
        const bool within = grip_ == Grip::Playhead && xOf(1) - xOf(0) > 60;
        emit seekRequested(
            EpochPoint(std::clamp(within ? point : std::round(point), runStart(), runStart() + runLength())));
    }
}

void Timeline::mouseReleaseEvent(QMouseEvent*) {
    const auto& events = snapshot_ ? snapshot_->setup().scenario.events : std::vector<ScriptedEvent>();
    if (std::exchange(grip_, Grip::None) == Grip::Event && draggedTo_ && grippedEvent_ < events.size() &&
        *draggedTo_ != events[grippedEvent_].epoch)
        emit eventMoved(grippedEvent_, *draggedTo_);
}

void Timeline::wheelEvent(QWheelEvent* event) {
    const QPoint turned = event->angleDelta();
    if (turned.x() != 0 || (event->modifiers() & Qt::ShiftModifier))
        return scrollTo(left_ - (turned.x() + turned.y()) / 1200.0 * span());
    const double under = epochAt(event->position().x());
    span_ = std::max(span() * std::pow(0.998, turned.y()), leastSpan);
    scrollTo(left_ + under - epochAt(event->position().x()));
}

void Timeline::contextMenuEvent(QContextMenuEvent* event) {
    if (snapshot_)
        emit menuRequested(event->globalPos(), wholeEpochAt(event->pos().x()), eventAt(event->pos()));
}

} // namespace motelens
