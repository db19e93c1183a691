#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "io/files.h"
#include "sink/census.h"
#include "sink/connection.h"
#include "sink/recorder.h"

#include <QEventLoop>
#include <QTemporaryDir>

#include <csignal>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <thread>

namespace motelens::commands {
namespace {

using namespace motelens::sink;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds saveInterval{200};
constexpr std::chrono::seconds statusInterval{10};
constexpr Seconds longestInterval{63};
constexpr std::size_t mostWaitingBytes = 1 << 20;

volatile std::sig_atomic_t interrupted = 0;

void tell(const std::string& text) {
    fmt::print(stderr, "{}\n", text);
}

std::string statusOf(const Connection& connection) {
    const auto silence = connection.silence();
    return connection.decoder().status() +
           (silence ? fmt::format(" The last byte came {:.0f} s ago.", silence->count()) : "");
}

/// One run of the command: it prints, records and counts what a decoder hears.
class Capture {
public:
    Capture(const CommandLine& line, Protocol protocol)
        : line_(line), protocol_(protocol), dump_(line.has("dump")),
          options_{line.has("layouts") ? readLayouts(line.required("layouts")) : std::vector<Layout>(),
                   line.has("sensor") ? &sensorProfile(line.required("sensor")) : nullptr},
          length_(line.positive("seconds")), speed_(line.positive("speed")),
          wantedInterval_(std::optional<Seconds>(line.positive("interval"))),
          epochs_(std::optional<Seconds>(line.positive(line.has("period") ? "period" : "interval"))) {
        if (line.has("out"))
            makeFolder(line.required("out"));
        keepsBytes_ = line.has("record");
        if (keepsBytes_)
            recorder_.emplace(line.required("record"), protocol);
        else if (line.has("out")) // The columns of readings.csv are not known until the end.
            recorder_.emplace(scratch_.emplace(qt(line.value("out")) + "/.sink").filePath("readings").toStdString(),
                              protocol);
    }

    void listen(const Source& source) {
        Connection& connection = connection_.emplace(source, options_, listener(), tell);
        for (const int signal : {SIGINT, SIGTERM})
            std::signal(signal, [](int) { interrupted = 1; });
        const auto start = Clock::now();
        auto nextStatus = start + statusInterval;
        std::uint64_t reports = 0;
        // Saving can throw, so it is done between turns of the event loop.
        for (QEventLoop events; interrupted == 0 && (!length_ || Clock::now() - start < *length_);) {
            QTimer::singleShot(saveInterval, &events, &QEventLoop::quit);
            events.exec();
            save();
            if (Clock::now() < nextStatus)
                continue;
            nextStatus += statusInterval;
            const std::uint64_t now = connection.decoder().counts().reports;
            if (std::exchange(reports, now) == now && connection.hasConnected())
                tell(statusOf(connection));
        }
        if (!connection.hasConnected()) {
            // An empty recording would only be in the way of the next try.
            recorder_.reset();
            if (keepsBytes_)
                QFile::remove(qt(line_.value("record")));
            throw std::runtime_error(source.address + " could not be opened");
        }
        if (wantedInterval_)
            tell("No Oscilloscope node was heard, so no interval was set.");
        finish(connection.decoder().counts(), statusOf(connection));
    }

    void replay(const Replay& recording) {
        Decoder decoder(protocol_, options_, listener());
        recording.play(decoder, [&](HostTime time) {
            if (speed_ && arrival_) {
                save();
                std::this_thread::sleep_for((time - *arrival_) / *speed_);
            }
            arrival_ = time;
        });
        finish(decoder.counts(), decoder.status());
    }

    void read(const std::string& path) {
        const Decoder decoder = decodeCapture(path, options_, listener());
        finish(decoder.counts(), decoder.status());
    }

private:
    Listener listener() {
        Listener listener{.report = [this](const Report& report) { take(report); },
                          .bytes = [this](ByteView bytes) { take(bytes); }};
        if (dump_)
            listener.packet = [this](ByteView packet) {
                fmt::format_to(std::back_inserter(waiting_), "{:02x}\n", fmt::join(packet, " "));
            };
        else
            listener.console = [this](const std::string& text) { waiting_ += "# " + text + '\n'; };
        return listener;
    }

    void take(ByteView bytes) {
        if (connection_)
            arrival_ = std::chrono::system_clock::now();
        else if (waiting_.size() > mostWaitingBytes)
            save();
        if (keepsBytes_)
            recorder_->add(*arrival_, bytes);
    }

    void take(const Report& report) {
        if (wantedInterval_ && report.format == "Oscilloscope")
            connection_->send(oscilloscopeCommand(report, *std::exchange(wantedInterval_, std::nullopt)));
        if (!dump_)
            waiting_.append(report.text()).append("\n");
        if (!recorder_ || !report.isReading)
            return;
        const Epoch epoch = epochs_.place(report, arrival_);
        census_.add(epoch, report);
        recorder_->add(arrival_, epoch, report);
    }

    void save() {
        if (recorder_)
            recorder_->save();
        print(std::exchange(waiting_, {}));
    }

    void finish(const StreamCounts& counts, const std::string& status) {
        save();
        if (line_.has("out"))
            census_.write(line_.value("out"), recorder_->file(), counts, epochs_.period());
        tell(status);
    }

    const CommandLine& line_;
    Protocol protocol_;
    bool dump_;
    DecoderOptions options_;
    std::optional<Seconds> length_;
    std::optional<double> speed_;
    std::optional<TinyOsTicks> wantedInterval_;
    EpochClock epochs_;
    std::optional<QTemporaryDir> scratch_;
    std::optional<Recorder> recorder_;
    Census census_;
    std::optional<HostTime> arrival_;
    std::string waiting_;
    bool keepsBytes_ = false;
    std::optional<Connection> connection_;
};

} // namespace

void sink(const QStringList& arguments) {
    CommandLine line("sink [SOURCE] [options]",
                     "Prints what a sink mote sends. SOURCE is serial@DEVICE:RATE, sf@HOST:PORT, network@HOST:PORT, a "
                     "capture file or a recording; MOTECOM by default.");
    line.addOption({"dump"}, "Print each packet in hex, as TinyOS's Listen does.");
    line.addOption({"record"}, "Record a live source to this new SQLite file.", "FILE");
    line.addOption({"out"}, "Write readings.csv, nodes.csv, summary.json and captured.toml to this folder.", "DIR");
    line.addOption({"seconds"}, "Stop listening to a live source after this long.", "N");
    line.addOption({"period"}, "The seconds in an epoch; by default the motes' own interval, or 1.", "SECONDS");
    line.addOption({"interval"}, "Have Oscilloscope's nodes sample this often, from 0.001 to 63.", "SECONDS");
    line.addOption({"speed"}, "Replay a recording at this multiple of its own speed, not all at once.", "FACTOR");
    line.addOption({"layouts"}, "Also decode the messages that this TOML file declares.", "FILE");
    line.addOption({"sensor"}, qt("Convert raw readings as " + listed(sensorProfileNames()) + '.'), "NAME");
    if (!line.parse(arguments))
        return;
    const std::string usual = qEnvironmentVariable("MOTECOM").toStdString();
    const Source source = Source::parse(line.hasFile() || usual.empty() ? line.file() : usual);
    const bool isFile = source.kind == Source::Kind::File;
    const bool isRecording = isFile && Recording::isOne(source.address);
    if (isFile && (line.has("record") || line.has("interval")))
        line.fail("--record and --interval are for a live source");
    if (line.positive("interval") > longestInterval.count())
        line.fail(fmt::format("--interval can be {} seconds at most", longestInterval.count()));
    if (!isRecording && line.has("speed"))
        line.fail("--speed is for a recording");

    if (isRecording) {
        const Replay recording(source.address);
        Capture(line, recording.protocol()).replay(recording);
    } else if (isFile) {
        Capture(line, source.protocol()).read(source.address);
    } else {
        Capture(line, source.protocol()).listen(source);
    }
}

} // namespace motelens::commands
