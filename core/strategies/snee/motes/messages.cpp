#include "strategies/snee/motes/messages.h"

namespace motelens::snee {

void writeNodes(ByteWriter& out, const std::vector<NodeIndex>& nodes) {
    out.count(nodes.size());
    for (const NodeIndex node : nodes)
        out.count(raw(node));
}

std::vector<NodeIndex> readNodes(ByteReader& in) {
    std::vector<NodeIndex> nodes;
    for (const std::uint64_t count = in.count(); nodes.size() < count;)
        nodes.push_back(readNode(in));
    return nodes;
}

Bytes Parcel::encode() const {
    Bytes message{raw(type)};
    ByteWriter out(message);
    writeNodes(out, route);
    writeNodes(out, alsoFor);
    out.count(type == Type::Undelivered ? blocked : codeBytes);
    out.append(role);
    return message;
}

Parcel Parcel::decode(ByteView message) {
    ByteReader in(message);
    Parcel parcel{Type{in.byte()}};
    if (parcel.type == Type::Code)
        return parcel;
    parcel.route = readNodes(in);
    parcel.alsoFor = readNodes(in);
    (parcel.type == Type::Undelivered ? parcel.blocked : parcel.codeBytes) = in.count();
    parcel.role.assign(in.rest().begin(), in.rest().end());
    return parcel;
}

Bytes Signal::encode() const {
    Bytes message{raw(type)};
    ByteWriter out(message);
    out.count(isNews() ? raw(subject) : serial);
    if (!isNews())
        out.integer(term.time_since_epoch().count());
    return message;
}

Signal Signal::decode(ByteView message) {
    ByteReader in(message);
    Signal signal{Type{in.byte()}};
    if (signal.isNews()) {
        signal.subject = readNode(in);
    } else {
        signal.serial = static_cast<std::uint32_t>(in.count());
        signal.term = Time(Duration(in.integer()));
    }
    return signal;
}

std::string AgendaQuery::describeMessage(MessageKind kind, ByteView message, const Topology& topology) const {
    if (kind == MessageKind::Image) {
        const Parcel parcel = Parcel::decode(message);
        if (parcel.type == Parcel::Type::Code)
            return "a page of code";
        const std::string program = "the program for " + topology.nameOf(parcel.route.back());
        return parcel.type == Parcel::Type::Role ? program : "word that " + program + " did not get through";
    }
    const Signal signal = Signal::decode(message);
    const std::string words = std::array{"a probe",  "an activation",   "a redirection",     "an order to stand down",
                                         " is down", " has taken over", " lacks its program"}
                                  .at(raw(signal.type));
    return signal.isNews() ? "word that " + topology.nameOf(signal.subject) + words : words;
}

} // namespace motelens::snee
