#pragma once

#include "experiments/experiment.h"

#include <QWidget>

#include <functional>

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLineEdit;
class QSpinBox;

namespace motelens {

class TomlText;

/// Edits an experiment by patching its text, so that comments and keys that the form lacks are kept.
class ExperimentForm : public QWidget {
public:
    using Patch = std::function<void(TomlText&)>;

    ExperimentForm();

    /// The chart's fields are for the chart at that index, if there is one.
    void fill(const Experiment& experiment, std::size_t chart);

    /// Is given each edit. If it is refused, the fields keep what was typed.
    std::function<void(const Patch&)> edit;

private:
    struct FactorRow {
        QComboBox* key;
        QLineEdit* values;
    };

    QWidget* makeChartFields();
    void addFactorRow();
    void commitFactor(std::size_t row);
    void commitChart();

    Experiment shown_;
    std::size_t chart_ = 0;
    QLineEdit* scenario_;
    QSpinBox* seeds_;
    QLineEdit* measures_;
    QGridLayout* factorGrid_;
    std::vector<FactorRow> factorRows_;
    QComboBox* kind_;
    /// By their keys in the file.
    std::map<std::string, QLineEdit*> chartTexts_;
    std::map<std::string, QCheckBox*> chartFlags_;
    QWidget* chartFields_;
};

} // namespace motelens
