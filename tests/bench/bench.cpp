#include "bench/bench.h"

#include "app/driver.h"
#include "support/support.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QJsonDocument>
#include <QProcess>

#include <fmt/format.h>

namespace motelens::bench {
namespace {

void line(const std::string& what, double value, const std::string& unit, const std::string& verdict) {
    const std::string figure =
        value >= 1000 ? grouped(static_cast<std::uint64_t>(value)) : fmt::format("{:.3g}", value);
    fmt::print("  {:<62}{:>11} {:<9}{}\n", what, figure, unit, verdict);
    std::fflush(stdout);
}

} // namespace

QJsonObject Measured::summary() const {
    return QJsonDocument::fromJson(output).object();
}

Measured measure(const QString& program, const QStringList& arguments) {
    QProcess process;
    const double wall = millisecondsOf([&] {
        process.start("time", QStringList{"-f", "%U %S %M", program} + arguments);
        process.waitForFinished(-1);
    });
    const QByteArray errors = process.readAllStandardError();
    const QByteArrayList figures = errors.trimmed().split(' ');
    if (process.exitCode() != 0 || figures.size() != 3)
        throw std::runtime_error(("running " + program + " under GNU time failed: " + errors).toStdString());
    return {process.readAllStandardOutput(), figures[0].toDouble() + figures[1].toDouble(), wall / 1000,
            figures[2].toDouble() / 1024};
}

Measured measureRun(const std::string& scenario, const QStringList& settings, int runs) {
    QStringList arguments{"run", qt(scenario), "--json"};
    for (const QString& setting : settings)
        arguments << "--set" << setting;
    std::vector<Measured> all(static_cast<std::size_t>(runs));
    std::ranges::generate(all, [&] { return measure(MOTELENS_PROGRAM, arguments); });
    return std::ranges::min(all, {}, &Measured::cpuSeconds);
}

double millisecondsOf(const std::function<void()>& act) {
    QElapsedTimer timer;
    timer.start();
    act();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

double megabytesOf(const QString& process, const QByteArray& key) {
    QFile status("/proc/" + process + "/status");
    const QByteArray text = status.open(QIODevice::ReadOnly) ? status.readAll() : QByteArray();
    return text.mid(text.indexOf(key)).simplified().split(' ').value(1).toDouble() / 1024;
}

void heading(const std::string& text) {
    fmt::print("\n{}\n", text);
}

void report(const std::string& what, double value, const std::string& unit) {
    line(what, value, unit, {});
}

void reportAtMost(const std::string& what, double value, const std::string& unit, double target) {
    line(what, value, unit, fmt::format("at most {}: {}", target, value <= target ? "met" : "MISSED"));
}

void reportAtLeast(const std::string& what, double value, const std::string& unit, double target) {
    line(what, value, unit, fmt::format("at least {}: {}", target, value >= target ? "met" : "MISSED"));
}

} // namespace motelens::bench

int main(int argc, char** argv) {
    using namespace motelens::bench;
    // The offscreen platform warns of each dialog.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const QApplication application(argc, argv);
    const motelens::test::Home home;
    const QStringList wanted = QApplication::arguments().mid(1);
    if (wanted.contains("--launch")) {
        launch();
        return 0;
    }
    try {
        for (const auto& [name, run] : {std::pair("papers", &papers),
                                        {"radio", &radio},
                                        {"scale", &scale},
                                        {"rewind", &rewinding},
                                        {"window", &window},
                                        {"serial", &serial},
                                        {"files", &files},
                                        {"substrate", &joins},
                                        {"overlays", &overlays},
                                        {"auto", &planner},
                                        {"drawn", &drawnQueries},
                                        {"sweeps", &sweeps},
                                        {"paths", &everyPath}}) {
            if (wanted.isEmpty() || wanted.contains(name))
                run();
        }
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
