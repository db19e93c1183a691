#pragma once

#include "io/table.h"

#include <QDialog>

class QCheckBox;
class QComboBox;

namespace motelens {

/// Shows a trace's first rows, and lets the user say what each column holds.
class TraceDialog : public QDialog {
public:
    /// Throws InputError if the file is not a table.
    TraceDialog(const std::string& path, QWidget* parent);

    /// The file, its columns and its marks.
    DataSettings settings() const;
    /// Whether the readings are for the network that is open, as opposed to one made from the trace's own nodes.
    bool keepsNetwork() const;

private:
    QWidget* makePreview();
    /// What stands in the way of reading it as the dialog says; empty if nothing does.
    QString problem();

    std::string path_;
    DelimitedTable table_;
    Names usualColumns_;
    std::vector<QComboBox*> columns_;
    QComboBox* decimal_;
    QComboBox* dates_;
    QCheckBox* keepNetwork_;
    /// Finding it may take reading the whole file, so it is kept until a mark is chosen.
    std::optional<QString> doubt_;
};

} // namespace motelens
