#include "widgets/charts/export_dialog.h"

#include "widgets/theme.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QSpinBox>

namespace motelens {

ExportDialog::ExportDialog(QWidget* parent, PictureFormat& format, std::function<void(const std::string&)> write)
    : QDialog(parent) {
    setWindowTitle("Export the Chart");
    auto* size = new QComboBox;
    for (const PicturePreset& preset : picturePresets) {
        size->addItem(preset.name);
        if (preset.format.size == format.size)
            size->setCurrentIndex(size->count() - 1);
    }
    auto* kind = new QComboBox;
    kind->addItems({"PDF", "SVG", "PNG", "CSV"});
    auto* resolution = new QSpinBox;
    resolution->setRange(PictureFormat::leastDotsPerInch, PictureFormat::mostDotsPerInch);
    resolution->setSuffix(" dpi");
    const auto preset = [size] { return picturePresets.at(static_cast<std::size_t>(size->currentIndex())).format; };
    resolution->setValue(preset().dotsPerInch);
    resolution->setEnabled(false);
    connect(size, &QComboBox::currentIndexChanged, this, [=] { resolution->setValue(preset().dotsPerInch); });
    connect(kind, &QComboBox::currentTextChanged, this,
            [=](const QString& name) { resolution->setEnabled(name == "PNG"); });
    QLabel* problem = problemLabel();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    auto* form = new QFormLayout(this);
    form->addRow("&Size", size);
    form->addRow("&Format", kind);
    form->addRow("&Resolution", resolution);
    form->addRow(problem);
    form->addRow(buttons);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [=, this, &format, write = std::move(write)] {
        const QString ending = kind->currentText().toLower();
        QFileDialog files(this, windowTitle(), {}, QString("%1 (*.%2)").arg(kind->currentText(), ending));
        files.setAcceptMode(QFileDialog::AcceptSave);
        files.setDefaultSuffix(ending);
        if (files.exec() != QDialog::Accepted)
            return;
        format = preset();
        format.dotsPerInch = resolution->value();
        try {
            write(files.selectedFiles().value(0).toStdString());
            accept();
        } catch (const std::exception& error) {
            showProblem(problem, error.what());
        }
    });
}

} // namespace motelens
