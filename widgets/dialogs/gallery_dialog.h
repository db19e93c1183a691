#pragma once

#include <QDialog>
#include <QThreadPool>

class QListWidget;
class QListWidgetItem;

namespace motelens {

/// The bundled examples, by their resource paths; the default first.
QStringList examplePaths();

class GalleryDialog : public QDialog {
public:
    explicit GalleryDialog(QWidget* parent);
    ~GalleryDialog() override { drawing_.clear(); }

    QString chosenPath() const;

private:
    void drawSoon(QListWidgetItem* item, const std::string& path);

    QListWidget* list_;
    QThreadPool drawing_;
};

} // namespace motelens
