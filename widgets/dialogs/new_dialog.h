#pragma once

#include "model/scenario.h"

#include <QDialog>

class QComboBox;
class QDialogButtonBox;
class QFormLayout;
class QLabel;

namespace motelens {

/// Starts a scenario from a grid, a random network, a line, clusters, or a sink alone.
class NewDialog : public QDialog {
public:
    explicit NewDialog(QWidget* parent);

    Scenario scenario() const;

private:
    void refresh();

    QComboBox* kind_;
    QFormLayout* form_;
    QLabel* preview_;
    QDialogButtonBox* buttons_;
};

} // namespace motelens
