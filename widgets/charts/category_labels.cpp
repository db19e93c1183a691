#include "widgets/charts/category_labels.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QtMath>

namespace motelens {
namespace {

constexpr double gap = 6;
/// Of the usual size of text.
constexpr double smallest = 0.6;

} // namespace

QStringList wrappedLines(const QString& text, const QFont& font, double width) {
    const QFontMetricsF metrics(font);
    QStringList lines;
    for (const QString& word : text.simplified().split(' ', Qt::SkipEmptyParts)) {
        if (!lines.isEmpty() && metrics.horizontalAdvance(lines.back() + ' ' + word) <= width)
            lines.back() += ' ' + word;
        else
            lines << word;
    }
    return lines;
}

CategoryLabels::CategoryLabels(QStringList texts, const QFont& font, Qt::Edge edge, double length, double mostDepth,
                               double overhang)
    : texts_(std::move(texts)), font_(font), edge_(edge) {
    const bool below = edge == Qt::BottomEdge;
    const double em = font.pixelSize(), slot = std::max(length, 1.0) / static_cast<double>(texts_.size());
    if (wrap(below ? QSizeF(slot - em / 3, mostDepth) : QSizeF(mostDepth, slot)))
        return;
    font_.setPixelSize(qRound(std::clamp(std::floor(slot), smallest * em, em)));
    stride_ = std::max(qCeil(font_.pixelSize() / slot), 1);
    const QFontMetricsF metrics(font_);
    bool slants = below && slot >= 1.5 * em;
    // A slanted label must not run off the picture's left edge.
    for (qsizetype index = 0; slants && index < texts_.size(); ++index)
        slants = std::min(std::sqrt(0.5) * (metrics.horizontalAdvance(texts_[index]) + em), mostDepth) <=
                 overhang + (static_cast<double>(index) + 0.5) * slot;
    degrees_ = slants ? 45 : below ? 90 : 0;
    const double slant = slants ? std::sqrt(0.5) : 1, thickness = slants ? slant * em / 2 : 0;
    const double room = (mostDepth - thickness) / slant;
    shrinkToFit(room, qRound(smallest * em));
    const QFontMetricsF fitted(font_);
    for (qsizetype index = 0; index < texts_.size(); index += stride_) {
        texts_[index] = fitted.elidedText(texts_[index].simplified(), Qt::ElideMiddle, room);
        depth_ = std::max(depth_, gap + thickness + slant * fitted.horizontalAdvance(texts_[index]));
    }
}

/// Only if that spares every label from being cut.
void CategoryLabels::shrinkToFit(double room, int leastPixels) {
    for (QFont font = font_; font.pixelSize() >= std::max(leastPixels, 2); font.setPixelSize(font.pixelSize() - 1)) {
        const QFontMetricsF metrics(font);
        if (std::ranges::all_of(
                texts_, [&](const QString& text) { return metrics.horizontalAdvance(text.simplified()) < room; })) {
            font_ = font;
            return;
        }
    }
}

/// False, with nothing changed, if any label would not fit.
bool CategoryLabels::wrap(QSizeF room) {
    QStringList wrapped;
    QSizeF largest(0, 0);
    for (const QString& text : texts_) {
        wrapped << wrappedLines(text, font_, room.width()).join('\n');
        largest = largest.expandedTo(QFontMetricsF(font_).size(0, wrapped.back()));
        if (largest.width() > room.width() || largest.height() > room.height())
            return false;
    }
    texts_ = wrapped;
    depth_ = gap + (edge_ == Qt::BottomEdge ? largest.height() : largest.width());
    return true;
}

void CategoryLabels::paint(QPainter& painter, const QRectF& plot) const {
    const bool below = edge_ == Qt::BottomEdge;
    const Qt::Alignment alignment =
        below && degrees_ == 0 ? Qt::AlignHCenter | Qt::AlignTop : Qt::AlignRight | Qt::AlignVCenter;
    for (qsizetype index = 0; index < texts_.size(); index += stride_) {
        const double share = (static_cast<double>(index) + 0.5) / static_cast<double>(texts_.size());
        painter.save();
        painter.setFont(font_);
        painter.translate(below ? QPointF(plot.left() + share * plot.width(), plot.bottom() + gap)
                                : QPointF(plot.left() - gap, plot.top() + share * plot.height()));
        painter.rotate(-degrees_);
        painter.drawText(QRectF(), static_cast<int>(alignment) | Qt::TextDontClip, texts_[index]);
        painter.restore();
    }
}

} // namespace motelens
