#pragma once

#include "io/files.h"
#include "model/value.h"

#include <span>

namespace motelens {

/// Builds comma-separated text.
class CsvText {
public:
    explicit CsvText(std::span<const std::string> headings);

    /// A spreadsheet will show it as text: one that looks like a formula gets an apostrophe before it.
    CsvText& text(std::string_view cell);
    CsvText& number(Value cell);
    template <std::integral Whole>
    CsvText& number(Whole cell) {
        return number(static_cast<Value>(cell));
    }
    void endRow();

    std::size_t size() const { return text_.size(); }
    /// The rows since the last call.
    std::string take();

private:
    void separate();

    std::string text_;
    std::size_t cells_ = 0;
    std::size_t rowStart_ = 0;
};

/// Takes off the apostrophe that `CsvText::text` put on.
std::string_view withoutTextMark(std::string_view cell);

/// Writes a CSV file, which appears only when it is committed.
class CsvWriter {
public:
    CsvWriter(const std::string& path, std::span<const std::string> headings) : file_(path), rows_(headings) {}

    /// For one more row, which the caller ends.
    CsvText& row();
    void flush();
    void commit();

private:
    OutputFile file_;
    CsvText rows_;
};

} // namespace motelens
