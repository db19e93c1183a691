#include "driver.h"
#include "support/support.h"
#include "widgets/chart.h"
#include "widgets/panels/experiment_view.h"

#include <QAction>
#include <QClipboard>
#include <QComboBox>
#include <QGraphicsView>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>
#include <QStandardPaths>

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

        view.addChartButton->click();
        QCOMPARE(view.chart->chartData().categories.size(), 6U);
        view.removeChartButton->click();
        QCOMPARE(view.chartChooser->count(), 1);
    }

    void theNetworkAndTheTimelineAreCopiedAtColumnWidth() {
        Driver user;
        for (const char* command : {"Figure of the Network", "Figure of the Timeline"}) {
            QApplication::clipboard()->clear();
            user.whenAsked<QDialog>([](QDialog& dialog) { dialog.findChild<QPushButton*>("copy")->click(); });
            user.window.findChild<QAction*>(command)->trigger();
            const QImage image = QApplication::clipboard()->image();
            QCOMPARE(image.width(), 1000);
            QVERIFY(!image.allGray());
        }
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
