#pragma once

#include "run/snapshot.h"
#include "widgets/panels/text_table.h"

class QComboBox;
class QLineEdit;

namespace motelens {

/// The frames of the current epoch so far, and what went wrong with them.
class MessagesPanel : public QWidget {
    Q_OBJECT

public:
    explicit MessagesPanel(QWidget* parent = nullptr);

    void showSnapshot(const std::shared_ptr<const Snapshot>& snapshot);

signals:
    void packetPicked(const std::shared_ptr<const motelens::EpochScript>& script, std::size_t line);

private:
    void showEvent(QShowEvent*) override { refill(false); }
    void refill(bool continues);

    std::shared_ptr<const Snapshot> snapshot_;
    std::shared_ptr<std::vector<std::size_t>> lines_;
    TextTable* table_;
    QLineEdit* node_;
    QComboBox* kind_;
};

} // namespace motelens
