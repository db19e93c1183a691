#include "widgets/panels/sink_panel.h"

#include "sink/capture.h"

#include <QAction>
#include <QBoxLayout>
#include <QDir>
#include <QDoubleSpinBox>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>

namespace motelens {

SinkPanel::SinkPanel(QWidget* parent)
    : QWidget(parent), state_(new QLabel), recording_(new QLabel), interval_(new QWidget),
      column_(new QVBoxLayout(this)) {
    state_->setObjectName("sinkState");
    recording_->setObjectName("recording");
    recording_->setForegroundRole(QPalette::PlaceholderText);
    for (QLabel* label : {state_, recording_}) {
        label->setTextFormat(Qt::PlainText);
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setMinimumWidth(1);
        column_->addWidget(label);
    }
    auto* seconds = new QDoubleSpinBox;
    seconds->setObjectName("interval");
    seconds->setAccessibleName("Sampling interval");
    seconds->setDecimals(4);
    seconds->setRange(0.001, sink::Capture::longestInterval.count());
    seconds->setValue(1);
    seconds->setSuffix(" s");
    auto* set = new QPushButton("Set Interval");
    set->setObjectName("setInterval");
    auto* row = new QHBoxLayout(interval_);
    row->setContentsMargins({});
    row->addWidget(seconds, 1);
    row->addWidget(set);
    column_->addWidget(interval_);
    column_->addStretch();
    auto* next = new QLabel("To see what TPSJ and the other strategies would have sent for these readings:");
    next->setWordWrap(true);
    column_->addWidget(next);
    connect(set, &QPushButton::clicked, this, [=, this] { emit intervalRequested(Seconds(seconds->value())); });
}

void SinkPanel::showState(const QString& text) {
    state_->setText(text);
}

void SinkPanel::showRecording(const QString& path) {
    const QFileInfo file(path);
    recording_->setText(path.isEmpty() ? "Not recording."
                                       : "Recording to " + file.fileName() + " in " +
                                             QDir::toNativeSeparators(file.absolutePath()));
}

void SinkPanel::offerInterval(bool offered) {
    interval_->setVisible(offered);
}

void SinkPanel::addCommand(QAction* action) {
    auto* button = new QPushButton(action->iconText());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    column_->addWidget(button);
}

} // namespace motelens
