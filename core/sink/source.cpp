#include "sink/source.h"

#include "io/files.h"

#include <QFile>
#include <QFileInfo>

#include <fmt/format.h>
#include <map>

namespace motelens::sink {
namespace {

std::int32_t baudOf(const QString& rate) {
    static const std::map<std::string, std::int32_t> platforms{
        {"mica", 19'200},        {"mica2dot", 19'200}, {"mica2", 57'600},   {"micaz", 57'600},  {"iris", 57'600},
        {"eyesifx", 57'600},     {"telos", 115'200},   {"telosb", 115'200}, {"tmote", 115'200}, {"tinynode", 115'200},
        {"intelmote2", 115'200}, {"shimmer", 115'200}, {"ucmini", 115'200}};
    if (rate.toInt() > 0)
        return rate.toInt();
    const std::string name = rate.toLower().toStdString();
    if (platforms.contains(name))
        return platforms.at(name);
    Names names;
    std::ranges::copy(platforms | std::views::keys, std::back_inserter(names));
    throw InputError({}, fmt::format("{} is not a baud rate or a platform{}", inQuotes(name), suggestion(name, names)));
}

} // namespace

Source Source::parse(const std::string& text) {
    if (QFileInfo(qt(text)).isFile())
        return {Kind::File, text};
    if (sameName(text, "sf"))
        return parse("sf@localhost:9002");
    const QString scheme = qt(text).section('@', 0, 0).toLower();
    const QString rest = qt(text).section('@', 1);
    // A device's path can have colons of its own.
    const QString last = rest.section(':', -1);
    const std::string address = rest.section(':', 0, -2).toStdString();
    if (scheme == "serial" && !address.empty())
        return {Kind::Serial, address, baudOf(last)};
    if ((scheme == "sf" || scheme == "network") && !address.empty() && last.toUShort() > 0)
        return {scheme == "sf" ? Kind::Forwarder : Kind::Network, address, 0, last.toUShort()};
    throw InputError({}, inQuotes(text) + " is not a file, serial@DEVICE:RATE, sf@HOST:PORT or network@HOST:PORT");
}

Decoder decodeCapture(const std::string& path, DecoderOptions options, Listener listener) {
    constexpr qint64 pieceBytes = 1 << 16;
    QFile file(qt(path));
    if (!file.open(QIODevice::ReadOnly))
        throw InputError({path}, "the file cannot be read: " + file.errorString().toStdString());
    // A greeting, a length, and the zero that begins an active message.
    const QByteArray start = file.peek(4);
    const bool forwarded = start.size() == 4 && start.startsWith("U ") && start.back() == '\0';
    Decoder decoder(forwarded ? Protocol::Forwarder : Protocol::FramesOrLines, std::move(options), std::move(listener));
    for (QByteArray piece; !(piece = file.read(pieceBytes)).isEmpty();)
        decoder.feed(viewOf(piece));
    decoder.endLines();
    return decoder;
}

} // namespace motelens::sink
