#pragma once

#include "net/port.h"

namespace motelens {

/// Data waits, to fill frames: only the last of every `span` epochs has a wave, and so does the query's last.
struct Holding {
    Epochs span{1};
    Epoch from;
    Epoch until;
};

/// When each node sends an epoch's data up the tree.
///
/// Where data is merged, each depth has a slot, the deepest first; on a contended channel a slot has a least length, so
/// a deep tree's wave may last several epochs. Otherwise each node sends at a moment of its own and forwards at once.
class Wave {
public:
    Wave() = default;
    /// `leavesRoom` keeps the start and end of each epoch free for messages from the sink.
    Wave(const MoteConfig& config, std::uint32_t treeDepth, bool slotted, bool leavesRoom, Holding holding = {});

    /// For a tree of unknown depth on the ideal radio: as many levels as an epoch has time for.
    static std::uint32_t mostLevels(const MoteConfig& config);

    bool slotted() const { return slotted_; }

    std::uint32_t treeDepth() const { return treeDepth_; }
    /// Epochs from one wave to the next.
    Epochs span() const { return holding_.span; }
    /// The epoch whose wave takes this one's data.
    Epoch carrier(Epoch epoch) const { return span() == Epochs(1) ? epoch : laterCarrier(epoch); }

    /// `share`, from 0 to 1, is the node's own place within its slot, or within the epoch.
    Time sendTime(Epoch epoch, std::uint32_t depth, double share) const;
    Time start(Epoch epoch) const { return calendar_.startOf(epoch) + lead_; }
    /// When all that was on time has reached the sink.
    Time end(Epoch epoch) const { return calendar_.startOf(carrier(epoch)) + length_; }
    /// When the sink stops waiting for stragglers and turns the epoch's groups into rows.
    Time close(Epoch epoch) const { return calendar_.startOf(carrier(epoch)) + patience_; }
    /// How long data that has missed its slot waits for more to travel with.
    Duration gather() const { return gather_; }
    /// Whole epochs that a wave lasts beyond its own.
    Epochs lag() const { return calendar_.covering(length_) - Epochs(1); }

private:
    Epoch laterCarrier(Epoch epoch) const;

    Calendar calendar_;
    Holding holding_;
    std::uint32_t treeDepth_ = 0;
    bool slotted_ = true;
    Duration lead_{};
    Duration span_{};
    Duration slot_{};
    Duration spread_{};
    Duration length_{};
    Duration patience_{};
    Duration gather_{};
};

} // namespace motelens
