#include "widgets/dialogs/connect_dialog.h"

#include "widgets/panels/arrangement.h"
#include "widgets/theme.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

namespace motelens {

ConnectDialog::ConnectDialog(QWidget* parent)
    : QDialog(parent), form_(new QFormLayout(this)), way_(new QComboBox), port_(new QComboBox), baud_(new QComboBox),
      address_(new QLineEdit("localhost:9002")), file_(new QLineEdit), speed_(new QComboBox), format_(new QComboBox),
      sensor_(new QComboBox), layouts_(new QLineEdit), period_(new QDoubleSpinBox),
      record_(new QCheckBox("&Record it to a new file")),
      scenario_(new QCheckBox("&Use the open scenario's positions, floor plan and query")), problem_(problemLabel()) {
    setWindowTitle("Connect to a Sink");
    way_->addItems({"A serial port", "A SerialForwarder", "Serial frames over TCP", "A capture or a recording",
                    "Demo: the open scenario, running MViz", "Demo: the open scenario, driven by TPSJ"});
    port_->setEditable(true);
    const std::vector<sink::SerialPort> ports = sink::serialPorts();
    for (const sink::SerialPort& port : ports) {
        port_->addItem(qt(port.path));
        port_->setItemData(port_->count() - 1, qt(port.description).toHtmlEscaped(), Qt::ToolTipRole);
    }
    // Most computers list built-in ports with nothing on them.
    if (ports.empty() || !ports.front().isUsb)
        port_->setCurrentIndex(-1);
    port_->lineEdit()->setPlaceholderText("No mote is on USB. Source has demos.");
    baud_->setEditable(true);
    baud_->addItems(QStringList{"115200", "57600", "19200", "9600"} + qt(sink::platformNames()));
    speed_->addItem("All at once");
    for (const double speed : {0.25, 1.0, 2.0, 10.0, 100.0})
        speed_->addItem(QString("%1 \u00d7 its own pace").arg(speed), speed);
    format_->addItems(qt(sink::formatNames()));
    sensor_->addItems(QStringList("raw values") + qt(sink::sensorProfileNames()));
    layouts_->setPlaceholderText("A TOML file, for messages of your own");
    period_->setRange(0, 86'400);
    period_->setDecimals(3);
    period_->setSuffix(" s");
    period_->setSpecialValueText("The motes' own interval, or 1 s");
    record_->setChecked(true);
    record_->setObjectName("record");
    scenario_->setObjectName("scenario");

    for (const auto& [name, field, row] : std::initializer_list<std::tuple<QString, QWidget*, QWidget*>>{
             {"Source", way_, way_},
             {"Port", port_, port_},
             {"Baud rate", baud_, baud_},
             {"Host and port", address_, address_},
             {"File", file_, withBrowse(file_, {})},
             {"Replay", speed_, speed_},
             {"Format", format_, format_},
             {"Sensor", sensor_, sensor_},
             {"Layouts", layouts_, withBrowse(layouts_, "Layouts (*.toml)")},
             {"Epoch", period_, period_}}) {
        field->setObjectName(name);
        field->setAccessibleName(name);
        form_->addRow(name, row);
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* go = buttons->addButton("Connect", QDialogButtonBox::AcceptRole);
    for (QWidget* row : std::initializer_list<QWidget*>{record_, scenario_, problem_, buttons})
        form_->addRow(row);
    go->setDefault(true);
    form_->setSizeConstraint(QLayout::SetFixedSize);
    connect(buttons, &QDialogButtonBox::accepted, this, &ConnectDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(way_, &QComboBox::currentIndexChanged, this, &ConnectDialog::showWay);

    if (const QString usual = qEnvironmentVariable("MOTECOM", QSettings().value("sink").toString()); !usual.isEmpty()) {
        try {
            offer(sink::Source::parse(usual.toStdString()));
        } catch (const InputError& error) {
            showProblem(problem_, QString("MOTECOM: ") + error.what());
        }
    }
    showWay();
}

QWidget* ConnectDialog::withBrowse(QLineEdit* path, const QString& filters) {
    auto* row = new QWidget;
    auto* browse = new QPushButton("Browse\u2026");
    browse->setAutoDefault(false);
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->addWidget(path, 1);
    layout->addWidget(browse);
    path->setMinimumWidth(17 * fontMetrics().height());
    connect(browse, &QPushButton::clicked, this, [=, this] {
        if (const QString chosen = QFileDialog::getOpenFileName(this, {}, path->text(), filters); !chosen.isEmpty())
            path->setText(chosen);
    });
    return row;
}

ConnectDialog::Way ConnectDialog::way() const {
    return static_cast<Way>(way_->currentIndex());
}

void ConnectDialog::offer(const sink::Source& source) {
    way_->setCurrentIndex(raw(source.kind));
    if (source.kind == sink::Source::Kind::Serial) {
        port_->setCurrentText(qt(source.address));
        baud_->setCurrentText(QString::number(source.baud));
    } else if (source.kind == sink::Source::Kind::File) {
        file_->setText(qt(source.address));
    } else {
        address_->setText(qt(source.address) + ':' + QString::number(source.port));
    }
}

void ConnectDialog::showWay() {
    const bool isReal = way() < Way::MVizDemo;
    for (const auto& [row, shown] :
         std::initializer_list<std::pair<QWidget*, bool>>{{port_, way() == Way::Serial},
                                                          {baud_, way() == Way::Serial},
                                                          {address_, way() == Way::Forwarder || way() == Way::Network},
                                                          {file_->parentWidget(), way() == Way::File},
                                                          {speed_, way() == Way::File},
                                                          {format_, isReal},
                                                          {sensor_, isReal},
                                                          {layouts_->parentWidget(), isReal},
                                                          {period_, isReal},
                                                          {record_, way() != Way::File},
                                                          {scenario_, way() != Way::TpsjDemo}})
        form_->setRowVisible(row, shown);
    record_->setChecked(isReal);
}

ConnectRequest ConnectDialog::read() const {
    ConnectRequest request{.records = way() != Way::File && record_->isChecked(),
                           .usesScenario = scenario_->isChecked()};
    if (way() >= Way::MVizDemo) {
        request.demo = way() == Way::MVizDemo ? sink::Emulator::Speech::MViz : sink::Emulator::Speech::Motelens;
        return request;
    }
    if (way() == Way::Serial && port_->currentText().trimmed().isEmpty())
        throw InputError({}, "Plug a mote in and type its port, or choose a demo as the source.");
    const QString text =
        way() == Way::Serial ? "serial@" + port_->currentText().trimmed() + ':' + baud_->currentText().trimmed()
        : way() == Way::File ? file_->text()
                             : (way() == Way::Forwarder ? "sf@" : "network@") + address_->text().trimmed();
    sink::CaptureOptions& options = request.options;
    options.source = sink::Source::parse(text.toStdString());
    options.stream.format = format_->currentIndex() == 0 ? "" : format_->currentText().toStdString();
    options.stream.sensor = sensor_->currentIndex() == 0 ? "" : sensor_->currentText().toStdString();
    options.stream.period = period_->value() > 0 ? std::optional(Seconds(period_->value())) : std::nullopt;
    options.speed = speed_->currentIndex() > 0 ? std::optional(speed_->currentData().toDouble()) : std::nullopt;
    if (!layouts_->text().isEmpty())
        options.useLayouts(layouts_->text().toStdString());
    if (way() != Way::File)
        QSettings().setValue("sink", text);
    return request;
}

void ConnectDialog::accept() {
    try {
        request_ = read();
        QDialog::accept();
    } catch (const InputError& error) {
        showProblem(problem_, error.what());
    }
}

} // namespace motelens
