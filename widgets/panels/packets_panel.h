#pragma once

#include "sink/live_picture.h"

#include <QWidget>

class QPlainTextEdit;
class QPushButton;

namespace motelens {

class TextTable;

/// What a sink has sent, decoded, and the bytes of the selected packet or else the last that came.
class PacketsPanel : public QWidget {
public:
    explicit PacketsPanel(QWidget* parent = nullptr);

    void showPicture(const std::shared_ptr<const sink::LivePicture>& picture);

private:
    void showEvent(QShowEvent*) override { refill(); }
    void refill();
    void showBytes(const QString& title, ByteView bytes);

    std::shared_ptr<const sink::LivePicture> picture_;
    /// The list holds still while a packet is selected.
    std::shared_ptr<const sink::LivePicture> listed_;
    TextTable* table_;
    QPlainTextEdit* hex_;
    QPushButton* follow_;
};

} // namespace motelens
