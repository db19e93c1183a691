#include "run/explain.h"
#include "run/journeys.h"
#include "support/support.h"

#include <fmt/format.h>

using namespace motelens;
using namespace motelens::test;

namespace {

/// Nodes 1 and 2 for four epochs of 30 s. `v` is ten times the node plus the epoch, and `w` repeats itself.
const std::string twoNodes =
    "period=30.0\n[topology]\nnode_table='''\nid,x,y\n1,0,0\n2,3,4\n'''\n[tables]\none=[1]\ntwo=[2]\n"
    "[data]\ntable='''\nepoch,id,v,w\n0,1,10,5\n0,2,20,5\n1,1,11,5\n1,2,21,6\n2,1,12,7\n2,2,22,6\n"
    "3,1,13,7\n3,2,23,6\n'''\n";

std::shared_ptr<const Setup> ask(const std::string& query, Names settings = {}) {
    settings.push_back("query.text=" + query);
    return setUp(twoNodes, settings);
}

const std::string grid = "[topology]\nkind='grid'\nrows=4\ncolumns=4\nspacing=12\n";

/// Every table and column that the published SNEEql and TinyDB queries name.
std::string publishedSchema() {
    std::string text = "epochs=70\n" + grid + "[tables]\n";
    int first = 0;
    for (const char* table :
         {"InFlow", "OutFlow", "river", "hilltop", "Rons", "Als", "iron", "flow", "Temperature", "Pressure",
          "SeaDefence", "SeaDefenceEast", "SeaDefenceWest", "A", "B", "C", "Pole", "Nest", "TestStream"}) {
        text += fmt::format("{} = [{}, {}, {}, {}]\n", table, first, first + 4, first + 5, 15);
        first = (first + 1) % 6;
    }
    text += "[data]\ntable='''\nepoch,id,pressure,temperature,light,rain,depth,temp,ph,discharge,floor,val,seaLevel,"
            "rainlevel\n";
    Random random(1, Stream::Readings);
    for (int reading = 0; reading < 70 * 16; ++reading) {
        text += fmt::format("{},{}", reading / 16, reading % 16);
        for (const std::uint32_t most : {9000, 400, 500, 300, 50, 400, 40, 40, 8, 50, 100, 100})
            text += fmt::format(",{}", most == 9000 ? 3000 * random.below(4) : random.below(most));
        text += '\n';
    }
    return text + "'''\n";
}

} // namespace

/// SNEEql's and TinyDB's forms, on examples small enough to work out by hand.
class LanguageTest : public QObject {
    Q_OBJECT

private slots:
    void answers_data() {
        QTest::addColumn<Rows>("rows");
        for (
            const auto& [query, rows] : std::vector<std::pair<const char*, Rows>>{
                {"SELECT ts, COUNT(*) FROM one[RANGE 1 MINUTE]", {{0, 1}, {1, 2}, {2, 2}, {3, 2}}},
                {"SELECT ts, COUNT(*) FROM one[FROM NOW - 1 MIN TO NOW]", {{0, 1}, {1, 2}, {2, 3}, {3, 3}}},
                {"SELECT ts, SUM(v) FROM one[FROM NOW - 1.5 TO NOW - 1 MINUTES]", {{2, 10}, {3, 21}}},
                {"SELECT ts, v FROM one[AT NOW - 60 sec]", {{0, 10}, {1, 11}}},
                {"SELECT v FROM one[AT NOW - 45 SECONDS]", {}},
                {"SELECT ts, SUM(v) FROM sensors[RANGE 1 hour SLIDE 1 min]", {{0, 30}, {2, 96}}},
                {"SELECT ts, COUNT(*) FROM one[RANGE 2 EPOCHS SLIDE 3 EPOCHS] GROUP BY ts", {{0, 1}, {2, 1}, {3, 1}}},
                {"SELECT SUM(v) FROM sensors[RANGE 3 ROWS SLIDE 3 ROWS]", {{41}, {55}}},
                {"SELECT ts, v FROM sensors[ROWS 1] WHERE w = 5", {{0, 20}}},
                {"SELECT v FROM (SELECT v FROM sensors WHERE w = 5)[ROWS 1]", {{20}, {11}, {11}, {11}}},
                {"SELECT id, MIN(v) FROM sensors[PARTITION BY id ROWS 3 SLIDE 3 EPOCHS] GROUP BY id",
                 {{1, 10}, {2, 20}, {1, 11}, {2, 21}}},
                {"ISTREAM SELECT w FROM sensors[NOW]", {{5}, {5}, {6}, {7}}},
                {"SELECT DSTREAM w FROM sensors", {{5}, {5}}},
                {"SELECT ISTREAM p.v, q.v FROM one[PARTITION BY id ROWS 2] p, two[PARTITION BY id ROWS 2] q WHERE p.w "
                 "= q.w",
                 {{10, 20}, {11, 20}}},
                {"SELECT p.ts, COUNT(*) FROM one[RANGE 60 s] p, two[RANGE 60 s] q", {{0, 1}, {1, 4}, {2, 4}, {3, 4}}},
                {"SELECT p.v FROM one[RANGE 10 s] p, two q WHERE window(p.ts, q.ts, 2)", {}},
                {"SELECT one.v, two.w FROM one[NOW], two[AT NOW - 1 EPOCH] WHERE v > 11 AND w = 6", {{12, 6}, {13, 6}}},
                {"SELECT time, mean FROM (SELECT RSTREAM AVERAGE(v) AS mean FROM sensors[NOW]) WHERE mean > 16",
                 {{2, 17}, {3, 18}}},
                {"SELECT v, top FROM (SELECT MAXIMUM(w) top FROM sensors), two WHERE w < top", {{22, 7}, {23, 7}}},
                {"SELECT * FROM (SELECT MIN(v) a FROM one), (SELECT MIN(v) b FROM two[AT NOW - 3 EPOCHS])", {{13, 20}}},
                {"SELECT s.v, r.v FROM (SELECT p.v FROM one p, two q WHERE p.w = q.w) s, two r WHERE window(s.ts, "
                 "r.ts, 2)",
                 {{10, 21}, {10, 22}}},
                {"SELECT MAX(n) FROM (SELECT COUNT(*) n FROM one p, two q WHERE window(p.ts, q.ts, 2))[RANGE 2 EPOCHS]",
                 {{1}, {2}, {2}}},
                {"SELECT dist(a.loc, b.loc) FROM (SELECT ISTREAM loc FROM one) a, two b", {{5}}},
                {"SELECT * FROM (SELECT p.id, q.id FROM one p, two q) ONCE", {{1, 2}}},
                {"SELECT STDEV(v / 5), STDEV(w), CNT(v) FOR 1", {{std::sqrt(2.0), 0, 2}}},
                {"SELECT STDEV(v) FROM one ONCE", {{null}}},
                {"SELECT -2 ^ 2, 2 ^ 3 ^ 2, 2 * v ^ 2, sqr(v), squareroot(v * v), 0 ^ -1 FROM one ONCE",
                 {{-4, 512, 200, 100, 10, null}}},
                {"select count(*) where v < 23 group by v + 1 >> 2 for 90 s", {{1}, {1}, {1}, {1}, {1}, {1}}},
                {"SELECT v + 2 >> 1 + 1, v >> 1 = 5 FROM one ONCE", {{3, 1}}},
                {"SELECT nodeid WHERE v = 10 AND w = 9 OR v = 23 EPOCH DURATION 1024", {{2}}},
                {"SELECT v FROM one SAMPLE PERIOD 2 EPOCHS", {{10}, {12}}},
                {"SELECT COUNT(*) FROM one[RANGE 3 s] SAMPLE PERIOD 1s FOR 4", {{1}, {2}, {3}, {3}}},
                {"SELECT v AS range, w rows, id now FROM one sample WHERE range = 10", {{10, 5, 1}}}})
            QTest::newRow(query) << rows;
    }

    void answers() {
        QFETCH(Rows, rows);
        for (const std::string& strategy : strategyNames())
            QSAME_ROWS(Outcome(ask(QTest::currentDataTag(), {"query.strategy=" + strategy})).rows(), rows);
    }

    void errors_data() {
        QTest::addColumn<QString>("message");
        for (const auto& [query, message] : std::vector<std::pair<const char*, const char*>>{
                 {"SELECT v FROM one[NEW]", ":1:19: expected NOW, AT, FROM, RANGE, ROWS or PARTITION BY"},
                 {"SELECT v FROM one[RANGE 5]", ":1:25: this needs a unit"},
                 {"SELECT v FROM one[RANGE 5 SECNDS]", "did you mean 'SECONDS'?"},
                 {"SELECT v FROM one[RANGE 5 s SLIED 5 s]", "did you mean 'SLIDE'?"},
                 {"SELECT v FROM one[RANGE 0 s]", "the window is empty"},
                 {"SELECT v FROM one[ROWS 1.5]", "a whole number"},
                 {"SELECT v FROM one[ROWS 1e300]", "limit of 1000000 rows"},
                 {"SELECT v FROM one[RANGE 1e999 DAYS]", "limit of 30000 epochs"},
                 {"SELECT v FROM one[AT NOW + 1 s]", "into the future"},
                 {"SELECT v FROM one[FROM NOW TO NOW - 1 s]", "ends before it begins"},
                 {"SELECT v FROM one[FROM NOW - 5 s TO NOW - 1 ROWS]", "both be times, or both be rows"},
                 {"SELECT v FROM one[NOW SLIDE 0 s]", "above 0"},
                 {"SELECT v FROM one[NOW SLIDE 1 ms]", "over 1000 times in an epoch"},
                 {"SELECT v FROM one[PARTITION BY id RANGE 1 s]", "expected ROWS"},
                 {"SELECT v FROM one[PARTITION BY idd ROWS 1]", "did you mean 'id'?"},
                 {"SELECT v FROM one[PARTITION BY id ROWS 1 SLIDE 1 ROWS]", "slides by time"},
                 {"SELECT v FROM one[NOW] p [ROWS 2]", "already has a window"},
                 {"ISTREAM SELECT DSTREAM v", "one of RSTREAM, ISTREAM and DSTREAM"},
                 {"SELECT w FROM (SELECT v FROM one)", "unknown column or constant 'w'"},
                 {"SELECT id FROM (SELECT p.id, q.id FROM one p, two q)", "name them apart with AS"},
                 {"SELECT dist(a.loc, b.loc) FROM (SELECT v) a, one b", "add loc to its select list"},
                 {"SELECT p.v, q.v FROM one p, two q WHERE v > 1", "write p.v or q.v"},
                 {"SELECT v WHERE id IN (SELECT id)", "only in FROM"},
                 {"SELECT v FROM (SELECT v SAMPLE PERIOD 5)", "expected ')'"},
                 {"SELECT v SAMPLE PERIOD 0", "between 1 ms and a year"},
                 {"SELECT v FOR 0", "above 0"},
                 {"SELECT v FOR 1e30", "limit of 100000000 epochs"},
                 {"SELECT v FOR 3 ROWS", "expected a time"}})
            QTest::newRow(query) << message;
    }

    void errors() {
        QFETCH(QString, message);
        QCONTAINS(errorOf([] { ask(QTest::currentDataTag()); }), message);
    }

    void tooMuchIsRefused() {
        QCONTAINS(errorOf([] { ask(QString("SELECT v FROM (").repeated(4000).toStdString()); }), "over 16 subqueries");
        QCONTAINS(errorOf([] {
                      Outcome(setUp("[topology]\nkind='grid'\nrows=40\ncolumns=40",
                                    {"query.text=SELECT ISTREAM 1 FROM sensors p, sensors q"}));
                  }),
                  "in epoch 0 its windows give over the limit of 1000000 rows");
    }

    void samplePeriodAndForSetTheRun() {
        const auto setup = setUp(grid, {"query.text=SELECT light SAMPLE PERIOD 2048 FOR 150"});
        QCOMPARE(setup->calendar().period, std::chrono::milliseconds(2048));
        QCOMPARE(setup->scenario.period, Seconds(2.048));
        QCOMPARE(Outcome(setup).summary.progress.rows, 150U * 16);

        Outcome stopped(setUp(grid, {"query.text=SELECT ts FOR 5", "epochs=50",
                                     "events=[{epoch=20, query='SELECT ts WHERE id = 3 SAMPLE PERIOD 4 s FOR 3'}]"}));
        QCOMPARE(stopped.rows(0).size(), 5U * 16);
        QSAME_ROWS(stopped.rows(2), (Rows{{20}, {24}, {28}}));
        QCOMPARE(stopped.summary.progress.rows, 5U * 16 + 3);
    }

    void theNetworkDoesWhatItCan_data() {
        QTest::addColumn<QString>("plain");
        for (const auto& [query, plain] : std::vector<std::pair<const char*, const char*>>{
                 {"SELECT p.id, q.id FROM sensors[FROM NOW - 5 s TO NOW - 1 s] p, sensors[NOW] q WHERE hash(p.light) % "
                  "20 = 0 "
                  "AND q.light > p.light",
                  "SELECT p.id, q.id FROM sensors p, sensors q WHERE hash(p.light) % 20 = 0 AND q.light > p.light AND "
                  "window(p.ts, q.ts, 5)"},
                 {"SELECT AVG(lux) FROM (SELECT light / 2 AS lux, id FROM sensors WHERE id > 3) WHERE id < 12",
                  "SELECT AVG(light / 2) FROM sensors WHERE id > 3 AND id < 12"},
                 {"SELECT ISTREAM AVG(light) FROM sensors[RANGE 20 s SLIDE 5 s]", "SELECT AVG(light) FROM sensors"},
                 {"SELECT m FROM (SELECT MAX(light) m FROM sensors) WHERE m > 500", "SELECT MAX(light) FROM sensors"},
                 {"SELECT light FROM sensors[PARTITION BY id ROWS 3] WHERE x > 20",
                  "SELECT light FROM sensors WHERE x > 20"},
                 {"SELECT ISTREAM p.id, q.id FROM sensors[RANGE 3 s] p, sensors[RANGE 3 s] q WHERE hash(p.light) % 20 "
                  "= 0 AND "
                  "q.light > p.light",
                  "SELECT p.id, q.id FROM sensors p, sensors q WHERE hash(p.light) % 20 = 0 AND q.light > p.light AND "
                  "abs(p.ts "
                  "- q.ts) <= 2"}})
            QTest::newRow(query) << plain;
    }

    /// A query costs just what the plain query does that brings in its input.
    void theNetworkDoesWhatItCan() {
        QFETCH(QString, plain);
        for (const std::string& strategy : strategyNames()) {
            const auto framesOf = [&](const std::string& query) {
                return Outcome(setUp("epochs=40\n" + grid, {"query.text=" + query, "query.strategy=" + strategy}))
                    .frames(Traffic::Data);
            };
            QVERIFY(framesOf(QTest::currentDataTag()) > 0);
            QCOMPARE(framesOf(QTest::currentDataTag()), framesOf(plain.toStdString()));
        }
    }

    void explainShowsBothParts() {
        const QString text =
            qt(explainPlan(*ask("SELECT ISTREAM v FROM (SELECT AVG(v) mean FROM one[RANGE 2 min SLIDE 1 min]) m, "
                                "two[PARTITION BY id ROWS 2] WHERE v > mean AND w = 6")));
        for (const char* part :
             {"At the sink", "ISTREAM of v", "| join: two.v > m.mean", "Aggregate avg(v) by ts",
              "Window of epochs ts - 3 to ts, renewed every 60 s", "Window of the last 2 rows of each id",
              "| then: two.w = 6", "static selection: id IN (1) OR id IN (2)"})
            QCONTAINS(text, part);
        QCONTAINS(qt(explainPlan(*ask("SELECT v FROM one[AT NOW - 1 s]"))), "no epoch, as it falls between two");
    }

    void rowsCanBeTracedAndRewound() {
        History history(ask("SELECT ISTREAM p.v, q.v FROM one[RANGE 2 EPOCHS] p, two[ROWS 1] q"));
        history.seek({Epoch(100), Moment::end});
        QCOMPARE(history.progress().rows, 7U);
        const TracedRow row = traceRow(history, 0, 2);
        QCOMPARE(row.values, (std::vector<Value>{10, 21}));
        QCOMPARE(row.journeys.size(), 2U);
        QCOMPARE(row.journeys[0].origin, (Origin{Epoch(0), NodeId{1}}));
        QCOMPARE(row.journeys[1].origin, (Origin{Epoch(1), NodeId{2}}));
        QCOMPARE(row.journeys[1].hops.size(), 1U);
        history.seek({Epoch(1), Moment::end});
        QCOMPARE(history.progress(), (Progress{3, 3, 3}));
    }

    void aWindowIsPartialUntilTheLossHasLeftIt() {
        History history(setUp("epochs=40\n[topology]\nkind='line'\nnodes=3\nspacing=12\n",
                              {"query.text=SELECT ts, COUNT(*) FROM sensors[RANGE 4 s]",
                               "events=[{epoch=9, cut=[[1,2]]}, {epoch=10, fail=[2]}]"}));
        history.seek({Epoch(1000), Moment::end});
        const std::vector<PartialRow>& partial = history.results().stages()[0].audit.partialRows();
        QCOMPARE(partial.size(), 4U);
        QCOMPARE(std::tuple(partial[0].epoch, partial[0].inputs, partial[0].ofInputs), std::tuple(Epoch(9), 11U, 12U));
        const MissingRows missing = findMissingRows(history, 0, 10);
        QCOMPARE(missing.rows.back().values, (std::vector<Value>{12, 9}));
        QCONTAINS(qt(missing.rows.back().why),
                  "8 of its 9 inputs arrived. The sink closed epoch 9 at epoch 9.98. Part had not got past node 2.");
    }

    void publishedQueriesRun() {
        const std::string path = publicData("queries.txt");
        if (path.empty())
            QSKIP("queries.txt is not in the public data");
        const std::string scenario = publishedSchema();
        int accepted = 0;
        for (const QString& line : qt(readText(path, 1 << 20)).section("# Real, but rejected", 0, 0).split('\n')) {
            if (line.isEmpty() || line.startsWith('#'))
                continue;
            ++accepted;
            for (const std::string& strategy : strategyNames()) {
                const Progress progress =
                    Outcome(setUp(scenario, {"query.text=" + line.toStdString(), "query.strategy=" + strategy}))
                        .summary.progress;
                QVERIFY2(progress.rows > 0 && progress == (Progress{progress.rows, progress.rows, progress.rows}),
                         qPrintable(line));
            }
        }
        QCOMPARE(accepted, 33);
    }
};

QTEST_GUILESS_MAIN(LanguageTest)
#include "language_test.moc"
