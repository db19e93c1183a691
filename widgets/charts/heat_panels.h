#pragma once

#include "widgets/charts/marks.h"

namespace motelens {

/// A heatmap: a square panel for each series, over the colour scale that they share.
class HeatPanels {
public:
    HeatPanels(const ChartData& data, const Theme& theme, const QFont& font, const QRectF& area);

    void paint(QPainter& painter) const;
    QRectF cellOf(Mark mark) const;
    std::optional<Mark> markAt(QPointF point) const;

private:
    void paintScale(QPainter& painter) const;

    const ChartData& data_;
    const Theme& theme_;
    double line_;
    std::vector<QRectF> panels_;
    /// What the panels leave: for their caption, the scale and its title.
    QRectF foot_;
    double captionHeight_;
    double step_ = 1;
    double greatest_ = 0;
};

} // namespace motelens
