#include "widgets/chart.h"

#include "io/csv_writer.h"
#include "widgets/canvas/scene.h"
#include "widgets/charts/export_dialog.h"
#include "widgets/charts/plot.h"

#include <QApplication>
#include <QChartView>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QMenu>
#include <QRubberBand>
#include <QToolTip>
#include <QVBoxLayout>
#include <fmt/format.h>

namespace motelens {
namespace {

/// The chart's title, its axes' titles and its series' names.
std::vector<std::string*> titlesOf(ChartData& data) {
    std::vector<std::string*> titles{&data.title, &data.categoryTitle, &data.valueTitle};
    for (ChartData::Series& series : data.series)
        titles.push_back(&series.name);
    return titles;
}

/// A row for each bar, and a column for each of its parts.
void writeStacks(const std::string& path, const ChartData& data) {
    Names headings{lowered(data.categoryTitle.substr(0, data.categoryTitle.find(" (")))};
    std::ranges::transform(data.series, std::back_inserter(headings), &ChartData::Series::name);
    CsvWriter file(path, headings);
    for (std::size_t index = 0; index < data.categories.size(); ++index) {
        CsvText& row = file.row().text(data.categories[index]);
        for (const ChartData::Series& series : data.series)
            row.number(series.values[index]);
        row.endRow();
    }
    file.commit();
}

/// A row for each value.
void writeValues(const std::string& path, const ChartData& data) {
    Names headings{"series", data.categoryTitle, data.valueTitle};
    const bool hasIntervals = std::ranges::any_of(data.series, [](auto& series) { return !series.margins.empty(); });
    if (hasIntervals)
        headings.insert(headings.end(), {"ci95_low", "ci95_high"});
    if (data.kind == ChartData::Kind::Boxes)
        headings.insert(headings.end(), {"min", "q1", "median", "q3", "max"});
    CsvWriter file(path, headings);
    for (const ChartData::Series& series : data.series) {
        for (std::size_t index = 0; index < series.values.size(); ++index) {
            CsvText& row = file.row().text(series.name);
            const double position = positionOf(series, index), value = series.values[index];
            data.categories.empty() ? row.number(position)
                                    : row.text(data.categories[static_cast<std::size_t>(position)]);
            row.number(value);
            if (hasIntervals)
                row.number(value - marginOf(series, index)).number(value + marginOf(series, index));
            for (const double cut : series.boxes.empty() ? RowView() : RowView(series.boxes[index]))
                row.number(cut);
            row.endRow();
        }
    }
    file.commit();
}

/// A row for each cell.
void writeCells(const std::string& path, const ChartData& data) {
    CsvWriter file(path, Names{"series", "row", "column", data.valueTitle, "ci95_low", "ci95_high"});
    for (const ChartData::Series& series : data.series) {
        for (std::size_t index = 0; index < series.values.size(); ++index) {
            const double value = series.values[index], margin = marginOf(series, index);
            CsvText& row = file.row().text(series.name);
            row.number(index / series.columns + 1).number(index % series.columns + 1);
            row.number(value).number(value - margin).number(value + margin).endRow();
        }
    }
    file.commit();
}

/// The whole chart on white, whatever the window's theme, font and zoom.
Drawing drawingOf(const ChartData& data, const PictureFormat& format) {
    return [&data, format](QPainter& painter, bool) {
        const QRectF area({}, format.size);
        QGraphicsScene scene(area);
        auto* plot = new Plot(data, {Theme::of(false), format.font(), area.size()});
        scene.addItem(plot);
        plot->layOut();
        painter.fillRect(area, Qt::white);
        scene.render(&painter, area, area);
    };
}

} // namespace

ChartData transmissionChart(const std::vector<Summary>& runs) {
    ChartData data{"Transmissions by strategy", "Strategy (total)", "Transmissions in the whole run (frames)"};
    if (!runs.empty() && runs.front().leastFrames)
        data.categoryTitle = fmt::format("Strategy (total; the lower bound is {})", grouped(*runs.front().leastFrames));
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

void exportChart(const std::string& path, const ChartData& data, const PictureFormat& format) {
    if (lowered(path).ends_with(".csv"))
        (data.kind == ChartData::Kind::StackedBars ? writeStacks
         : data.kind == ChartData::Kind::Heatmap   ? writeCells
                                                   : writeValues)(path, data);
    else
        exportPicture(path, format.size, format.scale(), drawingOf(data, format));
}

ChartView::ChartView(QWidget* parent)
    : QWidget(parent), view_(new QChartView(this)), band_(new QRubberBand(QRubberBand::Rectangle, view_)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_);
    view_->setRenderHint(QPainter::Antialiasing);
    view_->setFrameShape(QFrame::NoFrame);
    view_->setMinimumHeight(60);
    view_->viewport()->setMouseTracking(true);
    view_->viewport()->installEventFilter(this);
    band_->hide();
    redraw();
}

void ChartView::setChartData(ChartData shown) {
    const std::vector<std::string*> titles = titlesOf(shown);
    if (givenTitles_.empty() || givenTitles_[0] != shown.title || givenTitles_[2] != shown.valueTitle ||
        shown.kind != data_.kind || shown.logValues != data_.logValues || shown.logPositions != data_.logPositions)
        zoom_.reset();
    givenTitles_.clear();
    for (std::string* title : titles) {
        const auto edited = editedTitles_.find({givenTitles_.size(), *title});
        givenTitles_.push_back(*title);
        if (edited != editedTitles_.end())
            *title = edited->second;
    }
    data_ = std::move(shown);
    redraw();
}

void ChartView::redraw() {
    const std::unique_ptr<QChart> old(view_->chart());
    const Theme& theme = Theme::of(palette());
    plot_ = new Plot(data_, {theme, sceneFont(compact_ ? 0.92 : 1), view_->viewport()->size(), compact_, zoom_});
    view_->setChart(plot_);
    plot_->layOut();
    plot_->setVisible(!data_.series.empty());
    view_->setBackgroundBrush(theme.paper);
}

QPointF ChartView::pointOf(std::size_t series, std::size_t index) const {
    return view_->mapFromScene(plot_->mapToScene(plot_->centreOf({series, index})));
}

void ChartView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        redraw();
}

void ChartView::zoomTo(const QRectF& area) {
    if (data_.kind == ChartData::Kind::Heatmap)
        return;
    const QRectF wanted = plot_->marks().windowOf(area), whole = plot_->wholeWindow();
    constexpr double closest = 1e-7;
    if (wanted.width() >= whole.width() && wanted.height() >= whole.height())
        zoom_.reset();
    else if (wanted.width() > closest * whole.width() && wanted.height() > closest * whole.height())
        zoom_ = wanted;
    redraw();
}

void ChartView::hover(QPoint at) {
    const std::optional<Mark> mark = plot_->markAt(at);
    const bool opens = mark && openRun && !data_.series[mark->series].runs.empty();
    view_->viewport()->setCursor(opens ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QToolTip::showText(view_->mapToGlobal(at),
                       mark ? "<p style='white-space:pre'>" + describeMark(data_, *mark).toHtmlEscaped() : QString(),
                       view_);
}

void ChartView::release(QPoint at) {
    const bool dragged = band_->isVisible();
    band_->hide();
    if (!std::exchange(pressedAt_, std::nullopt))
        return;
    if (dragged)
        return zoomTo(band_->geometry());
    if (const auto mark = plot_->markAt(at); mark && openRun && !data_.series[mark->series].runs.empty())
        openRun(data_.series[mark->series].runs[mark->index]);
}

bool ChartView::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::Resize)
        redraw();
    // The view would take down the values as soon as the pointer rests.
    if (event->type() == QEvent::ToolTip)
        return true;
    if (!event->isSinglePointEvent() || event->type() == QEvent::Enter || data_.series.empty())
        return false;
    const auto& pointer = static_cast<const QSinglePointEvent&>(*event);
    const QPoint at = pointer.position().toPoint();
    if (event->type() == QEvent::Wheel) {
        const double scale = std::pow(0.8, static_cast<QWheelEvent*>(event)->angleDelta().y() / 120.0);
        const QRectF area = plot_->plotArea();
        zoomTo({at + (area.topLeft() - at) * scale, area.size() * scale});
    } else if (event->type() == QEvent::MouseMove && pressedAt_) {
        band_->setGeometry(QRect(*pressedAt_, at).normalized());
        band_->setVisible(std::min(band_->width(), band_->height()) >= QApplication::startDragDistance());
    } else if (event->type() == QEvent::MouseMove) {
        hover(at);
    } else if (pointer.button() != Qt::LeftButton) {
        return false;
    } else if (event->type() == QEvent::MouseButtonPress) {
        pressedAt_ = at;
    } else if (event->type() == QEvent::MouseButtonRelease) {
        release(at);
    }
    return true;
}

void ChartView::contextMenuEvent(QContextMenuEvent* event) {
    if (data_.series.empty())
        return;
    QMenu menu(this);
    menu.addAction("Show &All", this,
                   [this] {
                       zoom_.reset();
                       redraw();
                   })
        ->setEnabled(zoom_.has_value());
    menu.addAction("Edit &Titles\u2026", this, &ChartView::editTitles);
    menu.addAction("&Export or Copy\u2026", this, &ChartView::exportAs);
    menu.exec(event->globalPos());
}

void ChartView::exportAs() {
    const auto write = [this](const std::string& path, const PictureFormat& format) {
        exportChart(path, data_, format);
    };
    const auto image = [this](const PictureFormat& format) {
        return imageOf(format.size, format.scale(), drawingOf(data_, format));
    };
    ExportDialog(this, {"Chart", write, image, true}).exec();
}

void ChartView::editTitles() {
    QDialog dialog(this);
    dialog.setWindowTitle("Titles");
    auto* form = new QFormLayout(&dialog);
    const QStringList roles{"Chart", data_.kind == ChartData::Kind::StackedBars ? "Bars" : "Across", "Values"};
    // New data may arrive while the dialog is open.
    const Names given = givenTitles_;
    std::vector<QLineEdit*> fields;
    for (const std::string* title : titlesOf(data_)) {
        const int row = form->rowCount();
        form->addRow(roles.value(row, QString("Series %1").arg(row - 2)),
                     fields.emplace_back(new QLineEdit(qt(*title))));
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    form->addRow(buttons);
    dialog.resize(30 * fontMetrics().height(), 0);
    if (dialog.exec() != QDialog::Accepted)
        return;
    Names edited;
    for (const QLineEdit* field : fields)
        edited.push_back(field->text().toStdString());
    if (keepTitles)
        return keepTitles(given, edited);
    for (std::size_t place = 0; place < edited.size(); ++place)
        editedTitles_[{place, given[place]}] = edited[place];
    ChartData original = data_;
    for (std::size_t place = 0; std::string * title : titlesOf(original))
        *title = givenTitles_[place++];
    setChartData(std::move(original));
}

} // namespace motelens
