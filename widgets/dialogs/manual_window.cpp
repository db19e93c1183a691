#include "widgets/dialogs/manual_window.h"

#include "widgets/theme.h"

#include <QAction>
#include <QDir>
#include <QHBoxLayout>
#include <QListWidget>
#include <QRegularExpression>
#include <QScreen>
#include <QTextBrowser>
#include <QTextTable>

namespace motelens {
namespace {

constexpr int pictureWidth = 720;
constexpr int urlRole = Qt::UserRole;

QUrl urlOf(const QString& page) {
    return {"qrc:/" + page};
}

/// Qt's Markdown has no anchors, shows pictures at their full size, and sets everything close.
class PageView final : public QTextBrowser {
public:
    QVariant loadResource(int type, const QUrl& name) override {
        QImage picture(type == QTextDocument::ImageResource ? ':' + name.path() : QString());
        if (picture.isNull())
            return QTextBrowser::loadResource(type, name);
        const int width = std::min(picture.width(), pictureWidth);
        picture = picture.scaledToWidth(qRound(width * devicePixelRatioF()), Qt::SmoothTransformation);
        picture.setDevicePixelRatio(devicePixelRatioF());
        return picture;
    }

private:
    void doSetSource(const QUrl& url, QTextDocument::ResourceType type) override {
        QTextBrowser::doSetSource(url, type);
        QTextCursor edit(document());
        edit.beginEditBlock();
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
            restyle(block);
        for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
            if (auto* table = qobject_cast<QTextTable*>(frame))
                restyle(*table);
        }
        edit.endEditBlock();
        if (url.hasFragment())
            scrollToAnchor(url.fragment());
    }

    void restyle(const QTextBlock& block) const {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        if (format.hasProperty(QTextFormat::BlockCodeFence)) {
            format.setBackground(palette().alternateBase());
            format.setNonBreakableLines(false);
        } else if (format.headingLevel() > 0) {
            format.setTopMargin(fontMetrics().height());
            format.setBottomMargin(fontMetrics().descent());
            QTextCharFormat anchor;
            anchor.setAnchor(true);
            anchor.setAnchorNames({anchorOf(block.text())});
            cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
            cursor.mergeCharFormat(anchor);
        }
        cursor.setBlockFormat(format);
    }

    void restyle(QTextTable& table) const {
        QTextTableFormat format = table.format();
        format.setBorderCollapse(true);
        format.setBorder(1);
        format.setBorderBrush(Theme::of(palette()).rule);
        format.setCellSpacing(0);
        format.setCellPadding(4);
        format.setTopMargin(6);
        format.setBottomMargin(6);
        table.setFormat(format);
    }
};

QString titleOf(const QString& page) {
    QFile file(":/" + page);
    return file.open(QIODevice::ReadOnly) ? QString(file.readLine()).mid(2).trimmed() : page;
}

} // namespace

QString anchorOf(const QString& heading) {
    static const QRegularExpression punctuation(R"([^\w -])");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

ManualWindow::ManualWindow(QWidget* parent) : QWidget(parent, Qt::Window), browser_(new PageView) {
    setWindowTitle("Motelens Manual");
    QStringList pages{"README.md", "docs/tutorial.md"};
    for (const QString& name : QDir(":/docs").entryList({"*.md"}))
        pages << "docs/" + name;
    pages.removeDuplicates();
    auto* contents = new QListWidget;
    contents->setAccessibleName("Pages");
    contents->setFrameShape(QFrame::NoFrame);
    contents->setSpacing(2);
    contents->setFixedWidth(14 * fontMetrics().height());
    contents->setWordWrap(true);
    for (const QString& page : pages)
        (new QListWidgetItem(titleOf(page), contents))->setData(urlRole, urlOf(page));
    browser_->setFrameShape(QFrame::NoFrame);
    browser_->setOpenExternalLinks(true);
    browser_->document()->setDocumentMargin(18);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(1);
    row->addWidget(contents);
    row->addWidget(browser_);

    connect(contents, &QListWidget::currentItemChanged, this,
            [this](QListWidgetItem* item) { browser_->setSource(item->data(urlRole).toUrl()); });
    connect(browser_, &QTextBrowser::sourceChanged, this, [this, contents, pages] {
        const QSignalBlocker quiet(contents);
        const QUrl shown(browser_->document()->metaInformation(QTextDocument::DocumentUrl));
        contents->setCurrentRow(static_cast<int>(pages.indexOf(shown.path().mid(1))));
    });
    addAction("Close", QKeySequence::Close, this, &QWidget::close);
    resize(QSize(contents->width() + pictureWidth + 70, 760).boundedTo(screen()->availableSize()));
}

void ManualWindow::showPage(const QString& page) {
    browser_->setSource(urlOf(page));
    show();
    raise();
    activateWindow();
    browser_->setFocus();
}

} // namespace motelens
