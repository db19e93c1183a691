#pragma once

#include "io/cells.h"
#include "io/splitter.h"

namespace motelens {

/// Where a table's text is: in a file of its own, or within a scenario.
struct TableSource {
    std::string path;
    std::optional<std::string> text;
    /// Lines of that file above the table's text.
    std::size_t linesBefore = 0;

    /// The table in the scenario's `textKey`, or else in the file that `fileKey` names. Nothing if it has neither.
    static std::optional<TableSource> of(const Scenario& scenario, const std::string& fileKey, const std::string& file,
                                         const std::string& textKey, const std::string& text);
    void read(const std::function<bool(std::string_view)>& take) const;
};

/// The first column with one of these headings, tried in order. Case, spaces, punctuation and a unit do not count.
std::optional<std::size_t> findHeading(const Names& header, const Names& headings);

/// A file of delimited text, as people and spreadsheets save it: any usual separator, with or without a header, and
/// perhaps a title above that. Every reader of tables goes through this.
class DelimitedTable {
public:
    enum class Headings : std::uint8_t { Words, WordsOrIds };

    /// `keyHeadings` are those of a column that the table must have, which tell its header from a title.
    DelimitedTable(TableSource source, const DataSettings& settings, const Names& keyHeadings,
                   Headings headings = Headings::Words);

    const std::string& path() const { return source_.path; }
    /// Empty for a table with no header.
    const Names& header() const { return header_; }
    std::size_t width() const { return width_; }
    /// For a table whose rows may all lack their last cells.
    void widen(std::size_t width) { width_ = std::max(width_, width); }
    /// The first rows below the header.
    const std::vector<Names>& sample() const { return sample_; }
    /// The header, or the first row if there is none.
    Place start() const { return {path(), header_.empty() ? firstLine_ : headerLine_}; }

    std::optional<std::size_t> find(const Names& headings) const { return findHeading(header_, headings); }

    /// Gives each row as `width()` cells. A shorter row is an error unless `padShortRows`.
    void forEachRow(const std::function<void(const Cells&)>& take, bool padShortRows = false);

    // These are for the row being taken.
    [[noreturn]] void fail(std::string cause) const;
    std::size_t line() const { return line_; }
    Place place() const { return {path(), line_}; }
    /// NULL for a missing value, and nothing for text.
    std::optional<Value> tryNumber(std::string_view cell);
    /// NULL for a missing value. `what` names the column in an error.
    Value number(std::string_view cell, std::string_view what);
    /// Seconds since 1970, or since midnight for a time alone; NULL for a missing value, and nothing for other text.
    std::optional<double> tryClock(std::string_view cell);

private:
    void findHeader(const std::vector<std::pair<Names, std::size_t>>& rows, const Names& keyHeadings,
                    Headings headings);
    void fit(Cells& cells, bool padShortRows) const;
    void scan(const Splitter::Take& take) const;
    void settleAmbiguity();

    TableSource source_;
    char delimiter_ = ',';
    Names header_;
    std::size_t width_ = 0;
    std::size_t headerLine_ = 0;
    std::size_t firstLine_ = 0;
    std::size_t line_ = 0;
    std::vector<Names> sample_;
    NumberReader numbers_;
    ClockReader clocks_;
};

std::string_view withoutUnit(std::string_view heading);
/// A heading as a column's name, and the unit that it gives in brackets: "Temp (°C)" is "Temp" and "°C".
std::pair<std::string, std::string> nameAndUnit(std::string_view heading);

/// Whether a heading is one of these, as `findHeading` compares them.
bool isHeading(std::string_view heading, const Names& headings);

} // namespace motelens
