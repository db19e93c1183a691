#include "app/driver.h"
#include "io/scenario_reader.h"
#include "io/scenario_writer.h"
#include "support/full_disk.h"
#include "support/support.h"
#include "widgets/chart.h"
#include "widgets/dialogs/gallery_dialog.h"
#include "widgets/dialogs/new_dialog.h"
#include "widgets/dialogs/trace_dialog.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/query_editor.h"
#include "widgets/panels/settings_form.h"
#include "widgets/panels/state_view.h"
#include "widgets/panels/text_table.h"
#include "widgets/timeline.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QSettings>
#include <QStandardPaths>
#include <QTabBar>
#include <QTableWidget>
#include <QTreeWidget>

using namespace motelens;
using namespace motelens::test;

namespace {

void typeQuery(Driver& user, const QString& text) {
    user.focus(user.ui.query);
    user.press(Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(user.ui.query, text);
    user.focus(&user.canvas);
    user.settle();
}

void answer(Driver& user, QMessageBox::StandardButton button) {
    user.whenAsked<QMessageBox>([button](QMessageBox& box) { QTest::mouseClick(box.button(button), Qt::LeftButton); });
}

void openTab(Driver& user, QTabWidget* tabs, int index) {
    user.click(tabs->tabBar(), tabs->tabBar()->tabRect(index).center());
}

QTableView* clickRow(Driver& user, const QString& name, int row) {
    auto* table = user.window.findChild<QTableView*>(name);
    table->scrollTo(table->model()->index(row, 0));
    user.click(table->viewport(), table->visualRect(table->model()->index(row, 0)).center());
    return table;
}

void setInForm(Driver& user, const std::string& key, const QString& text) {
    auto* tree = user.window.findChild<QTreeWidget*>("settings");
    user.click(tree->viewport(), tree->visualItemRect(user.ui.settings->reveal(key)).center());
    QWidget* editor = QApplication::focusWidget();
    QTest::keyClicks(editor, text);
    QTest::keyClick(editor, Qt::Key_Return);
    user.settle();
    user.settle();
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

    Home home_;

private slots:
    void everySuggestedQueryRuns() {
        Driver user;
        QMenu* menu = user.ui.suggestButton->menu();
        emit menu->aboutToShow();
        const QList<QAction*> ideas = menu->actions().at(0)->menu()->actions();
        QCOMPARE(ideas.size(), 3);
        for (QAction* idea : ideas) {
            const std::string before = user.scenario().query.text;
            idea->trigger();
            user.press(Qt::Key_End, Qt::ControlModifier);
            QVERIFY(user.scenario().query.text != before);
            QVERIFY(user.shown().stageRows > 0);
            if (idea == ideas.front())
                QNEAR(static_cast<double>(user.shown().stageRows), 0.02 * 42 * 120, 10);
        }
    }

    void anEmptyBoxShowsInTheDark() {
        Theme::of(true).apply();
        QCheckBox box;
        const QImage picture = box.grab().toImage();
        Theme::of(false).apply();
        int brightest = 0;
        for (int x = 0; x < picture.width(); ++x)
            brightest = std::max(brightest, qGray(picture.pixel(x, picture.height() / 2)));
        QVERIFY(brightest > qGray(Theme::of(true).paper.rgb()) + 70);
    }

    void opensOneKeyFromRunning() {
        Driver user;
        QCONTAINS(qt(user.shown().main().sentence), "Set-up");
        QCONTAINS(user.ui.cost->toPlainText(), qt(grouped(Outcome(example("volcano")).summary.totals.frames.total())));
        user.window.findChild<QComboBox*>("Speed")->setCurrentText("Flat out");
        user.press(Qt::Key_Space);
        QTRY_VERIFY(user.shown().finished && !user.shown().playing);
        QCOMPARE(user.shown().main().progress, Outcome(example("volcano")).summary.progress);
    }

    void fromAnEmptyWindowToASavedScenario() {
        const Folder folder;
        Driver user;
        user.whenAsked<NewDialog>([](NewDialog& dialog) {
            QTest::keyClick(dialog.findChild<QComboBox*>(), Qt::Key_End);
            QTest::keyClick(&dialog, Qt::Key_Return);
        });
        user.press(Qt::Key_N, Qt::ControlModifier);
        QCOMPARE(user.canvas.nodes().size(), 1U);

        user.focus(&user.canvas);
        user.press(Qt::Key_A);
        for (const double x : {12, 24, -12})
            user.click(&user.canvas, user.ground(x, 1));
        QCOMPARE(user.shown().main().parents, (PerNode<NodeIndex>{noNode, NodeIndex{0}, NodeIndex{1}, NodeIndex{0}}));

        typeQuery(user, "select id, ts from sensors where id > 0");
        user.press(Qt::Key_3);
        for (int epoch = 0; epoch < 5; ++epoch)
            user.press(Qt::Key_Period);
        QCOMPARE(user.scenario().query.text, "select id, ts from sensors where id > 0");
        QCOMPARE(user.shown().moment.epoch, Epoch(4));
        QCOMPARE(user.shown().stageRows, 15U);

        user.press(Qt::Key_X);
        user.click(&user.canvas, user.node(1));
        QCOMPARE(user.shown().main().states[NodeIndex{1}], NodeState::Down);
        user.press(Qt::Key_Period);
        QCOMPARE(user.shown().main().states[NodeIndex{2}], NodeState::OffTree);
        QCOMPARE(user.shown().main().progress, (Progress{16, 16, 17}));
        user.press(Qt::Key_Comma);
        QCOMPARE(user.shown().main().states[NodeIndex{1}], NodeState::OnTree);

        user.press(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(user.scenario().events.empty());
        user.press(Qt::Key_Y, Qt::ControlModifier);
        user.chooseFile(folder / "mine");
        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(!user.window.isWindowModified());

        Driver again;
        again.chooseFile(folder / "mine.toml");
        again.press(Qt::Key_O, Qt::ControlModifier);
        QVERIFY(sameScenario(again.scenario(), user.scenario()));
        again.focus(&again.canvas);
        again.press(Qt::Key_End, Qt::ControlModifier);
        QCOMPARE(again.shown().main().totals,
                 Outcome(Loader().setup(readScenario(folder / "mine.toml"))).summary.totals);
        QCOMPARE(QSettings().value("recent").toStringList().front(), qt(folder / "mine.toml"));
    }

    void theTimelineShowsTrafficAndWindowsFromTheStart() {
        Driver user;
        user.press(Qt::Key_3);
        for (int epoch = 0; epoch < 12; ++epoch)
            user.press(Qt::Key_Period);
        QCOMPARE(user.shown().outline.bins.size(), 12U);
        QVERIFY(!user.shown().outline.windows.empty());
    }

    void canvasToolsEditTheNetwork() {
        Driver user(qt(sourcePath("scenarios/tpsj-example.toml")));
        const auto linked = [&](std::uint32_t a, std::uint32_t b) {
            return user.shown().setup().topology().links.between(NodeIndex{a}, NodeIndex{b}) != nullptr;
        };
        user.press(Qt::Key_G);
        user.drag(&user.canvas, user.node(5), user.ground(8.1, 27.9));
        QCOMPARE(user.canvas.nodes().positions.back(), (Position{8, 28}));
        QCOMPARE(user.shown().main().parents.back(), NodeIndex{0});
        user.press(Qt::Key_L);
        user.drag(&user.canvas, user.node(5), user.node(0));
        user.drag(&user.canvas, user.node(3), user.node(2));
        QVERIFY(!linked(5, 0) && linked(3, 2) && linked(2, 3));
        user.press(Qt::Key_K);
        user.click(&user.canvas, user.node(1));
        QCOMPARE(user.shown().setup().topology().sink, NodeIndex{1});

        user.press(Qt::Key_V);
        user.drag(&user.canvas, user.ground(2, 12), user.ground(22, 9));
        QCOMPARE(user.canvas.selection(), (NodeIds{NodeId{3}, NodeId{4}}));
        user.press(Qt::Key_C, Qt::ControlModifier);
        user.press(Qt::Key_V, Qt::ControlModifier);
        QCOMPARE(user.canvas.selection(), (NodeIds{NodeId{6}, NodeId{7}}));
        user.press(Qt::Key_Delete);
        QCOMPARE(user.canvas.nodes().size(), 6U);

        user.press(Qt::Key_E);
        user.drag(&user.canvas, user.node(4), user.node(1));
        QCOMPARE(user.scenario().events.at(0).attribute, "pressure");
        const QPointF flag = user.ui.timeline->pointOfEvent(0);
        user.drag(user.ui.timeline, flag, flag + QPointF(user.ui.timeline->xOf(5) - user.ui.timeline->xOf(0), 0));
        QCOMPARE(user.scenario().events.at(0).epoch, Epoch(6));
    }

    void anyEditsUndoneRestoreTheScenario() {
        const Folder folder;
        const std::string original = readText(sourcePath("scenarios/failures.toml"), 1 << 20);
        Driver user(qt(folder.write("a.toml", original)));
        Random random(5, Stream::Layout);
        const auto anyNode = [&] {
            return user.node(
                raw(user.canvas.nodes()
                        .ids[NodeIndex{random.below(static_cast<std::uint32_t>(user.canvas.nodes().size()))}]));
        };
        for (int edit = 0; edit < 70; ++edit) {
            user.focus(&user.canvas);
            user.press(
                std::array{Qt::Key_V, Qt::Key_A, Qt::Key_L, Qt::Key_K, Qt::Key_X, Qt::Key_E}.at(random.below(6)));
            const QPointF from = anyNode();
            user.drag(&user.canvas, from, std::array{from, anyNode(), from + QPointF(17, 15)}.at(random.below(3)));
            if (random.chance(0.3))
                user.press(std::array{Qt::Key_X, Qt::Key_V, Qt::Key_Z}.at(random.below(3)), Qt::ControlModifier);
            if (random.chance(0.1))
                setInForm(user, "radio.loss", QString::number(random.below(20) / 100.0));
        }
        QUndoStack& history = user.window.document().history();
        QVERIFY(history.index() > 30);
        const Scenario edited = user.scenario();
        const int steps = history.index();
        user.focus(&user.canvas);
        while (history.canUndo())
            user.press(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(sameScenario(user.scenario(), readScenario(folder / "a.toml")));
        user.press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(folder.read("a.toml").toStdString(), original);
        history.setIndex(steps);
        QVERIFY(sameScenario(user.scenario(), edited));
    }

    void faultsAppearInPlace() {
        Driver user;
        user.focus(user.ui.query);
        user.press(Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(user.ui.query, "SELECT presure FROM sensors");
        QCONTAINS(user.ui.queryProblem->text(), "did you mean 'pressure'?");
        QCOMPARE(user.ui.query->extraSelections().at(0).cursor.selectedText(), "presure");
        QTest::keyClicks(user.ui.query, " WHERE press");
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
        QVERIFY(user.ui.query->toPlainText().endsWith("WHERE pressure"));
        typeQuery(user, "SELECT id FROM sensors");
        QVERIFY(user.ui.queryProblem->isHidden());

        setInForm(user, "radio.loss", "2");
        QCONTAINS(user.ui.settings->findChild<QLabel*>("problem")->text(), "from 0 to 1");
        setInForm(user, "topology.sink", "99");
        QCONTAINS(user.ui.fault->text(), "topology.sink: there is no node 99");
        setInForm(user, "topology.sink", "1");
        setInForm(user, "radio.range", "70");
        QCOMPARE(user.ui.fault->text(), "");
        QCONTAINS(user.ui.problems->item(0)->text(), "Out of the sink's reach: nodes 0, 2");
        QCOMPARE(user.shown().main().states.front(), NodeState::OffTree);
    }

    void theNodeTableEditsAttributes() {
        Driver user;
        openTab(user, user.ui.scenarioTabs, 1);
        auto* name = user.window.findChild<QLineEdit*>("newAttribute");
        QTest::keyClicks(name, "zone");
        QTest::keyClick(name, Qt::Key_Return);
        user.settle();
        QTableView* table = clickRow(user, "nodes", 2);
        const QAbstractItemModelTester tester(table->model());
        table->setCurrentIndex(table->model()->index(2, 4));
        QTest::keyClicks(table, "7");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
        QTRY_COMPARE(user.canvas.nodes().attribute("zone", NodeIndex{2}), 7);
    }

    void rowsPacketsAndNodesCanBeInspected() {
        Driver user(qt(sourcePath("scenarios/tpsj-example.toml")));
        const QAbstractItemModelTester tester(user.window.findChild<QTableView*>("results")->model());
        user.press(Qt::Key_R, Qt::ShiftModifier);
        user.click(&user.canvas, user.node(4));
        QCONTAINS(user.ui.inspector->toPlainText(), "pressure > 510");
        QCONTAINS(user.ui.inspector->toPlainText(), "Reading table");
        clickRow(user, "results", 0);
        QCONTAINS(user.ui.inspector->toPlainText(), "node 4 \u2192 node 1");

        openTab(user, user.ui.outputTabs, 4);
        QTest::keyClicks(user.window.findChild<QLineEdit*>("messageNode"), "4");
        QCOMPARE(clickRow(user, "messages", 0)->model()->rowCount(), 1);
        QCONTAINS(user.ui.inspector->toPlainText(), "520");
        QCONTAINS(user.ui.inspector->toPlainText(), "61 88");

        user.focus(&user.canvas);
        user.press(Qt::Key_End, Qt::ControlModifier);
        openTab(user, user.ui.outputTabs, 1);
        QCOMPARE(clickRow(user, "missing", 0)->model()->rowCount(), 4);
        QCONTAINS(user.ui.inspector->toPlainText(), "tpsj.once");
        openTab(user, user.ui.outputTabs, 2);
        // Nothing static pairs its nodes, so base, ght and innet do not apply.
        QCOMPARE(user.ui.chart->chartData().categories,
                 (Names{"centralized", "naive", "flooding", "tpsj", "yang07", "snee", "auto"}));
    }

    void thePlanTabSetsAutosCandidatesBesideTheBound() {
        Driver user(qt(sourcePath("scenarios/auto.toml")));
        QCONTAINS(user.ui.cost->toPlainText(), "Lower bound");
        openTab(user, user.ui.outputTabs, user.ui.outputTabs->indexOf(user.ui.plan));
        QCONTAINS(user.ui.plan->toPlainText(), "as auto chose");
        user.focus(&user.canvas);
        user.press(Qt::Key_End, Qt::ControlModifier);
        user.click(&user.canvas, user.node(0));
        QCONTAINS(user.ui.inspector->toPlainText(), "points (in use)");
    }

    void scrubsComparesAndPresents() {
        Driver user;
        user.click(user.ui.timeline, QPointF(user.ui.timeline->xOf(30), user.ui.timeline->height() / 2.0));
        QCOMPARE(user.shown().moment, (Moment{Epoch(29), Moment::end}));
        user.window.findChild<QComboBox*>("Compare with")->setCurrentText("vs flooding");
        user.settle();
        QCOMPARE(user.shown().views.at(1).progress, user.shown().main().progress);
        user.focus(&user.canvas);
        const int usualText = user.canvas.scene().font.pixelSize();
        user.press(Qt::Key_F11);
        QVERIFY(!user.ui.inspector->isVisible() && user.canvas.scene().font.pixelSize() > 1.5 * usualText);
        QTRY_COMPARE(user.canvas.width(), user.window.width());
        user.press(Qt::Key_Period);
        QCOMPARE(user.shown().moment.epoch, Epoch(30));
        user.press(Qt::Key_Escape);
        QVERIFY(user.ui.inspector->isVisible());
    }

    void opensExamplesDroppedFilesAndTraces() {
        const Folder folder;
        Driver user;
        user.whenAsked<GalleryDialog>([](GalleryDialog& dialog) {
            auto* list = dialog.findChild<QListWidget*>();
            list->setCurrentItem(list->findItems("TPSJ: Table 1", Qt::MatchExactly).at(0));
            dialog.accept();
        });
        user.press(Qt::Key_E, Qt::ControlModifier);
        QCOMPARE(user.canvas.nodes().size(), 4U);

        const auto drop = [&](const std::string& path) {
            QMimeData data;
            data.setUrls({QUrl::fromLocalFile(qt(path))});
            QDragEnterEvent enter({}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QDropEvent event({}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QApplication::sendEvent(&user.window, &enter);
            QApplication::sendEvent(&user.window, &event);
            user.settle();
        };
        drop(folder.write("notes.txt", "<html/>"));
        QCONTAINS(user.ui.notice->text(), "not a kind of file that Motelens opens");
        drop(folder.write("edges.txt", "a b 3\nb c 4\n"));
        QCONTAINS(user.ui.notice->text(), "left out: the edges' weights");
        QVERIFY(user.window.isWindowModified());

        user.whenAsked<TraceDialog>([](TraceDialog& dialog) {
            for (const auto& [column, role] : {std::pair(0, "id"), {1, "epoch"}, {2, "wind"}})
                dialog.findChild<QTableWidget*>()->findChildren<QComboBox*>().at(column)->setCurrentText(role);
            dialog.accept();
        });
        answer(user, QMessageBox::Discard);
        drop(folder.write("log.txt", "4 0 1.5 0 0\n6 0 2.5 0 0\n4 1 3.5 0 0\n"));
        QCOMPARE(user.canvas.nodes().ids, (PerNode<NodeId>{NodeId{4}, NodeId{6}}));
        QVERIFY(user.shown().setup().deployment->schema().find("wind"));

        bool doubted = false;
        user.whenAsked<TraceDialog>([&](TraceDialog& dialog) {
            const auto boxes = dialog.findChildren<QComboBox*>();
            dialog.findChild<QTableWidget*>()->findChildren<QComboBox*>().at(1)->setCurrentText("rain *");
            doubted = !dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->isEnabled();
            (*std::ranges::find_if(boxes, [](QComboBox* box) {
                return box->findText("Comma: 1.234,5") > 0;
            }))->setCurrentText("Comma: 1.234,5");
            dialog.accept();
        });
        answer(user, QMessageBox::Discard);
        drop(folder.write("wide.csv", "time;hall;shed\n10:00;1,250;2\n10:05;3;4\n"));
        QVERIFY(doubted);
        QCOMPARE(user.scenario().period, Seconds(300));
        QCOMPARE(user.shown().setup().deployment->trace()->attributes.at(0).values, (Numbers{1.25, 2, 3, 4}));
    }

    void aFloorPlanLiesUnderTheNetworkAtScale() {
        const Folder folder;
        QImage plan(200, 100, QImage::Format_RGB32);
        plan.fill(Qt::red);
        plan.save(qt(folder / "plan.png"));
        Driver user;
        user.chooseFile(folder / "plan.png");
        user.whenAsked<QInputDialog>([](QInputDialog& dialog) {
            dialog.setDoubleValue(400);
            dialog.accept();
        });
        user.window.findChild<QAction*>("Lay a Floor Plan")->trigger();
        user.settle();
        const QImage picture = user.canvas.grab().toImage();
        const auto isRed = [&](double x, double y) {
            return picture.pixelColor(user.ground(x, y).toPoint()).hsvSaturation() > 60;
        };
        QVERIFY(isRed(10, 20) && isRed(10, 190) && !isRed(10, 220));
    }

    void closingAsksAboutUnsavedWork() {
        Driver user;
        typeQuery(user, "SELECT id FROM sensors");
        answer(user, QMessageBox::Cancel);
        QVERIFY(!user.window.close());
        user.ui.inspector->parentWidget()->hide();
        answer(user, QMessageBox::Discard);
        QVERIFY(user.window.close());
        QVERIFY(!Driver().ui.inspector->isVisible());
        QSettings().clear();
    }

    void aFullDiskLosesNeitherTheFileNorTheChanges() {
        const Folder folder;
        const std::string stored = "format = 1\ntopology.kind = 'line'\n";
        Driver user(qt(folder.write("s.toml", stored)));
        typeQuery(user, "SELECT ts FROM sensors");
        {
            const FullDisk full;
            user.press(Qt::Key_S, Qt::ControlModifier);
            QCONTAINS(user.ui.notice->text(), "s.toml: cannot be written");
            answer(user, QMessageBox::Save);
            QVERIFY(!user.window.close());
        }
        QCOMPARE(folder.read("s.toml").toStdString(), stored);
        user.focus(&user.canvas);
        user.press(Qt::Key_S, Qt::ControlModifier);
        QCONTAINS(folder.read("s.toml"), "SELECT ts FROM sensors");
    }

    void workIsOfferedBackAfterACrash() {
        const QDir copies(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/recovery");
        {
            Driver user;
            typeQuery(user, "SELECT ts FROM sensors");
            QTRY_COMPARE(copies.entryList({"*.json"}).size(), 1);
            QCOMPARE(Driver().ui.notice->text(), "");
            // A crash leaves the copy behind with no window to hold its lock.
            QVERIFY(
                QFile::copy(copies.filePath(copies.entryList({"*.json"}).front()), copies.filePath("crashed.json")));
        }
        Driver user;
        QCONTAINS(user.ui.notice->text(), "unsaved changes to Volcano");
        QTest::mouseClick(user.ui.notice->findChild<QPushButton*>(), Qt::LeftButton);
        user.settle();
        QCOMPARE(user.ui.query->toPlainText(), "SELECT ts FROM sensors");
        QVERIFY(user.window.isWindowModified() && !copies.exists("crashed.json"));
    }

    void longWorkShowsProgressAndCanBeCancelled() {
        Driver user;
        user.window.document().edit("Lengthen", [](Scenario& scenario) { scenario.epochs = Epochs(100'000'000); });
        user.focus(&user.canvas);
        QTest::keyClick(user.window.windowHandle(), Qt::Key_End, Qt::ControlModifier);
        QTRY_VERIFY(user.window.findChild<QWidget*>("progress")->isVisible());
        QTest::keyClick(user.window.windowHandle(), Qt::Key_Escape, Qt::ShiftModifier);
        QTRY_VERIFY(user.shown().moment.epoch > Epoch(0));
        QVERIFY(!user.shown().finished);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
