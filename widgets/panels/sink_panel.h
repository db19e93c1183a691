#pragma once

#include "model/units.h"

#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace motelens {

/// Says what the window is connected to, and has the commands for it.
class SinkPanel : public QWidget {
    Q_OBJECT

public:
    explicit SinkPanel(QWidget* parent = nullptr);

    void showState(const QString& text);
    /// Empty for none.
    void showRecording(const QString& path);
    void offerInterval(bool offered);
    void addCommand(QAction* action);

signals:
    void intervalRequested(motelens::Seconds interval);

private:
    QLabel* state_;
    QLabel* recording_;
    QWidget* interval_;
    QVBoxLayout* column_;
};

} // namespace motelens
