#include "io/csv_writer.h"
#include "io/trace_reader.h"
#include "support/support.h"

#include <QStringEncoder>

#include <set>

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
        const auto timed = [](const QByteArray& heading, const QByteArray& first, const QByteArray& second) {
            return QByteArray(heading + ",id,temp,light\n" + first + ",1,20.5,1200\n" + first + ",2,-3.25,\n" + second +
                              ",1,21,7\n");
        };
        QTest::newRow("unix seconds as time") << timed("time", "1714644000", "1714644001");
        QTest::newRow("unix nanoseconds") << timed("ts", "1714644000000000000", "1714644001000000000");
        QTest::newRow("time with a unit") << timed("Time (ms)", "5000", "6000");
        QTest::newRow("time with fractions") << timed("time", "0.25", "1.25");
        QTest::newRow("a clock by any name") << timed("created_at", "2024-05-02 10:00:00", "2024-05-02 10:00:01");
        QTest::newRow("times of day over midnight") << timed("time", "23:59:59", "00:00:00");
        QTest::newRow("a date beside a whole clock")
            << timed("date,timestamp", "2024-05-02,2024-05-02 23:59:59", "2024-05-03,2024-05-03 00:00:00");
        QTest::newRow("a date and seconds") << timed("date,time (s)", "2024-05-02,86399", "2024-05-03,0");
        QTest::newRow("a title with a key in it") << "Sensor log of the north greenhouse in May\n" + changed(",", " ");
        QTest::newRow("a column for each node")
            << QByteArray("epoch,temp_1,temp_2,light_1,light_2,Remarks\n0,20.5,-3.25,1200,,wet\n1,21,,7,NA,\n");
        QTest::newRow("a column for each node, in words") << QByteArray(
            "Greenhouse\nDate/Time;Node 1 temp (C);mote1.light;Node 2 temp (C)\n02.05.2024 10:00:00;20,5;1200;-3,25\n"
            "02.05.2024 10:00:01;21;7;\n");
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

    void columnsHeadedByNodesAlone() {
        const Rows wanted{{0, 1, 20}, {0, 2, 4}, {1, 2, 5}};
        for (const std::string header : {"epoch,1,2", "time,Node 1,Node 2", "Log\nepoch,n1 (C),n2 (C)"}) {
            const std::string text = header + "\n0,20,4\n1,,5\n";
            QSAME_ROWS(Outcome(withTrace(text, {"query.text=SELECT ts, id, value"})).rows(), wanted);
            QSAME_ROWS(
                Outcome(withTrace(text, {"query.text=SELECT ts, id, temp", "data.columns=['epoch', 'temp *']"})).rows(),
                wanted);
        }
        QSAME_ROWS(Outcome(withTrace(",1,2\n10:00:00,20,4\n10:00:01,,5\n", {"query.text=SELECT ts, id, value"})).rows(),
                   wanted);
        QSAME_ROWS(Outcome(setUp("topology.node_table='''\nid,x,y,label\n1,0,0,hall\n2,5,0,shed\n'''\n"
                                 "data.table='''\nepoch,Hall temp,Shed temp\n0,20,4\n1,,5\n'''",
                                 {"query.text=SELECT ts, id, temp"}))
                       .rows(),
                   wanted);
    }

    void aTraceMayHaveMoreNodesThanASchemaHasColumns() {
        std::string header = "epoch";
        std::string row = "0";
        for (int node = 0; node < 1000; ++node) {
            header += ',' + std::to_string(node);
            row += ',' + std::to_string(2 * node);
        }
        QSAME_ROWS(Outcome(withTrace(header + '\n' + row,
                                     {"topology.nodes=1000", "query.text=SELECT COUNT(*), SUM(value - id)"}))
                       .rows(),
                   (Rows{{1000, 499'500}}));
    }

    void timesOfDayAreTakenInOrderOnlyWhereTheyAre() {
        const auto epochsOf = [](const std::string& rows) {
            return Outcome(withTrace("time,id,a\n" + rows, {"period=3600", "query.text=SELECT a, ts"})).rows();
        };
        QSAME_ROWS(epochsOf("22:00,1,1\n01:00,1,2\n22:00,2,3\n02:00,2,4\n"), (Rows{{1, 0}, {2, 3}, {3, 0}, {4, 4}}));
        QSAME_ROWS(epochsOf("23:00,1,1\n00:00,2,2\n01:00,1,3\n"), (Rows{{1, 0}, {2, 1}, {3, 2}}));
        QSAME_ROWS(epochsOf("01:00,1,1\n23:00,1,2\n01:00,2,3\n"), (Rows{{1, 0}, {2, 22}, {3, 0}}));
        QSAME_ROWS(epochsOf("12:00,1,1\n09:00,1,2\n"), (Rows{{1, 3}, {2, 0}}));
        // Beside epochs they move no row.
        QCOMPARE(withTrace("epoch,time,id,temp,light\n0,23:58,1,1,1\n1,23:59,1,1,1\n2,00:00,1,1,1\n3,00:01,1,1,1\n")
                     ->deployment->epochs(),
                 Epochs(4));
    }

    void thePeriodThatFitsAClockLosesNoReading() {
        const auto periodOf = [](const std::string& rows) {
            return outlineTrace({"t.csv", "time (s),id,a\n" + rows}, {}).period.value_or(Seconds(0)).count();
        };
        QCOMPARE(periodOf("0,1,1\n60.2,1,1\n119.9,1,1\n180.1,1,1\n7,2,1\n"), 60);
        QCOMPARE(periodOf("0,1,1\n0.1,1,1\n0.2,1,1\n"), 0.1);
        // At 60 s, node 2's second and third readings would share an epoch.
        QCOMPARE(periodOf("0,1,1\n60,1,1\n120,1,1\n31,2,1\n91,2,1\n149,2,1\n"), 30);
        QCOMPARE(withTrace("time (ms),id,temp,light\n0,1,1,1\n100,1,1,1\n", {"period=1"})
                     ->deployment->trace()
                     ->report.repeated,
                 1U);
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
                 {"epoch,co2,no2,pm10\n0,1,2,3\n", "t.csv:1: no column holds the node"},
                 {"epoch,who,t1,t2\n0,a,2,3\n0,b,2,3\n", "t.csv:1: no column holds the node"},
                 {"epoch,1,node 1\n0,1,2\n", "t.csv:1: two columns hold 'value' of node '1'"},
                 {"time (ms),id,temp,light\n0,1,1,1\n100,1,1,1\n", "set period = 0.1 to keep them all"},
                 {"timestamp,id,temp,light\n1,1,2,3\n1e300,1,2,3\n", "t.csv:3: timestamp is too large"},
                 {"epoch;id;temp;light\n0;1;2;1.200\n", "t.csv:2: the point in '1.200' may mark decimals or thousands"},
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
        QCOMPARE(Outcome(withTrace(text, {"data.decimal=point"})).rows().front()[3], 1.2);
        std::ranges::replace(text, ';', ',');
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
        QCOMPARE(count("suthaharan/multihop_outdoor_moteid1_data.txt", "label = 1"), 58U);
        QCOMPARE(count("suthaharan/multihop_indoor_moteid3_data.txt", "label = 1"), 100U);
        const Names columns{"data.columns=['', 'id', 'epoch', 'a', 'voltage', 'c', 'd', 'e', 'f']"};
        QCOMPARE(load("ulb-library/library1_R3.txt", columns)->deployment->trace()->report.rows, 11'029U);
        QCOMPARE(count("ulb-library/library1_R3.txt", "ts = 1000 AND id = 20 AND voltage = 2.68", columns), 1U);
    }

    void publicTracesHaveTheirPublishedCounts() {
        if (publicData("intel-lab").empty())
            QSKIP("MOTELENS_PUBLIC_DATA does not name the public data sets.");
        // The rows, the motes, and how many of the first attribute's values are above 100 and NULL.
        const auto counts = [](const std::string& file, const Names& columns = {}) {
            // With so short a period, rows that are placed by their clocks are not set aside as repeats.
            Scenario scenario{.period = Seconds(1e-6), .data = {.columns = columns}};
            scenario.topology.kind = TopologyKind::Grid;
            const Trace trace = readTrace(scenario, {publicData(file)}, Loader().topology(scenario)->nodes);
            const std::vector<Value>& values = trace.attributes.at(0).values;
            return QString("%1 %2 %3 %4")
                .arg(trace.nodes.size())
                .arg(std::set(trace.nodes.begin(), trace.nodes.end()).size())
                .arg(std::ranges::count_if(values, [](Value value) { return value > 100; }))
                .arg(std::ranges::count_if(values, isNull));
        };
        const Names byClock{"date", "time", "", "id", "temperature", "humidity", "light", "voltage"};
        QCOMPARE(counts("intel-lab/data_epochs_0-2880.txt", byClock), "88766 52 308 15");
        QCOMPARE(counts("intel-lab/data_2004-03-24.txt", byClock), "45415 44 35681 0");
        QCOMPARE(counts("intel-lab/data_2004-03-21_h18-20.txt", byClock), "6591 45 781 0");
        QCOMPARE(counts("suthaharan/multihop.csv"), "18760 4 0 0");
        QCOMPARE(counts("suthaharan/multihop_outdoor_moteid1_data.txt"), "4690 1 0 0");
        QCOMPARE(counts("suthaharan/multihop_indoor_moteid3_data.txt"), "4690 1 0 0");
        // One of its 11,029 rows is there twice.
        QCOMPARE(counts("ulb-library/library1_R3.txt", {"timestamp", "id", "", "", "voltage", "", "", "", ""}),
                 "11028 19 0 0");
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
        QCOMPARE(
            withNetwork("links", "from,to,PDR (%)\n0,1,1\n1,0,75\n")->topology().links.from(NodeIndex{0})[0].delivery,
            0.01F);
        QCONTAINS(errorOf([] { withNetwork("links", "to,a,b\n0,1,1\n"); }), "head them 'from' and 'to'");
        QCONTAINS(errorOf([] { withNetwork("links", "0,1,1\n1,0,75\n"); }),
                  "n.csv:2: the delivery probability should be from 0 to 1");
        QCONTAINS(errorOf([] { setUp("[topology]\nlink_table='0 1'", {"query.text=SELECT x FROM sensors"}); }),
                  "links but no positions");
    }

    void tablesPastALimitAreRefused() {
        const auto times = [](const char* text, int count) { return QByteArray(text).repeated(count).toStdString(); };
        const std::string start = "epoch,id,temp,light\n0,1,2,3\n";
        QCONTAINS(errorOf([&] { withTrace(start + times("1", 1 << 21)); }), "t.csv:3: the row is over the limit");
        QCONTAINS(errorOf([&] { withTrace(start + "1,1,\"" + times("1\n", 1 << 20)); }), "is a closing quote missing?");
        QCONTAINS(errorOf([&] { withTrace(times("1,", 20'001) + '1'); }), "over 20000 columns");
        QCONTAINS(errorOf([&] { withTrace(start + "2000000000,1,2,3"); }), "over the limit of 100000000; set epochs");
        QCONTAINS(errorOf([] { withNetwork("file", "id,x,y\n1,0,0\n2,1e99,2\n"); }), "n.csv:3: a coordinate is over");
        QCONTAINS(errorOf([] { withNetwork("file", "id,x,y\n4294967294,0,0\na,1,2\n"); }), "no id is left");
        QCONTAINS(errorOf([] { setUp("topology = { kind = 'grid', rows = 90, columns = 90 }\nradio.range = 999"); }),
                  "over 50000000 links");

        // A gzip header, zlib's stream less its own header, and no proper end, which is never reached.
        const QByteArray packed =
            qCompress(QByteArray::fromStdString(start + times(("#" + times(" ", 999) + '\n').c_str(), 40'000)));
        QCONTAINS(
            errorOf([&] { withTrace((QByteArray::fromHex("1f8b0800000000000003") + packed.mid(6)).toStdString()); }),
            "unpacks to over 200 times its size");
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
