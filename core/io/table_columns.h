#pragma once

#include "io/table.h"
#include "model/topology.h"

#include <unordered_map>

/// What the readers of node, link and reading tables share.
namespace motelens {

/// The headings that a column of node ids goes by.
const Names& nodeHeadings();

/// The cell as a node's id, if it is a whole number in range.
std::optional<NodeId> asNodeId(std::string_view cell);

/// The same for every spelling of one node's id or name.
std::string nodeKey(std::string_view cell);

/// A node as a file gives it: by a number, or by a name.
struct NodeRow {
    std::string name;
    std::optional<Position> position;
    std::size_t line = 0;
    std::string label;
};

/// The nodes that a file mentions, in order of first mention.
class NodeRoll {
public:
    explicit NodeRoll(std::string path) : path_(std::move(path)) {}

    /// The node's place in the roll. Throws InputError past the limit on nodes.
    std::uint32_t enter(std::string_view name, std::size_t line);
    bool contains(std::string_view name) const { return places_.contains(nodeKey(name)); }
    const std::vector<NodeRow>& rows() const { return rows_; }

private:
    std::string path_;
    std::vector<NodeRow> rows_;
    std::unordered_map<std::string, std::uint32_t> places_;
};

/// Finds a node by what a table calls it: its id, or its label.
class NodeFinder {
public:
    explicit NodeFinder(const Nodes& nodes);

    std::optional<NodeIndex> operator()(std::string_view cell) const;
    bool usesLabels() const { return !labels_.empty(); }

private:
    const Nodes& nodes_;
    std::unordered_map<std::string, NodeIndex> labels_;
};

/// The columns of a table that hold attributes. One that turns out to hold only text is left out; text among numbers is
/// an error.
class AttributeColumns {
public:
    struct Attribute {
        std::size_t index = 0;
        std::string name;
        std::string unit;
        std::vector<Value> values;
        bool hasNumber = false;
        std::optional<InputError> firstText;
    };

    void add(const DelimitedTable& table, std::size_t index, std::string_view heading);
    void read(DelimitedTable& table, const Cells& cells);
    std::vector<Attribute> finish(Names& leftOut);

private:
    std::vector<Attribute> attributes_;
};

} // namespace motelens
