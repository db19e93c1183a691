#pragma once

#include "io/table.h"
#include "model/topology.h"

namespace motelens {

/// A node as a file gives it: by a number, or by a name.
struct NodeRow {
    std::string name;
    std::optional<Position> position;
    std::size_t line = 0;
    std::string label;
};

struct LinkRow {
    std::string from;
    std::string to;
    float delivery = 1;
    std::size_t line = 0;
};

/// Sorts nodes by id. Those whose names are not numbers are numbered in the file's order, and keep their names as
/// labels. Each attribute has a value for each row.
Nodes numberNodes(const std::string& path, const std::vector<NodeRow>& rows,
                  std::vector<StaticAttribute> attributes = {});

/// Reads id, x, y, perhaps z, and static attributes.
Nodes readNodeTable(const TableSource& source, const DataSettings& settings, Names& leftOut);

const Names& linkSenderHeadings();

/// Reads from, to, and perhaps a delivery probability. A row whose probability is missing or zero names two nodes but
/// no link.
std::vector<LinkRow> readLinkTable(const TableSource& source, const DataSettings& settings);

/// The nodes as a table that `readNodeTable` reads back.
std::string nodeTableText(const Nodes& nodes);
/// The usable links as a table, by node id.
std::string linkTableText(const Nodes& nodes, const Links& links);

/// The nodes that the links name, in order of first mention.
std::vector<NodeRow> nodesNamedIn(const std::vector<LinkRow>& links);

/// Links that name a node which is not there are left out and counted.
Links resolveLinks(const std::vector<LinkRow>& rows, const Nodes& nodes, std::size_t& unknown);

} // namespace motelens
