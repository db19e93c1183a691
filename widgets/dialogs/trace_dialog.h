#pragma once

#include "model/scenario.h"

#include <QDialog>

class QCheckBox;
class QComboBox;

namespace motelens {

/// Shows a trace's first rows, and lets the user say what each column holds.
class TraceDialog : public QDialog {
public:
    /// Throws InputError if the file is not a table.
    TraceDialog(const std::string& path, QWidget* parent);

    /// The file and its columns.
    DataSettings settings() const;
    /// Whether the readings are for the network that is open, as opposed to one made from the trace's own nodes.
    bool keepsNetwork() const;

private:
    std::string path_;
    Names usualColumns_;
    std::vector<QComboBox*> columns_;
    QCheckBox* keepNetwork_;
};

} // namespace motelens
