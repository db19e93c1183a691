#pragma once

#include "strategies/common/reading_table.h"
#include "strategies/tpsj/terms.h"

namespace motelens::tpsj {

struct Query final : TriggeredQuery {
    FilterTerms terms;

    Polymorphic<Task> makeTask(const MoteConfig& config) const override;
    std::string describeBulletin(ByteView bulletin, const MoteConfig& config) const override;

private:
    void writeOwn(ByteWriter& out, const Schema& schema) const override;
    void readOwn(ByteReader& in, const Schema& schema) override;
};

/// A phase-two query as it travels.
struct Injection {
    Epoch from;
    Epoch to;
    Filter filter;

    Bytes encode(const FilterTerms& terms, const MoteConfig& config) const;
    static Injection decode(ByteView bytes, const FilterTerms& terms, const MoteConfig& config);
};

} // namespace motelens::tpsj
