#include "widgets/charts/heat_panels.h"

#include "io/files.h"

#include <QPainter>

namespace motelens {
namespace {

constexpr int centredLines = Qt::AlignHCenter | Qt::AlignTop | Qt::TextWordWrap;

/// The outline covers the seams that antialiasing leaves between cells.
void fillCell(QPainter& painter, const QRectF& cell, const QColor& colour) {
    painter.setPen(QPen(colour, 0.3, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    painter.setBrush(colour);
    painter.drawRect(cell);
}

} // namespace

HeatPanels::HeatPanels(const ChartData& data, const Theme& theme, const QFont& font, const QRectF& area)
    : data_(data), theme_(theme), line_(1.3 * font.pixelSize()) {
    const auto heightOf = [&](const std::string& text) {
        return text.empty() ? 0 : QFontMetricsF(font).boundingRect(area, centredLines, qt(text)).height();
    };
    captionHeight_ = heightOf(data.categoryTitle) + 0.6 * line_;
    const double footHeight = captionHeight_ + 1.8 * line_ + heightOf(data.valueTitle);

    // Of all the ways to put the panels in rows, the one that makes them largest.
    const double gap = 0.6 * line_;
    const auto count = static_cast<double>(data.series.size());
    double side = 0, columns = 1;
    for (std::size_t tried = 1; tried <= data.series.size(); ++tried) {
        const auto across = static_cast<double>(tried);
        const double fits =
            std::min(area.width() / across - gap, (area.height() - footHeight) / std::ceil(count / across) - line_);
        if (fits > side)
            std::tie(side, columns) = std::pair(fits, across);
    }
    const QSizeF pitch(side + gap, side + line_);
    const double height = std::ceil(count / columns) * pitch.height();
    const QPointF corner = area.center() - QPointF(columns * pitch.width() - gap, height + footHeight) / 2;
    foot_ = {area.left(), corner.y() + height, area.width(), footHeight};
    for (const ChartData::Series& series : data.series) {
        const auto place = static_cast<double>(panels_.size());
        panels_.emplace_back(corner + QPointF(std::fmod(place, columns) * pitch.width(),
                                              std::floor(place / columns) * pitch.height() + line_),
                             QSizeF(side, side));
        for (const double value : series.values)
            greatest_ = std::fmax(greatest_, value);
    }
    step_ = greatest_ > 0 ? roundStep(greatest_ / 5) : 1;
    greatest_ = greatest_ > 0 ? greatest_ : 1;
}

QRectF HeatPanels::cellOf(Mark mark) const {
    const ChartData::Series& series = data_.series[mark.series];
    const QRectF& panel = panels_[mark.series];
    const std::size_t rows = (series.values.size() - 1) / series.columns + 1, row = mark.index / series.columns;
    const QSizeF size(panel.width() / static_cast<double>(series.columns), panel.height() / static_cast<double>(rows));
    return {panel.topLeft() + QPointF(static_cast<double>(mark.index % series.columns) * size.width(),
                                      static_cast<double>(row) * size.height()),
            size};
}

std::optional<Mark> HeatPanels::markAt(QPointF point) const {
    for (std::size_t series = 0; series < panels_.size(); ++series) {
        for (std::size_t index = 0; index < data_.series[series].values.size(); ++index) {
            if (!isNull(data_.series[series].values[index]) && cellOf({series, index}).contains(point))
                return Mark{series, index};
        }
    }
    return std::nullopt;
}

void HeatPanels::paintScale(QPainter& painter) const {
    constexpr int shades = 64;
    const double width = std::min(0.75 * foot_.width(), 22 * line_);
    const QRectF bar(foot_.center().x() - width / 2, foot_.top() + captionHeight_, width, 0.6 * line_);
    for (int shade = 0; shade < shades; ++shade)
        fillCell(painter, {bar.left() + shade * width / shades, bar.top(), width / shades, bar.height()},
                 heatColour((shade + 0.5) / shades, false));
    painter.setPen(QPen(theme_.text, line_ / 20));
    for (int tick = 0; tick * step_ <= greatest_ * (1 + 1e-9); ++tick) {
        const double x = bar.left() + width * tick * step_ / greatest_;
        painter.drawLine(QLineF(x, bar.bottom(), x, bar.bottom() + 0.2 * line_));
        painter.drawText(QRectF(x, bar.bottom() + 0.2 * line_, 0, line_), Qt::AlignCenter | Qt::TextDontClip,
                         shortNumber(tick * step_));
    }
    painter.drawText(foot_.adjusted(0, captionHeight_ + 1.8 * line_, 0, 0), centredLines | Qt::TextDontClip,
                     qt(data_.valueTitle));
}

void HeatPanels::paint(QPainter& painter) const {
    const QFontMetricsF metrics(painter.font());
    for (std::size_t series = 0; series < panels_.size(); ++series) {
        const ChartData::Series& shown = data_.series[series];
        const QRectF& panel = panels_[series];
        for (std::size_t index = 0; index < shown.values.size(); ++index) {
            if (!isNull(shown.values[index]))
                fillCell(painter, cellOf({series, index}), heatColour(shown.values[index] / greatest_, false));
        }
        painter.setPen(QPen(theme_.faint, line_ / 25));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(panel);
        painter.setPen(theme_.text);
        painter.drawText(QRectF(panel.left(), panel.top() - line_, panel.width(), line_),
                         Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip,
                         metrics.elidedText(qt(shown.name), Qt::ElideMiddle, panel.width()));
    }
    painter.drawText(foot_.adjusted(0, 0.2 * line_, 0, 0), centredLines | Qt::TextDontClip, qt(data_.categoryTitle));
    paintScale(painter);
}

} // namespace motelens
