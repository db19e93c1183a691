#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "app/window/main_window.h"

#include <QApplication>
#include <QFileInfo>

#include <csignal>
#include <fmt/format.h>

namespace {

using namespace motelens;

struct Subcommand {
    const char* name;
    void (*run)(const QStringList&);
    bool draws;
    const char* summary;
};

constexpr std::array<Subcommand, 13> subcommands{{
    {"run", commands::run, false, "Simulate a scenario and print a summary"},
    {"explain", commands::explain, false, "Show a query's plan and estimated cost"},
    {"routes", commands::routes, false, "Measure the paths that the substrate finds and repairs"},
    {"render", commands::render, true, "Draw the network as PNG, SVG or PDF"},
    {"chart", commands::chart, true, "Chart each strategy's transmissions"},
    {"sweep", commands::sweep, true, "Run an experiment, and write its tables and charts"},
    {"merge", commands::merge, true, "Join the shards of an experiment"},
    {"import", commands::import, false, "Make a scenario from another tool's file"},
    {"export", commands::exportNetwork, false, "Write the network as CSV or GraphML"},
    {"sink", commands::sink, false, "Print what a sink mote sends"},
    {"emulate", commands::emulate, false, "Put a simulated network behind a pseudo-terminal"},
    {"examples", commands::examples, false, "Copy the example scenarios to a folder"},
    {"settings", commands::reference, false, "List every key of a scenario"},
}};

void printUsage() {
    print("Usage: motelens [FILE]    opens the window, on a scenario or a file to import\n       motelens COMMAND "
          "...\n\n");
    for (const Subcommand& command : subcommands)
        print(fmt::format("  {:<10}{}\n", command.name, command.summary));
    print("\n'motelens COMMAND --help' lists a command's options.\n");
}

int openWindow(int argc, char** argv) {
    if (argc > 2 || (argc == 2 && !QFileInfo::exists(QString::fromLocal8Bit(argv[1])))) {
        Names names;
        std::ranges::transform(subcommands, std::back_inserter(names), &Subcommand::name);
        throw InputError({}, fmt::format("{} is not a command{}{}", inQuotes(argv[1]), argc == 2 ? " or a file" : "",
                                         suggestion(argv[1], names)));
    }
#ifdef Q_OS_LINUX
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty))
        throw std::runtime_error(
            "there is no display to open the window on; 'motelens --help' lists the commands that need none");
#endif
    const QApplication application(argc, argv);
    QCoreApplication::setApplicationVersion(MOTELENS_VERSION);
    QGuiApplication::setDesktopFileName("motelens");
    MainWindow window(QApplication::arguments().value(1));
    window.show();
    return QApplication::exec();
}

/// Qt looks for a desktop's runtime folder even offscreen, and complains where there is none, as on a cluster.
void printQtMessage(QtMsgType, const QMessageLogContext&, const QString& message) {
    if (!message.startsWith("QStandardPaths:"))
        fmt::print(stderr, "{}\n", message.toStdString());
}

int dispatch(int argc, char** argv) {
    const std::string_view first = argc > 1 ? argv[1] : "";
    const auto* command =
        std::ranges::find(subcommands, first, [](const Subcommand& each) { return std::string_view(each.name); });
    if (first == "--help" || first == "-h" || first == "help") {
        printUsage();
    } else if (first == "--version") {
        print("motelens " MOTELENS_VERSION "\n");
    } else if (command == subcommands.end()) {
        return openWindow(argc, argv);
    } else {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qInstallMessageHandler(printQtMessage);
        const std::unique_ptr<QCoreApplication> application(command->draws ? new QApplication(argc, argv)
                                                                           : new QCoreApplication(argc, argv));
        command->run(QCoreApplication::arguments().mid(1));
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    QCoreApplication::setOrganizationName("Motelens");
    QCoreApplication::setApplicationName("Motelens");
#ifdef SIGXFSZ
    // A limit on the size of files is then reported as a full disk is.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
    try {
        return dispatch(argc, argv);
    } catch (const InputError& error) {
        fmt::print(stderr, "motelens: {}\n", error.what());
        return 2;
    } catch (const std::bad_alloc&) {
        fmt::print(stderr, "motelens: out of memory\n");
    } catch (const std::exception& error) {
        fmt::print(stderr, "motelens: {}\n", error.what());
    }
    return 1;
}
