#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "app/cli/picture_options.h"
#include "io/files.h"
#include "io/loader.h"
#include "model/input_limits.h"
#include "run/comparison.h"
#include "run/player.h"
#include "run/savings.h"
#include "widgets/canvas/scene.h"
#include "widgets/chart.h"
#include "widgets/figures.h"

#include <QRegularExpression>

#include <fmt/format.h>

namespace motelens::commands {
namespace {

constexpr std::int64_t mostFrames = 100'000;
constexpr int longestSide = 10'000;

std::pair<Epoch, Epoch> epochsOf(const CommandLine& line, const Deployment& deployment) {
    if (!line.has("epoch"))
        return {deployment.lastEpoch(), deployment.lastEpoch()};
    const auto match =
        QRegularExpression(R"(^(-?\d{1,12})(?:(?:\.\.|-|:)(-?\d{1,12}))?$)").match(qt(line.value("epoch")));
    const Epoch first(match.captured(1).toLongLong());
    const Epoch last = match.captured(2).isEmpty() ? first : Epoch(match.captured(2).toLongLong());
    if (!match.hasMatch() || first < deployment.firstEpoch() || last > deployment.lastEpoch() || last < first)
        line.fail(fmt::format(
            "--epoch should be one of the run's epochs, {0} to {1}, or a range such as {0}..{1}, but is {2}",
            deployment.firstEpoch().number(), deployment.lastEpoch().number(), inQuotes(line.value("epoch"))));
    if ((last - first).count() >= mostFrames)
        line.fail(fmt::format("a range of epochs is limited to {} pictures", mostFrames));
    return {first, last};
}

QSize sizeOf(const CommandLine& line) {
    const auto match =
        QRegularExpression(R"(^(\d{1,5})[xX](\d{1,5})$)").match(line.has("size") ? qt(line.value("size")) : "1200x800");
    const QSize size(match.captured(1).toInt(), match.captured(2).toInt());
    if (size.width() < 300 || size.height() < 200 || size.width() > longestSide || size.height() > longestSide)
        line.fail(fmt::format("--size should be WIDTHxHEIGHT, from 300x200 to {0}x{0}", longestSide));
    return size;
}

HeatChoice heatOf(const CommandLine& line, const Schema& schema) {
    HeatChoice heat{.surface = line.has("surface")};
    if (line.has("last"))
        heat.last = Epochs(line.integer("last", 1, limits::epochs.count(), 1));
    Names names(measureNames.begin(), measureNames.end());
    for (const ColumnIndex index : schema.columnsOfKind(Column::Kind::Sensed))
        names.push_back(schema[index].name);
    heat.sensor = line.has("heat") ? line.value("heat") : "sent";
    const auto found =
        std::ranges::find_if(names, [&](const std::string& name) { return sameName(name, heat.sensor); });
    if (found == names.end())
        line.fail(fmt::format("unknown heatmap {}{}", inQuotes(heat.sensor), suggestion(heat.sensor, names)));
    heat.measure = static_cast<Measure>(std::min<std::ptrdiff_t>(found - names.begin(), raw(Measure::Sensor)));
    return heat;
}

enum class View : std::uint8_t { Network, Timeline, Agenda };

View viewOf(const CommandLine& line) {
    const Names names{"network", "timeline", "agenda"};
    const std::string name = line.has("view") ? line.value("view") : names.front();
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        line.fail(fmt::format("unknown view {}{}", inQuotes(name), suggestion(name, names)));
    const auto view = static_cast<View>(found - names.begin());
    for (const char* option : {"heat", "surface", "critical", "compare", "no-packets", "dark"}) {
        if (view != View::Network && line.has(option))
            line.fail(fmt::format("--{} is only for --view network", option));
    }
    return view;
}

} // namespace

void render(const QStringList& arguments) {
    CommandLine line("render SCENARIO --epoch N -o FILE [options]",
                     "Draws the canvas, the timeline or the agenda as it is at the end of an epoch.");
    line.addScenarioOptions();
    line.addOption({"epoch"}, "The epoch, or FIRST..LAST for numbered pictures. The last by default.", "N");
    line.addOption({"o", "output"}, "A .png, .svg or .pdf file.", "FILE");
    line.addOption({"view"}, "network (the default), timeline or agenda.", "NAME");
    line.addOption({"heat"}, qt(fmt::format("Colour nodes by {}, or a sensor's name.", fmt::join(measureNames, ", "))),
                   "NAME");
    line.addOption({"last"}, "Let the heatmap or the timeline cover this many epochs, not the whole run.", "N");
    line.addOption({"surface"}, "Interpolate the heatmap between the nodes.");
    line.addOption({"critical"}, "Mark single points of failure.");
    line.addOption({"compare"}, "Draw another strategy and the difference beside it.", "STRATEGY");
    line.addOption({"no-packets"}, "Leave out the epoch's traffic.");
    line.addOption({"dark"}, "Use the dark theme.");
    line.addOption({"size"}, "In pixels; 1200x800 by default.", "WxH");
    addPictureOptions(line);
    if (!line.parse(arguments))
        return;

    const std::string output = line.required("o");
    if (line.has("size") && line.has("preset"))
        line.fail("give --size or --preset, not both");
    const View view = viewOf(line);
    const PictureFormat format = pictureFormatOf(line, {.size = sizeOf(line), .dotsPerInch = 96});
    const QSize size = format.size;
    const QFont font = line.has("preset")
                           ? format.font()
                           : sceneFont(std::max(1.0, std::min(size.width() / 950.0, size.height() / 600.0)));
    if (std::max(size.width(), size.height()) * format.scale() > 2 * longestSide)
        line.fail(fmt::format("at this --dpi, a side of the picture would be over {} pixels", 2 * longestSide));
    const auto setup = Loader().setup(line.scenario());
    const auto [first, last] = epochsOf(line, *setup->deployment);
    ViewChoice choice{heatOf(line, setup->deployment->schema()), line.has("critical")};
    const Ground ground(setup);
    ProgressLine progress;
    Player player(setup);
    if (line.has("compare"))
        player.compareWith(underStrategy(*setup, line.value("compare")));
    for (Epoch epoch = first; epoch <= last; epoch = epoch.next()) {
        player.seekEndOf(epoch, progress.of("Simulating"));
        const Epoch start = setup->deployment->firstEpoch();
        choice.timelineFrom = choice.heat.last ? std::max(epoch.next() - *choice.heat.last, start) : start;
        choice.timelineTo = epoch.next();
        const auto snapshot = std::make_shared<const Snapshot>(player.snapshot(choice));
        const std::size_t dot = std::min(output.rfind('.'), output.size());
        const std::size_t digits = std::max<std::size_t>(4, std::to_string(last.number()).size());
        const std::string path = first == last ? output
                                               : fmt::format("{}-{:0{}}{}", output.substr(0, dot), epoch.number(),
                                                             digits, output.substr(dot));
        Figure figure{size, [&](QPainter& painter, bool vector) {
                          Scene{*snapshot,
                                ground,
                                Theme::of(line.has("dark")),
                                QRect({}, size),
                                font,
                                {.packets = !line.has("no-packets")},
                                {},
                                nullptr,
                                vector}
                              .paint(painter);
                      }};
        if (view == View::Timeline) {
            figure = timelineFigure(snapshot, choice.timelineFrom, choice.timelineTo, format);
        } else if (view == View::Agenda) {
            const std::optional<Agenda> agenda = agendaOf(player.history().simulation());
            if (!agenda)
                throw InputError({setup->scenario.path}, "only snee has an agenda, and the query runs under " +
                                                             setup->stages[snapshot->stage].strategyText());
            figure = agendaFigure(*agenda, snapshot, format);
        }
        exportPicture(path, figure.size, format.scale(), figure.draw);
    }
}

void chart(const QStringList& arguments) {
    CommandLine line("chart SCENARIO -o FILE [options]",
                     "Runs each strategy that applies, and charts their transmissions.");
    line.addScenarioOptions();
    line.addOption({"o", "output"}, "A .png, .svg, .pdf or .csv file.", "FILE");
    addPictureOptions(line);
    if (!line.parse(arguments))
        return;
    const std::string output = line.required("o");
    const PictureFormat format = pictureFormatOf(line, {});
    const std::vector<Summary> runs =
        compareStrategies(*Loader().setup(line.scenario()), ProgressLine().of("Simulating"));
    exportChart(output, transmissionChart(runs), format);
    print(savingsText(runs));
}

} // namespace motelens::commands
