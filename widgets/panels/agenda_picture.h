#pragma once

#include "run/snapshot.h"
#include "strategies/snee/compiler/layout.h"
#include "widgets/theme.h"

#include <QFont>
#include <QRectF>

class QPainter;

namespace motelens {

struct Agenda {
    snee::Layout layout;
    /// The first epoch of one of its cycles.
    Epoch since;
};

/// The one in force, which after re-planning only the sink knows. Nothing under a strategy that has no agenda.
std::optional<Agenda> agendaOf(const Simulation& simulation);

/// An agenda as a Gantt chart, a row for each logical node. The cycle's last epoch, which holds all the slots, is
/// enlarged.
struct AgendaPicture {
    /// A point of the cycle: an epoch of it, from 0, and a time into that.
    struct Point {
        std::int64_t epoch = 0;
        Duration offset{};
    };

    const snee::Layout& layout;
    const Snapshot& snapshot;
    const Theme& theme;
    QFont font;
    QSizeF size;
    /// Gives the legend and the axis's title lines of their own, for which a low pane has no room.
    bool titled = false;
    int firstRow = 0;

    /// The member that does each row's work now.
    std::vector<NodeIndex> rowNodes() const;
    /// The height that shows every row.
    double fullHeight() const;
    QRectF plot() const;
    double rowHeight() const;
    int rowsInSight() const;
    double xOf(Point point) const;
    void paint(QPainter& painter) const;

private:
    double line() const;
    Duration enlarged() const;
    void paintRows(QPainter& painter) const;
    void paintAxis(QPainter& painter) const;
    /// Gives where it begins.
    double paintLegend(QPainter& painter) const;
};

} // namespace motelens
