#include "widgets/panels/packets_panel.h"

#include "widgets/panels/arrangement.h"
#include "widgets/panels/text_table.h"

#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSplitter>

namespace motelens {

PacketsPanel::PacketsPanel(QWidget* parent)
    : QWidget(parent), table_(new TextTable("packets")), hex_(new QPlainTextEdit),
      follow_(new QPushButton("Follow the Latest")) {
    hex_->setObjectName("hex");
    hex_->setAccessibleName("Bytes");
    hex_->setReadOnly(true);
    hex_->setFrameShape(QFrame::NoFrame);
    hex_->setLineWrapMode(QPlainTextEdit::NoWrap);
    hex_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    follow_->hide();
    auto* side = new QWidget;
    placeAbove(side, hex_, {follow_});
    auto* splitter = new QSplitter;
    splitter->addWidget(table_);
    splitter->addWidget(side);
    splitter->setSizes({600, 340});
    placeAbove(this, splitter, {});
    connect(table_, &TextTable::rowPicked, this, [this](int row) {
        const sink::Heard& heard = listed_->heard[static_cast<std::size_t>(row)];
        showBytes(heard.packet.empty() ? "A line of text, not a packet" : "The selected packet", heard.packet);
        follow_->show();
    });
    connect(follow_, &QPushButton::clicked, this, [this] {
        follow_->hide();
        refill();
    });
}

void PacketsPanel::showPicture(const std::shared_ptr<const sink::LivePicture>& picture) {
    picture_ = picture;
    if (!picture)
        follow_->hide();
    if (isVisible())
        refill();
}

void PacketsPanel::refill() {
    if (!follow_->isHidden() || !picture_)
        return;
    listed_ = picture_;
    const auto cell = [listed = listed_](int row, int column) {
        const sink::Heard& heard = listed->heard[static_cast<std::size_t>(row)];
        return column == 0          ? QString::number(heard.at.count(), 'f', 2)
               : heard.text.empty() ? "part of a line"
                                    : qt(heard.text);
    };
    table_->clearSelection();
    table_->setContent({{"Epoch", "Decoded"}, static_cast<int>(listed_->heard.size()), cell}, true);
    showBytes("The last bytes on the line", listed_->lastBytes);
}

void PacketsPanel::showBytes(const QString& title, ByteView bytes) {
    constexpr qsizetype bytesALine = 8;
    const QByteArray all(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    QString text = title;
    for (qsizetype start = 0; start < all.size(); start += bytesALine)
        text += QString("\n%1  %2").arg(start, 3).arg(QString::fromLatin1(all.mid(start, bytesALine).toHex(' ')));
    if (text != hex_->toPlainText())
        hex_->setPlainText(text);
}

} // namespace motelens
