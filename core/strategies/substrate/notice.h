#pragma once

#include "model/units.h"
#include "routing/path.h"

namespace motelens::substrate {

/// What the sink tells every node, and what nodes ask it to.
struct Notice {
    enum class Kind : std::uint8_t {
        /// `node` no longer knows its partners. Whoever is a pair with its `statics` must send to the sink.
        Open,
        /// `node` cannot be reached by its partners.
        Lost,
        /// Everything goes to the sink until the next round.
        All,
        /// The same for good, since there are too many pairs.
        Crowded,
        /// A new round of initiation starts, `epoch` after the first.
        Begin,
        /// The query is over.
        End,
    };

    Kind kind{};
    NodeIndex node{};
    Bytes statics;
    std::uint8_t round = 0;
    Epochs epoch;

    Bytes encode() const {
        Bytes bytes{raw(kind)};
        ByteWriter out(bytes);
        if (kind <= Kind::Lost) {
            writeNode(out, node);
            out.append(statics);
        } else if (kind == Kind::Begin) {
            out.byte(round);
            out.integer(epoch.count());
        }
        return bytes;
    }

    static Notice decode(ByteView bytes) {
        ByteReader in(bytes);
        const Kind kind{in.byte()};
        if (kind == Kind::Begin)
            return {.kind = kind, .round = in.byte(), .epoch = Epochs(in.integer())};
        return kind <= Kind::Lost ? Notice{kind, readNode(in), {in.rest().begin(), in.rest().end()}} : Notice{kind};
    }

    bool operator==(const Notice&) const = default;
};

/// `name` is that of its node.
std::string describe(const Notice& notice, const std::string& name);

} // namespace motelens::substrate
