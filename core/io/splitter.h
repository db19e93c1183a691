#pragma once

#include "model/error.h"

#include <functional>
#include <memory>
#include <vector>

struct csv_parser;

namespace motelens {

using Cells = std::vector<std::string_view>;

/// Cuts delimited text into rows of trimmed cells. Blank rows, and lines that begin with #, are passed over.
class Splitter {
public:
    /// `take` gets each row with its line, and returns false to stop. The cells last until it returns.
    using Take = std::function<bool(Cells&, std::size_t line)>;

    /// The text begins on the line after `before`.
    Splitter(Place before, char delimiter, Take take);
    ~Splitter();
    Splitter(const Splitter&) = delete;
    Splitter& operator=(const Splitter&) = delete;

    /// False once `take` has asked to stop.
    bool feed(std::string_view piece);
    void finish();

private:
    void feedLine(std::string_view line);
    void takeUnquoted(std::string_view line);

    std::string path_;
    Take take_;
    std::unique_ptr<csv_parser> parser_;
    std::size_t line_ = 0;
    std::string partLine_;
    std::size_t rowLine_ = 1;
    std::size_t rowBytes_ = 0;
    bool afterReturn_ = false;
    bool rowEnded_ = true;
    bool wanted_ = true;
    std::string text_;
    std::vector<std::size_t> ends_;
    Cells cells_;
};

} // namespace motelens
