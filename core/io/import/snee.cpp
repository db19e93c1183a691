#include "io/files.h"
#include "io/import/imported.h"
#include "io/table_columns.h"

#include <QDir>
#include <QFileInfo>

#include <fmt/format.h>
#include <set>

namespace motelens::importing {
namespace {

struct XmlFile {
    std::string path;
    XmlElement root;

    std::string name() const { return QFileInfo(qt(path)).fileName().toStdString(); }
};

/// A topology and its two schemas are looked for side by side. A path written in one of them is never followed.
std::vector<XmlFile> withNeighbours(const std::string& path, const XmlElement& root) {
    constexpr qsizetype mostLookedAt = 1000;
    std::vector<XmlFile> files{{path, root}};
    const QFileInfo own(qt(path));
    for (const QFileInfo& other : own.dir().entryInfoList({"*.xml"}, QDir::Files, QDir::Name).mid(0, mostLookedAt)) {
        try {
            if (other != own)
                files.push_back({other.filePath().toStdString(), readXml(other.filePath().toStdString())});
        } catch (const InputError&) {
            continue;
        }
    }
    return files;
}

std::string topologyNamedBy(const XmlFile& schema) {
    const auto named = schema.root.all("topology");
    return schema.root.name != "source" || named.empty()
               ? ""
               : named[0]->text.substr(named[0]->text.find_last_of("/\\") + 1);
}

bool describes(const XmlFile& logical, const XmlFile& physical) {
    return logical.root.name == "schema" &&
           std::ranges::any_of(physical.root.all("extent"), [&](const XmlElement* extent) {
               return std::ranges::any_of(logical.root.children, [&](const XmlElement& stream) {
                   return sameName(stream.attribute("name"), extent->attribute("name"));
               });
           });
}

NodeIds idsIn(const XmlElement& list, const std::string& path) {
    NodeIds ids;
    for (const QString& item : qt(list.text).split(',', Qt::SkipEmptyParts)) {
        const auto id = asNodeId(item.trimmed().toStdString());
        if (!id)
            throw InputError({path, list.line}, fmt::format("<{}> should list node ids, but has {}", list.name,
                                                            inQuotes(item.toStdString())));
        ids.push_back(*id);
    }
    return ids;
}

void readLinks(Network& network, const XmlFile& topology) {
    auto& links = network.links.emplace(topology.path);
    for (const XmlElement* link : topology.root.all("radio-link")) {
        const Place place{topology.path, link->line};
        const std::string loss = link->attribute("radio-loss");
        if (link->attribute("source").empty() || link->attribute("dest").empty())
            throw InputError(place, "a radio-link needs a source and a dest");
        links.add(link->attribute("source"), link->attribute("dest"),
                  1 - (loss.empty() ? 0 : chanceAt(loss, "radio-loss", place)), link->line);
        if (const std::string both = link->attribute("bidirectional"); !sameName(both, "false") && both != "0")
            links.mirrorLast();
    }
    network.notes.emplace_back("left out: each link's energy and time");
}

void readPhysicalSchema(Network& network, const XmlFile& schema) {
    const XmlElement* sensors = schema.root.child("sensor_network");
    if (!sensors)
        return;
    std::set<std::optional<NodeId>> linked;
    for (const NodeRow& row : network.links->nodes())
        linked.insert(asNodeId(row.name));
    const auto isUnlinked = [&](NodeId id) { return !linked.contains(id); };
    if (const XmlElement* gateways = sensors->child("gateways"); gateways && !idsIn(*gateways, schema.path).empty())
        network.scenario.topology.sink = idsIn(*gateways, schema.path).front();
    for (const XmlElement* extent : sensors->all("extent")) {
        NodeIds sites = extent->child("sites") ? idsIn(*extent->child("sites"), schema.path) : NodeIds();
        if (const std::size_t count = std::erase_if(sites, isUnlinked); count > 0)
            network.notes.push_back(
                fmt::format("left out: {} sites of {} that have no link", count, extent->attribute("name")));
        network.scenario.tables.push_back({extent->attribute("name"), std::move(sites)});
    }
    if (schema.root.children.size() > 1)
        network.notes.push_back("left out: the sources in " + schema.name() + " that are not the sensor network");
}

void readLogicalSchema(Network& network, const XmlFile& schema) {
    Scenario& scenario = network.scenario;
    for (const XmlElement& stream : schema.root.children) {
        if (std::ranges::none_of(scenario.tables, [&](const TableSettings& table) {
                return sameName(table.name, stream.attribute("name"));
            }))
            continue;
        for (const XmlElement* column : stream.all("column")) {
            const std::string type = column->child("type") ? column->child("type")->attribute("class") : "integer";
            const std::string written = column->attribute("name");
            const std::string name = isReservedColumnName(written) ? written + "_value" : written;
            if (std::ranges::any_of(scenario.attributes, [&](const auto& each) { return sameName(each.name, name); }))
                continue;
            if (type == "string") {
                network.notes.push_back("left out: the text column " + inQuotes(written));
                continue;
            }
            if (name != written)
                network.notes.push_back(
                    fmt::format("the column {} is called {}, since its own name is built in", written, name));
            scenario.attributes.push_back({.name = name,
                                           .kind = Generator::Uniform,
                                           .resolution = type == "float" ? 0.01 : 1,
                                           .greatest = type == "boolean" ? 1.0 : 100.0});
        }
    }
    network.notes.emplace_back("the schema's columns are given uniform values");
}

} // namespace

Network readSnee(const std::string& path, const XmlElement& root) {
    const std::vector<XmlFile> files = withNeighbours(path, root);
    const XmlFile& opened = files.front();
    const auto firstThat = [&](auto test) -> const XmlFile* {
        const auto found = std::ranges::find_if(files, test);
        return found == files.end() ? nullptr : &*found;
    };
    const XmlFile* physical = firstThat([&](const XmlFile& file) {
        return root.name == "source" || (root.name == "schema" ? file.root.name == "source" && describes(opened, file)
                                                               : topologyNamedBy(file) == opened.name());
    });
    const XmlFile* topology = firstThat([&](const XmlFile& file) {
        return file.root.name == "network-topology" &&
               (&file == &opened || (physical && file.name() == topologyNamedBy(*physical)));
    });
    if (!topology)
        throw InputError({path}, fmt::format("this is a SNEE schema, but {} is not in its folder",
                                             physical ? "its topology " + inQuotes(topologyNamedBy(*physical))
                                                      : "the physical schema that goes with it"));
    Network network{"a SNEE topology"};
    readLinks(network, *topology);
    if (!physical)
        return network;
    network.kind += " with its schema " + physical->name();
    readPhysicalSchema(network, *physical);
    if (const XmlFile* logical = firstThat([&](const XmlFile& file) { return describes(file, *physical); }))
        readLogicalSchema(network, *logical);
    return network;
}

} // namespace motelens::importing
