#include "io/csv_writer.h"
#include "support/support.h"

#include <QStringEncoder>

using namespace motelens;
using namespace motelens::test;

namespace {

const Rows cleanRows{{0, 1, 20.5, 1200}, {0, 2, -3.25, null}, {1, 1, 21, 7}};

std::shared_ptr<const Setup> withTrace(std::string_view bytes, Names overrides = {}) {
    const Folder folder;
    overrides.push_back("data.file=" + folder.write("t.csv", bytes));
    return setUp("[topology]\nkind='line'\nnodes=3\n[query]\ntext='SELECT ts, id, temp, light FROM sensors'",
                 overrides);
}

std::shared_ptr<const Setup> withNetwork(const std::string& key, std::string_view bytes) {
    const Folder folder;
    return setUp("", {"topology." + key + '=' + folder.write("n.csv", bytes)});
}

} // namespace

class TablesTest : public QObject {
    Q_OBJECT

private slots:
    void tracesAsPeopleSaveThem_data() {
        QTest::addColumn<QByteArray>("bytes");
        const QByteArray clean = "epoch,id,temp,light\n0,1,20.5,1200\n0,2,-3.25,\n1,1,21,7\n";
        const auto changed = [&](const char* from, const char* to) { return QByteArray(clean).replace(from, to); };
        QTest::newRow("clean") << clean;
        QTest::newRow("windows") << "\xef\xbb\xbf" + changed("\n", "\r\n");
        QTest::newRow("units and totals") << changed("light\n", "light\n,-,C,lux\n") + "Total,4,38.25,1207\n";
        QTest::newRow("spreadsheet days") << QByteArray(
            "timestamp (days),id,temp,light\n45365.5,1,20.5,1200\n45365.5,2,-3.25,\n45365.5000116,1,21,7\n");
        QTest::newRow("old mac") << changed("\n", "\r");
        QTest::newRow("utf-16") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16, QStringEncoder::Flag::WriteBom)(QString(changed(",", "\t"))));
        QTest::newRow("semicolons and decimal commas") << changed(",", ";").replace('.', ',').replace("1200", "1.200");
        QTest::newRow("single spaces") << changed(",", " ");
        QTest::newRow("padded") << QByteArray(
            " epoch  id   temp  light\n     0   1   20.5   1200\n     0   2  -3.25     NA\n     1   1     21      7");
        QTest::newRow("spaces after commas") << changed(",", ", ");
        QTest::newRow("title and empty rows")
            << "Greenhouse, 2 May 2024\nExported 2024-05-02,,,\n\n" + changed("\n0,2", "\n,,,\n\n0,2");
        QTest::newRow("comments") << "# from the logger\n" + changed("\n1,", "\n# restarted\n1,");
        QTest::newRow("header as a comment") << "# " + clean;
        QTest::newRow("quoted") << changed("1200", "\"1,200\"").replace("temp", "\"temp\"");
        QTest::newRow("other headings") << QByteArray(
            "Light (lx),Mote ID,TEMP [°C],Reading#,room\n1200,1.0,20.5,0,a\nn/a,2,\xe2\x88\x92"
            "3.25,0,b\n7,1,21,1,a\n");
        QTest::newRow("trailing separators") << changed("\n", ",\n");
        QTest::newRow("header repeated") << changed("\n1,", "\nepoch,id,temp,light\n1,");
        QTest::newRow("clock only") << QByteArray("time,id,temp,light\n2024-05-02T10:00:00Z,1,20.5,1200\n02.05.2024 "
                                                  "10:00:00,2,-3.25,\n2 May 2024 12:00:01+02:00,1,21,7\n");
        QTest::newRow("unix milliseconds") << QByteArray(
            "timestamp,id,temp,light\n1714644000010,1,20.5,1200\n1714644000090,2,-3.25,\n1714644001030,1,21,7\n");
        QTest::newRow("gzipped") << QByteArray::fromHex(
            "1f8b08000000000002034b2dc84fced0c94cd12949cd2dd0c9c94ccf28e132d031d431"
            "32d033d53134323000f28c74748df58c4c75b80c4112863ae65c00b673a58a36000000");
    }

    void tracesAsPeopleSaveThem() {
        QFETCH(QByteArray, bytes);
        QSAME_ROWS(Outcome(withTrace(bytes.toStdString())).rows(), cleanRows);
    }

    void columnsCanBeNamedInTheScenario() {
        QSAME_ROWS(Outcome(withTrace("x 1 0 20.5 1200\nx 2 0 -3.25 \nx 1 1 21 7\n",
                                     {"data.columns=['', 'id', 'epoch', 'temp', 'light']"}))
                       .rows(),
                   cleanRows);
    }

    void badTraces_data() {
        QTest::addColumn<QString>("message");
        for (const auto& [text, message] : std::vector<std::pair<const char*, const char*>>{
                 {"epoch,id,temp,light\n0,1,2,3\n\n1,1,hot,3\n",
                  "t.csv:4: temp should be a number or empty, but is 'hot'"},
                 {"epoch,id,temp,light\n0,1,hot,3\n1,1,2,3\n", "t.csv:2: temp should be"},
                 {"epoch,id,temp,light\n0,1,2,3\n1,1,2\n", "t.csv:3: the row has 3 cells, but the header has 4"},
                 {"epoch,id,temp,light\n0,1,2,3\n1,1,2,5,3\n", "t.csv:3: the row has 5 cells"},
                 {"epoch,id,temp,light\n0.5,1,2,3\n", "t.csv:2: the epoch should be a whole number"},
                 {"epoch,id,temp,light\n0,x,2,3\n", "t.csv:2: the node id should be"},
                 {"epoch,id,temp,light\n0,1,\"2,3\n1,1,2,3\n", "t.csv:2: a quote is opened here and never closed"},
                 {"epoch,id,temp,light\n0,9,2,3\n", "none of its rows is from a node of the network"},
                 {"epoch,id,temp,light\n", "no rows"},
                 {"epoch,id,temp,TEMP\n0,1,2,3\n", "two columns are named"},
                 {"epoch,who,temp,light\n0,1,2,3\n", "t.csv:1: no column holds the node"},
                 {"0,1,2,3\n1,1,2,3\n", "name the columns in data.columns"},
                 {"epoch;id;temp;light\n0;1;1,234;3\n",
                  "t.csv:2: the comma in '1,234' may mark decimals or thousands; set data.decimal"},
                 {"timestamp,id,temp,light\n45365.5,1,2,3\n", "t.csv:2: '45365.5' may count seconds, or days"},
                 {"date,id,temp,light\n01/02/2024,1,2,3\n",
                  "t.csv:2: the date '01/02/2024' may have its day or its month first; set data.dates"}})
            QTest::newRow(text) << message;
    }

    void badTraces() {
        QFETCH(QString, message);
        QCONTAINS(errorOf([] { withTrace(QTest::currentDataTag()); }), message);
    }

    void aDecimalMarkShownLateAppliesToTheWholeFile() {
        std::string text = "epoch;id;temp;light\n";
        for (int epoch = 0; epoch < 300; ++epoch)
            text += std::to_string(epoch) + ";1;2;1.200\n";
        QCOMPARE(Outcome(withTrace(text + "300;1;2,5;7\n")).rows().front()[3], 1200);
        QCOMPARE(Outcome(withTrace(text)).rows().front()[3], 1.2);
    }

    void intelLabLayoutWithItsDirt() {
        std::string text;
        for (int epoch = 0; epoch < 10; ++epoch)
            text += QString("2004-02-28 01:0%1:00.25 %1 1 19.5 37 45.08 2.69\n").arg(epoch).toStdString();
        text += "2004-02-28 01:03:01.5 3 2 22.5 39.5  2.63\n"   // no light
                "2004-02-28 01:03:02.5 3 2 99 1 1 1\n"          // a repeat
                "2004-02-28 01:04:00 4 2    2.69\n"             // only the voltage
                "2004-02-28 04:00:00.1 2 2 122.153 -3.9 11 2\n" // after a reboot
                "2004-02-28 01:05:00.1 5     \n"
                "2004-02-28 01:05:00.1 5\n"
                "2004-02-28 01:05:00.1 5 65407 1 1 1 1\n";
        Outcome outcome(withTrace(text, {"query.text=SELECT ts, temperature, light, voltage FROM sensors WHERE id = 2",
                                         "attributes.voltage.resolution=0.1"}));
        QSAME_ROWS(outcome.rows(), (Rows{{3, 22.5, null, 2.6}, {4, null, null, 2.7}, {180, 122.153, 11, 2}}));
        const Deployment& deployment = *outcome.summary.setup->deployment;
        const TraceReport& report = deployment.trace()->report;
        QCOMPARE((std::array{report.rows, report.moved, report.repeated, report.incomplete, report.unknownNode,
                             deployment.valuesRounded()}),
                 (std::array<std::uint64_t, 6>{17, 1, 1, 2, 1, 12}));
    }

    void publicTraces() {
        if (publicData("intel-lab").empty())
            QSKIP("MOTELENS_PUBLIC_DATA does not name the public data sets.");
        const auto load = [](const std::string& file, Names more = {}) {
            more.insert(more.end(),
                        {"data.file=" + publicData(file), "topology.file=" + publicData("intel-lab/mote_locs.txt")});
            return setUp("", more);
        };
        const auto count = [&](const std::string& file, const std::string& where, Names more = {}) {
            more.push_back("query.text=SELECT id FROM sensors WHERE " + where);
            return Outcome(load(file, more)).summary.progress.exactRows;
        };
        QCOMPARE(load("intel-lab/data_epochs_0-2880.txt")->deployment->trace()->report.rows, 88'766U);
        QCOMPARE(count("intel-lab/data_2004-03-24.txt", "light IS NULL AND voltage IS NOT NULL"), 2437U);
        QCOMPARE(count("intel-lab/data_2004-03-24.txt", "temperature = 122.153"), 34'267U);
        // Three hours are 360 epochs, although the counter wraps and jumps within them.
        QNEAR(static_cast<double>(load("intel-lab/data_2004-03-21_h18-20.txt")->deployment->epochs().count()), 360, 3);
        QCOMPARE(count("suthaharan/multihop.csv", "label = 1"), 158U);
        QCOMPARE(count("suthaharan/multihop_indoor_moteid3_data.txt", "label = 1"), 100U);
        const Names columns{"data.columns=['', 'id', 'epoch', 'a', 'voltage', 'c', 'd', 'e', 'f']"};
        QCOMPARE(load("ulb-library/library1_R3.txt", columns)->deployment->trace()->report.rows, 11'029U);
        QCOMPARE(count("ulb-library/library1_R3.txt", "ts = 1000 AND id = 20 AND voltage = 2.68", columns), 1U);
    }

    void nodeTables() {
        const auto setup =
            withNetwork("file", "Site plan\nMAC;X (m);Y (m);battery;room\nbb-1;0;0;;a\naa-2;1,5;2;0,25;b\n");
        QCOMPARE(setup->topology().nodes.labels, (PerNode<std::string>{"bb-1", "aa-2"}));
        QCOMPARE(setup->topology().nodes.positions.back(), (Position{1.5, 2}));
        QCOMPARE(Simulation(setup).world().battery(NodeIndex{1}), Joules(0.25));
        QCONTAINS(qt(setup->topology().notes.at(0)), "room");
        QCOMPARE(withNetwork("file", "7 1 2\n3 4 5\n")->topology().nodes.ids, (PerNode<NodeId>{NodeId{3}, NodeId{7}}));
        QCONTAINS(errorOf([] { withNetwork("file", "id,x,y\n1,0,0\n1,2,2\n"); }),
                  "n.csv:3: node '1' is already on line 2");
        QCONTAINS(errorOf([] { withNetwork("file", "id,x,y\n1,0,0\n2,,2\n"); }), "n.csv:3: the node has no x");
        QCONTAINS(errorOf([] { withNetwork("file", "id,x,y,battery\n1,0,0,1\n2,1,2,-5\n"); }),
                  "n.csv:3: battery should be above 0");
    }

    void linkTables() {
        const auto setup = withNetwork("links", " 1 0 0.75\n 1 1 0.0\n 0 1 0.5\n 0 31 \n 2 1 0.000\n\n");
        QCOMPARE(setup->topology().size(), 4U);
        QCOMPARE(setup->topology().links.size(), 2U);
        QCOMPARE(unreachableNodes(setup->topology()).size(), 2U);
        QCONTAINS(errorOf([] { withNetwork("links", "0,1,1\n1,0,75\n"); }),
                  "n.csv:2: the delivery probability should be from 0 to 1");
        QCONTAINS(errorOf([] { setUp("[topology]\nlink_table='0 1'", {"query.text=SELECT x FROM sensors"}); }),
                  "links but no positions");
    }

    void textStaysTextInASpreadsheet() {
        CsvText csv(Names{"=1+1", "a,\"b\""});
        csv.number(-1.5).number(null).endRow();
        csv.number(null).endRow();
        QCOMPARE(csv.take(), "'=1+1,\"a,\"\"b\"\"\"\n-1.5,\n\"\"\n");
    }
};

QTEST_GUILESS_MAIN(TablesTest)
#include "tables_test.moc"
