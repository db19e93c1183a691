#include "strategies/auto/query.h"
#include "strategies/common/join_window.h"
#include "strategies/common/reading_table.h"

#include <fmt/format.h>
#include <utility>

namespace motelens::adaptive {

namespace {

constexpr Sketch::Layer routeLayer{"join path", 4};
constexpr Sketch::Layer pointLayer{"join point", 3};
/// On a mote, for a box and its epochs.
constexpr std::size_t callBytes = 12;
constexpr Sides eitherSide{3};

/// Sends what can join, unless the sink has asked for silence and has not called for it since.
class NodeTask final : public Task {
public:
    explicit NodeTask(const Query& query) : query_(&query) {}

    void onEpoch(Port& port, TreeProgram& program) override {
        if (window_.size() > 0)
            window_.expire(joining(port, program));
        if (!query_->twoWay)
            return;
        std::erase_if(calls_, [&](const Call& call) { return call.to < port.epoch(); });
        if (!spells_.empty() && spells_.front().to < port.epoch() - query_->tableLength(port.config()))
            spells_.erase(spells_.begin());
        if (!outgoing_.empty())
            awaitWave(port);
        if (std::exchange(joinedLate_, false) && spellAt(port.epoch()))
            complain(port, program, port.self());
    }

    void onReading(Port& port, TreeProgram& program, RowView reading) override {
        const Sides sides = query_->sidesOf(reading);
        if (query_->introducing == Introducing::Neighbours)
            noteStatics(reading, port.config().schema);
        if (sides.none())
            return;
        if (query_->joinsInPlace)
            return window_.addOwn(joining(port, program), reading, sides, false, true);
        const Spell* spell = program.isSink() ? nullptr : spellAt(port.epoch());
        if (spell && !spell->parts.empty())
            return sendToJoinPoint(port, program, *spell, reading, sides);
        if (!spell || isWanted(spell, reading, sides))
            return program.submit(port, reading, sides);
        keep(port, reading, sides, false);
    }

    Epoch onBulletin(Port& port, TreeProgram& program, ByteView bulletin) override {
        const Orders orders = Orders::decode(bulletin, query_->dimensions, port.config());
        if (orders.hush)
            obey(port, *orders.hush);
        calls_.insert(calls_.end(), orders.calls.begin(), orders.calls.end());
        const auto [from, to] = orders.span();
        if (kept_)
            kept_->sendMatches(port, program, *query_, from, to, [&](RowView reading, Sides sides) {
                return isWanted(spellAt(epochOf(reading)), reading, sides);
            });
        return to + query_->tableLength(port.config());
    }

    void onTimer(Port& port, TreeProgram& program) override {
        const Bundle readings = std::exchange(outgoing_, {});
        const Spell* spell = spellAt(port.epoch());
        // If the spell has ended, the sink has called for them.
        if (!spell)
            return;
        const std::size_t room = query_->denseRoom;
        for (const Member& part : spell->parts) {
            Parcel parcel{{part.route.begin() + 1, part.route.end()}};
            query_->dense->pack(readings, port.epoch(), room - std::min(room / 2, parcel.encode().size()),
                                [&](ByteView frame) {
                                    parcel.readings = frame;
                                    forward(port, program, parcel);
                                });
        }
    }

    bool busy() const override { return joinedLate_ || !outgoing_.empty(); }

    void onMessage(Port& port, TreeProgram& program, const Incoming& message) override {
        forward(port, program, Parcel::decode(message.payload));
    }

    void onReturned(Port& port, TreeProgram& program, const Returned& message) override {
        complain(port, program, message.envelope.to);
    }

    std::size_t memory() const override {
        return (kept_ ? kept_->memory() : 0) + (calls_.size() + spells_.size()) * callBytes +
               (window_.size() + (outgoing_.empty() ? 0 : query_->dense->count(outgoing_))) *
                   (query_->tuples.size() + 1);
    }

    void describe(std::vector<StateTable>& tables, const MoteConfig& config, const PerNode<NodeId>& ids,
                  Epoch now) const override {
        StateTable table{"Orders", {"does", "epochs"}};
        const auto add = [&](std::string what, Epoch from, Epoch to) {
            if (to >= now)
                table.rows.push_back({std::move(what), fmt::format("{} to {}", from.number(), to.number())});
        };
        for (const Spell& spell : spells_) {
            for (const Member& part : spell.parts)
                add(fmt::format("join at node {}", raw(ids[part.route.back()])), spell.from, spell.to);
            if (spell.parts.empty())
                add(adaptive::describe(spell.silence, query_->dimensions, config.schema), spell.from, spell.to);
        }
        for (const Call& call : calls_)
            add("send " + adaptive::describe(call.box, query_->dimensions[call.side], config.schema), call.from,
                call.to);
        if (!table.rows.empty())
            tables.push_back(std::move(table));
        if (kept_)
            tables.push_back(kept_->describe(*query_, config.schema));
        if (window_.size() > 0)
            tables.push_back(window_.describe());
    }

    void draw(Sketch& sketch, NodeIndex) const override {
        if (spells_.empty() || spells_.back().isOver)
            return;
        for (const Member& part : spells_.back().parts) {
            if (part.route.size() == 1)
                continue;
            sketch.shapes.push_back({&routeLayer, Sketch::Style::Path, part.route});
            sketch.shapes.push_back({&pointLayer, Sketch::Style::Ring, {part.route.back()}});
        }
    }

private:
    /// This node's part in a hush.
    struct Spell : Hush {
        std::vector<Member> parts;
        /// Until then its readings go to the sink as well, where those from before the spell are.
        Epoch warmFrom;
        bool isOver = false;
    };

    JoinWindow::Context joining(Port& port, TreeProgram& program) const {
        static const Expr always = Expr::constant(1);

        return {port,
                program,
                query_->window,
                {&*query_->match, &always},
                query_->window.reach() + (query_->joinsInPlace ? Epochs(0) : lateness()),
                !query_->joinsInPlace};
    }

    const Spell* spellAt(Epoch epoch) const {
        const auto found =
            std::find_if(spells_.rbegin(), spells_.rend(), [&](const Spell& spell) { return spell.from <= epoch; });
        return found != spells_.rend() && epoch <= found->to ? &*found : nullptr;
    }

    bool isWanted(const Spell* spell, RowView reading, Sides sides) const {
        if (!spell || !spell->parts.empty())
            return !spell;
        const PerSide<Point> points = query_->pointsOf(reading, sides);
        return std::ranges::any_of(
                   bothSides,
                   [&](Side side) { return sides.has(side) && !spell->silence.isQuiet(side, points[side]); }) ||
               std::ranges::any_of(calls_,
                                   [&](const Call& call) { return call.admits(epochOf(reading), sides, points); });
    }

    void keep(Port& port, RowView reading, Sides sides, bool isSent) {
        if (!kept_)
            kept_.emplace(*query_, query_->tableLength(port.config()), eitherSide);
        kept_->store(*query_, reading, sides, isSent);
    }

    void obey(Port& port, const Hush& hush) {
        const bool renews = !spells_.empty() && !spells_.back().isOver && spells_.back().to.next() == hush.from;
        Spell spell{{hush.from, hush.to, {hush.silence.quiet}},
                    {},
                    renews ? spells_.back().warmFrom : hush.from + query_->window.reach()};
        for (Spell& earlier : spells_) {
            earlier.isOver |= earlier.to >= hush.from;
            earlier.to = std::min(earlier.to, hush.from.previous());
        }
        std::erase_if(spells_, [](const Spell& earlier) { return earlier.to < earlier.from; });
        bool takesPart = false;
        for (const Member& member : hush.silence.members) {
            if (member.node() == port.self())
                spell.parts.push_back(member);
            takesPart |= std::ranges::count(member.route, port.self()) > 0;
        }
        // Partners have been counting on it since the first epoch.
        joinedLate_ |= takesPart && hush.from <= port.epoch();
        if (takesPart || hush.silence.quiet[Side::First] || hush.silence.quiet[Side::Second])
            spells_.push_back(std::move(spell));
    }

    /// The sink pairs nodes by their static attributes, and cannot see a member's change.
    void noteStatics(RowView reading, const Schema& schema) {
        std::uint64_t digest = 0;
        for (const ColumnIndex index : query_->tuples.columns())
            digest = mix(
                digest ^
                (schema[index].kind == Column::Kind::Static ? std::bit_cast<std::uint64_t>(reading[raw(index)]) : 0));
        hasChanged_ |= std::exchange(statics_, digest).value_or(digest) != digest;
    }

    void sendToJoinPoint(Port& port, TreeProgram& program, const Spell& spell, RowView reading, Sides sides) {
        const bool isSent = port.epoch() < spell.warmFrom || spell.parts.front().alsoToSink;
        keep(port, reading, sides, isSent);
        if (isSent)
            program.submit(port, reading, sides);
        if (hasChanged_ || (sides.bits & ~spell.parts.front().sides.bits) != 0)
            return complain(port, program, port.self());
        if (outgoing_.empty())
            awaitWave(port);
        query_->dense->add(outgoing_, reading, sides);
    }

    /// Readings leave for the join point just before the wave that their matches must catch.
    void awaitWave(Port& port) const {
        if (query_->wave.carrier(port.epoch()) == port.epoch())
            port.setTimer(Timer::Task, port.now() + scaled(port.config().calendar.period / 32, port.random().unit()));
    }

    /// How late a reading may come to a join point.
    Epochs lateness() const { return query_->wave.span() + query_->wave.lag() + Epochs(1); }

    void join(Port& port, TreeProgram& program, ByteView readings) {
        Bundle bundle;
        query_->dense->unpack(readings, port.epoch(), bundle);
        std::vector<Value> reading(port.config().schema.columns.size(), null);
        for (std::size_t index = 0; index < query_->dense->count(bundle); ++index) {
            const Sides sides = query_->readTuple(bundle, index, reading);
            // Its partners may have been let go.
            if (epochOf(reading) < port.epoch() - lateness())
                complain(port, program, port.self());
            window_.addReceived(joining(port, program), reading, sides, false);
        }
    }

    void forward(Port& port, TreeProgram& program, Parcel parcel) {
        if (parcel.onward.empty())
            return join(port, program, parcel.readings);
        const NodeIndex next = parcel.onward.front();
        parcel.onward.erase(parcel.onward.begin());
        if (!port.send({.to = next,
                        .kind = MessageKind::Routed,
                        .traffic = Traffic::Data,
                        .persistent = true,
                        .query = query_->number},
                       parcel.encode()))
            complain(port, program, port.self());
    }

    /// The members still have their readings, and the sink will call for them.
    void complain(Port& port, TreeProgram& program, NodeIndex suspect) {
        if (std::exchange(complainedIn_, port.epoch()) != port.epoch())
            program.reportFault(port, suspect);
    }

    /// Kept alive by the program that runs this task.
    const Query* query_;
    /// In order of epoch.
    std::vector<Spell> spells_;
    std::vector<Call> calls_;
    std::optional<ReadingTable> kept_;
    JoinWindow window_;
    /// For the join point.
    Bundle outgoing_;
    std::optional<std::uint64_t> statics_;
    std::optional<Epoch> complainedIn_;
    bool hasChanged_ = false;
    bool joinedLate_ = false;
};

} // namespace

Polymorphic<Task> Query::makeTask(const MoteConfig&) const {
    return NodeTask(*this);
}

} // namespace motelens::adaptive
