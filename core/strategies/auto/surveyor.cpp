#include "strategies/auto/surveyor.h"

#include "strategies/auto/trunk.h"

#include <fmt/format.h>

namespace motelens::adaptive {

namespace {

constexpr Sketch::Layer trunkLayer{"trunk", 1};

} // namespace

void Surveyor::onStart(Port& port, const TreeProgram& program) {
    if (program.query().opening == Opening::Survey && program.isSink())
        port.setTimer(Timer::Task, SetUpTimetable(port.config()).queryTime());
}

void Surveyor::beginLate(Port& port, TreeProgram& program) {
    const std::uint32_t levels = program.query().wave.treeDepth();
    program.tree().reportLate(port, levels);
    if (program.isSink())
        port.setTimer(Timer::Task, port.now() + (levels + 1) * SetUpTimetable(port.config()).step());
}

void Surveyor::end(Port& port, TreeProgram& program, const Query& query) {
    bytes_ = 0;
    const Orders orders{.trunk = planTrunk(std::exchange(survey_, {}), port.self(), query, port.config())};
    if (!orders.trunk)
        return;
    port.report(event::Decision{
        port.self(), event::Decision::Kind::Notable,
        fmt::format("From the links reported, the sink has found a trunk of {} hops for the sources to share.",
                    orders.trunk->hops())});
    program.publish(port, orders.encode(query.dimensions, port.config()));
}

Bytes Surveyor::report(const Port& port, const Tree& tree, const Query& query) {
    double chance = query.chanceOf(port.constants(), port.config().schema);
    // One more of each keeps a source that has had nothing to send yet on the trunk.
    if (chance > 0 && taken_ > 0)
        chance = (passed_ + 1.0) / (taken_ + 1.0);
    survey_.sites.push_back(siteOf(port, tree, chance));
    bytes_ = 0;
    return std::exchange(survey_, {}).encode(port.config().nodeCount);
}

void Surveyor::onReport(const Port& port, ByteView survey) {
    survey_.append(survey, port.config().nodeCount);
    bytes_ += survey.size();
}

void Surveyor::follow(Port& port, TreeProgram& program, const Fanout& trunk) {
    const auto own = std::ranges::find(trunk.stops, port.self(), &Fanout::Stop::node);
    if (own == trunk.stops.begin() || own == trunk.stops.end())
        return;
    alongTrunk_ = trunk.stops[own->before].node;
    program.tree().setDetour(port, {alongTrunk_, trunk.depthOf(own->before) + 1, program.query().number});
}

void Surveyor::draw(Sketch& sketch, NodeIndex self) const {
    if (alongTrunk_ != noNode)
        sketch.shapes.push_back({&trunkLayer, Sketch::Style::Path, {self, alongTrunk_}});
}

} // namespace motelens::adaptive
