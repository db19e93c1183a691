#pragma once

#include "run/simulation.h"
#include "sink/decoder.h"
#include "sink/emulator.h"
#include "sink/pseudo_terminal.h"
#include "sink/wire/description.h"
#include "sink/wire/message.h"

namespace motelens::sink::wire {

/// Plays a BaseStation, the keeper beside it, and the network behind them. The network's time stands still from each
/// tick until the host has answered, so a run does not depend on how quick either program is.
class Keeper final : public Emulator {
public:
    Keeper(const Setup& setup, std::optional<double> speed);

    const std::string& path() const override { return line_.path(); }

private:
    /// Stands in the simulation where the sink program would.
    class Bridge;

    enum class State : std::uint8_t { Describing, Running, Ticked, Ended };

    void take(ByteView packet);
    void start();
    void run();
    /// Says where it stands. It does so again twice a second, since nothing that a mote sends is acknowledged.
    void announce();
    void post(const Message& message);
    void signal(Signal signal, Bytes body = {});

    Description description_;
    std::shared_ptr<const Setup> setup_;
    std::optional<double> speed_;
    std::optional<Simulation> simulation_;
    State state_ = State::Describing;
    Ready ready_;
    /// What the host has sent since the last tick, and how much it has been sent.
    std::vector<Message> inbox_;
    std::size_t forwarded_ = 0;
    std::chrono::steady_clock::time_point started_;
    Cutter cutter_;
    Joiner joiner_;
    Decoder decoder_;
    PseudoTerminal line_;
    QTimer pace_;
    QTimer repeat_;
};

} // namespace motelens::sink::wire
