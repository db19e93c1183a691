#include "io/link_list.h"

#include "model/input_limits.h"

#include <fmt/format.h>

namespace motelens {

void LinkList::append(Row row, std::size_t line) {
    if (rows_.size() == limits::links)
        throw InputError({path_, line}, fmt::format("there are over {} links", limits::links));
    rows_.push_back(row);
}

void LinkList::add(std::string_view from, std::string_view to, float delivery, std::size_t line) {
    if (from.empty() || to.empty())
        throw InputError({path_, line}, "a link needs two nodes");
    append({nodes_.enter(from, line), nodes_.enter(to, line), delivery}, line);
}

void LinkList::mirrorLast() {
    append({rows_.back().to, rows_.back().from, rows_.back().delivery}, 0);
}

bool LinkList::mirrorIfAllOneWay() {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs(rows_.size());
    std::ranges::transform(rows_, pairs.begin(), [](const Row& row) { return std::pair(row.from, row.to); });
    std::ranges::sort(pairs);
    if (std::ranges::any_of(rows_, [&](const Row& row) {
            return row.from != row.to && std::ranges::binary_search(pairs, std::pair(row.to, row.from));
        }))
        return false;
    for (std::size_t index = 0; index < pairs.size(); ++index)
        append({rows_[index].to, rows_[index].from, rows_[index].delivery}, 0);
    return true;
}

void LinkList::setDeliveries(const std::function<float(std::size_t, const NodeRow&)>& deliveryOf) {
    for (std::size_t index = 0; index < rows_.size(); ++index)
        rows_[index].delivery = deliveryOf(index, nodes()[rows_[index].to]);
}

Links LinkList::resolve(const Nodes& nodes, std::size_t& unknown) const {
    const NodeFinder find(nodes);
    std::vector<NodeIndex> found;
    for (const NodeRow& row : nodes_.rows())
        found.push_back(find(row.name).value_or(noNode));
    std::vector<DirectedLink> links;
    links.reserve(rows_.size());
    for (const Row& row : rows_) {
        const NodeIndex from = found[row.from];
        const NodeIndex to = found[row.to];
        if (row.delivery > 0 && (from == noNode || to == noNode))
            ++unknown;
        else if (row.delivery > 0 && from != to)
            links.push_back({from, {to, row.delivery}});
    }
    return {nodes.size(), links};
}

} // namespace motelens
