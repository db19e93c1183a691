#include "widgets/panels/experiment_view.h"

#include "widgets/chart.h"
#include "widgets/panels/experiment_form.h"
#include "widgets/theme.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QTabWidget>

namespace motelens {
namespace {

QHBoxLayout* rowOf(std::initializer_list<QWidget*> widgets) {
    auto* row = new QHBoxLayout;
    for (QWidget* widget : widgets)
        row->addWidget(widget);
    return row;
}

} // namespace

ExperimentView::ExperimentView(QWidget* owner)
    : QWidget(owner, Qt::Window), openButton(new QPushButton("&Open\u2026")), saveButton(new QPushButton("&Save")),
      runButton(new QPushButton("&Run")), addChartButton(new QPushButton("&Add Chart")),
      removeChartButton(new QPushButton("Re&move Chart")), exportButton(new QPushButton("&Export\u2026")),
      form(new ExperimentForm), source(new QPlainTextEdit), chartChooser(new QComboBox), chart(new ChartView),
      progress(new QProgressBar), status(new QLabel), problem(problemLabel()) {
    setObjectName("experiments");
    const int line = fontMetrics().height();
    auto* scroller = new QScrollArea;
    scroller->setWidget(form);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    source->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    source->setTabChangesFocus(true);
    auto* tabs = new QTabWidget;
    tabs->addTab(scroller, "Form");
    tabs->addTab(source, "File");
    tabs->setFixedWidth(33 * line);
    chartChooser->setAccessibleName("Chart");
    chartChooser->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    chart->showTitles();
    status->setTextFormat(Qt::PlainText);
    status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    progress->setTextVisible(false);

    auto* grid = new QGridLayout(this);
    grid->addLayout(rowOf({openButton, saveButton, runButton}), 0, 0);
    grid->addLayout(rowOf({chartChooser, addChartButton, removeChartButton, exportButton}), 0, 1);
    grid->addWidget(tabs, 1, 0);
    grid->addWidget(chart, 1, 1);
    grid->addWidget(problem, 2, 0, 1, 2);
    grid->addWidget(progress, 3, 0);
    grid->addWidget(status, 3, 1);
    grid->setRowStretch(1, 1);
    grid->setColumnStretch(1, 1);
    resize(QSize(80 * line, 44 * line).boundedTo(owner->size()));
}

} // namespace motelens
