#include "driver.h"
#include "experiments/experiment_reader.h"
#include "io/files.h"
#include "support/full_disk.h"
#include "support/support.h"
#include "widgets/chart.h"
#include "widgets/panels/experiment_view.h"
#include "widgets/timeline.h"

#include <QAction>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGraphicsView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>
#include <QStandardPaths>
#include <QToolTip>

using namespace motelens;
using namespace motelens::test;

namespace {

/// The window, opened on an experiment.
struct Experimenter {
    explicit Experimenter(const std::string& more = {})
        : user(qt(folder.write(
              "a.experiment.toml",
              "format = 1\n# Kept.\nscenario = 'grid.toml'\nseeds = 3\n" + more +
                  "[vary]\nradio.loss = [0, 0.2]\n[[charts]]\nx = 'radio.loss'\ny = 'transmissions.total'\n"))),
          view(*static_cast<ExperimentView*>(user.window.findChild<QWidget*>("experiments"))) {
        folder.write("grid.toml", "format = 1\nepochs = 5\n[topology]\nkind = 'grid'\nrows = 3\ncolumns = 3\n");
    }

    void type(const QString& name, const QString& text) const {
        auto* field = view.findChild<QLineEdit*>(name);
        field->selectAll();
        QTest::keyClicks(field, text);
        QTest::keyClick(field, Qt::Key_Return);
    }

    Folder folder;
    Driver user;
    ExperimentView& view;
};

/// Right-clicks, and chooses the entry with that letter.
void chooseFromMenu(ChartView& chart, Qt::Key letter) {
    QTimer::singleShot(0, [=] { QTest::keyClick(QApplication::activePopupWidget(), letter); });
    QContextMenuEvent click(QContextMenuEvent::Mouse, chart.rect().center(), chart.mapToGlobal(chart.rect().center()));
    QApplication::sendEvent(chart.findChild<QGraphicsView*>()->viewport(), &click);
}

QImage copiedFigure(Driver& user, const char* command) {
    QApplication::clipboard()->clear();
    user.whenAsked<QDialog>([](QDialog& dialog) { dialog.findChild<QPushButton*>("copy")->click(); });
    user.window.findChild<QAction*>(command)->trigger();
    QImage image = QApplication::clipboard()->image();
    image.setDevicePixelRatio(1);
    return image;
}

} // namespace

class ExperimentWindowTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        QCoreApplication::setOrganizationName("MotelensExperimentTest");
        QStandardPaths::setTestModeEnabled(true);
    }

    void theFormBuildsTheFileAndAPointOpensItsRun() {
        Experimenter lab;
        ExperimentView& view = lab.view;
        lab.type("values 0", "0, 7");
        QCONTAINS(view.problem->text(), "from 0 to 1");
        lab.type("values 0", "0, 0.1, 0.3");
        view.findChild<QComboBox*>("key 1")->setCurrentText("query.strategy");
        lab.type("values 1", "centralized, naive");
        lab.type("y_title", "Frames");
        view.runButton->click();
        QTRY_VERIFY_WITH_TIMEOUT(view.status->text().startsWith("18 runs in"), 60'000);
        QCONTAINS(lab.folder.read("a.experiment.toml"), "# Kept.");
        QCOMPARE(view.chart->chartData().series.size(), 2U);
        QCOMPARE(view.chart->chartData().valueTitle, "Frames");

        QProcess sweep;
        sweep.start(MOTELENS_PROGRAM, {"sweep", qt(lab.folder / "a.experiment.toml"), "--out", qt(lab.folder / "cli")});
        QVERIFY(sweep.waitForFinished(60'000));
        QCOMPARE(QImage(qt(lab.folder / "a.results/charts/chart-1.png")),
                 QImage(qt(lab.folder / "cli/charts/chart-1.png")));

        QWidget* picture = view.chart->findChild<QGraphicsView*>()->viewport();
        const QPoint point = view.chart->pointOf(0, 1).toPoint();
        QTest::mouseClick(picture, Qt::LeftButton, {}, point);
        lab.user.settle();
        QCOMPARE(lab.user.scenario().radio.loss, 0.1);
        QCOMPARE(lab.user.window.document().path(), "");

        QWheelEvent closer(point, point, {}, {0, 240}, {}, {}, Qt::NoScrollPhase, false);
        const double apart = view.chart->pointOf(0, 1).x() - view.chart->pointOf(0, 0).x();
        QApplication::sendEvent(picture, &closer);
        QVERIFY(view.chart->pointOf(0, 1).x() - view.chart->pointOf(0, 0).x() > 1.4 * apart);

        for (const char* name : {"First", "Second"}) {
            lab.user.whenAsked<QDialog>([=](QDialog& dialog) {
                for (const int field : {0, 3})
                    dialog.findChildren<QLineEdit*>()[field]->setText(name);
                dialog.accept();
            });
            chooseFromMenu(*view.chart, Qt::Key_T);
        }
        QCOMPARE(view.chart->chartData().series[0].name, "Second");
        view.saveButton->click();
        QCONTAINS(lab.folder.read("a.experiment.toml"), "legend = { \"centralized\" = \"Second\" }");

        view.addChartButton->click();
        QCOMPARE(view.chart->chartData().title, "");
        QCOMPARE(view.chart->chartData().categories.size(), 6U);
        view.removeChartButton->click();
        QCOMPARE(view.chartChooser->count(), 1);
    }

    void aChartShowsValuesZoomsAndTakesNewTitles() {
        const ChartData data{"Title",
                             "Loss",
                             "Frames",
                             {},
                             {{"<b>a", {}, {10, 20, 30, 40}, {1, 2, 3, 4}, {1, 2, 3, 4}}},
                             ChartData::Kind::Lines};
        ChartView chart;
        chart.showTitles();
        chart.resize(600, 400);
        chart.setChartData(data);
        chart.show();
        QVERIFY(QTest::qWaitForWindowExposed(&chart));
        QWindow* window = chart.windowHandle();
        const auto at = [&](std::size_t index) { return chart.pointOf(0, index).toPoint(); };

        QTest::mouseMove(window, at(1) + QPoint(2, 2));
        QTRY_VERIFY(QToolTip::isVisible());
        QCONTAINS(QToolTip::text(), "&lt;b&gt;a\nLoss: 2\nFrames: 20 \u00b1 2");
        QHelpEvent resting(QEvent::ToolTip, at(1), chart.mapToGlobal(at(1)));
        QApplication::sendEvent(chart.findChild<QGraphicsView*>()->viewport(), &resting);
        QVERIFY(!QTest::qWaitFor([] { return !QToolTip::isVisible(); }, 500));
        QTest::mouseMove(window, QPoint(at(3).x(), at(0).y()));
        QTRY_VERIFY(!QToolTip::isVisible());

        const QPoint whole = at(2) - at(1), margin(20, -20), from = at(1) - margin, to = at(2) + margin;
        QTest::mousePress(window, Qt::LeftButton, {}, from);
        QTest::mouseMove(window, to);
        QTest::mouseRelease(window, Qt::LeftButton, {}, to);
        QVERIFY((at(2) - at(1)).x() > 2 * whole.x() && chart.rect().contains(at(1)) && chart.rect().contains(at(2)));
        chooseFromMenu(chart, Qt::Key_A);
        QCOMPARE(at(2) - at(1), whole);

        Driver asker;
        asker.whenAsked<QDialog>([](QDialog& dialog) {
            const QList<QLineEdit*> fields = dialog.findChildren<QLineEdit*>();
            QTest::keyClicks(fields[2], " sent");
            fields[3]->setText("Ours");
            QTest::keyClick(&dialog, Qt::Key_Return);
        });
        chooseFromMenu(chart, Qt::Key_T);
        // The edits outlast new data, as when more runs end.
        chart.setChartData(data);
        QCOMPARE(chart.chartData().valueTitle, "Frames sent");
        QCOMPARE(chart.chartData().series[0].name, "Ours");
    }

    void theNetworkIsCopiedAtColumnWidth() {
        Driver user;
        const QImage image = copiedFigure(user, "Figure of the Network");
        QCOMPARE(image.width(), 1000);
        QVERIFY(!image.allGray());
    }

    void theWindowAndTheCommandLineDrawTheSameFigures() {
        for (const auto& [example, command, view] : {std::tuple("tpsj-example", "Figure of the Timeline", "timeline"),
                                                     {"overlay-example", "Figure of the Timeline", "timeline"},
                                                     {"overlay-example", "Figure of the Agenda", "agenda"}}) {
            const QString scenario = qt(sourcePath("scenarios/")) + example + ".toml";
            Driver user(scenario);
            user.press(Qt::Key_End, Qt::ControlModifier);
            const QImage copied = copiedFigure(user, command);
            QVERIFY(!copied.allGray());
            const Folder folder;
            const QString shown =
                QString::number((user.ui.timeline->lastInSight() - user.ui.timeline->firstInSight()).count());
            QCOMPARE(QProcess::execute(MOTELENS_PROGRAM, {"render", scenario, "--view", view, "--last", shown,
                                                          "--preset", "single-column", "-o", qt(folder / "a.png")}),
                     0);
            QCOMPARE(copied, QImage(qt(folder / "a.png")));
        }
    }

    void aNarrowTimelineKeepsItsLegend() {
        const Folder folder;
        QCOMPARE(
            QProcess::execute(MOTELENS_PROGRAM, {"render", qt(sourcePath("scenarios/tpsj-example.toml")), "--view",
                                                 "timeline", "--preset", "single-column", "-o", qt(folder / "a.svg")}),
            0);
        for (const char* key : {">frames, up to", ">active<", ">delayed<", ">hidden<"})
            QCONTAINS(folder.read("a.svg"), key);
    }

    void aNewExperimentComparesStrategiesOnTheScenarioAsShown() {
        const Folder folder;
        Driver user(qt(
            folder.write("grid.toml", "format = 1\nepochs = 5\n[topology]\nkind = 'grid'\nrows = 3\ncolumns = 3\n")));
        const auto lengthen = [&](int epochs) {
            user.window.document().edit("Epochs", [=](Scenario& scenario) { scenario.epochs = Epochs(epochs); });
            user.settle();
            user.whenAsked<QMessageBox>([](QMessageBox& box) { box.button(QMessageBox::Save)->click(); });
        };
        lengthen(6);
        user.window.findChild<QAction*>("Experiments")->trigger();
        QCONTAINS(folder.read("grid.toml"), "epochs = 6");
        auto& view = *static_cast<ExperimentView*>(user.window.findChild<QWidget*>("experiments"));
        lengthen(7);
        user.whenAsked<QFileDialog>([](QDialog& dialog) { dialog.accept(); });
        view.runButton->click();
        QTRY_VERIFY_WITH_TIMEOUT(view.status->text().contains(" runs in"), 60'000);
        QCONTAINS(folder.read("grid.experiment.toml"), "scenario = \"grid.toml\"");
        QCONTAINS(folder.read("grid.results/record.json"), "epochs = 7");
        // No strategy fell back.
        QVERIFY(view.problem->isHidden() && view.chart->chartData().categories.size() >= 2);
    }

    void workThatCannotBeSavedIsKeptAndMayGoElsewhere() {
        Experimenter lab;
        const Folder elsewhere;
        const QByteArray stored = lab.folder.read("a.experiment.toml");
        lab.view.source->appendPlainText("# More.");
        {
            const FullDisk full;
            lab.view.saveButton->click();
        }
        QCONTAINS(lab.view.problem->text(), "a.experiment.toml: cannot be written");
        QCOMPARE(lab.folder.read("a.experiment.toml"), stored);
        lab.user.chooseFile(elsewhere / "b.experiment.toml");
        lab.view.saveButton->click();
        QCONTAINS(elsewhere.read("b.experiment.toml"), "# More.");
        const std::string moved = elsewhere / "b.experiment.toml";
        QCOMPARE(resolvePath(readExperiment(moved).scenario, moved), lab.folder / "grid.toml");
    }

    void aSweepCanBeCancelled() {
        const Experimenter lab("[set]\nepochs = 100000000\n");
        lab.view.runButton->click();
        QTRY_COMPARE_WITH_TIMEOUT(lab.view.status->text(), "0 of 6 runs", 60'000);
        lab.view.runButton->click();
        QTRY_VERIFY_WITH_TIMEOUT(lab.view.status->text().startsWith("Stopped"), 60'000);
        QVERIFY(!QFile::exists(qt(lab.folder / "a.results/runs.csv")));
    }
};

QTEST_MAIN(ExperimentWindowTest)
#include "experiment_window_test.moc"
