#pragma once

#include "strategies/auto/query.h"
#include "strategies/auto/survey.h"
#include "strategies/common/tree_program.h"

namespace motelens::adaptive {

/// A node's part in planning a trunk, and in following it.
class Surveyor {
public:
    /// The sink's task timer goes off when a survey is over.
    static void onStart(Port& port, const TreeProgram& program);
    static void beginLate(Port& port, TreeProgram& program);
    /// At the sink.
    void end(Port& port, TreeProgram& program, const Query& query);

    void noteReading(bool passes) {
        ++taken_;
        passed_ += passes ? 1 : 0;
    }
    Bytes report(const Port& port, const Tree& tree, const Query& query);
    void onReport(const Port& port, ByteView survey);
    void follow(Port& port, TreeProgram& program, const Fanout& trunk);

    std::size_t memory() const { return bytes_; }
    void draw(Sketch& sketch, NodeIndex self) const;

private:
    /// Of its subtree, until it reports.
    Survey survey_;
    /// A mote keeps it as it came.
    std::size_t bytes_ = 0;
    NodeIndex alongTrunk_ = noNode;
    std::uint32_t taken_ = 0;
    std::uint32_t passed_ = 0;
};

} // namespace motelens::adaptive
