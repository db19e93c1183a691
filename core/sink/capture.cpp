#include "sink/capture.h"

#include "io/files.h"
#include "io/scenario_writer.h"
#include "query/query_error.h"

#include <QDeadlineTimer>
#include <QFileInfo>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

namespace motelens::sink {
namespace {

/// A file is read for this long at a time, so that the event loop stays alive.
constexpr std::chrono::milliseconds playSlice{20};
constexpr Seconds usualRimeInterval{60};

template <class... Arguments>
void tell(const std::function<void(Arguments...)>& listener, std::type_identity_t<Arguments>... arguments) {
    if (listener)
        listener(arguments...);
}

std::optional<Replay> replayOf(const Source& source) {
    return source.kind == Source::Kind::File ? std::optional<Replay>(std::in_place, source.address) : std::nullopt;
}

} // namespace

void CaptureOptions::useLayouts(const std::string& path) {
    constexpr std::size_t mostBytes = 1 << 20;
    stream.layouts = readText(path, mostBytes);
    parseLayouts(stream.layouts, path);
}

Capture::Capture(CaptureOptions options, CaptureListener listener)
    : options_(std::move(options)), listener_(std::move(listener)), replay_(replayOf(options_.source)),
      query_(journal_, options_.site, listener_.answer),
      // A driven network sent only what its query asked for, so no other can be put to the recording.
      host_(replay_ && replay_->isRecording() ? replay_->settings().query : options_.stream.query,
            {[this](Bytes packet) {
                 if (connection_)
                     connection_->send(std::move(packet));
             },
             [this](Epoch epoch, const Report& reading) {
                 tell(listener_.report, reading);
                 add(epoch, reading);
             },
             listener_.answer, listener_.observer}) {
    StreamSettings& stream = options_.stream;
    const StreamSettings stored = replay_ ? replay_->settings() : StreamSettings{options_.source.protocol()};
    stream.protocol = stored.protocol;
    for (const auto text : {&StreamSettings::format, &StreamSettings::sensor, &StreamSettings::layouts})
        stream.*text = (stream.*text).empty() ? stored.*text : stream.*text;
    stream.period = stream.period ? stream.period : stored.period;
    format_ = stream.format.empty() ? Format::Automatic : formatNamed(stream.format);
    if (format_ == Format::Rime)
        options_.interval = options_.interval.value_or(usualRimeInterval);
    stream.period = stream.period ? stream.period : options_.interval;
    epochs_ = EpochClock(stream.period);
    owesInterval_ = options_.interval && format_ != Format::Rime;
    journal_.evicted = listener_.evicted;
    const std::string& query = stream.query.empty() && options_.isWatched ? stored.query : stream.query;
    query_.ask(query.empty() && options_.isWatched ? QuerySettings().text : query);

    DecoderOptions decoder{stream.layouts.empty() ? std::vector<Layout>()
                                                  : parseLayouts(stream.layouts, options_.source.address),
                           stream.sensor.empty() ? nullptr : &sensorProfile(stream.sensor), format_};
    if (!options_.record.empty())
        recorder_.emplace(options_.record, stream);
    else if (options_.scratchFolder)
        recorder_.emplace(
            scratch_.emplace(qt(*options_.scratchFolder) + "/.motelens").filePath("readings").toStdString(), stream);
    if (!replay_) {
        connection_.emplace(options_.source, std::move(decoder), decoding(), listener_.notice);
        return;
    }
    decoder_.emplace(stream.protocol, std::move(decoder), decoding());
    nextPiece_ = replay_->next();
    player_.setSingleShot(true);
    player_.setTimerType(Qt::PreciseTimer);
    player_.callOnTimeout([this] { playOn(); });
    player_.start(0);
}

Capture::~Capture() {
    // An empty recording would only be in the way of the next try.
    if (isRecording() && !hasConnected()) {
        recorder_.reset();
        QFile::remove(qt(options_.record));
    }
}

Listener Capture::decoding() {
    return {.packet = listener_.packet,
            .report = [this](const Report& report) { take(report); },
            .console = listener_.console,
            .bytes = [this](ByteView bytes) { take(bytes); },
            .unknown = [this](const ActiveMessage& packet) { return take(packet); }};
}

void Capture::playOn() {
    try {
        for (const QDeadlineTimer slice(playSlice); nextPiece_ && !ended_; nextPiece_ = replay_->next()) {
            if (slice.hasExpired())
                return player_.start(0);
            if (options_.speed && nextPiece_->arrival) {
                const auto now = std::chrono::steady_clock::now();
                start_ = start_.value_or(std::pair(*nextPiece_->arrival, now));
                const Seconds early = (*nextPiece_->arrival - start_->first) / *options_.speed - (now - start_->second);
                if (early > Seconds())
                    return player_.start(std::chrono::ceil<std::chrono::milliseconds>(std::min(early, Seconds(60))));
            }
            arrival_ = nextPiece_->arrival;
            nextPiece_->bytes.isEmpty() ? decoder_->restart() : decoder_->feed(viewOf(nextPiece_->bytes));
        }
        if (!replay_->isRecording())
            decoder_->endLines();
    } catch (const std::exception&) {
        failure_ = std::current_exception();
    }
    ended_ = true;
}

void Capture::take(ByteView bytes) {
    // The wall clock can be set back, so after the first bytes time is measured.
    const auto now = std::chrono::steady_clock::now();
    if (connection_) {
        start_ = start_.value_or(std::pair(HostTime(std::chrono::system_clock::now()), now));
        arrival_ = start_->first + Seconds(now - start_->second);
    }
    reallyArrived_ = now;
    hasConnected_ = true;
    if (isRecording())
        recorder_->add(*arrival_, bytes);
    if (bytes.empty() && connection_ && format_ == Format::Rime)
        setInterval(*options_.interval);
    tell(listener_.bytes, bytes);
    if (arrival_)
        settle(epochs_.pointAt(*arrival_).value_or(EpochPoint()));
}

void Capture::take(const Report& report) {
    tell(listener_.report, report);
    if (report.format == "Oscilloscope" && report.sample == 0) {
        lastOscilloscope_ = report;
        if (owesInterval_)
            setInterval(*options_.interval);
    }
    if (report.isReading && !host())
        add(epochs_.place(report, arrival_), report);
}

bool Capture::take(const ActiveMessage& packet) {
    if (!wire::isOurs(packet))
        return false;
    try {
        tell(listener_.message, host_.take(packet));
        ended_ |= host_.ended();
    } catch (const InputError&) {
        failure_ = std::current_exception();
        ended_ = true;
    }
    return true;
}

void Capture::add(Epoch epoch, const Report& reading) {
    latest_ = reading.sample == 0 ? std::max(latest_, epoch) : latest_;
    census_.add(epoch, reading);
    if (recorder_)
        recorder_->add(arrival_, epoch, reading);
    if (query_.text().empty() && !options_.isWatched)
        return;
    const EpochPoint heard = arrival_ && !host() ? *epochs_.pointAt(*arrival_) : clock();
    const Journal::Entry& entry = journal_.add(heard, epoch, reading);
    tell(listener_.entry, entry);
    if (!host())
        query_.take(entry);
}

EpochPoint Capture::clock() const {
    if (host())
        return host_.clock();
    if (!arrival_)
        return pointOf(latest_) + EpochPoint(0.5);
    const double pace = connection_ ? 1 : ended_ ? 0 : options_.speed.value_or(0);
    HostTime now = *arrival_ + pace * Seconds(std::chrono::steady_clock::now() - reallyArrived_);
    if (nextPiece_ && nextPiece_->arrival)
        now = std::min(now, *nextPiece_->arrival);
    return epochs_.pointAt(now).value_or(EpochPoint());
}

void Capture::settle(EpochPoint now) {
    if (!host())
        query_.settle(epochs_.earliestOpen(now), now);
}

void Capture::save() {
    if (arrival_ && !ended_)
        settle(clock());
    try {
        if (recorder_)
            recorder_->save();
    } catch (const std::exception&) {
        recorder_.reset();
        throw;
    }
    if (failure_)
        std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Capture::finish() {
    ended_ = true;
    player_.stop();
    if (connection_) {
        decoder_.emplace(connection_->decoder());
        connection_.reset();
    }
    if (!host())
        query_.settle(Epoch(limits::epochNumber * limits::epochs.count()), clock());
    save();
}

void Capture::setInterval(Seconds interval) {
    if (!canSetInterval())
        return;
    options_.interval = interval;
    owesInterval_ = false;
    if (format_ == Format::Rime)
        connection_->type(rimeCommands(std::chrono::system_clock::now(), interval));
    else
        connection_->send(oscilloscopeCommand(*lastOscilloscope_, interval));
}

void Capture::setSite(Site site) {
    options_.site = std::move(site);
    if (!host())
        query_.ask(query_.text());
}

Seconds Capture::period() const {
    return host() ? Seconds(host_.description()->config->calendar.period) : epochs_.period();
}

std::string Capture::status() const {
    const auto silence = connection_ ? connection_->silence() : std::nullopt;
    return decoder().status() + (silence ? fmt::format(" The last byte came {:.0f} s ago.", silence->count()) : "");
}

Scenario Capture::bareScenario() const {
    Scenario scenario = census_.scenario(options_.site);
    scenario.period = period();
    if (!host() && !query_.text().empty() && !query_.problem())
        scenario.query.text = query_.text();
    return scenario;
}

Scenario Capture::scenario() {
    save();
    if (census_.nodeCount() == 0)
        throw std::runtime_error("No readings have come yet.");
    Scenario scenario = bareScenario();
    if (scratch_ && recorder_)
        recorder_->file().readTrace([&](std::string_view piece) { scenario.data.table += piece; });
    else if (!options_.record.empty() || (replay_ && replay_->isRecording()))
        scenario.data.file =
            QFileInfo(qt(replay_ ? options_.source.address : options_.record)).absoluteFilePath().toStdString();
    else
        throw std::runtime_error("The readings could not be kept.");
    return scenario;
}

void Capture::writeFiles(const std::string& folder) {
    OutputFile trace(folder + "/readings.csv");
    recorder_->file().readTrace([&](std::string_view piece) { trace.write(piece); });
    trace.commit();
    const std::uint64_t readings = census_.writeNodes(folder + "/nodes.csv");
    const auto json = [](std::uint64_t count) { return static_cast<qint64>(count); };
    QJsonObject summary{{"nodes", json(census_.nodeCount())}, {"readings", json(readings)},
                        {"period", period().count()},         {"bytes", json(counts().bytes)},
                        {"packets", json(counts().packets)},  {"bad_frames", json(counts().badFrames)},
                        {"lines", json(counts().lines)}};
    if (host())
        summary["strategy"] = qt(host_.stage().used->name);
    writeFile(folder + "/summary.json", QJsonDocument(summary).toJson().toStdString());
    if (readings == 0)
        return;
    Scenario scenario = bareScenario();
    scenario.data.file = "readings.csv";
    writeFile(folder + "/captured.toml", scenarioText(scenario));
}

} // namespace motelens::sink
