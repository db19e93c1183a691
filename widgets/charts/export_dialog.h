#pragma once

#include "widgets/picture_export.h"

#include <QDialog>

namespace motelens {

/// Asks for a picture's size and resolution, and then saves or copies it. What that throws is shown in place.
class ExportDialog : public QDialog {
public:
    struct Subject {
        QString name;
        std::function<void(const std::string& path, const PictureFormat&)> write;
        std::function<QImage(const PictureFormat&)> image;
        /// Whether `write` also takes a CSV file.
        bool hasFigures = false;
    };

    ExportDialog(QWidget* parent, const Subject& subject);
};

} // namespace motelens
