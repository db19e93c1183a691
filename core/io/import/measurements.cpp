#include "io/files.h"
#include "io/import/imported.h"
#include "model/input_limits.h"
#include "model/propagation.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

/// The formats that testbeds and TOSSIM keep their measurements in.
namespace motelens::importing {

Network readTossim(const std::string& path, Decibels leastGain) {
    constexpr double usualNoiseFloor = -105;
    constexpr double frameBits = 8 * 47;
    Network network{"a TOSSIM gain file"};
    auto& links = network.links.emplace(path);
    std::vector<double> gains;
    std::map<std::string, double> noiseFloors;
    Splitter splitter({path}, ' ', [&](Cells& cells, std::size_t line) {
        std::erase(cells, "");
        const bool isNoise = sameName(cells[0], "noise");
        if (isNoise || sameName(cells[0], "gain"))
            cells.erase(cells.begin());
        if (cells.size() != 3)
            throw InputError({path, line}, "expected 'gain FROM TO DB' or 'noise NODE FLOOR VARIATION'");
        if (isNoise) {
            noiseFloors[nodeKey(cells[0])] = numberAt(cells[1], "the noise floor", {path, line});
        } else {
            links.add(cells[0], cells[1], 0, line);
            gains.push_back(numberAt(cells[2], "the gain", {path, line}));
        }
        return true;
    });
    readText(path, limits::importBytes, [&](std::string_view piece) {
        std::string spaced(piece);
        std::ranges::replace(spaced, '\t', ' ');
        return splitter.feed(spaced);
    });
    splitter.finish();

    std::size_t weak = 0;
    links.setDeliveries([&](std::size_t index, const NodeRow& receiver) {
        const auto floor = noiseFloors.find(nodeKey(receiver.name));
        const double signal =
            std::pow(10, (gains[index] - (floor == noiseFloors.end() ? usualNoiseFloor : floor->second)) / 10);
        weak += gains[index] < leastGain.count() ? 1 : 0;
        return gains[index] < leastGain.count() ? 0 : static_cast<float>(std::exp(logBitSurvival(signal) * frameBits));
    });
    if (weak > 0)
        network.notes.push_back(fmt::format("left out: {} of the {} pairs, whose gain is below {} dB", weak,
                                            links.size(), leastGain.count()));
    network.notes.emplace_back(
        "each gain becomes a chance of delivery, by the receiver's noise floor and 802.15.4's error curve");
    return network;
}

Network readK7(const std::string& path) {
    const std::string text = readText(path, limits::importBytes);
    DelimitedTable table({path, text.substr(text.find('\n') + 1), 1}, {}, {"src"});
    const std::array columns{table.find({"src"}), table.find({"dst"}), table.find({"pdr"})};
    if (!columns[0] || !columns[1] || !columns[2])
        throw InputError(table.start(), "a K7 trace needs the columns src, dst and pdr");
    struct Mean {
        double sum = 0;
        double count = 0;
    };
    std::map<std::pair<std::string, std::string>, Mean> means;
    table.forEachRow([&](const Cells& cells) {
        if (isMissing(cells[*columns[0]]) || isMissing(cells[*columns[1]]) || isMissing(cells[*columns[2]]))
            return;
        Mean& mean = means[{std::string(cells[*columns[0]]), std::string(cells[*columns[1]])}];
        mean.sum += chanceAt(cells[*columns[2]], "pdr", table.place());
        ++mean.count;
    });
    Network network{"a K7 connectivity trace"};
    auto& links = network.links.emplace(path);
    for (const auto& [pair, mean] : means)
        links.add(pair.first, pair.second, static_cast<float>(mean.sum / mean.count));
    network.notes.emplace_back(
        "left out: signal strengths, and changes over time and channel; a link has its mean delivery ratio");
    return network;
}

Network readIotLabSites(const std::string& path, const std::string& site) {
    QJsonParseError error;
    const QJsonArray sites =
        QJsonDocument::fromJson(QByteArray::fromStdString(readText(path, limits::importBytes)), &error).array();
    if (error.error != QJsonParseError::NoError)
        throw InputError({path}, "not valid JSON: " + error.errorString().toStdString());
    Names names;
    QJsonArray nodes;
    Network network{"IoT-LAB locations"};
    for (const auto& entry : sites) {
        const QJsonObject each = entry.toObject();
        names.push_back(each["location"].toString().toStdString());
        if (site.empty() ? each["nodes"].toArray().size() > nodes.size() : sameName(names.back(), site)) {
            nodes = each["nodes"].toArray();
            network.scenario.title = names.back();
        }
    }
    if (nodes.isEmpty())
        throw InputError({path}, fmt::format("there is no site {}{}", inQuotes(site), suggestion(site, names)));
    for (const auto& entry : nodes) {
        const QJsonObject node = entry.toObject();
        const auto along = [&](const char* axis) {
            return NumberReader().read(node[axis].toVariant().toString().trimmed().toStdString());
        };
        if (along("x") && along("y"))
            network.nodes.push_back({node["network_address"].toString().toStdString(),
                                     Position{*along("x"), *along("y"), along("z").value_or(0)}});
    }
    if (std::ssize(network.nodes) < nodes.size())
        network.notes.push_back(
            fmt::format("left out: {} nodes with no coordinates", nodes.size() - std::ssize(network.nodes)));
    std::erase(names, network.scenario.title);
    if (!names.empty())
        network.notes.push_back(fmt::format("left out: the sites {}; pick one with --site", listed(names, "and")));
    return network;
}

} // namespace motelens::importing
