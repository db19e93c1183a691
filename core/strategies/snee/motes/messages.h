#pragma once

#include "strategies/common/task.h"

namespace motelens::snee {

struct CompiledPlan;

/// The query's operators, as they go into a node's program.
struct AgendaQuery final : NodeQuery {
    /// At the sink only.
    std::shared_ptr<const CompiledPlan> compiled;

    std::string describeMessage(MessageKind kind, ByteView message, const Topology& topology) const override;
    Polymorphic<Task> makeTask(const MoteConfig&) const override { return Task(); }
};

inline NodeIndex readNode(ByteReader& in) {
    return NodeIndex{static_cast<std::uint32_t>(in.count())};
}
void writeNodes(ByteWriter& out, const std::vector<NodeIndex>& nodes);
std::vector<NodeIndex> readNodes(ByteReader& in);

/// A message of the kind Image. Programs follow a route that the sink gives, each hop whole before the next.
struct Parcel {
    enum class Type : std::uint8_t {
        /// Machine code, which only takes up room.
        Code,
        /// The role, which comes after the code.
        Role,
        /// On its way back to the sink, because the hop to `route[blocked]` failed.
        Undelivered
    };

    Type type = Type::Code;
    /// From the sink to the node that the program is for.
    std::vector<NodeIndex> route;
    /// The members of a logical node have the same program, so it travels once and is copied to these at the last hop.
    std::vector<NodeIndex> alsoFor;
    std::size_t blocked = 0;
    std::size_t codeBytes = 0;
    Bytes role;

    Bytes encode() const;
    static Parcel decode(ByteView message);
};

/// A message of the kind Activation.
struct Signal {
    enum class Type : std::uint8_t {
        /// To a child whose slot was empty. The link's acknowledgement is its answer.
        Probe,
        Activate,
        /// To the children of a node that has been woken.
        Redirect,
        /// To a node that another has replaced.
        StandDown,
        /// These go up to the sink.
        Down,
        Woken,
        Unprogrammed
    };

    Type type = Type::Probe;
    /// When the sender became active. Of two that claim to be a node's parent, the later is right.
    Time term;
    /// That of the sender's role. A node that was down while a new plan was sent out still has an old one.
    std::uint32_t serial = 0;
    /// Whom news for the sink is about.
    NodeIndex subject = noNode;

    bool isNews() const { return type >= Type::Down; }
    Bytes encode() const;
    static Signal decode(ByteView message);
};

} // namespace motelens::snee
