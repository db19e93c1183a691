#include "widgets/panels/plan_diagram.h"

#include "run/summary.h"
#include "strategies/snee/compiler/compiler.h"
#include "strategies/snee/snee.h"
#include "widgets/canvas/scene.h"
#include "widgets/panels/arrangement.h"

#include <QPainter>

namespace motelens {

PlanDiagram::PlanDiagram(QWidget* parent) : QWidget(parent) {
    setObjectName("plan diagram");
    setAccessibleName("The plan's fragments");
}

void PlanDiagram::showStage(const Stage* stage, const Topology* topology) {
    constexpr std::size_t mostNamed = 1;
    boxes_.clear();
    QStringList lines;
    if (const auto compiled = stage ? snee::compiledPlanOf(stage->network) : nullptr) {
        for (const snee::Fragment& fragment : compiled->fragments) {
            std::vector<NodeIndex> nodes(fragment.sites.size());
            std::ranges::transform(fragment.sites, nodes.begin(),
                                   [&](snee::SiteIndex site) { return compiled->layout()[site].node(); });
            std::ranges::sort(nodes);
            const std::string where = nodes == std::vector{topology->sink}        ? "the sink"
                                      : nodes.empty() || nodes.size() > mostNamed ? counted(nodes.size(), "node")
                                                                                  : nodeList(*topology, nodes);
            const QStringList steps = qt(Names(fragment.operators.rbegin(), fragment.operators.rend()));
            boxes_.push_back({qt(fragment.name + " on " + where), steps.join(", "), fragment.acquires});
            lines.prepend(boxes_.back().title + ": " + boxes_.back().operators);
        }
    }
    setToolTip(lines.join('\n'));
    setAccessibleDescription(toolTip());
    update();
}

void PlanDiagram::paintEvent(QPaintEvent*) {
    const Theme& theme = Theme::of(palette());
    QPainter painter(this);
    painter.fillRect(rect(), theme.paper);
    if (boxes_.empty())
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    const QFont plain = sceneFont(0.85);
    QFont bold = plain;
    bold.setBold(true);
    const double line = QFontMetricsF(plain).height();

    // The leaves share the first row; each fragment that they feed has a row of its own.
    const auto leaves = static_cast<int>(std::ranges::count(boxes_, true, &Box::acquires));
    const int rows = static_cast<int>(boxes_.size()) - leaves + 1;
    const double pitch = std::min(height() / static_cast<double>(rows), 4.5 * line);
    const double boxHeight = std::min(2.2 * line, pitch - 0.55 * line);
    const double top = (height() - pitch * rows + pitch - boxHeight) / 2;
    for (int index = 0; index < std::ssize(boxes_); ++index) {
        const Box& box = boxes_[static_cast<std::size_t>(index)];
        const int column = std::max(index - rows + 1, 0);
        const double share = (width() - 4.0) / (box.acquires ? leaves : 1);
        const QRectF frame(4 + column * share, top + std::min(index, rows - 1) * pitch, share - 4, boxHeight);
        const QColor& colour = theme.seriesColour(0);
        painter.setPen(QPen(colour, 1.2));
        painter.setBrush(withAlpha(colour, 0.1));
        painter.drawRoundedRect(frame, 4, 4);
        if (index > 0) {
            const QPointF tip(frame.center().x(), frame.top() - pitch + boxHeight);
            painter.setBrush(colour);
            painter.drawLine(QPointF(tip.x(), frame.top()), tip);
            painter.drawPolygon(QPolygonF({tip, tip + QPointF(-3, 4), tip + QPointF(3, 4)}));
        }
        painter.setPen(theme.text);
        QRectF half(frame.topLeft(), QSizeF(frame.width(), frame.height() / 2));
        for (const auto& [font, text] : {std::pair(bold, box.title), {plain, box.operators}}) {
            painter.setFont(font);
            painter.drawText(half, Qt::AlignCenter | Qt::TextDontClip,
                             QFontMetricsF(font).elidedText(text, Qt::ElideRight, half.width() - 4));
            half.translate(0, half.height());
        }
    }
}

} // namespace motelens
