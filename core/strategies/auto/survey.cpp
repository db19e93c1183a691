#include "strategies/auto/survey.h"

#include "strategies/auto/fanout.h"

namespace motelens::adaptive {

namespace {

constexpr int chanceSteps = 8;

} // namespace

Bytes Survey::encode(std::size_t nodeCount) const {
    Bytes bytes;
    BitWriter out(bytes);
    out.count(sites.size());
    for (const Site& site : sites) {
        writeAddress(out, site.node, nodeCount);
        out.count(static_cast<std::uint64_t>(std::ceil(site.chance * chanceSteps)));
        out.flag(site.isCrowded);
        out.rice(site.links.size() - 1, 1);
        for (const NodeIndex link : site.links)
            writeAddress(out, link, nodeCount);
    }
    out.finish();
    return bytes;
}

void Survey::append(ByteView encoded, std::size_t nodeCount) {
    ByteReader whole(encoded);
    BitReader in(whole);
    for (std::uint64_t left = in.count(); left > 0; --left) {
        Site& site = sites.emplace_back();
        site.node = readAddress(in, nodeCount);
        site.chance = static_cast<double>(BitReader::atMost(in.count(), chanceSteps)) / chanceSteps;
        site.isCrowded = in.flag();
        site.links.resize(BitReader::atMost(in.rice(1) + 1, NeighbourTable::capacity));
        for (NodeIndex& link : site.links)
            link = readAddress(in, nodeCount);
    }
}

Site siteOf(const Port& port, const Tree& tree, double chance) {
    const std::vector<Neighbour>& neighbours = tree.neighbours().entries();
    Site site{port.self(), chance, neighbours.size() == NeighbourTable::capacity, {tree.parent()}};
    for (const Neighbour& each : neighbours) {
        if (each.usable && each.node != tree.parent() &&
            std::pair(each.route.depth, each.node) < std::pair(tree.route().value().depth, port.self()))
            site.links.push_back(each.node);
    }
    return site;
}

} // namespace motelens::adaptive
