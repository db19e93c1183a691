#pragma once

#include "run/summary.h"

#include <QWidget>

class QChartView;

/// All use of Qt Charts is behind this header.
namespace motelens {

struct ChartData {
    enum class Kind : std::uint8_t { StackedBars, Lines };

    struct Series {
        std::string name;
        /// Without one, it gets the next of the theme's series colours.
        std::optional<Traffic> colour;
        std::vector<double> values;
        /// For lines: where each value lies along the other axis.
        std::vector<double> positions;
    };

    std::string title;
    std::string categoryTitle;
    std::string valueTitle;
    Names categories;
    std::vector<Series> series;
    Kind kind = Kind::StackedBars;
};

/// The frames that each strategy sends, by what they are counted as.
ChartData transmissionChart(const std::vector<Summary>& runs);

/// As PNG, SVG or PDF, or its figures as CSV.
void exportChart(const std::string& path, const ChartData& data);

class ChartView : public QWidget {
public:
    explicit ChartView(QWidget* parent = nullptr);

    const ChartData& chartData() const { return data_; }
    void setChartData(ChartData shown);

private:
    void changeEvent(QEvent* event) override;

    ChartData data_;
    QChartView* view_;
};

} // namespace motelens
