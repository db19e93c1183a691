#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "io/csv_writer.h"
#include "io/loader.h"
#include "io/scenario_reader.h"
#include "query/parser.h"
#include "sink/capture.h"
#include "sink/emulator.h"

#include <QEventLoop>

#include <fmt/format.h>

#include <csignal>

namespace motelens::commands {
namespace {

using namespace motelens::sink;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds saveInterval{200};
/// Short, so that a file's end is noticed at once.
constexpr std::chrono::milliseconds fileTurn{5};
constexpr std::chrono::seconds statusInterval{10};

volatile std::sig_atomic_t interrupted = 0;

void tell(const std::string& text) {
    fmt::print(stderr, "{}\n", text);
}

/// Runs the event loop until Ctrl+C, the end of `--seconds`, or `goOn` says no. That is called between turns of the
/// loop, so it may throw.
void keepListening(const CommandLine& line, std::chrono::milliseconds turn, const std::function<bool()>& goOn) {
    for (const int signal : {SIGINT, SIGTERM})
        std::signal(signal, [](int) { interrupted = 1; });
    const std::optional<Seconds> length(line.positive("seconds"));
    const auto start = Clock::now();
    for (QEventLoop events; interrupted == 0 && (!length || Clock::now() - start < *length) && goOn();) {
        QTimer::singleShot(turn, &events, &QEventLoop::quit);
        events.exec();
    }
}

CaptureOptions optionsFrom(const CommandLine& line) {
    const std::string usual = qEnvironmentVariable("MOTECOM").toStdString();
    const auto text = [&](const QString& option) { return line.has(option) ? line.required(option) : ""; };
    CaptureOptions options{
        motelens::sink::Source::parse(line.hasFile() || usual.empty() ? line.file() : usual),
        {{}, text("format"), text("sensor"), std::optional<Seconds>(line.positive("period")), {}, text("query")},
        line.positive("speed"),
        text("record"),
        std::optional<Seconds>(line.positive("interval"))};
    const bool isFile = options.source.kind == motelens::sink::Source::Kind::File;
    if (isFile && (line.has("record") || line.has("interval")))
        line.fail("--record and --interval are for a live source");
    if (options.interval > Capture::longestInterval && !sameName(text("format"), "rime"))
        line.fail(fmt::format("--interval can be {} seconds at most", Capture::longestInterval.count()));
    if (line.has("speed") && (!isFile || !Recording::isOne(options.source.address)))
        line.fail("--speed is for a recording");
    if (line.has("query"))
        parse(options.stream.query);
    if (line.has("layouts"))
        options.useLayouts(text("layouts"));
    if (line.has("site")) {
        const Scenario scenario = readScenario(text("site"));
        options.site = Site::of(scenario, Loader().topology(scenario)->nodes);
    }
    if (line.has("out"))
        makeFolder(options.scratchFolder.emplace(text("out")));
    return options;
}

/// Gathers what a capture hears, for standard output and results.csv. Only `flush` and `commit` throw.
class Printer {
public:
    explicit Printer(const CommandLine& line)
        : dumps_(line.has("dump")), showsRows_(line.has("query") && !dumps_), folder_(line.value("out")) {}

    CaptureListener listener() {
        CaptureListener listener{.answer = {[this](const auto& plan) { begin(plan->project().names); },
                                            [this](EpochPoint, RowView row) { add(row); }},
                                 .notice = tell};
        if (dumps_) {
            listener.packet = [this](ByteView packet) {
                fmt::format_to(std::back_inserter(waiting_), "{:02x}\n", fmt::join(packet, " "));
            };
        } else if (!showsRows_) {
            listener.report = [this](const Report& report) { waiting_.append(report.text()).append("\n"); };
            listener.console = [this](const std::string& text) { waiting_ += "# " + text + '\n'; };
        }
        return listener;
    }

    void flush() {
        const std::string rows = rows_ ? rows_->take() : "";
        if (std::exchange(begunAgain_, false) && !folder_.empty())
            results_.emplace(folder_ + "/results.csv");
        if (results_)
            results_->write(rows);
        print(std::exchange(waiting_, {}) + (showsRows_ ? rows : ""));
    }

    void commit() {
        flush();
        // One left by an earlier capture would seem to belong to this one.
        if (results_)
            results_->commit();
        else if (!folder_.empty())
            QFile::remove(qt(folder_ + "/results.csv"));
    }

private:
    void begin(const Names& headings) {
        rows_.emplace(headings);
        begunAgain_ = true;
    }

    void add(RowView row) {
        for (const Value value : row)
            rows_->number(value);
        rows_->endRow();
    }

    bool dumps_;
    bool showsRows_;
    std::string folder_;
    std::string waiting_;
    std::optional<CsvText> rows_;
    std::optional<OutputFile> results_;
    bool begunAgain_ = false;
};

} // namespace

void sink(const QStringList& arguments) {
    CommandLine line("sink [SOURCE] [options]",
                     "Prints what a sink mote sends. SOURCE is serial@DEVICE:RATE, sf@HOST:PORT, network@HOST:PORT, a "
                     "capture file or a recording; MOTECOM by default.");
    line.addOption({"dump"}, "Print each packet in hex, as TinyOS's Listen does.");
    line.addOption({"query"}, "Print this query's rows as they occur.", "SQL");
    line.addOption({"record"}, "Record a live source to this new SQLite file.", "FILE");
    line.addOption(
        {"out"}, "Write readings.csv, nodes.csv, summary.json, captured.toml and a query's results.csv to this folder.",
        "DIR");
    line.addOption({"seconds"}, "Stop listening after this long.", "N");
    line.addOption({"format"}, qt("Take the stream as " + listed(formatNames()) + '.'), "NAME");
    line.addOption({"period"}, "The seconds in an epoch; by default the motes' own interval, or 1.", "SECONDS");
    line.addOption({"interval"}, "Have Oscilloscope's or Rime's nodes sample this often.", "SECONDS");
    line.addOption({"speed"}, "Replay a recording at this multiple of its own speed, not all at once.", "FACTOR");
    line.addOption({"layouts"}, "Also decode the messages that this TOML file declares.", "FILE");
    line.addOption({"sensor"}, qt("Convert raw readings as " + listed(sensorProfileNames()) + '.'), "NAME");
    line.addOption({"site"}, "Take the nodes' positions, tables and constants from this scenario.", "SCENARIO");
    if (!line.parse(arguments))
        return;

    Printer printer(line);
    Capture capture(optionsFrom(line), printer.listener());
    const auto& source = capture.options().source;

    auto nextStatus = Clock::now() + statusInterval;
    std::uint64_t heard = 0;
    const bool isFile = source.kind == motelens::sink::Source::Kind::File;
    keepListening(line, isFile ? fileTurn : saveInterval, [&] {
        capture.save();
        printer.flush();
        if (Clock::now() >= nextStatus && !isFile) {
            nextStatus += statusInterval;
            const std::uint64_t now = capture.counts().reports + capture.counts().packets;
            if (std::exchange(heard, now) == now && capture.hasConnected())
                tell(capture.status());
            if (const auto& problem = capture.query().problem())
                tell("The query is waiting: " + problem->cause() + '.');
        }
        return !capture.ended();
    });
    const std::string status = capture.status();
    capture.finish();
    if (!capture.hasConnected())
        throw std::runtime_error(source.address + " could not be opened");
    printer.commit();
    if (line.has("out"))
        capture.writeFiles(line.value("out"));
    if (capture.owesInterval())
        tell("No Oscilloscope node was heard, so no interval was set.");
    if (const wire::Host* host = capture.host()) {
        if (line.has("query") && host->stage().text != line.value("query"))
            throw InputError({source.address},
                             "the network was driven by another query, and sent only what that one needed");
        tell("The network ran " + host->stage().strategyText() +
             (host->ended() ? "." : ", and was stopped before its last epoch."));
    }
    tell(status);
    if (capture.query().problem())
        throw InputError(*capture.query().problem());
}

void emulate(const QStringList& arguments) {
    CommandLine line("emulate SCENARIO [options]",
                     "Puts a simulated network behind a pseudo-terminal, and prints its path. It stays until Ctrl+C.");
    line.addScenarioOptions();
    line.addOption({"format"}, "Speak motelens, in which the host runs TPSJ (the default), or mviz.", "NAME");
    line.addOption({"speed"},
                   "Run at this multiple of real time. By default mviz runs at 1, and motelens as fast as the host.",
                   "FACTOR");
    line.addOption({"seconds"}, "Stop after this long.", "N");
    if (!line.parse(arguments))
        return;
    const Names speeches{"motelens", "mviz"};
    const std::string name = line.has("format") ? lowered(line.value("format")) : speeches.front();
    const auto speech = std::ranges::find(speeches, name);
    if (speech == speeches.end())
        line.fail("unknown format " + inQuotes(name) + suggestion(name, speeches));
    const auto emulator =
        Emulator::make(*Loader().setup(line.scenario()), static_cast<Emulator::Speech>(speech - speeches.begin()),
                       line.positive("speed"));
    print(emulator->path() + '\n');
    tell(fmt::format("Listen with: motelens sink serial@{}:115200", emulator->path()));
    keepListening(line, saveInterval, [] { return true; });
}

} // namespace motelens::commands
