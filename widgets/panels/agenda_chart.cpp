#include "widgets/panels/agenda_chart.h"

#include "widgets/canvas/scene.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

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

QFont chartFont() {
    return sceneFont(0.8);
}

} // namespace

AgendaChart::AgendaChart(QWidget* parent) : QAbstractScrollArea(parent) {
    setObjectName("agenda");
    setAccessibleName("The agenda");
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void AgendaChart::showLayout(std::optional<snee::Layout> layout, Epoch since, const QString& message) {
    layout_ = std::move(layout);
    since_ = since;
    message_ = message;
    fitScrollBar();
    viewport()->update();
}

void AgendaChart::showSnapshot(std::shared_ptr<const Snapshot> snapshot) {
    snapshot_ = std::move(snapshot);
    QScrollBar* bar = verticalScrollBar();
    if (const auto row = rowSending(); row && (*row < bar->value() || *row >= bar->value() + bar->pageStep()))
        bar->setValue(*row - bar->pageStep() / 2);
    viewport()->update();
}

std::optional<AgendaChart::Point> AgendaChart::clock() const {
    if (!layout_ || !snapshot_ || snapshot_->moment.epoch < since_)
        return std::nullopt;
    const Epoch epoch = snapshot_->moment.epoch;
    return Point{(epoch - since_).count() % layout_->cycle.count(),
                 scaled(snapshot_->setup().calendar().period, (snapshot_->clock - pointOf(epoch)).count()) +
                     Duration(1000)};
}

std::optional<int> AgendaChart::rowSending() const {
    const auto now = clock();
    if (!now || now->epoch + 1 != layout_->cycle.count())
        return std::nullopt;
    const auto site = std::ranges::find_if(layout_->sites, [&](const snee::Site& each) {
        return each.sending.start <= now->offset && now->offset < each.sending.end();
    });
    return site == layout_->sites.end() ? std::nullopt : std::optional(static_cast<int>(site - layout_->sites.begin()));
}

std::vector<NodeIndex> AgendaChart::rowNodes() const {
    std::vector<NodeIndex> nodes;
    if (!layout_ || !snapshot_)
        return nodes;
    const PerNode<NodeIndex>& parents = snapshot_->main().parents;
    for (const snee::Site& site : layout_->sites) {
        const auto active =
            std::ranges::find_if(site.members, [&](NodeIndex member) { return parents[member] != noNode; });
        nodes.push_back(active == site.members.end() ? site.node() : *active);
    }
    return nodes;
}

double AgendaChart::rowHeight() const {
    const double line = QFontMetricsF(chartFont()).height();
    return std::clamp(plot().height() / static_cast<double>(layout_->sites.size()), 0.8 * line, 1.6 * line);
}

QRectF AgendaChart::plot() const {
    const double line = QFontMetricsF(chartFont()).height();
    return QRectF(viewport()->rect()).adjusted(3 * line, 1.2 * line, -line, -1.2 * line);
}

Duration AgendaChart::enlarged() const {
    return scaled(layout_->sink().sending.end(), 1.04);
}

double AgendaChart::xOf(Point point) const {
    const auto earlier = static_cast<double>(layout_->cycle.count() - 1);
    const double split = earlier > 0 ? earlierShare : 0;
    const double share =
        static_cast<double>(point.epoch) < earlier
            ? split * (static_cast<double>(point.epoch) + Seconds(point.offset) / snapshot_->setup().scenario.period) /
                  earlier
            : split + (1 - split) * std::min(Seconds(point.offset) / Seconds(enlarged()), 1.0);
    return plot().left() + share * plot().width();
}

void AgendaChart::fitScrollBar() {
    const int inSight = layout_ ? std::max(static_cast<int>(plot().height() / rowHeight() + 0.01), 1) : 1;
    verticalScrollBar()->setPageStep(inSight);
    verticalScrollBar()->setRange(0, layout_ ? std::max(static_cast<int>(layout_->sites.size()) - inSight, 0) : 0);
}

void AgendaChart::resizeEvent(QResizeEvent*) {
    fitScrollBar();
}

void AgendaChart::mousePressEvent(QMouseEvent* event) {
    const std::vector<NodeIndex> nodes = rowNodes();
    if (nodes.empty() || event->position().y() < plot().top())
        return;
    const auto row =
        static_cast<std::size_t>((event->position().y() - plot().top()) / rowHeight() + verticalScrollBar()->value());
    if (row < nodes.size())
        emit nodePicked(snapshot_->setup().topology().nodes.ids[nodes[row]]);
}

void AgendaChart::paintRows(QPainter& painter) const {
    const Theme& theme = Theme::of(palette());
    const QRectF area = plot();
    const std::int64_t last = layout_->cycle.count() - 1;
    const std::vector<NodeIndex> nodes = rowNodes();
    const Topology& topology = snapshot_->setup().topology();
    const int first = verticalScrollBar()->value();
    const int end = std::min(first + verticalScrollBar()->pageStep(), static_cast<int>(nodes.size()));
    for (int row = first; row < end; ++row) {
        const snee::Site& site = layout_->sites[static_cast<std::size_t>(row)];
        const NodeIndex node = nodes[static_cast<std::size_t>(row)];
        const QRectF band(area.left(), area.top() + (row - first) * rowHeight(), area.width(), rowHeight());
        if (row % 2 == 0)
            painter.fillRect(band, withAlpha(theme.rule, 0.3));
        painter.setPen(snapshot_->main().states[node] == NodeState::Down ? theme.danger : theme.text);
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
        // No more marks than there are pixels for.
        for (std::int64_t epoch = last; site.senses && epoch >= 0; epoch -= 1 + last / 100)
            bar(Bar::Acquire, epoch, {{}, layout_->acquisition});
        for (const snee::SiteIndex child : site.children)
            bar(Bar::Receive, last, (*layout_)[child].sending);
        bar(Bar::Process, last, site.processing);
        bar(Bar::Send, last, site.sending);
    }
}

void AgendaChart::paintAxis(QPainter& painter) const {
    const Theme& theme = Theme::of(palette());
    const QRectF area = plot();
    const QFontMetricsF metrics(chartFont());
    const double line = metrics.height();
    const std::int64_t last = layout_->cycle.count() - 1;
    const double baseline = area.bottom() + 0.95 * line;
    const double total = 1000 * Seconds(enlarged()).count();
    const double step = roundStep(total * 5 * line / area.width());
    for (int tick = 0; tick * step < 0.93 * total; ++tick) {
        const double x = xOf({last, std::chrono::round<Duration>(Seconds(tick * step / 1000))});
        painter.setPen(tick == 0 ? theme.faint : theme.rule);
        painter.drawLine(QLineF(x, area.top(), x, area.bottom() + 2));
        painter.setPen(theme.text);
        painter.drawText(QPointF(x + 2, baseline), shortNumber(tick * step) + " ms");
    }
    painter.drawText(QPointF(line / 2, 0.9 * line), "Node");
    if (last > 0)
        painter.drawText(QPointF(line / 2, baseline),
                         last == 1 ? QString("Epoch 1") : QString("Epochs 1 to %1").arg(last));
    double right = area.right();
    for (auto kind = barNames.size(); kind-- > 0;) {
        right -= metrics.horizontalAdvance(barNames.at(kind));
        painter.drawText(QPointF(right, 0.9 * line), barNames.at(kind));
        painter.fillRect(QRectF(right - 0.8 * line, 0.3 * line, 0.6 * line, 0.6 * line),
                         colourOf(static_cast<Bar>(kind), theme));
        right -= 1.3 * line;
    }
    const QString title = QString("Epoch %1 of %1").arg(last + 1);
    if (last > 0 && xOf({last}) + metrics.horizontalAdvance(title) < right)
        painter.drawText(QPointF(xOf({last}), 0.9 * line), title);
}

void AgendaChart::paintEvent(QPaintEvent*) {
    const Theme& theme = Theme::of(palette());
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme.paper);
    if (!layout_ || !snapshot_) {
        painter.setPen(theme.faint);
        return painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, message_);
    }
    painter.setFont(chartFont());
    paintAxis(painter);
    paintRows(painter);
    if (const auto now = clock()) {
        painter.setPen(QPen(theme.accent, 2));
        painter.drawLine(QLineF(xOf(*now), plot().top(), xOf(*now), plot().bottom()));
    }
}

} // namespace motelens
