#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <vector>

namespace motelens {

/// The number that users, files and queries know a node by.
enum class NodeId : std::uint32_t {};

/// A node's place in its topology, which is also its radio address. Indices rise with ids.
enum class NodeIndex : std::uint32_t {};
inline constexpr NodeIndex noNode{std::numeric_limits<std::uint32_t>::max()};

/// A column's place in the schema.
enum class ColumnIndex : std::uint16_t {};

template <class Id>
constexpr auto raw(Id id) {
    return static_cast<std::underlying_type_t<Id>>(id);
}

inline auto nodeIndices(std::size_t count) {
    return std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(count)) |
           std::views::transform([](std::uint32_t index) { return NodeIndex{index}; });
}

/// One value for each node of a topology.
template <class T>
class PerNode : public std::vector<T> {
public:
    using std::vector<T>::vector;
    decltype(auto) operator[](NodeIndex node) { return std::vector<T>::operator[](raw(node)); }
    decltype(auto) operator[](NodeIndex node) const { return std::vector<T>::operator[](raw(node)); }
};

} // namespace motelens
