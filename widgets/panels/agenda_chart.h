#pragma once

#include "run/snapshot.h"
#include "strategies/snee/compiler/layout.h"

#include <QAbstractScrollArea>

namespace motelens {

/// An agenda as a Gantt chart, a row for each logical node. The cycle's last epoch, which holds all the slots, is
/// enlarged, and a cursor follows the simulation's clock.
class AgendaChart : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit AgendaChart(QWidget* parent = nullptr);

    /// `since` is the first epoch of one of its cycles. With no layout it shows the message.
    void showLayout(std::optional<snee::Layout> layout, Epoch since, const QString& message = {});
    void showSnapshot(std::shared_ptr<const Snapshot> snapshot);

    /// The member that does each row's work now.
    std::vector<NodeIndex> rowNodes() const;
    /// The row whose slot the clock is in.
    std::optional<int> rowSending() const;

signals:
    void nodePicked(motelens::NodeId node);

private:
    /// A point of the cycle: an epoch of it, from 0, and a time into that.
    struct Point {
        std::int64_t epoch = 0;
        Duration offset{};
    };

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

    std::optional<Point> clock() const;
    double rowHeight() const;
    QRectF plot() const;
    double xOf(Point point) const;
    Duration enlarged() const;
    void fitScrollBar();
    void paintRows(QPainter& painter) const;
    void paintAxis(QPainter& painter) const;

    std::optional<snee::Layout> layout_;
    Epoch since_;
    QString message_;
    std::shared_ptr<const Snapshot> snapshot_;
};

} // namespace motelens
