#include "app/driver.h"
#include "support/cable.h"
#include "support/heard.h"
#include "widgets/chart.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/query_editor.h"
#include "widgets/panels/state_view.h"
#include "widgets/panels/text_table.h"
#include "widgets/timeline.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QSettings>
#include <QTabWidget>

using namespace motelens;
using namespace motelens::test;

namespace {

void connectTo(Driver& user, const std::function<void(ConnectDialog&)>& fillIn) {
    user.whenAsked<ConnectDialog>([=](ConnectDialog& dialog) {
        fillIn(dialog);
        QTest::keyClick(&dialog, Qt::Key_Return);
    });
    user.press(Qt::Key_M, Qt::ControlModifier);
    user.focus(&user.canvas);
}

void connectToPort(Driver& user, const std::string& path) {
    connectTo(user, [=](ConnectDialog& dialog) { dialog.findChild<QComboBox*>("Port")->setCurrentText(qt(path)); });
    QTRY_VERIFY(user.window.findChild<QLabel*>("sinkState")->text().contains("Listening"));
}

/// Each node's parent, as drawn.
QString treeOf(const Driver& user) {
    QStringList edges;
    for (const NodeIndex node : nodeIndices(user.canvas.snapshot() ? user.canvas.nodes().size() : 0)) {
        if (const NodeIndex parent = user.shown().main().parents[node]; parent != noNode)
            edges << QString("%1>%2").arg(raw(user.canvas.nodes().ids[node])).arg(raw(user.canvas.nodes().ids[parent]));
    }
    return edges.join(' ');
}

void chooseHeat(Driver& user, const QString& name) {
    user.window.findChild<QComboBox*>("Heatmap")->setCurrentText(name);
}

void showTab(Driver& user, const QString& name) {
    for (int index = 0; index < user.ui.outputTabs->count(); ++index) {
        if (user.ui.outputTabs->tabText(index) == name)
            user.ui.outputTabs->setCurrentIndex(index);
    }
}

} // namespace

class LiveWindowTest : public QObject {
    Q_OBJECT

    Home home_;

private slots:
    void init() {
        qunsetenv("MOTECOM");
        QSettings().clear();
    }

    void drawsTheTreeOfARealCapture() {
        const std::string path = publicData("serial/mviz-7nodes.bin");
        if (path.empty())
            QSKIP("The public data is not here.");
        Driver user(qt(path));
        QTRY_COMPARE(treeOf(user), "1>0 2>0 3>1 4>2 5>3 6>4");
    }

    void scrubsThroughACapture() {
        const Folder folder;
        QByteArray bytes = chain();
        for (int count = 5; count < 20; ++count)
            bytes += mviz(7, count, 1, 7) + mviz(9, count, 2, 7);
        Driver user(qt(folder.write("c.bin", bytes.toStdString())));
        QTRY_COMPARE(treeOf(user), "8>7 9>7");
        QCOMPARE(user.shown().stageRows, 39U);
        QCOMPARE(user.shown().main().presence, (PerNode<float>{1, 0.25, 1}));
        QCOMPARE(user.shown().main().heat.values, (PerNode<float>{39, 6, 18}));
        chooseHeat(user, "Loss");
        QTRY_COMPARE(user.shown().main().heat.values, (PerNode<float>{10, 0, 10}));
        chooseHeat(user, "reading");
        QTRY_COMPARE(user.shown().main().heat.values, (PerNode<float>{1, 82, 2}));

        user.click(user.ui.timeline, {user.ui.timeline->xOf(2), user.ui.timeline->height() / 2.0});
        QTRY_COMPARE(treeOf(user), "8>7 9>8");
        QCOMPARE(user.shown().main().heat.values, (PerNode<float>{71, 81, 91}));
        QCOMPARE(user.shown().stageRows, 6U);
        user.press(Qt::Key_Period);
        QTRY_COMPARE(user.shown().stageRows, 9U);
        user.click(&user.canvas, user.node(8));
        QTRY_VERIFY(user.ui.inspector->toPlainText().contains("3 heard, 0 lost"));
        showTab(user, "Charts");
        QTRY_COMPARE(user.ui.chart->chartData().series.size(), 1U);
        QCOMPARE(user.ui.chart->chartData().series[0].values, (std::vector<double>{82, 81, 80}));
    }

#ifdef Q_OS_UNIX
    void watchesRecordsAndMakesAScenario() {
        const Folder folder;
        Cable cable(folder / "tty");
        Driver user;
        connectToPort(user, folder / "tty");
        cable.write(QByteArray(400, '\xf0'));
        QTRY_VERIFY(user.window.findChild<QLabel*>("sinkStatus")->text().contains("baud rate may be wrong"));
        cable.write(chain() + "booted <b>fine</b>\n");
        QTRY_COMPARE(treeOf(user), "8>7 9>8");
        QTRY_COMPARE(user.window.findChild<QPlainTextEdit*>("console")->toPlainText(), "booted <b>fine</b>");
        showTab(user, "Packets");
        user.window.findChild<TextTable*>("packets")->selectRow(1);
        QCONTAINS(user.window.findChild<QPlainTextEdit*>("hex")->toPlainText(), "00 00 04 00 00 08 00 00");

        user.focus(user.ui.query);
        user.press(Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(user.ui.query, "SELECT reading FROM sensors WHERE id = 9");
        user.focus(&user.canvas);
        QTRY_COMPARE(user.shown().rows, (Rows{{90}, {91}, {92}}));

        user.press(Qt::Key_Space);
        QTRY_VERIFY(!user.shown().playing);
        QTest::qWait(20);
        cable.write(mviz(9, 3, 93, 8));
        QTRY_VERIFY(user.window.live().picture()->status.find("10 packets") != std::string::npos);
        QCOMPARE(user.shown().stageRows, 3U);
        user.press(Qt::Key_Space);
        QTRY_COMPARE(user.shown().stageRows, 4U);

        const Position before = user.canvas.nodes().positions.back();
        user.drag(&user.canvas, user.node(9), user.node(9) + QPointF(0, 40));
        QTRY_VERIFY(user.canvas.nodes().placed);
        const Position pinned = user.canvas.nodes().positions.back();
        QVERIFY(pinned.y < before.y);
        QVERIFY(!user.window.document().isModified());

        user.trigger("Make a Scenario of It");
        QTRY_VERIFY(user.canvas.snapshot() && !user.shown().live);
        QCOMPARE(user.canvas.nodes().positions.back(), pinned);
        user.press(Qt::Key_End, Qt::ControlModifier);
        QCOMPARE(user.shown().rows, (Rows{{90}, {91}, {92}, {93}}));
        QVERIFY(!user.ui.chart->chartData().categories.empty());

        const Driver later(qt(user.scenario().data.file));
        QTRY_COMPARE(treeOf(later), "8>7 9>8");
    }

    void setsOscilloscopesRateAndOutlastsUnplugging() {
        const Folder folder;
        std::optional<Cable> cable(folder / "tty");
        Driver user;
        connectToPort(user, folder / "tty");
        auto* set = user.window.findChild<QPushButton*>("setInterval");
        QVERIFY(!set->isVisible());
        cable->write(framed("00 ffff 0001 1c 22 93 0004 0100 0001 0000" + QByteArray("03ff").repeated(10)));
        QTRY_VERIFY(set->isVisible());
        set->click();
        QTRY_VERIFY(cable->received().contains(QByteArray::fromHex("1c 22 93 0005 0400")));

        cable.reset();
        QTRY_VERIFY(user.window.findChild<QLabel*>("sinkState")->text().contains("Waiting"));
        cable.emplace(folder / "tty");
        QTRY_VERIFY(user.window.findChild<QLabel*>("sinkState")->text().contains("Listening"));
        cable->write(chain());
        QTRY_COMPARE(treeOf(user), "8>7 9>8");
        QVERIFY(!QApplication::activeModalWidget() && user.ui.notice->isHidden());
    }

    void tellsWhatTpsjWouldHaveSaved() {
        const Folder folder;
        std::string log;
        // One node reads high once, and another higher in the next epoch; all else is low.
        for (int epoch = 0; epoch < 20; ++epoch) {
            for (int id = 1; id <= 5; ++id) {
                const int level = epoch == 4 && id == 2 ? 80 : epoch == 5 && id == 5 ? 90 : 10;
                log += QString("id=%1 parent=%2 count=%3 level=%4\n")
                           .arg(id)
                           .arg(id - 1)
                           .arg(epoch)
                           .arg(level)
                           .toStdString();
            }
        }
        Driver user(qt(folder.write("gateway.log", log)));
        QTRY_VERIFY(user.canvas.snapshot() && user.shown().live && user.shown().stageRows == 100);
        QVERIFY(user.window.windowTitle().startsWith("Sink"));
        user.trigger("Make a Scenario of It");
        QTRY_VERIFY(user.ui.savings->toPlainText().contains(QRegularExpression("No plan[^$]*tpsj")));

        const auto buttons = user.ui.notice->findChildren<QPushButton*>();
        const auto tryOne = std::ranges::find(buttons, "Try One", &QPushButton::text);
        QVERIFY(tryOne != buttons.end());
        (*tryOne)->click();
        user.press(Qt::Key_End, Qt::ControlModifier);
        QCONTAINS(user.ui.query->toPlainText(), "p.level >= 80");
        QCOMPARE(user.shown().rows, (Rows{{2, 4, 5, 5, 90}}));
        const auto frames = [&](const std::string& strategy) {
            Scenario scenario = user.scenario();
            scenario.query.strategy = strategy;
            return static_cast<double>(Outcome(Loader().setup(scenario)).summary.totals.frames.total());
        };
        QCONTAINS(user.ui.savings->toPlainText().simplified(),
                  QString("tpsj %1% fewer").arg(100 - 100 * frames("tpsj") / frames("centralized"), 0, 'f', 1));
    }

    void theDemosRunTheOpenScenario() {
        Driver user(qt(sourcePath("scenarios/tpsj-example.toml")));
        const QString tree = treeOf(user);
        connectTo(user, [](ConnectDialog& dialog) { dialog.findChild<QComboBox*>("Source")->setCurrentIndex(4); });
        QTRY_VERIFY(user.canvas.snapshot() && user.shown().live);
        QTRY_COMPARE(treeOf(user), tree);
        connectTo(user, [](ConnectDialog& dialog) { dialog.findChild<QComboBox*>("Source")->setCurrentIndex(5); });
        QTRY_VERIFY_WITH_TIMEOUT(user.canvas.snapshot() && user.shown().stageRows > 0, 30'000);
        QVERIFY(user.window.live().picture()->driven);
        QVERIFY(!user.shown().outline.windows.empty());
        user.trigger("Disconnect");
        QTRY_VERIFY(user.canvas.snapshot() && !user.shown().live);
        QCOMPARE(treeOf(user), tree);
    }
#endif
};

QTEST_MAIN(LiveWindowTest)
#include "live_window_test.moc"
