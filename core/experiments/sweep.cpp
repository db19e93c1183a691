#include "experiments/sweep.h"

#include "experiments/run_report.h"
#include "experiments/sweep_folder.h"
#include "io/loader.h"
#include "run/summary.h"

#include <QThreadPool>

#include <atomic>
#include <fmt/format.h>
#include <mutex>

namespace motelens {
namespace {

constexpr int watchMilliseconds = 100;
constexpr unsigned stackBytes = 8 << 20;

class Sweep {
public:
    Sweep(const SweepRecord& record, const std::string& path)
        : record_(record), experiment_(*record.experiment), folder_(path, record), findings_(record.experiment) {
        // A failed run is tried again, since it may only have lacked memory.
        readJournal(path, record, [&](std::size_t run, const QJsonObject& report) {
            if (RunOutcome outcome = outcomeOf(report, experiment_); outcome.state == RunOutcome::State::Done)
                findings_.runs[run] = std::move(outcome);
        });
        std::map<std::string_view, std::size_t> firstWithKey;
        std::vector<std::size_t> firstAlike;
        for (const std::string& key : record.pointKeys)
            firstAlike.push_back(firstWithKey.try_emplace(key, firstAlike.size()).first->second);
        // Seed by seed, so that charts fill evenly and the runs so far predict the time left.
        for (std::size_t seed = 0; seed < experiment_.seeds.size(); ++seed) {
            for (std::size_t run = seed; run < findings_.runs.size(); run += experiment_.seeds.size()) {
                if (!record.shard.holds(run) || findings_.runs[run].state != RunOutcome::State::Waiting)
                    continue;
                const std::size_t first = firstAlike[experiment_.pointOf(run)] * experiment_.seeds.size() + seed;
                if (first != run && record.shard.holds(first))
                    twins_[first].push_back(run);
                else
                    waiting_.push_back(run);
                ++progress_.runs;
            }
        }
        progress_.ended = progress_.reused = findings_.count(RunOutcome::State::Done);
        progress_.runs += progress_.reused;
    }

    SweepResult run(int jobs, const SweepWatcher& watch) {
        const auto start = std::chrono::steady_clock::now();
        QThreadPool threads;
        threads.setStackSize(stackBytes);
        if (jobs > 0)
            threads.setMaxThreadCount(jobs);
        for (int job = 0; job < threads.maxThreadCount(); ++job)
            threads.start([this] { guard([this] { work(); }); });
        for (bool over = false; !over;) {
            over = threads.waitForDone(watchMilliseconds);
            guard([&] {
                const std::scoped_lock lock(mutex_);
                progress_.elapsed = std::chrono::steady_clock::now() - start;
                if (watch && !watch(findings_, progress_))
                    stopped_ = true;
            });
        }
        if (fault_)
            std::rethrow_exception(fault_);
        if (progress_.finished())
            folder_.writeTables(findings_);
        return {std::move(findings_), progress_};
    }

private:
    /// A fault outside a run, such as a full disk, ends the sweep.
    void guard(const std::function<void()>& act) {
        try {
            act();
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            fault_ = std::current_exception();
            stopped_ = true;
        }
    }

    void work() {
        Loader loader;
        for (std::size_t place = next_++; place < waiting_.size() && !stopped_; place = next_++) {
            const std::size_t run = waiting_[place];
            auto report =
                reportRun(record_.scenarioOfRun(run), experiment_, loader, [this](double) { return !stopped_; });
            if (!report)
                return;
            RunOutcome outcome = outcomeOf(*report, experiment_);
            const std::scoped_lock lock(mutex_);
            folder_.remember(run, std::move(*report));
            for (const std::size_t twin : twins_.contains(run) ? twins_.at(run) : std::vector<std::size_t>()) {
                findings_.runs[twin] = outcome;
                ++progress_.ended;
            }
            findings_.runs[run] = std::move(outcome);
            ++progress_.ended;
        }
    }

    const SweepRecord& record_;
    const Experiment& experiment_;
    std::vector<std::size_t> waiting_;
    /// The other runs that a waiting one stands for, since only their labels differ.
    std::map<std::size_t, std::vector<std::size_t>> twins_;
    std::atomic_size_t next_ = 0;
    std::atomic_bool stopped_ = false;

    std::mutex mutex_;
    SweepFolder folder_;
    Findings findings_;
    SweepProgress progress_;
    std::exception_ptr fault_;
};

} // namespace

std::string SweepProgress::text() const {
    std::string words = fmt::format("{} of {}", grouped(ended), counted(runs, "run"));
    if (finished() || ended == reused)
        return words;
    const Seconds left = elapsed * static_cast<double>(runs - ended) / static_cast<double>(ended - reused);
    return fmt::format("{}, {} left", words, spanText(Seconds(std::ceil(left.count()))));
}

SweepResult runSweep(const SweepRecord& record, const std::string& folder, int jobs, const SweepWatcher& watch) {
    return Sweep(record, folder).run(jobs, watch);
}

} // namespace motelens
