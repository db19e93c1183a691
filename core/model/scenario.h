#pragma once

#include "model/error.h"
#include "model/ids.h"
#include "model/schema.h"
#include "model/units.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

/// A scenario as its file states it. settings.cpp gives each field's key, range and meaning.
namespace motelens {

enum class TopologyKind { Grid, Random, Line, Clusters };
enum class RadioModel { Ideal, Csma };
enum class Propagation { Disk, LogDistance };
enum class Platform { Mica2, MicaZ, TelosB };
enum class TpsjRules { Naive, Delay, Union };
enum class DecimalMark { Point, Comma };
enum class DateOrder { DayFirst, MonthFirst };
enum class Generator { Uniform, Normal, Walk, Daily, Field, Event, Centred };
enum class SinkPlace { Centre, Corner };
enum class JoinPoint { Nearer, First, Second, Sink };
enum class RouteRepair { None, Tree, L1, L2, Ring };
enum class RangeSummary { Interval, Histogram };
enum class SlotTiming { Radio, Snee };
enum class OverlayMode { Paper, Joint, Replan };
enum class Objective { Frames, Busiest, Lifetime };
enum class PlanKind { Collect, Filter, Band, Points };
enum class Idea {
    Nothing,
    Hold,
    Dense,
    Tighten,
    Filter,
    Band,
    Points,
    Multicast,
    Broadcast,
    Loosen,
    Aim,
    InPlace,
    Shape,
    Trunk,
    Lean
};

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;
using NodeIds = std::vector<NodeId>;
using NodePairs = std::vector<std::pair<NodeId, NodeId>>;

struct TopologySettings {
    std::optional<TopologyKind> kind;
    std::int64_t rows = 8;
    std::int64_t columns = 8;
    Metres spacing{6.096};
    std::int64_t nodes = 100;
    double degree = 8;
    std::int64_t clusters = 4;
    std::string file;
    std::string links;
    std::string nodeTable;
    std::string linkTable;
    NodePairs removed;
    NodePairs added;
    std::optional<NodeId> sink;
    std::optional<SinkPlace> sinkAt;
    bool shuffle = false;

    bool operator==(const TopologySettings&) const = default;
};

struct RadioSettings {
    RadioModel model = RadioModel::Ideal;
    Metres range{15.24};
    double loss = 0;
    std::int64_t payload = 28;
    bool merge = true;
    std::int64_t retries = 3;
    std::int64_t queue = 32;
    Propagation propagation = Propagation::Disk;
    Decibels power{0};
    Decibels referenceLoss{55};
    double exponent = 3.5;
    Decibels shadowing{4};
    Decibels noiseFloor{-98};
};

struct TreeSettings {
    bool repair = true;
    Epochs heartbeat{10};
    std::int64_t buffer = 256;
};

struct MoteSettings {
    std::optional<Platform> platform;
    std::optional<std::int64_t> memory;
    Joules battery{21'600};
    double dutyCycle = 0.01;
    /// Each of these replaces what the platform's currents would give.
    std::optional<double> sleepMilliamps;
    std::optional<Joules> sendEnergy;
    std::optional<Joules> receiveEnergy;
    std::optional<Joules> sampleEnergy;
};

struct DataSettings {
    std::string file;
    std::string table;
    Names columns;
    std::optional<DecimalMark> decimal;
    std::optional<DateOrder> dates;

    bool hasTrace() const { return !file.empty() || !table.empty(); }
};

struct FloorPlanSettings {
    std::string file;
    Metres x;
    Metres y;
    Metres width{50};

    bool operator==(const FloorPlanSettings&) const = default;
};

/// How one attribute is generated, or how a trace's attribute is rounded.
struct AttributeSettings {
    std::string name;
    std::optional<Generator> kind;
    std::string unit;
    std::optional<double> resolution;
    double least = 0;
    double greatest = 100;
    std::optional<double> mean;
    std::optional<double> deviation;
    std::optional<double> amplitude;
    Seconds day{86'400};
    Metres length{20};
    Epochs persistence{50};
    Numbers centre;
    Numbers velocity;
    Metres radius{10};
    Metres growth{0};
    Epoch start{10};
    Epochs duration{20};
    Epochs repeat{0};
    bool isStatic = false;
};

/// The TPSJ paper's experimental readings.
struct WorkloadSettings {
    std::optional<double> selection;
    double arrival = 0.3;
    Numbers join{0.4};
    std::int64_t spread = 0;
};

struct QuerySettings {
    std::string text = "SELECT * FROM sensors";
    std::string strategy = "auto";
    Epochs deadline{0};
};

struct AutoSettings {
    Objective objective = Objective::Frames;
    std::optional<PlanKind> plan;
    Idea without = Idea::Nothing;
    bool lend = false;

    bool uses(Idea idea) const { return idea != without; }
};

struct TpsjSettings {
    TpsjRules rules = TpsjRules::Union;
    bool once = false;
    std::optional<Epochs> table;
};

struct SubstrateSettings {
    std::int64_t trees = 3;
    std::int64_t bloomBits = 128;
    std::int64_t bloomHashes = 2;
    RangeSummary ranges = RangeSummary::Interval;
    std::int64_t boxes = 3;
    bool shortcut = true;
    bool multicast = true;
    bool detours = true;
    bool multipath = false;
    RouteRepair repair = RouteRepair::Ring;
    std::int64_t repairBuffer = 64;
    JoinPoint joinAt = JoinPoint::Nearer;
};

struct SneeSettings {
    SlotTiming timing = SlotTiming::Radio;
    std::optional<std::int64_t> codeBytes;
};

struct OverlaySettings {
    std::int64_t k = 0;
    OverlayMode mode = OverlayMode::Joint;
    /// Each pair is a source and a node that can sense in its place.
    NodePairs equipotent;
    bool plant = false;
};

/// A run to the network's death.
struct LifetimeSettings {
    bool run = false;
    bool skip = true;
    std::int64_t failures = 0;
};

/// Failures drawn at random. Rates are chances an epoch.
struct FaultSettings {
    double nodeRate = 0;
    double linkRate = 0;
    double regionRate = 0;
    Metres regionRadius{10};
    Epochs downtime{10};
    std::optional<Epoch> until;

    bool any() const { return nodeRate > 0 || linkRate > 0 || regionRate > 0; }
};

struct ScriptedEvent {
    Epoch epoch;
    NodeIds fail;
    NodeIds recover;
    NodePairs cut;
    NodePairs restore;
    Numbers failRegion;
    Numbers recoverRegion;
    std::string query;
    bool start = false;
    bool stop = false;
    std::string attribute;
    Numbers region;
    double amplitude = 0;
    Epochs duration{20};

    std::string change;
    NodeIds nodes;
    double value = 0;

    bool operator==(const ScriptedEvent&) const = default;
};

struct Scenario {
    std::int64_t format = 1;
    std::string title;
    std::string description;
    std::int64_t seed = 1;
    std::optional<Epochs> epochs;
    Seconds period{1};
    TopologySettings topology;
    FloorPlanSettings floorPlan;
    RadioSettings radio;
    TreeSettings tree;
    MoteSettings mote;
    DataSettings data;
    std::vector<AttributeSettings> attributes;
    WorkloadSettings workload;
    std::vector<TableSettings> tables;
    std::vector<Constant> constants;
    QuerySettings query;
    AutoSettings planner;
    TpsjSettings tpsj;
    SubstrateSettings substrate;
    SneeSettings snee;
    OverlaySettings overlay;
    LifetimeSettings lifetime;
    FaultSettings faults;
    std::vector<ScriptedEvent> events;

    /// The file that it came from, which relative paths start at.
    std::string path;
    /// Where each key was given, by its dotted name; events are `events.0`, `events.1` and so on.
    std::map<std::string, Place, std::less<>> places;

    /// Where the key was given, or else the nearest table around it, or else the file.
    Place placeOf(std::string_view key) const;
    [[noreturn]] void reject(std::string_view key, std::string cause) const;
};

} // namespace motelens
