#include "app/driver.h"
#include "strategies/substrate/layers.h"
#include "support/support.h"
#include "widgets/panels/state_view.h"

#include <QComboBox>
#include <QMenu>
#include <QProcess>

using namespace motelens;
using namespace motelens::test;

namespace {

std::vector<NodeIndex> drawn(const Driver& user, const Sketch::Layer& layer) {
    const auto& shapes = user.shown().main().sketch.shapes;
    const auto found = std::ranges::find(shapes, &layer, &Sketch::Shape::layer);
    return found == shapes.end() ? std::vector<NodeIndex>() : found->nodes;
}

} // namespace

class SubstrateWindowTest : public QObject {
    Q_OBJECT

    Home home_;

private slots:
    void showsTreesSummariesAndPaths() {
        Driver user(qt(sourcePath("scenarios/substrate-query-3.toml")));
        const QImage before = user.canvas.grab().toImage();
        auto* layers = user.window.findChild<QMenu*>("layers");
        emit layers->aboutToShow();
        const QList<QAction*> actions = layers->actions();
        (*std::ranges::find(actions, "tree 2", &QAction::text))->trigger();
        QVERIFY(user.canvas.grab().toImage() != before);

        user.canvas.select({user.canvas.nodes().ids[user.shown().setup().topology().sink]});
        QTRY_VERIFY(user.ui.inspector->toPlainText().contains("Tree 1: the root"));
        QCONTAINS(user.ui.inspector->toPlainText(), "of 128 bits");
        user.window.findChild<QComboBox*>("Heatmap")->setCurrentText("Join paths");
        user.settle();
        QVERIFY(user.shown().main().heat.values[drawn(user, substrate::layers::joinPaths)[1]] >= 1);
    }

    void stepsThroughASearchAsTheCommandLineDoes() {
        const QString path = qt(sourcePath("scenarios/substrate-query-3.toml"));
        Driver user(path);
        user.canvas.select({NodeId{3}, NodeId{77}});
        user.press(Qt::Key_E, Qt::ShiftModifier);
        QCONTAINS(qt(user.shown().main().sentence), "initiation");
        QString told;
        for (int step = 0; step < 400 && drawn(user, substrate::layers::shortestPaths).empty(); ++step) {
            user.press(Qt::Key_Period);
            told += qt(user.shown().main().sentence);
        }
        QCONTAINS(told, "The search has found node 77");
        const std::size_t hops = drawn(user, substrate::layers::joinPaths).size() - 1;
        QVERIFY(drawn(user, substrate::layers::shortestPaths).size() - 1 <= hops);

        QProcess routes;
        routes.start(MOTELENS_PROGRAM, {"routes", path, "--from", "3", "--to", "77"});
        QVERIFY(routes.waitForFinished());
        QCONTAINS(QString(routes.readAll()).simplified(), QString("join path %1 hop").arg(hops));
        user.press(Qt::Key_Z, Qt::ControlModifier);
        QCONTAINS(qt(user.scenario().query.text), "r.sx");
    }
};

QTEST_MAIN(SubstrateWindowTest)
#include "substrate_window_test.moc"
