#pragma once

#include "sink/sender.h"
#include "sink/source.h"

#include <QIODevice>
#include <QTimer>

namespace motelens::sink {

/// Keeps a serial port or a socket open, opening it again whenever it is lost, and decodes what comes.
class Connection : public QObject {
public:
    /// Hears of each change of state, once.
    using Notice = std::function<void(const std::string&)>;

    Connection(Source source, DecoderOptions options, Listener listener, Notice notice);
    ~Connection() override;

    void send(Bytes packet);
    /// Types them at the mote's shell, with a pause before each, in place of any that are still to be typed.
    void type(Names lines);

    const Decoder& decoder() const { return decoder_; }

    /// Nothing before the first byte.
    std::optional<Seconds> silence() const;

private:
    Listener answering(Listener listener);
    void openPort();
    void openSocket();
    void adopt(QIODevice* device);
    void begin();
    void lose(const std::string& why);
    void write(ByteView bytes);
    void say(const std::string& state);

    Source source_;
    Decoder decoder_;
    Notice notice_;
    Sender sender_;
    QIODevice* device_ = nullptr;
    QTimer retry_;
    Names untyped_;
    QTimer typist_;
    std::string state_;

    std::optional<std::chrono::steady_clock::time_point> lastByte_;
};

} // namespace motelens::sink
