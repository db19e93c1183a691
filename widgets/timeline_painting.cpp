#include "io/files.h"
#include "io/network_edits.h"
#include "run/narration.h"
#include "run/summary.h"
#include "widgets/theme.h"
#include "widgets/timeline.h"

#include <QPainter>

namespace motelens {
namespace {

using State = event::WindowChanged::State;

void setWindowStyle(QPainter& painter, const Theme& theme, State state) {
    const QColor& query = theme.colourOf(Traffic::Query);
    painter.setPen(state == State::Delayed ? QPen(query, 1) : QPen(Qt::NoPen));
    painter.setBrush(state == State::Hidden    ? withAlpha(theme.faint, 0.28)
                     : state == State::Delayed ? withAlpha(query, 0.2)
                                               : query);
}

struct Tick {
    Incident incident;
    const char* name;
};
constexpr std::array<Tick, 7> ticks{{{Incident::Miss, "missed"},
                                     {Incident::Drop, "dropped"},
                                     {Incident::Congestion, "congested"},
                                     {Incident::NewParent, "new parent"},
                                     {Incident::Repair, "repair"},
                                     {Incident::Activation, "activation"},
                                     {Incident::Failure, "failure"}}};

/// Each kind has a height of its own, as well as a shape.
void paintTick(QPainter& painter, const Theme& theme, Incident incident, QPointF at, double size) {
    const QColor& colour =
        incident == Incident::NewParent ? theme.colourOf(Traffic::Control)
        : incident == Incident::Miss || incident == Incident::Repair || incident == Incident::Activation
            ? theme.highlight
            : theme.danger;
    painter.setPen(incident == Incident::Failure ? QPen(colour, 1.6) : QPen(Qt::NoPen));
    painter.setBrush(colour);
    if (incident == Incident::Failure)
        painter.drawLines({QLineF(at + QPointF(-size, -size), at + QPointF(size, size)),
                           QLineF(at + QPointF(-size, size), at + QPointF(size, -size))});
    else if (incident == Incident::Drop)
        painter.drawConvexPolygon(
            std::array{at + QPointF(-size, -size), at + QPointF(size, -size), at + QPointF(0, size)}.data(), 3);
    else if (incident == Incident::Activation)
        painter.drawConvexPolygon(
            std::array{at + QPointF(-size, size), at + QPointF(size, size), at + QPointF(0, -size)}.data(), 3);
    else if (incident == Incident::Miss || incident == Incident::Congestion)
        painter.drawRect(QRectF(at - QPointF(size, size / 2), QSizeF(2 * size, size)));
    else
        painter.drawEllipse(at, size, size);
}

std::uint64_t mostFrames(const OutlineView& outline) {
    return outline.bins.empty() ? 0 : std::ranges::max(outline.bins, {}, &Activity::frames).frames;
}

} // namespace

const Theme& Timeline::theme() const {
    return figureHeader_ ? Theme::of(false) : Theme::of(palette());
}

void Timeline::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    paint(painter);
}

void Timeline::paint(QPainter& painter) const {
    const Theme& theme = this->theme();
    painter.fillRect(rect(), theme.paper);
    if (!figureHeader_)
        painter.fillRect(QRectF(0, 0, width(), rulerArea().top()), theme.panel);
    if (!snapshot_)
        return;
    painter.setFont(font_);
    painter.setRenderHint(QPainter::Antialiasing);
    if (figureHeader_) {
        for (Key& key : legend(rulerArea().width())) {
            key.box.translate(rulerArea().left(), 0);
            paintKey(painter, key);
        }
        paintRuler(painter);
        paintTraffic(painter);
        paintWindows(painter);
        return paintEvents(painter);
    }
    paintHeader(painter);
    paintOverview(painter);
    painter.setClipRect(QRectF(rulerArea().topLeft() - QPointF(5, 0), overviewArea().topRight() + QPointF(5, 0)));
    paintRuler(painter);
    paintTraffic(painter);
    paintWindows(painter);
    paintEvents(painter);
    const double x = xOf(std::min(snapshot_->clock.count(), runStart() + runLength()));
    painter.setPen(QPen(theme.text, 1.5));
    painter.setBrush(theme.text);
    painter.drawLine(QPointF(x, rulerArea().bottom() - 3), QPointF(x, overviewArea().top()));
    painter.drawEllipse(QPointF(x, rulerArea().bottom() - 1), 2.5, 2.5);
}

std::vector<Timeline::Key> Timeline::legend(double width) const {
    const Theme& theme = this->theme();
    const OutlineView& outline = snapshot_->outline;
    const double unit = line() / 15;
    std::vector<Key> keys;
    QPointF next;
    const auto add = [&](const QString& name, const std::function<void(QPainter&, QPointF)>& paintSample) {
        const QSizeF size(QFontMetricsF(font_).horizontalAdvance(name) + 1.6 * line(), 1.1 * line());
        if (!keys.empty() && next.x() + size.width() > width)
            next = {0, next.y() + size.height()};
        keys.push_back({name, paintSample, {next, size}});
        next.rx() += size.width();
    };
    const auto box = [=](QPainter& painter, QPointF at) {
        painter.drawRect(QRectF(at - unit * QPointF(5, 3.5), unit * QSizeF(10, 7)));
    };
    const std::string bin = outline.binWidth == Epochs(1)
                                ? "an epoch"
                                : "in " + counted(static_cast<std::uint64_t>(outline.binWidth.count()), "epoch");
    add(figureHeader_ ? qt("frames, up to " + grouped(mostFrames(outline)) + ' ' + bin) : "frames",
        [=, &theme](QPainter& painter, QPointF at) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(withAlpha(theme.colourOf(Traffic::Data), 0.55));
            box(painter, at);
        });
    for (const Tick& tick : ticks) {
        if (std::ranges::any_of(outline.bins, [&](const Activity& each) { return each.incidents[tick.incident] > 0; }))
            add(tick.name,
                [=, &theme](QPainter& painter, QPointF at) { paintTick(painter, theme, tick.incident, at, 3 * unit); });
    }
    for (const auto& [state, name] :
         {std::pair(State::Active, "active"), {State::Delayed, "delayed"}, {State::Hidden, "hidden"}}) {
        if (hasWindows()) {
            add(name, [=, &theme, state = state](QPainter& painter, QPointF at) {
                setWindowStyle(painter, theme, state);
                box(painter, at);
            });
        }
    }
    return keys;
}

void Timeline::paintKey(QPainter& painter, const Key& key) const {
    key.paintSample(painter, {key.box.left() + 0.4 * line(), key.box.center().y()});
    painter.setPen(figureHeader_ ? theme().text : theme().faint);
    painter.drawText(key.box.adjusted(line(), 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip, key.name);
}

/// On the left the epoch and its phases, and on the right the legend.
void Timeline::paintHeader(QPainter& painter) const {
    const Theme& theme = this->theme();
    const QFontMetricsF metrics(font_);
    QRectF rest(rulerArea().left(), 0, rulerArea().width(), rulerArea().top());
    const auto chip = [&](const QString& text, const QColor& ink, bool filled) {
        const QRectF box(rest.left(), 2, metrics.horizontalAdvance(text) + 12, rest.height() - 4);
        painter.setPen(Qt::NoPen);
        painter.setBrush(filled ? withAlpha(theme.accent, 0.2) : Qt::transparent);
        painter.drawRoundedRect(box, 4, 4);
        painter.setPen(ink);
        painter.drawText(box, Qt::AlignCenter, text);
        rest.setLeft(box.right());
    };
    rest.setLeft(rest.left() - 6);
    chip(qt(epochName(snapshot_->moment.epoch, snapshot_->setup())), theme.text, false);
    if (snapshot_->script) {
        const auto& phases = snapshot_->script->phases;
        for (const auto& [start, name] : phases) {
            const auto next = std::ranges::upper_bound(phases, start, {}, &std::pair<std::size_t, std::string>::first);
            const bool current =
                start < snapshot_->linesPast && (next == phases.end() || next->first >= snapshot_->linesPast);
            chip(qt(name), current ? theme.text : theme.faint, current);
        }
    }

    // The window has room for one row of it.
    std::vector<Key> keys = legend(rest.width());
    std::erase_if(keys, [&](const Key& key) { return key.box.top() > 0 || key.box.right() > rest.width(); });
    for (const Key& key : keys) {
        const QPointF shift(rest.right() - keys.back().box.right(), rest.center().y() - key.box.center().y());
        paintKey(painter, {key.name, key.paintSample, key.box.translated(shift)});
    }
}

void Timeline::paintRuler(QPainter& painter) const {
    const Theme& theme = this->theme();
    const QRectF area = rulerArea();
    const auto step = static_cast<std::int64_t>(std::max(1.0, roundStep(4.5 * line() * span() / area.width())));
    // A figure has no header to say what the numbers are.
    QString unit = figureHeader_ ? "epoch " : "";
    for (std::int64_t epoch = firstInSight().number() / step * step; epoch <= lastInSight().number(); epoch += step) {
        const double x = std::round(xOf(static_cast<double>(epoch))) + 0.5;
        if (x < area.left() - 1)
            continue;
        painter.setPen(QPen(theme.rule, 1));
        painter.drawLine(QPointF(x, area.top() + 3), QPointF(x, overviewArea().top()));
        painter.setPen(figureHeader_ ? theme.text : theme.faint);
        const QString label = std::exchange(unit, {}) + QString::number(epoch);
        if (x + 3 + QFontMetricsF(font_).horizontalAdvance(label) < area.right())
            painter.drawText(QRectF(x + 3, area.top(), 200, area.height()), Qt::AlignVCenter, label);
    }
}

void Timeline::paintTraffic(QPainter& painter) const {
    const Theme& theme = this->theme();
    const OutlineView& outline = snapshot_->outline;
    const QRectF area = trafficArea();
    if (outline.bins.empty())
        return;
    const auto most = static_cast<double>(std::max<std::uint64_t>(mostFrames(outline), 1));
    const auto startOf = [&](const Activity& bin) {
        return static_cast<double>((outline.first + outline.binWidth * (&bin - outline.bins.data())).number());
    };
    const double width = xOf(static_cast<double>(outline.binWidth.count())) - xOf(0);
    for (const Activity& bin : outline.bins) {
        const double height = area.height() * static_cast<double>(bin.frames) / most;
        painter.fillRect(
            QRectF(xOf(startOf(bin)), area.bottom() - height, width > 4 ? width - 1 : width, height) & area,
            withAlpha(theme.colourOf(Traffic::Data), startOf(bin) < snapshot_->clock.count() ? 0.55 : 0.2));
    }
    // Where there is room they keep clear of the events' flags.
    const bool keepClear = !snapshot_->setup().scenario.events.empty() && area.height() > 3 * line();
    const double room = area.height() - 5 - (keepClear ? 1.2 * line() : 0);
    for (const Tick& tick : ticks) {
        const double y = area.bottom() - 2 - static_cast<double>(&tick - ticks.data()) * room / (ticks.size() - 1);
        double drawnUpTo = area.left() - line() / 3;
        for (const Activity& bin : outline.bins) {
            if (const double x = xOf(startOf(bin)) + width / 2;
                bin.incidents[tick.incident] > 0 && x > drawnUpTo + line() / 3 && x <= area.right())
                paintTick(painter, theme, tick.incident, QPointF(drawnUpTo = x, y), 0.18 * line());
        }
    }
}

void Timeline::paintWindows(QPainter& painter) const {
    const Theme& theme = this->theme();
    for (const auto& [bar, window] : windowBars()) {
        setWindowStyle(painter, theme, window->state);
        // Cut here, since SVG drops clipping.
        const QRectF seen = bar & windowsArea();
        if (seen.isEmpty())
            continue;
        painter.drawRoundedRect(seen, 2, 2);
        const QRectF room = seen.adjusted(3, -2, -1, 2);
        const QString name = QString("q%1").arg(window->number);
        if (bar.height() < font_.pixelSize() - 1 || room.width() < QFontMetricsF(font_).horizontalAdvance(name))
            continue;
        const QString whole = name + ": " + qt(window->filter);
        painter.setPen(window->state == State::Hidden    ? theme.faint
                       : window->state == State::Delayed ? theme.text
                                                         : Qt::black);
        painter.drawText(room, Qt::AlignVCenter,
                         QFontMetricsF(font_).horizontalAdvance(whole) <= room.width() ? whole : name);
    }
}

void Timeline::paintEvents(QPainter& painter) const {
    const Theme& theme = this->theme();
    const auto& events = snapshot_->setup().scenario.events;
    for (std::size_t index = 0; index < events.size(); ++index) {
        const QRectF flag = flagOf(index);
        if (flag.isNull())
            continue;
        painter.setPen(QPen(theme.accent, 1));
        painter.setBrush(theme.paper);
        const double x = figureHeader_ ? xOf(static_cast<double>(events[index].epoch.number())) : flag.left();
        painter.drawLine(QLineF(x, flag.top(), x, trafficArea().bottom()));
        painter.drawRoundedRect(flag, 2, 2);
        painter.drawText(flag, Qt::AlignCenter, qt(edits::eventLabel(events[index])));
    }
}

/// The whole run: how much has been simulated, what is in sight above, and where the clock is.
void Timeline::paintOverview(QPainter& painter) const {
    const Theme& theme = this->theme();
    const QRectF area = overviewArea();
    const auto along = [&](double epoch) {
        return area.left() + area.width() * std::clamp((epoch - runStart()) / runLength(), 0.0, 1.0);
    };
    const auto track = [&](double from, double to, double thickness, const QColor& colour) {
        painter.setBrush(colour);
        painter.drawRoundedRect(
            QRectF(along(from), area.center().y() - thickness / 2, along(to) - along(from), thickness), 2, 2);
    };
    painter.setPen(Qt::NoPen);
    if (span() < runLength())
        track(left_, left_ + span(), area.height(), withAlpha(theme.accent, 0.13));
    track(runStart(), runStart() + runLength(), 4, theme.rule);
    track(runStart(), static_cast<double>(snapshot_->frontier.next().number()), 4, withAlpha(theme.accent, 0.35));
    track(runStart(), snapshot_->clock.count(), 4, theme.accent);
    painter.drawEllipse(QPointF(along(snapshot_->clock.count()), area.center().y()), area.height() / 2 - 1,
                        area.height() / 2 - 1);
}

} // namespace motelens
