#pragma once

#include "net/message.h"

#include <QColor>
#include <QIcon>

class QLabel;
class QPalette;

namespace motelens {

/// The colours that Motelens draws with. Those that carry meaning are Okabe and Ito's, which colour-blind readers can
/// tell apart.
struct Theme {
    bool dark = false;
    QColor paper;
    QColor panel;
    QColor text;
    QColor faint;
    QColor rule;
    QColor tree;
    QColor accent;
    QColor danger;
    QColor highlight;
    std::array<QColor, trafficNames.size()> traffic;
    std::array<QColor, 8> series;

    static const Theme& of(bool dark);
    static const Theme& of(const QPalette& palette);

    const QColor& colourOf(Traffic kind) const { return traffic.at(raw(kind)); }
    const QColor& seriesColour(std::size_t index) const { return series.at(index % series.size()); }
    /// Makes it the whole application's look.
    void apply() const;
};

/// Viridis, or for a difference blue to red through white. `share` is from 0 to 1.
QRgb heatColour(double share, bool diverging);

QColor withAlpha(QColor colour, double alpha);

/// One of the bundled icons, in the current text colour.
QIcon icon(const QString& name);

/// A label for `showProblem`, hidden until there is one.
QLabel* problemLabel();
void showProblem(QLabel* label, const QString& problem);

/// A number in at most four significant digits, for a scale.
QString shortNumber(double value);

/// 1, 2 or 5 times a power of ten, at least as large as `least`.
double roundStep(double least);

} // namespace motelens
