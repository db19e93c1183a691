#include "model/input_limits.h"
#include "model/setting_binding.h"

namespace motelens {
namespace {

using binding::addSection;
using binding::field;
using Settings = std::vector<Setting<Scenario>>;

constexpr auto mostNodes = static_cast<double>(limits::nodes);
constexpr auto mostEpochs = static_cast<double>(limits::epochs.count());
constexpr auto lastEpoch = static_cast<double>(limits::epochNumber);
constexpr double lastId = 4'294'967'294;
constexpr double farthest = 1e7;
constexpr double largest = 1e12;

SettingInfo choice(std::string key, std::string help, Names choices, std::string otherwise = {}) {
    return {.key = std::move(key),
            .help = std::move(help),
            .choices = std::move(choices),
            .otherwise = std::move(otherwise)};
}

SettingInfo unless(SettingInfo info, std::string otherwise) {
    info.otherwise = std::move(otherwise);
    return info;
}

void addTopology(Settings& all) {
    using S = TopologySettings;
    addSection(
        all, "topology", &Scenario::topology,
        {field(&S::kind,
               choice("kind", "How the nodes are laid out", {"grid", "random", "line", "clusters"}, "from a table")),
         field(&S::rows, {"rows", "Rows of a grid; ids run row by row from 0, at the origin", "", 1, mostNodes}),
         field(&S::columns, {"columns", "Columns of a grid", "", 1, mostNodes}),
         field(&S::spacing, {"spacing", "Distance between neighbours in a grid or line", "m", 0.001, farthest}),
         field(&S::nodes, {"nodes", "Nodes of a random, line or clustered network", "", 1, mostNodes}),
         field(&S::degree, {"degree", "Mean number of neighbours in a random or clustered network", "", 2, 1000}),
         field(&S::clusters, {"clusters", "Groups that a clustered network's nodes gather in", "", 1, 10'000}),
         field(&S::file, {"file", "Table of nodes: id, x, y, optionally z, then static attributes"}),
         field(&S::links, {"links", "Table of directed links: from, to, delivery probability"}),
         field(&S::nodeTable, {"node_table", "The table of nodes itself, in place of a file"}),
         field(&S::linkTable, {"link_table", "The table of links itself, in place of a file"}),
         field(&S::removed, {"removed", "Links to take away, both ways"}),
         field(&S::added, {"added", "Perfect links to add, both ways"}),
         field(&S::sink,
               unless({"sink", "The node that takes the query and the answer", "", 0, lastId}, "the lowest id")),
         field(&S::sinkAt, choice("sink_at", "Where the sink is, if no id is given: the node nearest there",
                                  {"centre", "corner"}, "the lowest id")),
         field(&S::shuffle, {"shuffle", "Deal out the ids of a generated network at random"})});
    using P = FloorPlanSettings;
    addSection(all, "floor_plan", &Scenario::floorPlan,
               {field(&P::file, {"file", "A picture to draw under the network"}),
                field(&P::x, {"x", "Where its left edge is", "m", -farthest, farthest}),
                field(&P::y, {"y", "Where its bottom edge is", "m", -farthest, farthest}),
                field(&P::width, {"width", "How wide it is", "m", 0.001, farthest})});
}

void addRadio(Settings& all) {
    using S = RadioSettings;
    addSection(
        all, "radio", &Scenario::radio,
        {field(&S::model, choice("model", "A radio with no collisions, or IEEE 802.15.4 CSMA/CA", {"ideal", "csma"})),
         field(&S::range, {"range", "Nodes this close are linked, unless links are given", "m", 0.001, farthest}),
         field(&S::loss, {"loss", "Chance that a frame is lost on a link", "", 0, 1}),
         field(&S::payload, {"payload", "Most data in one frame", "bytes", 4, 113}),
         field(&S::merge, {"merge", "Pack tuples that meet into one frame"}),
         field(&S::retries, {"retries", "Times that an unacknowledged frame is sent again at once", "", 0, 7}),
         field(&S::queue, {"queue", "Messages that can wait for a csma radio", "", 2, 100'000}),
         field(&S::propagation, choice("propagation", "Links within the range, or by path loss with shadowing",
                                       {"disk", "log-distance"})),
         field(&S::power, {"power", "Transmit power, for log-distance", "dBm", -50, 30}),
         field(&S::referenceLoss, {"reference_loss", "Path loss at 1 m, for log-distance", "dB", 0, 120}),
         field(&S::exponent, {"exponent", "Path loss exponent, for log-distance", "", 1.5, 8}),
         field(&S::shadowing, {"shadowing", "Standard deviation of shadowing, for log-distance", "dB", 0, 15}),
         field(&S::noiseFloor, {"noise_floor", "Noise power at a receiver, for log-distance", "dBm", -130, -50})});
}

void addMotes(Settings& all) {
    using T = TreeSettings;
    addSection(all, "tree", &Scenario::tree,
               {field(&T::repair, {"repair", "Send heartbeats, hold what could not be sent, and find new parents"}),
                field(&T::heartbeat, {"heartbeat", "Silence after which a node sends a heartbeat", "epochs", 1, 1000}),
                field(&T::buffer, {"buffer", "Messages that a node can hold back under csma", "", 1, 1e6})});
    using M = MoteSettings;
    addSection(
        all, "mote", &Scenario::mote,
        {field(&M::platform, choice("platform", "The mote whose currents and memory apply",
                                    {"mica2", "micaz", "telosb"}, "micaz's currents, any memory")),
         field(&M::memory, unless({"memory", "Memory for a plan's tables", "bytes", 1, largest}, "the platform's")),
         field(&M::battery, {"battery", "Energy that a node starts with", "J", 1e-6, largest}),
         field(&M::dutyCycle, {"duty_cycle", "Share of the time that an idle radio listens", "", 0, 1}),
         field(&M::sleepMilliamps,
               unless({"sleep_current", "Current of the whole mote when asleep", "mA", 0, 1000}, "the platform's")),
         field(&M::sendEnergy,
               unless({"send_energy", "All that sending a frame costs", "J", 0, 1000}, "from the currents")),
         field(&M::receiveEnergy,
               unless({"receive_energy", "All that receiving a frame costs", "J", 0, 1000}, "from the currents")),
         field(&M::sampleEnergy,
               unless({"sample_energy", "All that taking a reading costs", "J", 0, 1000}, "from the currents"))});
}

void addData(Settings& all) {
    using D = DataSettings;
    addSection(all, "data", &Scenario::data,
               {field(&D::file, {"file", "Table of readings: epoch, id, then a column an attribute"}),
                field(&D::table, {"table", "The table of readings itself, in place of a file"}),
                field(&D::columns, {"columns", "Names for the columns of the readings, in order; \"\" skips one"}),
                field(&D::decimal,
                      choice("decimal", "The decimal mark in the tables", {"point", "comma"}, "as the file shows")),
                field(&D::dates, choice("dates", "How to read a date such as 01/02/2004", {"day-first", "month-first"},
                                        "as the file shows"))});
    using W = WorkloadSettings;
    addSection(
        all, "workload", &Scenario::workload,
        {field(&W::selection,
               unless({"selection", "Share of the nodes with A < 10 in an epoch that has an event", "", 0, 1},
                      "no workload")),
         field(&W::arrival, {"arrival", "Chance that an epoch has an event; the first always has", "", 0, 1}),
         field(&W::join, {"join", "Share of readings whose B is above an event's: one value, or a range", "", 0, 1}),
         field(&W::spread, {"spread", "How far apart the B values of one event may be", "", 0, 100})});
}

void addQuery(Settings& all) {
    using Q = QuerySettings;
    addSection(all, "query", &Scenario::query,
               {field(&Q::text, {"text", "The query"}), field(&Q::strategy, {"strategy", "How the network answers it"}),
                field(&Q::deadline,
                      {"deadline", "Time for which a strategy may hold data back on purpose", "epochs", 0, 10'000})});
    using A = AutoSettings;
    addSection(
        all, "auto", &Scenario::planner,
        {field(&A::objective,
               choice("objective",
                      "What auto keeps low: all frames, the busiest node's, or the fastest drain on a battery",
                      {"frames", "busiest", "lifetime"})),
         field(&A::plan, choice("plan", "The kind of plan to use whatever it costs",
                                {"collect", "filter", "band", "points"}, "the cheapest")),
         field(&A::without, choice("without", "An idea to leave out, to see what it is worth",
                                   {"nothing", "hold", "dense", "tighten", "filter", "band", "points", "multicast",
                                    "broadcast", "loosen", "aim", "in_place", "shape", "trunk", "lean"})),
         field(&A::lend, {"lend", "Give the papers' strategies auto's batching and dense coding"})});
    using T = TpsjSettings;
    addSection(all, "tpsj", &Scenario::tpsj,
               {field(&T::rules, choice("rules", "Rule A alone; rules A to C; or those with the union improvement",
                                        {"naive", "delay", "union"})),
                field(&T::once, {"once", "Answer for the first window only, under tpsj and flooding"}),
                field(&T::table, unless({"table", "Length of a node's Reading table", "epochs", 1, 35'000},
                                        "the window and a round trip"))});
}

void addSubstrate(Settings& all) {
    using S = SubstrateSettings;
    addSection(
        all, "substrate", &Scenario::substrate,
        {field(&S::trees, {"trees", "Routing trees that searches use", "", 1, 5}),
         field(&S::bloomBits, {"bloom_bits", "Size of a subtree's Bloom filter", "bits", 8, 4096}),
         field(&S::bloomHashes, {"bloom_hashes", "Bits that a value sets in a Bloom filter", "", 1, 8}),
         field(&S::ranges,
               choice("ranges", "How a subtree's values are summarised for a range join", {"interval", "histogram"})),
         field(&S::boxes, {"boxes", "Most rectangles, or histogram buckets, in a subtree's summary", "", 1, 32}),
         field(&S::shortcut, {"shortcut", "Shorten paths wherever a node hears one further along"}),
         field(&S::multicast, {"multicast", "Send a reading once over hops that its paths share"}),
         field(&S::detours, {"detours", "Route round neighbours that say they are congested"}),
         field(&S::multipath, {"multipath", "Choose at random among equally short next hops"}),
         field(&S::repair, choice("repair", "How a broken path is mended; ring is l2 and then an expanding-ring search",
                                  {"none", "tree", "l1", "l2", "ring"})),
         field(&S::repairBuffer,
               {"repair_buffer", "Messages that a node can hold for a path under repair", "", 1, 1e6}),
         field(&S::joinAt,
               choice("join_at", "Where innet joins a pair: at the end nearer the sink, a given end, or the sink",
                      {"nearer", "first", "second", "sink"}))});
}

void addOverlays(Settings& all) {
    using S = SneeSettings;
    addSection(
        all, "snee", &Scenario::snee,
        {field(&S::timing, choice("timing", "Where the agenda's times come from: the radio model, or SNEE's constants",
                                  {"radio", "snee"})),
         field(&S::codeBytes,
               unless({"code", "Machine code sent to each node with its part of the plan", "bytes", 0, 1e6},
                      "none, or 33,600 under SNEE's timing"))});
    using O = OverlaySettings;
    addSection(
        all, "overlay", &Scenario::overlay,
        {field(&O::k, {"k", "Spares that each relay of a snee plan should have", "", 0, 16}),
         field(&O::mode,
               choice(
                   "mode",
                   "Spares for a given tree; tree and spares chosen together; or that and new plans as batteries drain",
                   {"paper", "joint", "replan"})),
         field(&O::equipotent, {"equipotent", "Pairs of a source and a node that can sense in its place"}),
         field(&O::plant,
               {"plant", "Move idle nodes next to each relay of the paper's tree, k of them or at least one"})});
    using L = LifetimeSettings;
    addSection(
        all, "lifetime", &Scenario::lifetime,
        {field(&L::run, {"run", "Also run on until some source can no longer deliver, and report that"}),
         field(&L::skip, {"skip", "In that run, work out steady stretches instead of simulating them"}),
         field(&L::failures, {"failures", "Relays that fail in that run, evenly over the life of a plan with no spares",
                              "", 0, 1000})});
}

void addFaults(Settings& all) {
    using F = FaultSettings;
    addSection(
        all, "faults", &Scenario::faults,
        {field(&F::nodeRate, {"node_rate", "Chance, each epoch, that a node fails", "", 0, 1}),
         field(&F::linkRate, {"link_rate", "Chance, each epoch, that a link is cut both ways", "", 0, 1}),
         field(&F::regionRate, {"region_rate", "Chance, each epoch, that all nodes round a random one fail", "", 0, 1}),
         field(&F::regionRadius, {"region_radius", "Radius of a region that fails at random", "m", 0, farthest}),
         field(&F::downtime, {"downtime", "Mean time to recovery; 0 is never", "epochs", 0, mostEpochs}),
         field(&F::until, unless({"until", "Epoch at which random faults stop and all of them are mended", "",
                                  -lastEpoch, lastEpoch},
                                 "the end"))});
}

} // namespace

const Settings& scenarioSettings() {
    static const Settings settings = [] {
        using S = Scenario;
        Settings all{
            field(&S::format, {"format", "Version of the file format", "", 1, 1}),
            field(&S::title, {"title", "A name to show"}),
            field(&S::description, {"description", "A sentence or two to show with it"}),
            field(&S::seed, {"seed", "Decides everything that is random", "", 0}),
            field(&S::epochs, unless({"epochs", "Length of the run", "epochs", 1, mostEpochs}, "the trace's, or 100")),
            field(&S::period, {"period", "Time between readings", "s", 0.001, 31'557'600})};
        for (const auto add :
             {addTopology, addRadio, addMotes, addData, addQuery, addSubstrate, addOverlays, addFaults})
            add(all);
        return all;
    }();
    return settings;
}

const std::vector<Setting<AttributeSettings>>& attributeSettings() {
    using S = AttributeSettings;
    static const std::vector<Setting<S>> settings{
        field(&S::kind,
              choice("kind", "How the values are generated",
                     {"uniform", "normal", "walk", "daily", "field", "event", "centred"}, "read from the trace")),
        field(&S::unit, {"unit", "Shown in legends"}),
        field(&S::isStatic, {"static", "Generate one value for each node, which it knows without sensing"}),
        field(&S::resolution, unless({"resolution", "Values are rounded to multiples of this", "", 1e-9, largest},
                                     "exact for a trace, else 0.01 or what fits 2 bytes")),
        field(&S::least, {"min", "Least generated value", "", -largest, largest}),
        field(&S::greatest, {"max", "Greatest generated value", "", -largest, largest}),
        field(&S::mean, unless({"mean", "The level that values vary about", "", -largest, largest}, "half-way")),
        field(&S::deviation,
              unless({"deviation", "Standard deviation of a value, of a walk's step, or of the noise", "", 0, largest},
                     "a sixth of the range for normal and field, else a hundredth")),
        field(&S::amplitude,
              unless({"amplitude", "Height of a daily cycle, or of an event at its centre", "", -largest, largest},
                     "a third of the range")),
        field(&S::day, {"day", "Length of a daily cycle", "s", 0.001, largest}),
        field(&S::length, {"length", "Distance over which a field stays correlated", "m", 0.001, farthest}),
        field(&S::persistence, {"persistence", "Time over which a field stays correlated", "epochs", 1, mostEpochs}),
        field(&S::centre, unless({"centre", "Where an event begins: x, y", "m", -farthest, farthest}, "the middle")),
        field(&S::velocity, {"velocity", "How far an event moves each epoch: x, y", "m", -farthest, farthest}),
        field(&S::radius, {"radius", "Distance at which an event has half its height", "m", 0.001, farthest}),
        field(&S::growth, {"growth", "How much an event's radius grows each epoch", "m", 0, farthest}),
        field(&S::start, {"start", "Epoch at which an event begins", "", -lastEpoch, lastEpoch}),
        field(&S::duration, {"duration", "Time in which an event rises and fades", "epochs", 1, mostEpochs}),
        field(&S::repeat,
              {"repeat", "Time from one start of an event to the next; 0 is once", "epochs", 0, mostEpochs})};
    return settings;
}

const std::vector<Setting<ScriptedEvent>>& eventSettings() {
    using S = ScriptedEvent;
    static const std::vector<Setting<S>> settings{
        field(&S::epoch, {"epoch", "The event takes effect before this epoch's readings", "", -lastEpoch, lastEpoch}),
        field(&S::fail, {"fail", "Nodes that fail, losing all that they hold"}),
        field(&S::recover, {"recover", "Nodes that start again"}),
        field(&S::cut, {"cut", "Links that stop working, both ways"}),
        field(&S::restore, {"restore", "Links that work again"}),
        field(&S::failRegion, {"fail_region", "A disk whose nodes fail: x, y, radius", "m", -farthest, farthest}),
        field(&S::recoverRegion,
              {"recover_region", "A disk whose nodes start again: x, y, radius", "m", -farthest, farthest}),
        field(&S::query, {"query", "A query that starts, in place of any that is running"}),
        field(&S::start,
              {"start", "Start the latest query; if no query event comes before, it does not run until then"}),
        field(&S::stop, {"stop", "Stop the query"}),
        field(&S::attribute, {"attribute", "An attribute whose readings rise and fall back"}),
        field(&S::region,
              {"region", "Where they do: x, y, and the radius at which the rise is half", "m", -farthest, farthest}),
        field(&S::amplitude, {"amplitude", "How far they rise at the centre", "", -largest, largest}),
        field(&S::duration, {"duration", "Time in which they rise and fall back", "epochs", 1, mostEpochs}),
        field(&S::change, {"change", "A static attribute that takes a new value"}),
        field(&S::nodes, {"nodes", "The nodes at which it does"}),
        field(&S::value, {"value", "Its new value", "", -largest, largest})};
    return settings;
}

} // namespace motelens
