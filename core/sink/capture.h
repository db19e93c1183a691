#pragma once

#include "sink/census.h"
#include "sink/connection.h"
#include "sink/live_query.h"
#include "sink/replay.h"
#include "sink/wire/host.h"

#include <QTemporaryDir>

namespace motelens::sink {

struct CaptureOptions {
    Source source;
    /// What is left empty comes from the recording, if the source is one. The protocol is not used.
    StreamSettings stream;

    /// A recording is replayed at this multiple of its own pace, or else all at once.
    std::optional<double> speed;
    /// A new file to record a live source to.
    std::string record;
    /// How often the nodes should sample, where they can be told.
    std::optional<Seconds> interval;
    Site site;
    /// Where `writeFiles` and `scenario` keep the readings until they are called, if no recording is made.
    std::optional<std::string> scratchFolder;
    /// Whether to keep a journal even with no query, and to take a recording's query as the user's.
    bool isWatched = false;

    /// Throws InputError.
    void useLayouts(const std::string& path);
};

/// Any of these may be left empty, except the answer's.
struct CaptureListener {
    std::function<void(ByteView)> bytes;
    std::function<void(ByteView)> packet;
    std::function<void(const Report&)> report;
    /// What a packet of our own format was.
    std::function<void(const std::string&)> message;
    std::function<void(const std::string&)> console;
    std::function<void(const Journal::Entry&)> entry;
    std::function<void(const Journal::Entry&)> evicted;
    AnswerListener answer;
    Observer* observer = nullptr;
    Connection::Notice notice;
};

/// Listens to a source in its thread's event loop: decodes it, gives readings their epochs, records them, and answers a
/// query over them. If the network describes itself in our own format, the capture drives it.
class Capture {
public:
    /// The most that Oscilloscope's 16 bits hold.
    static constexpr Seconds longestInterval{63};

    /// Throws InputError.
    Capture(CaptureOptions options, CaptureListener listener);
    ~Capture();

    /// To be called a few times a second. Writes what has come to the recording, and throws anything that went wrong
    /// since the last call. If the recording cannot be written, the capture goes on without.
    void save();
    /// Whether a file, or a driven network's run, has ended.
    bool ended() const { return ended_; }
    /// Stops listening, and closes the groups that are open.
    void finish();

    /// These are for a network that is not driven.
    void ask(std::string query) { query_.ask(std::move(query)); }
    void setInterval(Seconds interval);
    void setSite(Site site);

    const CaptureOptions& options() const { return options_; }
    const Journal& journal() const { return journal_; }
    const Census& census() const { return census_; }
    const LiveQuery& query() const { return query_; }
    /// Null unless it drives the network.
    const wire::Host* host() const { return host_.description() ? &host_ : nullptr; }
    const StreamCounts& counts() const { return decoder().counts(); }
    Seconds period() const;
    EpochPoint clock() const;
    bool hasConnected() const { return replay_ || hasConnected_; }
    bool isRecording() const { return recorder_ && !scratch_; }
    bool canSetInterval() const { return connection_ && (lastOscilloscope_ || format_ == Format::Rime); }
    /// Whether an interval is still to be set, since no Oscilloscope node has been heard.
    bool owesInterval() const { return owesInterval_; }
    /// The counts, the time since the last byte, and a likely cause if the bytes mean nothing.
    std::string status() const;

    /// The network and the readings so far. Throws std::runtime_error if there are none.
    Scenario scenario();
    /// Writes readings.csv, nodes.csv, summary.json and, if there are readings, captured.toml.
    void writeFiles(const std::string& folder);

private:
    Listener decoding();
    const Decoder& decoder() const { return connection_ ? connection_->decoder() : *decoder_; }
    void playOn();
    void take(ByteView bytes);
    void take(const Report& report);
    bool take(const ActiveMessage& packet);
    void add(Epoch epoch, const Report& reading);
    void settle(EpochPoint now);
    Scenario bareScenario() const;

    CaptureOptions options_;
    CaptureListener listener_;
    std::optional<Replay> replay_;
    Format format_{};
    EpochClock epochs_;
    Journal journal_;
    Census census_;
    LiveQuery query_;
    wire::Host host_;
    std::optional<QTemporaryDir> scratch_;
    std::optional<Recorder> recorder_;
    std::optional<Connection> connection_;
    /// For a file, and for its counts once a connection is closed.
    std::optional<Decoder> decoder_;
    std::optional<Replay::Piece> nextPiece_;
    QTimer player_;
    /// The time of the latest bytes, and when they really came.
    std::optional<HostTime> arrival_;
    std::chrono::steady_clock::time_point reallyArrived_;
    /// The same for the first bytes.
    std::optional<std::pair<HostTime, std::chrono::steady_clock::time_point>> start_;
    Epoch latest_;
    std::optional<Report> lastOscilloscope_;
    std::exception_ptr failure_;
    bool owesInterval_ = false;
    bool hasConnected_ = false;
    bool ended_ = false;
};

} // namespace motelens::sink
