#include "model/input_limits.h"
#include "query/binder.h"
#include "query/block.h"
#include "query/normal_form.h"
#include "query/time_bounds.h"
#include "query/timing.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

/// Each use of a merged subquery's column repeats its expression, so only short ones are merged.
constexpr std::size_t mostMergedTerms = 64;

std::size_t termsIn(const Expr& expr) {
    std::size_t count = 1;
    for (const Expr& arg : expr.args)
        count += termsIn(arg);
    return count;
}

/// Whether it only selects and projects a table's readings.
bool canBeMerged(const Block& block) {
    return block.streams == Streams::All && !block.aggregate && block.inputs.size() == 1 && block.readsTablesOnly() &&
           block.inputs[0].window.isNow() &&
           std::ranges::all_of(block.project.values, [](const Expr& each) { return termsIn(each) <= mostMergedTerms; });
}

/// Whether the window holds the same rows that pass the test, with the test before it or after.
bool commutes(const Expr& test, const Input& input) {
    const Window& window = input.window;
    if (window.goesByTime())
        return true;
    const auto partitions = [&](ColumnIndex index) {
        return std::ranges::count(window.partition, Expr::read(Side::First, index)) > 0;
    };
    bool wholePartitions = window.rowSlide == 0;
    test.forEachColumn([&](const Expr& read) {
        const bool position = !input.subquery && read.column >= column::x && read.column <= column::z;
        wholePartitions &= partitions(read.column) || (position && partitions(column::id));
    });
    return wholePartitions;
}

/// Binds one SELECT, and through more of its kind the subqueries.
class Planner {
public:
    Planner(std::string_view text, const Schema& schema, const Timing& timing, const Select& select)
        : text_(text), schema_(schema), timing_(timing), select_(select), block_{.streams = select.streams},
          binder_(text, schema, select, openSources()) {}

    Block plan() {
        std::vector<SelectItem> items;
        for (const SelectItem& item : select_.items)
            std::ranges::move(binder_.expand(item), std::back_inserter(items));
        if (items.size() > 4 * limits::columns)
            fail(items.back().term.span, fmt::format("the answer has over {} columns", 4 * limits::columns));

        bindPartitions();
        sortConditions();
        const bool grouped = !select_.groupBy.empty() || select_.having ||
                             std::ranges::any_of(items, Binder::hasAggregate, &SelectItem::term);
        Aggregate aggregate{groupKeys(items)};
        // Beside an aggregate over windows, ts is the epoch of the evaluation.
        const Sides evaluated = hasOnlyNow() ? epochSides_ : Sides{3};
        for (const SelectItem& item : items) {
            const std::string title = item.alias.empty() ? heading(item.term) : item.alias;
            const bool isColumn = item.term.kind == Term::Kind::Name || item.term.kind == Term::Kind::Position;
            block_.project.names.push_back(title);
            names_.push_back(isColumn ? title.substr(title.rfind('.') + 1) : title);
            block_.project.values.push_back(grouped ? binder_.overGroups(item.term, aggregate, evaluated)
                                                    : binder_.overReadings(item.term, "SELECT"));
        }
        if (select_.having)
            aggregate.having = binder_.overGroups(*select_.having, aggregate, evaluated);
        if (grouped)
            block_.aggregate = std::move(aggregate);
        return std::move(block_);
    }

private:
    [[noreturn]] void fail(Span span, std::string cause) const { throw QueryError(text_, span, std::move(cause)); }

    Input& input(Side side) { return block_.inputs[raw(side)]; }

    /// Whether no window is written but [NOW].
    bool hasOnlyNow() const {
        return std::ranges::all_of(select_.sources, [](const Source& each) {
            return !each.window || (each.window->oldest.unit == Length::Unit::None && !each.window->slide);
        });
    }

    std::vector<Relation> openSources() {
        std::vector<Relation> relations;
        for (const Source& source : select_.sources) {
            if (relations.size() == bothSides.size())
                fail(source.span, "a query can join two tables, no more; join the first two in a subquery");
            const Side side = bothSides.at(relations.size());
            const std::string unnamed =
                source.subquery ? fmt::format("subquery{}", relations.size() + 1) : source.table;
            Relation& relation =
                relations.emplace_back(Relation{source.table, source.alias.empty() ? unnamed : source.alias});
            if (side == Side::Second && sameName(relation.alias, relations.front().alias))
                fail(source.span, fmt::format("both tables are called {0}; name them apart, as in FROM {1} p, {1} q",
                                              inQuotes(relation.alias), source.subquery ? "(...)" : source.table));
            Input opened = source.subquery ? openSubquery(*source.subquery, relation) : openTable(source);
            opened.scan.alias = relation.alias;
            for (Expr& test : opened.scan.selection)
                test = test.onSide(side);
            opened.window = timing_.window(source.window);
            block_.inputs.push_back(std::move(opened));
        }
        return relations;
    }

    Input openTable(const Source& source) const {
        const auto table =
            std::ranges::find_if(schema_.tables, [&](const Table& each) { return sameName(each.name, source.table); });
        if (table == schema_.tables.end()) {
            std::vector<std::string> names;
            std::ranges::transform(schema_.tables, std::back_inserter(names), &Table::name);
            fail(source.span,
                 fmt::format("unknown table {}{}", inQuotes(source.table), suggestion(source.table, names)));
        }
        Scan scan{source.table};
        if (table->members) {
            scan.selection.push_back(Expr::apply(Op::In, {Expr::read(Side::First, column::id)}));
            scan.selection.back().set = table->members;
        }
        if (const auto stride = static_cast<Value>(timing_.stride().count()); stride > 1) {
            const Expr phase =
                Expr::apply(Op::Remainder, {Expr::read(Side::First, column::ts), Expr::constant(stride)});
            scan.selection.push_back(Expr::apply(Op::Equal, {phase, Expr::constant(0)}));
        }
        return {scan};
    }

    Input openSubquery(const Select& subquery, Relation& relation) const {
        Planner inner(text_, schema_, timing_, subquery);
        const auto block = std::make_shared<const Block>(inner.plan());
        relation.holdsReadings = canBeMerged(*block);
        for (std::size_t index = 0; index < inner.names_.size(); ++index) {
            const Expr& value = block->project.values[index];
            const bool isStamp = block->streams != Streams::Deleted && value.op == Op::Column &&
                                 (block->aggregate ? value.column == ColumnIndex{0}
                                                   : value.column == column::ts && inner.epochSides_.has(value.side));
            const ColumnIndex stored = isStamp ? column::ts : static_cast<ColumnIndex>(stampColumns + index);
            relation.outputs.push_back({block->project.names[index], inner.names_[index],
                                        relation.holdsReadings ? value : Expr::read(Side::First, stored)});
        }
        return relation.holdsReadings ? Input{block->inputs[0].scan} : Input{.subquery = block};
    }

    void bindPartitions() {
        for (const Side side : block_.sides()) {
            const auto& clause = select_.sources[raw(side)].window;
            for (Term term : clause ? clause->partition : std::vector<Term>()) {
                term.qualifier = input(side).scan.alias;
                for (const SelectItem& item : binder_.expand({term}))
                    input(side).window.partition.push_back(
                        binder_.overReadings(item.term, "PARTITION BY").onSide(Side::First));
            }
        }
    }

    std::string heading(const Term& term) const {
        if (term.kind == Term::Kind::Name)
            return term.qualifier.empty() ? term.name : term.qualifier + '.' + term.name;
        std::string words(term.span.in(text_));
        std::ranges::replace_if(
            words, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
        words.erase(std::unique(words.begin(), words.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
                    words.end());
        return words;
    }

    std::vector<Expr> groupKeys(const std::vector<SelectItem>& items) {
        std::vector<Expr> keys;
        for (const Term& term : select_.groupBy) {
            const bool ordinal = term.kind == Term::Kind::Number;
            if (ordinal && (term.number < 1 || term.number > static_cast<double>(items.size())))
                fail(term.span, fmt::format("the select list has columns 1 to {}", items.size()));
            const SelectItem named = ordinal ? items[static_cast<std::size_t>(term.number) - 1] : SelectItem{term};
            for (const SelectItem& item : binder_.expand(named)) {
                Expr key = binder_.overReadings(item.term, "GROUP BY");
                const bool isEpoch = key.op == Op::Column && key.column == column::ts && epochSides_.has(key.side);
                if (!isEpoch && std::ranges::find(keys, key) == keys.end())
                    keys.push_back(std::move(key));
            }
        }
        return keys;
    }

    void sortConditions() {
        std::vector<Expr> conditions;
        conditions.reserve(select_.conditions.size());
        for (const Term& condition : select_.conditions)
            conditions.push_back(binder_.overReadings(condition, "WHERE; test it in HAVING"));
        for (Expr& conjunct : conjunctiveNormalForm(Expr::allOf(std::move(conditions)))) {
            const Sides sides = conjunct.sides();
            Input& tested = input(sides.has(Side::Second) ? Side::Second : Side::First);
            if (sides.both())
                block_.predicates.push_back(std::move(conjunct));
            else if (!conjunct.isConstant() || !holds(conjunct, RowPair()))
                (commutes(conjunct, tested) ? tested.scan.selection : tested.afterWindow)
                    .push_back(std::move(conjunct));
        }
        for (const Side side : block_.sides()) {
            if (input(side).window.isNow())
                epochSides_.add(Sides::only(side));
        }
        if (block_.inputs.size() == 1)
            return;
        if (hasOnlyNow())
            joinStreams();
        else
            block_.join = joinOfWindows();
    }

    /// Pairs that only the time conditions bound. Each belongs to the epoch of its later row.
    void joinStreams() {
        block_.join = joinByConditions();
        block_.pairsOnce = true;
        epochSides_ = {};
        for (const Side side : bothSides) {
            const Epochs wait = std::max(block_.join->window.seenFrom(side).most, Epochs(0));
            if (wait == Epochs(0))
                epochSides_.add(Sides::only(side));
            const auto longestRun = static_cast<std::int64_t>(limits::runLength / schema_.period);
            input(side).window.extent = Window::InTime{Duration(), schema_.period * std::min(wait.count(), longestRun)};
        }
    }

    /// Moves into the join those predicates that say more than their bounds on time.
    TimeBounds boundsOfPredicates(Join& join) const {
        TimeBounds bounds;
        for (const Expr& predicate : block_.predicates) {
            const TimeBounds implied = timeBoundsOf(predicate);
            bounds.narrow(implied);
            if (!implied.exact)
                join.predicates.push_back(predicate);
        }
        return bounds;
    }

    static TimeWindow windowOf(const TimeBounds& bounds) {
        if (bounds.most < bounds.least)
            return {Epochs(1), Epochs(0)};
        return {Epochs(std::llround(bounds.least)), Epochs(std::llround(bounds.most))};
    }

    std::optional<Join> joinOfWindows() const {
        const Window& first = block_.inputs[0].window;
        const Window& second = block_.inputs[1].window;
        if (!first.goesByTime() || !second.goesByTime())
            return std::nullopt;
        const bool inStep = first.slide == second.slide && first.slide % first.period == Duration();
        const Ages a = inStep ? first.agesWhenRenewed() : first.agesWhileHeld();
        const Ages b = inStep ? second.agesWhenRenewed() : second.agesWhileHeld();
        Join join;
        TimeBounds bounds = boundsOfPredicates(join);
        bounds.narrow(
            {static_cast<double>((a.newest - *b.oldest).count()), static_cast<double>((*a.oldest - b.newest).count())});
        join.window = windowOf(bounds);
        return join.window.reach() <= limits::window ? std::optional(join) : std::nullopt;
    }

    Join joinByConditions() const {
        Join join;
        const TimeBounds bounds = boundsOfPredicates(join);
        std::optional<Span> timeCondition;
        for (const Expr& predicate : block_.predicates) {
            if (readsBothTimes(predicate))
                timeCondition = predicate.span;
        }
        if (!timeCondition)
            return join;
        if (select_.sources[0].window && select_.sources[1].window) {
            if (bounds.least > 0 || bounds.most < 0)
                fail(*timeCondition, "[NOW] on both tables pairs readings of one epoch, which this rules out; "
                                     "remove [NOW]");
            return join;
        }
        if (bounds.most < bounds.least) {
            join.window = windowOf(bounds);
            return join;
        }
        if (std::isinf(bounds.least) || std::isinf(bounds.most))
            fail(*timeCondition, fmt::format("this lets the two readings be any time apart; add a window, such as "
                                             "window({}.ts, {}.ts, 10)",
                                             block_.inputs[bounds.most <= 0 ? 1 : 0].scan.alias,
                                             block_.inputs[bounds.most <= 0 ? 0 : 1].scan.alias));
        if (std::max(bounds.most, -bounds.least) > static_cast<double>(limits::window.count()))
            fail(*timeCondition, fmt::format("the window is over the limit of {} epochs", limits::window.count()));
        join.window = windowOf(bounds);
        return join;
    }

    std::string_view text_;
    const Schema& schema_;
    const Timing& timing_;
    const Select& select_;
    Block block_;
    Binder binder_;
    /// The sides whose `ts` is always the epoch of the evaluation.
    Sides epochSides_;
    /// What a query around this one calls its columns.
    std::vector<std::string> names_;
};

} // namespace

std::shared_ptr<const Plan> compile(std::string_view text, const Schema& schema) {
    const Select query = parse(text);
    const Timing timing(text, query, schema.period);
    return split(Planner(text, schema, timing, query).plan(), schema, timing.lifetime());
}

} // namespace motelens
