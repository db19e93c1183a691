#pragma once

#include "strategies/common/tree_program.h"

namespace motelens {

/// The readings that a node joins: its own, and those that it has been sent. Each that is part of a row goes to the
/// sink, once.
class JoinWindow {
public:
    struct Context {
        Port& port;
        TreeProgram& program;
        TimeWindow window;
        /// A pair must pass both.
        std::array<const Expr*, 2> tests;
        /// How long a reading is kept.
        Epochs retention;
        /// Whether the readings that it is sent pair with each other, and not only with its own.
        bool joinsReceived;
    };

    /// `isSent` if it has gone to the sink already. Unless `joinsInPlace`, it is not paired with the node's others.
    void addOwn(const Context& context, RowView reading, Sides sides, bool isSent, bool joinsInPlace);
    void addReceived(const Context& context, RowView reading, Sides sides, bool isSent);
    /// Sends the node's own readings of those sides that have not gone yet.
    void ship(const Context& context, Sides sides);
    void expire(const Context& context);

    std::size_t size() const { return own_.kept.size() + received_.kept.size(); }
    StateTable describe() const;

private:
    struct Kept {
        Epoch epoch;
        Sides sides;
        bool isSent;
    };

    /// In order of arrival.
    struct Store {
        std::vector<Kept> kept;
        std::vector<Value> rows;

        void add(RowView reading, const Kept& facts);
        void forgetBefore(Epoch epoch);
        RowView rowOf(const Kept& facts) const;
    };

    static void add(const Context& context, Store& into, Store& across, RowView reading, const Kept& given,
                    bool joinsWithin);
    /// Whether the reading has a partner there.
    static bool probe(const Context& context, Store& store, RowView reading, const Kept& facts);

    Store own_;
    Store received_;
};

} // namespace motelens
