#include "model/input_limits.h"
#include "query/binder.h"
#include "query/normal_form.h"
#include "query/time_bounds.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

class Planner {
public:
    Planner(std::string_view text, const Schema& schema)
        : text_(text), select_(parse(text)), binder_(text, schema, select_), scans_(binder_.scans()) {}

    Operator plan() {
        std::vector<SelectItem> items;
        for (const SelectItem& item : select_.items)
            std::ranges::move(binder_.expand(item), std::back_inserter(items));
        if (items.size() > 4 * limits::columns)
            binder_.fail(items.back().term.span, fmt::format("the answer has over {} columns", 4 * limits::columns));

        Operator input = filteredSources();
        const bool grouped = !select_.groupBy.empty() || select_.having ||
                             std::ranges::any_of(items, Binder::hasAggregate, &SelectItem::term);
        Aggregate aggregate{groupKeys(items)};
        Project project;
        for (const SelectItem& item : items) {
            project.names.push_back(item.alias.empty() ? heading(item.term) : item.alias);
            project.values.push_back(grouped ? binder_.overGroups(item.term, aggregate, epochSides_)
                                             : binder_.overReadings(item.term, "SELECT"));
        }
        if (select_.having)
            aggregate.having = binder_.overGroups(*select_.having, aggregate, epochSides_);
        if (grouped)
            input = {std::move(aggregate), {std::move(input)}};
        return {std::move(project), {std::move(input)}};
    }

private:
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
                binder_.fail(term.span, fmt::format("the select list has columns 1 to {}", items.size()));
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

    Operator filteredSources() {
        std::vector<Expr> conditions;
        conditions.reserve(select_.conditions.size());
        for (const Term& condition : select_.conditions)
            conditions.push_back(binder_.overReadings(condition, "WHERE; test it in HAVING"));
        std::vector<Expr> joinPredicates;
        for (Expr& conjunct : conjunctiveNormalForm(Expr::allOf(std::move(conditions)))) {
            const Sides sides = conjunct.sides();
            if (sides.both())
                joinPredicates.push_back(std::move(conjunct));
            else if (!conjunct.isConstant() || !holds(conjunct, RowPair()))
                scans_[sides.has(Side::Second) ? 1 : 0].selection.push_back(std::move(conjunct));
        }
        if (scans_.size() == 1)
            return {scans_[0]};
        Join join = windowed(std::move(joinPredicates));
        // A row belongs to the epoch of its later reading.
        epochSides_ = {};
        for (const Side side : bothSides) {
            if (join.window.seenFrom(side).most <= Epochs(0))
                epochSides_.add(Sides::only(side));
        }
        return {std::move(join), {{scans_[0]}, {scans_[1]}}};
    }

    Join windowed(std::vector<Expr> predicates) const {
        Join join;
        TimeBounds bounds;
        std::optional<Span> timeCondition;
        for (Expr& predicate : predicates) {
            const TimeBounds implied = timeBoundsOf(predicate);
            bounds.narrow(implied);
            if (readsBothTimes(predicate))
                timeCondition = predicate.span;
            if (!implied.exact)
                join.predicates.push_back(std::move(predicate));
        }
        if (!timeCondition)
            return join;
        if (select_.sources[0].now && select_.sources[1].now) {
            if (bounds.least > 0 || bounds.most < 0)
                binder_.fail(*timeCondition, "[NOW] on both tables pairs readings of one epoch, which this rules out; "
                                             "remove [NOW]");
            return join;
        }
        if (bounds.most < bounds.least) {
            join.window = {Epochs(1), Epochs(0)};
            return join;
        }
        if (std::isinf(bounds.least) || std::isinf(bounds.most))
            binder_.fail(*timeCondition,
                         fmt::format("this lets the two readings be any time apart; add a window, such as "
                                     "window({}.ts, {}.ts, 10)",
                                     scans_[bounds.most <= 0 ? 1 : 0].alias, scans_[bounds.most <= 0 ? 0 : 1].alias));
        if (std::max(bounds.most, -bounds.least) > static_cast<double>(limits::window.count()))
            binder_.fail(*timeCondition,
                         fmt::format("the window is over the limit of {} epochs", limits::window.count()));
        join.window = {Epochs(std::llround(bounds.least)), Epochs(std::llround(bounds.most))};
        return join;
    }

    std::string_view text_;
    Select select_;
    Binder binder_;
    std::vector<Scan> scans_;
    Sides epochSides_ = Sides::only(Side::First);
};

} // namespace

std::shared_ptr<const Plan> compile(std::string_view text, const Schema& schema) {
    return std::make_shared<Plan>(Planner(text, schema).plan(), schema);
}

} // namespace motelens
