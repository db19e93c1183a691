#include "widgets/panels/agenda_picture.h"

#include "strategies/snee/base_station.h"
#include "strategies/snee/snee.h"

#include <QPainter>

namespace motelens {
namespace {

/// The share of the width that the epochs before the last take.
constexpr double earlierShare = 0.2;

enum class Bar : std::uint8_t { Acquire, Process, Send, Receive };
constexpr std::array barNames{"acquire", "join or merge", "send", "receive"};

QColor colourOf(Bar bar, const Theme& theme) {
    const QColor& data = theme.colourOf(Traffic::Data);
    return std::array{theme.faint, theme.colourOf(Traffic::Query), data, withAlpha(data, 0.35)}.at(raw(bar));
}

} // namespace

std::optional<Agenda> agendaOf(const Simulation& simulation) {
    const Setup& setup = simulation.setup();
    const Stage& stage = setup.stages[setup.stageAt(simulation.world().epoch())];
    const auto compiled = snee::compiledPlanOf(stage.network);
    if (!compiled)
        return std::nullopt;
    const auto* sink = dynamic_cast<const snee::BaseStation*>(simulation.world().program(setup.topology().sink));
    return sink && sink->layout() ? Agenda{*sink->layout(), sink->layoutSince()}
                                  : Agenda{compiled->layout(), stage.from};
}

std::vector<NodeIndex> AgendaPicture::rowNodes() const {
    std::vector<NodeIndex> nodes;
    const PerNode<NodeIndex>& parents = snapshot.main().parents;
    for (const snee::Site& site : layout.sites) {
        const auto active =
            std::ranges::find_if(site.members, [&](NodeIndex member) { return parents[member] != noNode; });
        nodes.push_back(active == site.members.end() ? site.node() : *active);
    }
    return nodes;
}

double AgendaPicture::line() const {
    return QFontMetricsF(font).height();
}

double AgendaPicture::fullHeight() const {
    return size.height() - plot().height() + line() * static_cast<double>(layout.sites.size());
}

QRectF AgendaPicture::plot() const {
    const double margin = (titled ? 2.5 : 1.2) * line();
    return QRectF({}, size).adjusted(3 * line(), margin, -line(), -margin);
}

double AgendaPicture::rowHeight() const {
    return std::clamp(plot().height() / static_cast<double>(layout.sites.size()), 0.8 * line(), 1.6 * line());
}

int AgendaPicture::rowsInSight() const {
    return std::max(static_cast<int>(plot().height() / rowHeight() + 0.01), 1);
}

Duration AgendaPicture::enlarged() const {
    return scaled(layout.sink().sending.end(), 1.04);
}

double AgendaPicture::xOf(Point point) const {
    const auto earlier = static_cast<double>(layout.cycle.count() - 1);
    const double split = earlier > 0 ? earlierShare : 0;
    const double share =
        static_cast<double>(point.epoch) < earlier
            ? split * (static_cast<double>(point.epoch) + Seconds(point.offset) / snapshot.setup().scenario.period) /
                  earlier
            : split + (1 - split) * std::min(Seconds(point.offset) / Seconds(enlarged()), 1.0);
    return plot().left() + share * plot().width();
}

void AgendaPicture::paintRows(QPainter& painter) const {
    const QRectF area = plot();
    const std::int64_t last = layout.cycle.count() - 1;
    const std::vector<NodeIndex> nodes = rowNodes();
    const Topology& topology = snapshot.setup().topology();
    // No more marks than there are pixels for.
    const auto stride =
        1 + static_cast<std::int64_t>(2 * static_cast<double>(last) / std::max(earlierShare * area.width(), 1.0));
    const int end = std::min(firstRow + rowsInSight(), static_cast<int>(nodes.size()));
    for (int row = firstRow; row < end; ++row) {
        const snee::Site& site = layout.sites[static_cast<std::size_t>(row)];
        const NodeIndex node = nodes[static_cast<std::size_t>(row)];
        const QRectF band(area.left(), area.top() + (row - firstRow) * rowHeight(), area.width(), rowHeight());
        if (row % 2 == 0)
            painter.fillRect(band, withAlpha(theme.rule, 0.3));
        painter.setPen(snapshot.main().states[node] == NodeState::Down ? theme.danger : theme.text);
        painter.drawText(QRectF(0, band.top(), area.left() - 4, band.height()),
                         Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                         node == topology.sink ? "sink" : QString::number(raw(topology.nodes.ids[node])));
        const auto bar = [&](Bar kind, std::int64_t epoch, snee::Slot slot) {
            const double left = xOf({epoch, slot.start});
            if (slot.length > Duration())
                painter.fillRect(QRectF(left, band.top() + 1, std::max(xOf({epoch, slot.end()}) - left - 0.5, 1.0),
                                        band.height() - 2),
                                 colourOf(kind, theme));
        };
        for (std::int64_t epoch = last; site.senses && epoch >= 0; epoch -= stride)
            bar(Bar::Acquire, epoch, {{}, layout.acquisition});
        for (const snee::SiteIndex child : site.children)
            bar(Bar::Receive, last, layout[child].sending);
        bar(Bar::Process, last, site.processing);
        bar(Bar::Send, last, site.sending);
    }
}

double AgendaPicture::paintLegend(QPainter& painter) const {
    double right = plot().right();
    for (auto kind = barNames.size(); kind-- > 0;) {
        right -= QFontMetricsF(font).horizontalAdvance(barNames.at(kind));
        painter.drawText(QPointF(right, 0.9 * line()), barNames.at(kind));
        painter.fillRect(QRectF(right - 0.8 * line(), 0.3 * line(), 0.6 * line(), 0.6 * line()),
                         colourOf(static_cast<Bar>(kind), theme));
        right -= 1.3 * line();
    }
    return right;
}

void AgendaPicture::paintAxis(QPainter& painter) const {
    const QRectF area = plot();
    const QFontMetricsF metrics(font);
    const std::int64_t last = layout.cycle.count() - 1;
    const double split = xOf({last}), above = area.top() - 0.3 * line(), below = area.bottom() + 0.95 * line();
    const double total = 1000 * Seconds(enlarged()).count();
    const double step = roundStep(total * (titled ? 2.5 : 5) * line() / (area.right() - split));
    for (int tick = 0; tick * step < total; ++tick) {
        const double x = xOf({last, std::chrono::round<Duration>(Seconds(tick * step / 1000))});
        const QString label = shortNumber(tick * step) + (titled ? "" : " ms");
        const double width = metrics.horizontalAdvance(label), left = titled ? x - width / 2 : x + 2;
        painter.setPen(tick == 0 ? theme.faint : theme.rule);
        painter.drawLine(QLineF(x, area.top(), x, area.bottom() + 2));
        painter.setPen(theme.text);
        if (left + width < size.width())
            painter.drawText(QPointF(left, below), label);
    }
    const QString earlier = last == 1 ? QString("Epoch 1") : QString("Epochs 1 to %1").arg(last);
    const QString latest = QString("Epoch %1 of %1").arg(last + 1);
    const double legendStart = paintLegend(painter);
    painter.drawText(QPointF(line() / 2, above), "Node");
    if (last > 0 && (titled || split + metrics.horizontalAdvance(latest) < legendStart))
        painter.drawText(QPointF(split, above), latest);
    const double titleLine = titled ? below + 1.1 * line() : below;
    if (last > 0)
        painter.drawText(QPointF(std::max(area.left() - metrics.horizontalAdvance(earlier) / 3, 2.0), titleLine),
                         earlier);
    if (const QString title = "Time into the epoch (ms)"; titled)
        painter.drawText(QPointF((split + area.right() - metrics.horizontalAdvance(title)) / 2, titleLine), title);
}

void AgendaPicture::paint(QPainter& painter) const {
    painter.fillRect(QRectF({}, size), theme.paper);
    painter.setFont(font);
    paintAxis(painter);
    paintRows(painter);
}

} // namespace motelens
