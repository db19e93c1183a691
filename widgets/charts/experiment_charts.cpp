#include "widgets/charts/experiment_charts.h"

#include "experiments/statistics.h"
#include "experiments/sweep_folder.h"
#include "io/files.h"
#include "model/settings.h"
#include "run/heat.h"

#include <fmt/format.h>
#include <numeric>

namespace motelens {
namespace {

using Kind = ChartPlan::Kind;

std::string titleOf(const Factor& factor) {
    if (factor.name == "query.strategy")
        return "Strategy";
    const auto setting = std::ranges::find(scenarioSettings(), factor.name, &SettingInfo::key);
    return setting == scenarioSettings().end() || setting->unit.empty()
               ? factor.name
               : fmt::format("{} ({})", factor.name, setting->unit);
}

/// What an axis calls the usual measures.
std::string titleOf(const std::string& measure) {
    static const std::map<std::string, std::string> titles{
        {"transmissions.total", "Transmissions (frames)"},
        {"max_node_transmissions", "Sent by the busiest node (frames)"},
        {"energy_j", "Energy (J)"},
        {"completeness", "Share of the rows delivered"},
        {"delay_epochs.mean", "Mean delay (epochs)"},
        {"delay_epochs.max", "Longest delay (epochs)"},
        {"lifetime_days", "Lifetime (days)"}};
    const auto found = titles.find(measure);
    return found == titles.end() ? measure : found->second;
}

class Charter {
public:
    Charter(const Findings& findings, const ChartPlan& plan)
        : findings_(findings), experiment_(*findings.experiment), plan_(plan) {
        if (plan.kind != Kind::Scatter)
            along_ = plan.x;
        for (std::size_t point = 0; point < experiment_.pointCount(); ++point) {
            if (isShown(point))
                points_.push_back(point);
        }
        for (std::size_t factor = 0; factor < experiment_.factors.size(); ++factor) {
            const auto differs = [&](std::size_t point) {
                return experiment_.levelAt(point, factor) != experiment_.levelAt(points_.front(), factor);
            };
            if (factor != along_ && std::ranges::any_of(points_, differs))
                splitters_.push_back(factor);
        }
    }

    ChartData chart() {
        data_ = {.title = plan_.title,
                 .patterned = true,
                 .band = plan_.band,
                 .logPositions = plan_.logX,
                 .logValues = plan_.logY};
        if (plan_.kind == Kind::Load)
            rankLoads();
        else if (plan_.kind == Kind::Heatmap)
            mapNodes();
        else if (plan_.kind == Kind::Scatter)
            scatterRuns();
        else if (plan_.kind == Kind::Stacked || !along_)
            compareMeasures();
        else
            followFactor();
        if (!plan_.xTitle.empty())
            data_.categoryTitle = plan_.xTitle;
        data_.valueTitle = plan_.yTitle.empty() ? valueTitle() : plan_.yTitle;
        return std::move(data_);
    }

private:
    bool isShown(std::size_t point) const {
        const auto has = [&](LevelChoice choice) { return experiment_.levelAt(point, choice.factor) == choice.level; };
        const auto allowed = [&](LevelChoice limit) {
            return std::ranges::any_of(plan_.only,
                                       [&](LevelChoice each) { return each.factor == limit.factor && has(each); });
        };
        return std::ranges::all_of(plan_.only, allowed) && !(plan_.baseline && has(*plan_.baseline));
    }

    std::string renamed(const std::string& name) const {
        const auto found = plan_.legend.find(name);
        return found == plan_.legend.end() ? name : found->second;
    }

    std::string axisTitle(const std::string& measure) const {
        return plan_.legend.contains(measure) ? renamed(measure) : titleOf(measure);
    }

    std::string valueTitle() const {
        if (ChartPlan::isOfNodes(plan_.kind))
            return heatTitle(experiment_.nodeMeasures[plan_.nodeMeasure]);
        const std::string& first = experiment_.measures[plan_.measures.front()];
        if (plan_.baseline)
            return plan_.measures.size() == 1 ? "Saving in " + renamed(first) : "Saving";
        return plan_.measures.size() == 1 ? axisTitle(first) : "Value";
    }

    /// The levels that set a point apart. A bare number or truth value would say nothing, so it gets its key, unless an
    /// axis's title has that.
    std::string nameOf(std::size_t point, const std::vector<std::size_t>& factors, bool onAxis,
                       const std::string& measure = {}) const {
        Names parts;
        for (const std::size_t factor : factors) {
            const std::string& label = experiment_.labelAt(point, factor);
            const bool bare = experiment_.factors[factor].isNumeric() || label == "true" || label == "false";
            parts.push_back(bare && !onAxis && !plan_.legend.contains(label)
                                ? experiment_.factors[factor].name + " = " + label
                                : renamed(label));
        }
        if (!measure.empty())
            parts.push_back(renamed(measure));
        return renamed(fmt::format("{}", fmt::join(parts, ", ")));
    }

    /// The series for the levels of some factors at a point, and for a measure.
    ChartData::Series& seriesOf(std::size_t point, const std::vector<std::size_t>& factors, std::size_t measure) {
        std::vector<std::size_t> key{measure};
        for (const std::size_t factor : factors)
            key.push_back(experiment_.levelAt(point, factor));
        const auto [place, isNew] = seriesPlaces_.try_emplace(key, data_.series.size());
        if (isNew)
            data_.series.push_back(
                {nameOf(point, factors, false, plan_.measures.size() > 1 ? experiment_.measures[measure] : "")});
        return data_.series[place->second];
    }

    Numbers sample(std::size_t point, std::size_t measure) const {
        for (const auto& [choice, other] : plan_.otherMeasures)
            measure = experiment_.levelAt(point, choice.factor) == choice.level ? other : measure;
        Numbers values = findings_.sample(point, measure);
        if (plan_.baseline)
            std::ranges::transform(values, findings_.sample(experiment_.withLevel(point, *plan_.baseline), measure),
                                   values.begin(),
                                   [](double own, double other) { return other == 0 ? null : 1 - own / other; });
        return values;
    }

    /// Adds the sample's mean or box, which opens the run that is nearest to it.
    void addSample(ChartData::Series& series, std::size_t point, const Numbers& values) const {
        if (plan_.kind == Kind::Boxes) {
            series.values.push_back(series.boxes.emplace_back(quartiles(values))[2]);
        } else {
            const Estimate found = estimate(values);
            series.values.push_back(found.mean);
            series.margins.push_back(found.margin);
        }
        const auto nearest = std::ranges::min_element(values, {}, [&](double value) {
            return isNull(value) ? std::numeric_limits<double>::infinity() : std::abs(value - series.values.back());
        });
        series.runs.push_back(point * values.size() + static_cast<std::size_t>(nearest - values.begin()));
    }

    ChartData::Kind barKind() const {
        return plan_.kind == Kind::Boxes     ? ChartData::Kind::Boxes
               : plan_.kind == Kind::Stacked ? ChartData::Kind::StackedBars
                                             : ChartData::Kind::GroupedBars;
    }

    /// One factor along x.
    void followFactor() {
        const Factor& factor = experiment_.factors[*along_];
        const bool numeric = plan_.kind == Kind::Lines && factor.isNumeric();
        data_.kind = plan_.kind == Kind::Lines ? ChartData::Kind::Lines : barKind();
        data_.categoryTitle = titleOf(factor);
        const auto placeOf = [&](std::size_t point) {
            const std::size_t level = experiment_.levelAt(point, *along_);
            return numeric ? factor.levels[level].number : static_cast<double>(level);
        };
        std::ranges::stable_sort(points_, {}, placeOf);
        double last = null;
        for (const std::size_t point : points_) {
            if (!numeric && std::exchange(last, placeOf(point)) != placeOf(point))
                data_.categories.push_back(renamed(experiment_.labelAt(point, *along_)));
            for (const std::size_t measure : plan_.measures) {
                ChartData::Series& series = seriesOf(point, splitters_, measure);
                if (plan_.kind == Kind::Lines)
                    series.positions.push_back(numeric ? placeOf(point) : static_cast<double>(series.values.size()));
                addSample(series, point, sample(point, measure));
            }
        }
    }

    /// A category for each point, and a series for each measure.
    void compareMeasures() {
        data_.kind = barKind();
        std::vector<std::size_t> factors = splitters_;
        if (along_) {
            factors.insert(factors.begin(), *along_);
            std::ranges::stable_sort(points_, {},
                                     [&](std::size_t point) { return experiment_.levelAt(point, *along_); });
        }
        for (const std::size_t factor : factors)
            data_.categoryTitle += (data_.categoryTitle.empty() ? "" : ", ") + titleOf(experiment_.factors[factor]);
        for (const std::size_t point : points_) {
            data_.categories.push_back(nameOf(point, factors, true));
            for (const std::size_t measure : plan_.measures)
                addSample(seriesOf(point, {}, measure), point, sample(point, measure));
        }
    }

    void scatterRuns() {
        data_.kind = ChartData::Kind::Scatter;
        data_.categoryTitle = axisTitle(experiment_.measures[*plan_.x]);
        for (const std::size_t point : points_) {
            for (const std::size_t measure : plan_.measures) {
                ChartData::Series& series = seriesOf(point, splitters_, measure);
                std::ranges::copy(findings_.sample(point, *plan_.x), std::back_inserter(series.positions));
                std::ranges::copy(sample(point, measure), std::back_inserter(series.values));
                for (std::size_t seed = 0; seed < experiment_.seeds.size(); ++seed)
                    series.runs.push_back(point * experiment_.seeds.size() + seed);
            }
        }
    }

    /// For each seed; null where the run has not ended well.
    std::vector<const NodeFigures*> nodesAt(std::size_t point) const {
        std::vector<const NodeFigures*> figures;
        for (const RunOutcome& run :
             std::span(findings_.runs).subspan(point * experiment_.seeds.size(), experiment_.seeds.size()))
            figures.push_back(run.nodes.empty() ? nullptr : &run.nodes[plan_.nodeMeasure]);
        return figures;
    }

    /// Adds a sample over the seeds for each place in one of the lists.
    void addPlaces(ChartData::Series& series, std::size_t point, const std::vector<const NodeFigures*>& runs,
                   Numbers NodeFigures::*list) const {
        for (std::size_t place = 0;; ++place) {
            const auto reaches = [&](const NodeFigures* run) { return run && place < (run->*list).size(); };
            if (std::ranges::none_of(runs, reaches))
                return;
            Numbers values;
            for (const NodeFigures* run : runs)
                values.push_back(reaches(run) ? (run->*list)[place] : null);
            addSample(series, point, values);
        }
    }

    void rankLoads() {
        data_.kind = ChartData::Kind::Lines;
        data_.categoryTitle = "Node, busiest first";
        data_.band = true;
        for (const std::size_t point : points_) {
            ChartData::Series& series = seriesOf(point, splitters_, 0);
            addPlaces(series, point, nodesAt(point), &NodeFigures::ranked);
            series.positions.resize(series.values.size());
            std::iota(series.positions.begin(), series.positions.end(), 1.0);
        }
    }

    void mapNodes() {
        data_.kind = ChartData::Kind::Heatmap;
        data_.categoryTitle = "The network from above; a cell shows its highest node";
        for (const std::size_t point : points_) {
            ChartData::Series& series = seriesOf(point, splitters_, 0);
            const std::vector<const NodeFigures*> runs = nodesAt(point);
            if (const auto done = std::ranges::find_if(runs, std::identity()); done != runs.end())
                series.columns = (*done)->columns;
            addPlaces(series, point, runs, &NodeFigures::cells);
        }
    }

    const Findings& findings_;
    const Experiment& experiment_;
    const ChartPlan& plan_;
    std::optional<std::size_t> along_;
    std::vector<std::size_t> points_;
    /// The factors that tell series apart.
    std::vector<std::size_t> splitters_;
    std::map<std::vector<std::size_t>, std::size_t> seriesPlaces_;
    ChartData data_;
};

} // namespace

ChartData chartOf(const Findings& findings, const ChartPlan& plan) {
    return Charter(findings, plan).chart();
}

void writeCharts(const Findings& findings, const std::string& folder, const PictureFormat& format) {
    for (const ChartPlan& plan : findings.experiment->charts) {
        makeFolder(folder + "/charts");
        const ChartData data = chartOf(findings, plan);
        for (const std::string& path : chartPaths(folder, plan))
            exportChart(path, data, format);
    }
}

} // namespace motelens
