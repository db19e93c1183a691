#include "bench/sample_files.h"

#include "io/import/import.h"
#include "model/random.h"

#include <fmt/format.h>

namespace motelens::bench {

std::vector<SampleFile> sampleFiles(const Topology& topology, int epochs) {
    // A pattern is given the node's number, x and y.
    const auto eachNode = [&](std::string_view pattern) {
        std::string text;
        for (const NodeIndex node : topology.nodes.indices()) {
            const Position& place = topology.nodes.positions[node];
            text += fmt::format(fmt::runtime(pattern), raw(node) + 1, place.x, place.y);
        }
        return text;
    };
    const auto eachLink = [&](std::string_view pattern) {
        std::string text;
        for (const NodeIndex node : topology.nodes.indices()) {
            for (const Link& link : topology.links.from(node))
                text += fmt::format(fmt::runtime(pattern), raw(node) + 1, raw(link.to) + 1);
        }
        return text;
    };
    std::string trace = "epoch,id,temperature,light\n";
    Random random(1, Stream::Layout);
    for (int epoch = 0; epoch < epochs; ++epoch) {
        for (std::size_t node = 1; node <= topology.size(); ++node)
            trace += fmt::format("{},{},{:.2f},{:.0f}\n", epoch, node, 15 + 10 * random.unit(), 900 * random.unit());
    }
    std::string iotLab = eachNode(R"({{"network_address": "m3-{}", "x": "{:.2f}", "y": "{:.2f}", "z": "0"}},)");
    iotLab.pop_back();
    return {
        {"positions", "positions.csv", "id,x,y\n" + eachNode("{},{:.2f},{:.2f}\n")},
        {"links", "links.csv", "from,to,delivery\n" + eachLink("{},{},0.95\n")},
        {"IoT-LAB", "locations.json", R"([{"location": "site", "nodes": [)" + iotLab + "]}]"},
        {"Cooja", "simulation.csc",
         "<simconf><simulation><radiomedium>a.UDGM<transmitting_range>15.24</transmitting_range></radiomedium>" +
             eachNode("<mote><interface_config>a.Position<x>{1}</x><y>{2}</y></interface_config>"
                      "<interface_config>a.MoteID<id>{0}</id></interface_config></mote>\n") +
             "</simulation></simconf>"},
        {"TOSSIM", "gains.txt", eachLink("gain {} {} -62.5\n")},
        {"SNEE", "topology.xml",
         "<network-topology><radio-links>" + eachLink("<radio-link source='{}' dest='{}' radio-loss='0'/>\n") +
             "</radio-links></network-topology>"},
        {"K7", "site.k7",
         fmt::format("{{\"node_count\": {}}}\ndatetime,src,dst,channel,mean_rssi,pdr,tx_count\n", topology.size()) +
             eachLink("2018-01-11 16:33:07,{},{},11,-60,0.95,100\n")},
        {"GraphML", "network.graphml", graphMlText(topology)},
        {"a trace", "trace.csv", trace},
    };
}

} // namespace motelens::bench
