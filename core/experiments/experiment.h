#pragma once

#include "model/scenario.h"
#include "model/value.h"

namespace motelens {

enum class Measure : std::uint8_t;

inline constexpr std::size_t mostRuns = 10'000'000;
inline constexpr std::size_t mostPoints = 100'000;

/// One of the values that a factor takes.
struct Level {
    std::string label;
    /// NULL unless the label is a number.
    Value number = null;
    /// Each is `KEY=VALUE`, as `--set` takes it.
    Names settings;
};

/// What an experiment varies: one setting, or a list of cases that each give several.
struct Factor {
    std::string name;
    std::vector<Level> levels;
    /// Its key in the file, and its levels as TOML.
    Names path;
    std::string written;

    bool isNumeric() const;
};

/// A level of a factor, both by index.
struct LevelChoice {
    std::size_t factor = 0;
    std::size_t level = 0;
};

struct ChartPlan {
    enum class Kind : std::uint8_t { Lines, Bars, Stacked, Scatter, Boxes, Load, Heatmap };
    static inline const Names kindNames{"lines", "bars", "stacked", "scatter", "boxes", "load", "heatmap"};

    /// Of its files.
    std::string name;
    Kind kind = Kind::Lines;
    /// A factor's index or, for a scatter chart, a measure's.
    std::optional<std::size_t> x;
    std::vector<std::size_t> measures;
    /// For a chart of nodes: what it shows of each, as an index into the experiment's `nodeMeasures`.
    std::size_t nodeMeasure = 0;
    /// Points with one of these levels chart another measure.
    std::vector<std::pair<LevelChoice, std::size_t>> otherMeasures;
    /// The factors that are named here are limited to these levels.
    std::vector<LevelChoice> only;
    /// Charts what each run saves over the one with this level and the same seed.
    std::optional<LevelChoice> baseline;
    std::string title;
    std::string xTitle;
    std::string yTitle;
    std::map<std::string, std::string> legend;
    bool logX = false;
    bool logY = false;
    bool band = false;

    static bool isOfNodes(Kind kind) { return kind == Kind::Load || kind == Kind::Heatmap; }
};

/// What a run does with its scenario: simulates it, or measures the substrate's routes or their repair on its network.
enum class Study : std::uint8_t { Simulation, Routes, Repair };
inline const Names studyNames{"simulation", "routes", "repair"};

/// A point is a level of each factor, and a run is a point with a seed. Both are numbered from 0; seeds change fastest,
/// and then the last factor.
struct Experiment {
    std::string path;
    std::string text;
    std::string title;
    /// As written, which is relative to `path`.
    std::string scenario;
    Study study = Study::Simulation;
    Names settings;
    std::vector<Factor> factors;
    std::vector<std::int64_t> seeds;
    /// Those that the file lists, then any others that its charts use.
    Names measures;
    /// What its charts show of each node.
    std::vector<Measure> nodeMeasures;
    std::vector<ChartPlan> charts;
    /// Where each measure and each setting's key was first written.
    std::map<std::string, Place> places;

    std::size_t pointCount() const;
    std::size_t runCount() const { return pointCount() * seeds.size(); }
    std::size_t pointOf(std::size_t run) const { return run / seeds.size(); }
    std::int64_t seedOf(std::size_t run) const { return seeds[run % seeds.size()]; }
    std::size_t levelAt(std::size_t point, std::size_t factor) const;
    const std::string& labelAt(std::size_t point, std::size_t factor) const;
    std::size_t withLevel(std::size_t point, LevelChoice choice) const;
    Names settingsAt(std::size_t point) const;
    /// "radio.loss = 0.1, seed 3".
    std::string describeRun(std::size_t run) const;
};

/// The keys of summary.json that a measure adds up.
Names termsOf(const std::string& measure);

} // namespace motelens
