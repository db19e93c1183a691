#include "sink/lines.h"

#include "io/cells.h"
#include "io/files.h"
#include "sink/sensors.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace motelens::sink {
namespace {

constexpr std::size_t longestLine = 4096;

/// Firmware prints a decimal point, and no separator between thousands.
std::optional<Value> numberIn(const QString& cell) {
    bool isNumber = false;
    const Value value = cell.toDouble(&isNumber);
    if (isNumber && std::isfinite(value))
        return value;
    return isMissing(cell.trimmed().toStdString()) ? std::optional(null) : std::nullopt;
}

void add(Report& report, const QString& key, std::optional<Value> value) {
    std::string name = fieldName(key.toStdString());
    if (value && !name.empty() && report.fields.size() < Report::mostFields &&
        std::ranges::count(report.fields, name, &Field::name) == 0)
        report.fields.push_back({std::move(name), *value});
}

std::optional<Report> ifFromNode(Report report) {
    return asNode(report["id"]) && report.fields.size() > 1 ? std::optional(std::move(report)) : std::nullopt;
}

/// Thirty numbers that begin with their own count. A saved log has a time, and Cooja's a node too, in front.
std::optional<Report> collectView(const QString& line) {
    static const QRegularExpression form(R"((?:^|\s)(30(?:[ \t]+\d{1,5}){29})\s*$)");
    std::vector<Value> at;
    for (const QString& word : form.match(line).captured(1).simplified().split(' ', Qt::SkipEmptyParts))
        at.push_back(word.toDouble());
    if (at.empty())
        return std::nullopt;
    // The four times are halved together until they fit, so only their ratios mean anything.
    const Value time = at[11] + at[12];
    const Value milliwatts =
        time == 0 ? null : 3 * (1.8 * at[11] + 0.0545 * at[12] + 17.7 * at[13] + 20 * at[14]) / time;
    return Report{"collect-view",
                  {{"id", at[4]},
                   {"count", at[5]},
                   {"hops", at[6]},
                   {"parent", at[15] == 0 ? null : at[15]},
                   {"metric", at[17]},
                   {"neighbours", at[18]},
                   {"voltage", sensorProfile("contiki-voltage").convert(at[20])},
                   {"light", 10 * at[22] / 7},
                   {"solar", 46 * at[23] / 10},
                   {"temperature", sensorProfile("sht11-temperature").convert(at[24])},
                   {"humidity", sensorProfile("sht11-humidity").convert(at[25])},
                   {"power", milliwatts}}};
}

std::optional<Report> json(const std::string& line) {
    const QJsonObject object = QJsonDocument::fromJson(QByteArray::fromStdString(line)).object();
    Report report{"JSON"};
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        if (entry->isDouble() || entry->isBool())
            add(report, entry.key(), entry->toVariant().toDouble());
        else if (entry->isString() || entry->isNull())
            add(report, entry.key(), numberIn(entry->toString()));
    }
    return ifFromNode(std::move(report));
}

std::optional<Report> keysAndValues(const QString& line) {
    // A comma before a digit stays in the value, so that 21,5 is not taken for 21.
    static const QRegularExpression pair(R"(\b(\w+) *= *((?:[^\s,;=]|,(?=\d))*+)(?!=))");
    Report report{"key=value"};
    for (const auto& match : pair.globalMatch(line))
        add(report, match.captured(1), numberIn(match.captured(2)));
    return ifFromNode(std::move(report));
}

} // namespace

std::optional<std::string> LineSplitter::take(char byte) {
    if (byte != '\n' && byte != '\r') {
        spoilt_ |= line_.size() == longestLine;
        if (!spoilt_)
            line_ += byte;
        return std::nullopt;
    }
    static const QRegularExpression colourCode("\x1b\\[[0-9;]*m");
    const QString line = qt(line_).remove(colourCode);
    const bool isText = !spoilt_ && !line.isEmpty() && std::ranges::none_of(line, [](QChar c) {
        return c == QChar::ReplacementCharacter || (c.category() == QChar::Other_Control && c != '\t');
    });
    discard();
    return isText ? std::optional(line.toStdString()) : std::nullopt;
}

std::optional<Report> LineDecoder::csv(const QString& line) {
    if (const QStringList cells = line.split(separator_); cells.size() == std::ssize(header_)) {
        Report report{"CSV"};
        for (qsizetype index = 0; index < cells.size(); ++index)
            add(report, qt(header_[static_cast<std::size_t>(index)]), numberIn(cells[index]));
        if (auto row = ifFromNode(std::move(report)))
            return row;
    }
    for (const char separator : {',', ';', '\t'}) {
        Names names;
        for (const QString& cell : line.split(separator))
            names.push_back(fieldName(cell.toStdString()));
        if (names.size() > 1 && std::ranges::count(names, "id") == 1 && std::ranges::count(names, "") == 0) {
            header_ = std::move(names);
            separator_ = separator;
        }
    }
    return std::nullopt;
}

std::optional<Report> LineDecoder::decode(const std::string& line, Format format) {
    const QString text = qt(line);
    const bool guesses = format == Format::Automatic;
    // A log puts a time or a level in front of the object.
    if (format == Format::Json || (guesses && trimmed(line).starts_with('{')))
        return json(line.substr(std::min(line.find('{'), line.size())));
    if (format == Format::KeyValue || (guesses && text.contains('=')))
        return keysAndValues(text);
    auto report = guesses || format == Format::CollectView || format == Format::Rime ? collectView(text) : std::nullopt;
    return !report && (guesses || format == Format::Csv) ? csv(text) : report;
}

} // namespace motelens::sink
