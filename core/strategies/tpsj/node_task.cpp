#include "strategies/tpsj/node_task.h"

#include "strategies/common/tree_program.h"

#include <fmt/format.h>
#include <numeric>

namespace motelens::tpsj {
namespace {

/// Runs Q1* on every reading, and each phase-two query on the readings of its window.
class NodeTask final : public Task {
public:
    NodeTask(const Query& query, const MoteConfig& config) : query_(&query), readings_(query, config) {}

    void onEpoch(Port& port, TreeProgram&) override {
        std::erase_if(active_, [&](const Active& query) { return query.to < port.epoch(); });
    }

    void onReading(Port& port, TreeProgram& program, RowView reading) override {
        const Sides sides = query_->sidesOf(reading);
        const bool triggers = sides.has(query_->trigger) && !phaseOneOver_;
        const auto admitting =
            triggers || !sides.has(other(query_->trigger))
                ? active_.end()
                : std::ranges::find_if(active_, [&](const Active& query) {
                      return query.from <= port.epoch() && query_->terms.admits(query.filter, reading);
                  });
        const bool send = triggers || admitting != active_.end();
        readings_.store(*query_, reading, sides, send);
        if (!send)
            return;
        phaseOneOver_ = query_->once;
        narrate(port, reading, triggers ? nullptr : &admitting->filter);
        program.submit(port, reading, sides);
    }

    Epoch onBulletin(Port& port, TreeProgram& program, ByteView bulletin) override {
        Active fresh{Injection::decode(bulletin, query_->terms, port.config()), bulletin.size()};
        phaseOneOver_ = query_->once;
        readings_.sendMatches(port, program, *query_, fresh.from, fresh.to, [&](RowView reading, Sides) {
            const bool admitted = query_->terms.admits(fresh.filter, reading);
            if (admitted)
                narrate(port, reading, &fresh.filter);
            return admitted;
        });
        std::erase_if(active_, [&](const Active& old) {
            return fresh.from <= std::max(old.from, port.epoch().next()) && fresh.to >= old.to &&
                   fresh.filter.includes(old.filter);
        });
        const Epoch expires = fresh.to + readings_.length();
        active_.push_back(std::move(fresh));
        return expires;
    }

    std::size_t memory() const override {
        return std::accumulate(active_.begin(), active_.end(), readings_.memory(),
                               [](std::size_t bytes, const Active& query) { return bytes + query.bytes; });
    }

    void describe(std::vector<StateTable>& tables, const MoteConfig& config, const PerNode<NodeId>&,
                  Epoch) const override {
        StateTable& table = tables.emplace_back(StateTable{"Active queries", {"sends", "epochs"}});
        if (!phaseOneOver_) {
            const auto name = [&](Side, ColumnIndex index) { return config.schema[index].name; };
            table.rows.push_back({motelens::describe(query_->selections[raw(query_->trigger)], name), "all (Q1*)"});
        }
        for (const Active& query : active_)
            table.rows.push_back({query_->terms.describe(query.filter, config.schema),
                                  fmt::format("{} to {}", query.from.number(), query.to.number())});
        tables.push_back(readings_.describe(*query_, config.schema));
    }

private:
    struct Active : Injection {
        std::size_t bytes = 0;
    };

    void narrate(Port& port, RowView reading, const Filter* filter) const {
        if (!port.observedInDetail())
            return;
        const Schema& schema = port.config().schema;
        std::vector<std::string> values;
        for (const ColumnIndex index : query_->tuples.columns()) {
            if (schema[index].kind == Column::Kind::Sensed)
                values.push_back(schema[index].name + ' ' + valueText(reading[raw(index)]));
        }
        if (epochOf(reading) != port.epoch())
            values.push_back(fmt::format("kept from epoch {}", epochOf(reading).number()));
        port.report(event::Decision{
            port.self(), event::Decision::Kind::Reading,
            fmt::format("The reading of {}{} passes {}, so it goes to the sink.", port.nameOf(port.self()),
                        values.empty() ? "" : fmt::format(" ({})", fmt::join(values, ", ")),
                        filter ? "phase two (" + query_->terms.describe(*filter, schema) + ')' : "phase one (Q1*)")});
    }

    /// Kept alive by the program that runs this task.
    const Query* query_;
    ReadingTable readings_;
    std::vector<Active> active_;
    bool phaseOneOver_ = false;
};

} // namespace

Polymorphic<Task> Query::makeTask(const MoteConfig& config) const {
    return NodeTask(*this, config);
}

std::string Query::describeBulletin(ByteView bulletin, const MoteConfig& config) const {
    const Injection injection = Injection::decode(bulletin, terms, config);
    return fmt::format("{}, in epochs {} to {}", terms.describe(injection.filter, config.schema),
                       injection.from.number(), injection.to.number());
}

void Query::writeOwn(ByteWriter& out, const Schema& schema) const {
    TriggeredQuery::writeOwn(out, schema);
    terms.write(out, schema);
}

void Query::readOwn(ByteReader& in, const Schema& schema) {
    TriggeredQuery::readOwn(in, schema);
    terms.read(in, schema);
}

Bytes Injection::encode(const FilterTerms& terms, const MoteConfig& config) const {
    Bytes bytes;
    ByteWriter out(bytes);
    out.integer((from - config.calendar.first).count());
    out.count(static_cast<std::uint64_t>((to - from).count()));
    terms.writeFilter(out, filter, config.schema);
    return bytes;
}

Injection Injection::decode(ByteView bytes, const FilterTerms& terms, const MoteConfig& config) {
    ByteReader in(bytes);
    const Epoch from = config.calendar.first + Epochs(in.integer());
    return {from, from + Epochs(static_cast<std::int64_t>(in.count())), terms.readFilter(in, config.schema)};
}

} // namespace motelens::tpsj
