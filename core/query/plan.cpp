#include "query/plan.h"

#include "query/block.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace motelens {
namespace {

class PlanText {
public:
    explicit PlanText(const Plan& plan) : plan_(plan) {}

    std::string of(const Operator& node, std::size_t indent = 0) {
        indent_ = indent;
        std::visit([this](const auto& step) { write(step); }, node.step);
        for (const Operator& input : node.inputs)
            of(input, indent + 2);
        return text_;
    }

private:
    void line(std::string_view words) { text_ += fmt::format("{:{}}{}\n", "", indent_, words); }

    void predicates(std::string_view kind, const std::vector<Expr>& tests) {
        for (const Expr& test : tests)
            line(fmt::format("| {} {}: {}", plan_.isStatic(test) ? "static" : "dynamic", kind, plan_.describe(test)));
    }

    void write(const Scan& scan) {
        line(fmt::format("Scan {}{}", scan.table, scan.alias == scan.table ? "" : " AS " + scan.alias));
        predicates("selection", scan.selection);
    }

    void write(const Join& join) {
        line("Join");
        line(fmt::format("| window: {} <= {} - {} <= {}", join.window.least.count(),
                         plan_.nameOf(Side::Second, column::ts), plan_.nameOf(Side::First, column::ts),
                         join.window.most.count()));
        predicates("join", join.predicates);
    }

    void write(const Aggregate& aggregate) {
        for (const std::string& words : aggregate.describe(std::bind_front(&Plan::nameOf, &plan_)))
            line(words);
    }

    void write(const Project& project) { line(fmt::format("Project {}", fmt::join(project.names, ", "))); }

    const Plan& plan_;
    std::string text_;
    std::size_t indent_ = 0;
};

} // namespace

std::vector<std::string> Aggregate::rowNames(const ColumnNamer& name) const {
    std::vector<std::string> names{"ts"};
    for (const Expr& key : keys)
        names.push_back(motelens::describe(key, name));
    for (const AggregateCall& call : calls) {
        const bool rows = call.function == AggregateFunction::CountRows;
        const auto named = std::ranges::find(aggregateFunctions(), rows ? AggregateFunction::Count : call.function,
                                             [](const auto& each) { return each.second; });
        names.push_back(fmt::format("{}({})", named->first, rows ? "*" : motelens::describe(call.argument, name)));
    }
    return names;
}

std::vector<std::string> Aggregate::describe(const ColumnNamer& name) const {
    const std::vector<std::string> groupRow = rowNames(name);
    const std::span all(groupRow);
    std::vector lines{fmt::format("Aggregate {} by {}", fmt::join(all.last(calls.size()), ", "),
                                  fmt::join(all.first(1 + keys.size()), ", "))};
    if (having != Expr::constant(1))
        lines.push_back("| having: " +
                        motelens::describe(having, [&](Side, ColumnIndex index) { return groupRow[raw(index)]; }));
    return lines;
}

Plan::Plan(Operator root, Schema schema, std::shared_ptr<const Block> sinkPart, std::optional<Epochs> lifetime)
    : root_(std::move(root)), schema_(std::move(schema)), sinkPart_(std::move(sinkPart)), lifetime_(lifetime) {
    index(root_);
    for (const Side side : sides())
        selections_[side] = Expr::allOf(scan(side).selection);
}

const Project& Plan::project() const {
    return sinkPart_ ? sinkPart_->project : std::get<Project>(root_.step);
}

void Plan::index(const Operator& node) {
    if (const auto* scan = std::get_if<Scan>(&node.step))
        scans_.push_back(scan);
    else if (const auto* join = std::get_if<Join>(&node.step))
        join_ = join;
    else if (const auto* aggregate = std::get_if<Aggregate>(&node.step))
        aggregate_ = aggregate;
    for (const Operator& input : node.inputs)
        index(input);
}

Sides Plan::sidesOf(RowView reading) const {
    Sides passed;
    for (const Side side : sides()) {
        if (holds(selections_[side], reading))
            passed.add(Sides::only(side));
    }
    return passed;
}

std::vector<ColumnIndex> Plan::columnsAfterSelection(Side side) const {
    std::set<ColumnIndex> found;
    const auto add = [&](const Expr& expr) {
        expr.forEachColumn([&](const Expr& read) {
            if (read.side == side)
                found.insert(read.column);
        });
    };
    if (join_)
        std::ranges::for_each(join_->predicates, add);
    if (aggregate_) {
        std::ranges::for_each(aggregate_->keys, add);
        std::ranges::for_each(aggregate_->calls, add, &AggregateCall::argument);
    } else {
        std::ranges::for_each(std::get<Project>(root_.step).values, add);
    }
    return {found.begin(), found.end()};
}

std::vector<ColumnIndex> Plan::columns() const {
    std::set<ColumnIndex> found;
    for (const Side side : sides()) {
        for (const ColumnIndex index : columnsAfterSelection(side))
            found.insert(index);
        selections_[side].forEachColumn([&](const Expr& read) { found.insert(read.column); });
    }
    return {found.begin(), found.end()};
}

std::vector<ColumnIndex> Plan::sensedColumns() const {
    std::vector<ColumnIndex> sensed = columns();
    std::erase_if(sensed, [this](ColumnIndex index) { return schema_[index].kind != Column::Kind::Sensed; });
    return sensed;
}

bool Plan::isStatic(const Expr& expr) const {
    return motelens::isStatic(expr, schema_);
}

std::string Plan::nameOf(Side side, ColumnIndex column) const {
    return (join_ ? spelled(scan(side).alias) + '.' : "") + spelled(schema_[column].name);
}

std::string Plan::describe(const Expr& expr) const {
    return motelens::describe(expr, [this](Side side, ColumnIndex column) { return nameOf(side, column); });
}

std::vector<std::string> Plan::groupRowNames() const {
    return aggregate_->rowNames(std::bind_front(&Plan::nameOf, this));
}

std::string Plan::describe() const {
    if (!sinkPart_)
        return PlanText(*this).of(root_);
    return fmt::format("At the sink, as each epoch closes\n{}Its input, which the network can work out\n{}",
                       sinkPart_->describe(schema_, 2), PlanText(*this).of(root_, 2));
}

} // namespace motelens
