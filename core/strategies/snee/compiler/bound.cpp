#include "model/input_limits.h"
#include "strategies/snee/compiler/forecast.h"

#include <glpk.h>

namespace motelens::snee {
namespace {

/// Beyond this the linear program takes many seconds, and only the sources' own needs bound the lifetime.
constexpr std::size_t mostLinksInProgram = 40'000;
constexpr int mostIterations = 100'000;

/// The least that one tuple can cost, which is in a full frame.
struct TuplePrices {
    explicit TuplePrices(const Problem& problem) {
        const double size = problem.workload.meanRecordBytes;
        const double together = std::floor(static_cast<double>(problem.config.payload) / size);
        const Load load{1 / (problem.config.merge ? std::max(together, 1.0) : 1), size};
        sending = problem.prices.sending(load, 1);
        receiving = problem.prices.receiving(load);
    }

    Joules sending;
    Joules receiving;
};

/// The longest time for which all tuples can be made to flow to the sink, over any mix of routes. Relays pay nothing
/// for idling, since one that is spent stops paying.
class FlowProgram {
public:
    FlowProgram(const Problem& problem, const Layout& layout, Seconds unit)
        : problem_(problem), layout_(layout), unit_(unit), program_(glp_create_prob()) {
        // Energy is in units of the node's battery, and a flow of 1 is a tuple an epoch for a unit of time.
        const TuplePrices prices(problem);
        const RadioGraph& graph = problem.graph;
        const double epochs = unit / problem.config.calendar.period;
        glp_set_obj_dir(program_, GLP_MAX);
        glp_add_rows(program_, 2 * static_cast<int>(graph.size()));
        glp_set_col_bnds(program_, glp_add_cols(program_, 1), GLP_LO, 0, 0);
        glp_set_obj_coef(program_, timeColumn, 1);
        for (const NodeIndex from : nodeIndices(graph.size())) {
            if (from == graph.sink())
                continue;
            glp_set_row_bnds(program_, flowRow(from), GLP_LO, 0, 0);
            glp_set_row_bnds(program_, energyRow(from), GLP_UP, 0, 1);
            for (const NodeIndex to : graph.neighbours(from)) {
                Column column;
                column.add(flowRow(from), 1);
                column.add(energyRow(from), share(from, prices.sending * epochs));
                column.add(flowRow(to), -1);
                column.add(energyRow(to), share(to, prices.receiving * epochs));
                const int index = glp_add_cols(program_, 1);
                glp_set_col_bnds(program_, index, GLP_LO, 0, 0);
                column.store(program_, index);
            }
        }
    }
    FlowProgram(const FlowProgram&) = delete;
    FlowProgram& operator=(const FlowProgram&) = delete;
    ~FlowProgram() {
        glp_delete_prob(program_);
        glp_free_env();
    }

    Seconds longest(Watts idleAtSources) {
        const Watts sensing = problem_.prices.reading / problem_.config.calendar.period;
        Column column;
        for (const Site& site : layout_.motes()) {
            if (site.senses) {
                column.add(flowRow(site.node()), -problem_.workload.passing[site.node()]);
                column.add(energyRow(site.node()), share(site.node(), (sensing + idleAtSources) * unit_));
            }
        }
        column.store(program_, timeColumn);
        glp_smcp options;
        glp_init_smcp(&options);
        options.msg_lev = GLP_MSG_OFF;
        options.it_lim = mostIterations;
        const bool solved = glp_simplex(program_, &options) == 0 && glp_get_status(program_) == GLP_OPT;
        return solved ? unit_ * glp_get_obj_val(program_) : Seconds(std::numeric_limits<double>::infinity());
    }

private:
    /// GLPK counts from 1.
    struct Column {
        std::vector<int> rows{0};
        std::vector<double> values{0};

        void add(int row, double value) {
            rows.push_back(row);
            values.push_back(value);
        }
        void store(glp_prob* program, int index) const {
            glp_set_mat_col(program, index, static_cast<int>(rows.size()) - 1, rows.data(), values.data());
        }
    };

    static constexpr int timeColumn = 1;
    static int flowRow(NodeIndex node) { return 2 * static_cast<int>(raw(node)) + 1; }
    static int energyRow(NodeIndex node) { return flowRow(node) + 1; }
    double share(NodeIndex node, Joules energy) const {
        return energy.count() / std::max(problem_.batteries[node].count(), 1e-6);
    }

    const Problem& problem_;
    const Layout& layout_;
    Seconds unit_;
    glp_prob* program_;
};

/// No plan outlives a source that does nothing but sense and send its own data.
Seconds leafBound(const Problem& problem, const Layout& layout) {
    const Seconds period = problem.config.calendar.period;
    const Joules sending = TuplePrices(problem).sending;
    Seconds bound = limits::runLength;
    for (Site site : layout.motes()) {
        if (!site.senses)
            continue;
        // A source that joins or merges need not send all that it reads, and a record's size is only a mean.
        const bool sendsAll = !problem.workload.merges && !problem.workload.join;
        site.work =
            (problem.prices.reading + sending * (sendsAll ? problem.workload.passing[site.node()] : 0)) / period;
        std::ranges::sort(site.members, {}, [&](NodeIndex member) { return problem.batteries[member]; });
        bound = std::min(bound, lifeOf(problem, site, problem.batteries));
    }
    return bound;
}

} // namespace

Seconds lifetimeBound(const Problem& problem, const Layout& layout) {
    const Seconds leaves = leafBound(problem, layout);
    std::size_t links = 0;
    for (const NodeIndex node : nodeIndices(problem.graph.size()))
        links += problem.graph.neighbours(node).size();
    if (problem.workload.merges || problem.workload.join || !problem.standIns().empty() || links > mostLinksInProgram ||
        layout.motes().empty() || leaves <= Seconds())
        return leaves;

    const Watts idle = problem.prices.idle;
    FlowProgram program(problem, layout, leaves);
    const Seconds bound = std::min(leaves, program.longest(idle));
    const Joules battery = problem.batteries[layout.sites.front().node()];
    const bool equal = std::ranges::all_of(nodeIndices(problem.graph.size()), [&](NodeIndex node) {
        return node == problem.graph.sink() || problem.batteries[node] == battery;
    });
    if (!equal || idle <= Watts())
        return bound;
    // Every node has idled until its turn comes, so work done later draws on ever emptier batteries.
    const Seconds asleep = battery / idle;
    return std::min(bound, asleep * -std::expm1(-(program.longest(Watts()) / asleep)));
}

} // namespace motelens::snee
