#pragma once

#include "strategies/common/tree_program.h"
#include "strategies/substrate/notice.h"
#include "strategies/substrate/query.h"

namespace motelens::substrate {

/// The sink's part: it passes nodes' notices on to all, and starts a new round once faults have died down.
class Registrar {
public:
    void onRequest(Port& port, TreeProgram& program, const Query& query, const Notice& notice);
    /// `initiating` while a round is under way.
    void onEpoch(Port& port, TreeProgram& program, const Query& query, bool initiating);

    bool hasEnded() const { return ended_; }
    void count(NamedCounts& counts) const;

private:
    /// When each notice of this round was last sent.
    std::map<Bytes, Epoch> published_;
    std::optional<Epoch> lastFault_;
    std::uint64_t rounds_ = 1;
    bool crowded_ = false;
    bool ended_ = false;
};

} // namespace motelens::substrate
