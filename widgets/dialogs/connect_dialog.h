#pragma once

#include "sink/capture.h"
#include "sink/emulator.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace motelens {

/// What the user asks to be connected to.
struct ConnectRequest {
    sink::CaptureOptions options;
    /// Given for a demo, in which the open scenario stands in for the network.
    std::optional<sink::Emulator::Speech> demo;
    bool records = false;
    bool usesScenario = false;
};

class ConnectDialog : public QDialog {
public:
    explicit ConnectDialog(QWidget* parent = nullptr);

    const ConnectRequest& request() const { return request_; }

private:
    enum class Way : std::uint8_t { Serial, Forwarder, Network, File, MVizDemo, TpsjDemo };

    void accept() override;
    Way way() const;
    void offer(const sink::Source& source);
    void showWay();
    QWidget* withBrowse(QLineEdit* path, const QString& filters);
    /// Throws InputError.
    ConnectRequest read() const;

    ConnectRequest request_;
    QFormLayout* form_;
    QComboBox* way_;
    QComboBox* port_;
    QComboBox* baud_;
    QLineEdit* address_;
    QLineEdit* file_;
    QComboBox* speed_;
    QComboBox* format_;
    QComboBox* sensor_;
    QLineEdit* layouts_;
    QDoubleSpinBox* period_;
    QCheckBox* record_;
    QCheckBox* scenario_;
    QLabel* problem_;
};

} // namespace motelens
