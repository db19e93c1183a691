#include "widgets/charts/marks.h"

#include "io/files.h"

#include <QPainter>

#include <numbers>

namespace motelens {
namespace {

using Kind = ChartData::Kind;

/// The share of a category's room that its bars take.
constexpr double barsShare = 0.76;
/// Beyond these, markers would hide a line or each other.
constexpr std::size_t mostMarkersOnLine = 40;
constexpr std::size_t mostMarkers = 3000;

bool isDrawable(QPointF point) {
    return std::isfinite(point.x()) && std::isfinite(point.y());
}

/// Lines across a bar, cut to it here because SVG drops clipping and a brush's pattern would be a bitmap.
QList<QLineF> hatching(const QRectF& bar, std::size_t series, double gap) {
    enum Strokes : std::uint8_t { Rising = 1, Falling = 2, Level = 4, Upright = 8 };
    constexpr std::array<int, 8> patterns{0,       Rising, Falling,         Rising | Falling,
                                          Upright, Level,  Level | Upright, Rising | Level};
    const int strokes = patterns.at(series % patterns.size());
    const double width = bar.width(), height = bar.height();
    QList<QLineF> lines;
    for (int step = 1; step * gap < width + height; ++step) {
        const double along = step * gap;
        const double first = std::max(along - height, 0.0), last = std::min(along, width);
        if (strokes & Rising)
            lines << QLineF(first, along - first, last, along - last);
        if (strokes & Falling)
            lines << QLineF(width - first, along - first, width - last, along - last);
        if (strokes & Level && along < height)
            lines << QLineF(0, along, width, along);
        if (strokes & Upright && along < width)
            lines << QLineF(along, 0, along, height);
    }
    for (QLineF& line : lines)
        line.translate(bar.topLeft());
    return lines;
}

} // namespace

QString describeMark(const ChartData& data, Mark mark) {
    const ChartData::Series& series = data.series[mark.series];
    const double position = positionOf(series, mark.index);
    const QString where =
        data.kind == Kind::Heatmap
            ? QString("Row %1, column %2").arg(mark.index / series.columns + 1).arg(mark.index % series.columns + 1)
            : qt(data.categoryTitle) + (data.categoryTitle.empty() ? "" : ": ") +
                  (data.categories.empty() ? shortNumber(position)
                                           : qt(data.categories[static_cast<std::size_t>(position)]));
    QString text = QString("%1\n%2\n%3: %4")
                       .arg(qt(series.name), where, qt(data.valueTitle), shortNumber(series.values[mark.index]));
    if (const double margin = marginOf(series, mark.index); !isNull(margin))
        text += QString(" \u00b1 ") + shortNumber(margin);
    if (!series.boxes.empty())
        text += QString(" (%1 to %2)")
                    .arg(shortNumber(series.boxes[mark.index].front()), shortNumber(series.boxes[mark.index].back()));
    return text.trimmed();
}

QPointF Marks::place(double position, double value) const {
    if (data.kind == Kind::StackedBars)
        return {area.left() + values.shareOf(value) * area.width(),
                area.top() + positions.shareOf(position) * area.height()};
    return {area.left() + positions.shareOf(position) * area.width(),
            area.bottom() - values.shareOf(value) * area.height()};
}

QRectF Marks::windowOf(const QRectF& part) const {
    const double left = (part.left() - area.left()) / area.width(), right = left + part.width() / area.width();
    const double low = (area.bottom() - part.bottom()) / area.height(), high = low + part.height() / area.height();
    const bool sideways = data.kind == Kind::StackedBars;
    // Categories are always shown whole.
    const bool zooms = data.categories.empty();
    return {QPointF(std::lerp(positions.least, positions.greatest, zooms ? left : 0),
                    std::lerp(values.least, values.greatest, sideways ? left : low)),
            QPointF(std::lerp(positions.least, positions.greatest, zooms ? right : 1),
                    std::lerp(values.least, values.greatest, sideways ? right : high))};
}

QRectF Marks::barOf(Mark mark) const {
    const ChartData::Series& series = data.series[mark.series];
    double start = static_cast<double>(mark.index) - barsShare / 2, width = barsShare;
    double low = 0, high = series.values[mark.index];
    if (data.kind == Kind::StackedBars) {
        for (const ChartData::Series& below : std::span(data.series).first(mark.series))
            low += std::fmax(below.values[mark.index], 0);
        high = low + std::fmax(high, 0);
    } else {
        width /= static_cast<double>(data.series.size());
        start += width * static_cast<double>(mark.series);
    }
    if (data.kind == Kind::Boxes)
        return QRectF(place(start + 0.1 * width, series.boxes[mark.index][3]),
                      place(start + 0.9 * width, series.boxes[mark.index][1]));
    return QRectF(place(start, low), place(start + width, high)).normalized();
}

QPointF Marks::centreOf(Mark mark) const {
    const ChartData::Series& series = data.series[mark.series];
    return data.hasPositions() ? place(series.positions[mark.index], series.values[mark.index]) : barOf(mark).center();
}

std::optional<Mark> Marks::markAt(QPointF point) const {
    // Beyond the area lies what a zoom has hidden.
    if (!area.adjusted(-em / 2, -em / 2, em / 2, em / 2).contains(point))
        return std::nullopt;
    std::optional<Mark> nearest;
    double least = em * em;
    for (std::size_t series = 0; series < data.series.size(); ++series) {
        for (std::size_t index = 0; index < data.series[series].values.size(); ++index) {
            if (isNull(data.series[series].values[index]))
                continue;
            if (!data.hasPositions() && barOf({series, index}).contains(point))
                return Mark{series, index};
            const QPointF away = centreOf({series, index}) - point;
            if (const double square = QPointF::dotProduct(away, away); square < least) {
                least = square;
                nearest = {series, index};
            }
        }
    }
    return nearest;
}

QColor Marks::colourOf(std::size_t series) const {
    const auto& traffic = data.series[series].colour;
    return traffic ? theme.colourOf(*traffic) : theme.seriesColour(series);
}

QPen Marks::penOf(std::size_t series) const {
    static const std::array<QList<qreal>, 5> dashes{{{}, {4, 2}, {1, 1.5}, {5, 1.5, 1, 1.5}, {8, 2.5}}};
    QPen pen(colourOf(series), em / 8, Qt::SolidLine, Qt::FlatCap);
    if (data.patterned && series % dashes.size() > 0)
        pen.setDashPattern(dashes.at(series % dashes.size()));
    return pen;
}

void Marks::paintMarker(QPainter& painter, std::size_t series, QPointF at) const {
    struct Shape {
        int corners;
        double turn;
        double radius;
    };
    constexpr std::array<Shape, 4> shapes{{{16, 0, 0.26}, {4, 0.5, 0.33}, {3, 0, 0.37}, {4, 0, 0.34}}};
    const Shape& shape = shapes.at(series % shapes.size());
    QPolygonF outline;
    for (int corner = 0; corner < shape.corners; ++corner) {
        const double angle = 2 * std::numbers::pi * (corner + shape.turn) / shape.corners;
        outline << at + em * shape.radius * QPointF(std::sin(angle), -std::cos(angle));
    }
    const bool hollow = (series + series / shapes.size()) % 2 == 1;
    painter.setPen(QPen(colourOf(series), em / 11));
    painter.setBrush(hollow ? theme.paper : colourOf(series));
    painter.drawPolygon(outline);
}

void Marks::paintBar(QPainter& painter, std::size_t series, const QRectF& bar) const {
    painter.setPen(QPen(data.patterned ? theme.text : theme.paper, em / 20));
    painter.setBrush(colourOf(series));
    painter.drawRect(bar);
    if (!data.patterned)
        return;
    painter.setPen(QPen(theme.paper, em / 16, Qt::SolidLine, Qt::FlatCap));
    const double inset = em / 20;
    if (const QRectF inside = bar.adjusted(inset, inset, -inset, -inset); inside.isValid())
        painter.drawLines(hatching(inside, series, em / 2.4));
}

void Marks::paintWhisker(QPainter& painter, double x, double low, double high) const {
    const double bottom = place(0, low).y(), top = place(0, high).y(), cap = em / 5;
    if (!(bottom > top))
        return;
    painter.drawLine(QLineF(x, std::min(bottom, area.bottom()), x, top));
    painter.drawLine(QLineF(x - cap, top, x + cap, top));
    if (bottom < area.bottom())
        painter.drawLine(QLineF(x - cap, bottom, x + cap, bottom));
}

void Marks::paintIntervals(QPainter& painter, std::size_t series) const {
    const ChartData::Series& shown = data.series[series];
    painter.setPen(QPen(data.hasPositions() ? colourOf(series) : theme.text, em / 13));
    for (std::size_t index = 0; index < shown.margins.size(); ++index)
        paintWhisker(painter, centreOf({series, index}).x(), shown.values[index] - shown.margins[index],
                     shown.values[index] + shown.margins[index]);
}

void Marks::paintBand(QPainter& painter, std::size_t series) const {
    const ChartData::Series& shown = data.series[series];
    QPolygonF outline;
    for (std::size_t index = 0; index < shown.margins.size(); ++index) {
        if (isNull(shown.values[index] + shown.margins[index]))
            continue;
        outline.append(place(shown.positions[index], shown.values[index] + shown.margins[index]));
        const QPointF low = place(shown.positions[index], shown.values[index] - shown.margins[index]);
        outline.prepend({low.x(), std::min(low.y(), area.bottom())});
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(colourOf(series), 0.2));
    painter.drawPolygon(outline);
}

void Marks::paintBars(QPainter& painter, std::size_t series) const {
    const ChartData::Series& shown = data.series[series];
    for (std::size_t index = 0; index < shown.values.size(); ++index) {
        if (isNull(shown.values[index]))
            continue;
        const QRectF bar = barOf({series, index});
        if (data.kind == Kind::Boxes) {
            painter.setPen(QPen(theme.text, em / 13));
            paintWhisker(painter, bar.center().x(), shown.boxes[index].front(), shown.boxes[index].back());
        }
        if (const QRectF seen = bar & area; !seen.isEmpty())
            paintBar(painter, series, seen);
        if (data.kind == Kind::Boxes) {
            const double median = place(0, shown.values[index]).y();
            painter.setPen(QPen(theme.text, em / 7, Qt::SolidLine, Qt::FlatCap));
            painter.drawLine(QLineF(bar.left(), median, bar.right(), median));
        }
    }
}

void Marks::paintLine(QPainter& painter, std::size_t series) const {
    const ChartData::Series& shown = data.series[series];
    const bool dense = static_cast<double>(shown.values.size()) > 2 * area.width();
    QPolygonF line;
    // Where many points share a column of pixels, one upright stroke stands for them.
    QList<QRectF> columns;
    double column = null, top = 0, bottom = 0;
    const auto endColumn = [&] {
        if (!isNull(column))
            columns << QRectF(column, top - 0.5, 1, bottom - top + 1);
        column = null;
    };
    const auto endLine = [&] {
        endColumn();
        painter.drawPolyline(std::exchange(line, {}));
    };
    painter.setPen(dense ? QPen(colourOf(series), 0) : penOf(series));
    for (std::size_t index = 0; index < shown.values.size(); ++index) {
        const QPointF point = place(shown.positions[index], shown.values[index]);
        const double pixel = std::floor(std::clamp(point.x(), area.left() - 2, area.right() + 2));
        if (!isDrawable(point)) {
            endLine();
        } else if (dense && pixel == column) {
            top = std::min(top, point.y());
            bottom = std::max(bottom, point.y());
            line.back() = point;
        } else {
            endColumn();
            line << point;
            if (dense) {
                line << point;
                column = pixel;
                top = bottom = point.y();
            }
        }
    }
    endLine();
    for (const QRectF& stroke : columns)
        painter.fillRect(stroke, colourOf(series));
}

void Marks::paintPoints(QPainter& painter, std::size_t series) const {
    // Of the points in one small cell, only the first is drawn.
    constexpr double cell = 2;
    const ChartData::Series& shown = data.series[series];
    const QRectF bounds = area.adjusted(-1, -1, 1, 1);
    const auto columns = static_cast<std::size_t>(bounds.width() / cell) + 1;
    std::vector<bool> taken(columns * (static_cast<std::size_t>(bounds.height() / cell) + 1));
    const QColor colour = colourOf(series);
    for (std::size_t index = 0; index < shown.values.size(); ++index) {
        const QPointF point = place(shown.positions[index], shown.values[index]), within = point - bounds.topLeft();
        if (!isDrawable(point) || !bounds.contains(point))
            continue;
        const auto slot =
            static_cast<std::size_t>(within.y() / cell) * columns + static_cast<std::size_t>(within.x() / cell);
        if (shown.values.size() <= mostMarkers)
            paintMarker(painter, series, point);
        else if (!taken[slot])
            painter.fillRect(QRect(point.toPoint() - QPoint(1, 1), QSize(2, 2)), colour);
        taken[slot] = true;
    }
}

void Marks::paint(QPainter& painter) const {
    if (area.isEmpty())
        return;
    for (std::size_t series = 0; series < data.series.size(); ++series) {
        if (!data.hasPositions())
            paintBars(painter, series);
        if (data.kind == Kind::Lines && data.band)
            paintBand(painter, series);
        else if (data.kind != Kind::StackedBars)
            paintIntervals(painter, series);
        if (data.kind == Kind::Lines)
            paintLine(painter, series);
        if (data.kind == Kind::Scatter ||
            (data.kind == Kind::Lines && data.patterned && data.series[series].values.size() <= mostMarkersOnLine))
            paintPoints(painter, series);
    }
}

void Marks::paintKey(QPainter& painter, std::size_t series, const QRectF& box) const {
    if (!data.hasPositions())
        return paintBar(painter, series, box);
    if (data.kind == Kind::Lines) {
        painter.setPen(penOf(series));
        painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()));
    }
    if (data.kind == Kind::Scatter || (data.patterned && data.series[series].values.size() <= mostMarkersOnLine))
        paintMarker(painter, series, box.center());
}

} // namespace motelens
