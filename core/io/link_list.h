#pragma once

#include "io/table_columns.h"

namespace motelens {

/// Links as a file lists them, between nodes that it calls by id or by name. Throws InputError past the limits.
class LinkList {
public:
    explicit LinkList(const std::string& path) : path_(path), nodes_(path) {}

    /// With no chance of delivery, it names two nodes but no link.
    void add(std::string_view from, std::string_view to, float delivery, std::size_t line = 0);
    /// Takes the link that was added last to work the other way too.
    void mirrorLast();
    /// If no link is listed both ways, takes each to work both ways, and says whether it did.
    bool mirrorIfAllOneWay();
    void setDeliveries(const std::function<float(std::size_t link, const NodeRow& receiver)>& deliveryOf);

    std::size_t size() const { return rows_.size(); }
    /// The nodes that the links name, in order of first mention.
    const std::vector<NodeRow>& nodes() const { return nodes_.rows(); }
    /// Links that name a node which is not there are left out and counted.
    Links resolve(const Nodes& nodes, std::size_t& unknown) const;

private:
    struct Row {
        std::uint32_t from = 0;
        std::uint32_t to = 0;
        float delivery = 1;
    };

    void append(Row row, std::size_t line);

    std::string path_;
    NodeRoll nodes_;
    std::vector<Row> rows_;
};

} // namespace motelens
