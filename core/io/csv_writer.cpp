#include "io/csv_writer.h"

#include <csv.h>
#include <utility>

namespace motelens {
namespace {

bool looksLikeFormula(std::string_view cell) {
    return cell.find_first_of("=+-@\t\r") == 0;
}

} // namespace

std::string_view withoutTextMark(std::string_view cell) {
    return cell.starts_with('\'') && looksLikeFormula(cell.substr(1)) ? cell.substr(1) : cell;
}

CsvText::CsvText(std::span<const std::string> headings) {
    for (const std::string& heading : headings)
        text(heading);
    endRow();
}

void CsvText::separate() {
    if (cells_++ > 0)
        text_ += ',';
}

CsvText& CsvText::text(std::string_view cell) {
    separate();
    const std::string safe = (looksLikeFormula(cell) ? "'" : "") + std::string(cell);
    if (safe.find_first_of(",;\"\t\r\n") == safe.npos) {
        text_ += safe;
        return *this;
    }
    std::string quoted(csv_write(nullptr, 0, safe.data(), safe.size()), '\0');
    csv_write(quoted.data(), quoted.size(), safe.data(), safe.size());
    text_ += quoted;
    return *this;
}

CsvText& CsvText::number(Value cell) {
    separate();
    appendValue(text_, cell);
    return *this;
}

void CsvText::endRow() {
    // A row of one NULL would otherwise be a blank line, which readers skip.
    if (text_.size() == rowStart_)
        text_ += "\"\"";
    text_ += '\n';
    cells_ = 0;
    rowStart_ = text_.size();
}

std::string CsvText::take() {
    rowStart_ = 0;
    return std::exchange(text_, {});
}

CsvText& CsvWriter::row() {
    constexpr std::size_t bufferBytes = 60'000;
    if (rows_.size() >= bufferBytes)
        file_.write(rows_.take());
    return rows_;
}

void CsvWriter::flush() {
    file_.write(rows_.take());
    file_.flush();
}

void CsvWriter::commit() {
    flush();
    file_.commit();
}

} // namespace motelens
