#include "io/toml_text.h"

#include "model/settings.h"

#include <QByteArray>

#include <algorithm>
#include <fmt/format.h>
#include <toml++/toml.h>

namespace motelens {
namespace {

std::string keyText(std::span<const std::string> path) {
    std::string text;
    for (const std::string& key : path) {
        const bool bare =
            !key.empty() && lowered(key).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == key.npos;
        text += (text.empty() ? "" : ".") + (bare ? key : tomlText(key));
    }
    return text;
}

} // namespace

/// The text parsed, with its places as byte offsets.
struct TomlText::Document {
    /// A node, and the key that leads to it unless it is the root or in an array.
    struct Step {
        const toml::node* node;
        const toml::key* key = nullptr;
    };

    explicit Document(std::string_view source) : text(source), root(toml::parse(source)) {}

    std::size_t offset(toml::source_position at) const {
        std::size_t place = 0;
        for (std::size_t line = 1; line < at.line; ++line)
            place = text.find('\n', place) + 1;
        for (std::size_t column = 1; column < at.column && place < text.size(); ++column) {
            do
                ++place;
            while (place < text.size() && (static_cast<unsigned char>(text[place]) & 0xc0) == 0x80);
        }
        return place;
    }

    std::size_t begin(const toml::node& node) const { return offset(node.source().begin); }
    std::size_t end(const toml::node& node) const { return offset(node.source().end); }
    std::size_t lineStart(std::size_t place) const { return place == 0 ? 0 : text.rfind('\n', place - 1) + 1; }
    std::size_t nextLine(std::size_t place) const { return std::min(text.find('\n', place), text.size() - 1) + 1; }

    /// Whether it is written after an equals sign or in an inline array, as opposed to being made by a header or a
    /// dotted key.
    bool isValue(const toml::node& node) const {
        if (node.is_table())
            return &node != &root && text[begin(node)] == '{';
        return !node.is_array_of_tables() || isValue(*node.as_array()->get(0));
    }

    /// Whether the table is the one that its header names, as `b` is for [a.b].
    bool hasHeader(const Step& step) const {
        if (step.node == &root || isValue(*step.node) ||
            text[text.find_first_not_of(" \t", lineStart(begin(*step.node)))] != '[')
            return false;
        return !step.key || text[text.find_first_not_of(" \t", offset(step.key->source().end))] == ']' ||
               !entriesOf(*step.node).empty();
    }

    /// The values directly in a table, and in the tables that its dotted keys make, each with its keys from there.
    std::vector<std::pair<std::vector<const toml::key*>, const toml::node*>> entriesOf(const toml::node& table) const {
        std::vector<std::pair<std::vector<const toml::key*>, const toml::node*>> entries;
        for (const auto& [key, node] : *table.as_table()) {
            const bool onHeaderLine = text[text.find_first_not_of(" \t", lineStart(offset(key.source().begin)))] == '[';
            if (isValue(node)) {
                entries.push_back({{&key}, &node});
            } else if (node.is_table() && !onHeaderLine) {
                for (auto& entry : entriesOf(node)) {
                    entry.first.insert(entry.first.begin(), &key);
                    entries.push_back(std::move(entry));
                }
            }
        }
        return entries;
    }

    /// As far along the path as exists, from the root.
    std::vector<Step> walk(const Names& path) const {
        std::vector<Step> steps{{&root}};
        for (const std::string& name : path) {
            Step next{nullptr};
            if (const toml::array* array = steps.back().node->as_array()) {
                next.node = array->get(std::stoul(name));
            } else if (const toml::table* table = steps.back().node->as_table()) {
                for (const auto& [key, node] : *table)
                    next = sameName(key.str(), name) ? Step{&node, &key} : next;
            }
            if (!next.node)
                break;
            steps.push_back(next);
        }
        return steps;
    }

    std::string_view text;
    toml::table root;
};

TomlText::TomlText(std::string text) : text_(std::move(text)), windowsLines_(text_.find("\r\n") != text_.npos) {
    if (!text_.ends_with('\n'))
        splice(text_.size(), text_.size(), "\n");
}

void TomlText::splice(std::size_t begin, std::size_t end, std::string replacement) {
    if (windowsLines_)
        replacement = QByteArray::fromStdString(replacement).replace('\n', "\r\n").toStdString();
    text_.replace(begin, end - begin, replacement);
}

void TomlText::addBlock(const std::string& block) {
    const bool afterBlank = text_.ends_with("\n\n") || text_.ends_with("\n\r\n");
    splice(text_.size(), text_.size(), (afterBlank ? "" : "\n") + block);
}

void TomlText::removeListed(std::size_t begin, std::size_t end) {
    const std::size_t after = text_.find_first_not_of(" \t\r\n", end);
    const std::size_t before = text_.find_last_not_of(" \t", begin - 1);
    if (text_[after] == ',')
        splice(begin, text_.find_first_not_of(" \t", after + 1), "");
    else
        splice(text_[before] == ',' ? before : begin, end, "");
}

void TomlText::set(const Names& path, const std::string& value) {
    const Document document(text_);
    const auto steps = document.walk(path);
    if (steps.size() == path.size() + 1)
        return splice(document.begin(*steps.back().node), document.end(*steps.back().node), value);

    // It goes in the nearest table that has braces or a header, with a dotted key for the rest of the way.
    std::size_t holder = steps.size() - 1;
    while (holder > 0 && !document.isValue(*steps[holder].node) && !document.hasHeader(steps[holder]))
        --holder;
    const toml::node& table = *steps[holder].node;
    const std::string entry = fmt::format("{} = {}", keyText(std::span(path).subspan(holder)), value);
    if (document.isValue(table)) {
        const std::size_t last = text_.find_last_not_of(" \t", document.end(table) - 2) + 1;
        return splice(last, last, (table.as_table()->empty() ? " " : ", ") + entry);
    }
    const bool dottedAlready = holder + 1 < steps.size() && !document.entriesOf(*steps[holder + 1].node).empty() &&
                               steps.size() == path.size();
    if (holder + 1 < path.size() && !dottedAlready)
        return addBlock(fmt::format("[{}]\n{} = {}\n", keyText(std::span(path).first(path.size() - 1)),
                                    keyText({&path.back(), 1}), value));
    std::size_t place = holder == 0 ? 0 : document.nextLine(document.begin(table));
    for (const auto& [keys, node] : document.entriesOf(table))
        place = std::max(place, document.nextLine(document.end(*node) - 1));
    splice(place, place, entry + '\n');
}

void TomlText::remove(const Names& path) {
    const Document document(text_);
    const auto steps = document.walk(path);
    if (steps.size() != path.size() + 1)
        return;
    const toml::node& node = *steps.back().node;
    if (!document.isValue(node)) {
        // Last line first, so that the places of the others hold.
        std::map<std::size_t, std::size_t, std::greater<>> lines;
        for (const auto& [keys, value] : document.entriesOf(node))
            lines[document.lineStart(document.begin(*value))] = document.nextLine(document.end(*value) - 1);
        if (document.hasHeader(steps.back())) {
            const std::size_t header = document.lineStart(document.begin(node));
            const std::size_t above = header == 0 ? 0 : document.lineStart(header - 1);
            lines[trimmed(text_.substr(above, header - above)).empty() ? above : header] = document.nextLine(header);
        }
        for (const auto& [begin, end] : lines)
            splice(begin, end, "");
        return;
    }
    const bool listed = std::any_of(steps.begin(), steps.end() - 1,
                                    [&](const Document::Step& step) { return document.isValue(*step.node); });
    if (!listed)
        return splice(document.lineStart(document.begin(node)), document.nextLine(document.end(node) - 1), "");
    const std::size_t key = steps.back().key
                                ? text_.find_last_of("{,", document.offset(steps.back().key->source().begin)) + 1
                                : document.begin(node);
    removeListed(text_.find_first_not_of(" \t", key), document.end(node));
}

void TomlText::append(const std::string& array, const Entries& entries) {
    const Document document(text_);
    const auto steps = document.walk({array});
    Names lines;
    for (const auto& [key, value] : entries)
        lines.push_back(fmt::format("{} = {}", key, value));
    if (steps.size() == 1 || !document.isValue(*steps[1].node))
        return addBlock(
            fmt::format("[[{}]]\n{}\n", steps.size() == 1 ? array : steps[1].key->str(), fmt::join(lines, "\n")));
    const toml::array& list = *steps[1].node->as_array();
    const std::size_t place = list.empty() ? document.begin(list) + 1 : document.end(list.back());
    splice(place, place, fmt::format("{}{{ {} }}", list.empty() ? "" : ", ", fmt::join(lines, ", ")));
}

} // namespace motelens
