#pragma once

#include <QDialog>

class QListWidget;

namespace motelens {

/// The bundled examples, by their resource paths; the default first.
QStringList examplePaths();

class GalleryDialog : public QDialog {
public:
    explicit GalleryDialog(QWidget* parent);

    QString chosenPath() const;

private:
    QListWidget* list_;
};

} // namespace motelens
