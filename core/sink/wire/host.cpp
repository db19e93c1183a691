#include "sink/wire/host.h"

#include "model/input_limits.h"
#include "routing/tree.h"
#include "run/summary.h"

#include <fmt/format.h>

#include <utility>

namespace motelens::sink::wire {
namespace {

constexpr std::array<std::string_view, 7> signalNames{"description", "describe",    "start", "tick",
                                                      "ready",       "own reading", "end"};
/// Ticks may be lost, but a time further ahead than this is not believed.
constexpr int mostEpochsSkipped = 16;
constexpr std::size_t mostWaiting = 1 << 20;

} // namespace

std::string Host::take(const ActiveMessage& packet) {
    try {
        auto message = joiner_.take(packet);
        if (!message)
            return "Motelens: part of a message";
        std::string text =
            fmt::format("Motelens: {} from node {}, {}",
                        message->signal ? signalNames.at(raw(*message->signal) - raw(Signal::Description))
                                        : messageKindNames.at(raw(message->envelope.kind)),
                        raw(message->from), counted(message->body.size(), "byte"));
        if (message->signal && message->signal != Signal::Reading)
            obey(*message);
        else if (ticked_ && inbox_.size() < mostWaiting)
            inbox_.push_back(std::move(*message));
        return text;
    } catch (const MalformedMessage&) {
        return "Motelens: malformed, or of another version";
    }
}

void Host::obey(const Message& message) {
    ByteReader in(message.body);
    if (ended_)
        return;
    if (message.signal == Signal::Description) {
        if (!description_ || ticked_)
            begin(Description::decode(message.body));
        signal(Signal::Start);
    } else if (!description_) {
        signal(Signal::Describe);
    } else if (message.signal == Signal::Tick) {
        tick(readTime(in));
    } else {
        ended_ = message.signal == Signal::End;
    }
}

void Host::begin(Description description) {
    const std::string& text = query_.empty() ? description.query : query_;
    Schema schema = description.config->schema;
    schema.period = description.config->calendar.period;
    std::vector<Stage> stages{{description.config->calendar.first,
                               description.config->calendar.first + description.epochs - Epochs(1), text,
                               compile(text, schema)}};
    const auto firmware =
        install({.query = {text, "tpsj"}, .tpsj = description.tpsj}, description.config, description.memory, stages);
    stages_ = std::move(stages);
    description_ = std::move(description);
    config_ = description_->config.get();
    observer_ = outlets_.observer;
    self_ = description_->topology.sink;
    now_ = Time(-firmware->setUpTime);
    epoch_ = config().calendar.first.previous();
    sensing_ = true;
    program_ = firmware->sink;
    timers_ = {};
    inbox_.clear();
    ownReading_.clear();
    arrived_.clear();
    ticked_ = false;
    answer_.emplace(stage().plan, false).streamTo([this](RowView row) { outlets_.answer.row(clock(), row); });
    if (const auto lifetime = stage().plan->lifetime())
        answer_->stopAfter(stage().from + *lifetime - Epochs(1));
    outlets_.answer.begin(stage().plan);
}

EpochPoint Host::clock() const {
    return config().calendar.pointAt(std::max(now_, Time()));
}

Time Host::nextTime() const {
    return std::min(timers_.nextTime(), config().calendar.startOf(epoch_.next()));
}

void Host::tick(Time time) {
    const Duration period = config().calendar.period;
    if (time < now_ || time > nextTime() + mostEpochsSkipped * period ||
        Seconds(time.time_since_epoch()) > 2 * limits::runLength)
        return;
    if (!std::exchange(ticked_, true))
        program_->onBoot(*this);
    // A tuple names its epoch by the low bits alone, so epochs whose ticks were lost must begin before it is read.
    while (nextTime() < time)
        step();
    now_ = time;
    for (const Message& message : std::exchange(inbox_, {})) {
        try {
            hand(message);
        } catch (const MalformedMessage&) {
            countDrop(DropCause::TooOld, message.envelope, {}, 1);
        }
    }
    while (nextTime() == time)
        step();
    const ProgramStatus status = program_->status();
    signal(Signal::Ready, Ready{time, nextTime(), status.version, status.pending, status.roundTrip}.encode());
}

void Host::step() {
    now_ = nextTime();
    if (now_ < config().calendar.startOf(epoch_.next()))
        return program_->onTimer(*this, timers_.pop().timer);
    epoch_ = epoch_.next();
    sensing_ = epoch_ <= stage().to;
    const Epoch oldest = epoch_ - limits::heldAge - limits::window;
    arrived_.erase(arrived_.begin(), arrived_.lower_bound({oldest, NodeId()}));
    answer_->expectNothingBefore(oldest);
    program_->onEpoch(*this);
}

void Host::hand(const Message& message) {
    if (message.signal == Signal::Reading) {
        ByteReader in(message.body);
        std::vector<Value> reading(config().schema.columns.size(), null);
        description_->readingFormat().read(in, epoch_.next(), reading);
        ownReading_ = std::move(reading);
        return;
    }
    Envelope envelope = message.envelope;
    const auto from = description_->topology.nodes.find(message.from);
    const bool isData =
        envelope.kind == (stage().network.query->partials ? MessageKind::Partials : MessageKind::Tuples);
    if (!from || envelope.query != 0 ||
        (isData ? now_ <= Time() : envelope.kind != MessageKind::Beacon && envelope.kind != MessageKind::Report))
        return;
    envelope.to = message.to ? description_->topology.nodes.find(*message.to).value_or(everyone) : everyone;
    if (isData && envelope.to != self_)
        return;
    if (envelope.to == self_)
        children_.insert(message.from);
    program_->onMessage(*this, {*from, envelope, message.body});
}

void Host::post(const Message& message) {
    for (Bytes& packet : cutter_.cut(message))
        outlets_.send(std::move(packet));
}

void Host::signal(Signal signal, Bytes body) {
    post({description_ ? description_->topology.nodes.ids[self_] : NodeId(), {}, signal, {}, std::move(body)});
}

RowView Host::sense() {
    return !ownReading_.empty() && epochOf(ownReading_) == epoch_ ? ownReading_ : RowView();
}

bool Host::send(const Envelope& envelope, ByteView payload) {
    const PerNode<NodeId>& ids = description_->topology.nodes.ids;
    post({ids[self_],
          envelope.to == everyone ? std::nullopt : std::optional(ids[envelope.to]),
          {},
          envelope,
          {payload.begin(), payload.end()}});
    return true;
}

const std::any& Host::decoded(ByteView bytes, std::any (*decode)(ByteView, const MoteConfig&)) {
    return decoded_ = decode(bytes, config());
}

void Host::deliver(RowView reading, Sides sides) {
    const auto node = asNode(reading[raw(column::id)]);
    if (!node || !description_->topology.nodes.find(*node) || !arrived_.emplace(epochOf(reading), *node).second)
        return;
    const NodeId sink = description_->topology.nodes.ids[self_];
    Report report{"Motelens", {{"id", reading[raw(column::id)]}}};
    for (const ColumnIndex index : stage().network.query->tuples.columns()) {
        const Column& column = config().schema[index];
        if (const std::string name = fieldName(column.name); column.kind == Column::Kind::Sensed && !name.empty())
            report.fields.push_back({name, reading[raw(index)]});
    }
    report.fields.push_back({"parent", *node == sink || children_.contains(*node) ? raw(sink) : null});
    outlets_.reading(epochOf(reading), report);
    answer_->add(reading, sides, clock());
}

void Host::countDrop(DropCause cause, const Envelope& envelope, ByteView, std::uint64_t count) {
    report(event::Dropped{self_, cause, envelope, count});
}

} // namespace motelens::sink::wire
