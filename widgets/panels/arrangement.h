#pragma once

#include "io/files.h"
#include "model/scenario.h"

#include <QBoxLayout>
#include <QWidget>

namespace motelens {

inline QStringList qt(const Names& names) {
    QStringList list;
    for (const std::string& name : names)
        list << qt(name);
    return list;
}

/// Fills a low, wide panel with its main widget and a narrow column of controls on the right.
inline void placeBeside(QWidget* panel, QWidget* main, std::initializer_list<QWidget*> controls) {
    auto* side = new QWidget;
    side->setFixedWidth(13 * panel->fontMetrics().height());
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins(8, 6, 8, 0);
    column->setSpacing(4);
    for (QWidget* control : controls)
        column->addWidget(control);
    column->addStretch();
    auto* row = new QHBoxLayout(panel);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(main, 1);
    row->addWidget(side);
}

/// Stacks widgets with no frame around them. The first takes the spare height.
inline void placeAbove(QWidget* panel, QWidget* main, std::initializer_list<QWidget*> below) {
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(main, 1);
    for (QWidget* widget : below)
        column->addWidget(widget);
}

} // namespace motelens
