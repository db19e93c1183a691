#include "widgets/chart.h"

#include "io/csv_writer.h"
#include "widgets/canvas/scene.h"
#include "widgets/picture_export.h"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QChartView>
#include <QGraphicsLayout>
#include <QHorizontalStackedBarSeries>
#include <QLineSeries>
#include <QVBoxLayout>
#include <QValueAxis>

namespace motelens {
namespace {

/// Qt Charts reads its labels as HTML.
QString label(const std::string& text) {
    return qt(text).toHtmlEscaped();
}

QColor colourOf(const ChartData& data, const ChartData::Series& series, const Theme& theme) {
    return series.colour ? theme.colourOf(*series.colour)
                         : theme.seriesColour(static_cast<std::size_t>(&series - data.series.data()));
}

/// The left axis and the bottom one.
using Axes = std::pair<QAbstractAxis*, QAbstractAxis*>;

QValueAxis* axisOver(const ChartData& data, std::vector<double> ChartData::Series::*numbers, int ticks) {
    double least = null, greatest = null;
    for (const ChartData::Series& series : data.series) {
        for (const double number : series.*numbers) {
            least = std::fmin(least, number);
            greatest = std::fmax(greatest, number);
        }
    }
    auto* axis = new QValueAxis;
    axis->setLabelFormat("%.8g");
    axis->setTruncateLabels(false);
    if (isNull(least))
        return axis;
    const double step = greatest > least ? roundStep((greatest - least) / ticks) : 1;
    const double first = std::floor(least / step), last = std::max(std::ceil(greatest / step), first + 1);
    axis->setRange(first * step, last * step);
    axis->setTickCount(static_cast<int>(last - first) + 1);
    return axis;
}

Axes addLines(QChart* chart, const ChartData& data, const Theme& theme, bool compact) {
    for (const ChartData::Series& series : data.series) {
        QList<QPointF> points;
        std::ranges::transform(series.positions, series.values, std::back_inserter(points),
                               [](double x, double y) { return QPointF(x, y); });
        auto* line = new QLineSeries;
        line->setName(label(series.name));
        line->replace(points);
        line->setPen(QPen(colourOf(data, series, theme), 1.5));
        chart->addSeries(line);
    }
    QValueAxis* up = axisOver(data, &ChartData::Series::values, compact ? 3 : 6);
    QValueAxis* across = axisOver(data, &ChartData::Series::positions, 6);
    up->setTitleText(label(data.valueTitle));
    if (compact)
        across->setLabelFormat(label(lowered(data.categoryTitle)).replace('%', "%%") + " %.8g");
    else
        across->setTitleText(label(data.categoryTitle));
    return {up, across};
}

Axes addBars(QChart* chart, const ChartData& data, const Theme& theme, bool compact) {
    auto* bars = new QHorizontalStackedBarSeries;
    std::vector<double> totals(data.categories.size());
    for (const ChartData::Series& series : data.series) {
        auto* set = new QBarSet(label(series.name));
        set->append(QList<qreal>(series.values.rbegin(), series.values.rend()));
        set->setColor(colourOf(data, series, theme));
        set->setBorderColor(theme.paper);
        bars->append(set);
        std::ranges::transform(totals, series.values, totals.begin(), std::plus());
    }
    bars->setBarWidth(0.7);
    chart->addSeries(bars);

    auto* categories = new QBarCategoryAxis;
    for (std::size_t index = totals.size(); index > 0; --index)
        categories->append(label(data.categories[index - 1]) + " (" + shortNumber(totals[index - 1]) + ')');
    categories->setGridLineVisible(false);
    categories->setTitleText(compact ? "" : label(data.categoryTitle));
    categories->setTruncateLabels(false);
    auto* values = new QValueAxis;
    const double most = totals.empty() ? 1 : std::max(std::ranges::max(totals), 1.0);
    const double step = std::max(roundStep(most / 6), 1.0);
    values->setRange(0, std::ceil(most / step) * step);
    values->setTickCount(static_cast<int>(std::ceil(most / step)) + 1);
    values->setLabelFormat("%.0f");
    values->setTitleText(label(data.valueTitle));
    return {categories, values};
}

/// `compact` is for a low pane, where the title and the category axis would take the bars' room.
QChart* makeChart(const ChartData& data, const Theme& theme, bool compact) {
    const QFont font = sceneFont(compact ? 0.92 : 1.1);
    auto* chart = new QChart;
    const auto [left, bottom] = (data.kind == ChartData::Kind::Lines ? addLines : addBars)(chart, data, theme, compact);
    for (const auto& [axis, side] : {std::pair(left, Qt::AlignLeft), {bottom, Qt::AlignBottom}}) {
        axis->setLabelsFont(font);
        axis->setTitleFont(font);
        axis->setLabelsColor(theme.text);
        axis->setTitleBrush(theme.text);
        axis->setGridLineColor(theme.rule);
        axis->setLinePenColor(theme.faint);
        chart->addAxis(axis, side);
        for (QAbstractSeries* series : chart->series())
            series->attachAxis(axis);
    }
    chart->setTitle(compact ? "" : label(data.title));
    chart->setTitleFont(sceneFont(1.25));
    chart->setTitleBrush(theme.text);
    chart->legend()->setAlignment(compact && data.kind == ChartData::Kind::StackedBars ? Qt::AlignRight
                                  : compact                                            ? Qt::AlignTop
                                                                                       : Qt::AlignBottom);
    chart->legend()->setFont(font);
    chart->legend()->layout()->setContentsMargins(0, 0, 0, 0);
    chart->legend()->setLabelColor(theme.text);
    chart->setBackgroundBrush(theme.paper);
    chart->setBackgroundRoundness(0);
    chart->setMargins(compact ? QMargins(4, 2, 4, 0) : QMargins(10, 10, 20, 4));
    chart->layout()->setContentsMargins(0, 0, 0, 0);
    return chart;
}

} // namespace

ChartData transmissionChart(const std::vector<Summary>& runs) {
    ChartData data{"Transmissions by strategy", "Strategy (total)", "Transmissions in the whole run (frames)"};
    for (const Summary& run : runs)
        data.categories.push_back(run.setup->mainStage().used->name);
    for (std::size_t index = 0; index < trafficNames.size(); ++index) {
        const auto kind = static_cast<Traffic>(index);
        auto& series = data.series.emplace_back(ChartData::Series{std::string(trafficNames.at(index)), kind});
        for (const Summary& run : runs)
            series.values.push_back(static_cast<double>(run.totals.frames[kind]));
    }
    return data;
}

void exportChart(const std::string& path, const ChartData& data) {
    if (lowered(path).ends_with(".csv") && data.kind == ChartData::Kind::Lines) {
        CsvWriter file(path, Names{"series", data.categoryTitle, data.valueTitle});
        for (const ChartData::Series& series : data.series) {
            for (std::size_t index = 0; index < series.values.size(); ++index)
                file.row().text(series.name).number(series.positions[index]).number(series.values[index]).endRow();
        }
        return file.commit();
    }
    if (lowered(path).ends_with(".csv")) {
        Names headings{"strategy"};
        std::ranges::transform(data.series, std::back_inserter(headings), &ChartData::Series::name);
        CsvWriter file(path, headings);
        for (std::size_t index = 0; index < data.categories.size(); ++index) {
            CsvText& row = file.row().text(data.categories[index]);
            for (const ChartData::Series& series : data.series)
                row.number(series.values[index]);
            row.endRow();
        }
        return file.commit();
    }
    const QRectF area(0, 0, 720, 360);
    QGraphicsScene scene(area);
    QChart* chart = makeChart(data, Theme::of(false), false);
    scene.addItem(chart);
    chart->setGeometry(area);
    chart->layout()->activate();
    exportPicture(path, area.size().toSize(), 2, [&](QPainter& painter, bool) {
        painter.fillRect(area, Qt::white);
        scene.render(&painter, area, area);
    });
}

ChartView::ChartView(QWidget* parent) : QWidget(parent), view_(new QChartView(this)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_);
    view_->setRenderHint(QPainter::Antialiasing);
    view_->setFrameShape(QFrame::NoFrame);
    view_->setMinimumHeight(60);
    setChartData({});
}

void ChartView::setChartData(ChartData shown) {
    data_ = std::move(shown);
    const std::unique_ptr<QChart> old(view_->chart());
    view_->setChart(makeChart(data_, Theme::of(palette()), true));
    view_->chart()->setVisible(!data_.series.empty());
    view_->setBackgroundBrush(Theme::of(palette()).paper);
}

void ChartView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        setChartData(data_);
}

} // namespace motelens
