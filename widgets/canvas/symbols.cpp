#include "io/files.h"
#include "widgets/canvas/scene.h"

#include <QPainter>
#include <QPainterPath>

#include <numbers>
#include <set>

/// The shapes that stand for nodes and what happens to them, and the legend that explains them.
namespace motelens {
namespace {

void paintCross(QPainter& painter, const QColor& colour, QPointF at, double reach) {
    painter.setPen(QPen(colour, std::max(1.4, reach / 3), Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(at + QPointF(-reach, -reach), at + QPointF(reach, reach));
    painter.drawLine(at + QPointF(-reach, reach), at + QPointF(reach, -reach));
}

QPolygonF star(QPointF centre, double outer, double inner, int points) {
    QPolygonF polygon;
    for (int corner = 0; corner < 2 * points; ++corner) {
        const double angle = std::numbers::pi * corner / points;
        polygon << centre + QPointF(std::sin(angle), -std::cos(angle)) * (corner % 2 == 0 ? outer : inner);
    }
    return polygon;
}

/// Returns the width that it took.
double paintColourScale(QPainter& painter, const Scene& scene, const Heat& heat, const QString& title,
                        const QRectF& line) {
    constexpr int bands = 32;
    const QFontMetricsF metrics(painter.font());
    QRectF rest = line;
    const auto write = [&](const QString& text, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(rest, Qt::AlignVCenter, text);
        rest.setLeft(rest.left() + metrics.horizontalAdvance(text) + 6);
    };
    write(title + ' ', scene.theme.text);
    write(shortNumber(heat.least), scene.theme.faint);
    const double width = std::round(
        std::clamp(rest.width() / (scene.snapshot.views.size() > 1 ? 8 : 3), 32.0, 11 * line.height()) / bands);
    for (int band = 0; band < bands; ++band)
        painter.fillRect(QRectF(std::round(rest.left()) + band * width, line.center().y() - line.height() / 4,
                                width + 0.5, line.height() / 2),
                         QColor(heatColour((band + 0.5) / bands, heat.diverging)));
    rest.setLeft(rest.left() + bands * width + 6);
    write(shortNumber(heat.greatest), scene.theme.faint);
    return rest.left() - line.left() + line.height();
}

using Swatch = std::function<void(QPainter&, QPointF, double radius)>;

/// Only what is in the picture is explained.
std::vector<std::pair<QString, Swatch>> keysOf(const Scene& scene) {
    const Theme& theme = scene.theme;
    std::vector<std::pair<QString, Swatch>> keys;
    const auto inAnyView = [&](auto test) { return std::ranges::any_of(scene.snapshot.views, test); };
    const auto node = [&](const QString& name, NodeState state, bool isSink) {
        keys.emplace_back(name, [=, &theme](QPainter& painter, QPointF at, double radius) {
            paintNode(painter, theme, at, radius * 0.9, theme.paper, state, isSink);
        });
    };
    const auto line = [&](const QString& name, const QPen& pen) {
        keys.emplace_back(name, [=](QPainter& painter, QPointF at, double radius) {
            painter.setPen(pen);
            painter.drawLine(at - QPointF(radius + 1, 0), at + QPointF(radius + 1, 0));
        });
    };
    node("sink", NodeState::OnTree, true);
    if (scene.layers.tree)
        line("tree", QPen(theme.tree, 2));
    for (const auto& [state, name] :
         {std::pair(NodeState::OffTree, "cannot reach the sink"), {NodeState::Down, "down"}}) {
        if (inAnyView([state = state](const NetworkView& view) { return std::ranges::count(view.states, state) > 0; }))
            node(name, state, false);
    }
    if (std::ranges::any_of(scene.snapshot.main().presence, [](float presence) { return presence < 1; })) {
        keys.emplace_back("silent", [&theme](QPainter& painter, QPointF at, double radius) {
            painter.setOpacity(0.3);
            paintNode(painter, theme, at, radius * 0.9, theme.accent, NodeState::OnTree, false);
            painter.setOpacity(1);
        });
    }
    std::set<const Sketch::Layer*> explained;
    for (const NetworkView& view : scene.snapshot.views) {
        for (const Sketch::Shape& shape : view.sketch.shapes) {
            if (!explained.insert(shape.layer).second || !scene.layers.shows(*shape.layer))
                continue;
            keys.emplace_back(
                qt(lowered(shape.layer->name)), [&scene, &shape](QPainter& painter, QPointF at, double radius) {
                    const QColor& colour = scene.theme.seriesColour(shape.layer->colour);
                    painter.setPen(QPen(colour, 1.8,
                                        shape.style == Sketch::Style::DashedPath || shape.style == Sketch::Style::Pale
                                            ? Qt::DotLine
                                            : Qt::SolidLine));
                    painter.setBrush(Qt::NoBrush);
                    if (shape.style <= Sketch::Style::DashedPath)
                        painter.drawLine(at - QPointF(radius + 1, 0), at + QPointF(radius + 1, 0));
                    else if (shape.style == Sketch::Style::Outline || shape.style == Sketch::Style::Tag)
                        painter.drawRoundedRect(
                            QRectF(at - QPointF(radius, radius * 0.7), at + QPointF(radius, radius * 0.7)), 2, 2);
                    else
                        painter.drawEllipse(at, radius, radius);
                });
        }
    }
    if (!scene.snapshot.main().cutLinks.empty())
        line("cut link", QPen(theme.danger, 1.5, Qt::DotLine));
    if (!scene.snapshot.main().critical.empty())
        keys.emplace_back("single point of failure", [&theme](QPainter& painter, QPointF at, double radius) {
            paintCritical(painter, theme, at, radius / 3);
        });
    if (scene.overlay && !scene.overlay->journeys.empty())
        line("path of a reading", QPen(theme.highlight, 3));
    for (std::uint8_t kind = 0; scene.layers.packets && kind < trafficNames.size(); ++kind) {
        const auto isSent = [&](bool broadcast) {
            return inAnyView([&](const NetworkView& view) {
                return std::ranges::any_of(view.packets, [&](const PacketView& packet) {
                    return packet.traffic == Traffic{kind} && (packet.to == everyone) == broadcast;
                });
            });
        };
        if (isSent(true)) {
            keys.emplace_back(qt(trafficNames.at(kind)) + " broadcast",
                              [colour = theme.traffic.at(kind)](QPainter& painter, QPointF at, double radius) {
                                  painter.setPen(QPen(colour, 1.5));
                                  painter.setBrush(Qt::NoBrush);
                                  painter.drawEllipse(at, radius, radius);
                              });
        }
        if (isSent(false)) {
            keys.emplace_back(qt(trafficNames.at(kind)), [colour = theme.traffic.at(kind)](QPainter& painter,
                                                                                           QPointF at, double radius) {
                painter.setPen(Qt::NoPen);
                painter.setBrush(colour);
                painter.drawPolygon(QPolygonF({at + QPointF(radius, 0), at + QPointF(-radius, radius * 0.8),
                                               at + QPointF(-radius, -radius * 0.8)}));
            });
        }
    }
    constexpr std::array markNames{"reading chosen", "collision", "frame lost", "dropped",
                                   "new parent",     "congested", "repair",     "activation"};
    for (std::uint8_t kind = 0; scene.layers.packets && kind < markNames.size(); ++kind) {
        if (inAnyView([&](const NetworkView& view) {
                return std::ranges::count(view.marks, MarkView::Kind{kind}, &MarkView::kind) > 0;
            }))
            keys.emplace_back(markNames.at(kind), [&theme, kind](QPainter& painter, QPointF at, double radius) {
                paintMark(painter, theme, MarkView::Kind{kind}, at, radius);
            });
    }
    return keys;
}

} // namespace

void paintNode(QPainter& painter, const Theme& theme, QPointF at, double radius, const QColor& fill, NodeState state,
               bool isSink) {
    const bool offTree = state == NodeState::OffTree;
    painter.setBrush(state == NodeState::Down ? theme.rule : offTree ? theme.paper : fill);
    painter.setPen(offTree ? QPen(theme.danger, 1.6, radius > 4 ? Qt::DotLine : Qt::SolidLine)
                           : QPen(isSink ? theme.text : withAlpha(theme.text, theme.dark ? 0.55 : 0.35),
                                  isSink ? std::max(1.5, radius / 6) : 0.8));
    if (isSink)
        painter.drawRoundedRect(QRectF(at - QPointF(radius, radius), at + QPointF(radius, radius)), radius / 3,
                                radius / 3);
    else
        painter.drawEllipse(at, radius, radius);
    if (state == NodeState::Down)
        paintCross(painter, theme.danger, at, radius * 0.6);
}

void paintCritical(QPainter& painter, const Theme& theme, QPointF at, double radius) {
    painter.setPen(QPen(theme.danger, 1.6));
    painter.setBrush(Qt::NoBrush);
    const double reach = radius * 1.5 + 4;
    painter.drawPolygon(star(at, reach, reach, 2));
}

void paintMark(QPainter& painter, const Theme& theme, MarkView::Kind kind, QPointF at, double radius) {
    painter.setPen(QPen(theme.paper, 0.8));
    painter.setBrush(theme.danger);
    switch (kind) {
    case MarkView::Kind::Collision:
        return painter.drawPolygon(star(at, radius * 1.3, radius * 0.55, 8));
    case MarkView::Kind::Loss:
        return paintCross(painter, theme.danger, at, radius * 0.7);
    case MarkView::Kind::Drop:
        return painter.drawPolygon(
            QPolygonF({at + QPointF(-radius, -radius), at + QPointF(radius, -radius), at + QPointF(0, radius)}));
    case MarkView::Kind::Congestion:
    case MarkView::Kind::Repair:
    case MarkView::Kind::Activation:
        painter.setBrush(Qt::NoBrush);
        painter.setPen(QPen(kind == MarkView::Kind::Congestion ? theme.danger : theme.highlight, 2));
        return painter.drawPolygon(star(at, radius * 1.1, radius * (kind == MarkView::Kind::Repair ? 1.1 : 0.85),
                                        kind == MarkView::Kind::Repair ? 3 : 10));
    default:
        painter.setBrush(Qt::NoBrush);
        painter.setPen(kind == MarkView::Kind::Chosen ? QPen(theme.colourOf(Traffic::Data), 2)
                                                      : QPen(theme.colourOf(Traffic::Control), 2, Qt::DotLine));
        painter.drawEllipse(at, radius, radius);
    }
}

void paintLegend(QPainter& painter, const Scene& scene, const QRectF& area) {
    const auto keys = keysOf(scene);
    const double height = area.height() / 2;
    QFont font = scene.font;
    const auto widthOf = [&](const auto& key) {
        return QFontMetricsF(font).horizontalAdvance(key.first) + 2.3 * font.pixelSize();
    };
    const auto total = [&] { return std::transform_reduce(keys.begin(), keys.end(), 0.0, std::plus(), widthOf); };
    do
        font.setPixelSize(font.pixelSize() - 1);
    while (total() > area.width() && font.pixelSize() > 7);
    painter.setFont(font);

    QRectF line(area.left(), area.top() + height, area.width(), height);
    for (const auto& key : keys) {
        key.second(painter, QPointF(line.left() + font.pixelSize() / 2.0, line.center().y()), font.pixelSize() / 2.2);
        painter.setPen(scene.theme.faint);
        painter.drawText(line.adjusted(1.4 * font.pixelSize(), 0, 0, 0), Qt::AlignVCenter, key.first);
        line.setLeft(line.left() + widthOf(key));
    }
    line = QRectF(area.topLeft(), QSizeF(area.width(), height));
    const std::vector<NetworkView>& views = scene.snapshot.views;
    if (const Heat& heat = views.front().heat; !heat.values.empty()) {
        line.setLeft(line.left() + paintColourScale(painter, scene, heat, qt(heat.title), line));
        if (views.size() > 1)
            paintColourScale(painter, scene, views.back().heat, "Difference", line);
    }
}

} // namespace motelens
