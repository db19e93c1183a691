#pragma once

#include "net/port.h"

#include <QTextBrowser>

namespace motelens {

/// Shows titled tables of plain text. A table with no headings is a list of labels and values.
class StateView : public QTextBrowser {
public:
    explicit StateView(QWidget* parent = nullptr);

    void showTables(std::vector<StateTable> tables);

private:
    void changeEvent(QEvent* event) override;
    void render();

    std::vector<StateTable> tables_;
    QString html_;
};

} // namespace motelens
