#include "sink/wire/description.h"

#include "io/files.h"
#include "model/input_limits.h"
#include "sink/decoder.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace motelens::sink::wire {
namespace {

void require(bool holds) {
    if (!holds)
        throw MalformedMessage();
}

double numberIn(const QJsonValue& value, double least, double greatest) {
    require(value.isDouble() && value.toDouble() >= least && value.toDouble() <= greatest);
    return value.toDouble();
}

template <class Whole = std::int64_t>
Whole wholeIn(const QJsonValue& value, std::int64_t least, std::int64_t greatest) {
    const std::int64_t whole = value.toInteger(least - 1);
    require(whole >= least && whole <= greatest);
    return static_cast<Whole>(whole);
}

QJsonValue json(std::integral auto whole) {
    return static_cast<qint64>(whole);
}

QJsonObject json(const Schema& schema) {
    QJsonArray columns, tables;
    QJsonObject constants;
    for (const Column& column : schema.columns) {
        const Encoding::Parts parts = column.encoding.parts();
        columns << QJsonObject{{"name", qt(column.name)},
                               {"unit", qt(column.unit)},
                               {"sensed", column.kind == Column::Kind::Sensed},
                               {"width", json(parts.width)},
                               {"base", json(parts.base)},
                               {"step", json(parts.step)},
                               {"scale", parts.scale},
                               {"last", json(parts.lastCode)}};
    }
    for (const Table& table : schema.tables) {
        QJsonArray members;
        for (const Value id : table.members ? *table.members : std::vector<Value>())
            members << id;
        tables << QJsonObject{{"name", qt(table.name)}, {"ids", table.members ? members : QJsonValue()}};
    }
    for (const Constant& constant : schema.constants)
        constants[qt(constant.name)] = constant.value;
    return {{"columns", columns},
            {"tables", tables},
            {"constants", constants},
            {"placed", schema.hasPositions},
            {"heights", schema.hasHeights}};
}

Schema schemaFrom(const QJsonValue& object) {
    constexpr std::int64_t most = std::int64_t{1} << 60;
    Schema schema{.hasPositions = object["placed"].toBool(), .hasHeights = object["heights"].toBool()};
    for (const QJsonValue column : object["columns"].toArray()) {
        const auto encoding =
            Encoding::from({wholeIn<std::size_t>(column["width"], 1, sizeof(Value)),
                            wholeIn(column["base"], -most, most), wholeIn(column["step"], 1, most),
                            column["scale"].toDouble(), wholeIn<std::uint64_t>(column["last"], 0, most)});
        require(encoding && schema.columns.size() < limits::columns);
        const auto kind = schema.columns.size() < column::builtInCount ? Column::Kind::BuiltIn
                          : column["sensed"].toBool()                  ? Column::Kind::Sensed
                                                                       : Column::Kind::Static;
        schema.columns.push_back(
            {column["name"].toString().toStdString(), kind, *encoding, column["unit"].toString().toStdString()});
    }
    require(schema.columns.size() >= column::builtInCount && schema[column::ts].encoding.width() == 2);
    for (const QJsonValue table : object["tables"].toArray()) {
        std::vector<Value> members;
        for (const QJsonValue id : table["ids"].toArray())
            members.push_back(id.toDouble());
        std::ranges::sort(members);
        schema.tables.push_back({table["name"].toString().toStdString(),
                                 table["ids"].isArray() ? std::make_shared<std::vector<Value>>(members) : nullptr});
    }
    const QJsonObject constants = object["constants"].toObject();
    for (auto constant = constants.begin(); constant != constants.end(); ++constant)
        schema.constants.push_back({constant.key().toStdString(), constant->toDouble()});
    return schema;
}

} // namespace

Description Description::of(const Setup& setup) {
    const Topology& topology = setup.topology();
    return {setup.firmware->config,     {topology.nodes, {}, topology.sink},
            setup.deployment->epochs(), memoryLimit(setup.scenario, topology),
            setup.scenario.query.text,  setup.scenario.tpsj};
}

Bytes Description::encode() const {
    QJsonArray nodes;
    for (const NodeIndex node : topology.nodes.indices())
        nodes << QJsonArray{json(raw(topology.nodes.ids[node])), topology.nodes.positions[node].x,
                            topology.nodes.positions[node].y};
    const QJsonObject object{{"nodes", nodes},
                             {"sink", json(raw(topology.nodes.ids[topology.sink]))},
                             {"schema", json(config->schema)},
                             {"first_epoch", json(config->calendar.first.number())},
                             {"epochs", json(epochs.count())},
                             {"period", json(config->calendar.period.count())},
                             {"hop", json(config->hop.count())},
                             {"payload", json(config->payload)},
                             {"merge", config->merge},
                             {"contended", config->contended},
                             {"repair", config->tree.repair},
                             {"heartbeat", json(config->tree.heartbeat.count())},
                             {"memory", memory ? *memory : QJsonValue()},
                             {"query", qt(query)},
                             {"rules", static_cast<int>(tpsj.rules)},
                             {"once", tpsj.once},
                             {"table", tpsj.table ? json(tpsj.table->count()) : QJsonValue()}};
    const QByteArray text = QJsonDocument(object).toJson(QJsonDocument::Compact);
    return {text.begin(), text.end()};
}

Description Description::decode(ByteView bytes) {
    constexpr double farthest = 1e9;
    const QJsonValue object = QJsonDocument::fromJson(arrayOf(bytes)).object();
    Description made{
        .epochs = Epochs(wholeIn(object["epochs"], 1, limits::epochs.count())),
        .query = object["query"].toString().toStdString(),
        .tpsj = {wholeIn<TpsjRules>(object["rules"], 0, static_cast<int>(TpsjRules::Union)), object["once"].toBool()}};
    if (object["table"].isDouble())
        made.tpsj.table = Epochs(wholeIn(object["table"], 1, limits::window.count() * 2));
    if (object["memory"].isDouble())
        made.memory = object["memory"].toDouble();

    Nodes& nodes = made.topology.nodes;
    for (const QJsonValue node : object["nodes"].toArray()) {
        nodes.ids.push_back(
            wholeIn<NodeId>(node[0], nodes.ids.empty() ? 0 : raw(nodes.ids.back()) + 1, raw(highestId)));
        nodes.positions.push_back({numberIn(node[1], -farthest, farthest), numberIn(node[2], -farthest, farthest)});
    }
    made.topology.links = Links(nodes.size(), {});
    made.topology.sink = nodes.find(wholeIn<NodeId>(object["sink"], 0, raw(highestId))).value_or(noNode);
    require(made.topology.sink != noNode);

    const Duration period(wholeIn(object["period"], 1000, Duration(std::chrono::years(2)).count()));
    require(Seconds(period) * made.epochs.count() <= limits::runLength);
    made.config = std::make_shared<MoteConfig>(
        MoteConfig{schemaFrom(object["schema"]),
                   {Epoch(wholeIn(object["first_epoch"], -limits::epochNumber, limits::epochNumber)), period},
                   nodes.size(),
                   wholeIn<std::size_t>(object["payload"], frame::fragmentHeaderBytes + 1, 1 << 16),
                   object["merge"].toBool(),
                   object["contended"].toBool(),
                   Duration(wholeIn(object["hop"], 1, Duration(std::chrono::seconds(1)).count())),
                   {object["repair"].toBool(), Epochs(wholeIn(object["heartbeat"], 1, limits::window.count()))}});
    nodes.placed = made.config->schema.hasPositions;
    return made;
}

TupleFormat Description::readingFormat() const {
    std::vector<ColumnIndex> columns;
    while (columns.size() < config->schema.columns.size())
        columns.push_back(static_cast<ColumnIndex>(columns.size()));
    return {config->schema, columns, false};
}

} // namespace motelens::sink::wire
