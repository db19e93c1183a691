#include "support/window_case.h"

#include <fmt/format.h>

namespace motelens::test {
namespace {

using Row = WindowCase::Row;
using Bag = WindowCase::Bag;
using Pairs = std::vector<std::pair<Row, Row>>;

enum Field : std::uint8_t { id, a, b };

struct TooLarge {};
constexpr std::size_t mostRows = 6000;

Bag where(const Bag& rows, const std::function<bool(const Row&)>& test) {
    Bag kept;
    std::ranges::copy_if(rows, std::back_inserter(kept), test);
    return kept;
}

/// NULL comes first.
Value sortable(Value value) {
    return isNull(value) ? -1e300 : value;
}

auto valuesOf(const Row& row) {
    return std::tuple(sortable(row.values[id]), sortable(row.values[a]), sortable(row.values[b]));
}

Bag less(Bag rows, const Bag& others) {
    for (const Row& other : others) {
        if (const auto found = std::ranges::find(rows, valuesOf(other), valuesOf); found != rows.end())
            rows.erase(found);
    }
    for (Row& row : rows)
        row.node = 0;
    return rows;
}

Bag byPosition(const Bag& seen, std::int64_t oldest, std::int64_t newest) {
    Bag held;
    for (std::int64_t back = newest; back <= oldest && back < std::ssize(seen); ++back)
        held.push_back(*(seen.rbegin() + back));
    return held;
}

/// COUNT(*) and MAX(p.a) by p.b, or SUM(q.a) and COUNT(p.b) over all.
Bag aggregated(const Pairs& pairs, bool byKey) {
    std::map<Value, Row> groups;
    for (const auto& [p, q] : pairs) {
        const Value key = byKey ? p.values[b] : 0;
        auto& values = groups.try_emplace(sortable(key), Row{.values = {key, null, 0}}).first->second.values;
        if (byKey)
            values = {key, std::fmax(values[a], p.values[a]), values[b] + 1};
        else
            values = {key, isNull(values[a]) ? q.values[a] : values[a] + (isNull(q.values[a]) ? 0 : q.values[a]),
                      values[b] + (isNull(p.values[b]) ? 0 : 1)};
    }
    Bag rows;
    for (const auto& [key, row] : groups)
        rows.push_back(row);
    return rows;
}

} // namespace

WindowCase::WindowCase(std::int64_t seed, std::int64_t period, ValueSet field)
    : random_(seed, motelens::Stream::Readings), period_(period), field_(std::move(field)) {
    showsEpoch_ = upTo(1) == 0;
    root_ = block(2);
    query_ = showsEpoch_ ? fmt::format("SELECT id, a, b, ts FROM ({})", root_.text) : root_.text;
}

std::optional<Rows> WindowCase::expected(const Bag& readings, std::int64_t first, std::int64_t last) const {
    Rows rows;
    try {
        for (const Row& row : root_.apply({readings, first, last})) {
            rows.emplace_back(row.values.begin(), row.values.end());
            if (showsEpoch_)
                rows.back().push_back(static_cast<Value>(row.ts));
        }
    } catch (const TooLarge&) {
        return std::nullopt;
    }
    return normalised(std::move(rows));
}

/// Mostly whole epochs, and otherwise halves.
std::int64_t WindowCase::someTime(int leastHalves) {
    const int halves = leastHalves + upTo(6);
    return period_ * (upTo(3) == 0 ? halves : halves + halves % 2) / 2;
}

std::string WindowCase::spell(std::int64_t milliseconds) {
    const auto time = static_cast<double>(milliseconds);
    const std::array spellings{fmt::format("{} ms", time), fmt::format("{} SECONDS", time / 1000),
                               fmt::format("{}sec", time / 1000), fmt::format("{} MIN", time / 60'000),
                               fmt::format("{} Epochs", time / static_cast<double>(period_))};
    return spellings.at(random_.below(spellings.size()));
}

WindowCase::Extent WindowCase::extent(bool& partitioned) {
    const auto byAge = [period = period_](std::int64_t oldest, std::int64_t newest) {
        return [=](const Bag& seen, std::int64_t now) {
            return where(seen, [&](const Row& row) {
                return now - oldest <= row.ts * period && row.ts * period <= now - newest;
            });
        };
    };
    const std::int64_t time = someTime(1);
    const std::int64_t gap = someTime(0) / 2;
    const int count = 1 + upTo(14);
    const int skipped = upTo(4);
    const int form = upTo(9);
    forms_.insert(
        std::array{"NOW", "NOW", "AT", "FROM", "FROM TO", "RANGE", "RANGE", "ROWS", "FROM TO in rows", "PARTITION BY"}
            .at(form));
    onlyLosesRows_ &= form < 7;
    switch (form) {
    case 0:
    case 1:
        return {"NOW", byAge(0, 0)};
    case 2:
        return {"AT NOW - " + spell(time), byAge(time, time)};
    case 3:
        return {"from now-" + spell(time), byAge(time, 0)};
    case 4: {
        const std::string from = spell(time + gap);
        return {fmt::format("FROM NOW - {} TO NOW - {}", from, spell(gap)), byAge(time + gap, gap)};
    }
    case 5:
    case 6:
        return {"RANGE " + spell(time), byAge(time - 1, 0)};
    case 7:
        return {fmt::format(fmt::runtime(skipped % 2 == 0 ? "ROWS {}" : "RANGE {} ROWS"), count),
                [=](const Bag& seen, std::int64_t) { return byPosition(seen, count - 1, 0); }};
    case 8:
        return {fmt::format("FROM NOW - {} ROWS TO NOW - {} ROWS", count + skipped, skipped),
                [=](const Bag& seen, std::int64_t) { return byPosition(seen, count + skipped, skipped); }};
    default:
        partitioned = true;
        const Field key = skipped == 0 ? b : id;
        return {fmt::format("PARTITION BY {} ROWS {}", key == b ? "b" : "id", 1 + count % 3),
                [=](const Bag& seen, std::int64_t) {
                    std::map<Value, Bag> parts;
                    for (const Row& row : seen)
                        parts[sortable(row.values.at(key))].push_back(row);
                    Bag held;
                    for (const auto& [value, rows] : parts)
                        std::ranges::copy(byPosition(rows, count % 3, 0), std::back_inserter(held));
                    return held;
                }};
    }
}

WindowCase::Windowing WindowCase::window() {
    bool partitioned = false;
    const Extent held = extent(partitioned);
    const int form = upTo(7);
    if (form == 0 && !partitioned) {
        forms_.insert("SLIDE in rows");
        onlyLosesRows_ = false;
        const int every = 2 + upTo(20);
        return {fmt::format("[{} SLIDE {} ROWS]", held.text, every),
                [=, period = period_](const Bag& stream, std::int64_t epoch) {
                    std::vector<Bag> windows;
                    for (std::ptrdiff_t count = every; count <= std::ssize(stream); count += every) {
                        if (const Bag seen(stream.begin(), stream.begin() + count); seen.back().ts == epoch)
                            windows.push_back(held.apply(seen, epoch * period));
                    }
                    return windows;
                }};
    }
    const bool slides = form == 1 || form == 2;
    const std::int64_t slide = slides ? someTime(1) : period_;
    if (slides)
        forms_.insert(slide % period_ == 0 ? "SLIDE in epochs" : "SLIDE between epochs");
    return {fmt::format("[{}{}]", held.text, slides ? " SLIDE " + spell(slide) : ""),
            [=, period = period_](const Bag& stream, std::int64_t epoch) {
                const Bag seen = where(stream, [&](const Row& row) { return row.ts <= epoch; });
                std::vector<Bag> windows;
                for (std::int64_t now = epoch * period; now < (epoch + 1) * period; now += period / 2) {
                    if (now % slide == 0)
                        windows.push_back(held.apply(seen, now));
                }
                return windows;
            }};
}

WindowCase::Stream WindowCase::source(int depth) {
    const int form = upTo(depth > 0 ? 5 : 3);
    if (form < 2)
        return {"sensors", [](const Input& input) { return input.readings; }};
    if (form == 2) {
        return {"field", [field = field_](const Input& input) {
                    return where(input.readings,
                                 [&](const Row& row) { return std::ranges::count(*field, row.node) > 0; });
                }};
    }
    if (form == 3) {
        forms_.insert("plain subquery");
        return {"(SELECT id, 99 - a AS a, b FROM sensors WHERE b > 3)", [](const Input& input) {
                    Bag rows = where(input.readings, [](const Row& row) { return row.values[b] > 3; });
                    for (Row& row : rows)
                        row.values[a] = 99 - row.values[a];
                    return rows;
                }};
    }
    forms_.insert("subquery");
    const Stream inner = block(depth - 1);
    return {'(' + inner.text + ')', inner.apply};
}

WindowCase::Test WindowCase::selection(const std::string& alias) {
    const auto own = [first = alias == "p"](const Row& p, const Row& q) { return first ? p.values : q.values; };
    const Value bound = upTo(90);
    switch (upTo(3)) {
    case 0:
        return {"TRUE", [](const Row&, const Row&) { return true; }};
    case 1:
        return {alias + ".id % 3 <> 1",
                [=](const Row& p, const Row& q) { return std::fmod(own(p, q)[id], 3) != 1 && !isNull(own(p, q)[id]); }};
    default:
        return {fmt::format("{}.a > {}", alias, bound),
                [=](const Row& p, const Row& q) { return own(p, q)[a] > bound; }};
    }
}

WindowCase::Test WindowCase::joinTest() {
    switch (upTo(3)) {
    case 0:
        return {"p.id = q.id", [](const Row& p, const Row& q) { return p.values[id] == q.values[id]; }};
    case 1:
        return {"q.a - p.a > 40", [](const Row& p, const Row& q) { return q.values[a] - p.values[a] > 40; }};
    case 2:
        return {"abs(p.a - q.a) < 6 AND p.ts <= q.ts",
                [](const Row& p, const Row& q) { return std::abs(p.values[a] - q.values[a]) < 6 && p.ts <= q.ts; }};
    default:
        return {"p.b = q.b", [](const Row& p, const Row& q) { return p.values[b] == q.values[b]; }};
    }
}

WindowCase::Shaping WindowCase::shaping(bool joins, std::string& grouping) {
    const std::string last = joins ? "q" : "p";
    const auto each = [](const std::function<std::array<Value, 3>(const Row&, const Row&)>& make) {
        return [=](const Pairs& pairs) {
            Bag rows;
            for (const auto& [p, q] : pairs)
                rows.push_back({0, p.node, make(p, q)});
            return rows;
        };
    };
    const int form = upTo(5);
    if (form < 2) {
        forms_.insert(joins ? "aggregate over a join" : "aggregate");
        onlyLosesRows_ = false;
        grouping = form == 0 ? " GROUP BY p.b" : "";
        return {form == 0 ? "p.b AS id, MAX(p.a) AS a, COUNT(*) AS b"
                          : fmt::format("0 AS id, SUM({}.a) AS a, COUNT(p.b) AS b", last),
                [=](const Pairs& pairs) { return aggregated(pairs, form == 0); }};
    }
    if (form == 2) {
        return {fmt::format("1 AS id, 2 AS a, {}.b", last), each([](const Row&, const Row& q) {
                    return std::array<Value, 3>{1, 2, q.values[b]};
                })};
    }
    if (form == 3) {
        return {fmt::format("p.id, {}.ts % 100 AS a, p.b", last), each([](const Row& p, const Row& q) {
                    return std::array{p.values[id], static_cast<Value>(q.ts % 100), p.values[b]};
                })};
    }
    return {fmt::format("p.id, {}.a, p.b", last), each([](const Row& p, const Row& q) {
                return std::array{p.values[id], q.values[a], p.values[b]};
            })};
}

WindowCase::Stream WindowCase::block(int depth) {
    const bool joins = upTo(1) == 0;
    const std::string keyword = std::array{"", "RSTREAM", "RSTREAM", "ISTREAM", "DSTREAM"}.at(upTo(4));
    forms_.insert(keyword + (joins ? " join" : " table"));
    onlyLosesRows_ &= keyword != "ISTREAM" && keyword != "DSTREAM";
    std::vector<Stream> sources;
    std::vector<Windowing> windows;
    std::vector<Test> tests;
    Names from;
    for (const std::string& alias : joins ? Names{"p", "q"} : Names{"p"}) {
        sources.push_back(source(depth));
        windows.push_back(window());
        tests.push_back(selection(alias));
        from.push_back(sources.back().text + windows.back().text + ' ' + alias);
    }
    if (joins)
        tests.push_back(joinTest());
    Names conditions;
    std::ranges::transform(tests, std::back_inserter(conditions), &Test::text);
    std::string grouping;
    const Shaping shape = shaping(joins, grouping);
    const std::string text =
        fmt::format("{} {} FROM {} WHERE {}{}", upTo(1) == 0 ? keyword + " SELECT" : "SELECT " + keyword, shape.text,
                    fmt::join(from, ", "), fmt::join(conditions, " AND "), grouping);

    const auto evaluate = [=](const std::array<Bag, 2>& held) {
        Pairs pairs;
        for (const Row& p : held[0]) {
            for (const Row& q : joins ? std::span(held[1]) : std::span(&p, 1)) {
                if (std::ranges::all_of(tests, [&](const Test& test) { return test.apply(p, q); }))
                    pairs.emplace_back(p, q);
            }
        }
        return shape.apply(pairs);
    };
    return {text, [=](const Input& input) {
                std::vector<Bag> streams;
                std::ranges::transform(sources, std::back_inserter(streams),
                                       [&](const Stream& each) { return each.apply(input); });
                Bag out;
                Bag previous;
                std::array<Bag, 2> held;
                for (std::int64_t epoch = input.first; epoch <= input.last; ++epoch) {
                    std::array<std::vector<Bag>, 2> renewed;
                    for (std::size_t side = 0; side < streams.size(); ++side)
                        renewed.at(side) = windows[side].apply(streams[side], epoch);
                    for (std::size_t step = 0; step < std::max(renewed[0].size(), renewed[1].size()); ++step) {
                        for (std::size_t side = 0; side < streams.size(); ++side)
                            held.at(side) = step < renewed.at(side).size() ? renewed.at(side)[step] : held.at(side);
                        const Bag current = evaluate(held);
                        if (out.size() + current.size() > mostRows)
                            throw TooLarge();
                        for (Row row : keyword == "ISTREAM"   ? less(current, previous)
                                       : keyword == "DSTREAM" ? less(previous, current)
                                                              : current) {
                            row.ts = epoch;
                            out.push_back(row);
                        }
                        previous = current;
                    }
                }
                std::ranges::sort(out, {}, [](const Row& row) { return std::tuple(row.ts, row.node, valuesOf(row)); });
                return out;
            }};
}

} // namespace motelens::test
