#include "strategies/auto/aimed_call.h"
#include "strategies/auto/carrier.h"
#include "strategies/auto/surveyor.h"
#include "strategies/common/join_window.h"
#include "strategies/common/reading_table.h"

#include <fmt/format.h>
#include <utility>

namespace motelens::adaptive {

namespace {

/// On a mote, for a box and its epochs.
constexpr std::size_t callBytes = 12;

/// Sends what can join, unless the sink has asked for silence and has not called for it since.
class NodeTask final : public Task {
public:
    explicit NodeTask(const Query& query) : query_(&query) {}

    void onStart(Port& port, TreeProgram& program) override {
        started_ = port.epoch();
        Surveyor::onStart(port, program);
    }

    Bytes report(Port& port, TreeProgram& program) override { return surveyor_.report(port, program.tree(), *query_); }
    void onReport(Port& port, ByteView survey) override { surveyor_.onReport(port, survey); }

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
        if (carrier_) {
            if (spells_.empty() || (port.sensing() && spells_.back().to < port.epoch()))
                carrier_->dismiss();
            Errand errand(*this, port, program);
            carrier_->onEpoch(errand.context());
        }
        if (std::exchange(joinedLate_, false) && spellAt(port.epoch()))
            complain(port, program, port.self());
    }

    void onReading(Port& port, TreeProgram& program, RowView reading) override {
        const Sides sides = query_->sidesOf(reading);
        surveyor_.noteReading(!sides.none());
        const bool isFirst = !query_->announcing.none() && !statics_;
        if (!query_->announcing.none())
            noteStatics(query_->staticsOf(reading, port.config().schema));
        if (isFirst && sides.none() && overlap(query_->sidesOpenTo(reading, port.config().schema), query_->announcing))
            program.submit(port, reading, sides);
        if (sides.none())
            return;
        if (query_->joinsInPlace)
            return window_.addOwn(joining(port, program), reading, sides, false, true);
        const Spell* spell = program.isSink() ? nullptr : spellAt(port.epoch());
        if (spell && spell->isMember)
            return sendToJoinPoint(port, program, *spell, reading, sides);
        if (!spell || (spell->isByRoll && hasChanged_) || isWanted(spell, reading, sides))
            return program.submit(port, reading, sides);
        keep(port, reading, sides, false);
    }

    Epoch onBulletin(Port& port, TreeProgram& program, ByteView bulletin) override {
        const Orders orders = Orders::decode(bulletin, query_->dimensions, port.config());
        if (orders.surveys) {
            Surveyor::beginLate(port, program);
            return port.epoch();
        }
        if (orders.trunk) {
            surveyor_.follow(port, program, *orders.trunk);
            return Epoch(std::numeric_limits<std::int64_t>::max());
        }
        if (orders.hush)
            obey(port, *orders.hush);
        answer(port, program, orders);
        return orders.span().second + query_->tableLength(port.config());
    }

    void onTimer(Port& port, TreeProgram& program) override {
        if (program.isSink())
            return surveyor_.end(port, program, *query_);
        const Bundle readings = std::exchange(outgoing_, {});
        // If the spell has ended, the sink has called for them.
        if (const Spell* spell = spellAt(port.epoch()); !spell || !spell->isMember)
            return;
        Errand errand(*this, port, program);
        carrier_->send(errand.context(), readings);
    }

    bool busy() const override { return joinedLate_ || !outgoing_.empty() || (carrier_ && carrier_->busy()); }

    void onMessage(Port& port, TreeProgram& program, const Incoming& message) override {
        if (message.envelope.kind == MessageKind::Search)
            return onAimedCalls(port, program, message.payload);
        Errand errand(*this, port, program);
        if (carrier_)
            carrier_->onParcel(errand.context(), message.from, Parcel::decode(message.payload));
        else if (message.envelope.to != everyone)
            errand.fault(port.self());
    }

    void onReturned(Port& port, TreeProgram& program, const Returned& message) override {
        // The sink repeats only the calls that were to pass the node named, so each must be.
        if (message.envelope.kind == MessageKind::Search)
            program.reportFault(port, message.envelope.to);
        else
            complain(port, program, message.envelope.to);
    }

    std::size_t memory() const override {
        return (kept_ ? kept_->memory() : 0) + (carrier_ ? carrier_->memory() : 0) + surveyor_.memory() +
               (calls_.size() + spells_.size()) * callBytes +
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
            // The carrier knows only the latest placement.
            if (spell.to < now)
                continue;
            add(spell.isMember ? adaptive::describe(carrier_->own().value(), ids)
                               : adaptive::describe(spell.silence, query_->dimensions, config.schema),
                spell.from, spell.to);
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

    void draw(Sketch& sketch, NodeIndex self) const override {
        surveyor_.draw(sketch, self);
        if (!spells_.empty() && spells_.back().isMember && !spells_.back().isOver)
            carrier_->draw(sketch);
    }

private:
    /// This node's part in a hush.
    struct Spell : Hush {
        bool isMember = false;
        /// Until then its readings go to the sink as well, where those from before the spell are.
        Epoch warmFrom;
        bool isOver = false;
        bool isByRoll = false;
    };

    /// Acts for the carrier during one event.
    class Errand final : public Carrier::Client {
    public:
        Errand(NodeTask& task, Port& port, TreeProgram& program) : task_(task), port_(port), program_(program) {}

        Carrier::Context context() { return {port_, *task_.query_, *this}; }
        void join(ByteView readings, Sides atSink) override { task_.join(port_, program_, readings, atSink); }
        void fault(NodeIndex suspect) override { task_.complain(port_, program_, suspect); }
        void tell(Outflow tally) override { program_.reportOutflow(port_, tally); }

    private:
        NodeTask& task_;
        Port& port_;
        TreeProgram& program_;
    };

    void answer(Port& port, TreeProgram& program, const Orders& orders) {
        calls_.insert(calls_.end(), orders.calls.begin(), orders.calls.end());
        const auto [from, to] = orders.span();
        if (kept_)
            kept_->sendMatches(port, program, *query_, from, to, [&](RowView reading, Sides sides) {
                return isWanted(spellAt(epochOf(reading)), reading, sides);
            });
    }

    void onAimedCalls(Port& port, TreeProgram& program, ByteView message) {
        const std::vector<AimedCall> aimed = decodeAimed(message, *query_, port.config());
        passOn(port, *query_, aimed);
        Orders orders;
        std::ranges::transform(aimed, std::back_inserter(orders.calls), &AimedCall::call);
        answer(port, program, orders);
    }

    JoinWindow::Context joining(Port& port, TreeProgram& program) const {
        static const Expr always = Expr::constant(1);

        return {port,
                program,
                query_->window,
                {&*query_->match, &always},
                query_->window.reach() + (query_->joinsInPlace ? Epochs(0) : lateness()),
                carrier_ && carrier_->pairsGuests()};
    }

    const Spell* spellAt(Epoch epoch) const {
        const auto found =
            std::find_if(spells_.rbegin(), spells_.rend(), [&](const Spell& spell) { return spell.from <= epoch; });
        return found != spells_.rend() && epoch <= found->to ? &*found : nullptr;
    }

    bool isWanted(const Spell* spell, RowView reading, Sides sides) const {
        if (!spell || spell->isMember)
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
                    false,
                    renews ? spells_.back().warmFrom : hush.from + query_->window.reach()};
        spell.isByRoll = hush.silence.hasRoll();
        for (const Side side : bothSides) {
            const std::optional<Roll>& roll = hush.silence.rolls[side];

            if (roll && (!roll->has(port.self()) || started_ > roll->asOf))
                spell.silence.quiet[side].reset();
        }
        for (Spell& earlier : spells_) {
            earlier.isOver |= earlier.to >= hush.from;
            earlier.to = std::min(earlier.to, hush.from.previous());
        }
        std::erase_if(spells_, [](const Spell& earlier) { return earlier.to < earlier.from; });
        if (!renews && !hush.silence.members.empty())
            carrier_.emplace(port, *query_, hush);
        else if (!renews && carrier_)
            carrier_->dismiss();
        const bool takesPart = !hush.silence.members.empty() && carrier_ && carrier_->takesPart();
        spell.isMember = takesPart && carrier_->own();
        // Partners have been counting on it since the first epoch.
        joinedLate_ |= takesPart && hush.from <= port.epoch();
        if (takesPart || spell.silence.quiet[Side::First] || spell.silence.quiet[Side::Second])
            spells_.push_back(std::move(spell));
    }

    /// The sink pairs nodes and aims calls by their static attributes, and cannot see a quiet node's change.
    void noteStatics(std::uint64_t digest) {
        hasChanged_ |= std::exchange(statics_, digest).value_or(digest) != digest;
    }

    void sendToJoinPoint(Port& port, TreeProgram& program, const Spell& spell, RowView reading, Sides sides) {
        const Member& own = carrier_->own().value();
        const bool isSent = port.epoch() < spell.warmFrom || overlap(sides, own.toSink);
        keep(port, reading, sides, isSent);
        if (isSent)
            program.submit(port, reading, sides);
        if (hasChanged_ || (sides.bits & ~own.sides.bits) != 0)
            return complain(port, program, port.self());
        if (own.fanout.stops.front().joins)
            window_.addOwn(joining(port, program), reading, sides, isSent, true);
        if (!overlap(sides, own.travelling))
            return;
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

    void join(Port& port, TreeProgram& program, ByteView readings, Sides atSink) {
        Bundle bundle;
        query_->dense->unpack(readings, port.epoch(), bundle);
        std::vector<Value> reading(port.config().schema.columns.size(), null);
        for (std::size_t index = 0; index < query_->dense->count(bundle); ++index) {
            const Sides sides = query_->readTuple(bundle, index, reading);
            // Its partners may have been let go.
            if (epochOf(reading) < port.epoch() - lateness())
                complain(port, program, port.self());
            window_.addReceived(joining(port, program), reading, sides, overlap(sides, atSink));
        }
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
    /// For the latest spell that had join points.
    std::optional<Carrier> carrier_;
    /// For the join points.
    Bundle outgoing_;
    Surveyor surveyor_;
    Epoch started_;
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
