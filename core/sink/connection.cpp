#include "sink/connection.h"

#include "io/files.h"

#include <QFileInfo>
#include <QSerialPort>
#include <QTcpSocket>

namespace motelens::sink {
namespace {

constexpr std::chrono::milliseconds retryInterval{500};

std::string whyNotOpened(const QSerialPort& port, const std::string& device) {
    if (port.error() == QSerialPort::DeviceNotFoundError)
        return "it is not there";
    if (port.error() != QSerialPort::PermissionError)
        return "it cannot be opened as a serial port";
    // Qt reports a port that another program holds in the same way.
    const QFileInfo file(qt(device));
    return file.exists() && !file.isWritable()
               ? "permission is denied; join the dialout group (sudo usermod -aG dialout $USER) and log in again"
               : "another program has it open, or you are not in the dialout group";
}

} // namespace

Connection::Connection(Source source, DecoderOptions options, Listener listener, Notice notice)
    : source_(std::move(source)), decoder_(source_.protocol(), std::move(options), answering(std::move(listener))),
      notice_(std::move(notice)), sender_([this](ByteView bytes) { write(bytes); },
                                          [this] { notice_("The mote did not acknowledge a command."); }) {
    retry_.setSingleShot(true);
    connect(&retry_, &QTimer::timeout, this,
            source_.kind == Source::Kind::Serial ? &Connection::openPort : &Connection::openSocket);
    retry_.start(0);
    typist_.callOnTimeout([this] {
        if (untyped_.empty())
            return typist_.stop();
        write(viewOf(QByteArray::fromStdString(untyped_.front() + '\n')));
        untyped_.erase(untyped_.begin());
    });
}

Connection::~Connection() {
    if (device_)
        device_->disconnect(this);
}

Listener Connection::answering(Listener listener) {
    listener.reply = [this](ByteView bytes) { write(bytes); };
    listener.ack = [this](std::uint8_t sequence) { sender_.onAck(sequence); };
    return listener;
}

void Connection::send(Bytes packet) {
    if (source_.protocol() != Protocol::Forwarder)
        return sender_.send(std::move(packet));
    packet.insert(packet.begin(), static_cast<std::uint8_t>(packet.size()));
    write(packet);
}

void Connection::type(Names lines) {
    // The shell has a buffer of one line.
    constexpr std::chrono::milliseconds pause{400};
    untyped_ = std::move(lines);
    typist_.start(pause);
}

std::optional<Seconds> Connection::silence() const {
    return lastByte_ ? std::optional<Seconds>(std::chrono::steady_clock::now() - *lastByte_) : std::nullopt;
}

void Connection::adopt(QIODevice* device) {
    device_ = device;
    connect(device, &QIODevice::readyRead, this, [this, device] {
        lastByte_ = std::chrono::steady_clock::now();
        decoder_.feed(viewOf(device->readAll()));
    });
}

void Connection::openPort() {
    auto* port = new QSerialPort(qt(source_.address), this);
    adopt(port);
    port->setBaudRate(source_.baud);
    if (!port->open(QIODevice::ReadWrite))
        return lose(whyNotOpened(*port, source_.address));
    // An unplugged port that is left open reports errors without end.
    connect(port, &QSerialPort::errorOccurred, this, [this](QSerialPort::SerialPortError error) {
        if (error == QSerialPort::ReadError || error == QSerialPort::WriteError || error == QSerialPort::ResourceError)
            lose("it was unplugged");
    });
    begin();
}

void Connection::openSocket() {
    auto* socket = new QTcpSocket(this);
    adopt(socket);
    connect(socket, &QTcpSocket::connected, this, &Connection::begin);
    connect(socket, &QTcpSocket::errorOccurred, this,
            [this, socket] { lose(socket->errorString().toLower().toStdString()); });
    socket->connectToHost(qt(source_.address), source_.port);
}

void Connection::begin() {

    decoder_.restart();
    if (source_.kind == Source::Kind::Forwarder)
        write(ForwarderReader::greeting);
    say("Listening to " + source_.address + '.');
}

void Connection::lose(const std::string& why) {
    QIODevice* device = std::exchange(device_, nullptr);
    device->disconnect(this);
    device->close();
    device->deleteLater();
    retry_.start(retryInterval);
    say("Waiting for " + source_.address + ": " + why + '.');
}

void Connection::write(ByteView bytes) {
    // Acks that the other end does not read must not pile up.
    constexpr qint64 mostWaiting = 1 << 16;
    if (device_ && device_->bytesToWrite() < mostWaiting)
        device_->write(arrayOf(bytes));
}

void Connection::say(const std::string& state) {
    if (std::exchange(state_, state) != state)
        notice_(state);
}

} // namespace motelens::sink
