#include "app/driver.h"
#include "support/support.h"
#include "widgets/chart.h"
#include "widgets/panels/agenda_chart.h"
#include "widgets/panels/plan_diagram.h"
#include "widgets/panels/text_table.h"

#include <QLabel>
#include <QPushButton>
#include <QTabWidget>

using namespace motelens;
using namespace motelens::test;

namespace {

template <class Widget>
Widget* reveal(Driver& user, const QString& name) {
    auto* widget = user.window.findChild<Widget*>(name);
    user.ui.outputTabs->setCurrentWidget(widget->parentWidget());
    user.settle();
    return widget;
}

} // namespace

class OverlayWindowTest : public QObject {
    Q_OBJECT

    Home home_;

private slots:
    void agendaFollowsTheClockAndTheSpares() {
        Driver user(qt(sourcePath("scenarios/overlay-example.toml")));
        const auto* agenda = reveal<AgendaChart>(user, "agenda");
        const auto ids = [&] {
            std::vector<std::uint32_t> all;
            for (const NodeIndex node : agenda->rowNodes())
                all.push_back(raw(user.shown().setup().topology().nodes.ids[node]));
            return all;
        };
        QCOMPARE(ids(), (std::vector<std::uint32_t>{6, 2, 1, 0}));
        QCOMPARE(user.window.findChild<QWidget*>("plan diagram")->toolTip(),
                 "F2 on node 6: acquire field\nF1 on the sink: deliver");
        QCOMPARE(std::ranges::count(user.shown().main().sketch.shapes, Sketch::Style::Outline, &Sketch::Shape::style),
                 2);

        std::vector<int> sending;
        QString told;
        user.press(Qt::Key_1);
        for (int step = 0; step < 200 && !told.contains("is activated"); ++step) {
            user.press(Qt::Key_Period);
            told += qt(user.shown().main().sentence);
            if (const auto row = agenda->rowSending();
                row && sending.size() < 3 && (sending.empty() || sending.back() != *row))
                sending.push_back(*row);
        }
        QCOMPARE(sending, (std::vector{0, 1, 2}));
        QCONTAINS(told, "Node 1 fails.");
        QCONTAINS(told, "The sink heard nothing in the slot of node 1, and probes it.");
        QCONTAINS(told, "Node 3 is activated by the sink");
        QCOMPARE(ids(), (std::vector<std::uint32_t>{6, 2, 3, 0}));
    }

    void oneClickPlacesTheSpares() {
        Driver user(qt(sourcePath("scenarios/snee-example.toml")));
        user.window.document().edit("k", [](Scenario& scenario) { scenario.overlay.k = 1; });
        auto* button = reveal<QPushButton>(user, "place spares");
        const auto* status = user.window.findChild<QLabel*>("overlay");
        QCONTAINS(status->text(), "level 0 of k = 1, with 0 spares; too few for nodes 0, 1, 2, 3, 4 and 5");
        user.click(button, button->rect().center());
        QCOMPARE(status->text(), "Overlay: level 1 of k = 1, with 6 spares");
        QVERIFY(button->isHidden());
        user.window.document().history().undo();
        user.settle();
        QCOMPARE(user.shown().setup().topology().size(), 10U);
    }

    void runsEachModeToDeath() {
        Driver user(qt(sourcePath("scenarios/overlay-failures.toml")));
        auto* button = reveal<QPushButton>(user, "run to death");
        user.click(button, button->rect().center());
        const ChartData& chart = static_cast<ChartView*>(user.window.findChild<QWidget*>("life chart"))->chartData();
        QCOMPARE(chart.series.size(), 4U);
        QCOMPARE(chart.series[0].name, "no spares");
        QVERIFY(chart.series[1].values.back() > 2 * chart.series[0].values.back());
        QCOMPARE(user.window.findChild<TextTable*>("lives")->model()->rowCount(), 4);
    }
};

QTEST_MAIN(OverlayWindowTest)
#include "overlay_window_test.moc"
