#include "io/splitter.h"

#include "model/input_limits.h"

#include <algorithm>
#include <csv.h>
#include <fmt/format.h>
#include <optional>
#include <utility>

namespace motelens {

Splitter::Splitter(Place before, char delimiter, Take take)
    : path_(std::move(before.file)), take_(std::move(take)), parser_(std::make_unique<csv_parser>()),
      line_(before.line) {
    csv_init(parser_.get(), 0);
    csv_set_delim(parser_.get(), static_cast<unsigned char>(delimiter));
}

Splitter::~Splitter() {
    csv_free(parser_.get());
}

bool Splitter::feed(std::string_view piece) {
    std::optional<std::string_view::iterator> feedAt;
    while (!piece.empty() && wanted_) {
        if (std::exchange(afterReturn_, false) && piece.front() == '\n') {
            piece.remove_prefix(1);
            continue;
        }
        if (!feedAt || *feedAt < piece.begin())
            feedAt = piece.begin() + std::min(piece.find('\n'), piece.size());
        const std::string_view upToFeed(piece.begin(), *feedAt);
        const auto end = piece.begin() + std::min(upToFeed.find('\r'), upToFeed.size());
        partLine_.append(piece.begin(), end);
        if (rowBytes_ + partLine_.size() > limits::lineBytes)
            throw InputError({path_, rowEnded_ ? line_ + 1 : rowLine_},
                             fmt::format("the row is over the limit of {} bytes{}", limits::lineBytes,
                                         rowEnded_ ? "" : "; is a closing quote missing?"));
        if (end == piece.end())
            break;
        afterReturn_ = *end == '\r';
        piece = {end + 1, piece.end()};
        partLine_ += '\n';
        feedLine(partLine_);
        partLine_.clear();
    }
    return wanted_;
}

void Splitter::finish() {
    if (!partLine_.empty())
        feed("\n");
    if (!rowEnded_ && wanted_)
        throw InputError({path_, rowLine_}, "a quote is opened here and never closed");
}

/// Nearly all lines have no quotes, and are cut where they lie, which is much quicker than the parser.
void Splitter::takeUnquoted(std::string_view line) {
    const auto delimiter = static_cast<char>(csv_get_delim(parser_.get()));
    cells_.clear();
    for (std::size_t start = 0, end = 0; end < line.size(); start = end + 1) {
        end = std::min(line.find(delimiter, start), line.size());
        const std::string_view cell = trimmed({line.data() + start, end - start});
        cells_.emplace_back(cell.data(), cell.size());
    }
    if (!std::ranges::all_of(cells_, &std::string_view::empty))
        wanted_ = take_(cells_, rowLine_);
}

void Splitter::feedLine(std::string_view line) {
    ++line_;
    if (rowEnded_) {
        line.remove_prefix(line.find_first_not_of(' '));
        if (trimmed(line).empty() || line.front() == '#')
            return;
        rowLine_ = line_;
        if (line.find('"') == line.npos)
            return takeUnquoted(line);
        text_.clear();
        ends_.clear();
    }
    rowEnded_ = false;
    const auto onCell = [](void* cell, std::size_t size, void* self) {
        auto& splitter = *static_cast<Splitter*>(self);
        splitter.text_ += trimmed({static_cast<const char*>(cell), size});
        splitter.ends_.push_back(splitter.text_.size());
    };
    const auto onRow = [](int, void* self) { static_cast<Splitter*>(self)->rowEnded_ = true; };
    csv_parse(parser_.get(), line.data(), line.size(), onCell, onRow, this);
    rowBytes_ = rowEnded_ ? 0 : rowBytes_ + line.size();
    if (!rowEnded_ || text_.empty())
        return;
    cells_.clear();
    std::size_t start = 0;
    for (const std::size_t end : ends_)
        cells_.emplace_back(text_.data() + std::exchange(start, end), text_.data() + end);
    wanted_ = take_(cells_, rowLine_);
}

} // namespace motelens
