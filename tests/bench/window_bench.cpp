#include "app/driver.h"
#include "bench/bench.h"
#include "support/support.h"
#include "widgets/panels/state_view.h"

#include <QComboBox>
#include <QElapsedTimer>

#include <fmt/format.h>

namespace motelens::bench {
namespace {

using namespace motelens::test;

std::string selfJoinOn(int rows, int columns, int epochs) {
    return fmt::format("epochs = {}\nperiod = 30\n[topology]\nkind = 'grid'\nrows = {}\ncolumns = "
                       "{}\n[workload]\nselection = 0.01\narrival = 0.1\njoin = [0.02, 0.1]\n"
                       "[query]\ntext = 'SELECT p.id, p.ts, q.id, q.ts FROM sensors p, sensors q WHERE p.A < 10 AND "
                       "q.B > p.B AND window(p.ts, q.ts, 10)'\n",
                       epochs, rows, columns);
}

double percentile95(std::vector<double> times) {
    std::ranges::sort(times);
    return times[times.size() * 95 / 100];
}

/// The longest that the window's thread goes without a turn of its event loop.
class StallMeter : public QObject {
public:
    StallMeter() {
        startTimer(1, Qt::PreciseTimer);
        since_.start();
    }

    double longest = 0;

private:
    void timerEvent(QTimerEvent*) override { longest = std::max(longest, static_cast<double>(since_.restart())); }

    QElapsedTimer since_;
};

void drawing(int rows, int columns, double target) {
    const Folder folder;
    const std::string name =
        grouped(static_cast<std::uint64_t>(rows) * static_cast<std::uint64_t>(columns)) + " nodes: ";
    Driver user;
    user.canvas.setFixedSize(1600, 1000);
    user.settle();
    StallMeter stalls;
    user.window.document().replace(
        ScenarioFile::open(folder.write("a.toml", "format = 1\n" + selfJoinOn(rows, columns, 12))), false);
    user.settle();
    for (const Qt::Key key : {Qt::Key_3, Qt::Key_Period, Qt::Key_Period})
        user.press(key);

    std::vector<double> pans, zooms, frames;
    const auto paint = [&](std::vector<double>& times) {
        times.push_back(millisecondsOf([&] { user.canvas.repaint(); }));
        QTest::qWait(1);
    };
    // From the whole network in to single nodes and out again, panning at each scale.
    for (int step = 0; step < 60; ++step) {
        user.canvas.zoom(step < 30 ? 1.12 : 1 / 1.12);
        paint(zooms);
        user.canvas.pan(QPointF(step % 2 == 0 ? 30 : -30, 0));
        paint(pans);
    }
    user.canvas.fit();
    user.window.findChild<QComboBox*>("Speed")->setCurrentText("2 epochs/s");
    QTest::keyClick(user.window.windowHandle(), Qt::Key_Space);
    while (!user.shown().finished)
        paint(frames);
    user.settle();
    reportAtMost(name + "pan, 95th percentile", percentile95(pans), "ms", target);
    reportAtMost(name + "zoom, 95th percentile", percentile95(zooms), "ms", target);
    reportAtMost(name + "playback, 95th percentile", percentile95(frames), "ms", target);

    user.drag(&user.canvas, user.node(5), user.node(5) + QPointF(9, 9));
    user.press(Qt::Key_Z, Qt::ControlModifier);
    reportAtMost(name + "longest stall in opening, all this and an edit", stalls.longest, "ms", 100);
}

void editing() {
    const Folder folder;
    Driver user(qt(folder.write("a.toml", "format = 1\n" + selfJoinOn(10, 10, 500))));
    user.press(Qt::Key_End, Qt::ControlModifier);
    double longest = 0;
    for (std::uint32_t node = 11; node < 31; ++node) {
        user.canvas.select({NodeId{node}});
        user.settle();
        const Setup* before = &user.shown().setup();
        longest =
            std::max(longest, millisecondsOf([&] {
                         emit user.canvas.moveRequested({3, 2});
                         while (&user.shown().setup() == before || user.ui.cost->toPlainText().contains(u'\u2026'))
                             QTest::qWait(1);
                     }));
    }
    reportAtMost("100 nodes, 500 epochs: from a move to its new cost, worst of 20", longest, "ms", 100);
}

} // namespace

void rewinding() {
    heading("Rewinding tpsj on 1,000 nodes and 10,000 epochs");
    const double before = megabytesOf("self", "VmRSS");
    Player player(setUp(selfJoinOn(25, 40, 10'000)));
    report("running to the end", millisecondsOf([&] { player.seekEndOf(Epoch(10'000)); }) / 1000, "s");
    report("rows", static_cast<double>(player.history().progress().rows), "");
    Random random(1, Stream::Layout);
    double longestSeek = 0, longestStep = 0;
    for (int visit = 0; visit < 100; ++visit) {
        const auto timed = [&](const std::function<void()>& move) {
            return millisecondsOf([&] {
                move();
                player.snapshot({});
            });
        };
        for (int step = 0; step < 12; ++step)
            longestStep = std::max(longestStep, timed([&] { player.stepBack(static_cast<StepUnit>(step % 3)); }));
        longestSeek = std::max(
            longestSeek, timed([&] { player.seekTime(Time(scaled(std::chrono::seconds(300'000), random.unit()))); }));
    }
    reportAtMost("a step back, worst of 1,200", longestStep, "ms", 100);
    reportAtMost("a seek, worst of 100", longestSeek, "ms", 1000);
    reportAtMost("memory for history and rows", megabytesOf("self", "VmRSS") - before, "MB", 500);
}

void window() {
    heading("The window, with a canvas of 1600 by 1000");
    editing();
    drawing(80, 125, 16);
    drawing(250, 400, 50);
}

} // namespace motelens::bench
