#include "model/random.h"
#include "sink/connection.h"
#include "support/cable.h"
#include "support/heard.h"

#include <QTcpServer>
#include <QTcpSocket>

using namespace motelens;
using namespace motelens::sink;
using namespace motelens::test;

namespace {

struct Listening {
    explicit Listening(const std::string& source)
        : connection(Source::parse(source), {}, heard.listener(),
                     [this](const std::string& text) { notices << qt(text); }) {}

    bool isOpen() const { return !notices.isEmpty() && notices.back().startsWith("Listening"); }

    Heard heard;
    QStringList notices;
    Connection connection;
};

const char* const counterOne = "00 ff ff 00 00 02 00 89 00 01";

} // namespace

class ConnectionTest : public QObject {
    Q_OBJECT

private slots:
#ifdef Q_OS_UNIX
    void realCapturesInPiecesOfAnySize() {
        if (publicData("serial").empty())
            QSKIP("MOTELENS_PUBLIC_DATA does not name the public data sets.");
        const Folder folder;
        Cable cable(folder / "tty");
        Listening sink("serial@" + (folder / "tty") + ":micaz");
        QTRY_VERIFY(sink.isOpen());
        Random random(1, Stream::Radio);
        for (const std::string name : {"mviz-7nodes", "mviz-outage", "multihop-oscilloscope",
                                       "basestation-oscilloscope", "printf", "testserial-acks", "tinyos1-micaz"}) {
            for (const std::uint32_t most : {1, 7, 700}) {
                const QByteArray bytes = contentsOf(publicData("serial/" + name + ".bin"));
                const std::uint64_t before = sink.connection.decoder().counts().bytes;
                for (qsizetype sent = 0; sent < bytes.size();) {
                    sent += cable.write(bytes.mid(sent, 1 + random.below(most)));
                    while (sink.connection.decoder().counts().bytes < before + static_cast<std::uint64_t>(sent))
                        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
                }
                QCOMPARE(std::exchange(sink.heard.dump, {}),
                         contentsOf(publicData("serial/" + name + ".expected.txt")));
            }
        }
    }

    void resumesAfterAReplugAndAcknowledges() {
        const Folder folder;
        Listening sink("serial@" + (folder / "tty") + ":57600");
        QTRY_COMPARE(sink.notices.size(), 1);
        QCONTAINS(sink.notices[0], "it is not there");
        std::optional<Cable> cable(std::in_place, folder / "tty");
        QTRY_VERIFY(sink.isOpen());
        cable->write(framed(counterOne) + framed(counterOne).first(6));
        QTRY_COMPARE(sink.heard.reports.size(), 1);

        QFile::remove(qt(folder / "tty"));
        cable.reset();
        QTRY_VERIFY(sink.notices.join(' ').contains("unplugged"));
        cable.emplace(folder / "tty");
        QTRY_VERIFY(sink.isOpen());
        cable->write(QByteArray::fromHex("7E 44 26 00 FFFF 0000 02 00 89 0005 8522 7E"));
        QTRY_COMPARE(sink.heard.reports, (QStringList{"TestSerial id=0 count=1", "TestSerial id=0 count=5"}));
        QTRY_COMPARE(cable->received(), QByteArray::fromHex("7E 43 26 3B1C 7E"));
        QCOMPARE(sink.connection.decoder().counts().badFrames, 0U);
        QVERIFY(sink.notices.size() <= 5);
    }
#endif

    void overTcp_data() {
        QTest::addColumn<QString>("scheme");
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QByteArray>("greeting");
        QTest::newRow("forwarder") << "sf"
                                   << "U \x0a" + QByteArray::fromHex(counterOne) << QByteArray("U ");
        QTest::newRow("frames") << "network" << framed(counterOne) << QByteArray();
    }

    void overTcp() {
        QFETCH(QString, scheme);
        QFETCH(QByteArray, bytes);
        QFETCH(QByteArray, greeting);
        QTcpServer server;
        QVERIFY(server.listen(QHostAddress::LocalHost));
        const Listening sink(QString("%1@127.0.0.1:%2").arg(scheme).arg(server.serverPort()).toStdString());
        for (int visit = 1; visit <= 2; ++visit) {
            QTRY_VERIFY(server.hasPendingConnections());
            QTcpSocket* client = server.nextPendingConnection();
            client->write(bytes);
            QTRY_COMPARE(sink.heard.dump, (QByteArray(counterOne) + '\n').repeated(visit));
            QTRY_COMPARE(client->peek(8), greeting);
            client->close();
        }
    }
};

QTEST_GUILESS_MAIN(ConnectionTest)
#include "connection_test.moc"
