#pragma once

#include "model/scenario.h"

#include <QCommandLineParser>

#include <chrono>

namespace motelens {

/// One subcommand's arguments. Bad usage throws InputError.
class CommandLine {
public:
    CommandLine(std::string usage, const QString& description);

    void addOption(const QStringList& names, const QString& help, const QString& valueName = {});
    /// `--query` and `--set`.
    void addScenarioOptions();
    /// False if the user only asked for help, which has then been printed.
    bool parse(const QStringList& arguments);

    bool has(const QString& option) const { return parser_.isSet(option); }
    std::string value(const QString& option) const { return parser_.value(option).toStdString(); }
    std::string required(const QString& option) const;
    std::int64_t integer(const QString& option, std::int64_t least, std::int64_t greatest,
                         std::int64_t otherwise) const;
    /// From a thousandth to ten million, with a fraction or not. Nothing if it was not given.
    std::optional<double> positive(const QString& option) const;
    bool hasFile() const { return !parser_.positionalArguments().isEmpty(); }
    QStringList files() const { return parser_.positionalArguments(); }
    QStringList values(const QString& option) const { return parser_.values(option); }
    /// The one argument that is not an option.
    std::string file() const;
    /// Each `--set`.
    Names overrides() const;
    /// The scenario in `file()`, with `--set` and `--query` applied.
    Scenario scenario() const;

    [[noreturn]] void fail(const std::string& cause) const;

private:
    std::string usage_;
    QCommandLineParser parser_;
    Names optionNames_;
};

/// Shows how far long work has got, if standard error is a terminal.
class ProgressLine {
public:
    ProgressLine();
    ~ProgressLine();

    std::function<bool(double done)> of(std::string_view what) {
        return [this, what](double done) {
            show(what, done);
            return true;
        };
    }

    void show(std::string_view what, double done);

private:
    bool onTerminal_;
    bool shown_ = false;
    std::chrono::steady_clock::time_point next_;
};

/// Writes to standard output. Throws if that fails.
void print(std::string_view text);

} // namespace motelens
