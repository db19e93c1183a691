#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace motelens {

class ChartView;
class ExperimentForm;

/// The Experiments window's widgets, laid out and not yet connected to anything.
struct ExperimentView : QWidget {
    explicit ExperimentView(QWidget* owner);

    QPushButton* openButton;
    QPushButton* saveButton;
    QPushButton* runButton;
    QPushButton* addChartButton;
    QPushButton* removeChartButton;
    QPushButton* exportButton;
    ExperimentForm* form;
    QPlainTextEdit* source;
    QComboBox* chartChooser;
    ChartView* chart;
    QProgressBar* progress;
    QLabel* status;
    QLabel* problem;
};

} // namespace motelens
