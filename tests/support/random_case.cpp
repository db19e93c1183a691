#include "support/random_case.h"

#include "model/settings.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace motelens::test {
namespace {

std::string csvOf(const std::string& header, const Rows& rows) {
    std::string text = header + '\n';
    for (const auto& row : rows) {
        for (const Value& value : row) {
            appendValue(text, value);
            text += &value == &row.back() ? '\n' : ',';
        }
    }
    return text;
}

class Database {
public:
    Database() { sqlite3_open(":memory:", &db_); }
    ~Database() { sqlite3_close(db_); }

    Rows query(const std::string& sql) {
        sqlite3_stmt* statement = nullptr;
        if (sqlite3_prepare_v2(db_, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
            throw std::runtime_error(sqlite3_errmsg(db_) + (" in " + sql));
        Rows rows;
        while (sqlite3_step(statement) == SQLITE_ROW) {
            auto& row = rows.emplace_back();
            for (int column = 0; column < sqlite3_column_count(statement); ++column)
                row.push_back(sqlite3_column_type(statement, column) == SQLITE_NULL
                                  ? null
                                  : sqlite3_column_double(statement, column));
        }
        sqlite3_finalize(statement);
        return rows;
    }

private:
    sqlite3* db_ = nullptr;
};

} // namespace

RandomCase::RandomCase(std::int64_t seed, int epochs, bool paired) : random_(seed, Stream::Layout) {
    makeNetwork(epochs);
    makeQuery(paired);
    scenario_ = fmt::format("seed = {}\nperiod = 4.0\n[radio]\nrange = 15.5\nmerge = {}\npayload = {}\n[tpsj]\nrules = "
                            "\"{}\"\n[tables]\nfield = [{}]\n"
                            "[query]\ntext = {}\n[topology]\nsink = {}\nnode_table = {}\n[data]\ntable = {}\n",
                            seed, upTo(3) > 0, std::array{28, 28, 7, 60}.at(random_.below(4)),
                            std::array{"union", "union", "delay", "naive"}.at(random_.below(4)), field_,
                            tomlText(query_), nodes_[random_.below(static_cast<std::uint32_t>(nodes_.size()))][0],
                            tomlText(csvOf("id,x,y,zone", nodes_)), tomlText(csvOf("epoch,id,a,b,c", readings_)));
}

/// Each node is placed in range of an earlier one, so the network is connected. Some runs cross the wrap of `ts`.
void RandomCase::makeNetwork(int epochs) {
    const int count = 3 + upTo(15);
    const auto stringy = static_cast<std::uint32_t>(1 + upTo(6));
    for (int id = upTo(1) * 70'000; std::ssize(nodes_) < count; id += 1 + upTo(2)) {
        const std::size_t back = random_.below(std::min(stringy, static_cast<std::uint32_t>(nodes_.size())));
        const std::vector<Value> near = nodes_.empty() ? std::vector<Value>(3) : nodes_[nodes_.size() - 1 - back];
        nodes_.push_back(
            {static_cast<Value>(id), near[1] + upTo(14) - 4, near[2] + upTo(20) - 10, static_cast<Value>(upTo(3))});
        field_ += upTo(1) == 0 ? fmt::format("{}{}", field_.empty() ? "" : ", ", id) : "";
    }
    const int first = std::array{0, 17, 65'520}.at(random_.below(3));
    const auto orNull = [this](Value value) { return upTo(24) == 0 ? null : value; };
    for (int epoch = first; epoch < first + epochs; ++epoch) {
        for (const auto& node : nodes_) {
            if (upTo(11) > 0 || &node == nodes_.data())
                readings_.push_back({static_cast<Value>(epoch), node[0], orNull(upTo(99)), orNull(upTo(11)),
                                     orNull((upTo(4000) - 2000) / 100.0)});
        }
    }
}

RandomCase::Text RandomCase::pick(std::initializer_list<Text> forms, const std::string& alias, int most) {
    Text text = std::data(forms)[random_.below(static_cast<std::uint32_t>(forms.size()))];
    const std::string comparison = std::array{"<", "<=", ">", ">=", "=", "<>"}.at(random_.below(6));
    for (const auto& [mark, filling] :
         {std::pair<char, std::string>('$', alias), {'#', std::to_string(upTo(most))}, {'@', comparison}}) {
        for (std::string* each : {&text.ours, &text.theirs})
            *each = qt(*each).replace(mark, qt(filling)).toStdString();
    }
    return text;
}

RandomCase::Text RandomCase::selection(const std::string& alias) {
    return pick({"$.a < #",
                 "$.a < #",
                 "$.a > 90 + #",
                 "$.b @ #",
                 "NOT $.a >= #",
                 "($.a < # OR $.zone = 2 AND NOT $.c >= -15)",
                 "$.c BETWEEN # AND 2.5 + #",
                 "$.b IN (#, 3)",
                 "$.a NOT BETWEEN # AND 95",
                 "$.c IS NULL",
                 "$.zone @ 1",
                 "$.a % 10 = #",
                 "abs($.c) > 10 + #",
                 {"$.a / $.b > 20 + #", "1.0 * $.a / $.b > 20 + #"},
                 "NOT ($.a > # OR $.b IS NOT NULL AND $.b < 2)"},
                alias);
}

RandomCase::Text RandomCase::joinPredicate() {
    return pick(
        {"q.b @ p.b",
         "q.b @ p.b",
         "p.b @ q.b",
         "q.c @ p.c",
         "q.c - p.c @ #",
         "p.c - q.c @ #",
         "# @ q.b - p.b",
         "q.b + 2 @ p.b * -1 + #",
         "abs(p.c - q.c) @ 10 + #",
         "abs(q.b - p.b) @ #",
         "p.id @ q.id",
         "p.zone = q.zone + 1",
         "q.a @ p.a + p.b",
         "q.b * p.b @ 6 * #",
         "(q.b = p.b OR q.a < p.a)",
         "(p.b < 3 AND q.b < 3 OR p.b > 8 AND q.b > 8)",
         "NOT q.b @ p.b",
         "q.a - p.a @ 9 * (q.ts - p.ts) AND abs(q.ts - p.ts) < 9",
         {"near(p.loc, q.loc, 5.5 + #)", "(p.x-q.x)*(p.x-q.x) + (p.y-q.y)*(p.y-q.y) <= (5.5 + #) * (5.5 + #)"},
         {"dist(q.loc, p.loc) > 5.5 + #", "(p.x-q.x)*(p.x-q.x) + (p.y-q.y)*(p.y-q.y) > (5.5 + #) * (5.5 + #)"}});
}

RandomCase::Text RandomCase::timeCondition() {
    return pick({{"window(p.ts, q.ts, #)", "q.ts > p.ts AND q.ts <= p.ts + #"},
                 {"WINDOW(p.time, q.epoch, 1 + #)", "q.ts > p.ts AND q.ts <= p.ts + 1 + #"},
                 {"window(q.ts, p.ts, #)", "p.ts > q.ts AND p.ts <= q.ts + #"},
                 "q.ts > p.ts AND q.ts - p.ts < #",
                 "q.ts >= p.ts AND p.ts + # >= q.ts",
                 "abs(p.ts - q.ts) <= #",
                 "q.ts - p.ts BETWEEN 3 AND #",
                 "q.ts = p.ts + #",
                 "p.ts = q.ts",
                 "(q.ts = p.ts + 1 OR q.ts = p.ts - #)",
                 "NOT (q.ts < p.ts OR 2 * q.ts > 2 * p.ts + #.5)"},
                {}, 7);
}

void RandomCase::makeQuery(bool paired) {
    joins_ = upTo(3) > 0 || paired;
    aggregate_ = upTo(joins_ ? 7 : 1) == 0;
    const auto table = [this] { return upTo(4) == 0 ? Text("field") : Text("sensors"); };
    Text from = Text(" FROM ") + table() + " p";
    Text where = upTo(joins_ ? 9 : 2) > 0 ? selection("p") : Text("1 = 1");
    if (joins_) {
        from = from + ", " + table() + " q";
        where = upTo(3) == 0 ? where + " AND " + selection("q") : where;
        for (int count = std::array{0, 1, 1, 1, 2, 3}.at(random_.below(6)); count > 0; --count)
            where = where + " AND " + joinPredicate();
        if (paired)
            where = where + " AND " +
                    pick({"p.zone = q.zone",
                          "p.zone + 1 = q.zone",
                          "q.id = p.id + 1 + #",
                          "p.id % 3 = q.zone",
                          "abs(p.x - q.y) < 3 + #",
                          "p.x > q.x + 9 + #",
                          {"dist(p.loc, q.loc) < 12.5 + #",
                           "(p.x-q.x)*(p.x-q.x) + (p.y-q.y)*(p.y-q.y) < (12.5 + #) * (12.5 + #)"}});
        const bool timed = where.ours.find("p.ts") != std::string::npos;
        where = where + " AND " +
                (aggregate_             ? Text("window(p.ts, q.ts, 3)", "q.ts > p.ts AND q.ts <= p.ts + 3")
                 : upTo(7) > 0 || timed ? timeCondition()
                                        : Text("1 = 1", "p.ts = q.ts"));
        reach_ = 3;
    }
    Text list = joins_
                    ? pick({"p.ts, q.ts, p.id, q.id", "p.ts, q.ts, p.id, q.id, q.c - p.c, p.zone", "p.ts, q.ts, q.b"})
                    : pick({"p.ts, p.id, p.c", "p.ts, p.b * 2"});
    Text grouping = "";
    if (aggregate_) {
        const std::string last = joins_ ? "q" : "p";
        const Text key = pick({"", "", ", $.zone", ", $.b", ", $.a > 50, p.zone"}, last);
        list = pick({"$.ts"}, last) + key +
               pick({", COUNT(*), MIN(p.c), MAX($.a), SUM(p.c), AVG($.b)",
                     ", COUNT($.c), SUM(p.a) - MIN(p.b)",
                     {", SUM($.c / 3), AVG(p.a / 7)", ", SUM($.c / 3.0), AVG(p.a / 7.0)"}},
                    last);
        grouping =
            Text(key.ours.empty() ? "" : " GROUP BY" + key.ours.substr(1), " GROUP BY " + last + ".ts" + key.theirs) +
            pick({"", "", " HAVING COUNT(*) > 1", " HAVING MAX(p.a) < 90"});
    }
    const Text whole = Text("SELECT ") + list + from + " WHERE " + where + grouping;
    query_ = whole.ours;
    sql_ = whole.theirs;
}

Rows RandomCase::expected(const std::function<bool(NodeId, Epoch)>& taken) const {
    Database database;
    const auto load = [&](const std::string& table, const Rows& rows) {
        Names tuples;
        for (const auto& row : rows) {
            Names cells;
            std::ranges::transform(row, std::back_inserter(cells), valueText);
            tuples.push_back(fmt::format("({})", fmt::join(cells, ",")));
        }
        database.query("CREATE TABLE " + table);
        if (!rows.empty())
            database.query(fmt::format("INSERT INTO {} VALUES {}", table, fmt::join(tuples, ",")));
    };
    Rows readings;
    std::ranges::copy_if(readings_, std::back_inserter(readings), [&](RowView row) {
        return !taken || taken(static_cast<NodeId>(row[1]), Epoch(std::llround(row[0])));
    });
    load("nodes(id, x, y, zone)", nodes_);
    load("readings(ts, id, a, b, c)", readings);
    database.query("CREATE TABLE sensors AS SELECT * FROM readings JOIN nodes USING (id)");
    database.query("CREATE INDEX by_time ON sensors(ts)");
    database.query("CREATE VIEW field AS SELECT * FROM sensors WHERE id IN (" + field_ + ')');
    return normalised(database.query(sql_));
}

std::int64_t caseCount(int usual) {
    return std::max(usual, qEnvironmentVariableIntValue("MOTELENS_CASES"));
}

std::string oneOf(Random& random, const Names& choices) {
    return choices[random.below(static_cast<std::uint32_t>(choices.size()))];
}

Names autoSettings(Random& random) {
    return {"query.deadline=" + oneOf(random, {"0", "0", "1", "6"}),
            oneOf(random, {"auto.objective=frames", "auto.objective=busiest", "auto.plan=filter", "auto.plan=band",
                           "auto.plan=band", "auto.plan=points", "auto.plan=points"}),
            "auto.without=" + oneOf(random, {"nothing", "nothing", "nothing", "nothing", "dense", "tighten",
                                             "multicast", "broadcast", "loosen", "aim", "shape", "trunk", "lean"})};
}

} // namespace motelens::test
