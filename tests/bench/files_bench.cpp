#include "bench.h"
#include "support/support.h"

#include <QDateTime>
#include <QProcess>

#include <fmt/format.h>

namespace motelens::bench {
namespace {

using Row = std::function<std::string(int)>;

std::string write(const std::string& path, std::string text, int rows, const Row& row, const std::string& end = {}) {
    OutputFile file(path);
    for (int index = 0; index < rows; ++index) {
        text += row(index);
        if (text.size() > 1 << 16)
            file.write(std::exchange(text, {}));
    }
    file.write(text + end);
    file.commit();
    return path;
}

std::string gzip(const std::string& path) {
    if (QProcess::execute("gzip", {"--keep", "--force", qt(path)}) != 0)
        throw std::runtime_error("gzip failed");
    return path + ".gz";
}

/// As the Intel Lab's file is: one mote after another, with clocks, epochs and four attributes, and some gaps.
std::string writeLabTrace(const std::string& path, int rows) {
    const int each = rows / 54 + 1;
    const QDateTime start({2004, 2, 28}, {1, 0}, Qt::UTC);
    Names clocks;
    for (int epoch = 0; epoch < each; ++epoch)
        clocks.push_back(start.addSecs(31LL * epoch).toString("yyyy-MM-dd hh:mm:ss").toStdString());
    return write(path, {}, rows, [&](int row) {
        const auto noise = static_cast<unsigned>(row) * 2'654'435'761U >> 8;
        return fmt::format("{}.{:06} {} {} {:.4f} {:.4f} {} {:.5f}\n", clocks[static_cast<std::size_t>(row % each)],
                           noise % 1'000'000, row % each, row / each + 1, 17 + noise % 997 * 0.0098,
                           35 + noise % 499 * 0.0343, noise % 30 == 0 ? "" : fmt::format("{:.2f}", noise % 200 * 7.36),
                           2.3 + noise % 37 * 0.01163);
    });
}

/// Nodes in rows of 300, 10 m apart.
std::string place(int node, const char* pattern) {
    return fmt::format(fmt::runtime(pattern), node, node % 300 * 10, node / 300 * 10);
}

class Bench {
public:
    Measured load(const QStringList& settings) const { return measureRun(scenario_, settings, 1); }
    Measured loadTrace(const std::string& path) const { return load({"topology.kind=grid", qt("data.file=" + path)}); }
    Measured import(const std::string& path) const {
        return measure(MOTELENS_PROGRAM, {"import", qt(path), "-o", qt(folder_ / "imported.toml")});
    }

    void lab() const {
        const std::string path = writeLabTrace(input_, 2'300'000);
        for (const auto& [what, file] : {std::pair("A trace of 2.3 million rows", path), {"Gzipped", gzip(path)}}) {
            const Measured loaded = loadTrace(file);
            if (loaded.summary()["trace"].toObject()["rows"] != 2'300'000)
                throw std::runtime_error("the trace was not read whole");
            reportAtMost(fmt::format("{}: CPU time", what), loaded.cpuSeconds, "s", 2);
            reportAtMost(fmt::format("{}: peak memory", what), loaded.megabytes, "MB", 300);
        }
    }

    void growth() const {
        tenfold("rows of a trace", 230'000, [&](int rows) { return loadTrace(writeLabTrace(input_, rows)); });
        tenfold("rows with a column for each of 50 nodes", 5000, [&](int rows) {
            return loadTrace(
                write(input_, fmt::format("time,{}\n", fmt::join(std::views::iota(0, 50), ",")), rows, [](int row) {
                    return fmt::format("{},{}.5\n", 1'700'000'000 + row,
                                       fmt::join(std::views::iota(row % 9, row % 9 + 50), ".5,"));
                }));
        });
        tenfold("positions, imported", 10'000, [&](int nodes) {
            return import(write(input_, "id,x,y\n", nodes, [](int node) { return place(node, "{},{},{}\n"); }));
        });
        tenfold("links, imported and laid out", 40'000, [&](int links) {
            return import(write(input_, "from,to,pdr\n", links, [](int link) {
                return fmt::format("{},{},0.9\n", link / 4, link / 4 + std::array{1, 2, 100, 101}.at(link % 4));
            }));
        });
        tenfold("Cooja motes, imported", 10'000, [&](int nodes) {
            return import(write(
                input_,
                "<simconf><simulation><radiomedium>UDGM<transmitting_range>15</transmitting_range></radiomedium>",
                nodes,
                [](int node) {
                    return place(node, "<mote><c>Position<x>{1}</x><y>{2}</y></c><c><id>{0}</id></c></mote>\n");
                },
                "</simulation></simconf>"));
        });
        tenfold("GraphML nodes, imported", 10'000, [&](int nodes) {
            return import(write(
                input_, "<graphml><key id='x'/><key id='y'/><graph>", nodes,
                [](int node) {
                    return place(node, "<node id='n{0}'><data key='x'>{1}</data><data key='y'>{2}</data></node>"
                                       "<edge source='n{0}' target='n1'/>\n");
                },
                "</graph></graphml>"));
        });
        tenfold("epochs, each with an event", 5000, [&](int epochs) {
            return measureRun(
                write(input_,
                      fmt::format("format = 1\nepochs = {}\ntopology.kind = 'line'\ntopology.nodes = 8\n", epochs),
                      epochs,
                      [](int epoch) {
                          return fmt::format("[[events]]\nepoch = {}\n{} = [{}]\n", epoch,
                                             epoch % 2 == 0 ? "fail" : "recover", 1 + epoch / 2 % 7);
                      }),
                {}, 1);
        });
        tenfold("rows written", 640'000, [&](int rows) {
            return measure(MOTELENS_PROGRAM, {"run", qt(scenario_), "--set", "topology.kind=grid", "--set",
                                              QString("epochs=%1").arg(rows / 64), "--out", qt(folder_ / "out")});
        });
    }

    void refusals() const {
        const auto setting = [&](const char* what, const QStringList& settings) {
            QStringList arguments{"run", qt(scenario_), "--set", "topology.kind=grid"};
            for (const QString& each : settings)
                arguments << "--set" << each;
            refuse(what, arguments);
        };
        const auto imported = [&](const char* what, const std::string& path) {
            refuse(what, {"import", qt(path), "-o", qt(folder_ / "imported.toml")});
        };
        const auto repeated = [](const std::string& text) { return [text](int) { return text; }; };
        setting("a grid of 10^12 nodes", {"topology.rows=1000000", "topology.columns=1000000"});
        setting("a range that links 90,000 nodes to each other",
                {"topology.rows=300", "topology.columns=300", "radio.range=9999"});
        setting("10^9 epochs", {"epochs=1000000000"});
        setting("a query nested 30,000 deep", {"query.text=SELECT " + QString(30'000, '(')});
        setting("a line of 100 MB",
                {qt("data.file=" + write(input_, "epoch,id,a\n0,1,1\n", 100'000, repeated(std::string(1000, '1'))))});
        setting("100 MB of blanks, gzipped",
                {qt("data.file=" +
                    gzip(write(input_, "epoch,id,a\n", 100'000, repeated(std::string(999, ' ') + "\n0,1,1\n"))))});
        QFile::resize(qt(write(input_, "epoch,id,a\n", 100'000, repeated("0,1,1.5\n"))), 5LL << 30);
        setting("a trace of 5 GiB", {qt("data.file=" + input_)});
        imported("2 million positions",
                 write(input_, "id,x,y\n", 2'000'000, [](int node) { return place(node, "{},{},{}\n"); }));
        imported("10 million XML elements", write(input_, "<graphml>", 10'000'000, repeated("<a/>")));
        refuse("an answer of 4 billion rows",
               {"run", qt(scenario_), "--set", "topology.kind=grid", "--set", "epochs=1500", "--out",
                qt(folder_ / "out"), "--set", "query.strategy=centralized", "--query",
                "SELECT p.id FROM sensors p, sensors q WHERE window(p.ts, q.ts, 1000)"});
    }

private:
    static void tenfold(const std::string& what, int usual, const std::function<Measured(int)>& at) {
        const Measured few = at(usual);
        const Measured many = at(10 * usual);
        fmt::print("  {:>9} {:<42}{:5.2f} s {:4.0f} MB; ten times as many {:5.2f} s {:4.0f} MB\n",
                   grouped(static_cast<std::uint64_t>(usual)), what, few.cpuSeconds, few.megabytes, many.cpuSeconds,
                   many.megabytes);
    }

    /// The program must say that the input is bad, within caps on its memory and its time.
    static void refuse(const std::string& what, const QStringList& arguments) {
        const Measured refused =
            measure("sh", QStringList{"-c", R"(ulimit -v 2097152; ulimit -t 10; "$0" "$@" 2>&1; [ $? = 2 ])",
                                      MOTELENS_PROGRAM} +
                              arguments);
        fmt::print("  Refuses {:<48}{:5.2f} s {:4.0f} MB\n", what, refused.cpuSeconds, refused.megabytes);
    }

    test::Folder folder_;
    std::string input_ = folder_ / "input";
    std::string scenario_ = folder_.write("s.toml", "format = 1\nepochs = 1\n");
};

} // namespace

void files() {
    heading("Files and limits");
    const Bench bench;
    bench.lab();
    bench.growth();
    bench.refusals();
}

} // namespace motelens::bench
