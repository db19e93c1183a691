#pragma once

#include "widgets/chart.h"
#include "widgets/theme.h"

namespace motelens {

/// One value of a chart.
struct Mark {
    std::size_t series = 0;
    std::size_t index = 0;
};

/// A bar's or a box's position is its index.
inline double positionOf(const ChartData::Series& series, std::size_t index) {
    return series.positions.empty() ? static_cast<double>(index) : series.positions[index];
}

inline double marginOf(const ChartData::Series& series, std::size_t index) {
    return series.margins.empty() ? null : series.margins[index];
}

QString describeMark(const ChartData& data, Mark mark);

/// The stretch of an axis that is shown. On a log axis its ends are powers' exponents.
struct Scale {
    double least = 0;
    double greatest = 1;
    bool log = false;
    /// On a log axis, the exponent at which zero and less are drawn.
    std::optional<double> foot;

    /// From 0 to 1 within the stretch.
    double shareOf(double value) const {
        return ((!log ? value : value <= 0 ? foot.value_or(least) : std::log10(value)) - least) / (greatest - least);
    }
};

/// Draws a chart's data and finds it under the pointer. Qt Charts' own series have no intervals or hatching, and are
/// slow with many points.
struct Marks {
    const ChartData& data;
    const Theme& theme;
    QRectF area;
    Scale positions;
    Scale values;
    /// The height of the text, by which markers and lines are sized.
    double em = 12;

    void paint(QPainter& painter) const;
    /// A series' sample in the legend.
    void paintKey(QPainter& painter, std::size_t series, const QRectF& box) const;
    QPointF centreOf(Mark mark) const;
    std::optional<Mark> markAt(QPointF point) const;
    /// The scales that a part of the area covers: positions as x, and values as y.
    QRectF windowOf(const QRectF& part) const;

private:
    QPointF place(double position, double value) const;
    QRectF barOf(Mark mark) const;
    QColor colourOf(std::size_t series) const;
    QPen penOf(std::size_t series) const;
    void paintBar(QPainter& painter, std::size_t series, const QRectF& bar) const;
    void paintMarker(QPainter& painter, std::size_t series, QPointF at) const;
    void paintWhisker(QPainter& painter, double x, double low, double high) const;
    void paintIntervals(QPainter& painter, std::size_t series) const;
    void paintBand(QPainter& painter, std::size_t series) const;
    void paintBars(QPainter& painter, std::size_t series) const;
    void paintLine(QPainter& painter, std::size_t series) const;
    void paintPoints(QPainter& painter, std::size_t series) const;
};

} // namespace motelens
