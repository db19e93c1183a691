// The collection workload on ns-3's lr-wpan: a square grid, a corner sink, a fixed shortest-hop tree, and one 20-byte
// reading a node a period, forwarded at once with link acknowledgements. Written for ns-3 3.37.
//
// Usage: ns3_collection SIDE PERIOD SECONDS SEED
// Prints the data frames sent, the CPU seconds that they took, and the share of the readings that was delivered.
#include <ns3/constant-position-mobility-model.h>
#include <ns3/core-module.h>
#include <ns3/lr-wpan-net-device.h>
#include <ns3/node.h>
#include <ns3/propagation-delay-model.h>
#include <ns3/propagation-loss-model.h>
#include <ns3/single-model-spectrum-channel.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <unordered_set>

using namespace ns3;

namespace {

constexpr double spacing = 6.096;
constexpr double range = 15.24;
constexpr std::uint32_t payloadBytes = 20;

struct Totals {
    std::uint64_t readings = 0;
    std::uint64_t delivered = 0;
    std::uint64_t frames = 0;
};

struct Mote {
    Totals* totals = nullptr;
    Vector position;
    Ptr<LrWpanMac> mac;
    Mote* parent = nullptr;
    int depth = -1;
    std::unordered_set<std::uint64_t> seen;

    void forward(std::uint64_t reading) const {
        McpsDataRequestParams request;
        request.m_dstPanId = 1;
        request.m_dstAddr = parent->mac->GetShortAddress();
        request.m_txOptions = TX_OPTION_ACK;
        std::array<std::uint8_t, payloadBytes> payload{};
        std::memcpy(payload.data(), &reading, sizeof reading);
        mac->McpsDataRequest(request, Create<Packet>(payload.data(), payloadBytes));
    }

    void sample(Time period, Time end) {
        if (Simulator::Now() >= end)
            return;
        forward(totals->readings++);
        Simulator::Schedule(period, &Mote::sample, this, period, end);
    }

    void receive(McpsDataIndicationParams, Ptr<Packet> packet) {
        std::uint64_t reading = 0;
        packet->CopyData(reinterpret_cast<std::uint8_t*>(&reading), sizeof reading);
        if (!seen.insert(reading).second)
            return;
        if (parent)
            Simulator::ScheduleNow(&Mote::forward, this, reading);
        else
            ++totals->delivered;
    }

    void countFrame(Ptr<const Packet> frame) { totals->frames += frame->GetSize() > payloadBytes ? 1 : 0; }
};

/// A level at a time and in order of id, so that each node's parent is the lowest id one hop nearer.
void growTree(std::vector<Mote>& motes) {
    motes[0].depth = 0;
    for (int depth = 0; depth < static_cast<int>(motes.size()); ++depth) {
        for (Mote& near : motes) {
            for (auto far = motes.begin(); near.depth == depth && far != motes.end(); ++far) {
                if (far->depth < 0 && CalculateDistance(near.position, far->position) <= range) {
                    far->depth = depth + 1;
                    far->parent = &near;
                }
            }
        }
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 5)
        return 2;
    const auto side = static_cast<std::uint32_t>(std::stoul(argv[1]));
    const double period = std::stod(argv[2]);
    const Time end = Seconds(std::stod(argv[3]));
    RngSeedManager::SetRun(std::stoul(argv[4]));

    const auto reach = CreateObject<RangePropagationLossModel>();
    reach->SetAttribute("MaxRange", DoubleValue(range));
    const auto channel = CreateObject<SingleModelSpectrumChannel>();
    channel->AddPropagationLossModel(reach);
    channel->SetPropagationDelayModel(CreateObject<ConstantSpeedPropagationDelayModel>());
    // Spares ns-3 from delivering frames to nodes that are out of range.
    channel->SetAttribute("MaxLossDb", DoubleValue(200));

    Totals totals;
    std::vector<Mote> motes(side * side);
    const auto phase = CreateObject<UniformRandomVariable>();
    for (std::uint32_t id = 0; id < motes.size(); ++id) {
        Mote& mote = motes[id];
        const auto device = CreateObject<LrWpanNetDevice>();
        const auto place = CreateObject<ConstantPositionMobilityModel>();
        mote = {&totals, Vector(id % side * spacing, id / side * spacing, 0), device->GetMac()};
        place->SetPosition(mote.position);
        device->SetChannel(channel);
        CreateObject<Node>()->AddDevice(device);
        device->GetPhy()->SetMobility(place);
        device->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", MakeCallback(&Mote::countFrame, &mote));
        mote.mac->SetShortAddress(Mac16Address::Allocate());
        mote.mac->SetPanId(1);
        mote.mac->SetMcpsDataIndicationCallback(MakeCallback(&Mote::receive, &mote));
        if (id > 0)
            Simulator::ScheduleWithContext(id, Seconds(period * phase->GetValue()), &Mote::sample, &mote,
                                           Seconds(period), end);
    }
    growTree(motes);

    const std::clock_t start = std::clock();
    Simulator::Stop(end + Seconds(30));
    Simulator::Run();
    std::printf("%llu %f %f\n", static_cast<unsigned long long>(totals.frames),
                static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC,
                static_cast<double>(totals.delivered) / static_cast<double>(totals.readings));
    Simulator::Destroy();
}
