#include "io/import/import.h"
#include "io/result_files.h"
#include "io/scenario_reader.h"
#include "io/scenario_writer.h"
#include "support/support.h"

using namespace motelens;
using namespace motelens::test;

namespace {

/// By way of the text that `motelens import` would write.
std::shared_ptr<const Setup> imported(const std::string& path, const ImportOptions& options = {}) {
    return Loader().setup(
        parseScenario(scenarioText(importFile(path, options).scenario), "imported.toml", {"epochs=5"}));
}

QString counts(const std::shared_ptr<const Setup>& setup) {
    const bool runs = Outcome(setup).summary.progress.rows > 0;
    return QString("%1 %2%3")
        .arg(setup->topology().size())
        .arg(setup->topology().links.usableCount())
        .arg(runs ? "" : " and no rows");
}

std::string cooja(const std::string& medium, bool nested) {
    std::string motes;
    for (const auto& [id, x] : {std::pair(1, 0), {4, 30}, {9, 70}}) {
        const QString place = nested ? R"(<pos x="%1" y="5"/>)" : "<x>%1</x><y>5</y><z>0</z>";
        motes += ("<mote><interface_config>a.Position" + place.arg(x) +
                  QString("</interface_config><interface_config>a.MoteID<id>%1</id></interface_config></mote>").arg(id))
                     .toStdString();
    }
    return "<simconf><simulation><radiomedium>" + medium + "</radiomedium>" +
           (nested ? "<motetype>" + motes + "</motetype>" : motes) +
           "</simulation><plugin><mote>0</mote><script>run()</script></plugin></simconf>";
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT

private slots:
    void eachKind_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("wanted");
        const std::string disk = "a.UDGM<transmitting_range>50</transmitting_range>";
        const std::string edge =
            "<edge><source>1</source><dest>a.Radio<radio>4</radio><ratio>0.9</ratio></dest></edge>";
        QTest::newRow("positions") << "1 0 0\n2 10 0\n3 40.5 0\n"
                                   << "3 4";
        QTest::newRow("named positions") << "mac,x,y,z\r\n05-43,1,1,0\r\n05-44,1,1,2\r\n"
                                         << "2 2";
        QTest::newRow("links") << "0 1 0.9\n1 0 0.8\n1 2 0\n"
                               << "3 2";
        QTest::newRow("headed links") << "Source;Target;PDR\n0;1;0,9\n1;0;0,8\n"
                                      << "2 2";
        QTest::newRow("links in another order") << "delivery,to,from\n-,-,-\n0.9,1,0\n0.8,0,1\n"
                                                << "2 2";
        QTest::newRow("positions with totals") << "id,x,y\n1,0,0\n2,10,0\nTotal,10,0\n"
                                               << "2 2";
        QTest::newRow("edge list") << "m3-1 m3-2 2.4\nm3-2 m3-7 1.2\n"
                                   << "3 4";
        QTest::newRow("bare edge list") << "1 2\n2 3\n"
                                        << "3 4";
        QTest::newRow("cooja") << qt(cooja(disk, false)) << "3 4";
        QTest::newRow("cooja 2022") << qt(cooja(disk + "<success_ratio_rx>0.0</success_ratio_rx>", true)) << "3 4";
        QTest::newRow("cooja graph") << qt(cooja("a.DirectedGraphMedium" + edge, false)) << "3 1";
        QTest::newRow("tossim") << "# a - b\ngain\t1 2\t-60\ngain 2 1 -70.5\ngain 1 3 -110\nnoise 1 -105 4\n"
                                << "3 2";
        QTest::newRow("bare tossim") << "1 2 -60.0\n\n2 1 -60.0\n"
                                     << "2 2";
        QTest::newRow("k7")
            << "{\"node_count\": 3}\ndatetime,src,dst,channel,mean_rssi,pdr,tx_count\n2018-01-11 "
               "16:33:07,0,4,11,-53.2,1.0,\n"
               "2018-01-11 16:33:07,0,4,12,,0.5,\n2018-01-11 16:33:07,4,0,,,0.5,\n2018-01-11 16:33:07,4,7,,,0.0,\n"
            << "3 2";
        QTest::newRow("graphml")
            << R"(<graphml xmlns="urn:any"><key id="x" for="node"><default>0</default></key><key id="y" for="node"><default>0</default></key>
            <graph edgedefault="undirected"><node id="a"><data key="x">4</data></node><node id="=b"/><edge source="a" target="=b"/></graph></graphml>)"
            << "2 2";
        QTest::newRow("iot-lab")
            << R"([{"location": "lyon", "nodes": [{"network_address": "a", "x": "1", "y": "2", "z": "0"}, {"network_address": "b", "x": "3", "y": "2"},
            {"network_address": "c", "x": " ", "y": " "}]}])"
            << "2 2";
        QTest::newRow("graphml with a group")
            << "<graphml><graph><node id='g'><graph><node id='a'/><node id='b'/><edge source='a' target='b'/></graph>"
               "</node></graph></graphml>"
            << "3 2";
        QTest::newRow("positions with dates") << "id,x,y,date\n1,0,0,2024-05-02\n2,10,0,2024-05-03\n3,20,0,2024-05-03\n"
                                              << "3 4";
        QTest::newRow("a column for each node") << "time,1,2,7\n10:00,1,2,3\n10:05,4,5,6\n"
                                                << "3 6";
        QTest::newRow("trace") << "epoch,mote,light\n0,3,1\n0,8,2\n"
                               << "2 2";
    }

    void eachKind() {
        QFETCH(QString, text);
        QFETCH(QString, wanted);
        const Folder folder;
        QCOMPARE(counts(imported(folder.write("network", text.toStdString()))), wanted);
    }

    void coojasEdgeRatioFallsWithDistance() {
        const Folder folder;
        const auto setup = imported(folder.write(
            "a.csc",
            cooja("a.UDGM<transmitting_range>50</transmitting_range><success_ratio_rx>0</success_ratio_rx>", false)));
        QCOMPARE(setup->topology().links.between(NodeIndex{0}, NodeIndex{1})->delivery, 0.64F);
    }

    void sneeBringsItsSchemasFromTheSameFolderOnly() {
        const Folder folder;
        const std::string topology =
            R"(<network-topology><radio-links><radio-link source="2" dest="5" bidirectional="true" radio-loss="0"/></radio-links></network-topology>)";
        const std::string physical =
            "<source><sensor_network><topology>../etc/net.xml</topology><gateways>5</gateways><extents><extent "
            "name=\"Sea\"><sites>2</sites>"
            "</extent></extents></sensor_network><udp_source><host>192.0.2.1</host></udp_source></source>";
        makeFolder(folder / "etc");
        makeFolder(folder / "other");
        folder.write(
            "etc/logical.xml",
            R"(<schema><stream name="Sea"><column name="level"><type class="integer"/></column></stream></schema>)");
        for (const std::string& path : {folder.write("etc/net.xml", topology),
                                        folder.write("etc/physical.xml", physical), folder / "etc/logical.xml"}) {
            Scenario scenario = importFile(path).scenario;
            scenario.query.text = "SELECT id FROM Sea WHERE level >= 0 AND ts = 0";
            QCOMPARE(scenario.topology.sink, NodeId{5});
            QSAME_ROWS(Outcome(Loader().setup(scenario)).rows(), (Rows{{2}}));
        }
        QCONTAINS(errorOf([&] { importFile(folder.write("other/physical.xml", physical)); }),
                  "'net.xml' is not in its folder");
    }

    void otherFilesGetTheListOfKinds() {
        const Folder folder;
        for (const std::string& text :
             Names{"-98\n-97\n", "digraph g { a -> b }", "<html/>", "{\"a\": 1}", std::string("PK\3\4\0\0", 6),
                   "Dear reader,\nthis is a letter about motes.\n"})
            QCONTAINS(errorOf([&] { importFile(folder.write("file", text)); }),
                      "Cooja simulations (.csc), TOSSIM gain files");
        QCONTAINS(errorOf([&] { importFile(folder.write("file", "\n")); }), "the file is empty");
        QCONTAINS(errorOf([&] { importFile(folder.write("file", "<simconf>\n<simulation>\n</simconf>")); }),
                  "file:3: not valid XML");
        QCONTAINS(errorOf([&] { importFile(folder.write("file", QString("<a>").repeated(5000).toStdString())); }),
                  "nested over 100");
        QCONTAINS(errorOf([&] { importFile(folder.write("file", "\x1f\x8b\x08 and so on")); }), "damaged");
    }

    void aTraceOfClocksBringsItsPeriod() {
        const Folder folder;
        const auto setup = imported(folder.write("t.csv", "when,hall,shed\n10:00,1,2\n10:05,3,4\n"),
                                    {.data = {.columns = {"time", "light *"}}});
        QCOMPARE(setup->scenario.period, Seconds(300));
        QCOMPARE(setup->topology().nodes.labels, (PerNode<std::string>{"hall", "shed"}));
        QCOMPARE(Outcome(setup).summary.progress.rows, 4U);
    }

    void xmlPastALimitIsRefused() {
        const Folder folder;
        const auto error = [&](const QString& text) {
            return errorOf([&] { importFile(folder.write("file", text.toStdString())); });
        };
        QCONTAINS(error("\n\n<!DOCTYPE a [<!ENTITY b 'c'>]><graphml>&b;</graphml>"),
                  "file:3: the file declares entities");
        QCONTAINS(error("<graphml>" + QString("<key/>").repeated(300) + "</graphml>"), "over 250 kinds of data");
        QCONTAINS(error(qt(cooja("", false)).replace("70", "1e300")), "a coordinate is over the limit");
        QCONTAINS(error(qt(cooja("UDGM<transmitting_range>1e300</transmitting_range>", false))),
                  "transmitting_range should be a number from");
    }

    void exportsReadBack() {
        const Folder folder;
        const auto setup = setUp("[topology]\nnode_table='''\nid,x,y,z,zone,label\n3,0,0.5,0,1,<a>\n8,4,0,2,,=b\n'''"
                                 "\nlink_table='''\n3 8 0.25\n8 3 1\n'''");
        exportNetwork(folder / "net.graphml", setup->topology());
        exportNetwork(folder / "net.csv", setup->topology());
        for (const auto& back :
             {imported(folder / "net.graphml"),
              setUp("", {"topology.file=" + folder / "net.csv", "topology.links=" + folder / "net-links.csv"})}) {
            const Nodes& nodes = back->topology().nodes;
            QCOMPARE(nodes.ids, setup->topology().nodes.ids);
            QCOMPARE(nodes.positions, setup->topology().nodes.positions);
            QCOMPARE(nodes.labels, (PerNode<std::string>{"<a>", "=b"}));
            QCOMPARE(nodes.attribute("zone", NodeIndex{0}), 1);
            QCOMPARE(back->topology().links.from(NodeIndex{0})[0].delivery, 0.25F);
        }
    }

    void publicTopologies() {
        if (publicData("cooja").empty())
            QSKIP("MOTELENS_PUBLIC_DATA does not name the public data sets.");
        for (const auto& [file, wanted] : std::vector<std::pair<std::string, QString>>{
                 {"cooja/sics_udgm_example-collect.csc", "20 190"},
                 {"cooja/sics_dgrm_rcvexp.csc", "3 2"},
                 {"cooja/contikios_udgm_collect-tree-sparse-lossy.csc", "25 124"},
                 {"cooja/contikios_udgm_netdb.csc", "11 30"},
                 {"cooja/contikios_udgm_rpl-large-network.csc", "403 25056"},
                 {"cooja/contikios_dgrm_tsch-testbed.csc", "25 436"},
                 {"cooja/ng2022_udgm_rpl-up-route.csc", "8 14"},
                 {"cooja/ng2022_udgm_multicast-31-hops.csc", "32 62"},
                 {"tossim/15-15-tight-mica2-grid.txt", "225 22749"},
                 {"tossim/sparse-grid.txt", "225 232"},
                 {"tossim/TestSrp-topo.txt", "5 8"},
                 {"tossim/TestTymo-topo.txt", "3 4"},
                 {"snee/in-network-client/etc/wsn1-topology.xml", "31 60"},
                 {"snee/compiler-test/etc/physical-schema.xml", "10 24"},
                 {"snee/testsSize30/wsn_query1.xml", "29 784"},
                 {"snee/sniperRealWSN/topology.xml", "57 1198"},
                 {"k7/grenoble.k7.gz", "50 477"},
                 {"k7/evalab_1.k7.gz", "34 184"},
                 {"k7/grenoble_8.k7.gz", "50 479"},
                 {"k7/sample.k7", "44 356"},
                 {"graphs/netah-smart-meters.graphml", "57 112"},
                 {"graphs/iotlab-m3.edgelist.gz", "50 98"},
                 {"intel-lab/connectivity.txt", "55 2458"}})
            QCOMPARE(qt(file) + ' ' + counts(imported(publicData(file))), qt(file) + ' ' + wanted);
        for (const auto& [file, nodes] : {std::pair("iotlab/grenoble.csv", 250U),
                                          {"iotlab/strasbourg.csv", 240U},
                                          {"iotlab/euratech.csv", 221U},
                                          {"intel-lab/mote_locs.txt", 54U}})
            QCOMPARE(imported(publicData(file))->topology().size(), nodes);
        QCOMPARE(imported(publicData("iotlab/locations.json"), {"grenoble"})->topology().size(), 546U);
    }
};

QTEST_GUILESS_MAIN(ImportTest)
#include "import_test.moc"
