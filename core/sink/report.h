#pragma once

#include "model/ids.h"
#include "model/input_limits.h"
#include "model/units.h"
#include "model/value.h"

#include <optional>
#include <string>
#include <vector>

namespace motelens::sink {

struct Field {
    /// Lower-case letters, digits and underscores. `id` is the node that it is from.
    std::string name;
    Value value = null;
};

std::optional<NodeId> asNode(Value value);

/// What one packet or line says, or one of the samples in it.
struct Report {
    static constexpr std::size_t mostFields = 64;
    /// Over all of a stream. With the built-in ones, a trace must stay within its limit.
    static constexpr std::size_t mostColumns = limits::columns - 10;

    std::string format;
    std::vector<Field> fields;
    /// Its place among its message's samples, and how many there are.
    std::uint16_t sample = 0;
    std::uint16_t samples = 1;
    /// The time between samples, if the message states it.
    std::optional<Seconds> interval;
    /// False for one that names no node, or only tells of the routing layer's doings.
    bool isReading = true;

    /// NULL if it has no such field.
    Value operator[](std::string_view name) const;
    /// For a reading.
    NodeId node() const { return asNode((*this)["id"]).value(); }

    /// Such as "MViz id=3 count=7".
    std::string text() const;
};

/// A heading or key as a field's name; empty if it cannot be one.
std::string fieldName(std::string_view heading);

/// The column that a field is stored and queried as: its name, with `sent_` in front if that is a built-in column's.
std::string columnName(const std::string& field);

} // namespace motelens::sink
