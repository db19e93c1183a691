#include "strategies/snee/compiler/layout.h"

#include "strategies/snee/compiler/costs.h"

#include <utility>

namespace motelens::snee {

Layout::Layout(const Problem& problem, const Parents& parents) {
    struct Vertex {
        NodeIndex lastChild = noNode;
        NodeIndex previousSibling = noNode;
        SiteIndex site{};
        bool used = false;
    };
    PerNode<Vertex> vertices(parents.size());
    std::uint32_t count = 1;
    for (const NodeIndex source : problem.sources) {
        for (NodeIndex node = source; parents[node] != noNode && !vertices[node].used; node = parents[node], ++count)
            vertices[node].used = true;
    }
    for (const NodeIndex node : nodeIndices(parents.size())) {
        if (vertices[node].used)
            vertices[node].previousSibling = std::exchange(vertices[parents[node]].lastChild, node);
    }
    // Going down the last child first, and filling from the back, leaves the sites children first in order of id.
    sites.resize(count);
    for (std::vector<NodeIndex> stack{problem.graph.sink()}; !stack.empty();) {
        const NodeIndex node = stack.back();
        stack.pop_back();
        Vertex& vertex = vertices[node];
        Site& site = (*this)[vertex.site = SiteIndex{--count}];
        site.members = {node};
        site.senses = problem.isSource(node);
        site.parent = vertex.used ? vertices[parents[node]].site : vertex.site;
        site.depth = vertex.used ? (*this)[site.parent].depth + 1 : 0;
        for (const NodeIndex next : {vertex.previousSibling, vertex.lastChild}) {
            if (next != noNode)
                stack.push_back(next);
        }
    }
    for (Site& site : sites) {
        site.sources += site.senses ? 1 : 0;
        if (site.depth == 0)
            break;
        (*this)[site.parent].children.push_back(indexOf(site));
        (*this)[site.parent].sources += site.sources;
    }
    joinSite = indexOf(*std::ranges::find(sites, sink().sources, &Site::sources));
    if (static_cast<double>(memoryNeeded(problem, *this, (*this)[joinSite])) > problem.memory[(*this)[joinSite].node()])
        joinSite = indexOf(sink());
}

bool Layout::isConfluence(const Problem& problem, const Site& site) const {
    if (problem.workload.join)
        return indexOf(site) == joinSite;
    return problem.workload.merges && site.children.size() + (site.senses ? 1 : 0) > 1;
}

Role roleOf(const Problem& problem, const Layout& layout, const Site& site) {
    const auto addresses = [](const Site& of) { return std::vector(of.members.begin(), of.members.end()); };
    Role role{.cycle = layout.cycle,
              .members = addresses(site),
              .parent = site.depth == 0 ? noNode : layout[site.parent].node(),
              .depth = site.depth,
              .sides = site.senses ? problem.workload.sides[site.node()] : Sides(),
              .confluence = layout.isConfluence(problem, site),
              .listensThroughSlots = problem.timing == SlotTiming::Snee,
              .watchesEveryChild = problem.mode == OverlayMode::Replan,
              .slot = site.sending};
    for (const SiteIndex child : site.children)
        role.children.push_back({addresses(layout[child]), layout[child].sending});
    if (role.confluence)
        role.join = problem.workload.join;
    return role;
}

} // namespace motelens::snee
