#pragma once

#include "sink/capture.h"
#include "sink/live_picture.h"
#include "sink/tallies.h"

namespace motelens::sink {

/// A capture, and a bounded history of it to make pictures from.
class Monitor {
public:
    /// Throws InputError.
    Monitor(CaptureOptions options, Connection::Notice notice);

    Capture& capture() { return capture_; }
    /// Pins every node where it is drawn, and moves these.
    void move(const NodeIds& ids, Position by);
    void layFloorPlan(FloorPlanSettings plan);

    LivePicture picture(const ViewChoice& choice, const LiveChoice& live);

private:
    struct Row {
        EpochPoint at;
        std::vector<Value> values;
    };

    /// Passes events on to the outline, which is made anew when a driven network begins.
    struct Relay final : Observer {
        explicit Relay(std::optional<Outline>& target) : outline(target) { wantsDetail = false; }
        void observe(Event event) override { outline->observe(std::move(event)); }

        std::optional<Outline>& outline;
    };

    CaptureListener listener(Connection::Notice notice);
    void hear(std::string text);
    void take(const Journal::Entry& entry);
    void begin(const std::shared_ptr<const Plan>& plan);
    void advanceTo(Epoch epoch);
    void changeSite(const std::function<void(Site&)>& change);
    void updateSetup();
    Tallies talliesAt(EpochPoint point) const;
    void addRows(Snapshot& snapshot, std::optional<std::uint64_t> page) const;

    Tallies evicted_;
    Tallies latest_;
    NetworkCounters totals_;
    Epoch first_;
    Epoch epoch_;
    std::optional<Outline> outline_{std::in_place, first_};
    Relay relay_{outline_};
    std::deque<Heard> heard_;
    /// Whether the last of those is a packet that is yet to be put in words.
    bool awaitsWords_ = false;
    std::deque<std::string> console_;
    std::uint64_t consoleLines_ = 0;
    Bytes lastBytes_;
    std::shared_ptr<const Plan> plan_;
    std::deque<Row> rows_;
    std::uint64_t rowCount_ = 0;

    std::shared_ptr<const Schema> schema_;
    std::shared_ptr<const Topology> topology_;
    std::size_t censusSize_ = 0;
    std::chrono::steady_clock::time_point nextLayout_;
    std::shared_ptr<const Setup> setup_;

    Capture capture_;
};

} // namespace motelens::sink
