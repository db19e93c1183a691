#include "query/exact_sum.h"
#include "run/explain.h"
#include "support/support.h"

using namespace motelens;
using namespace motelens::test;

namespace {

const std::string network = "epochs=1\n[topology]\nnode_table='''\nid,x,y,z,zone\n1,0,0,0,7\n2,3,4,12,\n'''\n[radio]"
                            "\nrange=20\n[tables]\nfield=[2]\n[constants]\n\"δ\"=500\n";

std::shared_ptr<const Setup> ask(const std::string& query) {
    return setUp(network, {"query.text=" + query});
}

} // namespace

class QueryTest : public QObject {
    Q_OBJECT

private slots:
    void values_data() {
        QTest::addColumn<QString>("value");
        for (const auto& [expression, value] : std::vector<std::pair<const char*, const char*>>{
                 {"7 / 2", "3.5"},
                 {"1 / 0", "NULL"},
                 {"-7 % 3", "-1"},
                 {"5.5 % 2", "1.5"},
                 {"1 % 0", "NULL"},
                 {"2 + 3 * 4 - -1", "15"},
                 {"10 - 4 - 3", "3"},
                 {"1 = 1 OR 1 = 2 AND 1 = 2", "1"},
                 {"NOT 1 = 2", "1"},
                 {"q.zone > 1", "NULL"},
                 {"q.zone > 1 OR p.zone = 7", "1"},
                 {"q.zone > 1 AND FALSE", "0"},
                 {"q.zone IS NULL", "1"},
                 {"q.zone NOT IN (1, 2)", "NULL"},
                 {"dist(p.loc, q.loc)", "13"},
                 {"near(p.loc, q.loc, 13)", "1"},
                 {"round(2.5) + floor(-0.5) + ceil(0.1) + sqrt(9)", "6"},
                 {"δ ≥ 500", "1"},
                 {"P.NodeId + q.EPOCH", "1"},
                 {"1e3 /* a note */ + .5", "1000.5"},
                 {"q.\"z\"", "12"},
                 // SplitMix64 seeded with 0 first gives 0xe220a8397b1dcdaf.
                 {"hash(0)", "1896895516"}})
            QTest::newRow(expression) << value;
    }

    void values() {
        QFETCH(QString, value);
        const Rows rows =
            Outcome(ask(std::string("SELECT ") + QTest::currentDataTag() + " FROM sensors p, field q WHERE p.id = 1"))
                .rows();
        QCOMPARE(rows.size(), 1U);
        QCOMPARE(qt(valueText(rows[0][0])), value);
    }

    void errors_data() {
        QTest::addColumn<QString>("message");
        for (const auto& [query, message] : std::vector<std::pair<const char*, const char*>>{
                 {"SELECT temprature FROM sensors",
                  ":1:8: unknown column or constant 'temprature'; did you mean 'temperature'?\n    SELECT temprature "
                  "FROM sensors\n           ^^^^^^^^^^"},
                 {"SELECT id\nFROM sensrs", ":2:6: unknown table 'sensrs'; did you mean 'sensors'?"},
                 {"SELECT id FORM sensors", ":1:11: unexpected 'FORM'; did you mean 'FROM'?"},
                 {"SELECT id FROM sensors WERE id > 1", "did you mean 'WHERE'?"},
                 {"SELECT avrg(light) FROM sensors", "did you mean 'avg'?"},
                 {"SELECT id FROM sensors WHERE", "but the query ends"},
                 {"SELECT (id FROM sensors", "expected ')'"},
                 {"", "expected SELECT"},
                 {"SELECT id FROM sensors p, sensors q", "write p.id or q.id"},
                 {"SELECT r.id FROM sensors p, sensors q", "FROM names no table 'r'"},
                 {"SELECT 1 FROM sensors, sensors", "name them apart"},
                 {"SELECT 1 FROM sensors p, sensors q, sensors r", "two tables"},
                 {"SELECT 1 FROM sensors p, sensors q WHERE q.ts > p.ts",
                  "add a window, such as window(p.ts, q.ts, 10)"},
                 {"SELECT 1 FROM sensors p, sensors q WHERE q.ts <> p.ts", "add a window"},
                 {"SELECT 1 FROM sensors p, sensors q WHERE window(p.ts, q.ts, 5) OR p.id = 1", "add a window"},
                 {"SELECT 1 FROM sensors p, sensors q WHERE window(p.ts, q.ts, 1e9)", "limit of 30000 epochs"},
                 {"SELECT 1 FROM sensors[NOW] p, sensors[NOW] q WHERE window(p.ts, q.ts, 5)", "remove [NOW]"},
                 {"SELECT 1 FROM sensors p LEFT JOIN sensors q", "LEFT is not supported"},
                 {"SELECT id, MAX(light) FROM sensors", "add it to GROUP BY"},
                 {"SELECT id FROM sensors WHERE MAX(light) > 1", "test it in HAVING"},
                 {"SELECT MAX(MIN(id)) FROM sensors", "another aggregate"},
                 {"SELECT id FROM sensors WHERE 1 < id < 3", "do not chain"},
                 {"SELECT dist(loc, 3) FROM sensors", "expected a position"},
                 {"SELECT id FROM sensors ORDER BY id", "ORDER is not supported"},
                 {"SELECT id FROM sensors WHERE zone = 'a'", "every column is a number"}})
            QTest::newRow(*query ? query : "nothing") << message;
    }

    void errors() {
        QFETCH(QString, message);
        const std::string query = QTest::currentDataTag();
        QCONTAINS(errorOf([&] { ask(query == "nothing" ? "" : query); }), message);
    }

    void hugeQueriesAreRefused() {
        QString betweens = "id";
        for (int depth = 0; depth < 60; ++depth)
            betweens = '(' + betweens + " BETWEEN 0 AND 1)";
        for (const auto& [expression, message] : {std::pair(QString(20'000, '('), "nested over 200"),
                                                  {QString("id+").repeated(9000) + '1', "nested over 200"},
                                                  {QString("NOT ").repeated(9000), "nested over 200"},
                                                  {QString(70'000, '1'), "limit of 65536"},
                                                  {betweens, "too complex"}})
            QCONTAINS(errorOf([text = expression] { ask("SELECT " + text.toStdString() + " FROM sensors"); }), message);
    }

    void headings() {
        QCOMPARE(ask("SELECT RSTREAM p.ID, q.light AS lux, p.x  +\n 1, q.loc FROM sensors[NOW] p JOIN field q ON p.id "
                     "< q.id;")
                     ->mainStage()
                     .plan->project()
                     .names,
                 (Names{"p.ID", "lux", "p.x + 1", "q.loc.x", "q.loc.y", "q.loc.z"}));
        QCOMPARE(ask("SELECT * FROM sensors")->mainStage().plan->project().names,
                 (Names{"id", "ts", "zone", "temperature", "humidity", "light", "pressure", "voltage"}));
    }

    void groupsByAliasOrPosition() {
        QSAME_ROWS(Outcome(ask("SELECT zone IS NULL AS unknown, COUNT(*) n FROM sensors GROUP BY unknown HAVING n > 0"))
                       .rows(),
                   (Rows{{0, 1}, {1, 1}}));
        QSAME_ROWS(Outcome(ask("SELECT id, COUNT(zone) FROM sensors GROUP BY 1")).rows(), (Rows{{1, 1}, {2, 0}}));
        QSAME_ROWS(Outcome(ask("SELECT COUNT(*) FROM sensors WHERE id > 5")).rows(), Rows());
    }

    void predicatesAreSorted() {
        const QString plan =
            qt(ask("SELECT p.id FROM sensors p, sensors q WHERE NOT (p.light <= 5 OR q.zone <> 1) AND p.id < q.id AND "
                   "q.time > p.time AND q.time - p.time < 8 AND (p.id = 1 AND q.light > p.light OR p.id = 2 AND "
                   "q.light > p.light)")
                   ->mainStage()
                   .plan->describe());
        for (const char* line : {"window: 1 <= q.ts - p.ts <= 7", "dynamic selection: p.light > 5",
                                 "static selection: q.zone = 1", "static join: p.id < q.id",
                                 "dynamic join: q.light > p.light\n", "static selection: p.id = 1 OR p.id = 2"})
            QCONTAINS(plan, line);
    }

    void explainShowsTheSplit() {
        const QString text = qt(explainPlan(*example("animals")));
        for (const char* part : {"Q1*  SELECT A1.id", "INTO R1", "WHERE A1.humidity > 88", "Q2*",
                                 "A2.num - R1.num > 10", "window(R1.ts, A2.ts, 7)", "only min(R1.num)", "2 bytes"})
            QCONTAINS(text, part);
        QCONTAINS(qt(explainCost(*example("animals"))),
                  qt(counted(Outcome(example("animals")).summary.totals.frames.total(), "frame")));
    }

    void sumsDoNotDependOnOrder() {
        Random random(1, Stream::Readings);
        for (int round = 0; round < 300; ++round) {
            // Whole multiples of 2^-10 with up to 60 bits, whose exact sum an integer can hold and a double cannot.
            std::vector<double> terms(7);
            std::int64_t exact = 0;
            for (double& term : terms) {
                const std::int64_t units =
                    (std::int64_t{random.below(1 << 20)} - (1 << 19)) * (std::int64_t{1} << random.below(40));
                exact += units;
                term = static_cast<double>(units) / 1024;
            }
            std::array<ExactSum, 3> parts;
            for (const double term : terms)
                parts.at(random.below(3)).add(term);
            parts[2].add(parts[0]);
            parts[1].add(parts[2]);
            QVERIFY(parts[1].value() == static_cast<double>(exact) / 1024);
        }
    }

    void billionsOfRowsAreCountedWithoutBeingListed() {
        const auto setup = setUp(
            "epochs=60\n[topology]\nkind='grid'\nrows=40\ncolumns=50",
            {"query.text=SELECT p.id, q.id FROM sensors p, sensors q WHERE p.id <> q.id AND window(p.ts, q.ts, 59)"});
        Run run(setup, true);
        run.finish();
        Answer& answer = run.results.stages()[0].answer;
        QCOMPARE(answer.rowCount(), std::uint64_t{2000} * 1999 * (60 * 59 / 2));
        int listed = 0;
        answer.forEachRow(answer.rowCount() - 3, 10, [&](RowView row, auto) { listed += row[0] != row[1] ? 1 : 100; });
        QCOMPARE(listed, 3);
    }
};

QTEST_GUILESS_MAIN(QueryTest)
#include "query_test.moc"
