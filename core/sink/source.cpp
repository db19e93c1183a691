#include "sink/source.h"

#include "io/files.h"

#include <QFile>
#include <QFileInfo>
#include <QSerialPortInfo>

#include <fmt/format.h>
#include <map>

namespace motelens::sink {
namespace {

const std::map<std::string, std::int32_t> platforms{
    {"mica", 19'200},        {"mica2dot", 19'200}, {"mica2", 57'600},   {"micaz", 57'600},  {"iris", 57'600},
    {"eyesifx", 57'600},     {"telos", 115'200},   {"telosb", 115'200}, {"tmote", 115'200}, {"tinynode", 115'200},
    {"intelmote2", 115'200}, {"shimmer", 115'200}, {"ucmini", 115'200}};

std::int32_t baudOf(const QString& rate) {
    if (rate.toInt() > 0)
        return rate.toInt();
    const std::string name = rate.toLower().toStdString();
    if (platforms.contains(name))
        return platforms.at(name);
    throw InputError(
        {}, fmt::format("{} is not a baud rate or a platform{}", inQuotes(name), suggestion(name, platformNames())));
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

Names platformNames() {
    Names names;
    std::ranges::copy(platforms | std::views::keys, std::back_inserter(names));
    return names;
}

std::vector<SerialPort> serialPorts() {
    QList<QSerialPortInfo> found = QSerialPortInfo::availablePorts();
    std::ranges::stable_partition(found, &QSerialPortInfo::hasVendorIdentifier);
    std::vector<SerialPort> ports;
    for (const QSerialPortInfo& port : found)
        ports.push_back(
            {port.systemLocation().toStdString(), port.description().toStdString(), port.hasVendorIdentifier()});
    return ports;
}

} // namespace motelens::sink
