#include "model/deployment.h"

#include "model/input_limits.h"

#include <fmt/format.h>
#include <utility>

namespace motelens {

NodeIndex namedNode(const Scenario& scenario, std::string_view key, const Nodes& nodes, NodeId id) {
    const auto node = nodes.find(id);
    if (!node)
        scenario.reject(key, fmt::format("there is no node {}; the network's ids lie between {} and {}", raw(id),
                                         raw(nodes.ids.front()), raw(nodes.ids.back())));
    return *node;
}

Deployment::Deployment(const Scenario& scenario, std::shared_ptr<const Topology> topology,
                       std::shared_ptr<const Trace> trace)
    : topology_(std::move(topology)), trace_(std::move(trace)) {
    setCalendar(scenario);
    addNodeColumns();
    generated_ = generatedAttributes(scenario, topology_->nodes, firstEpoch());
    addStaticColumns(scenario);
    firstSensed_ = schema_.columns.size();
    addDisturbances(scenario);
    if (trace_)
        addTraceColumns(scenario);
    for (const GeneratedAttribute& attribute : generated_)
        addColumn(scenario, attribute.column);

    Names recordedNames;
    for (std::size_t index = 0; index < recorded_.size(); ++index)
        recordedNames.push_back(trace_->attributes[index].name);
    for (const AttributeSettings& settings : scenario.attributes) {
        if (!settings.kind && std::ranges::none_of(recordedNames, [&](auto& n) { return sameName(n, settings.name); }))
            scenario.reject("attributes." + settings.name,
                            fmt::format("attribute {} has no kind, such as kind = \"uniform\", and is not in a trace{}",
                                        inQuotes(settings.name), suggestion(settings.name, recordedNames)));
    }
    addTables(scenario);
    schema_.constants = scenario.constants;
}

void Deployment::setCalendar(const Scenario& scenario) {
    calendar_ = {trace_ ? trace_->epochs.front() : Epoch(0), std::chrono::round<Duration>(scenario.period)};
    schema_.period = calendar_.period;
    epochs_ = scenario.epochs.value_or(trace_ ? trace_->epochs.back().next() - calendar_.first : Epochs(100));
    if (epochs_ > limits::epochs)
        scenario.reject("data.file", fmt::format("the trace spans {} epochs, over the limit of {}; set epochs",
                                                 epochs_.count(), limits::epochs.count()));
    if (scenario.period * epochs_.count() > limits::runLength)
        scenario.reject("period", "the run would last over 100 years; lower epochs or period");
}

void Deployment::addNodeColumns() {
    const Nodes& nodes = topology_->nodes;
    const auto add = [this](std::string name, Column::Kind kind, Encoding encoding, std::string unit = {}) {
        schema_.columns.push_back({std::move(name), kind, encoding, std::move(unit)});
    };
    add("id", Column::Kind::BuiltIn, Encoding::stepped(0, raw(nodes.ids.back()), 1, 2));
    add("ts", Column::Kind::BuiltIn, Encoding::stepped(0, 65'534, 1, 2), "epochs");
    for (const auto& [name, axis] : {std::pair("x", &Position::x), {"y", &Position::y}, {"z", &Position::z}}) {
        std::vector<Value> values(nodes.size());
        std::ranges::transform(nodes.positions, values.begin(), axis);
        add(name, Column::Kind::BuiltIn, Encoding::exactFor(values), "m");
    }
    for (const StaticAttribute& attribute : nodes.attributes) {
        add(attribute.name, Column::Kind::Static, Encoding::exactFor(attribute.values));
        statics_.push_back(attribute.values);
    }
    const Extent extent = Extent::of(nodes.positions);
    schema_.hasPositions = nodes.placed;
    schema_.hasHeights = extent.least.z != extent.greatest.z;
}

void Deployment::addStaticColumns(const Scenario& scenario) {
    const Nodes& nodes = topology_->nodes;
    const auto sensed = std::ranges::stable_partition(
        generated_, [](const auto& each) { return each.column.kind == Column::Kind::Static; });
    for (const GeneratedAttribute& attribute : std::span(generated_.begin(), sensed.begin())) {
        addColumn(scenario, attribute.column);
        attribute.fill(firstEpoch(), nodes, statics_.emplace_back(nodes.size()));
        for (Value& value : statics_.back())
            value = attribute.column.encoding.nearest(value);
    }
    generated_.erase(generated_.begin(), sensed.begin());

    std::map<ColumnIndex, std::vector<Value>> everHeld;
    for (const ScriptedEvent& event : scenario.events) {
        const std::string key = fmt::format("events.{}.change", &event - scenario.events.data());
        if (event.change.empty() && event.nodes.empty())
            continue;
        const auto index = schema_.find(event.change);
        if (!index || schema_[*index].kind != Column::Kind::Static) {
            Names names;
            std::ranges::transform(schema_.columns | std::views::drop(column::builtInCount), std::back_inserter(names),
                                   &Column::name);
            scenario.reject(key, fmt::format("{} is not a static attribute{}", inQuotes(event.change),
                                             suggestion(event.change, names)));
        }
        everHeld.try_emplace(*index, statics_[raw(*index) - column::builtInCount]).first->second.push_back(event.value);
        for (const NodeId id : event.nodes)
            changes_.emplace(event.epoch, Change{*index, namedNode(scenario, key, nodes, id), event.value});
    }
    for (const auto& [index, values] : everHeld)
        schema_.columns[raw(index)].encoding = Encoding::exactFor(values);
}

void Deployment::addDisturbances(const Scenario& scenario) {
    Names sensed;
    std::ranges::transform(generated_, std::back_inserter(sensed), [](const auto& each) { return each.column.name; });
    if (trace_)
        std::ranges::transform(trace_->attributes, std::back_inserter(sensed), &Trace::Attribute::name);
    for (const ScriptedEvent& event : scenario.events) {
        const std::string key = fmt::format("events.{}.attribute", &event - scenario.events.data());
        if (event.attribute.empty() && event.region.empty())
            continue;
        if (std::ranges::none_of(sensed, [&](const std::string& name) { return sameName(name, event.attribute); }))
            scenario.reject(key, fmt::format("unknown attribute {}{}", inQuotes(event.attribute),
                                             suggestion(event.attribute, sensed)));
        if (event.region.size() != 3 || event.region[2] <= 0)
            scenario.reject(key, "an event that raises an attribute needs a region: x, y and a radius above 0");
        disturbances_.push_back({.name = event.attribute,
                                 .amplitude = event.amplitude,
                                 .centre = event.region,
                                 .radius = Metres(event.region[2]),
                                 .start = event.epoch,
                                 .duration = event.duration});
    }
}

bool Deployment::isDisturbed(std::string_view attribute, Epoch from, Epoch to) const {
    return std::ranges::any_of(disturbances_, [&](const AttributeSettings& each) {
        return each.start <= to && each.start + each.duration > from && sameName(each.name, attribute);
    });
}

double Deployment::rise(std::string_view attribute, NodeIndex node, Epoch epoch) const {
    double total = 0;
    for (const AttributeSettings& each : disturbances_) {
        const double share =
            eventShare(each, {each.centre[0], each.centre[1]}, topology_->nodes.positions[node], epoch);
        total += share > 0 && sameName(each.name, attribute) ? share * each.amplitude.value_or(0) : 0;
    }
    return total;
}

void Deployment::addColumn(const Scenario& scenario, Column column) {
    const std::string key =
        scenario.places.contains("attributes." + column.name) ? "attributes." + column.name : "data.file";
    if (isReservedColumnName(column.name) || schema_.find(column.name))
        scenario.reject(key, fmt::format("there is already a column named {}; give this one another name{}",
                                         inQuotes(column.name), key == "data.file" ? " with data.columns" : ""));
    if (schema_.columns.size() == limits::columns)
        scenario.reject(key, fmt::format("there are over {} columns", limits::columns));
    schema_.columns.push_back(std::move(column));
}

void Deployment::addTraceColumns(const Scenario& scenario) {
    for (const Trace::Attribute& attribute : trace_->attributes) {
        const auto settings = std::ranges::find_if(
            scenario.attributes, [&](const auto& each) { return sameName(each.name, attribute.name); });
        const bool described = settings != scenario.attributes.end();
        recorded_.emplace_back(trace_, &attribute.values);
        if (isDisturbed(attribute.name, firstEpoch(), lastEpoch())) {
            const Encoding encoding = Encoding::exactFor(attribute.values);
            auto raised = std::make_shared<std::vector<Value>>(attribute.values);
            for (std::size_t row = 0; row < raised->size(); ++row) {
                const Value value = (*raised)[row] + rise(attribute.name, trace_->nodes[row], trace_->epochs[row]);
                (*raised)[row] = encoding.isFixedPoint() ? roundedTo(value, 1 / encoding.scale()) : value;
            }
            recorded_.back() = std::move(raised);
        }
        if (described && settings->resolution) {
            auto rounded = std::make_shared<std::vector<Value>>(*recorded_.back());
            for (Value& value : *rounded) {
                const Value before = std::exchange(value, roundedTo(value, *settings->resolution));
                valuesRounded_ += sameValue(before, value) ? 0 : 1;
            }
            recorded_.back() = std::move(rounded);
        }
        addColumn(scenario, {attribute.name, Column::Kind::Sensed, Encoding::exactFor(*recorded_.back()),
                             described && !settings->unit.empty() ? settings->unit : attribute.unit});
    }
}

void Deployment::addTables(const Scenario& scenario) {
    for (const TableSettings& settings : scenario.tables) {
        const std::string key = "tables." + settings.name;
        if (sameName(settings.name, "sensors") || sameName(settings.name, "sensor") ||
            std::any_of(scenario.tables.data(), &settings,
                        [&](const TableSettings& each) { return sameName(each.name, settings.name); }))
            scenario.reject(key, fmt::format("there is already a table named {}", inQuotes(settings.name)));
        for (const NodeId id : settings.nodes.value_or(NodeIds()))
            namedNode(scenario, key, topology_->nodes, id);
    }
    schema_.addTables(scenario.tables);
}

std::uint64_t Deployment::rowsAfterEnd() const {
    return trace_ ? trace_->epochs.size() - trace_->firstRowFrom(lastEpoch().next()) : 0;
}

void Deployment::prepare(EpochReadings& readings) const {
    const Nodes& nodes = topology_->nodes;
    readings.width_ = schema_.columns.size();
    readings.values_.assign(nodes.size() * readings.width_, null);
    readings.present_.resize(nodes.size());
    readings.scratch_.resize(nodes.size());
    for (const NodeIndex node : nodes.indices()) {
        Value* row = &readings.values_[raw(node) * readings.width_];
        row[raw(column::id)] = raw(nodes.ids[node]);
        row[raw(column::x)] = nodes.positions[node].x;
        row[raw(column::y)] = nodes.positions[node].y;
        row[raw(column::z)] = nodes.positions[node].z;
        for (std::size_t index = 0; index < statics_.size(); ++index)
            row[column::builtInCount + index] = statics_[index][node];
    }
}

void Deployment::read(Epoch epoch, std::span<const ColumnIndex> sensed, EpochReadings& readings) const {
    if (readings.values_.empty())
        prepare(readings);
    const Nodes& nodes = topology_->nodes;
    const auto cell = [&](NodeIndex node, ColumnIndex index) -> Value& {
        return readings.values_[raw(node) * readings.width_ + raw(index)];
    };
    for (const auto& [from, change] : changes_)
        cell(change.node, change.column) = statics_[raw(change.column) - column::builtInCount][change.node];
    for (const auto& [from, change] :
         std::ranges::subrange(changes_.begin(), changes_.upper_bound(std::max(epoch, firstEpoch()))))
        cell(change.node, change.column) = change.value;
    if (epoch < firstEpoch() || epoch > lastEpoch()) {
        std::ranges::fill(readings.present_, 0);
        return;
    }

    const std::size_t firstRow = trace_ ? trace_->firstRowFrom(epoch) : 0;
    const std::size_t endRow = trace_ ? trace_->firstRowFrom(epoch.next()) : 0;
    std::ranges::fill(readings.present_, trace_ ? 0 : 1);
    for (std::size_t row = firstRow; row < endRow; ++row)
        readings.present_[trace_->nodes[row]] = 1;
    for (const NodeIndex node : nodes.indices())
        cell(node, column::ts) = static_cast<Value>(epoch.number());

    for (const ColumnIndex index : sensed) {
        const std::size_t attribute = raw(index) - firstSensed_;
        if (attribute < recorded_.size()) {
            for (std::size_t row = firstRow; row < endRow; ++row)
                cell(trace_->nodes[row], index) = (*recorded_[attribute])[row];
            continue;
        }
        const GeneratedAttribute& generated = generated_[attribute - recorded_.size()];
        generated.fill(epoch, nodes, readings.scratch_);
        const bool disturbed = isDisturbed(generated.column.name, epoch, epoch);
        for (const NodeIndex node : nodes.indices()) {
            const double extra = disturbed ? rise(generated.column.name, node, epoch) : 0;
            cell(node, index) = generated.column.encoding.nearest(readings.scratch_[node] + extra);
        }
    }
}

} // namespace motelens
