#pragma once

#include "widgets/panels/agenda_picture.h"

#include <QAbstractScrollArea>

namespace motelens {

/// An agenda's picture that scrolls, with a cursor that follows the simulation's clock.
class AgendaChart : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit AgendaChart(QWidget* parent = nullptr);

    /// With no agenda it shows the message.
    void showAgenda(std::optional<Agenda> agenda, const QString& message = {});
    const std::optional<Agenda>& agenda() const { return agenda_; }
    void showSnapshot(std::shared_ptr<const Snapshot> snapshot);

    /// The member that does each row's work now.
    std::vector<NodeIndex> rowNodes() const;
    /// The row whose slot the clock is in.
    std::optional<int> rowSending() const;

signals:
    void nodePicked(motelens::NodeId node);

private:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

    bool hasPicture() const { return agenda_ && snapshot_; }
    AgendaPicture picture() const;
    std::optional<AgendaPicture::Point> clock() const;
    void fitScrollBar();

    std::optional<Agenda> agenda_;
    QString message_;
    std::shared_ptr<const Snapshot> snapshot_;
};

} // namespace motelens
