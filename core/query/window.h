#pragma once

#include "query/expression.h"

#include <optional>
#include <variant>

namespace motelens {

/// Both ends are included.
struct EpochRange {
    Epoch first;
    Epoch last;

    bool has(Epoch epoch) const { return first <= epoch && epoch <= last; }
};

/// How many epochs before an evaluation its rows may have been stamped.
struct Ages {
    Epochs newest;
    /// Nothing where there is no bound.
    std::optional<Epochs> oldest = Epochs(0);
};

/// Which of a stream's rows a query sees, and when that is renewed.
struct Window {
    /// How far back from now the window reaches, both ends included.
    template <class Distance>
    struct Extent {
        Distance newest;
        Distance oldest;
    };
    using InTime = Extent<Duration>;
    using InRows = Extent<std::int64_t>;

    /// The length of an epoch.
    Duration period{};
    /// The time between renewals, unless `rowSlide` counts the rows between them.
    Duration slide{};
    std::int64_t rowSlide = 0;
    /// Whether it is renewed whenever the sensors are read.
    bool everySample = true;
    std::variant<InTime, InRows> extent = InTime{Duration(), Duration()};
    /// Rows are counted apart for each value of these.
    std::vector<Expr> partition;

    /// Whether a row's being inside it depends on the row's stamp alone, and not on the other rows.
    bool goesByTime() const { return rowSlide == 0 && std::holds_alternative<InTime>(extent); }
    /// Whether it holds each epoch's rows in that epoch, and no others.
    bool isNow() const;
    /// How far into the epoch each renewal by time falls.
    std::vector<Duration> renewalsIn(Epoch epoch) const;
    /// The epochs that an extent in time covers, that far into an epoch.
    EpochRange rangeAt(Epoch epoch, Duration offset = {}) const;
    Ages agesWhenRenewed() const;
    /// Until it is renewed again.
    Ages agesWhileHeld() const;
};

} // namespace motelens
