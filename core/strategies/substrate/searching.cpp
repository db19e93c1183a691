#include "routing/best_route.h"
#include "strategies/substrate/initiation.h"

#include <fmt/format.h>

namespace motelens::substrate {
namespace {

using Kind = event::Decision::Kind;
using Role = Pairing::Role;

/// Beyond this, the path vectors are not kept for drawing.
constexpr std::size_t mostNodesDrawn = 2000;

std::string pathText(const Port& port, const PathVector& path) {
    Names names;
    std::ranges::transform(path, std::back_inserter(names), [&](NodeIndex node) { return port.nameOf(node); });
    for (std::string& name : names)
        name = name.starts_with("node ") ? name.substr(5) : name;
    return fmt::format("{}", fmt::join(names, ", "));
}

class Searching final : public Initiation {
public:
    explicit Searching(Time start) : next_(start) {}

    Time nextTime() const override { return next_; }
    bool isWhole() const override { return whole_; }
    bool isCrowded() const override { return crowded_; }
    std::size_t memory() const override { return searches_.memory() + offers_.size() * 8 * addressBytes; }

    void count(NamedCounts& counts) const override {
        counts["substrate.searches"] += attempts_;
        counts["substrate.search_frames"] += searchFrames_;
    }

    void onTime(const Context& context) override {
        Port& port = context.post.port;
        const Query& query = context.query;
        next_ = never;
        // By now all its replies have come, however long their way.
        if (echoed_ && (!query.usesPaths() || offers_.size() >= *echoed_))
            return conclude(context);
        const auto probe = query.mayBe(Side::First, port.constants()) ? query.probeFor(port.constants()) : std::nullopt;
        whole_ = !probe;
        if (!probe || attempts_ == Round::attempts || !context.forest.isCertified())
            return;
        context.pairs.joinsInPlace = query.arePair(port.constants(), port.constants());
        echoed_.reset();
        next_ = port.now() + context.round.patience();
        Search search{{port.self(), serialOf(context.round, attempts_)},
                      query.narrow || attempts_ + 1 == Round::attempts};
        ++attempts_;
        ByteWriter out(search.wanted);
        writeColumns(out, query.searchedColumns, port.constants(), port.config().schema);
        context.post.narrate(Kind::Step, [&] {
            return fmt::format(
                "The search of {} for its partners starts up every tree, and down wherever a summary is positive.",
                context.post.ownName());
        });
        react(context, searches_.onSearch(
                           context.forest.trees(), std::move(search), *probe,
                           {port.self(), noNode, Trees::first(context.forest.trees().size()), false, false, next_}));
    }

    void onSearch(const Context& context, const Incoming& message) override {
        Port& port = context.post.port;
        const Query& query = context.query;
        Search search = Search::decode(message.payload);
        const auto lead = std::ranges::find(search.recipients, port.self(), &Lead::node);
        if (lead == search.recipients.end() ||
            search.id.serial / Round::attempts != serialOf(context.round, 0) / Round::attempts)
            return;
        initiator_.resize(port.config().schema.columns.size(), null);
        ByteReader in(search.wanted);
        readColumns(in, query.searchedColumns, initiator_, port.config().schema);
        const RowView own = port.constants();
        const bool isTarget = search.id.initiator != port.self() && query.mayBe(Side::Second, own) &&
                              holds(query.staticJoin, RowPair{initiator_.data(), own.data()});
        const PathVector path = isTarget && query.usesPaths() ? search.path() : PathVector();
        const BestRoute::Arrival arrival{port.self(), message.from,    lead->climbs,
                                         isTarget,    query.keyIsId(), port.now() + context.round.patience()};
        searches_.forgetBefore(port.now());
        const BestRoute::Reaction reaction =
            searches_.onSearch(context.forest.trees(), std::move(search), query.probeFor(initiator_).value(), arrival);
        if (reaction.isNew && isTarget)
            reply(context, path);
        react(context, reaction);
    }

    void onEcho(const Context& context, NodeIndex sender, ByteView bytes) override {
        react(context, searches_.onEcho(sender, Echo::decode(bytes)));
    }

    void onLetter(const Context& context, Letter letter) override {
        ByteReader in(letter.body);
        const NodeIndex partner = letter.path.front();
        const PathVector back = reversed(letter.path);
        if (letter.topic == Topic::Found) {
            const Offer offer{back, in.byte(), static_cast<std::uint32_t>(in.count())};
            if (const auto known = offers_.find(partner); known != offers_.end())
                known->second = back.size() < known->second.path.size() ? offer : known->second;
            else if (!whole_ && offers_.size() <= Pairs::mostPartners)
                offers_.emplace(partner, offer);
        } else if (Pairing* pairing =
                       context.pairs.find(partner, letter.topic == Topic::Confirm ? Side::Second : Side::First);
                   !pairing || pairing->role != Role::Undecided) {
            return;
        } else if (letter.topic == Topic::Confirmed) {
            context.pairs.tryRole(context.query, *pairing, Role::Joins, back);
        } else {
            const std::size_t chosen = in.byte();
            const bool joinsHere = in.byte() != 0;
            pairing->found =
                chosen < pairing->found.size() ? std::vector{pairing->found[chosen]} : std::vector<PathVector>();
            if (context.pairs.tryRole(context.query, *pairing, joinsHere ? Role::Joins : Role::Sends, back) &&
                !joinsHere)
                context.pass({Topic::Confirmed, letter.round, back});
        }
    }

private:
    struct Offer {
        PathVector path;
        /// Which of the target's replies it was.
        std::uint8_t reply;
        std::uint32_t depth;
    };

    static std::uint8_t serialOf(const Round& round, int attempt) {
        return static_cast<std::uint8_t>(round.number() % (255 / Round::attempts) * Round::attempts + attempt);
    }

    void react(const Context& context, const BestRoute::Reaction& reaction) {
        const Port& port = context.post.port;
        if (reaction.onward)
            forward(context, *reaction.onward);
        if (!reaction.echo)
            return;
        const auto& [to, echo] = *reaction.echo;
        if (to != noNode) {
            Bytes bytes = echo.encode();
            bytes.insert(bytes.begin(), raw(Topic::Echo));
            context.post.send(to, MessageKind::Reply, Traffic::Setup, bytes);
        } else if (next_ != never && echo.id.serial == serialOf(context.round, attempts_ - 1)) {
            echoed_ = echo.targets;
            crowded_ |= echo.targets > Pairs::mostPartners;
            // A reply may be slower than the echo only where it has to wait for the channel.
            next_ = crowded_ ? never : port.config().contended ? next_ : port.now() + port.config().hop;
        }
    }

    void forward(const Context& context, const Search& search) {
        const MoteConfig& config = context.post.port.config();
        const auto send = [&](NodeIndex to, const Search& message) {
            const Bytes bytes = message.encode();
            searchFrames_ += frame::fragmentOf(bytes, config.payload, 0).count;
            context.post.send(to, MessageKind::Search, Traffic::Setup, bytes);
        };
        // A broadcast is not acknowledged, so it is used only where none has been lost yet.
        if (search.recipients.size() == 1 || (!config.contended && search.id.serial % Round::attempts == 0))
            return send(search.recipients.size() == 1 ? search.recipients.front().node : everyone, search);
        for (Search single = search; const Lead& lead : search.recipients) {
            single.recipients = {lead};
            send(lead.node, single);
        }
    }

    void reply(const Context& context, PathVector path) {
        const Port& port = context.post.port;
        if (!context.query.usesPaths())
            return context.pairs.shipped.add(Sides::only(Side::Second));
        crowded_ |= context.pairs.agreed.size() > 2 * Pairs::mostPartners;
        if (crowded_)
            return;
        Pairing& pairing = context.pairs.findOrAdd(path.front(), Side::Second);
        path.push_back(port.self());
        Letter letter{Topic::Found,
                      context.round.number(),
                      reversed(withoutLoops(path)),
                      {static_cast<std::uint8_t>(pairing.found.size())}};
        ByteWriter(letter.body).count(context.forest.trees().front().depth.value_or(0));
        if (port.config().nodeCount <= mostNodesDrawn)
            pairing.found.push_back(path);
        context.post.narrate(Kind::Step, [&] {
            return fmt::format("The search has found {} by way of {}, and it replies.", context.post.ownName(),
                               pathText(port, path));
        });
        context.pass(shortcut(context, std::move(letter)));
    }

    void conclude(const Context& context) {
        const Port& port = context.post.port;
        const Query& query = context.query;
        whole_ = true;
        context.pairs.begun = *echoed_ + (context.pairs.joinsInPlace ? 1 : 0);
        if (!query.usesPaths() && context.pairs.begun > 0)
            context.pairs.shipped.add({static_cast<std::uint8_t>(context.pairs.joinsInPlace ? 3 : 1)});
        const std::pair own(context.forest.trees().front().depth.value_or(0), port.self());
        for (const auto& [target, offer] : std::exchange(offers_, {})) {
            const bool joinsThere = query.placement == Placement::Nearer ? std::pair(offer.depth, target) < own
                                                                         : query.placement == Placement::Second;
            Pairing& pairing = context.pairs.findOrAdd(target, Side::First);
            if (!context.pairs.tryRole(query, pairing, joinsThere ? Role::Sends : Role::Joins, offer.path))
                continue;
            // It may rely on the target's readings only once the target has said that it will send them.
            pairing.role = joinsThere ? Role::Sends : Role::Undecided;
            context.post.narrate(Kind::Step, [&, &target = target, &offer = offer] {
                return fmt::format("Of the paths to {}, {} keeps the shortest: {}. They join at {}.",
                                   port.nameOf(target), context.post.ownName(), pathText(port, offer.path),
                                   port.nameOf(joinsThere ? target : port.self()));
            });
            context.pass({Topic::Confirm,
                          context.round.number(),
                          offer.path,
                          {offer.reply, joinsThere ? std::uint8_t{1} : std::uint8_t{0}}});
        }
    }

    BestRoute searches_;
    std::map<NodeIndex, Offer> offers_;
    /// How many targets its latest attempt found, once all have echoed.
    std::optional<std::uint64_t> echoed_;
    Time next_;
    std::uint8_t attempts_ = 0;
    bool whole_ = false;
    bool crowded_ = false;
    std::uint64_t searchFrames_ = 0;
    std::vector<Value> initiator_;
};

} // namespace

Letter shortcut(const Initiation::Context& context, Letter letter) {
    PathVector& path = letter.path;
    const auto self = std::ranges::find(path, context.post.port.self());
    auto furthest = path.end() - 1;
    while (furthest > self + 1 && !context.neighbours.has(*furthest))
        --furthest;
    if (context.post.port.config().substrate.shortcut && furthest > self + 1) {
        context.post.narrate(Kind::Step, [&] {
            return fmt::format("The reply takes a shortcut, since {} hears {} itself.", context.post.ownName(),
                               context.post.port.nameOf(*furthest));
        });
        path.erase(self + 1, furthest);
    }
    return letter;
}

Polymorphic<Initiation> initiateBySearch(const Round& round, NodeIndex self) {
    return Searching(round.searchOf(self));
}

} // namespace motelens::substrate
