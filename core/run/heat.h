#pragma once

#include "run/history.h"

namespace motelens {

enum class Measure : std::uint8_t { None, Sent, Received, Dropped, Missed, Energy, Battery, Depth, Paths, Sensor };
/// What `render --heat` calls each, short of a sensor, which goes by its own name.
inline constexpr std::array<std::string_view, 9> measureNames{"none",   "sent",    "received", "dropped", "missed",
                                                              "energy", "battery", "depth",    "paths"};
inline constexpr std::array<std::string_view, 9> measureTitles{
    "None",        "Frames sent",  "Frames received",   "Messages dropped", "Frames missed",
    "Energy used", "Battery left", "Depth in the tree", "Join paths"};

struct HeatChoice {
    Measure measure = Measure::Sent;
    std::string sensor;
    /// The whole run so far if not given.
    std::optional<Epochs> last;
    bool surface = false;
};

/// Values between the nodes, on a grid whose first row is the lowest. NaN is far from any node.
struct Surface {
    Extent extent;
    int columns = 0;
    int rows = 0;
    std::vector<float> values;
};

struct Heat {
    /// Empty for no heatmap; NaN for a node with no value.
    PerNode<float> values;
    float least = 0;
    float greatest = 0;
    std::string title;
    /// Whether it is a difference, whose scale has zero in the middle.
    bool diverging = false;
    std::optional<Surface> surface;
};

/// With its unit. This and `heatOfNodes` are for the measures between `None` and `Sensor`.
std::string heatTitle(Measure measure);
/// Totals are since `before`, if that is given.
PerNode<Value> heatOfNodes(Measure measure, const Simulation& now, const Simulation* before = nullptr);

/// Works out heatmaps for the moment that a history is at. Going forwards, it only does the new epochs' work.
class HeatMeter {
public:
    Heat measure(History& history, const HeatChoice& choice);

private:
    const Simulation* simulationBefore(History& history, Epoch epoch);
    void averageSensor(const Deployment& deployment, ColumnIndex column, Epoch from, Epoch to, PerNode<float>& values);

    /// Follows the history, as many epochs behind as the heatmap looks back.
    std::optional<Simulation> trailing_;

    struct SensorSums {
        ColumnIndex column{};
        Epoch from;
        Epoch end;
        PerNode<double> sums;
        PerNode<std::int64_t> counts;
        EpochReadings readings;
    };
    std::optional<SensorSums> sensor_;
};

/// Sets its least and greatest from its values.
void setRange(Heat& heat, bool fromZero);
/// The first minus the second.
Heat difference(const Heat& a, const Heat& b, const Nodes& nodes);

Surface interpolate(const Nodes& nodes, const PerNode<float>& values);

} // namespace motelens
