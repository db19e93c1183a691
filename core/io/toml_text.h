#pragma once

#include "model/scenario.h"

namespace motelens {

/// Edits valid TOML in place, touching only the lines that must change. A path's keys ignore case, and a number in it
/// picks from an array of tables. Values are given as TOML.
class TomlText {
public:
    using Entries = std::vector<std::pair<std::string, std::string>>;

    explicit TomlText(std::string text);

    const std::string& text() const { return text_; }

    void set(const Names& path, const std::string& value);
    /// A value, or a table and all in it. Nothing happens if it is not there.
    void remove(const Names& path);
    /// Adds a table to a top-level array of tables.
    void append(const std::string& array, const Entries& entries);

private:
    struct Document;

    void splice(std::size_t begin, std::size_t end, std::string replacement);
    void addBlock(const std::string& block);
    /// Removes one entry of an inline table or array, with its comma.
    void removeListed(std::size_t begin, std::size_t end);

    std::string text_;
    bool windowsLines_;
};

} // namespace motelens
