#include "sink/wire/keeper.h"

namespace motelens::sink::wire {
namespace {

constexpr std::chrono::milliseconds repeatInterval{500};
constexpr std::chrono::milliseconds lookInterval{50};

} // namespace

class Keeper::Bridge final : public Program {
public:
    explicit Bridge(Keeper& keeper) : keeper_(&keeper) {}

    void onBoot(Port& port) override { port.setTimer(Timer::Wave, port.now()); }

    void onEpoch(Port& port) override {
        if (const RowView reading = port.sense(); !reading.empty()) {
            Bytes bytes;
            ByteWriter out(bytes);
            keeper_->description_.readingFormat().write(out, reading, {});
            keeper_->signal(Signal::Reading, std::move(bytes));
        }
    }

    /// The first timer stops the run for a tick. The second, at the same instant, carries out the host's answer.
    void onTimer(Port& port, Timer timer) override {
        if (timer == Timer::Wave) {
            keeper_->state_ = State::Ticked;
            keeper_->forwarded_ = 0;
            return port.setTimer(Timer::Task, port.now());
        }
        for (Message& message : std::exchange(keeper_->inbox_, {})) {
            message.envelope.to = message.to ? nodes().find(*message.to).value_or(everyone) : everyone;
            message.envelope.persistent = true;
            port.send(message.envelope, message.body);
        }
        port.setTimer(Timer::Wave, keeper_->ready_.next);
    }

    void onMessage(Port&, const Incoming& message) override {
        const NodeIndex to = message.envelope.to;
        keeper_->forwarded_ += message.envelope.kind == MessageKind::Beacon ? 0 : 1;
        keeper_->post({nodes().ids[message.from],
                       to == everyone ? std::nullopt : std::optional(nodes().ids[to]),
                       {},
                       message.envelope,
                       {message.payload.begin(), message.payload.end()}});
    }

    ProgramStatus status() const override {
        const Ready& ready = keeper_->ready_;
        return {noNode, 0, ready.version, ready.pending + keeper_->forwarded_, ready.roundTrip};
    }

    void onReturned(Port&, const Returned&) override {}
    void onQueueFree(Port&) override {}
    void onFailure(Port&) const override {}
    std::vector<StateTable> tables(const MoteConfig&, const PerNode<NodeId>&, Epoch) const override { return {}; }
    NamedCounts counts() const override { return {}; }

private:
    const Nodes& nodes() const { return keeper_->description_.topology.nodes; }

    Keeper* keeper_;
};

Keeper::Keeper(const Setup& setup, std::optional<double> speed)
    : description_(Description::of(setup)), speed_(speed),
      decoder_(Protocol::FramesOrLines, {},
               {.packet = [this](ByteView packet) { take(packet); },
                .reply = [this](ByteView bytes) { line_.write(bytes); }}),
      line_([this](ByteView bytes) { decoder_.feed(bytes); }) {
    auto firmware = std::make_shared<Firmware>(*setup.firmware);
    firmware->sink = Bridge(*this);
    // The host may ask for any attribute, so all are read.
    auto bridged = std::make_shared<Setup>(setup);
    bridged->stages = {{.plan = compile("SELECT * FROM sensors", setup.deployment->schema())}};
    bridged->firmware = firmware;
    setup_ = bridged;

    pace_.setSingleShot(true);
    pace_.setTimerType(Qt::PreciseTimer);
    pace_.callOnTimeout([this] { run(); });
    repeat_.callOnTimeout([this] {
        if (line_.isDrained())
            announce();
    });
    repeat_.start(lookInterval);
}

void Keeper::post(const Message& message) {
    for (const Bytes& packet : cutter_.cut(message))
        line_.write(encodeFrame({FrameKind::Packet, 0, packet}));
}

void Keeper::signal(Signal signal, Bytes body) {
    post({description_.topology.nodes.ids[description_.topology.sink], {}, signal, {}, std::move(body)});
}

void Keeper::announce() {
    if (!line_.isAttended())
        return repeat_.start(lookInterval);
    repeat_.start(repeatInterval);
    if (state_ == State::Describing) {
        signal(Signal::Description, description_.encode());
    } else if (state_ == State::Ended) {
        signal(Signal::End);
    } else if (state_ == State::Ticked) {
        Bytes time;
        ByteWriter out(time);
        writeTime(out, simulation_->world().now());
        signal(Signal::Tick, std::move(time));
    }
}

void Keeper::take(ByteView packet) {
    const auto active = ActiveMessage::in(packet);
    try {
        auto message = active && isOurs(*active) ? joiner_.take(*active) : std::nullopt;
        if (!message)
            return;
        if (!message->signal) {
            inbox_.push_back(std::move(*message));
        } else if (message->signal == Signal::Describe) {
            state_ = State::Describing;
            announce();
        } else if (message->signal == Signal::Start && state_ == State::Describing) {
            start();
        } else if (message->signal == Signal::Ready && state_ == State::Ticked) {
            const Ready ready = Ready::decode(message->body);
            if (ready.done != simulation_->world().now() || ready.next <= ready.done)
                return;
            ready_ = ready;
            state_ = State::Running;
            const Seconds due = speed_ ? Seconds(std::max(ready.next, Time()).time_since_epoch()) / *speed_ : Seconds();
            pace_.start(std::chrono::ceil<std::chrono::milliseconds>(
                std::max<Seconds>(due - (std::chrono::steady_clock::now() - started_), Seconds())));
        }
    } catch (const MalformedMessage&) {
        // A mote would ignore it too.
    }
}

void Keeper::start() {
    simulation_.emplace(setup_);
    inbox_.clear();
    ready_ = {};
    started_ = std::chrono::steady_clock::now();
    state_ = State::Running;
    pace_.start(0);
}

void Keeper::run() {
    try {
        for (Recipient nobody; state_ == State::Running;) {
            simulation_->step(nobody);
            state_ = simulation_->finished() ? State::Ended : state_;
        }
    } catch (const std::exception&) {
        // The host sent a query that the nodes cannot read. Real motes would restart.
        state_ = State::Describing;
    }
    announce();
}

} // namespace motelens::sink::wire
