#include "io/table.h"

#include "io/files.h"
#include "io/recording.h"
#include "model/input_limits.h"

#include <QFileInfo>

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

constexpr std::size_t sampleRows = 200;
constexpr std::size_t titleRows = 20;
/// More than a spreadsheet has. Few may be attributes, but a trace may have a column for each node.
constexpr std::size_t mostColumns = 20'000;
using SampleRows = std::vector<std::pair<Names, std::size_t>>;

std::size_t filled(const Names& cells) {
    return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
}

SampleRows split(const TableSource& source, std::string_view text, char delimiter) {
    SampleRows rows;
    Splitter splitter({source.path, source.linesBefore}, delimiter, [&](const Cells& cells, std::size_t line) {
        rows.emplace_back(Names(cells.begin(), cells.end()), line);
        return rows.size() < sampleRows;
    });
    splitter.feed(text);
    return rows;
}

/// The share of cells that are numbers or times, in rows that the delimiter cuts at all.
double plausibility(const SampleRows& rows) {
    double values = 0;
    double cells = 0;
    for (const auto& [row, line] : rows) {
        cells += static_cast<double>(filled(row));
        if (row.size() > 1)
            values += static_cast<double>(std::ranges::count_if(row, isValue)) + 0.01;
    }
    return cells == 0 ? 0 : values / cells;
}

bool isTotals(const Cells& cells) {
    return sameName(cells.front(), "total") || sameName(cells.front(), "totals") || sameName(cells.front(), "sum");
}

/// The first column is a key, which has no unit.
bool isUnits(const Cells& cells) {
    return isMissing(cells.front()) && std::ranges::none_of(cells, isValue);
}

/// Whether the row is like time,1,2,3: words that stand over values, and then ids.
bool isHeaderOfIds(const Names& row, const Names& below) {
    const auto ids = std::ranges::find_if(row, isValue);
    const auto isId = [](const std::string& cell) { return cell.find_first_not_of("0123456789") == cell.npos; };
    return ids != row.begin() && ids != row.end() && ids - row.begin() <= std::ssize(below) &&
           std::all_of(below.begin(), below.begin() + (ids - row.begin()), isValue) &&
           std::all_of(ids, row.end(), [&](const std::string& cell) { return isId(cell) || !isValue(cell); });
}

Names words(const Names& cells) {
    Names result;
    for (const QString& word : qt(fmt::format("{}", fmt::join(cells, " "))).simplified().split(' '))
        result.push_back(word.toStdString());
    return result;
}

} // namespace

std::string_view withoutUnit(std::string_view heading) {
    const std::size_t open = heading.find_first_of("([");
    const bool hasUnit = open != heading.npos && open > 0 && (heading.back() == ')' || heading.back() == ']');
    return trimmed(hasUnit ? heading.substr(0, open) : heading);
}

std::pair<std::string, std::string> nameAndUnit(std::string_view heading) {
    std::string name(withoutUnit(heading));
    const std::string_view unit = trimmed(trimmed(heading).substr(name.size()));
    std::ranges::replace_if(
        name, [](char c) { return c == ' ' || c == '-' || c == '\n' || c == '"'; }, '_');
    return {name, std::string(unit.empty() ? "" : unit.substr(1, unit.size() - 2))};
}

bool isHeading(std::string_view heading, const Names& headings) {
    std::string key = lowered(nameAndUnit(heading).first);
    std::erase_if(key, [](char c) { return c == '_' || c == '#' || c == '.' || c == '/'; });
    return std::ranges::count(headings, key) > 0;
}

std::optional<std::size_t> findHeading(const Names& header, const Names& headings) {
    for (const std::string& wanted : headings) {
        const auto found = std::ranges::find_if(header, [&](const auto& each) { return isHeading(each, {wanted}); });
        if (found != header.end())
            return static_cast<std::size_t>(found - header.begin());
    }
    return std::nullopt;
}

std::optional<TableSource> TableSource::of(const Scenario& scenario, const std::string& fileKey,
                                           const std::string& file, const std::string& textKey,
                                           const std::string& text) {
    if (!file.empty() && !text.empty())
        scenario.reject(fileKey, fmt::format("both {} and {} are given; keep one", fileKey, textKey));
    if (!text.empty())
        return TableSource{scenario.placeOf(textKey).file, text,
                           std::max<std::size_t>(scenario.placeOf(textKey).line, 1) - 1};
    if (file.empty())
        return std::nullopt;
    const std::string path = resolvePath(file, scenario.path);
    if (!QFileInfo(qt(path)).isFile())
        scenario.reject(fileKey,
                        fmt::format("there is no file '{}'; {} is relative to the scenario's folder", path, fileKey));
    if (fileKey != "data.file" || !Recording::isOne(path))
        return TableSource{path};
    std::string readings;
    Recording(path, Recording::Mode::Open).readTrace([&](std::string_view piece) { readings += piece; });
    return TableSource{path, std::move(readings)};
}

void TableSource::read(const std::function<bool(std::string_view)>& take) const {
    constexpr std::size_t pieceBytes = 1 << 16;
    if (!text)
        return readText(path, limits::dataBytes, take);
    for (std::size_t start = 0; start < text->size() && take(std::string_view(*text).substr(start, pieceBytes));)
        start += pieceBytes;
}

DelimitedTable::DelimitedTable(TableSource source, const DataSettings& settings, const Names& keyHeadings,
                               Headings headings)
    : source_(std::move(source)), numbers_(settings.decimal), clocks_(settings.dates) {
    std::string text;
    source_.read([&](std::string_view piece) {
        text += piece;
        return text.size() < limits::lineBytes / 2;
    });
    if (const std::size_t zero = text.find('\0'); zero != text.npos) {
        const auto lines = static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, zero), '\n'));
        throw InputError({path(), source_.linesBefore + lines + 1},
                         "there is a zero byte here, so the file is damaged or not text; save the table as CSV");
    }
    if (text.size() < limits::lineBytes / 2)
        text += '\n';
    // A header is often written as a comment.
    if (const std::size_t end = text.find_first_of("\r\n"); text.starts_with('#') && end != text.npos)
        text[0] = ' ';

    SampleRows rows;
    double best = -1;
    for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
        SampleRows candidate = split(source_, text, delimiter);
        // Between numbers, a comma may be a decimal mark, which the first three can never be.
        const double score = plausibility(candidate) * (delimiter == ',' ? 0.9 : delimiter == ' ' ? 0.8 : 1);
        if (score > best) {
            best = score;
            delimiter_ = delimiter;
            rows = std::move(candidate);
        }
    }
    findHeader(rows, keyHeadings, headings);
    for (const Names& row : sample_) {
        for (const std::string& cell : row) {
            numbers_.study(cell);
            clocks_.study(cell);
        }
    }
    if (numbers_.ambiguousCell() || clocks_.ambiguousCell())
        settleAmbiguity();
}

void DelimitedTable::findHeader(const SampleRows& rows, const Names& keyHeadings, Headings headings) {
    const auto widthOf = [this](const Names& cells) { return delimiter_ == ' ' ? filled(cells) : cells.size(); };
    const auto countWidths = [&](SampleRows::const_iterator from) {
        std::map<std::size_t, std::size_t> widths;
        std::for_each(from, rows.end(), [&](const auto& row) { ++widths[widthOf(row.first)]; });
        return widths;
    };
    const auto commonest = [](const auto& widths) {
        return std::ranges::max_element(widths, {}, [](auto& each) { return each.second; })->first;
    };
    const auto isData = [](const auto& row) {
        const auto values = static_cast<std::size_t>(std::ranges::count_if(row.first, isValue));
        return filled(row.first) > 1 && values > 0 && 3 * values >= filled(row.first);
    };
    const auto hasKey = [&](const auto& row) {
        const auto isKey = [&](const std::string& cell) { return isHeading(cell, keyHeadings); };
        return filled(row.first) > 1 ? std::ranges::any_of(row.first, isKey) : false;
    };
    // Rows of a title may hold a date, a number or a key too, so the row most like a header wins over them.
    auto first = std::ranges::find_if(rows, isData);
    const auto top = std::span(rows).first(std::min(rows.size(), titleRows));
    const std::size_t usualWidth = rows.empty() ? 0 : commonest(countWidths(rows.begin()));
    const auto keyed = std::ranges::max_element(top, {}, [&](const auto& row) {
        return std::tuple(hasKey(row) && !isData(row), filled(row.first) == usualWidth, filled(row.first));
    });
    const auto numbered =
        headings == Headings::Words ? top.end() : std::ranges::adjacent_find(top, [&](auto& row, auto& below) {
            return filled(row.first) + 1 >= usualWidth && isHeaderOfIds(row.first, below.first);
        });
    const bool isKeyed = keyed != top.end() && hasKey(*keyed) && !isData(*keyed);
    if (numbered != top.end() && (!isKeyed || filled(keyed->first) + 1 < usualWidth))
        first = rows.begin() + (numbered - top.begin()) + 1;
    else if (isKeyed)
        first = rows.begin() + (keyed - top.begin()) + 1;
    else if (first == rows.end())
        first = rows.begin();
    if (first == rows.end()) {
        // A quote that is never closed swallows them, and only reading to the end tells.
        scan([](auto&&...) { return true; });
        throw InputError({path()}, "the file has no rows of data");
    }
    firstLine_ = first->second;

    std::transform(first, rows.end(), std::back_inserter(sample_), [](const auto& row) { return row.first; });
    // With spaces between cells a missing value shortens its row, so the fullest row shows the width.
    const auto widths = countWidths(first);
    width_ = delimiter_ == ' ' ? widths.rbegin()->first : commonest(widths);
    if (first != rows.begin()) {
        Names header = (first - 1)->first;
        if (delimiter_ == ' ' || header.size() == 1)
            header = header.size() == 1 || std::ranges::count(header, "") > 0 ? words(header) : header;
        if (header.size() == width_ || hasKey(std::pair(header, 0))) {
            header_ = std::move(header);
            headerLine_ = (first - 1)->second;
            width_ = header_.size();
        }
    }
    if (width_ > mostColumns)
        throw InputError(start(), fmt::format("the table has over {} columns", mostColumns));
}

void DelimitedTable::scan(const Splitter::Take& take) const {
    Splitter splitter({path(), source_.linesBefore}, delimiter_,
                      [&](Cells& cells, std::size_t line) { return line < firstLine_ || take(cells, line); });
    source_.read([&](std::string_view piece) { return splitter.feed(piece); });
    splitter.finish();
}

/// Reads the whole file for a cell that shows how the doubtful ones are meant.
void DelimitedTable::settleAmbiguity() {
    std::size_t numberLine = 0;
    std::size_t dateLine = 0;
    std::string number;
    scan([&](const Cells& cells, std::size_t line) {
        for (const std::string_view cell : cells) {
            numbers_.study(cell);
            clocks_.study(cell);
            if (const std::string* doubtful = numbers_.ambiguousCell();
                doubtful && *doubtful == cell && number != cell) {
                number = cell;
                numberLine = line;
            }
            if (dateLine == 0 && clocks_.ambiguousCell() && *clocks_.ambiguousCell() == cell)
                dateLine = line;
        }
        return numbers_.ambiguousCell() || clocks_.ambiguousCell();
    });
    if (const std::string* cell = numbers_.ambiguousCell()) {
        // Spreadsheets put semicolons between cells where the decimal mark is a comma.
        const bool comma = cell->find(',') != cell->npos;
        if (comma || delimiter_ == ';')
            throw InputError({path(), numberLine},
                             fmt::format("the {} in {} may mark decimals or thousands; set data.decimal to \"comma\" "
                                         "or \"point\"",
                                         comma ? "comma" : "point", inQuotes(*cell)));
        numbers_ = NumberReader(DecimalMark::Point);
    }
    if (const std::string* cell = clocks_.ambiguousCell())
        throw InputError({path(), dateLine},
                         fmt::format("the date {} may have its day or its month first; set data.dates to "
                                     "\"day-first\" or \"month-first\"",
                                     inQuotes(*cell)));
}

void DelimitedTable::fit(Cells& cells, bool padShortRows) const {
    while (cells.size() > width_ && cells.back().empty())
        cells.pop_back();
    // Two spaces are a missing value if that gives the right count, and otherwise padding.
    if (delimiter_ == ' ' && cells.size() > width_)
        std::erase(cells, "");
    if (cells.size() > width_ || (cells.size() < width_ && !padShortRows))
        fail(fmt::format("the row has {} cell{}, but {} {}", cells.size(), cells.size() == 1 ? "" : "s",
                         header_.empty() ? "the others have" : "the header has", width_));
    cells.resize(width_);
}

void DelimitedTable::forEachRow(const std::function<void(const Cells&)>& take, bool padShortRows) {
    scan([&](Cells& cells, std::size_t line) {
        line_ = line;
        if (cells.size() != width_)
            fit(cells, padShortRows);
        // Files that were joined end to end repeat their header.
        const bool noData = !header_.empty() && (std::ranges::equal(cells, header_) || isTotals(cells) ||
                                                 (line == firstLine_ && isUnits(cells)));
        if (!noData)
            take(cells);
        return true;
    });
}

void DelimitedTable::fail(std::string cause) const {
    throw InputError(place(), std::move(cause));
}

std::optional<Value> DelimitedTable::tryNumber(std::string_view cell) {
    if (isMissing(cell))
        return null;
    if (!numbers_.knowsMark()) {
        numbers_.study(cell);
        if (numbers_.ambiguousCell())
            settleAmbiguity();
    }
    return numbers_.read(cell);
}

Value DelimitedTable::number(std::string_view cell, std::string_view what) {
    const auto value = tryNumber(cell);
    if (!value)
        fail(fmt::format("{} should be a number, but is {}", what, inQuotes(cell)));
    return *value;
}

std::optional<double> DelimitedTable::tryClock(std::string_view cell) {
    if (isMissing(cell))
        return null;
    clocks_.study(cell);
    if (clocks_.ambiguousCell())
        settleAmbiguity();
    return clocks_.read(cell);
}

} // namespace motelens
