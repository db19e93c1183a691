#pragma once

#include "widgets/charts/category_labels.h"
#include "widgets/charts/heat_panels.h"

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

/// A chart laid out for one size. Qt Charts draws its axes and grid. The data must outlive it.
class Plot : public QChart {
public:
    Plot(const ChartData& shown, PlotLook look);

    /// For once it is in a scene.
    void layOut();
    Marks marks() const;
    QPointF centreOf(Mark mark) const;
    std::optional<Mark> markAt(QPointF point) const;
    /// The window that shows all the data.
    QRectF wholeWindow() const { return whole_; }

private:
    class Overlay;

    bool isSideways() const { return data_.kind == ChartData::Kind::StackedBars; }
    void addAxes();
    /// Makes room, beyond the `outer` margins, for the categories and the axes' titles.
    void placeLabels(QMargins outer);
    /// Gives the room that it takes.
    QMargins placeLegend();

    const ChartData& data_;
    PlotLook look_;
    double em_;
    Scale positions_;
    Scale values_;
    QRectF whole_;
    /// Each series' entry: its sample and its name.
    std::vector<QRectF> legend_;
    /// What the entry after the last says, where there is no room for them all.
    QString legendRest_;
    std::optional<CategoryLabels> categories_;
    QString title_;
    QStringList leftTitle_;
    QStringList bottomTitle_;
    /// The part of the picture that the legend leaves.
    QRectF titled_;
    std::optional<HeatPanels> panels_;
};

} // namespace motelens
