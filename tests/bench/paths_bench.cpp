#include "app/driver.h"
#include "bench/bench.h"
#include "bench/sample_files.h"
#include "support/support.h"
#include "widgets/panels/notice_bar.h"

#include <QComboBox>
#include <QProcess>
#include <QPushButton>
#include <QTabWidget>

#include <fmt/format.h>
#include <sys/resource.h>

namespace motelens::bench {
namespace {

using namespace motelens::test;

constexpr int epochs = 100;

double cpuMilliseconds(int whose, const std::function<void()>& act) {
    const auto used = [whose] {
        rusage usage{};
        getrusage(whose, &usage);
        return 1e3 * static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
    };
    const double before = used();
    act();
    return used() - before;
}

/// Rows and columns keep the order in which they were first filled.
class Table {
public:
    void put(const std::string& row, const std::string& column, double milliseconds) {
        for (const auto& [names, name] : {std::pair(&rows_, row), {&columns_, column}}) {
            if (std::ranges::count(*names, name) == 0)
                names->push_back(name);
        }
        std::string& cell = cells_[{row, column}];
        cell += (cell.empty() ? "" : " / ") + grouped(static_cast<std::uint64_t>(std::ceil(milliseconds)));
    }

    void print(const std::string& corner) {
        fmt::print("\n| {} | {} |\n|---|{}\n", corner, fmt::join(columns_, " | "),
                   QString("---|").repeated(std::ssize(columns_)).toStdString());
        for (const std::string& row : rows_) {
            fmt::print("| {} |", row);
            for (const std::string& column : columns_)
                fmt::print(" {} |", cells_[{row, column}]);
            fmt::print("\n");
        }
        std::fflush(stdout);
    }

private:
    Names rows_, columns_;
    std::map<std::pair<std::string, std::string>, std::string> cells_;
};

/// One size of network, tried through both the command line and the window.
class Trial {
public:
    explicit Trial(int nodes) : nodes_(nodes) {}

    void timeStrategies(Table& table) {
        for (const std::string& strategy : strategyNames()) {
            for (const std::string radio : {"ideal", "csma"}) {
                const QString path = scenario(strategy, radio);
                const std::string row = '`' + strategy + '`';
                table.put(row, "`run`, " + radio, command({"run", path}));
                table.put(row, "Window, " + radio, inWindow([&] { open(path); }));
                if (const Stage& stage = user_.shown().setup().mainStage(); !stage.fallbackReason.empty())
                    throw std::runtime_error("the benchmark's query ran under " + stage.strategyText());
            }
        }
    }

    void timeImports(Table& table) {
        open(scenario("naive"));
        user_.settle();
        for (const SampleFile& file : sampleFiles(user_.shown().setup().topology(), epochs)) {
            const QString path = qt(folder_.write(file.name, file.text));
            table.put("Import " + file.kind, "Command", command({"import", path, "-o", "imported.toml"}));
            if (file.kind == "a trace")
                user_.whenAsked<QDialog>([](QDialog& dialog) { dialog.accept(); });
            table.put("Import " + file.kind, "Window", inWindow([&] { open(path); }));
        }
    }

    void timeExports(Table& table) {
        const QString path = showEndOfRun();
        const auto both = [&](const std::string& row, QStringList arguments, const QString& action,
                              const QString& file) {
            table.put("Export " + row, "Command", command(arguments << file));
            if (!QFileInfo(folder_.filePath(file)).isDir())
                QFile::remove(folder_.filePath(file));
            user_.chooseFile(folder_ / file.toStdString());
            table.put("Export " + row, "Window", inWindow([&] { user_.trigger(action); }));
        };
        for (const QString kind : {"PNG", "SVG", "PDF"})
            both("the network as " + kind.toStdString(), {"render", path, "-o"}, "Picture of the Network",
                 "network." + kind.toLower());
        both("CSV tables", {"export", path, "-o"}, "Positions and Links", "exported.csv");
        both("GraphML", {"export", path, "-o"}, "Positions and Links", "exported.graphml");
        both("results", {"run", path, "--out"}, "Results of the Whole Run", "results");
        both("frames as pcap", {"run", path, "--pcap"}, "Frames of the Whole Run", "frames.pcap");
    }

    void timeViews(Table& table) {
        const QString path = showEndOfRun();
        const auto render = [&](const QStringList& options) {
            return command(QStringList{"render", path, "-o", "view.png"} + options);
        };
        const auto choose = [&](const QString& chooser, const QString& choice) {
            return inWindow([&] { user_.window.findChild<QComboBox*>(chooser)->setCurrentText(choice); });
        };
        Names heats(measureNames.begin(), measureNames.end()), titles(measureTitles.begin(), measureTitles.end());
        double slowestRender = 0, slowestChoice = 0;
        heats.push_back(titles.emplace_back("temperature"));
        for (std::size_t heat = 0; heat < heats.size(); ++heat) {
            slowestRender = std::max(slowestRender, render({"--heat", qt(heats[heat])}));
            slowestChoice = std::max(slowestChoice, choose("Heatmap", qt(titles[heat])));
        }
        table.put("The slowest heatmap", "Command", slowestRender);
        table.put("The slowest heatmap", "Window", slowestChoice);
        for (const auto& [action, option] :
             {std::pair("Surface", "--surface"), {"Single Points of Failure", "--critical"}}) {
            table.put(action, "Command", render({option}));
            table.put(action, "Window", inWindow([&, name = action] { user_.trigger(name); }));
            user_.trigger(action);
        }
        table.put("Two strategies side by side", "Command", render({"--compare", "naive"}));
        table.put("Two strategies side by side", "Window", choose("Compare with", "vs naive"));
        choose("Compare with", "Alone");

        table.put("Missing tab", "Command", command({"run", path, "--missing", "missing.csv"}));
        table.put("Charts tab", "Command", command({"chart", path, "-o", "chart.pdf"}));
        table.put("Plan tab", "Command", command({"explain", path}));
        for (QTabWidget* tabs : {user_.ui.outputTabs, user_.ui.scenarioTabs}) {
            for (int index = tabs->count() - 1; index >= 0; --index) {
                if (!tabs->isTabVisible(index))
                    continue;
                table.put(tabs->tabText(index).section(' ', 0, 0).toStdString() + " tab", "Window", inWindow([&] {
                              tabs->setCurrentIndex(index);
                              if (user_.ui.compareButton->isVisible())
                                  user_.ui.compareButton->click();
                          }));
            }
        }
    }

private:
    /// A join that every strategy has a plan for, on a network and a seed that no other benchmark or test uses.
    QString scenario(const std::string& strategy, const std::string& radio = "ideal") const {
        return qt(folder_.write(
            "scenario.toml",
            fmt::format(
                "format = 1\nseed = 4077\nepochs = {}\nperiod = 60\n[topology]\nkind = 'random'\nnodes = {}\n"
                "degree = 11\n[radio]\nmodel = '{}'\nloss = {}\n[query]\nstrategy = '{}'\ntext = '''SELECT p.id, "
                "q.id, q.ts, q.light FROM sensors p, sensors q WHERE p.id % 50 = 7 AND q.id % 10 = 3 AND p.id % "
                "7 = q.id % 7 AND p.humidity > 45 AND q.light > p.light AND window(p.ts, q.ts, 3)'''\n",
                epochs, nodes_, radio, radio == "ideal" ? 0 : 0.1, strategy)));
    }

    QString showEndOfRun() {
        QString path = scenario("tpsj", "csma");
        open(path);
        user_.trigger("Go to the End");
        user_.settle();
        return path;
    }

    double command(const QStringList& arguments) const {
        QProcess process;
        process.setWorkingDirectory(folder_.path());
        const double time = cpuMilliseconds(RUSAGE_CHILDREN, [&] {
            process.start(MOTELENS_PROGRAM, arguments);
            process.waitForFinished(-1);
        });
        if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0)
            throw std::runtime_error(
                (arguments.join(' ') + " failed: " + process.readAllStandardError()).toStdString());
        return time;
    }

    /// Until all the work that it sets off has ended, and the window is drawn.
    double inWindow(const std::function<void()>& act) {
        user_.settle();
        const double time = cpuMilliseconds(RUSAGE_SELF, [&] {
            act();
            user_.settle();
            user_.window.repaint();
        });
        if (!user_.ui.fault->isHidden())
            throw std::runtime_error(user_.ui.fault->text().toStdString());
        return time;
    }

    void open(const QString& path) {
        user_.window.document().markSaved(user_.window.document().file());
        user_.window.open(path);
    }

    int nodes_;
    Folder folder_;
    Driver user_{{}, {1440, 900}};
};

double medianOfNine(const QString& program, const QStringList& arguments) {
    std::array<double, 9> times{};
    std::ranges::generate(times, [&] {
        return millisecondsOf([&] {
            QProcess process;
            process.start(program, arguments);
            if (!process.waitForReadyRead())
                throw std::runtime_error((program + " printed nothing").toStdString());
            process.waitForFinished();
        });
    });
    std::ranges::sort(times);
    return times[times.size() / 2];
}

} // namespace

void launch() {
    const Driver user({}, {1440, 900});
    fmt::print("{}\n", user.canvas.grab().width());
    std::fflush(stdout);
}

void everyPath() {
    heading("Starting, by the clock");
    reportAtMost("from launch to the example on show, median of 9",
                 medianOfNine(QCoreApplication::applicationFilePath(), {"--launch"}), "ms", 500);
    reportAtMost("motelens run on the volcano example, median of 9",
                 medianOfNine(MOTELENS_PROGRAM, {"run", qt(sourcePath("scenarios/volcano.toml"))}), "ms", 50);

    constexpr int small = 60, large = 1500;
    heading(fmt::format("CPU milliseconds on {} / {} nodes, for {} epochs", small, large, epochs));
    Table byStrategy, others;
    for (const int nodes : {small, large}) {
        Trial trial(nodes);
        trial.timeStrategies(byStrategy);
        trial.timeImports(others);
        trial.timeExports(others);
        trial.timeViews(others);
    }
    byStrategy.print("Strategy");
    others.print("Path");
}

} // namespace motelens::bench
