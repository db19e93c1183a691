#include "widgets/charts/export_dialog.h"

#include "widgets/theme.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

namespace motelens {

ExportDialog::ExportDialog(QWidget* parent, const Subject& subject) : QDialog(parent) {
    setWindowTitle("Export the " + subject.name);
    auto* size = new QComboBox;
    for (const PicturePreset& preset : picturePresets)
        size->addItem(preset.name);
    auto* kind = new QComboBox;
    kind->addItems({"PDF", "SVG", "PNG"});
    if (subject.hasFigures)
        kind->addItem("CSV");
    auto* resolution = new QSpinBox;
    resolution->setRange(PictureFormat::leastDotsPerInch, PictureFormat::mostDotsPerInch);
    resolution->setSuffix(" dpi");
    resolution->setToolTip("For PNG and the clipboard");
    const auto preset = [size] { return picturePresets.at(static_cast<std::size_t>(size->currentIndex())).format; };
    resolution->setValue(preset().dotsPerInch);
    connect(size, &QComboBox::currentIndexChanged, this, [=] { resolution->setValue(preset().dotsPerInch); });
    QLabel* problem = problemLabel();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    QPushButton* copy = buttons->addButton("Co&py", QDialogButtonBox::ActionRole);
    copy->setObjectName("copy");
    auto* form = new QFormLayout(this);
    form->addRow("Si&ze", size);
    form->addRow("&Format", kind);
    form->addRow("&Resolution", resolution);
    form->addRow(problem);
    form->addRow(buttons);

    const auto finish = [=, this](const std::function<void(const PictureFormat&)>& act) {
        PictureFormat format = preset();
        format.dotsPerInch = resolution->value();
        try {
            act(format);
            accept();
        } catch (const std::exception& error) {
            showProblem(problem, error.what());
        }
    };
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(copy, &QPushButton::clicked, this, [=] {
        finish([&](const PictureFormat& format) { QApplication::clipboard()->setImage(subject.image(format)); });
    });
    connect(buttons, &QDialogButtonBox::accepted, this, [=, this] {
        const QString ending = kind->currentText().toLower();
        QFileDialog files(this, windowTitle(), {}, QString("%1 (*.%2)").arg(kind->currentText(), ending));
        files.setAcceptMode(QFileDialog::AcceptSave);
        files.setDefaultSuffix(ending);
        files.selectFile(subject.name.toLower() + '.' + ending);
        if (files.exec() == QDialog::Accepted)
            finish([&](const PictureFormat& format) {
                subject.write(files.selectedFiles().value(0).toStdString(), format);
            });
    });
}

} // namespace motelens
