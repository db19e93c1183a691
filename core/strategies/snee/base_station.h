#pragma once

#include "strategies/snee/compiler/compiler.h"
#include "strategies/snee/motes/mote_program.h"

#include <set>

namespace motelens::snee {

/// A query as the base station knows it.
struct Assignment {
    Epoch from;
    /// Not for the last.
    std::optional<Epoch> until;
    std::shared_ptr<const AgendaQuery> query;
    bool closesEpochs = false;
};

/// The sink's program under SNEE. It sends each plan out ahead of its time, and hands what arrives to the answer.
class BaseStation final : public MoteProgram {
public:
    /// In order. No query runs in the epochs between them.
    explicit BaseStation(std::vector<Assignment> assignments);

    void onBoot(Port& port) override;
    void onEpoch(Port& port) override;
    void onTimer(Port& port, Timer timer) override;
    void onSkip(Epochs skipped) override;

    ProgramStatus status() const override;
    NamedCounts counts() const override;
    void draw(Sketch& sketch, NodeIndex self) const override;

    /// The plan in force, and its layout now; null while no query runs.
    const CompiledPlan* plan() const { return running_ ? running_->assignment->query->compiled.get() : nullptr; }
    const Layout* layout() const { return running_ ? &running_->reign().layout : nullptr; }
    Epoch layoutSince() const { return running_->from; }

private:
    /// A layout that has been sent out.
    struct Edition {
        const Assignment* assignment;
        std::shared_ptr<const Succession> succession;
        std::size_t index = 0;
        Epoch from;
        std::uint32_t serial = 0;
        /// Epochs of it that a run to the network's death has counted without simulating.
        Epochs skipped;

        const Reign& reign() const { return succession->reigns[index]; }
        const Problem& problem() const { return assignment->query->compiled->problem; }
    };

    void onReading(Port& port, RowView reading, Sides sides) override;
    void onData(Port& port, const Incoming& message) override;
    void onNews(Port& port, const Signal& news) override;
    void onUndelivered(Port& port, const Parcel& parcel) override;

    void publish(Port& port, Edition edition);
    void sendPrograms(Port& port, const std::set<NodeIndex>& nodes);
    void planAhead(Port& port);
    std::optional<Epochs> untilNextReign() const;
    bool usesFailedNodes(const Layout& layout, bool evenAsSpares) const;
    void planAfresh(Port& port);
    Epoch nextStart(const Layout& layout) const;

    std::shared_ptr<const std::vector<Assignment>> assignments_;
    std::size_t assignmentsSent_ = 0;
    std::optional<Edition> running_;
    /// Sent out, and yet to start.
    std::vector<Edition> coming_;
    std::optional<Edition> latest_;
    Epoch epoch_;
    /// Nodes that hold a program for the latest query, or may.
    std::set<NodeIndex> programmed_;
    /// Nodes that did not answer.
    std::set<NodeIndex> down_;
    bool newsOfFailure_ = false;
    std::set<NodeIndex> undelivered_;
    Epoch resendAt_;
    Epochs resendPause_{1};
    std::vector<Epoch> open_;
    std::uint64_t activations_ = 0;
    std::uint64_t replans_ = 0;
};

} // namespace motelens::snee
