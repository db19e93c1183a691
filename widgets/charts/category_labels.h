#pragma once

#include <QFont>
#include <QRectF>
#include <QStringList>

class QPainter;

namespace motelens {

/// An axis's categories, arranged so that none overlap: wrapped where that is enough, and otherwise turned and made
/// smaller. Qt Charts would hide those that touch. Only where there is no room for a line each are some left out.
class CategoryLabels {
public:
    /// They stand along the left or the bottom `edge` of a plot, which is `length` long, and reach `mostDepth` from it
    /// at most. `overhang` is the room before the edge begins.
    CategoryLabels(QStringList texts, const QFont& font, Qt::Edge edge, double length, double mostDepth,
                   double overhang);

    /// How far they reach from the edge.
    double depth() const { return depth_; }
    void paint(QPainter& painter, const QRectF& plot) const;

private:
    bool wrap(QSizeF room);
    void shrinkToFit(double room, int leastPixels);

    QStringList texts_;
    QFont font_;
    Qt::Edge edge_;
    double degrees_ = 0;
    qsizetype stride_ = 1;
    double depth_ = 0;
};

/// Breaks the text between words. A word that is too long stays whole.
QStringList wrappedLines(const QString& text, const QFont& font, double width);

} // namespace motelens
