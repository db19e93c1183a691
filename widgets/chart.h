#pragma once

#include "run/summary.h"
#include "widgets/picture_export.h"

#include <QWidget>

class QChartView;
class QRubberBand;

/// All use of Qt Charts is behind this header.
namespace motelens {

class Plot;

struct ChartData {
    enum class Kind : std::uint8_t { StackedBars, Lines, GroupedBars, Scatter, Boxes, Heatmap };

    struct Series {
        std::string name;
        /// Without one, it gets the next of the theme's series colours.
        std::optional<Traffic> colour;
        std::vector<double> values;
        /// For lines and scatter: where each value lies along the other axis, or its category's index.
        std::vector<double> positions;
        /// If given: half the width of each value's interval.
        std::vector<double> margins;
        /// For boxes, whose values are the medians: the least, the three quartiles and the greatest.
        std::vector<std::array<double, 5>> boxes;
        /// If given: the run to open for each value.
        std::vector<std::size_t> runs;
        /// For a heatmap, in which each series is a panel and its values are cells, row by row from the top.
        std::size_t columns = 1;
    };

    std::string title;
    std::string categoryTitle;
    std::string valueTitle;
    Names categories;
    std::vector<Series> series;
    Kind kind = Kind::StackedBars;
    /// Tells the series apart by markers, dashes and hatching as well as by colour.
    bool patterned = false;
    /// Shows a line's intervals as a band, not as error bars.
    bool band = false;
    bool logPositions = false;
    bool logValues = false;

    bool hasPositions() const { return kind == Kind::Lines || kind == Kind::Scatter; }
};

/// The frames that each strategy sends, by what they are counted as.
ChartData transmissionChart(const std::vector<Summary>& runs);

/// As PNG, SVG or PDF, or its figures as CSV.
void exportChart(const std::string& path, const ChartData& data, const PictureFormat& format = {});

/// Shows values under the pointer, zooms by wheel or drag, and has a menu to edit titles, export and copy.
class ChartView : public QWidget {
public:
    explicit ChartView(QWidget* parent = nullptr);

    /// With the user's edits to its titles.
    const ChartData& chartData() const { return data_; }
    void setChartData(ChartData shown);
    /// Makes room for the titles, which a low pane does without.
    void showTitles() { compact_ = false; }
    /// Where a value is drawn in this widget.
    QPointF pointOf(std::size_t series, std::size_t index) const;
    void exportAs();

    /// Is given the run behind a value that the user clicks.
    std::function<void(std::size_t run)> openRun;
    /// If set, it is told of edited titles, and the view does not remember them itself. They are the chart's, its two
    /// axes' and its series'.
    std::function<void(const Names& before, const Names& after)> keepTitles;

private:
    void changeEvent(QEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void redraw();
    void zoomTo(const QRectF& area);
    void hover(QPoint at);
    void release(QPoint at);
    void editTitles();

    ChartData data_;
    /// The titles and series' names as they were given, and what the user made of each, by its place and old text.
    Names givenTitles_;
    std::map<std::pair<std::size_t, std::string>, std::string> editedTitles_;
    std::optional<QRectF> zoom_;
    std::optional<QPoint> pressedAt_;
    bool compact_ = true;
    QChartView* view_;
    QRubberBand* band_;
    Plot* plot_ = nullptr;
};

} // namespace motelens
