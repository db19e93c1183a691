#include "routing/subtree_summary.h"

#include "model/random.h"

#include <fmt/format.h>

#include <bit>
#include <numeric>

namespace motelens {
namespace {

Value downToHundredth(Value value) {
    const Value rounded = std::floor(value * 100) / 100;
    return rounded <= value ? rounded : value;
}

/// Half the perimeter, which unlike the area also tells intervals and lines apart.
Value girth(const Box& box) {
    return box.right - box.left + box.top - box.bottom;
}

/// Joins the two boxes that waste least, until few enough are left.
void reduce(std::vector<Box>& boxes, std::size_t most) {
    while (boxes.size() > most) {
        std::tuple<Value, std::size_t, std::size_t> best(std::numeric_limits<Value>::infinity(), 0, 1);
        for (std::size_t a = 0; a < boxes.size(); ++a) {
            for (std::size_t b = a + 1; b < boxes.size(); ++b) {
                if (const Value waste = girth(boxes[a].around(boxes[b])) - girth(boxes[a]) - girth(boxes[b]);
                    waste < std::get<0>(best))
                    best = {waste, a, b};
            }
        }
        const auto [waste, kept, gone] = best;
        boxes[kept] = boxes[kept].around(boxes[gone]);
        boxes.erase(boxes.begin() + static_cast<std::ptrdiff_t>(gone));
    }
}

} // namespace

std::size_t BloomFilter::bitOf(Value value, std::uint8_t hash) const {
    // Adding zero makes a negative zero positive.
    return mix(mix(std::bit_cast<std::uint64_t>(value + 0.0)) + hash + 1) % (8 * bytes_.size());
}

void BloomFilter::add(Value value) {
    for (std::uint8_t hash = 0; hash < hashes_; ++hash)
        bytes_[bitOf(value, hash) / 8] |= static_cast<std::uint8_t>(1U << bitOf(value, hash) % 8);
}

bool BloomFilter::mayHave(Value value) const {
    for (std::uint8_t hash = 0; hash < hashes_; ++hash) {
        if (const std::size_t bit = bitOf(value, hash); (bytes_[bit / 8] >> bit % 8 & 1) == 0)
            return false;
    }
    return true;
}

void BloomFilter::merge(const BloomFilter& more) {
    std::ranges::transform(bytes_, more.bytes_, bytes_.begin(), std::bit_or());
}

std::size_t BloomFilter::bitsSet() const {
    return std::transform_reduce(bytes_.begin(), bytes_.end(), std::size_t{0}, std::plus(),
                                 [](std::uint8_t byte) { return std::popcount(byte); });
}

Box Box::around(const Box& other) const {
    return {std::min(left, other.left), std::max(right, other.right), std::min(bottom, other.bottom),
            std::max(top, other.top)};
}

void SubtreeSummary::add(Box box) {
    boxes.push_back({downToHundredth(box.left), -downToHundredth(-box.right), downToHundredth(box.bottom),
                     -downToHundredth(-box.top)});
    reduce(boxes, mostBoxes);
}

void SubtreeSummary::merge(const SubtreeSummary& more) {
    hasTargets |= more.hasTargets;
    keys.merge(more.keys);
    nodes.merge(more.nodes);
    boxes.insert(boxes.end(), more.boxes.begin(), more.boxes.end());
    reduce(boxes, mostBoxes);
}

bool SubtreeSummary::mayHave(const Probe& probe) const {
    const auto isWanted = [&](const Box& box) {
        return std::ranges::any_of(probe.boxes, [&](const Box& wanted) { return box.meets(wanted); });
    };
    return hasTargets &&
           (probe.key ? keys.mayHave(*probe.key) : probe.boxes.empty() || std::ranges::any_of(boxes, isWanted));
}

void SubtreeSummary::write(ByteWriter& out) const {
    out.append(nodes.bytes());
    out.count(hasTargets ? boxes.size() + 1 : 0);
    if (!hasTargets)
        return;
    out.append(keys.bytes());
    for (const Box& box : boxes) {
        const std::array edges{box.left, box.right, box.bottom, box.top};
        for (const Value edge : std::span(edges).first(isPlanar ? 4 : 2))
            out.number(edge);
    }
}

void SubtreeSummary::read(ByteReader& in) {
    nodes.read(in);
    const std::uint64_t code = in.count();
    hasTargets = code > 0;
    if (hasTargets)
        keys.read(in);
    while (boxes.size() + 1 < code)
        boxes.push_back({in.number(), in.number(), isPlanar ? in.number() : 0, isPlanar ? in.number() : 0});
}

std::string SubtreeSummary::text() const {
    std::vector<std::string> parts;
    if (!hasTargets)
        parts.emplace_back("no targets");
    else if (!keys.bytes().empty())
        parts.push_back(fmt::format("keys: {} of {} bits", keys.bitsSet(), 8 * keys.bytes().size()));
    else if (boxes.empty())
        parts.emplace_back("has targets");
    for (const Box& box : boxes)
        parts.push_back(fmt::format("{:g} to {:g}", box.left + 0.0, box.right + 0.0) +
                        (isPlanar ? fmt::format(" by {:g} to {:g}", box.bottom + 0.0, box.top + 0.0) : ""));
    if (!nodes.bytes().empty())
        parts.push_back(fmt::format("ids: {} bits", nodes.bitsSet()));
    return fmt::format("{}", fmt::join(parts, "; "));
}

} // namespace motelens
