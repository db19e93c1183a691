#pragma once

#include <QJsonObject>
#include <QStringList>

#include <functional>
#include <string>

namespace motelens::bench {

/// A program run to its end.
struct Measured {
    QByteArray output;
    double cpuSeconds = 0;
    double wallSeconds = 0;
    double megabytes = 0;

    /// For `motelens run --json`.
    QJsonObject summary() const;
    double frames(const char* kind) const { return summary()["transmissions"][QLatin1String(kind)].toDouble(); }
};

/// Runs it under GNU time, which gives its CPU time and peak memory.
Measured measure(const QString& program, const QStringList& arguments);
/// The quickest of a few runs of `motelens run SCENARIO --json`, each setting given with `--set`.
Measured measureRun(const std::string& scenario, const QStringList& settings, int runs = 3);

double millisecondsOf(const std::function<void()>& act);

void heading(const std::string& text);
void report(const std::string& what, double value, const std::string& unit);
void reportAtMost(const std::string& what, double value, const std::string& unit, double target);
void reportAtLeast(const std::string& what, double value, const std::string& unit, double target);

void papers();
void radio();
void scale();
void rewinding();
void window();
void serial();
void joins();
void overlays();
void sweeps();
void planner();
void drawnQueries();
void everyPath();
/// Opens the window on the example, draws it and prints a line.
void launch();
void files();

/// A line of a process's status, such as VmRSS. Linux only; 0 elsewhere.
double megabytesOf(const QString& process, const QByteArray& key);

} // namespace motelens::bench
