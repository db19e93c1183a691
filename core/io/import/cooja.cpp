#include "io/import/imported.h"
#include "model/settings.h"

#include <fmt/format.h>

namespace motelens::importing {
namespace {

class CoojaReader {
public:
    explicit CoojaReader(const std::string& path) : path_(path) {}

    Network read(const XmlElement& root) {
        const XmlElement* simulation = root.child("simulation");
        if (!simulation)
            throw InputError({path_, root.line}, "the Cooja file has no <simulation>");
        if (const XmlElement* title = simulation->child("title"))
            network_.scenario.title = title->text;
        for (const XmlElement* mote : simulation->all("mote"))
            readMote(*mote);
        const XmlElement* medium = simulation->child("radiomedium");
        if (medium && medium->text.find("UDGM") != std::string::npos)
            readDisk(*medium);
        else if (medium && medium->child("edge"))
            readGraph(*medium);
        else if (medium)
            network_.notes.push_back("left out: the radio medium " +
                                     inQuotes(medium->text.substr(medium->text.rfind('.') + 1)));
        network_.notes.emplace_back("left out: the motes' firmware, and any plugins and scripts");
        return std::move(network_);
    }

private:
    std::string textOf(const XmlElement& parent, std::string_view name) const {
        const XmlElement* child = parent.child(name);
        if (!child)
            throw InputError({path_, parent.line}, fmt::format("<{}> has no <{}>", parent.name, name));
        return child->text;
    }

    float ratio(const XmlElement& parent, std::string_view name) const {
        const XmlElement* child = parent.child(name);
        return child ? chanceAt(child->text, name, {path_, child->line}) : 1;
    }

    void readMote(const XmlElement& mote) {
        NodeRow row{std::to_string(network_.nodes.size() + 1), std::nullopt, mote.line};
        for (const XmlElement& config : mote.children) {
            const XmlElement* pos = config.child("pos");
            const auto along = [&](std::string_view axis) {
                const std::string text = pos                  ? pos->attribute(axis)
                                         : config.child(axis) ? config.child(axis)->text
                                                              : "";
                return axis == "z" && text.empty() ? 0 : numberAt(text, axis, {path_, config.line});
            };
            if (config.text.ends_with("Position"))
                row.position = Position{along("x"), along("y"), along("z")};
            else if (const XmlElement* id = config.child("id"))
                row.name = id->text;
        }
        if (!row.position)
            throw InputError({path_, mote.line}, "the mote has no position");
        checkPosition(*row.position, {path_, mote.line});
        network_.nodes.push_back(std::move(row));
    }

    /// The ratio of reception is that at the edge of the range, and rises to 1 with the square of nearness.
    void readDisk(const XmlElement& medium) {
        const Metres range(numberAt(textOf(medium, "transmitting_range"), "transmitting_range", {path_, medium.line}));
        const SettingInfo& setting = *std::ranges::find(scenarioSettings(), "radio.range", &SettingInfo::key);
        if (!setting.accepts(range.count()))
            throw InputError({path_, medium.line}, "transmitting_range should be " + setting.expectation());
        network_.range = range;
        if (const XmlElement* interference = medium.child("interference_range");
            interference && interference->text != textOf(medium, "transmitting_range"))
            network_.notes.emplace_back(
                "left out: the interference range; a frame interferes as far as it can be received");
        const float sending = ratio(medium, "success_ratio_tx");
        const float atEdge = ratio(medium, "success_ratio_rx");
        if (sending == 1 && atEdge == 1)
            return;
        PerNode<Position> positions;
        std::ranges::transform(network_.nodes, std::back_inserter(positions),
                               [](const NodeRow& row) { return *row.position; });
        const Vicinity vicinity(positions, range);
        auto& links = network_.links.emplace(path_);
        for (const NodeIndex from : nodeIndices(positions.size())) {
            vicinity.forEachWithin(positions[from], range, [&](NodeIndex to, Metres apart) {
                const double delivery = sending * (1 - std::pow(apart.count() / range.count(), 2) * (1 - atEdge));
                links.add(network_.nodes[raw(from)].name, network_.nodes[raw(to)].name, static_cast<float>(delivery));
            });
        }
    }

    void readGraph(const XmlElement& medium) {
        auto& links = network_.links.emplace(path_);
        for (const XmlElement* edge : medium.all("edge")) {
            for (const XmlElement* dest : edge->all("dest"))
                links.add(textOf(*edge, "source"), textOf(*dest, "radio"), ratio(*dest, "ratio"), edge->line);
        }
        network_.notes.emplace_back("left out: each edge's signal strength, quality indicator and delay");
    }

    const std::string& path_;
    Network network_{"a Cooja simulation"};
};

} // namespace

Network readCooja(const std::string& path, const XmlElement& root) {
    return CoojaReader(path).read(root);
}

} // namespace motelens::importing
