#include "run/packet.h"

#include "routing/beacon.h"
#include "strategies/common/tree_program.h"

#include <boost/crc.hpp>
#include <fmt/format.h>

namespace motelens {
namespace {

/// A data frame with short addresses within one network.
constexpr std::uint16_t dataFrame = 0x8841;
constexpr std::uint16_t ackRequest = 0x0020;
/// Stands for the congestion bit.
constexpr std::uint16_t framePending = 0x0010;
constexpr std::uint8_t ackFrame = 0x02;
constexpr std::uint16_t networkId = 0x0022;
/// Our first byte lies in the range that 6LoWPAN leaves to other protocols, and is no ZigBee or LwMesh header either.
constexpr std::uint8_t kindBase = 0x30;
constexpr std::uint8_t fragmentFlag = 0x80;
constexpr std::uint8_t queryFlag = 0x40;
constexpr std::uint16_t lastFragment = 0x8000;

Bytes withChecksum(Bytes frame) {
    const auto checksum = boost::crc<16, 0x1021, 0, 0, true, true>(frame.data(), frame.size());
    ByteWriter(frame).fixed(checksum, 2);
    return frame;
}

bool holdsTuples(const Envelope& envelope) {
    return envelope.kind == MessageKind::Tuples || envelope.kind == MessageKind::Dense ||
           envelope.kind == MessageKind::Flood || isStrategys(envelope.kind);
}

/// Calls `visit(origin, cells)` for each tuple or partial aggregate.
template <class Visit>
void forEachRecord(const Envelope& envelope, ByteView message, Epoch now, const Setup& setup, Visit visit) {
    const NodeQuery& query = *setup.stages.at(envelope.query).network.query;
    std::vector<Value> row(setup.deployment->schema().columns.size(), null);
    std::vector<Value> cells;
    if (!holdsTuples(envelope))
        return query.forEachPartial(message, now, [&](Epoch epoch, RowView key, const Group& group, ByteView) {
            cells = query.aggregator->finish(epoch, key, group);
            cells.push_back(static_cast<Value>(group.rows));
            visit(Origin{epoch}, cells);
        });
    const auto visitTuple = [&] {
        cells = {row[raw(column::ts)], row[raw(column::id)]};
        for (const ColumnIndex index : query.tuples.columns())
            cells.push_back(row[raw(index)]);
        visit(Origin{epochOf(row), nodeOf(row)}, cells);
    };
    if (const ByteView packed = query.bundleIn(envelope.kind, message); !packed.empty()) {
        Bundle bundle;
        query.dense->unpack(packed, now, bundle);
        for (std::size_t index = 0; index < query.dense->count(bundle); ++index) {
            query.readTuple(bundle, index, row);
            visitTuple();
        }
        return;
    }
    const Bytes carried = query.tuplesIn(envelope.kind, message);
    for (ByteReader in(isStrategys(envelope.kind) ? carried : message); !in.done();) {
        query.tuples.read(in, now, row);
        visitTuple();
    }
}

StateTable recordTable(const event::FrameSent& frame, Epoch now, const Setup& setup) {
    const Stage& stage = setup.stages.at(frame.envelope.query);
    StateTable table{"Tuples", {"ts", "id"}};
    for (const ColumnIndex index : stage.network.query->tuples.columns())
        table.headings.push_back(setup.deployment->schema()[index].name);
    if (!holdsTuples(frame.envelope)) {
        table = {"Partial aggregates", stage.plan->groupRowNames()};
        table.headings.emplace_back("inputs");
    }
    forEachRecord(frame.envelope, frame.message, now, setup, [&](const Origin&, RowView cells) {
        std::ranges::transform(cells, std::back_inserter(table.rows.emplace_back()), valueText);
    });
    return table;
}

std::string bulletinText(ByteView body, const Setup& setup) {
    ByteReader in(body);
    if (const std::uint8_t number = in.byte(); number != queryBulletin)
        return setup.stages.at(number).network.query->describeBulletin(in.rest(), *setup.firmware->config);
    const Strategy& strategy = strategies().at(in.byte());
    const std::shared_ptr<NodeQuery> query = strategy.blankQuery();
    query->read(in, *setup.firmware->config);
    return query->isIdle() ? fmt::format("no query from epoch {}", query->from.number())
                           : fmt::format("the query, under {}, from epoch {}", strategy.name, query->from.number());
}

StateTable contentTable(const event::FrameSent& frame, Epoch now, const Setup& setup) {
    ByteReader in(frame.message);
    switch (frame.envelope.kind) {
    case MessageKind::Beacon: {
        const Beacon beacon = Beacon::decode(frame.message);
        StateTable table{"Beacon",
                         {},
                         {{"Depth", beacon.route ? std::to_string(beacon.route->depth) : "no route"},
                          {"Parent", beacon.parent == noNode ? "none" : setup.topology().nameOf(beacon.parent)},
                          {"Bulletins held", std::to_string(beacon.version)}}};
        if (!beacon.bulletin.empty())
            table.rows.push_back({"Carries", bulletinText(beacon.bulletin, setup)});
        return table;
    }
    case MessageKind::Report:
        return {"Report", {}, {{"Deepest node below", std::to_string(in.count())}}};
    case MessageKind::Bulletin:
        return {"Bulletin", {}, {{"Number", std::to_string(in.count())}, {"Says", bulletinText(in.rest(), setup)}}};
    case MessageKind::CatchUp: {
        StateTable table{"Missed bulletins", {"number", "says"}};
        Bulletins::forEachMissed(frame.message, [&](std::uint64_t version, ByteView body) {
            table.rows.push_back({std::to_string(version), bulletinText(body, setup)});
        });
        return table;
    }
    default:
        return recordTable(frame, now, setup);
    }
}

} // namespace

Bytes frameBytes(const event::FrameSent& frame, const Setup& setup) {
    const Nodes& nodes = setup.topology().nodes;
    const Envelope& envelope = frame.envelope;
    const auto fragment = frame::fragmentOf(frame.message, setup.firmware->config->payload, frame.fragment);
    Bytes bytes;
    ByteWriter out(bytes);
    out.fixed(dataFrame | (envelope.to == everyone ? 0 : ackRequest) | (envelope.congested ? framePending : 0), 2);
    out.byte(frame.sequence);
    out.fixed(networkId, 2);
    out.fixed(envelope.to == everyone ? 0xffff : raw(nodes.ids[envelope.to]), 2);
    out.fixed(raw(nodes.ids[frame.from]), 2);
    out.byte(kindBase | raw(envelope.kind));
    out.byte(envelope.check | (fragment.count > 1 ? fragmentFlag : 0) | (envelope.query > 0 ? queryFlag : 0));
    if (envelope.query > 0)
        out.byte(envelope.query);
    if (fragment.count > 1)
        out.fixed(fragment.index % lastFragment | (fragment.isLast() ? lastFragment : 0), 2);
    out.append(fragment.data);
    return withChecksum(std::move(bytes));
}

Bytes frameBytes(const event::AckSent& ack) {
    return withChecksum({ackFrame, 0, ack.sequence});
}

std::vector<Origin> originsIn(const Envelope& envelope, ByteView message, Epoch now, const Setup& setup) {
    std::vector<Origin> origins;
    if (holdsTuples(envelope) || envelope.kind == MessageKind::Partials)
        forEachRecord(envelope, message, now, setup, [&](const Origin& origin, RowView) { origins.push_back(origin); });
    return origins;
}

std::vector<StateTable> decodeFrame(const event::FrameSent& frame, Time time, const Setup& setup) {
    const Topology& topology = setup.topology();
    const Envelope& envelope = frame.envelope;
    const Bytes bytes = frameBytes(frame, setup);
    StateTable header{"Frame",
                      {},
                      {{"From", topology.nameOf(frame.from)},
                       {"To", envelope.to == everyone ? "all neighbours" : topology.nameOf(envelope.to)},
                       {"Kind", std::string(messageKindNames.at(raw(envelope.kind)))},
                       {"Counted as", std::string(trafficNames.at(raw(envelope.traffic)))},
                       {"Attempt", std::to_string(frame.attempt)},
                       {"Length", fmt::format("{} bytes", bytes.size())}}};
    if (const std::size_t count = frame::fragmentOf(frame.message, setup.firmware->config->payload, 0).count; count > 1)
        header.rows.push_back({"Fragment", fmt::format("{} of {}", frame.fragment + 1, count)});
    constexpr std::size_t bytesALine = 8;
    StateTable dump{"Bytes"};
    for (std::size_t start = 0; start < bytes.size(); start += bytesALine) {
        const ByteView line = ByteView(bytes).subspan(start, std::min(bytesALine, bytes.size() - start));
        dump.rows.push_back({std::to_string(start), fmt::format("{:02x}", fmt::join(line, " "))});
    }
    if (isStrategys(envelope.kind))
        header.rows.push_back(
            {"Says",
             setup.stages.at(envelope.query).network.query->describeMessage(envelope.kind, frame.message, topology)});
    const StateTable content = contentTable(frame, setup.calendar().epochAt(time), setup);
    return content.rows.empty() ? std::vector{header, dump} : std::vector{header, content, dump};
}

} // namespace motelens
