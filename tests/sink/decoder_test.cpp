#include "model/random.h"
#include "sink/replay.h"
#include "sink/source.h"
#include "support/heard.h"

#include <QRegularExpression>

#include <map>

using namespace motelens;
using namespace motelens::sink;
using namespace motelens::test;

namespace {

Bytes hex(const char* text) {
    const QByteArray bytes = QByteArray::fromHex(text);
    return {bytes.begin(), bytes.end()};
}

Heard decoded(const QByteArray& bytes, DecoderOptions options = {}) {
    Heard heard;
    const Folder folder;
    Replay replay(folder.write("capture", bytes.toStdString()));
    Decoder decoder(replay.settings().protocol, std::move(options), heard.listener());
    while (const auto piece = replay.next())
        decoder.feed(viewOf(piece->bytes));
    decoder.endLines();
    heard.status = qt(decoder.status());
    return heard;
}

Heard captured(const std::string& name, DecoderOptions options = {}) {
    return decoded(contentsOf(publicData("serial/" + name)), std::move(options));
}

} // namespace

class DecoderTest : public QObject {
    Q_OBJECT

private slots:
    void framesAreThoseOfRealFirmware() {
        QCOMPARE(encodeFrame({FrameKind::Packet, 0, hex("00 FFFF 0000 02 00 89 0001")}),
                 hex("7E 45 00 FFFF 0000 02 00 89 0001 C024 7E"));
        QCOMPARE(encodeFrame({FrameKind::WantsAck, 0x26, hex("00 FFFF 0000 02 00 89 0005")}),
                 hex("7E 44 26 00 FFFF 0000 02 00 89 0005 8522 7E"));
        QCOMPARE(encodeFrame({FrameKind::Ack, 0x7e}), hex("7E 43 7D5E C6C7 7E"));
    }

    void theFrameAfterAnyNoiseIsDecoded() {
        for (int seed = 0; seed < 2000; ++seed) {
            Random random(seed, Stream::Radio);
            const auto someBytes = [&](std::uint32_t most) {
                Bytes bytes(1 + random.below(most));
                std::ranges::generate(bytes,
                                      [&] { return random.chance(0.02) ? 0x7d + random.below(2) : random.below(256); });
                return bytes;
            };
            Bytes last;
            Decoder decoder(Protocol::FramesOrLines, {},
                            {.packet = [&](ByteView packet) { last.assign(packet.begin(), packet.end()); }});
            const Bytes packet = someBytes(252);
            decoder.feed(someBytes(600));
            decoder.feed(encodeFrame({FrameKind::Packet, 0, packet}));
            QCOMPARE(last, packet);
        }
    }

    void aDamagedFrameIsCountedAndNotDelivered() {
        const Heard heard = decoded(QByteArray::fromHex("7E 45 00 FFFF 0000 02 00 89 0002 C024 7E"));
        QCOMPARE(heard.dump, "");
        QCONTAINS(heard.status, "1 bad frame");
    }

    void textLines_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("reports");
        QTest::newRow("csv") << "boot\r\n1,2\r\nNode,Temp (C),Light\r\n3,-1.5,\r\n3,2\r\n4,20,7"
                             << "CSV id=3 temp=-1.5 light=|CSV id=4 temp=20 light=7";
        QTest::newRow("csv after a reboot") << "id;a\n1;2\nid\tb\n1\t3\n"
                                            << "CSV id=1 a=2|CSV id=1 b=3";
        QTest::newRow("pairs") << "rx: ID=7, temp = 21.5;state=ok\nbaud=9600\n"
                               << "key=value id=7 temp=21.5";
        QTest::newRow("decimal comma") << "id=7 temp=21,5 light=3\n"
                                       << "key=value id=7 light=3";
        QTest::newRow("json") << "{\"node\": 2, \"t\": \"3.5\", \"on\": true, \"a\\\"b\": 1, \"x\": [1]}"
                              << "JSON a_b=1 id=2 on=1 t=3.5";
        QTest::newRow("coloured") << "\x1b[32mid=1 v=2\x1b[0m\n"
                                  << "key=value id=1 v=2";
        QTest::newRow("endless line") << QString(100'000, ' ') + "id=1 v=2\nid=2 v=3\n"
                                      << "key=value id=2 v=3";
        QTest::newRow("collect-view")
            << "99 ID:1 30 0 17 0 514 9 2 0 22 1 0 100 900 0 10 257 16 40 1 60 2048 0 7 10 6460 1000 0 0 0 0\n"
            << "collect-view id=514 count=9 hops=2 parent=257 metric=40 neighbours=1 voltage=2.5 light=10 solar=46 "
               "temperature=25 humidity=36.5 power=1.28715";
    }

    void textLines() {
        QFETCH(QString, text);
        QTEST(decoded(text.toUtf8()).reports.join('|').replace(QRegularExpression("(\\.\\d{5})\\d+"), "\\1"),
              "reports");
    }

    void aUsersOwnLayout() {
        const auto layouts = parseLayouts(
            "[[message]]\nname='Mine'\ntype=0x50\nfields=['T:i16le', '_:u8', 'f:f32', 'reading:u16[2]?']", "l.toml");
        const Heard heard =
            decoded(framed("00 FFFF 0009 0B 22 50 FEFF 00 3FC00000 0800 FFFF") + framed("00 FFFF 0009 01 22 50 AB"),
                    {layouts, &sensorProfile("telosb-voltage")});
        QCOMPARE(heard.reports,
                 (QStringList{"Mine id=9 t=-2 f=1.5 voltage=1.5 sample=0", "Mine id=9 t=-2 f=1.5 voltage= sample=1"}));
        QCOMPARE(heard.console, QStringList{"no layout for type 0x50 with 1 byte: ab"});

        const auto errorIn = [&](const std::string& text) {
            return errorOf([&] { parseLayouts("[[message]]\n" + text, "l.toml"); });
        };
        QCONTAINS(errorIn("type=1\nfields=['a:u17']"), "l.toml:3: 'a:u17' should be a name, a colon");
        QCONTAINS(errorIn("type=300\nfields=['a:u8']"), "l.toml:1: a message needs a type from 0 to 255");
        QCONTAINS(errorIn("type=1\nfeilds=['a:u8']"), "'fields'");
        QCONTAINS(errorIn("type=1\nfields=['a:u8[2]','b:u8[3]']"), "must all be as long");
        QCONTAINS(errorIn("type=1\nfields=['a:u32[99]']"), "take 396 bytes");
    }

    void likelyCauses() {
        QCONTAINS(decoded(QByteArray(500, '\xf8')).status, "baud rate");
        QCONTAINS(decoded(sink::arrayOf(encodeFrame({FrameKind::TinyOs1, 0, hex("FFFF 04 7D 02 0100")}))).status,
                  "TinyOS 1.x");
        Decoder forwarder(Protocol::Forwarder, {}, {});
        forwarder.feed(hex("7E 45 00"));
        QCONTAINS(qt(forwarder.status()), "not a SerialForwarder");
    }

    void sources() {
        const Source serial = Source::parse("serial@/dev/serial/by-path/usb-0:1:1.0:TelosB");
        QCOMPARE(serial.address, "/dev/serial/by-path/usb-0:1:1.0");
        QCOMPARE(serial.baud, 115'200);
        QCOMPARE(Source::parse("sf").port, 9002);
        QCONTAINS(errorOf([] { Source::parse("serial@COM3:micaa"); }), "'mica");
        QCONTAINS(errorOf([] { Source::parse("sf@localhost:99999"); }), "sf@HOST:PORT");
    }

    void realCaptures() {
        if (publicData("serial").empty())
            QSKIP("MOTELENS_PUBLIC_DATA does not name the public data sets.");
        for (const std::string name :
             {"mviz-7nodes", "mviz-outage", "multihop-oscilloscope", "basestation-oscilloscope", "printf",
              "testserial-acks", "serialforwarder-tcp", "tinyos1-micaz"}) {
            const Heard heard = captured(name + ".bin");
            QCOMPARE(heard.dump, contentsOf(publicData("serial/" + name + ".expected.txt")));
            QCOMPARE(heard.console.isEmpty(), name != "printf");
            QCONTAINS(heard.status, " 0 bad frames");
        }
        std::map<int, int> parents;
        const QRegularExpression link("id=(\\d+) .* parent=(\\d+)");
        for (const QString& report : captured("mviz-7nodes.bin").reports.filter(link))
            parents[link.match(report).captured(1).toInt()] = link.match(report).captured(2).toInt();
        QCOMPARE(parents, (std::map<int, int>{{0, 0}, {1, 0}, {2, 0}, {3, 1}, {4, 2}, {5, 3}, {6, 4}}));
        QCOMPARE(captured("multihop-oscilloscope.bin").reports.filter("CTP-debug").size(), 36);
        QCOMPARE(captured("basestation-oscilloscope.bin").reports.filter("reading=1023").size(), 210);
        QCOMPARE(captured("collect-view.log").reports.size(), 3);
        QCOMPARE(captured("contiki-ng-zoul-root.log").console.size(),
                 contentsOf(publicData("serial/contiki-ng-zoul-root.log")).trimmed().count('\n') + 1);
    }
};

QTEST_GUILESS_MAIN(DecoderTest)
#include "decoder_test.moc"
#include "sink/replay.h"
