#pragma once

#include "support/support.h"

namespace motelens::test {

/// A random network, trace and query, with the query's meaning spelt out for SQLite.
class RandomCase {
public:
    /// With `paired`, the query is a join in which a static predicate picks the pairs of nodes.
    RandomCase(std::int64_t seed, int epochs, bool paired = false);

    /// The scenario's text, for `setUp`.
    const std::string& scenario() const { return scenario_; }
    const std::string& query() const { return query_; }
    bool isAggregate() const { return aggregate_; }
    /// For a row of the answer, the epoch of its earliest reading or a bound below that.
    Value earliestEpochOf(RowView row) const {
        return aggregate_ ? row[0] - reach_ : std::min(row[0], row[joins_ ? 1 : 0]);
    }

    /// SQLite's answer over the readings that `taken` lets through.
    Rows expected(const std::function<bool(NodeId, Epoch)>& taken = {}) const;

private:
    /// The same thing in our language and in SQLite's.
    struct Text {
        std::string ours;
        std::string theirs;

        Text(const char* both) : ours(both), theirs(both) {}
        Text(std::string own, std::string sqlite) : ours(std::move(own)), theirs(std::move(sqlite)) {}
        Text operator+(const Text& more) const { return {ours + more.ours, theirs + more.theirs}; }
    };

    int upTo(int most) { return static_cast<int>(random_.below(static_cast<std::uint32_t>(most + 1))); }
    /// One of the forms, with `$` for the alias, `#` for a number up to `most` and `@` for a comparison.
    Text pick(std::initializer_list<Text> forms, const std::string& alias = {}, int most = 9);

    void makeNetwork(int epochs);
    Text selection(const std::string& alias);
    Text joinPredicate();
    Text timeCondition();
    void makeQuery(bool paired);

    Random random_;
    /// id, x, y, zone; and ts, id, a, b, c.
    Rows nodes_;
    Rows readings_;
    std::string field_;
    std::string scenario_;
    std::string query_;
    std::string sql_;
    bool aggregate_ = false;
    bool joins_ = false;
    int reach_ = 0;
};

/// MOTELENS_CASES makes a longer search of it.
std::int64_t caseCount(int usual);

std::string oneOf(Random& random, const Names& choices);
/// A deadline, and mostly a plan that `auto` must use.
Names autoSettings(Random& random);

} // namespace motelens::test
