#include "net/dense_format.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <compare>

namespace motelens {

namespace {

/// Its epoch, then its fields.
using Record = const std::uint64_t*;
using Run = std::span<const Record>;

constexpr unsigned mostAgeBits = 16;
/// For an id that is not its node's address.
constexpr DenseField idField{12, true};

std::int64_t epochIn(Record record) {
    return static_cast<std::int64_t>(record[0]);
}

} // namespace

void Bundle::append(const Bundle& more) {
    codes.insert(codes.end(), more.codes.begin(), more.codes.end());
    introductions.insert(introductions.end(), more.introductions.begin(), more.introductions.end());
}

DenseFormat::DenseFormat(std::vector<DenseField> fields, std::size_t keyCount, std::size_t nodeCount)
    : fields_(std::move(fields)), keyCount_(keyCount), nodeCount_(nodeCount), addressBits_(bitsFor(nodeCount - 1)) {
    for (const DenseField& field : fields_)
        recordBits_ += field.sizeOf(0);
}

std::size_t DenseFormat::bitsOf(const Introduction& word) const {
    const std::size_t addresses = 2 + word.neighbours.size() + (word.fault ? 1 : 0);
    const std::size_t news = word.fault ? 1
                             : word.outflow
                                 ? 1 + BitWriter::countBits(word.outflow->readings) +
                                       BitWriter::countBits(static_cast<std::uint64_t>(word.outflow->epochs.count()))
                                 : 0;
    return 4 + news + addresses * addressBits_ + (raw(word.id) == raw(word.node) ? 0 : idField.sizeOf(raw(word.id))) +
           BitWriter::countBits(word.neighbours.size());
}

/// Fills one message after another.
class DenseFormat::Packing {
public:
    Packing(const DenseFormat& format, Epoch newest, AgeCoding ages, std::size_t room,
            const std::function<void(ByteView)>& send)
        : format_(format), send_(send), newest_(newest), ages_(ages), capacity_(room * 8) {
        message_.reserve(room);
    }

    void add(const Introduction& each) {
        const bool idIsAddress = raw(each.id) == raw(each.node);
        if (format_.bitsOf(each) > bitsLeft())
            finish();
        begin();
        out_.flag(true);
        address(each.node);
        address(each.parent);
        out_.flag(idIsAddress);
        if (!idIsAddress)
            idField.write(out_, raw(each.id));
        out_.count(each.neighbours.size());
        for (const NodeIndex neighbour : each.neighbours)
            address(neighbour);
        out_.flag(each.fault || each.outflow);
        if (each.fault) {
            out_.flag(true);
            address(*each.fault);
        } else if (each.outflow) {
            out_.flag(false);
            out_.count(each.outflow->readings);
            out_.count(static_cast<std::uint64_t>(each.outflow->epochs.count()));
        }
    }

    /// One key's records, in order of epoch.
    void add(Run run) {
        while (!run.empty()) {
            const bool isFresh = message_.empty();
            begin();
            std::size_t count = run.size();
            std::size_t bits = prepare(run);
            while (bits > bitsLeft() && count > 1) {
                count = std::clamp<std::size_t>(count * bitsLeft() / bits, 1, count - 1);
                bits = prepare(run.first(count));
            }
            if (bits <= bitsLeft() || isFresh) {
                write(run.first(count));
                run = run.subspan(count);
            }
            if (!run.empty())
                finish();
        }
    }

    void finish() {
        if (message_.empty())
            return;
        out_.bits(0, last_ ? 1 : 2);
        out_.finish();
        send_(message_);
        message_.clear();
        last_ = nullptr;
    }

private:
    void address(NodeIndex node) { out_.bits(raw(node), format_.addressBits_); }

    /// The last bit ends the message.
    std::size_t bitsLeft() const { return capacity_ - std::min(capacity_, out_.size() + 1); }

    void begin() {
        if (!message_.empty())
            return;
        ByteWriter header(message_);
        writeEpoch(header, newest_);
        out_.count(ages_.bits);
    }

    /// Keys rise, so after a message's first, a key of one closed field goes as a step.
    std::optional<std::uint64_t> stepTo(Record record) const {
        return last_ && format_.hasStepKeys() ? std::optional(record[1] - last_[1] - 1) : std::nullopt;
    }

    std::span<const std::uint64_t> column(std::size_t place, std::size_t count) const {
        return {&columns_[place * count], count};
    }

    /// Chooses how to write the run, and returns its bits.
    std::size_t prepare(Run run) {
        const std::size_t count = run.size();
        columns_.resize(format_.stride() * count, boost::container::default_init);
        for (std::size_t index = 0; index < count; ++index) {
            columns_[index] = static_cast<std::uint64_t>(newest_.number() - epochIn(run[index]));
            for (std::size_t place = 1 + format_.keyCount_; place < format_.stride(); ++place)
                columns_[place * count + index] = run[index][place];
        }
        std::size_t bits = (last_ ? 1 : 2) + ages_.sizeOf(column(0, count));
        const std::optional<std::uint64_t> step = stepTo(run[0]);
        codings_.clear();
        for (std::size_t field = 0; field < format_.fields_.size(); ++field) {
            if (field >= format_.keyCount_)
                bits += codings_.emplace_back(format_.fields_[field], column(1 + field, count)).size();
            else
                bits += step ? BitWriter::countBits(*step) : format_.fields_[field].sizeOf(run[0][1 + field]);
        }
        return bits;
    }

    /// The run that was last prepared.
    void write(Run run) {
        if (!last_)
            out_.flag(false);
        out_.flag(true);
        const std::optional<std::uint64_t> step = stepTo(run[0]);
        for (std::size_t field = 0; field < format_.keyCount_; ++field)
            step ? out_.count(*step) : format_.fields_[field].write(out_, run[0][1 + field]);
        last_ = run[0];
        ages_.write(out_, column(0, run.size()));
        for (std::size_t field = format_.keyCount_; field < format_.fields_.size(); ++field)
            codings_[field - format_.keyCount_].write(out_, format_.fields_[field], column(1 + field, run.size()));
    }

    const DenseFormat& format_;
    const std::function<void(ByteView)>& send_;
    Epoch newest_;
    AgeCoding ages_;
    std::size_t capacity_;
    Bytes message_;
    BitWriter out_{message_};
    /// Of the message's last run.
    Record last_ = nullptr;

    // For the run in hand: its ages, then each field.
    boost::container::small_vector<std::uint64_t, 256> columns_;
    boost::container::small_vector<ColumnCoding, 8> codings_;
};

void DenseFormat::pack(const Bundle& bundle, Epoch now, std::size_t room,
                       const std::function<void(ByteView)>& send) const {
    const auto byKey = [this](Record a, Record b) {
        return std::lexicographical_compare_three_way(a + 1, a + 1 + keyCount_, b + 1, b + 1 + keyCount_);
    };
    boost::container::small_vector<Record, 32> records;
    for (std::size_t start = 0; start < bundle.codes.size(); start += stride())
        records.push_back(&bundle.codes[start]);
    // Of two copies of a reading the one with more sides, which come last, is kept.
    std::sort(records.begin(), records.end(), [&](Record a, Record b) {
        const auto order = byKey(a, b);
        return std::is_neq(order) ? std::is_lt(order)
               : a[0] != b[0]     ? epochIn(a) < epochIn(b)
                                  : a[stride() - 1] > b[stride() - 1];
    });
    records.erase(std::unique(records.begin(), records.end(),
                              [&](Record a, Record b) { return a[0] == b[0] && std::is_eq(byKey(a, b)); }),
                  records.end());

    std::int64_t newest = records.empty() ? now.number() : epochIn(records[0]);
    std::int64_t oldest = newest;
    for (const Record record : records) {
        newest = std::max(newest, epochIn(record));
        oldest = std::min(oldest, epochIn(record));
    }
    Packing packing(*this, Epoch(newest), {bitsFor(static_cast<std::uint64_t>(newest - oldest))}, room, send);
    for (const Introduction& each : bundle.introductions)
        packing.add(each);
    for (Run rest(records.data(), records.size()); !rest.empty();) {
        const auto end = std::ranges::find_if(rest, [&](Record record) { return std::is_neq(byKey(record, rest[0])); });
        packing.add({rest.begin(), end});
        rest = {end, rest.end()};
    }
    packing.finish();
}

Introduction DenseFormat::readIntroduction(BitReader& in) const {
    const auto address = [&] {
        return static_cast<NodeIndex>(BitReader::atMost(in.bits(addressBits_), nodeCount_ - 1));
    };
    Introduction made{.node = address(), .parent = address()};
    made.id = static_cast<NodeId>(in.flag() ? raw(made.node) : idField.read(in));
    made.neighbours.resize(BitReader::atMost(in.count(), nodeCount_));
    std::ranges::generate(made.neighbours, address);
    if (!in.flag())
        return made;
    if (in.flag())
        made.fault = address();
    else
        made.outflow = {in.count(), Epochs(static_cast<std::int64_t>(in.count()))};
    return made;
}

void DenseFormat::readRuns(BitReader& in, Epoch newest, AgeCoding coding, Bundle& bundle) const {
    boost::container::small_vector<std::uint64_t, 4> key(keyCount_);
    AgeCoding::Ages ages;
    boost::container::small_vector<std::uint64_t, 32> column;
    for (bool isFirst = true; in.flag(); isFirst = false) {
        for (std::size_t field = 0; field < keyCount_; ++field)
            key[field] = isFirst || !hasStepKeys()
                             ? fields_[field].read(in)
                             : BitReader::atMost(key[0] + 1 + in.count(), lowBits(~std::uint64_t{0}, fields_[0].bits));
        coding.read(in, ages);
        const std::size_t start = bundle.codes.size();
        bundle.codes.resize(start + ages.size() * stride());
        for (std::size_t index = 0; index < ages.size(); ++index) {
            bundle.codes[start + index * stride()] = static_cast<std::uint64_t>(newest.number()) - ages[index];
            std::ranges::copy(key, &bundle.codes[start + index * stride() + 1]);
        }
        column.resize(ages.size());
        for (std::size_t field = keyCount_; field < fields_.size(); ++field) {
            ColumnCoding::read(in, fields_[field], {column.data(), column.size()});
            for (std::size_t index = 0; index < column.size(); ++index)
                bundle.codes[start + index * stride() + 1 + field] = column[index];
        }
    }
}

void DenseFormat::unpack(ByteView message, Epoch now, Bundle& bundle) const {
    // A node that has had to hold short messages sends them as one.
    for (ByteReader bytes(message); !bytes.done();) {
        const Epoch newest = readEpoch(bytes, now);
        BitReader in(bytes);
        const AgeCoding ages{static_cast<unsigned>(BitReader::atMost(in.count(), mostAgeBits))};
        while (in.flag())
            bundle.introductions.push_back(readIntroduction(in));
        readRuns(in, newest, ages, bundle);
    }
}

} // namespace motelens
