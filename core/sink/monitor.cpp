#include "sink/monitor.h"

#include "model/input_limits.h"
#include "run/summary.h"
#include "sink/live_scene.h"

#include <fmt/format.h>

namespace motelens::sink {
namespace {

constexpr std::size_t mostHeardKept = 20'000;
constexpr std::size_t mostListed = 500;
constexpr std::size_t mostRowsKept = 200 * Snapshot::pageRows;
constexpr std::size_t mostBytesShown = 128;

template <class T>
void keep(std::deque<T>& items, T item, std::size_t most) {
    items.push_back(std::move(item));
    if (items.size() > most)
        items.pop_front();
}

CaptureOptions watched(CaptureOptions options) {
    options.isWatched = true;
    return options;
}

/// The field that a user most likely wants charted.
std::string mostTelling(const Names& columns) {
    static const Names bookkeeping{"version", "interval",   "count", "parent",  "hops",
                                   "metric",  "neighbours", "etx",   "link_etx"};
    const auto found = std::ranges::find_if(
        columns, [](const std::string& name) { return std::ranges::count(bookkeeping, name) == 0; });
    return found != columns.end() ? *found : columns.empty() ? "" : columns.front();
}

} // namespace

Monitor::Monitor(CaptureOptions options, Connection::Notice notice)
    : capture_(watched(std::move(options)), listener(std::move(notice))) {}

CaptureListener Monitor::listener(Connection::Notice notice) {
    return {.bytes =
                [this](ByteView bytes) {
                    ByteWriter(lastBytes_).append(bytes.last(std::min(bytes.size(), mostBytesShown)));
                    lastBytes_.erase(lastBytes_.begin(),
                                     lastBytes_.end() -
                                         std::min<std::ptrdiff_t>(std::ssize(lastBytes_), mostBytesShown));
                },
            .packet =
                [this](ByteView packet) {
                    keep(heard_, {capture_.clock(), {packet.begin(), packet.end()}}, mostHeardKept);
                    awaitsWords_ = true;
                },
            .report =
                [this](const Report& report) {
                    if (report.sample == 0 && !capture_.host())
                        hear(report.text());
                },
            .message = [this](const std::string& text) { hear(text); },
            .console =
                [this](const std::string& line) {
                    if (awaitsWords_)
                        hear(line);
                    keep(console_, line, mostListed);
                    ++consoleLines_;
                },
            .entry = [this](const Journal::Entry& entry) { take(entry); },
            .evicted = [this](const Journal::Entry& entry) { evicted_.add(entry); },
            .answer = {[this](const auto& plan) { begin(plan); },
                       [this](EpochPoint at, RowView row) {
                           keep(rows_, {at, {row.begin(), row.end()}}, mostRowsKept);
                           ++rowCount_;
                       }},
            .observer = &relay_,
            .notice = std::move(notice)};
}

void Monitor::hear(std::string text) {
    if (std::exchange(awaitsWords_, false))
        heard_.back().text = std::move(text);
    else
        keep(heard_, {capture_.clock(), {}, std::move(text)}, mostHeardKept);
}

void Monitor::begin(const std::shared_ptr<const Plan>& plan) {
    plan_ = plan;
    rows_.clear();
    rowCount_ = 0;
    if (const wire::Host* host = capture_.host()) {
        first_ = epoch_ = host->stage().from;
        outline_.emplace(first_);
        totals_ = {};
        topology_ = std::make_shared<Topology>(host->description()->topology);
    }
}

void Monitor::advanceTo(Epoch epoch) {
    if (epoch <= epoch_)
        return;
    outline_->endEpoch(epoch_, totals_, 0);
    epoch_ = epoch;
}

void Monitor::take(const Journal::Entry& entry) {
    advanceTo(epochAt(entry.heard));
    if (latest_.add(entry))
        outline_->observe({Time(), event::ParentChanged{.after = NodeIndex()}});
    totals_.frames[Traffic::Data] += entry.beginsMessage ? 1 : 0;
    totals_.missed[MissCause::Noise] += entry.lost;
}

void Monitor::changeSite(const std::function<void(Site&)>& change) {
    if (!topology_ || capture_.host())
        return;
    Site site = capture_.options().site;
    for (const NodeIndex node : topology_->nodes.indices()) {
        const Position& at = topology_->nodes.positions[node];
        site.pins.try_emplace(topology_->nodes.ids[node], Position{roundedTo(at.x, 0.01), roundedTo(at.y, 0.01)});
    }
    change(site);
    capture_.setSite(std::move(site));
    schema_.reset();
    topology_.reset();
}

void Monitor::move(const NodeIds& ids, Position by) {
    changeSite([&](Site& site) {
        for (const NodeId id : ids) {
            Position& pin = site.pins[id];
            pin = {roundedTo(pin.x + by.x, 0.01), roundedTo(pin.y + by.y, 0.01), pin.z};
        }
    });
}

void Monitor::layFloorPlan(FloorPlanSettings plan) {
    changeSite([&](Site& site) { site.floorPlan = std::move(plan); });
}

/// The views draw from a set-up, so the capture is given one that is never run.
void Monitor::updateSetup() {
    using Clock = std::chrono::steady_clock;
    const wire::Host* host = capture_.host();
    const Census& census = capture_.census();
    if (const auto start = Clock::now();
        !host && census.nodeCount() > 0 && (!topology_ || (census.size() != censusSize_ && start >= nextLayout_))) {
        topology_ = std::make_shared<Topology>(census.topology(capture_.options().site));
        censusSize_ = census.size();
        // Laying out must leave most of the time for listening.
        nextLayout_ = Clock::now() + 10 * (Clock::now() - start);
    }
    if (!topology_)
        return;

    // The run's length grows in steps, since the views start afresh with each set-up.
    constexpr std::int64_t leastEpochs = 40;
    const std::int64_t needed = std::max<std::int64_t>((epoch_ - first_).count() + 1, 1);
    const std::int64_t step = std::max<std::int64_t>(
        leastEpochs, static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(needed)) / 4));
    const Epochs most =
        std::min(limits::epochs, Epochs(static_cast<std::int64_t>(limits::runLength / capture_.period()) - 1));
    const Epochs epochs =
        std::min(host ? host->description()->epochs : Epochs((needed + step - 1) / step * step), most);
    const std::shared_ptr<const Plan> plan = plan_ && (host || !capture_.query().problem()) ? plan_ : nullptr;
    if (setup_ && &setup_->topology() == topology_.get() && setup_->deployment->epochs() == epochs &&
        (plan ? plan == setup_->stages[0].plan : setup_->stages[0].text.empty()))
        return;
    const Scenario scenario{.epochs = epochs,
                            .period = capture_.period(),
                            .floorPlan = capture_.options().site.floorPlan,
                            .query = {std::string(idleQuery), "naive"}};
    auto setup = std::make_shared<Setup>(
        *prepare(scenario, std::make_shared<Deployment>(scenario, topology_,
                                                        std::make_shared<Trace>(Trace{{first_}, {topology_->sink}}))));
    Stage& stage = setup->stages.front();
    stage.text = plan ? stage.text : "";
    stage.plan = plan ? plan : stage.plan;
    stage.network.hasWindows = host && host->stage().network.hasWindows;
    setup_ = setup;
}

Tallies Monitor::talliesAt(EpochPoint point) const {
    Tallies tallies = evicted_;
    for (const Journal::Entry& entry : capture_.journal().entries()) {
        if (entry.heard > point)
            break;
        tallies.add(entry);
    }
    return tallies;
}

void Monitor::addRows(Snapshot& snapshot, std::optional<std::uint64_t> page) const {
    const std::uint64_t gone = rowCount_ - rows_.size();
    const auto past =
        static_cast<std::uint64_t>(std::ranges::upper_bound(rows_, snapshot.clock, {}, &Row::at) - rows_.begin());
    if (setup_->stages[0].text.empty() || past == 0)
        return;
    snapshot.stageRows = gone + past;
    const std::uint64_t latest = (snapshot.stageRows - 1) / Snapshot::pageRows;
    const std::uint64_t earliest = (gone + Snapshot::pageRows - 1) / Snapshot::pageRows;
    snapshot.page = std::max(std::min(page.value_or(latest), latest), earliest);
    for (std::uint64_t row = snapshot.page * Snapshot::pageRows;
         row < snapshot.stageRows && snapshot.rows.size() < Snapshot::pageRows; ++row)
        snapshot.rows.push_back(rows_[row - gone].values);
}

LivePicture Monitor::picture(const ViewChoice& choice, const LiveChoice& live) {
    const wire::Host* host = capture_.host();
    const Journal& journal = capture_.journal();
    const EpochPoint now =
        std::max(capture_.clock(), journal.entries().empty() ? EpochPoint() : journal.entries().back().heard);
    advanceTo(capture_.ended() ? epochAt(now).next() : epochAt(now));
    updateSetup();
    if (host)
        schema_ = {host->description()->config, &host->description()->config->schema};
    else if (!schema_ || schema_->columns.size() != column::builtInCount + journal.columns().size())
        schema_ = std::make_shared<Schema>(capture_.query().schema());
    const EpochPoint clock =
        std::min(std::max(live.pausedAt.value_or(now),
                          journal.latestEvicted() ? journal.entries().front().heard : pointOf(first_)),
                 now);

    LivePicture picture{.schema = schema_,
                        .attributes = journal.columns(),
                        .query = host ? host->stage().text : capture_.query().text(),
                        .status = capture_.status(),
                        .console = {console_.begin(), console_.end()},
                        .consoleLines = consoleLines_,
                        .lastBytes = lastBytes_,
                        .canSetInterval = capture_.canSetInterval(),
                        .driven = host != nullptr};
    if (const auto& problem = capture_.query().problem(); problem && !host)
        picture.queryProblem = "The query is waiting: " + problem->cause() + '.';
    else if (plan_)
        picture.plan = plan_->describe() +
                       (host ? "\nStrategy: " + host->stage().strategyText() + '\n' + host->stage().network.description
                             : "\nIt runs on this computer, over every reading that arrives.");
    const auto heardEnd = live.pausedAt ? std::ranges::upper_bound(heard_, clock, {}, &Heard::at) : heard_.end();
    picture.heard.assign(heardEnd - std::min<std::ptrdiff_t>(heardEnd - heard_.begin(), mostListed), heardEnd);
    const StreamCounts& counts = capture_.counts();
    picture.totals = {{"Capture",
                       {},
                       {{"Bytes", grouped(counts.bytes)},
                        {"Packets", grouped(counts.packets)},
                        {"Bad frames", grouped(counts.badFrames)},
                        {"Lines", grouped(counts.lines)},
                        {"Rows", grouped(rowCount_)},
                        {"An epoch", spanText(capture_.period())}}}};
    if (!setup_)
        return picture;

    const std::optional<Tallies> past = clock < now ? std::optional(talliesAt(clock)) : std::nullopt;
    const LiveScene scene{setup_, journal, past ? *past : latest_, clock, host != nullptr};
    const bool countsSpan = choice.heat.last && choice.heat.measure <= Measure::Missed;
    Snapshot& snapshot = picture.snapshot;
    snapshot = {{scene.view(choice.heat,
                            countsSpan ? talliesAt(clock - EpochPoint(static_cast<double>(choice.heat.last->count())))
                                       : Tallies())},
                {std::min(epochAt(clock), setup_->deployment->lastEpoch()), Moment::end},
                clock,
                epochAt(now),
                capture_.ended(),
                !live.pausedAt,
                true};
    std::string& sentence = snapshot.views.front().sentence;
    sentence = fmt::format("Epoch {}: {} {}", snapshot.moment.epoch.number(), sentence,
                           capture_.ended() ? "The capture has ended."
                           : live.pausedAt  ? "Paused; the capture goes on."
                                            : "");
    addRows(snapshot, choice.page);
    const Time time(scaled(setup_->calendar().period, (clock - pointOf(first_)).count()));
    snapshot.outline = outline_->view(choice.timelineFrom, std::max(choice.timelineFrom, choice.timelineTo), time);
    snapshot.inspected =
        choice.inspected && topology_->nodes.find(*choice.inspected)
            ? scene.inspect(*choice.inspected)
            : std::vector<StateTable>{
                  {"A live network", {}, {{"Select a node to see what it last said, or drag it to pin it."}}},
                  {"Keys",
                   {},
                   {{"Space", "pause or follow"}, {", and .", "step back and forward"}, {"M", "next heatmap"}}}};
    picture.stripAttribute = std::ranges::count(journal.columns(), live.stripAttribute) > 0
                                 ? live.stripAttribute
                                 : mostTelling(journal.columns());
    picture.strips = scene.strips(picture.stripAttribute, live.stripNodes);
    return picture;
}

} // namespace motelens::sink
