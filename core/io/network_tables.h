#pragma once

#include "io/link_list.h"

namespace motelens {

/// Throws InputError if it is farther out than any network reaches.
void checkPosition(const Position& position, const Place& place);

/// Sorts nodes by id. Those whose names are not numbers are numbered in the file's order, and keep their names as
/// labels. Each attribute has a value for each row.
Nodes numberNodes(const std::string& path, const std::vector<NodeRow>& rows,
                  std::vector<StaticAttribute> attributes = {});

/// Reads id, x, y, perhaps z, and static attributes.
Nodes readNodeTable(const TableSource& source, const DataSettings& settings, Names& leftOut);

const Names& linkSenderHeadings();

/// Reads from, to, and perhaps a delivery probability. A row whose probability is missing or zero names two nodes but
/// no link.
LinkList readLinkTable(const TableSource& source, const DataSettings& settings);

/// The nodes as a table that `readNodeTable` reads back.
std::string nodeTableText(const Nodes& nodes);
/// The usable links as a table, by node id.
std::string linkTableText(const Nodes& nodes, const Links& links);

} // namespace motelens
