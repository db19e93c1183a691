#include "app/driver.h"
#include "support/heard.h"
#include "widgets/panels/query_editor.h"
#include "widgets/panels/state_view.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QLabel>
#include <QProcess>
#include <QTableView>
#include <QTextBlock>

using namespace motelens;
using namespace motelens::test;

namespace {

/// Node 7 reads 70, 71 and so on for six epochs. Node 8 reads 80 and 81, and then falls silent.
std::string capture() {
    QByteArray bytes;
    for (int count = 0; count < 6; ++count) {
        for (int node = 7; node <= (count < 2 ? 8 : 7); ++node)
            bytes += framed(QString::asprintf("00 ffff 0000 10 00 93 0000 0400 %04x %04x %04x 000a 000a 0007", node,
                                              count, node * 10 + count)
                                .toLatin1());
    }
    return bytes.toStdString();
}

/// The rows that `motelens sink` prints.
Rows liveRows(const QStringList& arguments) {
    QProcess sink;
    sink.start(MOTELENS_PROGRAM, QStringList("sink") + arguments);
    if (!sink.waitForFinished() || sink.exitCode() != 0)
        throw std::runtime_error(sink.readAllStandardError().toStdString());
    Rows rows;
    for (const QByteArray& line : sink.readAllStandardOutput().trimmed().split('\n').mid(1)) {
        rows.emplace_back();
        for (const QByteArray& cell : line.split(','))
            rows.back().push_back(cell.toDouble());
    }
    return rows;
}

} // namespace

/// Queries with windows, on a live sink and in the window.
class WindowedQueryTest : public QObject {
    Q_OBJECT

    Home home_;

private slots:
    void overACapture_data() {
        QTest::addColumn<Rows>("rows");
        for (const auto& [query, rows] : std::vector<std::pair<const char*, Rows>>{
                 {"SELECT ts, SUM(reading) FROM sensors[RANGE 20 s SLIDE 20 s]", {{0, 150}, {2, 224}, {4, 147}}},
                 {"SELECT ts, r FROM (SELECT reading r FROM sensors[AT NOW - 30 s] WHERE id = 8)", {{3, 80}, {4, 81}}},
                 {"SELECT DSTREAM id", {{8}}},
                 {"SELECT ISTREAM MIN(reading) FROM sensors[PARTITION BY id ROWS 4] GROUP BY id",
                  {{70}, {80}, {71}, {72}}},
                 {"SELECT reading SAMPLE PERIOD 20 s FOR 2", {{70}, {80}, {72}}}})
            QTest::newRow(query) << rows;
    }

    void overACapture() {
        QFETCH(Rows, rows);
        const Folder folder;
        QSAME_ROWS(
            liveRows({qt(folder.write("capture", capture())), "--period", "10", "--query", QTest::currentDataTag()}),
            rows);
    }

#ifdef Q_OS_UNIX
    void overTheWire() {
        const Folder folder;
        const std::string scenario = "epochs=20\nperiod=5.0\n[topology]\nkind='grid'\nrows=3\ncolumns=3\nspacing=12\n";
        for (const char* query :
             {"SELECT ts, COUNT(*), MAX(light) FROM sensors[RANGE 20 s SLIDE 10 s] FOR 15",
              "SELECT ISTREAM p.id, p.ts, q.id, q.ts FROM sensors[RANGE 15 s] p, sensors[RANGE 10 s] q "
              "WHERE hash(p.light) % 10 = 0 AND q.light > p.light"}) {
            QProcess network;
            network.start(MOTELENS_PROGRAM, {"emulate", qt(folder.write("network.toml", "format=1\n" + scenario))});
            QVERIFY(network.waitForReadyRead());
            const Rows live = liveRows({"serial@" + network.readLine().trimmed() + ":115200", "--query", query});
            network.kill();
            QVERIFY(network.waitForFinished());
            QVERIFY(!live.empty());
            QSAME_ROWS(live, Outcome(setUp(scenario, {std::string("query.text=") + query})).rows());
        }
    }
#endif

    void theExampleRunsAndRewinds() {
        Driver user(qt(sourcePath("scenarios/windows.toml")));
        user.press(Qt::Key_3);
        for (int epoch = 0; epoch <= 6; ++epoch)
            user.press(Qt::Key_Period);
        const std::uint64_t rows = user.shown().stageRows;
        auto* results = user.window.findChild<QTableView*>("results");
        QCOMPARE(results->model()->headerData(2, Qt::Horizontal).toString(), "mean");
        results->scrollToTop();
        user.click(results->viewport(), results->visualRect(results->model()->index(0, 0)).center());
        QCONTAINS(user.ui.inspector->toPlainText(), "Inputs of epoch");
        user.focus(&user.canvas);
        user.press(Qt::Key_Comma);
        QVERIFY(user.shown().stageRows > 0 && user.shown().stageRows < rows);
    }

    void anAnswerPastTheLimitStopsTheRunAndNotTheWindow() {
        const Folder folder;
        Driver user(qt(folder.write("large.toml", "format=1\ntopology={kind='grid', rows=33, columns=33}\n"
                                                  "query.text='SELECT ISTREAM 1 FROM sensors p, sensors q'")));
        user.press(Qt::Key_3);
        user.press(Qt::Key_Period);
        user.press(Qt::Key_Period);
        QCOMPARE(user.shown().stageRows, 0U);
        QVERIFY(std::ranges::any_of(user.window.findChildren<QLabel*>(), [](const QLabel* label) {
            return label->isVisible() && label->text().contains("over the limit of 1000000 rows");
        }));
        user.focus(user.ui.query);
        user.press(Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(user.ui.query, "SELECT ISTREAM 1");
        user.focus(&user.canvas);
        user.settle();
        user.press(Qt::Key_Period);
        QCOMPARE(user.shown().stageRows, 33U * 33);
    }

    void theEditorKnowsWindows() {
        Driver user(qt(sourcePath("scenarios/windows.toml")));
        user.focus(user.ui.query);
        user.press(Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(user.ui.query, "SELECT id rows FROM sensors[RANGE 5 minu");
        QTest::keyClick(user.ui.query->findChild<QCompleter*>()->popup(), Qt::Key_Return);
        QCOMPARE(user.ui.query->toPlainText(), "SELECT id rows FROM sensors[RANGE 5 MINUTES");
        QStringList keywords;
        const QTextBlock line = user.ui.query->document()->firstBlock();
        const auto formats = line.layout()->formats();
        for (const auto& [start, length, format] : formats) {
            if (format == formats.front().format)
                keywords << line.text().mid(start, length);
        }
        QCOMPARE(keywords, (QStringList{"SELECT", "FROM", "RANGE", "MINUTES"}));
    }
};

QTEST_MAIN(WindowedQueryTest)
#include "windowed_query_test.moc"
