#include "strategies/substrate/initiation.h"

#include <fmt/format.h>

namespace motelens::substrate {
namespace {

using Role = Pairing::Role;

/// What a home tells a node that has registered, or 0 in the registration itself.
enum class Verdict : std::uint8_t { Asked, Send, NoPartner, NoRoom };

struct Note {
    Verdict verdict{};
    std::uint8_t round = 0;
    Side side{};
    /// Whoever wrote it.
    Located writer;
    Value key = 0;

    Bytes encode() const {
        Bytes bytes{static_cast<std::uint8_t>(raw(verdict) * 2 + raw(side)), round};
        ByteWriter out(bytes);
        writeNode(out, writer.node);
        writer.at.write(out);
        if (verdict == Verdict::Asked)
            out.number(key);
        return bytes;
    }

    static Note decode(ByteView bytes) {
        ByteReader in(bytes);
        const std::uint8_t code = in.byte();
        return {static_cast<Verdict>(code / 2),
                in.byte(),
                bothSides.at(code % 2),
                {readNode(in), Spot::read(in)},
                in.done() ? 0 : in.number()};
    }
};

/// Where links are not those of a unit disk, GPSR can end at two nodes for one key. So a home must claim its key from
/// the sink, which grants each once.
class Hashing final : public Initiation {
public:
    Hashing(Time start, Time decision) : start_(start), decision_(decision) {}

    Time nextTime() const override { return std::min(start_, decision_); }
    bool isWhole() const override { return start_ == never && unanswered_.none(); }
    std::size_t memory() const override { return members_ * (addressBytes + 9) + keys_.size() * sizeof(Value); }

    void onTime(const Context& context) override {
        if (start_ > context.post.port.now())
            return decide(context);
        start_ = never;
        const RowView own = context.post.port.constants();
        const Box& box = context.forest.wholeBox();
        for (const Side side : bothSides) {
            const Value key = evaluate(context.query.key.values[side].front(), own) + 0.0;
            if (!context.query.mayBe(side, own) || isNull(key))
                continue;
            unanswered_.add(Sides::only(side));
            if (context.forest.isCertified())
                send(context,
                     {Verdict::Asked, context.round.number(), side, context.neighbours.self(context.post.port), key},
                     {noNode, hashedSpot(key, {{box.left, box.bottom}, {box.right, box.top}})});
        }
    }

    void onParcel(const Context& context, ByteView payload) override {
        const Note note = Note::decode(payload);
        if (note.round != context.round.number())
            return;
        if (note.verdict == Verdict::Asked)
            return enrol(context, note);
        unanswered_.bits &= ~Sides::only(note.side).bits;
        if (note.verdict == Verdict::NoRoom)
            context.pairs.shipped.add(Sides::only(note.side));
        if (note.verdict != Verdict::Send)
            return;
        Pairing& pairing = context.pairs.findOrAdd(note.writer.node, note.side);
        pairing.role = Role::Sends;
        pairing.spot = note.writer.at;
    }

    void onLetter(const Context& context, Letter letter) override {
        const Value key = ByteReader(letter.body).number();
        const Branching& place = context.forest.trees().front();
        if (letter.topic == Topic::Grant) {
            keys_[key].isGranted = true;
        } else if (place.parent != noNode && std::ranges::count(letter.path, place.parent) == 0) {
            letter.path.push_back(place.parent);
            context.pass(letter);
        } else if (place.depth == 0U &&
                   homes_.try_emplace(key, letter.path.front()).first->second == letter.path.front()) {
            letter = {Topic::Grant, letter.round, reversed(letter.path), letter.body};
            letter.path.size() == 1 ? onLetter(context, letter) : context.pass(letter);
        }
    }

private:
    struct Members {
        PerSide<std::vector<Located>> nodes;
        bool isGranted = false;
    };

    static void send(const Context& context, const Note& note, const Located& to) {
        const Bytes bytes = note.encode();
        Parcel parcel{.bearing = Bearing{to.at}, .addressee = to.node, .isTuple = false, .payload = bytes};
        context.route(parcel);
    }

    void enrol(const Context& context, const Note& note) {
        if (decision_ == never || context.forest.trees().empty())
            return;
        const auto [place, isNew] = keys_.try_emplace(note.key);
        if (std::vector<Located>& nodes = place->second.nodes[note.side];
            std::ranges::count(nodes, note.writer.node, &Located::node) == 0) {
            nodes.push_back(note.writer);
            ++members_;
        }
        if (!isNew)
            return;
        context.post.narrate(event::Decision::Kind::Step, [&] {
            return fmt::format("The key {} hashes nearest to {}, which becomes its home.", valueText(note.key),
                               context.post.ownName());
        });
        Letter claim{Topic::Claim, context.round.number(), {context.post.port.self()}};
        ByteWriter(claim.body).number(note.key);
        onLetter(context, claim);
    }

    void decide(const Context& context) {
        decision_ = never;
        const Query& query = context.query;
        const std::size_t windowBytes =
            static_cast<std::size_t>(query.retention(context.post.port.config()).count() + 1) * query.tuples.size();
        std::size_t used = 0;
        for (const auto& [key, members] : std::exchange(keys_, {})) {
            const std::size_t pairs = members.nodes[Side::First].size() * members.nodes[Side::Second].size();
            const std::size_t needed =
                (members.nodes[Side::First].size() + members.nodes[Side::Second].size()) * windowBytes;
            const Verdict verdict = pairs == 0                                               ? Verdict::NoPartner
                                    : query.pairBytes > 0 && used + needed > query.pairBytes ? Verdict::NoRoom
                                                                                             : Verdict::Send;
            if (!members.isGranted)
                continue;
            used += verdict == Verdict::Send ? needed : 0;
            context.pairs.begun += pairs;
            context.pairs.unfit += verdict == Verdict::NoRoom ? pairs : 0;
            context.pairs.homed += verdict == Verdict::Send ? pairs : 0;
            for (const Side side : bothSides) {
                for (const Located& member : members.nodes[side])
                    send(context, {verdict, context.round.number(), side, context.neighbours.self(context.post.port)},
                         member);
            }
        }
        members_ = 0;
    }

    Time start_;
    Time decision_;
    Sides unanswered_;
    std::map<Value, Members> keys_;
    std::size_t members_ = 0;
    /// At the sink.
    std::map<Value, NodeIndex> homes_;
};

} // namespace

Polymorphic<Initiation> initiateByHash(const Round& round, NodeIndex self) {
    return Hashing(round.searchOf(self), round.decision());
}

} // namespace motelens::substrate
