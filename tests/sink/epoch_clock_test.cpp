#include "sink/epoch_clock.h"
#include "support/support.h"

using namespace motelens;
using namespace motelens::sink;

namespace {

struct Message {
    Value node;
    Value count;
    Value arrival = null;
};

/// The epoch of each message's last sample.
std::vector<std::int64_t> epochsOf(const std::vector<Message>& messages, std::uint16_t samples = 1,
                                   std::optional<Seconds> interval = Seconds(2)) {
    EpochClock clock;
    std::vector<std::int64_t> epochs;
    for (const auto& [node, count, arrival] : messages) {
        epochs.emplace_back();
        for (std::uint16_t sample = 0; sample < samples; ++sample)
            epochs.back() = clock
                                .place({"", {{"id", node}, {"count", count}}, sample, samples, interval},
                                       isNull(arrival) ? std::nullopt : std::optional(HostTime(Seconds(arrival))))
                                .number();
    }
    return epochs;
}

using Placed = std::vector<std::int64_t>;

} // namespace

class EpochClockTest : public QObject {
    Q_OBJECT

private slots:
    void countersAloneShowLossWrapAndReboot() {
        QCOMPARE(epochsOf({{1, 65'534}, {2, 40}, {1, 65'535}, {1, 2}, {2, 44}, {2, 0}, {2, 1}}),
                 (Placed{0, 0, 1, 4, 4, 5, 6}));
        QCOMPARE(epochsOf({{1, 7}, {1, 9}, {1, 8}}, 10), (Placed{9, 29, 19}));
        QCOMPARE(epochsOf({{1, null}, {2, null}, {1, null}, {2, null}}), (Placed{0, 0, 1, 1}));
    }

    void countersUndoDelaysAndTheClockUndoesReboots() {
        QCOMPARE(epochsOf({{1, 50, 100}, {1, 51, 105.9}, {1, 52, 106}, {1, 53, 106.1}, {1, 0, 120}, {1, 1, 122}}),
                 (Placed{0, 1, 2, 3, 10, 11}));
    }

    void withNoStatedIntervalTheClockDecides() {
        QCOMPARE(epochsOf({{1, 0, 10}, {2, 0, 10.2}, {1, 1, 13.1}}, 1, std::nullopt), (Placed{0, 0, 3}));
    }
};

QTEST_GUILESS_MAIN(EpochClockTest)
#include "epoch_clock_test.moc"
