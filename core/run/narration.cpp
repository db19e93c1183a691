#include "run/narration.h"

#include "run/packet.h"
#include "run/summary.h"

#include <fmt/format.h>

namespace motelens {
namespace {

constexpr std::size_t mostNotable = 3;

std::string capitalised(std::string text) {
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z')
        text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

struct Describer {
    const Setup& setup;
    Time time;

    std::string name(NodeIndex node) const { return setup.topology().nameOf(node); }
    std::string subject(NodeIndex node) const { return capitalised(name(node)); }

    std::string operator()(const event::EpochBegan& began) const {
        return began.draining ? "No more readings are taken; what is under way is delivered."
                              : "Each node reads its sensors.";
    }
    std::string operator()(const event::PhaseBegan& phase) const { return phase.text; }
    std::string operator()(const event::Decision& decision) const { return decision.text; }
    std::string operator()(const event::AckSent&) const { return {}; }
    std::string operator()(const event::WindowChanged&) const { return {}; }

    std::string operator()(const event::FrameSent& frame) const {
        const std::string again = frame.attempt > 1 ? fmt::format(", for attempt {}", frame.attempt) : "";
        if (frame.envelope.to == everyone)
            return fmt::format("{} broadcasts {}.", subject(frame.from), cargoOf(frame, time, setup));
        if (isStrategys(frame.envelope.kind))
            return fmt::format("{} sends {} to {}{}.", subject(frame.from), cargoOf(frame, time, setup),
                               name(frame.envelope.to), again);
        return fmt::format("{} sends {} to its {}, {}{}.", subject(frame.from), cargoOf(frame, time, setup),
                           frame.envelope.kind == MessageKind::CatchUp ? "child" : "parent", name(frame.envelope.to),
                           again);
    }

    std::string operator()(const event::FrameMissed& miss) const {
        constexpr std::array reasons{"noise destroys it", "it collides with another", "it is sending itself",
                                     "it is down", "the link does not work"};
        return fmt::format("{} misses {} from {}: {}.", subject(miss.to), miss.ack ? "the acknowledgement" : "a frame",
                           name(miss.from), reasons.at(raw(miss.cause)));
    }

    std::string operator()(const event::Dropped& drop) const {
        return fmt::format("{} drops {}: {}.", subject(drop.node),
                           drop.message.empty()
                               ? counted(drop.count, "reading")
                               : fmt::format("a message ({})", messageKindNames.at(raw(drop.envelope.kind))),
                           dropReason(drop.cause));
    }

    std::string operator()(const event::ParentChanged& change) const {
        if (change.after == noNode)
            return fmt::format("{} has lost its parent, {}, and asks its neighbours for another.", subject(change.node),
                               name(change.before));
        return fmt::format("{} takes {} as its parent{}, at depth {}.", subject(change.node), name(change.after),
                           change.before == noNode ? "" : " in place of " + name(change.before), change.depth);
    }

    std::string operator()(const event::PowerChanged& power) const {
        return subject(power.node) + (power.alive          ? " starts again."
                                      : power.batteryEmpty ? " dies: its battery is empty."
                                                           : " fails.");
    }

    std::string operator()(const event::LinkChanged& link) const {
        return fmt::format("The link between {} and {} {}.", name(link.a), name(link.b),
                           link.cut ? "is cut" : "works again");
    }

    std::string operator()(const event::Delivered& delivered) const {
        if (delivered.origin == noNode)
            return fmt::format("The sink closes epoch {}, which gives {}.", delivered.epoch.number(),
                               counted(delivered.rows, "row"));
        return fmt::format("The sink has the reading of {} from epoch {}{}.", name(delivered.origin),
                           delivered.epoch.number(),
                           delivered.repeat     ? " already, and ignores the copy"
                           : delivered.rows > 0 ? ", which gives " + counted(delivered.rows, "row")
                                                : "");
    }
};

/// Higher for what a viewer would most want to be told.
int importance(const Event& event) {
    if (const auto* decision = event.as<event::Decision>())
        return decision->kind == event::Decision::Kind::Reading ? 3
               : decision->kind == event::Decision::Kind::Step || decision->kind == event::Decision::Kind::Congestion
                   ? 4
               : decision->kind == event::Decision::Kind::Trigger ? 0
                                                                  : 8;
    if (event.as<event::PowerChanged>() || event.as<event::LinkChanged>())
        return 9;
    if (event.as<event::ParentChanged>())
        return event.time < Time() ? 4 : 7;
    if (event.as<event::Dropped>())
        return 6;
    if (const auto* delivered = event.as<event::Delivered>())
        return delivered->rows > 0 ? 5 : 1;
    if (event.as<event::FrameMissed>())
        return 4;
    return event.as<event::FrameSent>() ? 3 : isWorthAStep(event) ? 2 : 0;
}

using Lines = std::span<const EpochScript::Line>;

std::string narrateStep(Lines lines, const Setup& setup) {
    const auto rank = [](const EpochScript::Line& line) { return importance(line.event); };
    const auto main = std::ranges::max_element(lines, {}, rank);
    const auto alike = std::ranges::count(lines, rank(*main), rank);
    return describe(main->event, setup) + (alike > 1 ? fmt::format(" ({} more like it.)", alike - 1) : "");
}

std::string narrateStretch(Lines lines, const Setup& setup) {
    Names sentences;
    std::uint64_t notable = 0, chosen = 0, frames = 0, heartbeats = 0, missed = 0, rows = 0;
    for (const auto& [step, event] : lines) {
        if (importance(event) >= 7 && ++notable <= mostNotable)
            sentences.push_back(describe(event, setup));
        if (const auto* frame = event.as<event::FrameSent>())
            ++(frame->envelope.traffic == Traffic::Control ? heartbeats : frames);
        if (const auto* decision = event.as<event::Decision>())
            chosen += decision->kind == event::Decision::Kind::Reading ? 1 : 0;
        missed += incidentOf(event) == Incident::Miss ? 1 : 0;
        rows += event.as<event::Delivered>() ? event.as<event::Delivered>()->rows : 0;
    }
    if (notable > mostNotable)
        sentences.push_back(fmt::format("({} more.)", notable - mostNotable));
    Names figures;
    for (const auto& [count, noun, verb] : {std::tuple(chosen, "reading", "chosen"),
                                            {frames, "frame", "sent"},
                                            {heartbeats, "control frame", "sent"},
                                            {missed, "reception", "missed"},
                                            {rows, "row", "delivered"}}) {
        if (count > 0)
            figures.push_back(counted(count, noun) + ' ' + verb);
    }
    sentences.push_back(figures.empty() ? "Nothing needs to be sent." : fmt::format("{}.", fmt::join(figures, ", ")));
    return fmt::format("{}", fmt::join(sentences, " "));
}

} // namespace

std::string_view dropReason(DropCause cause) {
    constexpr std::array<std::string_view, dropCauseNames.size()> reasons{
        "no acknowledgement came",
        "the channel stayed busy",
        "its queue is full",
        "the node failed",
        "it came too late to be of use",
        "the query that wants them came after they had left the Reading table",
        "the node has no parent"};
    return reasons.at(raw(cause));
}

std::string describe(const Event& event, const Setup& setup) {
    return std::visit(Describer{setup, event.time}, event.what);
}

bool isWorthAStep(const Event& event) {
    return !event.as<event::AckSent>() && !event.as<event::WindowChanged>();
}

std::string cargoOf(const event::FrameSent& frame, Time time, const Setup& setup) {
    const std::size_t records = originsIn(frame.envelope, frame.message, setup.calendar().epochAt(time), setup).size();
    const std::size_t fragments = frame::fragmentOf(frame.message, setup.firmware->config->payload, 0).count;
    const std::string part = fragments > 1 ? fmt::format("part {} of {} of ", frame.fragment + 1, fragments) : "";
    if (isStrategys(frame.envelope.kind))
        return part + setup.stages.at(frame.envelope.query)
                          .network.query->describeMessage(frame.envelope.kind, frame.message, setup.topology());
    const Opening opening = setup.stages.front().network.query->opening;
    switch (frame.envelope.kind) {
    case MessageKind::Beacon:
        if (!Beacon::decode(frame.message).bulletin.empty())
            return part + "a beacon with the query";
        return part + (frame.envelope.to == everyone ? "a beacon" : "a heartbeat");
    case MessageKind::Report:
        return part + (opening == Opening::TreeFirst ? "the depth of its subtree" : "its subtree's links");
    case MessageKind::Bulletin:
        return part + (time >= Time()               ? "the sink's latest query"
                       : opening == Opening::Survey ? "the trunk"
                                                    : "the query");
    case MessageKind::CatchUp:
        return part + "the queries that it missed";
    default:
        return part + counted(records, frame.envelope.kind == MessageKind::Partials ? "partial aggregate" : "tuple");
    }
}

std::string epochName(Epoch epoch, const Setup& setup) {
    if (epoch < setup.deployment->firstEpoch())
        return "Set-up";
    return epoch > setup.deployment->lastEpoch() ? "After the last epoch" : fmt::format("Epoch {}", epoch.number());
}

std::string narrate(const EpochScript& script, std::size_t first, std::size_t last, const Setup& setup) {
    const std::string epoch = epochName(script.epoch, setup);
    const Lines lines = Lines(script.lines).subspan(first, last - first);
    if (lines.empty())
        return epoch + (script.epoch < setup.calendar().first ? ": the motes are about to be switched on." : ".");
    const auto phaseAfter = [&](std::size_t line) {
        return std::ranges::lower_bound(script.phases, line, {}, &std::pair<std::size_t, std::string>::first);
    };
    const auto& [phaseLine, phaseName] = *(phaseAfter(last) - 1);
    const std::string lead = fmt::format("{}, {}: ", epoch, lowered(phaseName));
    const auto phases = phaseAfter(last) - phaseAfter(first);
    if (lines.front().step == lines.back().step && (phases == 0 || lines.size() == 1))
        return lead + narrateStep(lines, setup);
    const std::string cutShort = script.cutShort ? " Only the epoch's first frames are counted here." : "";
    if (phases > 1 && script.epoch < setup.calendar().first)
        return epoch + ": the nodes have built a tree, and the query has come down it. " +
               narrateStretch(lines, setup) + cutShort;
    if (phases > 1)
        return epoch + ": " + narrateStretch(lines, setup) + cutShort;
    return lead + describe(script.lines[phaseLine].event, setup) + ' ' + narrateStretch(lines, setup) + cutShort;
}

} // namespace motelens
