#include "support/support.h"

#include "io/scenario_reader.h"

#include <QFileInfo>

#include <fmt/format.h>

namespace motelens::test {
namespace {

struct Collecting final : Observer {
    std::vector<Event>* events = nullptr;

    void observe(Event event) override { events->push_back(std::move(event)); }
};

const auto rowOrder = [](RowView a, RowView b) { return KeyOrder()(a, b); };

} // namespace

std::shared_ptr<const Setup> setUp(const std::string& text, const Names& overrides) {
    return Loader().setup(parseScenario("format = 1\n" + text, "test.toml", overrides));
}

std::shared_ptr<const Setup> example(const std::string& name, const Names& overrides) {
    return Loader().setup(readScenario(sourcePath("scenarios/" + name + ".toml"), overrides));
}

std::string sourcePath(const std::string& relative) {
    return MOTELENS_SOURCE "/" + relative;
}

std::string publicData(const std::string& relative) {
    const std::string path =
        qEnvironmentVariable("MOTELENS_PUBLIC_DATA", sourcePath("public-data").c_str()).toStdString() + '/' + relative;
    return QFileInfo::exists(qt(path)) ? path : "";
}

Outcome::Outcome(const std::shared_ptr<const Setup>& setup, bool inDetail) {
    Collecting collector;
    collector.events = &events;
    collector.wantsDetail = inDetail;
    run = std::make_unique<Run>(setup, true, &collector);
    run->finish();
    run->results.observer = nullptr;
    summary = summarise(run->simulation, run->results);
}

Rows Outcome::rows(std::size_t stage) {
    Rows rows;
    Answer& answer = run->results.stages().at(stage).answer;
    answer.forEachRow(0, answer.rowCount(), [&](RowView row, auto) { rows.emplace_back(row.begin(), row.end()); });
    return normalised(std::move(rows));
}

Rows normalised(Rows rows) {
    // The nudge keeps a value that lies half-way from rounding differently for an error in its last bit.
    for (auto& row : rows)
        std::ranges::transform(row, row.begin(), [](Value value) { return std::round(value * 1e6 + 0.0137) / 1e6; });
    std::ranges::sort(rows, rowOrder);
    return rows;
}

Rows minus(const Rows& a, const Rows& b) {
    Rows rest;
    std::ranges::set_difference(a, b, std::back_inserter(rest), rowOrder);
    return rest;
}

QString difference(const Rows& got, const Rows& wanted) {
    std::string text;
    for (const auto& [word, rows] : {std::pair("missing", minus(normalised(wanted), normalised(got))),
                                     {"extra", minus(normalised(got), normalised(wanted))}}) {
        if (!rows.empty())
            text += fmt::format("{} {}, such as ({}). ", rows.size(), word, fmt::join(rows.front(), ", "));
    }
    return qt(text);
}

QString errorOf(const std::function<void()>& act) {
    try {
        act();
    } catch (const InputError& error) {
        return error.what();
    }
    return "(no error)";
}

std::string Folder::write(const std::string& name, std::string_view bytes) const {
    writeFile(*this / name, bytes);
    return *this / name;
}

QByteArray Folder::read(const std::string& name) const {
    QFile file(qt(*this / name));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace motelens::test
