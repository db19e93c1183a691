#pragma once

#include "net/dense_records.h"
#include "routing/tree.h"
#include "routing/wave.h"

#include <list>

namespace motelens {

/// What a node tells the sink of its place, when it first has something to send and when its parent changes.
enum class Introducing : std::uint8_t { Nothing, Parent, Neighbours };

/// What a query sends up the tree, and when.
struct Cargo {
    /// The query's place among those that the sink has sent.
    std::uint8_t number = 0;
    TupleFormat tuples;
    /// Set where groups are merged on the way, in place of tuples.
    std::optional<Aggregator> aggregator;
    std::optional<PartialFormat> partials;
    Wave wave;
    /// Set for introductions, and for tuples too if `isDense`.
    std::optional<DenseTuples> dense;
    /// Set if `isDense` and groups are merged.
    std::optional<DensePartials> densePartials;
    bool isDense = false;
    /// The most bytes in a dense message.
    std::size_t denseRoom = 0;
    Introducing introducing = Introducing::Nothing;
    /// Whether the sink, or other nodes, send something down or across between waves.
    bool twoWay = false;

    /// Calls `visit(epoch, key, group, record)` for each partial aggregate. A dense one has no record of its own.
    template <class Visit>
    void forEachPartial(ByteView message, Epoch now, Visit visit) const {
        std::vector<Value> key;
        Group group;
        if (densePartials) {
            Bundle bundle;
            densePartials->unpack(message, now, bundle);
            for (std::size_t index = 0; index < densePartials->count(bundle); ++index) {
                const Epoch epoch = densePartials->get(bundle, index, key, group);
                visit(epoch, key, group, ByteView());
            }
            return;
        }
        for (ByteReader in(message); !in.done();) {
            const ByteView rest = in.rest();
            const Epoch epoch = partials->read(in, now, key, group);
            visit(epoch, key, group, rest.first(rest.size() - in.rest().size()));
        }
    }
};

/// Puts records into messages: as many as fit a frame where merging is on, else one each. No record is split.
template <class Send>
class Packer {
public:
    Packer(const MoteConfig& config, Send send) : config_(config), send_(send) {}

    void add(ByteView record) {
        if (!config_.merge)
            return send_(record);
        if (message_.size() + record.size() > config_.payload)
            finish();
        message_.reserve(config_.payload);
        message_.insert(message_.end(), record.begin(), record.end());
    }

    void addEach(ByteView records, std::size_t size) {
        for (; !records.empty(); records = records.subspan(size))
            add(records.first(size));
    }

    void finish() {
        if (!message_.empty())
            send_(ByteView(message_));
        message_.clear();
    }

private:
    const MoteConfig& config_;
    Send send_;
    Bytes message_;
};

/// Carries a node's data and its descendants' towards the sink: merging it until the node's slot, and holding it while
/// there is no parent or the radio is full.
class Collector {
public:
    /// Messages of any other cargo are passed on as they are.
    void load(Port& port, Tree& tree, std::shared_ptr<const Cargo> cargo);

    void submit(Port& port, Tree& tree, RowView reading, Sides sides);
    /// Tells the sink that the node could not do as it asked.
    void reportFault(Port& port, const Tree& tree, NodeIndex suspect);
    void reportOutflow(Port& port, const Tree& tree, Outflow outflow);
    void receive(Port& port, Tree& tree, const Envelope& envelope, ByteView message);
    void onReturned(Port& port, const Returned& message);
    void onTimer(Port& port, Tree& tree);
    /// Sends what it holds, as far as it can.
    void release(Port& port, Tree& tree);

    bool holdsAny() const { return !held_.empty(); }
    std::size_t pending() const { return held_.size() + batches_.size(); }
    std::size_t memory() const;
    /// Counts all that it has as dropped.
    void reportLoss(Port& port) const;

private:
    struct Batch {
        Time due;
        Bytes tuples;
        Groups groups;
        Bundle bundle;
    };

    struct Held {
        Envelope envelope;
        Epoch oldest;
        Bytes message;
    };

    Batch& batchFor(Port& port, const Tree& tree, Epoch epoch, bool own);
    Batch& denseBatchFor(Port& port, const Tree& tree, Epoch epoch, bool own);
    void receiveDense(Port& port, Tree& tree, const Envelope& envelope, ByteView message);
    Introduction introduction(const Port& port, const Tree& tree);
    bool isUnknown(const Tree& tree) const {
        return cargo_->introducing != Introducing::Nothing && tree.nextHop() != introducedWith_ &&
               tree.parent() != noNode;
    }
    Time dueTime(const Tree& tree, Epoch epoch, double share) const;
    void flush(Port& port, Tree& tree, Time dueBy);
    void sendIfOverfull(Port& port, Tree& tree, Batch& batch);
    template <class Send>
    void pack(const Port& port, Time dueBy, Send send) const;
    void offer(Port& port, Tree& tree, const Envelope& envelope, ByteView message);
    void hold(Port& port, const Envelope& envelope, ByteView message);

    std::shared_ptr<const Cargo> cargo_;
    bool merges_ = false;
    /// The parent that the sink knows of.
    NodeIndex introducedWith_ = noNode;
    /// The node's own place in the epoch, where there are no slots.
    double share_ = 0;
    std::list<Held> held_;
    std::size_t heldBytes_ = 0;
    std::map<Epoch, Batch> batches_;
    /// When the data that has missed its slot goes.
    Time lateAt_ = Time::min();
};

} // namespace motelens
