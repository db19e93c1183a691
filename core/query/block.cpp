#include "query/block.h"

#include "query/token_reader.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

std::string ago(std::int64_t count) {
    return count == 0 ? "ts" : fmt::format("ts - {}", count);
}

std::string windowText(const Window& window, const ColumnNamer& name) {
    std::string text;
    if (const auto* rows = std::get_if<Window::InRows>(&window.extent)) {
        text = rows->newest == 0 ? fmt::format("the last {} row{}", rows->oldest + 1, rows->oldest == 0 ? "" : "s")
                                 : fmt::format("the rows from {} to {} before the last", rows->oldest, rows->newest);
        for (const Expr& key : window.partition)
            text += (&key == window.partition.data() ? " of each " : ", ") + describe(key, name);
    } else {
        const auto [first, last] = window.rangeAt(Epoch(0));
        text = last < first    ? "no epoch, as it falls between two"
               : first == last ? "epoch " + ago(-last.number())
                               : fmt::format("epochs {} to {}", ago(-first.number()), ago(-last.number()));
    }
    if (window.rowSlide > 0)
        return text + fmt::format(", renewed every {} rows", window.rowSlide);
    return window.everySample ? text : text + fmt::format(", renewed every {} s", Seconds(window.slide).count());
}

std::string columnName(const Input& input, ColumnIndex column, const Schema& schema) {
    return input.subquery && raw(column) >= stampColumns ? input.subquery->project.names[raw(column) - stampColumns]
                                                         : spelled(schema[column].name);
}

} // namespace

bool Block::readsTablesOnly() const {
    return std::ranges::none_of(inputs, [](const Input& each) { return each.subquery != nullptr; });
}

Ages Block::ages() const {
    std::optional<Epochs> newest;
    std::optional<Epochs> oldest = Epochs(0);
    for (const Input& each : inputs) {
        const Ages own =
            inputs.size() == 1 && streams == Streams::All ? each.window.agesWhenRenewed() : each.window.agesWhileHeld();
        const Ages below = each.subquery ? each.subquery->ages() : Ages();
        // A difference also depends on the evaluation before.
        const Epochs before =
            streams == Streams::All ? Epochs(0) : Calendar{{}, each.window.period}.covering(each.window.slide);
        newest = std::min(newest.value_or(own.newest + below.newest), own.newest + below.newest);
        if (oldest && own.oldest && below.oldest)
            oldest = std::max(*oldest, *own.oldest + *below.oldest + before);
        else
            oldest.reset();
    }
    return {newest.value_or(Epochs(0)), oldest};
}

std::string Block::describe(const Schema& schema, std::size_t indent) const {
    const ColumnNamer name = [&](Side side, ColumnIndex column) {
        return (inputs.size() > 1 ? spelled(input(side).scan.alias) + '.' : "") +
               columnName(input(side), column, schema);
    };
    std::string text;
    // Each operator stands to the right of the one that it feeds.
    const auto open = [&](std::string_view words) {
        text += fmt::format("{:{}}{}\n", "", indent, words);
        indent += 2;
    };
    const auto note = [&](std::string_view words) { text += fmt::format("{:{}}{}\n", "", indent - 2, words); };
    const auto tests = [&](std::string_view kind, const std::vector<Expr>& conjuncts) {
        for (const Expr& test : conjuncts)
            note(fmt::format("| {}: {}", kind, motelens::describe(test, name)));
    };
    open(fmt::format("{} of {}", shouted(streamWords.at(raw(streams))), fmt::join(project.names, ", ")));
    for (const std::string& words : aggregate ? aggregate->describe(name) : std::vector<std::string>())
        words.starts_with('|') ? note(words) : open(words);
    if (inputs.size() > 1) {
        open("Join");
        tests("join", predicates);
    }
    const std::size_t inputIndent = indent;
    for (const Input& each : inputs) {
        indent = inputIndent;
        if (!each.window.isNow()) {
            open("Window of " +
                 windowText(each.window, [&](Side, ColumnIndex column) { return columnName(each, column, schema); }));
            tests("then", each.afterWindow);
        }
        const Scan& scan = each.scan;
        open(each.subquery ? "Subquery " + scan.alias
                           : "Scan " + scan.table + (scan.alias == scan.table ? "" : " AS " + scan.alias));
        tests("selection", scan.selection);
        if (each.subquery)
            text += each.subquery->describe(schema, indent);
    }
    return text;
}

} // namespace motelens
