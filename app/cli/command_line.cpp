#include "app/cli/command_line.h"

#include "io/files.h"
#include "io/scenario_reader.h"

#include <cstdio>
#include <fmt/format.h>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace motelens {
namespace {

constexpr std::chrono::milliseconds progressInterval{200};

std::string dashed(const QString& option) {
    return (option.size() == 1 ? "-" : "--") + option.toStdString();
}

} // namespace

CommandLine::CommandLine(std::string usage, const QString& description) : usage_("motelens " + std::move(usage)) {
    parser_.setApplicationDescription(description);
    addOption({"h", "help"}, "Show this help.");
}

void CommandLine::addOption(const QStringList& names, const QString& help, const QString& valueName) {
    parser_.addOption(QCommandLineOption(names, help, valueName));
    optionNames_.push_back(dashed(names.back()));
}

void CommandLine::addScenarioOptions() {
    addOption({"query"}, "Use this query in place of the scenario's.", "SQL");
    addOption({"set"}, "Change a setting, as in --set radio.loss=0.1. May be repeated.", "KEY=VALUE");
}

bool CommandLine::parse(const QStringList& arguments) {
    if (!parser_.parse(arguments)) {
        if (parser_.unknownOptionNames().isEmpty())
            fail(parser_.errorText().toStdString());
        const std::string unknown = dashed(parser_.unknownOptionNames().front());
        fail(fmt::format("unknown option {}{}", inQuotes(unknown), suggestion(unknown, optionNames_)));
    }
    if (has("help"))
        print("Usage: " + usage_ + '\n' + parser_.helpText().section('\n', 1).toStdString());
    return !has("help");
}

void CommandLine::fail(const std::string& cause) const {
    throw InputError({}, cause, "Usage: " + usage_);
}

std::string CommandLine::required(const QString& option) const {
    if (value(option).empty())
        fail(dashed(option) + " needs a value");
    return value(option);
}

std::int64_t CommandLine::integer(const QString& option, std::int64_t least, std::int64_t greatest,
                                  std::int64_t otherwise) const {
    if (!has(option))
        return otherwise;
    bool whole = false;
    const std::int64_t number = parser_.value(option).toLongLong(&whole);
    if (!whole || number < least || number > greatest)
        fail(fmt::format("{} should be a whole number from {} to {}, but is {}", dashed(option), least, greatest,
                         inQuotes(value(option))));
    return number;
}

std::optional<double> CommandLine::positive(const QString& option) const {
    if (!has(option))
        return std::nullopt;
    if (const double number = parser_.value(option).toDouble(); number >= 1e-3 && number <= 1e7)
        return number;
    fail(fmt::format("{} should be a number from 0.001 to 10000000, but is {}", dashed(option),
                     inQuotes(value(option))));
}

std::string CommandLine::file() const {
    const QStringList files = parser_.positionalArguments();
    if (files.size() != 1)
        fail(files.isEmpty() ? "no file was given"
                             : fmt::format("unexpected argument {}", inQuotes(files[1].toStdString())));
    return files.front().toStdString();
}

Names CommandLine::overrides() const {
    Names overrides;
    for (const QString& assignment : parser_.values("set"))
        overrides.push_back(assignment.toStdString());
    return overrides;
}

Scenario CommandLine::scenario() const {
    Scenario scenario = readScenario(file(), overrides());
    if (has("query")) {
        scenario.query.text = value("query");
        scenario.places["query.text"] = {"--query"};
    }
    return scenario;
}

ProgressLine::ProgressLine()
    : onTerminal_(isatty(2) != 0), next_(std::chrono::steady_clock::now() + progressInterval) {}

ProgressLine::~ProgressLine() {
    if (shown_)
        std::fputs("\r\x1b[K", stderr);
}

void ProgressLine::show(std::string_view what, double done) {
    if (!onTerminal_ || std::chrono::steady_clock::now() < next_)
        return;
    next_ = std::chrono::steady_clock::now() + progressInterval;
    shown_ = true;
    fmt::print(stderr, "\r{:<19} {:3.0f}%\x1b[K", what, 100 * std::min(done, 1.0));
}

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw std::runtime_error("standard output cannot be written");
}

} // namespace motelens
