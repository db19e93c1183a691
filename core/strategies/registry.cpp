#include "strategies/registry.h"

#include "strategies/auto/auto.h"
#include "strategies/flooding/flooding.h"
#include "strategies/shipping/shipping.h"
#include "strategies/snee/snee.h"
#include "strategies/substrate/substrate.h"
#include "strategies/tpsj/tpsj.h"

namespace motelens {

const std::vector<Strategy>& strategies() {
    static const std::vector<Strategy> all{
        centralizedStrategy(), naiveStrategy(), floodingStrategy(), tpsjStrategy(), baseStrategy(),
        yang07Strategy(),      ghtStrategy(),   innetStrategy(),    sneeStrategy(), autoStrategy(),
    };
    return all;
}

Names strategyNames() {
    Names names;
    std::ranges::transform(strategies(), std::back_inserter(names), &Strategy::name);
    return names;
}

} // namespace motelens
