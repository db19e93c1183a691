#pragma once

#include "support/support.h"

#include <set>

namespace motelens::test {

/// A random query with windows and subqueries, over RandomCase's tables, and its answer by brute force. It shares no
/// code with the query engine: every window is gathered afresh from the whole stream, and joined by nested loops.
class WindowCase {
public:
    struct Row {
        std::int64_t ts = 0;
        Value node = 0;
        /// id, a and b, which every table and every subquery has.
        std::array<Value, 3> values{};
    };
    using Bag = std::vector<Row>;

    /// `period` is in milliseconds, and `field` lists that table's nodes.
    WindowCase(std::int64_t seed, std::int64_t period, ValueSet field);

    const std::string& query() const { return query_; }
    /// The names of the forms that it uses.
    const std::set<std::string>& forms() const { return forms_; }
    /// Whether a missing reading can only take rows away.
    bool onlyLosesRows() const { return onlyLosesRows_; }
    /// The readings are in order of epoch and node. Nothing if the answer is too large for a quick test.
    std::optional<Rows> expected(const Bag& readings, std::int64_t first, std::int64_t last) const;

private:
    struct Input {
        const Bag& readings;
        std::int64_t first;
        std::int64_t last;
    };
    /// The text of a part of the query, and what that part does.
    template <class Meaning>
    struct Part {
        std::string text;
        std::function<Meaning> apply;
    };
    using Stream = Part<Bag(const Input&)>;
    /// Gives what the window holds each time that it is renewed in the epoch.
    using Windowing = Part<std::vector<Bag>(const Bag& stream, std::int64_t epoch)>;
    /// Picks from the rows so far, at a time in milliseconds.
    using Extent = Part<Bag(const Bag& seen, std::int64_t now)>;
    using Test = Part<bool(const Row& p, const Row& q)>;
    using Shaping = Part<Bag(const std::vector<std::pair<Row, Row>>&)>;

    int upTo(int most) { return static_cast<int>(random_.below(static_cast<std::uint32_t>(most + 1))); }
    std::int64_t someTime(int leastHalves);
    std::string spell(std::int64_t milliseconds);
    Extent extent(bool& partitioned);
    Windowing window();
    Stream source(int depth);
    Test selection(const std::string& alias);
    Test joinTest();
    Shaping shaping(bool joins, std::string& grouping);
    Stream block(int depth);

    Random random_;
    std::int64_t period_;
    ValueSet field_;
    std::set<std::string> forms_;
    bool onlyLosesRows_ = true;
    bool showsEpoch_ = false;
    Stream root_;
    std::string query_;
};

} // namespace motelens::test
