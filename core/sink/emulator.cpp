#include "sink/emulator.h"

#include "run/simulation.h"
#include "sink/decoder.h"
#include "sink/pseudo_terminal.h"
#include "sink/wire/keeper.h"

#include <fmt/format.h>

namespace motelens::sink {
namespace {

/// A collection network whose root passes every reading on as it arrives.
class MVizRoot final : public Emulator, private Recipient {
public:
    MVizRoot(const Setup& setup, double speed)
        : column_(sensorOf(setup)), simulation_(collecting(setup, column_)), interval_(setup.scenario.period / speed) {
        ticker_.setTimerType(Qt::PreciseTimer);
        ticker_.setSingleShot(true);
        ticker_.callOnTimeout([this] { advance(); });
        ticker_.start(0);
    }

    const std::string& path() const override { return line_.path(); }

private:
    static ColumnIndex sensorOf(const Setup& setup) {
        const Schema& schema = setup.deployment->schema();
        const std::vector<ColumnIndex> sensed = schema.columnsOfKind(Column::Kind::Sensed);
        return sendsTemperature(schema) ? *schema.find("temperature") : sensed.empty() ? column::id : sensed.front();
    }

    static std::shared_ptr<const Setup> collecting(const Setup& setup, ColumnIndex column) {
        Scenario scenario = withOneQuery(setup.scenario);
        scenario.query = {fmt::format("SELECT \"{}\" FROM sensors", setup.deployment->schema()[column].name),
                          "centralized"};
        return prepare(std::move(scenario), setup.deployment);
    }

    void advance() {
        constexpr std::chrono::milliseconds look{50};
        const auto now = std::chrono::steady_clock::now();
        if (!line_.isAttended()) {
            due_ = now + look;
        } else if (line_.isDrained()) {
            simulation_.runEpoch(*this);
            due_ += simulation_.world().epoch() < simulation_.setup().calendar().first
                        ? Duration()
                        : std::chrono::round<Duration>(interval_);
        }
        if (!simulation_.finished())
            ticker_.start(
                std::max(std::chrono::ceil<std::chrono::milliseconds>(due_ - now), std::chrono::milliseconds(1)));
    }

    void deliver(Time, RowView reading, Sides) override {
        const Setup& setup = simulation_.setup();
        const Nodes& nodes = setup.topology().nodes;
        const Program* program = simulation_.world().program(nodes.find(nodeOf(reading)).value());
        const ProgramStatus status = program ? program->status() : ProgramStatus();
        const bool isRoot = nodeOf(reading) == nodes.ids[setup.topology().sink];
        // MViz has no way to say "no parent", and only a root names itself.
        NodeId& parent = parents_.try_emplace(nodeOf(reading), nodes.ids[setup.topology().sink]).first->second;
        parent = isRoot || status.parent == noNode ? parent : nodes.ids[status.parent];
        Value value = reading[raw(column_)];
        if (sendsTemperature(setup.deployment->schema()))
            value = 100 * (value - sensorProfile(thermometer).convert(0));
        const MVizSample sample{interval_,
                                nodeOf(reading),
                                (epochOf(reading) - setup.calendar().first).count(),
                                value,
                                10 * status.depth.value_or(0),
                                parent};
        line_.write(encodeFrame({FrameKind::Packet, 0, sample.packet()}));
    }

    using Recipient::deliver;

    ColumnIndex column_;
    Simulation simulation_;
    Seconds interval_;
    std::map<NodeId, NodeId> parents_;
    std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now();
    PseudoTerminal line_{[](ByteView) {}};
    QTimer ticker_;
};

} // namespace

std::unique_ptr<Emulator> Emulator::make(const Setup& setup, Speech speech, std::optional<double> speed) {
    if (const NodeId highest = setup.topology().nodes.ids.back(); highest > wire::Description::highestId)
        setup.scenario.reject("topology", fmt::format("node {} has no TinyOS address: ids go up to {}", raw(highest),
                                                      raw(wire::Description::highestId)));
    if (speech == Speech::MViz)
        return std::make_unique<MVizRoot>(setup, speed.value_or(1));
    return std::make_unique<wire::Keeper>(setup, speed);
}

} // namespace motelens::sink
