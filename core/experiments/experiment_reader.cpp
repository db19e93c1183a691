#include "experiments/experiment_reader.h"

#include "io/files.h"
#include "io/scenario_reader.h"
#include "io/toml_parsing.h"
#include "io/toml_text.h"
#include "model/input_limits.h"
#include "run/heat.h"
#include "strategies/registry.h"

#include <QRegularExpression>

#include <fmt/format.h>
#include <set>

namespace motelens {
namespace {

/// For each kind of study.
const std::array<Names, 3> usualMeasures{{{"transmissions.total", "energy_j", "completeness"},
                                          {"bestroute.stretch", "bestroute.busiest", "frames_a_search"},
                                          {"connected", "working", "frames_a_repair"}}};

/// A value under its dotted key.
struct Entry {
    Names path;
    const toml::node* node;

    std::string key() const { return fmt::format("{}", fmt::join(path, ".")); }
};

bool isRange(const toml::node& node) {
    return node.is_table() && (node.as_table()->contains("from") || node.as_table()->contains("to"));
}

/// In the file's order. A range counts as a value.
std::vector<Entry> entriesOf(const toml::table& table) {
    std::vector<Entry> entries;
    for (const auto& [key, node] : table) {
        for (Entry& entry :
             node.is_table() && !isRange(node) ? entriesOf(*node.as_table()) : std::vector<Entry>{{{}, &node}}) {
            entry.path.emplace(entry.path.begin(), key.str());
            entries.push_back(std::move(entry));
        }
    }
    std::ranges::stable_sort(
        entries, [](const Entry& a, const Entry& b) { return a.node->source().begin < b.node->source().begin; });
    return entries;
}

/// As TOML, with each number in its shortest form.
std::string written(const toml::node& node) {
    Names parts;
    if (const toml::array* array = node.as_array()) {
        std::transform(array->begin(), array->end(), std::back_inserter(parts), written);
        return fmt::format("[{}]", fmt::join(parts, ", "));
    }
    if (const toml::table* table = node.as_table()) {
        for (const auto& [key, value] : *table) {
            const std::string name(key.str());
            const bool bare = !name.empty() && std::ranges::all_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
            parts.push_back(fmt::format("{} = {}", bare ? name : tomlText(name), written(value)));
        }
        return fmt::format("{{ {} }}", fmt::join(parts, ", "));
    }
    if (node.is_integer())
        return std::to_string(node.as_integer()->get());
    if (node.is_number())
        return fmt::format("{}", node.as_floating_point()->get());
    if (node.is_boolean())
        return node.as_boolean()->get() ? "true" : "false";
    return tomlText(node.value_or(std::string()));
}

std::string labelOf(const toml::node& node) {
    return node.is_string() ? node.as_string()->get() : written(node);
}

/// A list's items, or else the one value.
std::vector<const toml::node*> itemsOf(const toml::node& node) {
    if (!node.is_array())
        return {&node};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *node.as_array())
        items.push_back(&item);
    return items;
}

class Reader {
public:
    explicit Reader(Experiment& experiment) : experiment_(experiment) {}

    void read(const toml::table& root) {
        allowOnly(root, {"format", "title", "scenario", "study", "seeds", "measures", "set", "vary", "charts"});
        if (root["format"].value_exact<std::int64_t>() != 1)
            throw InputError({experiment_.path, 1}, root["format"].is_string()
                                                        ? "numbers take no quotes: write format = 1"
                                                        : "an experiment begins with format = 1");
        experiment_.title = text(root, "title");
        experiment_.scenario = text(root, "scenario");
        if (experiment_.scenario.empty())
            fail(root, "the experiment names no scenario; add one, as in scenario = \"grid.toml\"");
        if (const toml::node* study = root.get("study"))
            experiment_.study = static_cast<Study>(indexIn(studyNames, labelOf(*study), "study", *study));
        for (const Entry& entry : entriesUnder(root, "set"))
            experiment_.settings.push_back(setting(entry.key(), written(*entry.node), *entry.node));
        for (const Entry& entry : entriesUnder(root, "vary"))
            addFactor(entry);
        readSeeds(root.get("seeds"));
        if (const toml::node* measures = root.get("measures"))
            measuresIn(*measures);
        if (const toml::node* charts = root.get("charts"))
            std::ranges::for_each(itemsOf(*charts), [&](const toml::node* chart) { addChart(*chart); });
        if (experiment_.measures.empty())
            experiment_.measures = usualMeasures.at(raw(experiment_.study));
    }

private:
    Place placeOf(const toml::node& node) const {
        return {experiment_.path, node.source().begin.line, node.source().begin.column};
    }

    [[noreturn]] void fail(const toml::node& node, std::string cause) const {
        throw InputError(placeOf(node), std::move(cause));
    }

    std::size_t indexIn(const Names& known, std::string_view name, std::string_view what, const toml::node& at) const {
        const auto found = std::ranges::find(known, name);
        if (found == known.end())
            fail(at, fmt::format("unknown {} {}{}", what, inQuotes(name), suggestion(name, known)));
        return static_cast<std::size_t>(found - known.begin());
    }

    void allowOnly(const toml::table& table, const Names& keys) const {
        for (const auto& [key, node] : table)
            indexIn(keys, key.str(), "key", node);
    }

    template <class T>
    T valueOf(const toml::table& table, std::string_view key, std::string_view expectation) const {
        const toml::node* node = table.get(key);
        if (node && !node->is<T>())
            fail(*node, fmt::format("{} should be {}, but is {}", key, expectation, inQuotes(written(*node))));
        return node ? *node->value<T>() : T();
    }

    std::string text(const toml::table& table, std::string_view key) const {
        return valueOf<std::string>(table, key, "text in quotes");
    }

    bool flag(const toml::table& table, std::string_view key) const {
        return valueOf<bool>(table, key, "true or false");
    }

    std::vector<Entry> entriesUnder(const toml::table& table, std::string_view key) const {
        const toml::node* node = table.get(key);
        if (node && !node->is_table())
            fail(*node, fmt::format("{} should be a table of keys and values", key));
        return node ? entriesOf(*node->as_table()) : std::vector<Entry>();
    }

    std::string setting(const std::string& key, const std::string& value, const toml::node& at) {
        if (sameName(key, "seed"))
            fail(at, "the seed is given by the experiment's own key, as in seeds = 10");
        std::string assignment = key + '=' + value;
        std::string strategy;
        try {
            strategy = parseScenario("format = 1", {}, {assignment}).query.strategy;
        } catch (const InputError& error) {
            fail(at, error.cause());
        }
        indexIn(strategyNames(), lowered(strategy), "strategy", at);
        experiment_.places.try_emplace(key, placeOf(at));
        return assignment;
    }

    Numbers range(const std::string& key, const toml::table& table, std::size_t most) const {
        allowOnly(table, {"from", "to", "step", "times"});
        const auto number = [&](std::string_view name, double otherwise) {
            const double value = table.contains(name) ? table[name].value_or(null) : otherwise;
            if (!std::isfinite(value))
                fail(table, fmt::format("the range of {} needs a number for '{}'", key, name));
            return value;
        };
        const double from = number("from", null), to = number("to", null);
        const double step = number("step", 1), times = number("times", 1);
        const bool multiplies = table.contains("times");
        if (multiplies ? table.contains("step") || times <= 1 || from <= 0 : step <= 0)
            fail(table,
                 fmt::format("the range of {} needs either a step above 0, or times above 1 and a start above 0", key));
        if (to < from)
            fail(table, fmt::format("the range of {} is empty: it goes from {} down to {}", key, from, to));
        const double steps =
            std::floor((multiplies ? std::log(to / from) / std::log(times) : (to - from) / step) + 1e-9);
        if (steps >= static_cast<double>(most))
            fail(table, fmt::format("the range of {} has over {} values", key, most));
        Numbers values;
        for (int index = 0; index <= static_cast<int>(steps); ++index) {
            const double value = multiplies ? from * std::pow(times, index) : from + step * index;
            // Three steps of 0.1 should be 0.3 as the user would type it.
            const bool nearZero = !multiplies && std::abs(value) < step * 1e-9;
            values.push_back(nearZero ? 0 : QString::number(value, 'g', 14).toDouble());
        }
        return values;
    }

    Level caseOf(const std::string& factor, const toml::table& table) {
        const toml::node* label = table.get("label");
        if (!label)
            fail(table, fmt::format("each case of {} needs a label, as in label = \"small\"", factor));
        Level level{labelOf(*label), label->is_number() ? label->value_or(null) : null};
        for (const Entry& entry : entriesOf(table)) {
            if (entry.node != label)
                level.settings.push_back(setting(entry.key(), written(*entry.node), *entry.node));
        }
        return level;
    }

    void addFactor(const Entry& entry) {
        const toml::node& node = *entry.node;
        Factor factor{entry.key(), {}, entry.path, written(node)};
        if (isRange(node)) {
            for (const double value : range(factor.name, *node.as_table(), mostPoints))
                factor.levels.push_back({valueText(value), value, {setting(factor.name, valueText(value), node)}});
        } else {
            for (const toml::node* item : itemsOf(node))
                factor.levels.push_back(item->is_table() ? caseOf(factor.name, *item->as_table())
                                                         : Level{labelOf(*item),
                                                                 item->is_number() ? item->value_or(null) : null,
                                                                 {setting(factor.name, written(*item), *item)}});
        }
        if (factor.levels.empty())
            fail(node, fmt::format("the list of values for {} is empty", factor.name));
        std::set<std::string> labels, keys;
        for (const Level& level : factor.levels) {
            if (!labels.insert(level.label).second)
                fail(node, fmt::format("{} has the value {} twice", factor.name, inQuotes(level.label)));
            for (const std::string& assignment : level.settings)
                keys.insert(lowered(assignment.substr(0, assignment.find('='))));
        }
        for (const std::string& key : keys) {
            if (!variedKeys_.insert(key).second)
                fail(node, fmt::format("{} is varied twice", key));
        }
        factorNames_.push_back(factor.name);
        experiment_.factors.push_back(std::move(factor));
        if (experiment_.pointCount() > mostPoints)
            fail(node, fmt::format("the settings make over {} combinations", mostPoints));
    }

    void readSeeds(const toml::node* node) {
        constexpr double greatestSeed = 1e14;
        if (!node) {
            experiment_.seeds = {1, 2, 3, 4, 5};
            return;
        }
        const std::size_t most = mostRuns / experiment_.pointCount();
        Numbers seeds;
        if (isRange(*node)) {
            seeds = range("seeds", *node->as_table(), most);
        } else if (node->is_array()) {
            for (const toml::node* item : itemsOf(*node))
                seeds.push_back(item->value_or(null));
        }
        const std::int64_t count = node->value_exact<std::int64_t>().value_or(0);
        if (std::cmp_greater(count, most) || seeds.size() > most)
            fail(*node, fmt::format("the experiment has over {} runs", mostRuns));
        for (std::int64_t seed = 1; seed <= count; ++seed)
            seeds.push_back(static_cast<double>(seed));
        const auto isSeed = [&](double seed) { return seed >= 0 && seed <= greatestSeed && seed == std::floor(seed); };
        if (seeds.empty() || !std::ranges::all_of(seeds, isSeed) ||
            std::set(seeds.begin(), seeds.end()).size() < seeds.size())
            fail(*node, "seeds should be a count of 1 or more, or a list or range of different whole numbers from 0");
        for (const double seed : seeds)
            experiment_.seeds.push_back(static_cast<std::int64_t>(seed));
    }

    std::vector<std::size_t> measuresIn(const toml::node& node) {
        std::vector<std::size_t> indices;
        for (const toml::node* item : itemsOf(node)) {
            const std::string measure = item->value_exact<std::string>().value_or("");
            if (std::ranges::count(termsOf(measure), "") > 0)
                fail(*item, "a measure should be a key of summary.json in quotes, such as \"transmissions.total\"");
            if (std::ranges::count(experiment_.measures, measure) == 0)
                experiment_.measures.push_back(measure);
            experiment_.places.try_emplace(measure, placeOf(*item));
            indices.push_back(indexIn(experiment_.measures, measure, "measure", *item));
        }
        return indices;
    }

    std::size_t factorNamed(const std::string& name, const toml::node& at) const {
        if (factorNames_.empty())
            fail(at, fmt::format("{} is not varied; add it under [vary]", inQuotes(name)));
        return indexIn(factorNames_, name, "varied setting", at);
    }

    LevelChoice levelNamed(std::size_t factor, const std::string& label, const toml::node& at) const {
        Names labels;
        std::ranges::transform(experiment_.factors[factor].levels, std::back_inserter(labels), &Level::label);
        return {factor, indexIn(labels, label, "value", at)};
    }

    std::pair<LevelChoice, std::size_t> otherMeasure(const Entry& entry, const ChartPlan& chart) {
        if (entry.path.size() < 2 || !entry.node->is_string() || chart.measures.size() != 1)
            fail(*entry.node, "y_for replaces a chart's one measure, as in { query.strategy.naive = \"retries\" }");
        const Entry factor{{entry.path.begin(), entry.path.end() - 1}, entry.node};
        return {levelNamed(factorNamed(factor.key(), *entry.node), entry.path.back(), *entry.node),
                measuresIn(*entry.node).front()};
    }

    std::vector<LevelChoice> levelsUnder(const toml::table& chart, std::string_view key) const {
        std::vector<LevelChoice> choices;
        for (const Entry& entry : entriesUnder(chart, key)) {
            const std::size_t factor = factorNamed(entry.key(), *entry.node);
            for (const toml::node* item : itemsOf(*entry.node))
                choices.push_back(levelNamed(factor, labelOf(*item), *item));
        }
        return choices;
    }

    void readNodeChart(const toml::table& table, ChartPlan& chart) {
        const std::string& kind = ChartPlan::kindNames[raw(chart.kind)];
        if (experiment_.study != Study::Simulation)
            fail(table, fmt::format("a {} chart needs study = \"simulation\"", kind));
        if (table.contains("x") || table.contains("saving_over"))
            fail(table, fmt::format("a {} chart takes no x or saving_over: it shows the nodes", kind));
        if (chart.kind == ChartPlan::Kind::Heatmap && (chart.logX || chart.logY))
            fail(table, "a heatmap has no log axes");
        Measure measure = Measure::Sent;
        if (const toml::node* y = table.get("y"))
            measure = static_cast<Measure>(
                1 + indexIn(Names(measureNames.begin() + 1, measureNames.end()), labelOf(*y), "figure of a node", *y));
        std::vector<Measure>& measures = experiment_.nodeMeasures;
        chart.nodeMeasure = static_cast<std::size_t>(std::ranges::find(measures, measure) - measures.begin());
        if (chart.nodeMeasure == measures.size())
            measures.push_back(measure);
    }

    void readAxes(const toml::table& table, ChartPlan& chart) {
        using enum ChartPlan::Kind;
        const toml::node *x = table.get("x"), *y = table.get("y");
        if (ChartPlan::isOfNodes(chart.kind))
            return readNodeChart(table, chart);
        if (y)
            chart.measures = measuresIn(*y);
        if (chart.measures.empty())
            fail(table, "the chart needs a measure, as in y = \"transmissions.total\"");
        if (text(table, "x").empty() && (chart.kind == Lines || chart.kind == Scatter))
            fail(table, chart.kind == Lines ? "a line chart needs a varied setting, as in x = \"radio.loss\""
                                            : "a scatter chart needs a second measure, as in x = \"energy_j\"");
        if (x)
            chart.x = chart.kind == Scatter ? measuresIn(*x).front() : factorNamed(text(table, "x"), *x);
        if (chart.logX && chart.kind != Scatter && (chart.kind != Lines || !experiment_.factors[*chart.x].isNumeric()))
            fail(*table.get("log_x"), "log_x needs numbers along x, in a line, scatter or load chart");
        if (chart.logY && chart.kind == Stacked)
            fail(*table.get("log_y"), "stacked bars cannot be on a log axis; use kind = \"bars\"");
    }

    void addChart(const toml::node& node) {
        if (!node.is_table())
            fail(node, "charts should be a list of tables, each under [[charts]]");
        const toml::table& table = *node.as_table();
        allowOnly(table, {"name", "kind", "x", "y", "y_for", "only", "saving_over", "title", "x_title", "y_title",
                          "legend", "log_x", "log_y", "band"});
        ChartPlan chart{.name = table.contains("name") ? text(table, "name")
                                                       : fmt::format("chart-{}", experiment_.charts.size() + 1),
                        .only = levelsUnder(table, "only"),
                        .title = text(table, "title"),
                        .xTitle = text(table, "x_title"),
                        .yTitle = text(table, "y_title"),
                        .logX = flag(table, "log_x"),
                        .logY = flag(table, "log_y"),
                        .band = flag(table, "band")};
        if (!QRegularExpression(R"(\A\w[\w.-]{0,99}\z)").match(qt(chart.name)).hasMatch())
            fail(node, "a chart's name is that of its files: use letters, digits, dots, hyphens and underscores");
        if (std::ranges::count(experiment_.charts, chart.name, &ChartPlan::name) > 0)
            fail(node, fmt::format("two charts are named {}", inQuotes(chart.name)));
        if (const toml::node* kind = table.get("kind"))
            chart.kind = static_cast<ChartPlan::Kind>(indexIn(ChartPlan::kindNames, labelOf(*kind), "kind", *kind));
        readAxes(table, chart);
        for (const Entry& entry : entriesUnder(table, "y_for"))
            chart.otherMeasures.push_back(otherMeasure(entry, chart));
        if (const toml::node* saving = table.get("saving_over")) {
            const std::vector<LevelChoice> baseline = levelsUnder(table, "saving_over");
            if (baseline.size() != 1)
                fail(*saving,
                     "saving_over takes one value of one varied setting, as in { query.strategy = \"naive\" }");
            chart.baseline = baseline.front();
        }
        for (const Entry& entry : entriesUnder(table, "legend"))
            chart.legend[entry.key()] = labelOf(*entry.node);
        experiment_.charts.push_back(std::move(chart));
    }

    Experiment& experiment_;
    Names factorNames_;
    std::set<std::string> variedKeys_;
};

} // namespace

Experiment parseExperiment(const std::string& text, const std::string& path) {
    Experiment experiment{path, text};
    Reader(experiment).read(parseToml(text, path, true));
    return experiment;
}

Experiment withSeeds(const Experiment& experiment, std::int64_t count) {
    TomlText text(experiment.text);
    text.remove({"seeds"});
    text.set({"seeds"}, std::to_string(count));
    return parseExperiment(text.text(), experiment.path);
}

Experiment readExperiment(const std::string& path) {
    return parseExperiment(readText(path, limits::scenarioBytes), path);
}

} // namespace motelens
