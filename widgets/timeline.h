#pragma once

#include "run/snapshot.h"

#include <QWidget>

namespace motelens {

struct Theme;

/// The run along the epochs: a scrubber for the whole of it, and for the part in sight its traffic, its incidents,
/// TPSJ's windows and the scenario's events, which can be dragged.
class Timeline : public QWidget {
    Q_OBJECT

public:
    explicit Timeline(QWidget* parent = nullptr);

    void showSnapshot(std::shared_ptr<const Snapshot> snapshot);
    void setTextScale(double scale);
    /// Makes it choose again how much to show.
    void resetZoom() { span_.reset(); }

    /// Makes it a figure of those epochs, as high as it needs to be: light, with the whole legend and no controls.
    void becomeFigure(std::shared_ptr<const Snapshot> snapshot, Epoch from, Epoch until, const QFont& font, int width);
    void paint(QPainter& painter) const;

    Epoch firstInSight() const;
    Epoch lastInSight() const;
    /// The middle of an event's flag.
    QPointF pointOfEvent(std::size_t index) const { return flagOf(index).center(); }
    double xOf(double epoch) const;

signals:
    void sightChanged();
    void seekRequested(motelens::EpochPoint point);
    void eventMoved(std::size_t index, motelens::Epoch epoch);
    void eventPicked(std::size_t index);
    /// `event` is the one under the mouse, if any.
    void menuRequested(QPoint globalPosition, motelens::Epoch epoch, std::optional<std::size_t> event);

private:
    enum class Grip { None, Overview, Playhead, Event };

    /// An entry of the legend.
    struct Key {
        QString name;
        std::function<void(QPainter&, QPointF)> paintSample;
        /// Its sample and its name.
        QRectF box;
    };

    QSize sizeHint() const override;
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

    bool hasWindows() const;
    double line() const;
    double runStart() const;
    double runLength() const;
    double span() const;
    double epochAt(double x) const;
    Epoch wholeEpochAt(double x) const;
    void scrollTo(double left);
    QRectF overviewArea() const;
    QRectF rulerArea() const;
    QRectF trafficArea() const;
    QRectF windowsArea() const;
    QRectF flagOf(std::size_t event) const;
    std::optional<std::size_t> eventAt(QPointF point) const;
    std::vector<std::pair<QRectF, const WindowBar*>> windowBars() const;
    QString tipAt(QPointF point) const;

    const Theme& theme() const;
    /// In rows from the top left, each at most that wide.
    std::vector<Key> legend(double width) const;
    void paintKey(QPainter& painter, const Key& key) const;
    void paintHeader(QPainter& painter) const;
    void paintRuler(QPainter& painter) const;
    void paintTraffic(QPainter& painter) const;
    void paintWindows(QPainter& painter) const;
    void paintEvents(QPainter& painter) const;
    void paintOverview(QPainter& painter) const;

    std::shared_ptr<const Snapshot> snapshot_;
    QFont font_;
    /// For a figure: the height of its legend.
    std::optional<double> figureHeader_;
    double left_ = 0;
    std::optional<double> span_;
    Grip grip_ = Grip::None;
    std::size_t grippedEvent_ = 0;
    double gripOffset_ = 0;
    std::optional<Epoch> draggedTo_;
};

} // namespace motelens
