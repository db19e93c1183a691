#include "strategies/auto/aimed_call.h"

#include <map>

namespace motelens::adaptive {

void passOn(Port& port, const Query& query, std::span<const AimedCall> calls) {
    std::map<NodeIndex, std::vector<AimedCall>> onward;
    for (const AimedCall& aimed : calls) {
        for (Fanout& branch : aimed.ways.branches()) {
            const NodeIndex next = branch.source();
            onward[next].push_back({aimed.call, std::move(branch)});
        }
    }
    for (const auto& [next, its] : onward) {
        Orders orders;
        orders.calls.reserve(its.size());
        Bytes message;
        BitWriter out(message);
        out.count(its.size() - 1);
        for (const AimedCall& aimed : its) {
            orders.calls.push_back(aimed.call);
            aimed.ways.write(out, port.config().nodeCount);
        }
        out.finish();
        ByteWriter(message).append(orders.encode(query.dimensions, port.config()));
        // Calls are aimed only on the ideal radio, whose queues are never full.
        port.send({.to = next,
                   .kind = MessageKind::Search,
                   .traffic = Traffic::Query,
                   .persistent = true,
                   .query = query.number},
                  message);
    }
}

std::vector<AimedCall> decodeAimed(ByteView message, const Query& query, const MoteConfig& config) {
    ByteReader whole(message);
    BitReader in(whole);
    std::vector<AimedCall> calls(BitReader::atMost(in.count() + 1, message.size()));
    for (AimedCall& aimed : calls)
        aimed.ways = Fanout::read(in, config.nodeCount);
    const Orders orders = Orders::decode(whole.rest(), query.dimensions, config);
    if (orders.calls.size() != calls.size())
        throw MalformedMessage();
    for (std::size_t index = 0; index < calls.size(); ++index)
        calls[index].call = orders.calls[index];
    return calls;
}

} // namespace motelens::adaptive
