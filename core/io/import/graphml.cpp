#include "io/files.h"
#include "io/import/imported.h"
#include "model/input_limits.h"

#include <QXmlStreamWriter>

#include <fmt/format.h>

namespace motelens {
namespace importing {
namespace {

struct Key {
    std::string id;
    std::string name;
    std::string usual;

    std::string valueFor(const XmlElement& element) const {
        const auto own = std::ranges::find_if(element.children, [this](const XmlElement& data) {
            return data.name == "data" && data.attribute("key") == id;
        });
        return own == element.children.end() ? usual : own->text;
    }
};

std::vector<Key> keysFor(const XmlElement& root, std::string_view what) {
    std::vector<Key> keys;
    for (const XmlElement* key : root.all("key")) {
        const std::string name = key->attribute("attr.name");
        if (key->attribute("for") == what || key->attribute("for") == "all" || key->attribute("for").empty())
            keys.push_back({key->attribute("id"), name.empty() ? key->attribute("id") : name,
                            key->child("default") ? key->child("default")->text : ""});
    }
    return keys;
}

std::optional<Key> take(std::vector<Key>& keys, const Names& headings) {
    const auto found = std::ranges::find_if(keys, [&](const Key& key) { return isHeading(key.name, headings); });
    if (found == keys.end())
        return std::nullopt;
    Key key = std::move(*found);
    keys.erase(found);
    return key;
}

void readNodes(Network& network, const std::string& path, const XmlElement& root, Names& leftOut) {
    std::vector<Key> keys = keysFor(root, "node");
    if (keys.size() > limits::columns)
        throw InputError({path}, fmt::format("the nodes have over {} kinds of data", limits::columns));
    const std::array axes{take(keys, {"x"}), take(keys, {"y"}), take(keys, {"z"})};
    const auto label = take(keys, {"label"});
    std::vector<const XmlElement*> nodes = root.all("node");
    // A group holds its members in a graph of its own.
    for (std::size_t index = 0; index < nodes.size(); ++index)
        std::ranges::copy(nodes[index]->all("node"), std::back_inserter(nodes));
    for (const XmlElement* node : nodes) {
        const auto drawn = node->all("Geometry");
        const auto along = [&](std::size_t axis) {
            return axes.at(axis)   ? axes.at(axis)->valueFor(*node)
                   : drawn.empty() ? ""
                                   : drawn[0]->attribute(std::string(1, "xyz"[axis]));
        };
        const Place place{path, node->line};
        NodeRow& row = network.nodes.emplace_back(
            NodeRow{node->attribute("id"), std::nullopt, node->line, label ? label->valueFor(*node) : ""});
        if (row.name.empty())
            throw InputError(place, "the node has no id");
        if (!along(0).empty() && !along(1).empty())
            row.position = Position{numberAt(along(0), "x", place), numberAt(along(1), "y", place),
                                    along(2).empty() ? 0 : numberAt(along(2), "z", place)};
    }
    for (const Key& key : keys) {
        StaticAttribute attribute{nameAndUnit(key.name).first};
        for (const XmlElement* node : nodes) {
            const std::string text = key.valueFor(*node);
            if (const auto value = isMissing(text) ? null : NumberReader().read(text))
                attribute.values.push_back(*value);
        }
        if (attribute.values.size() < nodes.size() || isReservedColumnName(attribute.name))
            leftOut.push_back(key.name);
        else if (!std::ranges::all_of(attribute.values, isNull))
            network.attributes.push_back(std::move(attribute));
    }
}

} // namespace

Network readGraphMl(const std::string& path, const XmlElement& root) {
    Network network{"a GraphML graph"};
    Names leftOut;
    readNodes(network, path, root, leftOut);
    std::vector<Key> keys = keysFor(root, "edge");
    const auto delivery = take(keys, {"delivery", "probability", "pdr", "prr"});
    std::ranges::transform(keys, std::back_inserter(leftOut), &Key::name);
    const bool directed = root.child("graph") && root.child("graph")->attribute("edgedefault") == "directed";
    for (const XmlElement* edge : root.all("edge")) {
        const std::string chance = delivery ? delivery->valueFor(*edge) : "";
        LinkList& links = network.links ? *network.links : network.links.emplace(path);
        links.add(edge->attribute("source"), edge->attribute("target"),
                  chance.empty() ? 1 : chanceAt(chance, delivery->name, {path, edge->line}), edge->line);
        if (edge->attribute("directed").empty() ? !directed : edge->attribute("directed") == "false")
            links.mirrorLast();
    }
    if (!network.links &&
        !std::ranges::all_of(network.nodes, [](const NodeRow& row) { return row.position.has_value(); }))
        throw InputError({path}, "the graph has neither edges nor a position for each node");
    if (!leftOut.empty())
        network.notes.push_back("left out: the data " + listed(leftOut, "and"));
    return network;
}

} // namespace importing

std::string graphMlText(const Topology& topology) {
    const Nodes& nodes = topology.nodes;
    QByteArray text;
    QXmlStreamWriter xml(&text);
    const auto element = [&](const QString& name, std::initializer_list<std::pair<QString, std::string>> attributes) {
        xml.writeStartElement(name);
        for (const auto& [key, value] : attributes)
            xml.writeAttribute(key, qt(value));
    };
    const auto declare = [&](const std::string& id, const std::string& name, const char* owner, const char* type) {
        element("key", {{"id", id}, {"for", owner}, {"attr.name", name}, {"attr.type", type}});
        xml.writeEndElement();
    };
    const auto data = [&](const std::string& key, const std::string& value) {
        element("data", {{"key", key}});
        xml.writeCharacters(qt(value));
        xml.writeEndElement();
    };
    const auto idOf = [&](NodeIndex node) { return std::to_string(raw(nodes.ids[node])); };

    xml.setAutoFormatting(true);
    xml.writeStartDocument();
    element("graphml", {{"xmlns", "http://graphml.graphdrawing.org/xmlns"}});
    for (const char* axis : {"x", "y", "z"})
        declare(axis, axis, "node", "double");
    declare("label", "label", "node", "string");
    for (std::size_t index = 0; index < nodes.attributes.size(); ++index)
        declare(fmt::format("a{}", index), nodes.attributes[index].name, "node", "double");
    declare("delivery", "delivery", "edge", "double");
    element("graph", {{"edgedefault", "directed"}});
    for (const NodeIndex node : nodes.indices()) {
        element("node", {{"id", idOf(node)}});
        for (const auto& [name, axis] : {std::pair("x", &Position::x), {"y", &Position::y}, {"z", &Position::z}})
            data(name, valueText(nodes.positions[node].*axis));
        if (!nodes.labels.empty())
            data("label", nodes.labels[node]);
        for (std::size_t index = 0; index < nodes.attributes.size(); ++index) {
            if (const Value value = nodes.attributes[index].values[node]; !isNull(value))
                data(fmt::format("a{}", index), valueText(value));
        }
        xml.writeEndElement();
    }
    for (const NodeIndex from : nodes.indices()) {
        for (const Link& link : topology.links.from(from)) {
            if (!link.usable())
                continue;
            element("edge", {{"source", idOf(from)}, {"target", idOf(link.to)}});
            data("delivery", fmt::format("{}", link.delivery));
            xml.writeEndElement();
        }
    }
    xml.writeEndDocument();
    return text.toStdString();
}

} // namespace motelens
