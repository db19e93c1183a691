#include "widgets/dialogs/gallery_dialog.h"

#include "io/files.h"
#include "io/loader.h"
#include "io/scenario_reader.h"
#include "widgets/dialogs/thumbnail.h"
#include "widgets/theme.h"

#include <QDialogButtonBox>
#include <QDir>
#include <QLabel>
#include <QListWidget>
#include <QPainter>
#include <QVBoxLayout>

namespace motelens {
namespace {

constexpr QSize pictureSize(170, 120);
constexpr int pathRole = Qt::UserRole;
constexpr int descriptionRole = Qt::UserRole + 1;

QIcon untinted(const QPixmap& picture) {
    QIcon same(picture);
    same.addPixmap(picture, QIcon::Selected);
    return same;
}

} // namespace

QStringList examplePaths() {
    QStringList paths{":/scenarios/volcano.toml"};
    for (const QFileInfo& file : QDir(":/scenarios").entryInfoList({"*.toml"}, QDir::Files, QDir::Name))
        paths << file.filePath();
    paths.removeDuplicates();
    return paths;
}

GalleryDialog::GalleryDialog(QWidget* parent) : QDialog(parent), list_(new QListWidget) {
    setWindowTitle("Examples");
    list_->setViewMode(QListView::IconMode);
    list_->setMovement(QListView::Static);
    list_->setResizeMode(QListView::Adjust);
    list_->setIconSize(pictureSize);
    list_->setGridSize(pictureSize + QSize(24, 2 * fontMetrics().height() + 18));
    list_->setWordWrap(true);
    drawing_.setMaxThreadCount(1);
    QPixmap blank(pictureSize);
    blank.fill(Qt::transparent);
    QPixmap absent = blank;
    {
        QPainter painter(&absent);
        icon("open").paint(&painter, QRect(absent.rect().center() - QPoint(24, 24), QSize(48, 48)), Qt::AlignCenter,
                           QIcon::Disabled);
    }
    int ready = 0;
    for (const QString& path : examplePaths()) {
        const Scenario scenario = readScenario(path.toStdString());
        // An example that needs files from the user has no network to show yet, and comes last.
        const bool isReady = scenario.topology.file.empty();
        auto* item = new QListWidgetItem(untinted(isReady ? blank : absent), qt(scenario.title));
        item->setData(pathRole, path);
        item->setData(descriptionRole, qt(scenario.description));
        list_->insertItem(isReady ? ready++ : list_->count(), item);
        if (isReady)
            drawSoon(item, path.toStdString());
    }
    auto* description = new QLabel;
    description->setWordWrap(true);
    description->setAlignment(Qt::AlignTop);
    description->setMinimumHeight(3 * fontMetrics().lineSpacing());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    auto* column = new QVBoxLayout(this);
    column->addWidget(list_, 1);
    column->addWidget(description);
    column->addWidget(buttons);
    connect(list_, &QListWidget::currentItemChanged, description,
            [description](QListWidgetItem* item) { description->setText(item->data(descriptionRole).toString()); });
    connect(list_, &QListWidget::itemDoubleClicked, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    list_->setCurrentRow(0);
    resize(4 * list_->gridSize().width() + 50, 3 * list_->gridSize().height() + 130);
}

/// Planning all the examples takes longer than a dialog may take to open.
void GalleryDialog::drawSoon(QListWidgetItem* item, const std::string& path) {
    drawing_.start([this, item, path] {
        try {
            QMetaObject::invokeMethod(this, [this, item, scene = thumbnailScene(Loader().setup(readScenario(path)))] {
                item->setIcon(untinted(thumbnail(scene, pictureSize, *this)));
            });
        } catch (const InputError&) {
            // It goes without a picture. Opening it tells what is wrong.
        }
    });
}

QString GalleryDialog::chosenPath() const {
    return list_->currentItem()->data(pathRole).toString();
}

} // namespace motelens
