#include "io/files.h"
#include "widgets/canvas/scene.h"

#include <QPainter>
#include <QPainterPath>

namespace motelens {

void paintShape(QPainter& painter, const Scene& scene, const Sketch::Shape& shape, const QPolygonF& points,
                double radius) {
    const QColor& colour = scene.theme.seriesColour(shape.layer->colour);
    const double width = radius > 3.5 ? std::max(2.0, radius / 6) : 0;
    painter.setBrush(Qt::NoBrush);
    switch (shape.style) {
    case Sketch::Style::Path:
    case Sketch::Style::DashedPath: {
        // Each colour runs a little to its own side, so that layers which share a link can all be seen.
        const double aside = width * ((shape.layer->colour % 4) - 1.5);
        painter.setPen(
            QPen(withAlpha(colour, 0.9), width, shape.style == Sketch::Style::Path ? Qt::SolidLine : Qt::DashLine));
        return painter.drawPolyline(points.translated(aside, aside * 0.7));
    }
    case Sketch::Style::Ring:
        painter.setPen(QPen(colour, 1.4 * width));
        for (const QPointF at : points)
            painter.drawEllipse(at, radius * 1.2 + 1.5, radius * 1.2 + 1.5);
        return;
    case Sketch::Style::Outline: {
        QPainterPath spine;
        spine.addPolygon(QPolygonF(points) << points.front() + QPointF(0.01, 0));
        QPainterPathStroker stroker(QPen(colour, 2.7 * radius + 4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.setPen(QPen(colour, 1.2));
        painter.setBrush(withAlpha(colour, 0.12));
        return painter.drawPath(stroker.createStroke(spine).simplified());
    }
    case Sketch::Style::Tag: {
        QFont font = scene.font;
        font.setPixelSize(font.pixelSize() * 4 / 5);
        const QRectF box(points.front() + QPointF(radius / 2, -radius / 2 - 1.3 * font.pixelSize()),
                         QSizeF(QFontMetricsF(font).horizontalAdvance(qt(shape.text)) + 6, 1.3 * font.pixelSize()));
        painter.setFont(font);
        painter.setPen(QPen(colour, 1));
        painter.setBrush(scene.theme.paper);
        painter.drawRoundedRect(box, 3, 3);
        painter.setPen(scene.theme.text);
        return painter.drawText(box, Qt::AlignCenter, qt(shape.text));
    }
    case Sketch::Style::Pale:
        painter.setPen(QPen(colour, 1, Qt::DotLine));
        painter.setBrush(withAlpha(scene.theme.paper, 0.7));
        for (const QPointF at : points)
            painter.drawEllipse(at, radius + 0.5, radius + 0.5);
    }
}

} // namespace motelens
