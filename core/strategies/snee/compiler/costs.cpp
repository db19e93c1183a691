#include "strategies/snee/compiler/costs.h"

namespace motelens::snee {
namespace {

/// SNEE's own constants, in its milliseconds of 1/1024 s.
namespace constants {
constexpr double acquire = 100;
constexpr double slot = 248;
constexpr double packet = 30;
constexpr double task = 2.1;
constexpr double record = 0.1;
constexpr double pair = 0.2;
} // namespace constants

Duration sneeTime(double milliseconds) {
    constexpr double longest = 1e9;
    return std::chrono::round<Duration>(Seconds(std::min(milliseconds, longest) / 1024));
}

double real(Epochs span) {
    return static_cast<double>(span.count());
}

/// The most tuples or partial aggregates that a site can send in a cycle.
double mostRecords(const Problem& problem, const Layout& layout, const Site& site) {
    const bool single = problem.workload.merges && !problem.workload.grouped;
    return real(layout.cycle) * (single ? 1 : site.sources);
}

/// Records are never split, unless one is larger than a frame.
struct Packing {
    Packing(const MoteConfig& config, double recordBytes) {
        const auto payload = static_cast<double>(config.payload);
        if (recordBytes > payload)
            framesEach = std::ceil(recordBytes / (payload - frame::fragmentHeaderBytes));
        else if (config.merge)
            together = std::floor(payload / recordBytes);
    }

    double frames(double records) const { return std::ceil(records / together - 1e-9) * framesEach; }
    /// Where the number of records varies, the last frame is half full on average, if there is any.
    double meanFrames(double records) const {
        const double any = 1 - std::exp(-records);
        return std::max(any, (records + any * (together - 1) / 2) / together) * framesEach;
    }

    double together = 1;
    double framesEach = 1;
};

/// Returns when the last slot ends. Only one link is busy at a time, unless `overlapping`.
Duration assignSlots(const Problem& problem, Layout& layout, bool overlapping) {
    const MoteConfig& config = problem.config;
    const bool preset = problem.timing == SlotTiming::Snee;
    const Packing packing(config, static_cast<double>(problem.workload.mostRecordBytes));
    layout.acquisition = preset ? sneeTime(constants::acquire) : config.hop;
    Duration end = layout.acquisition;
    for (Site& site : layout.sites) {
        Duration start = overlapping ? layout.acquisition : end;
        for (const SiteIndex child : site.children)
            start = std::max(start, layout[child].sending.end());
        const double records = mostRecords(problem, layout, site);
        site.processing = {start};
        // The sink is a computer, whose work takes no time.
        if (site.depth > 0 && layout.isConfluence(problem, site)) {
            const auto& join = problem.workload.join;
            const double pairs = join ? records * site.sources * (real(join->window.reach()) + 1) / 4 : 0;
            site.processing.length =
                preset ? sneeTime(constants::task + constants::record * records + constants::pair * pairs) : config.hop;
        }
        const double frames = packing.frames(records);
        // A contended slot has room for the retries that its link is expected to need, and half as many frames again.
        const double tries = site.depth > 0 ? problem.graph.cost(site.node(), layout[site.parent].node()) : 0;
        site.sending = {site.processing.end(), site.depth == 0 ? Duration()
                                               : preset        ? sneeTime(constants::slot + constants::packet * frames)
                                               : config.contended
                                                   ? scaled(config.hop, 2 + 1.5 * frames * tries * problem.retrying)
                                                   : 3 * config.hop};
        end = std::max(end, site.sending.end());
    }
    return end;
}

void estimateWork(const Problem& problem, Layout& layout) {
    const Workload& workload = problem.workload;
    const Prices& prices = problem.prices;
    const Packing packing(problem.config, workload.meanRecordBytes);
    const double cycle = real(layout.cycle);
    const Seconds cycleTime = problem.config.calendar.period * cycle;
    // Readings that pass in a subtree in an epoch, and the chance that none does.
    struct Flow {
        double tuples = 0;
        double silence = 1;
    };
    std::vector<Flow> flows(layout.sites.size());
    for (Site& site : layout.sites)
        site.work = {};
    for (Site& site : layout.motes()) {
        Flow& flow = flows[raw(layout.indexOf(site))];
        if (site.senses) {
            flow.tuples += workload.passing[site.node()];
            flow.silence *= std::max(0.0, 1 - workload.passing[site.node()]);
        }
        if (workload.join && layout.indexOf(site) == layout.joinSite)
            flow.tuples *= workload.joining;
        const double groups = workload.groups * (1 - std::pow(1 - 1 / workload.groups, flow.tuples));
        const double records = cycle * (!workload.merges   ? flow.tuples
                                        : workload.grouped ? std::min(flow.tuples, groups)
                                                           : 1 - flow.silence);
        const bool constant = std::abs(records - mostRecords(problem, layout, site)) < 1e-6;
        site.load = {constant ? packing.frames(records) : packing.meanFrames(records),
                     records * workload.meanRecordBytes};

        Site& parent = layout[site.parent];
        const Joules listening = problem.timing == SlotTiming::Snee ? prices.listening * site.sending.length : Joules();
        const double tries = problem.graph.tries(site.node(), parent.node()) * problem.retrying;
        site.work +=
            (prices.sending(site.load, tries) + listening + prices.reading * (site.senses ? cycle : 0)) / cycleTime;
        parent.work += (prices.receiving(site.load) + listening) / cycleTime;
        flows[raw(site.parent)].tuples += flow.tuples;
        flows[raw(site.parent)].silence *= flow.silence;
    }
}

} // namespace

std::size_t memoryNeeded(const Problem& problem, const Layout& layout, const Site& site) {
    const Workload& workload = problem.workload;
    double records = mostRecords(problem, layout, site);
    if (workload.join && raw(layout.indexOf(site)) >= raw(layout.joinSite)) {
        // A join may let go of a whole window at once, and keeps a table beside its buffer.
        records += site.sources * real(workload.join->window.reach());
        records *= layout.indexOf(site) == layout.joinSite ? 2 : 1;
    }
    return static_cast<std::size_t>(records) * workload.mostRecordBytes;
}

std::optional<Obstacle> schedule(const Problem& problem, Layout& layout, Epochs cycle) {
    layout.cycle = cycle;
    // The rest of the epoch is for stragglers and for waking spares.
    const bool instant = problem.timing == SlotTiming::Radio && !problem.config.contended;
    const Duration available = scaled(problem.config.calendar.period, instant ? 0.5 : 0.9);
    Duration needed = assignSlots(problem, layout, false);
    if (needed > available && instant)
        needed = assignSlots(problem, layout, true);
    estimateWork(problem, layout);
    for (Site& site : layout.motes()) {
        site.memoryBytes = memoryNeeded(problem, layout, site);
        for (const NodeIndex member : site.members) {
            if (static_cast<double>(site.memoryBytes) > problem.memory[member])
                return Obstacle{member, site.memoryBytes};
        }
    }
    return needed > available ? std::optional(Obstacle{.needed = needed, .available = available}) : std::nullopt;
}

std::optional<Obstacle> schedule(const Problem& problem, Layout& layout) {
    const auto lengths = std::views::iota(std::int64_t{1}, problem.longestCycle.count() + 1);
    const auto tooLong = std::ranges::partition_point(
        lengths, [&](std::int64_t length) { return !schedule(problem, layout, Epochs(length)); });
    return schedule(problem, layout,
                    Epochs(std::max<std::int64_t>(static_cast<std::int64_t>(tooLong - lengths.begin()), 1)));
}

} // namespace motelens::snee
