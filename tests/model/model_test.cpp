#include "model/connectivity.h"
#include "model/layout.h"
#include "model/propagation.h"
#include "support/support.h"

using namespace motelens;
using namespace motelens::test;

namespace {

/// The attribute `v` of a 12 by 12 grid: a row for each epoch, a value for each node.
Rows generate(const std::string& settings, int epochs, const Names& overrides = {}) {
    const auto setup =
        setUp("epochs = 100000\n[topology]\nkind='grid'\nrows=12\ncolumns=12\nspacing=5\n[attributes.v]\n" + settings,
              overrides);
    const ColumnIndex column = setup->deployment->schema().find("v").value();
    Rows rows(static_cast<std::size_t>(epochs));
    EpochReadings readings;
    // Backwards, since no reading may depend on those before it having been made.
    for (int epoch = epochs - 1; epoch >= 0; --epoch) {
        setup->deployment->read(Epoch(epoch), {&column, 1}, readings);
        for (const NodeIndex node : setup->topology().nodes.indices())
            rows[static_cast<std::size_t>(epoch)].push_back(readings[node][raw(column)]);
    }
    return rows;
}

double meanOf(const Rows& rows, const std::function<double(std::size_t epoch, std::size_t node)>& term,
              std::size_t nodes = 144) {
    double sum = 0;
    for (std::size_t epoch = 1; epoch < rows.size(); ++epoch) {
        for (std::size_t node = 0; node < nodes; ++node)
            sum += term(epoch, node);
    }
    return sum / static_cast<double>((rows.size() - 1) * nodes);
}

} // namespace

class ModelTest : public QObject {
    Q_OBJECT

private slots:
    void encodingsAreNarrowAndExact() {
        std::vector<Value> bytes(256);
        std::iota(bytes.begin(), bytes.end(), -100);
        std::vector<Value> withNull = bytes;
        withNull.push_back(null);
        for (const auto& [values, width] : {std::pair(bytes, 1U),
                                            {withNull, 2U},
                                            {{0, 0.5, 100}, 1U},
                                            {{-38.4, 19.9884, 122.153, 20.0001}, 4U},
                                            {{0.1, 0.3, 600.07}, 2U},
                                            {{1, 3.07716e-15}, 8U},
                                            {{1e300, 2}, 8U},
                                            {{null}, 1U},
                                            {{0, 1, 5e9}, 8U}}) {
            const Encoding encoding = Encoding::exactFor(values);
            QCOMPARE(encoding.width(), width);
            for (const Value value : values)
                QVERIFY(sameValue(encoding.decode(encoding.encode(value)), value));
        }
    }

    void papersGrid() {
        const auto grid = Loader().topology({.topology = {TopologyKind::Grid}});
        const auto hops = Connectivity(grid->links).hopsFrom(grid->sink);
        QCOMPARE(std::accumulate(hops.begin(), hops.end(), 0U), 185U);
        QCOMPARE(grid->links.from(NodeIndex{27}).size(), 20U);
        QCOMPARE(grid->nodes.positions[NodeIndex{11}], (Position{18.288, 6.096}));
    }

    void linksMatchBruteForce() {
        for (const std::string kind : {"random", "clusters"}) {
            const auto setup = setUp("[topology]\nnodes=300\ndegree=6", {"topology.kind=" + kind});
            const Topology& topology = setup->topology();
            for (const NodeIndex a : topology.nodes.indices()) {
                for (const NodeIndex b : topology.nodes.indices())
                    QCOMPARE(topology.links.between(a, b) != nullptr,
                             a != b &&
                                 distance(topology.nodes.positions[a], topology.nodes.positions[b]) <= Metres(15.24));
            }
            QVERIFY(unreachableNodes(topology).empty());
            QNEAR(static_cast<double>(topology.links.size()) / 300, 6, 0.05);
        }
    }

    void aRangeOfExactlyTwoStepsReachesTwoSteps() {
        QCOMPARE(setUp("[topology]\nkind='line'\nnodes=50\nspacing=0.1\n[radio]\nrange=0.2")->topology().links.size(),
                 2U * (49 + 48));
    }

    void singlePointsOfFailureMatchBruteForce() {
        const auto setup = setUp("[topology]\nkind='random'\nnodes=80\ndegree=4.5");
        const Topology& topology = setup->topology();
        std::vector<NodeIndex> wanted;
        for (const NodeIndex node : topology.nodes.indices()) {
            const auto hops = Connectivity(topology.links, [&](NodeIndex from, const Link&) {
                                  return from != node;
                              }).hopsFrom(topology.sink);
            if (node != topology.sink && std::ranges::count(hops, noPath) > 1)
                wanted.push_back(node);
        }
        QVERIFY(!wanted.empty());
        QCOMPARE(Connectivity(topology.links).singlePointsOfFailure(topology.sink), wanted);
    }

    void errorCurve() {
        for (const auto& [decibels, rate, survival] :
             {std::tuple(-1.0, 1.149e-3, 0.649), {0.0, 1.615e-4, 0.941}, {1.0, 1.291e-5, 0.995}}) {
            QNEAR(bitErrorRate(std::pow(10, decibels / 10)) / rate, 1, 0.001);
            QNEAR(std::exp(logBitSurvival(std::pow(10, decibels / 10)) * 47 * 8), survival, 0.001);
        }
    }

    void pathLossFollowsItsFormula() {
        // 0 dBm, less 55 dB and 35 dB for ten metres, is 8 dB over -98 dBm.
        const auto plain =
            setUp("[topology]\nkind='line'\nnodes=2\nspacing=10\n[radio]\npropagation='log-distance'\nshadowing=0");
        QNEAR(10 * std::log10(plain->topology().links.from(NodeIndex{0})[0].signal), 8, 0.01);
        const auto shaded =
            setUp("[topology]\nkind='line'\nnodes=3000\nspacing=10\n[radio]\npropagation='log-distance'\nshadowing=2");
        double squares = 0;
        for (const NodeIndex node : nodeIndices(2999))
            squares += std::pow(
                10 * std::log10(shaded->topology().links.between(node, NodeIndex{raw(node) + 1})->signal) - 8, 2);
        QNEAR(std::sqrt(squares / 2999), 2, 0.1);
    }

    void layoutRecoversAGrid() {
        const auto grid = setUp("[topology]\nkind='grid'\nrows=6\ncolumns=10\nspacing=10\n[radio]\nrange=10");
        const PerNode<Position> drawn = layOut(grid->topology().links, Metres(10));
        for (const NodeIndex a : nodeIndices(60)) {
            for (const NodeIndex b : nodeIndices(raw(a)))
                QNEAR(distance(drawn[a], drawn[b]).count() /
                          distance(grid->topology().nodes.positions[a], grid->topology().nodes.positions[b]).count(),
                      1.2, 0.45);
        }
    }

    void readingsArePureFunctions() {
        for (const std::string kind : {"uniform", "normal", "walk", "daily", "field", "event"}) {
            const Rows rows = generate("kind='" + kind + "'", 20);
            QCOMPARE(generate("kind='" + kind + "'", 9).back(), rows[8]);
            QCOMPARE(generate("kind='" + kind + "'\n[attributes.other]\nkind='normal'", 20, {"query.strategy=naive"}),
                     rows);
            QVERIFY(generate("kind='" + kind + "'", 20, {"seed=2"}) != rows);
        }
    }

    void generatorsHaveTheirDistributions() {
        const Rows dice = generate("kind='uniform'\nmin=1\nmax=6\nresolution=1", 200);
        QNEAR(meanOf(dice, [&](auto e, auto n) { return dice[e][n] == 6 ? 1 : 0; }), 1 / 6.0, 0.01);
        const Rows normal = generate("kind='normal'\nmean=40\ndeviation=5", 200);
        QNEAR(meanOf(normal, [&](auto e, auto n) { return std::pow(normal[e][n] - 40, 2); }), 25, 1);
        const Rows walk = generate("kind='walk'\nmin=-300\nmax=300\ndeviation=2", 200);
        QNEAR(meanOf(walk, [&](auto e, auto n) { return std::pow(walk[e][n] - walk[e - 1][n], 2); }), 4, 0.2);
        QNEAR(meanOf({walk[0], walk[0]}, [&](auto, auto n) { return walk[100][n] * walk[100][n]; }), 400, 120);
        const Rows daily = generate("kind='daily'\nday=24\namplitude=30\ndeviation=0", 25);
        QCOMPARE((std::array{daily[0][0], daily[6][0], daily[12][0], daily[24][0]}),
                 (std::array{20.0, 50.0, 80.0, 20.0}));

        // Ten metres apart, with a length of ten, the correlation is exp(-1/2).
        const Rows field = generate("kind='field'\ndeviation=10\nlength=10\npersistence=1", 400);
        QNEAR(meanOf(field, [&](auto e, auto n) { return std::pow(field[e][n] - 50, 2); }), 100, 10);
        QNEAR(meanOf(
                  field, [&](auto e, auto n) { return (field[e][n] - 50) * (field[e][n + 24] - 50) / 100; }, 120),
              std::exp(-0.5), 0.15);

        const Rows event = generate(
            "kind='event'\ndeviation=0\ncentre=[0,0]\nvelocity=[5,0]\nstart=2\nduration=9\nradius=5\namplitude=40", 14);
        QCOMPARE((std::array{event[1][0], event[6][4], event[6][5], event[11][9]}),
                 (std::array{50.0, 90.0, 70.0, 50.0}));
    }

    void aPaintedEventRaisesReadingsThereAndThen() {
        const Rows rows = generate(
            "kind='normal'\ndeviation=0\n[[events]]\nepoch=3\nattribute='V'\nregion=[0,0,5]\namplitude=20\nduration=5",
            10);
        QCOMPARE((std::array{rows[2][0], rows[5][0], rows[5][1], rows[5][100], rows[8][0]}),
                 (std::array{50.0, 70.0, 60.0, 50.0, 50.0}));
    }

    void workloadHasItsSelectivities() {
        const auto share = [](const std::string& where, const Names& more) {
            Names settings{"query.text=SELECT id FROM sensors WHERE " + where};
            settings.insert(settings.end(), more.begin(), more.end());
            return static_cast<double>(Outcome(example("tpsj-grid", settings)).summary.progress.rows) / (500 * 64);
        };
        QNEAR(share("A < 10", {}), 0.3 * 0.4, 0.02);
        QCOMPARE(share("A < 10 AND B <> 75", {"workload.join=0.25"}), 0);
        QNEAR(share("B > 75", {"workload.arrival=0"}), 0.25, 0.01);
    }
};

QTEST_GUILESS_MAIN(ModelTest)
#include "model_test.moc"
