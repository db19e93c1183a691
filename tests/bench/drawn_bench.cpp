#include "bench/auto_bench.h"
#include "bench/bench.h"
#include "run/comparison.h"
#include "run/lower_bound.h"
#include "support/random_case.h"
#include "support/support.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>

namespace motelens::bench {

namespace {

using namespace motelens::test;

constexpr int queriesOfAKind = 6;

/// Draws queries over the example's attributes: `a` from 0 to 99, `b` from 0 to 29, and the walk `c`.
struct Drawer {
    Random random;
    int nodes = 0;

    int between(int least, int most) {
        return least + static_cast<int>(random.below(static_cast<std::uint32_t>(most - least + 1)));
    }
    std::string pick(const Names& choices) { return oneOf(random, choices); }
    std::string window() { return fmt::format(" AND window(p.ts, q.ts, {})", between(2, 40)); }
    static std::string join(const std::string& condition) {
        return "SELECT p.id, p.ts, p.b, q.id, q.ts, q.b FROM sensors p, sensors q WHERE " + condition;
    }

    std::string trigger() {
        const std::string rare = fmt::format("p.a < {} AND p.b >= {}", between(1, 4), between(0, 27));
        return join(rare + " AND " + pick({"q.b > p.b", "q.b = p.b", "q.c > p.c + 500", "q.a > 90 AND q.b < p.b"}) +
                    window());
    }
    std::string local() {
        const std::string near = fmt::format("near(p.loc, q.loc, {}) AND p.a > {}", between(9, 20), between(80, 98));
        return join(near + fmt::format(" AND q.b - p.b > {}", between(10, 25)) + window());
    }
    std::string disagreement() {
        const std::string near = fmt::format("dist(p.loc, q.loc) < {} AND p.id < q.id AND ", between(9, 17));
        return join(near + (random.chance(0.5) ? fmt::format("abs(p.c - q.c) > {}", between(300, 1100))
                                               : fmt::format("abs(p.a - q.a) > {}", between(80, 97))));
    }
    std::string equijoin() {
        const std::string sides =
            fmt::format("p.id < {} AND q.id > {}", between(4, nodes / 2), between(nodes / 2, nodes - 5));
        return join(sides + fmt::format(" AND p.id % {0} = q.id % {0} AND p.a < {1} AND p.b = q.b", between(2, 8),
                                        between(5, 60)));
    }
    std::string pairs() {
        const int first = between(1, nodes - 9);
        const std::string sides =
            fmt::format("p.id BETWEEN {} AND {} AND q.id = p.id + {}", first, first + between(0, 4), between(1, 4));
        return join(sides + " AND " + pick({"p.b = q.b", "abs(p.a - q.a) < 3", "p.a > q.a + 80"}));
    }
    std::string ownChange() {
        const std::string change = pick({"q.c - p.c > 60", "p.c - q.c > 90", "q.a - p.a > 95"});
        return join("p.id = q.id AND " + change + window());
    }
    std::string selection() {
        const std::string columns = pick({"a", "c", "b, c", "temperature", "a, b, c, temperature"});
        return fmt::format("SELECT id, ts, {} FROM sensors WHERE a < {}", columns, pick({"1", "5", "20", "50", "100"}));
    }
    std::string fewNodes() {
        const std::string columns = pick({"id, ts, a", "id, ts, a, c, temperature", "ts, AVG(a)"});
        std::vector<int> ids(static_cast<std::size_t>(between(2, 9)));
        std::iota(ids.begin(), ids.end(), between(1, nodes - 9));
        if (random.chance(0.5))
            std::ranges::generate(ids, [this] { return between(1, nodes - 1); });
        return fmt::format("SELECT {} FROM sensors WHERE id IN ({})", columns, fmt::join(ids, ", "));
    }
    std::string aggregate() {
        const std::string calls = pick({"AVG(a)", "MIN(c), MAX(c)", "COUNT(*), AVG(temperature)", "SUM(b), MAX(a)"});
        const std::string key = pick({"", "id % 4", "floor(x / 20)", "floor(a / 25)"});
        return key.empty() ? fmt::format("SELECT ts, {} FROM sensors", calls)
                           : fmt::format("SELECT ts, {0}, {1} FROM sensors GROUP BY {0}", key, calls);
    }
};

/// Sums of logarithms.
struct Tally {
    double ratio = 0;
    double ceiling = 0;
    double worst = std::numeric_limits<double>::max();
    double count = 0;

    void add(double got, double most) {
        *this = {ratio + std::log(got), ceiling + std::log(most), std::min(worst, got), count + 1};
    }
    double mean() const { return std::exp(ratio / count); }
};

void drawnAt(int deadline, double target, std::int64_t seed) {
    heading(fmt::format("Drawn queries, with a deadline of {}", deadline));
    Drawer drawer{Random(seed, Stream::Faults)};
    Tally all;
    for (const auto& [name, draw] : {std::pair("Rare trigger", &Drawer::trigger),
                                     {"Local event", &Drawer::local},
                                     {"Disagreement", &Drawer::disagreement},
                                     {"Static equijoin", &Drawer::equijoin},
                                     {"A few pairs", &Drawer::pairs},
                                     {"Own change", &Drawer::ownChange},
                                     {"Selection", &Drawer::selection},
                                     {"Aggregate", &Drawer::aggregate},
                                     {"A few nodes", &Drawer::fewNodes}}) {
        Tally kind;
        for (int index = 0; index < queriesOfAKind; ++index) {
            const int side = drawer.between(6, 10);
            drawer.nodes = side * side;
            const std::string query = std::invoke(draw, drawer);
            const auto setup =
                example("auto", {"query.text=" + query, fmt::format("query.deadline={}", deadline),
                                 fmt::format("seed={}", drawer.between(2, 9999)), fmt::format("topology.rows={}", side),
                                 fmt::format("topology.columns={}", side)});
            const Summary ours = runToEnd(setup).value();
            const double rival = bestRival(*setup).first;
            const auto least = static_cast<double>(ours.totals.frames[Traffic::Setup] + lowerBound(*setup).value());
            kind.add(rival / cost(ours), rival / least);
            all.add(rival / cost(ours), rival / least);
            fmt::print("    {:>7.0f} /{:>6.0f} ={:>6.2f}, {} nodes: {}\n", rival, cost(ours), rival / cost(ours),
                       drawer.nodes, query.substr(query.starts_with("SELECT p.") ? query.find("WHERE") : 0));
        }
        fmt::print("  {}: {:.2f} times, at worst {:.2f}; the bound allows {:.1f}\n", name, kind.mean(), kind.worst,
                   std::exp(kind.ceiling / kind.count));
    }
    reportAtLeast("geometric mean", all.mean(), "times", target);
    reportAtLeast("worst", all.worst, "times", 0.95);
}

} // namespace

void drawnQueries() {
    const int seed = qEnvironmentVariableIsSet("MOTELENS_SEED") ? qEnvironmentVariableIntValue("MOTELENS_SEED") : 11;
    drawnAt(0, 1.3, seed);
    drawnAt(30, 4, seed);
}

} // namespace motelens::bench
