#pragma once

#include "run/setup.h"

#include <QWidget>

namespace motelens {

/// A compiled plan's fragments as boxes, with data flowing up to the sink.
class PlanDiagram : public QWidget {
public:
    struct Box {
        QString title;
        QString operators;
        bool acquires = false;
    };

    explicit PlanDiagram(QWidget* parent = nullptr);

    /// From the sink down.
    const std::vector<Box>& boxes() const { return boxes_; }
    void showStage(const Stage* stage, const Topology* topology);

private:
    void paintEvent(QPaintEvent* event) override;

    std::vector<Box> boxes_;
};

} // namespace motelens
