#pragma once

#include "run/setup.h"

namespace motelens {

/// Builds what a scenario describes, reading the files that it names. It remembers the last network and trace, so that
/// a scenario that differs only in its query, say, is ready at once.
class Loader {
public:
    std::shared_ptr<const Topology> topology(const Scenario& scenario);
    std::shared_ptr<const Deployment> deployment(const Scenario& scenario);
    std::shared_ptr<const Setup> setup(const Scenario& scenario) { return prepare(scenario, deployment(scenario)); }

private:
    template <class T>
    struct Cached {
        std::string key;
        std::shared_ptr<const T> value;
    };

    Cached<Topology> topology_;
    Cached<Trace> trace_;
};

} // namespace motelens
