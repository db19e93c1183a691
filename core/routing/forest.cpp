#include "routing/forest.h"

#include <fmt/format.h>

#include <numeric>

namespace motelens {
namespace {

constexpr std::uint8_t contendedBeacons = 3;

Bytes beginMessage(Topic topic, const Round& round, std::size_t tree) {
    return {raw(topic), round.number(), static_cast<std::uint8_t>(tree)};
}

} // namespace

void Forest::begin(const Round& round, std::size_t trees, const SubtreeSummary& blank) {
    *this = {};
    trees_.resize(trees);
    growth_.resize(trees);
    blank_ = own_ = blank;
    plan(joinAt_, round.beaconsOf(0, 0));
}

void Forest::setOwn(const Post& post, const Round& round, SubtreeSummary own) {
    own_ = std::move(own);
    for (std::size_t tree = 0; tree < trees_.size(); ++tree)
        noteChange(post, round, tree);
}

void Forest::follow(const Post& post, const Round& round, const Tree& tree) {
    if (trees_.empty() || !tree.route())
        return;
    trees_[0].depth = tree.route()->depth;
    setParent(post, round, 0, tree.parent());
}

void Forest::setParent(const Post& post, const Round& round, std::size_t tree, NodeIndex parent) {
    const NodeIndex before = std::exchange(trees_[tree].parent, parent);
    if (before == parent)
        return;
    if (std::exchange(growth_[tree].told, std::nullopt) && before != noNode)
        post.send(before, MessageKind::Summary, Traffic::Setup,
                  std::array{round.number(), static_cast<std::uint8_t>(tree)});
    noteChange(post, round, tree);
}

void Forest::noteChange(const Post& post, const Round& round, std::size_t tree) {
    if (const auto depth = trees_[tree].depth; depth && growth_[tree].summaryAt == never)
        plan(growth_[tree].summaryAt,
             post.within(std::max(post.port.now(), round.summariesOf(tree, *depth)), round.step() / 2));
}

void Forest::onTime(const Post& post, const Round& round, const Tree& tree) {
    const Time now = post.port.now();
    if (now < next_)
        return;
    const auto isDue = [now](Time& at) { return at <= now && std::exchange(at, never) != never; };
    if (isDue(joinAt_)) {
        follow(post, round, tree);
        plan(growth_[0].crownAt, tree.isSink() ? round.crowning(0) : never);
    }
    for (std::size_t index = 0; index < trees_.size(); ++index) {
        if (isDue(growth_[index].beaconAt))
            sendBeacon(post, round, index);
        if (isDue(growth_[index].summaryAt))
            sendSummary(post, round, index);
        if (!isDue(growth_[index].crownAt))
            continue;
        if (index == 0) {
            const std::vector<Box> boxes = summaryOf(0).boxes;
            wholeBox_ = std::accumulate(boxes.begin(), boxes.end(), boxes.empty() ? Box() : boxes.front(),
                                        std::mem_fn(&Box::around));
            certify(post, round, std::numeric_limits<std::uint8_t>::max());
        }
        crown(post, round, index);
    }
    next_ = joinAt_;
    for (const Growth& growth : growth_)
        next_ = std::min({next_, growth.beaconAt, growth.summaryAt, growth.crownAt});
}

/// The nearest to the root; then one that is not its parent in an earlier tree; then the one with the fewest children.
const Forest::Offer* Forest::bestOffer(std::size_t tree) const {
    const auto best = std::ranges::min_element(growth_[tree].offers, {}, [&](const Offer& offer) {
        return std::tuple(offer.depth, std::ranges::count(trees().first(tree), offer.node, &Branching::parent) > 0,
                          offer.children, offer.node);
    });
    return best == growth_[tree].offers.end() ? nullptr : &*best;
}

void Forest::sendBeacon(const Post& post, const Round& round, std::size_t tree) {
    Branching& place = trees_[tree];
    if (const Offer* offer = bestOffer(tree); offer && !place.depth) {
        place.depth = offer->depth + 1;
        setParent(post, round, tree, offer->node);
    }
    if (!place.depth)
        return;
    Bytes bytes = beginMessage(Topic::TreeBeacon, round, tree);
    ByteWriter out(bytes);
    out.count(*place.depth);
    // Only the first copy names the parent, so that no child is counted twice.
    if (growth_[tree].beaconsSent++ == 0 && place.parent != noNode)
        writeNode(out, place.parent);
    post.send(everyone, MessageKind::Overlay, Traffic::Setup, bytes);
    if (post.port.config().contended && growth_[tree].beaconsSent < contendedBeacons)
        plan(growth_[tree].beaconAt, post.within(post.port.now(), round.step() / 4));
}

SubtreeSummary Forest::summaryOf(std::size_t tree) const {
    SubtreeSummary summary = own_;
    for (const Branching::Child& child : trees_[tree].children)
        summary.merge(child.summary);
    return summary;
}

Forest::Score Forest::scoreOf(NodeIndex self, std::size_t tree) const {
    Score best{0, self};
    for (const Branching& earlier : trees().first(tree + 1))
        best.depths += earlier.depth.value_or(0);
    for (const Report& report : growth_[tree].reports)
        best = report.score.beats(best) ? report.score : best;
    return best;
}

void Forest::sendSummary(const Post& post, const Round& round, std::size_t tree) {
    Growth& growth = growth_[tree];
    const SubtreeSummary summary = summaryOf(tree);
    // While the trees grow, a new version also tells the parent of each new child, for certifying it.
    if (trees_[tree].parent == noNode || (summary == growth.told && post.port.now() > round.crowning(tree)))
        return;
    growth.told = summary;
    Bytes bytes{round.number(), static_cast<std::uint8_t>(tree), ++growth.version};
    ByteWriter out(bytes);
    summary.write(out);
    if (const Score score = scoreOf(post.port.self(), tree);
        tree + 1 < trees_.size() && post.port.now() <= round.crowning(tree)) {
        out.count(score.depths);
        writeNode(out, score.node);
    }
    post.send(trees_[tree].parent, MessageKind::Summary, Traffic::Setup, bytes);
}

void Forest::removeChild(std::size_t tree, NodeIndex child) {
    std::erase_if(trees_[tree].children, [&](const Branching::Child& each) {
        memory_ -= each.node == child ? addressBytes + each.summary.memory() : 0;
        return each.node == child;
    });
    std::erase_if(growth_[tree].reports, [child](const Report& each) { return each.child == child; });
}

void Forest::onSummary(const Post& post, const Round& round, NodeIndex sender, ByteView message) {
    ByteReader in(message);
    const std::uint8_t number = in.byte();
    const std::size_t tree = in.byte();
    if (number != round.number() || tree >= trees_.size())
        return;
    Growth& growth = growth_[tree];
    if (in.done()) {
        removeChild(tree, sender);
        return noteChange(post, round, tree);
    }
    Report report{sender, {}, in.byte(), static_cast<std::uint8_t>(growth.version + 1)};
    // A retry can bring a summary again, or after a later one.
    const auto known = std::ranges::find(growth.reports, sender, &Report::child);
    if (known != growth.reports.end() && static_cast<std::int8_t>(report.version - known->version) <= 0)
        return;
    removeChild(tree, sender);
    SubtreeSummary& summary = trees_[tree].children.emplace_back(Branching::Child{sender, blank_}).summary;
    summary.read(in);
    memory_ += addressBytes + summary.memory();
    if (!in.done())
        report.score = {in.count(), readNode(in)};
    growth.reports.push_back(report);
    noteChange(post, round, tree);
}

void Forest::crown(const Post& post, const Round& round, std::size_t tree) {
    if (tree + 1 >= trees_.size())
        return;
    const Score best = scoreOf(post.port.self(), tree);
    if (const auto via =
            std::ranges::find(growth_[tree].reports, best.node, [](const Report& report) { return report.score.node; });
        via != growth_[tree].reports.end())
        return post.send(via->child, MessageKind::Overlay, Traffic::Setup, beginMessage(Topic::Crown, round, tree));
    if (trees_[tree + 1].depth)
        return;
    trees_[tree + 1].depth = 0;
    plan(growth_[tree + 1].beaconAt, round.beaconsOf(tree + 1, 0));
    plan(growth_[tree + 1].crownAt, round.crowning(tree + 1));
    post.narrate(event::Decision::Kind::Step, [&] {
        return fmt::format("The root of tree {} is {}, which is furthest from the roots so far.", tree + 2,
                           post.ownName());
    });
}

void Forest::certify(const Post& post, const Round& round, std::uint8_t version) {
    if (std::exchange(certified_, true))
        return;
    for (const Report& report : growth_[0].reports) {
        Bytes bytes = beginMessage(Topic::Go, round, 0);
        ByteWriter out(bytes);
        out.byte(report.version);
        for (const Value edge : {wholeBox_.left, wholeBox_.right, wholeBox_.bottom, wholeBox_.top}) {
            if (blank_.isPlanar)
                out.number(edge);
        }
        if (report.coveredFrom <= version)
            post.send(report.child, MessageKind::Overlay, Traffic::Setup, bytes);
    }
}

void Forest::onMessage(const Post& post, const Round& round, const Neighbourhood& neighbours, NodeIndex sender,
                       Topic topic, ByteReader& in) {
    const std::uint8_t number = in.byte();
    const std::size_t tree = in.byte();
    if (number != round.number() || tree >= trees_.size())
        return;
    if (topic == Topic::Crown)
        return crown(post, round, tree);
    if (topic == Topic::Go) {
        const std::uint8_t version = in.byte();
        if (!in.done())
            wholeBox_ = {in.number(), in.number(), in.number(), in.number()};
        return certify(post, round, version);
    }
    Growth& growth = growth_[tree];
    const auto depth = static_cast<std::uint32_t>(in.count());
    if (const auto parent = std::ranges::find(growth.offers, in.done() ? noNode : readNode(in), &Offer::node);
        parent != growth.offers.end())
        ++parent->children;
    if (!neighbours.has(sender) || (trees_[tree].depth && depth >= *trees_[tree].depth) ||
        std::ranges::count(growth.offers, sender, &Offer::node) > 0)
        return;
    growth.offers.push_back({sender, depth});
    if (!trees_[tree].depth && growth.offers.size() == 1)
        plan(growth.beaconAt,
             post.within(std::max(post.port.now(), round.beaconsOf(tree, depth + 1)), round.step() * 5 / 8));
}

void Forest::drop(const Post& post, const Round& round, NodeIndex node) {
    // Until the searches are over, a hole in the first tree must make them fail, and not hide targets from them.
    for (std::size_t tree = post.port.now() < round.end() ? 1 : 0; tree < trees_.size(); ++tree) {
        removeChild(tree, node);
        noteChange(post, round, tree);
        std::erase_if(growth_[tree].offers, [&](const Offer& offer) {
            return offer.node == node || (trees_[tree].depth && offer.depth >= *trees_[tree].depth);
        });
        if (tree > 0 && trees_[tree].parent == node) {
            growth_[tree].told.reset();
            setParent(post, round, tree, bestOffer(tree) ? bestOffer(tree)->node : noNode);
        }
    }
}

} // namespace motelens
