#pragma once

#include "widgets/charts/marks.h"

#include <QChart>

namespace motelens {

struct PlotLook {
    const Theme& theme;
    QFont font;
    QSizeF size;
    /// For a low pane, where the title and the category axis's title would take the data's room.
    bool compact = false;
    /// As `Marks::windowOf` gives it.
    std::optional<QRectF> zoom;
};

/// A chart laid out for one size. Qt Charts draws its title, axes and grid. The data must outlive it.
class Plot : public QChart {
public:
    Plot(const ChartData& shown, PlotLook look);

    /// For once it is in a scene.
    void layOut();
    Marks marks() const;
    /// The window that shows all the data.
    QRectF wholeWindow() const { return whole_; }

private:
    class Overlay;

    /// In a low pane the axis would hide the labels that touch, so the overlay draws them, as small as need be.
    bool labelsOwnBars() const {
        return look_.compact && data_.kind == ChartData::Kind::StackedBars && !data_.categories.empty();
    }
    void addAxes();
    QAbstractAxis* categoryAxis() const;
    /// Gives the room that it takes.
    QMargins placeLegend();
    QString wrapped(const std::string& text, double width) const;

    const ChartData& data_;
    PlotLook look_;
    double em_;
    Scale positions_;
    Scale values_;
    QRectF whole_;
    /// Each series' entry: its sample and its name.
    std::vector<QRectF> legend_;
};

} // namespace motelens
