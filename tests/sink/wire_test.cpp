#include "sink/wire/description.h"
#include "sink/wire/message.h"
#include "support/heard.h"

using namespace motelens;
using namespace motelens::sink;
using namespace motelens::sink::wire;
using namespace motelens::test;

class WireTest : public QObject {
    Q_OBJECT

private slots:
    /// The example in docs/wire.md.
    void aMessageIsAsTheManualSays() {
        const auto packets = Cutter().cut({NodeId{7},
                                           NodeId{0},
                                           {},
                                           {.kind = MessageKind::Tuples, .traffic = Traffic::Data, .check = 1},
                                           {3, 0, 7, 0, 42}});
        QCOMPARE(packets.size(), 1U);
        QCOMPARE(arrayOf(packets[0]).toHex(' '), "00 00 00 00 07 0b 22 4d 01 04 81 00 00 01 03 00 07 00 2a");
    }

    void piecesFitAStockBridgeAndAreNeverSpliced() {
        Random random(1, Stream::Faults);
        Cutter cutter;
        Joiner joiner;
        int whole = 0;
        for (int round = 0; round < 500; ++round) {
            const Bytes body(random.below(round % 50 == 0 ? 4000 : 70), static_cast<std::uint8_t>(round));
            bool lost = false;
            std::vector<Bytes> got;
            for (const Bytes& packet : cutter.cut({.body = body})) {
                QVERIFY(ActiveMessage::in(packet)->payload.size() <= 28);
                const std::uint32_t copies = body.size() > 70 ? 1 : std::array{0, 1, 1, 1, 2}.at(random.below(5));
                lost |= copies == 0;
                for (std::uint32_t copy = 0; copy < copies; ++copy) {
                    if (const auto message = joiner.take(*ActiveMessage::in(packet)))
                        got.push_back(message->body);
                }
            }
            QCOMPARE(got, lost ? std::vector<Bytes>() : std::vector<Bytes>(1, body));
            whole += lost ? 0 : 1;
        }
        QVERIFY(whole > 200 && whole < 450);
    }

    void aDescriptionIsCheckedWhenRead() {
        const Bytes bytes = Description::of(*example("animals")).encode();
        QCOMPARE(Description::decode(bytes).encode(), bytes);
        for (const auto& [from, to] : {std::pair("\"width\":2", "\"width\":3"),
                                       {"\"sink\":", "\"sink\":99999"},
                                       {"\"period\":", "\"period\":-"}})
            QVERIFY_THROWS_EXCEPTION(MalformedMessage, Description::decode(viewOf(arrayOf(bytes).replace(from, to))));
    }
};

QTEST_GUILESS_MAIN(WireTest)
#include "wire_test.moc"
