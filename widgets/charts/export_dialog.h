#pragma once

#include "widgets/picture_export.h"

#include <QDialog>

namespace motelens {

/// Asks for a chart's size, resolution and file. It sets `format` before it calls `write`, and shows what that throws.
class ExportDialog : public QDialog {
public:
    ExportDialog(QWidget* parent, PictureFormat& format, std::function<void(const std::string& path)> write);
};

} // namespace motelens
