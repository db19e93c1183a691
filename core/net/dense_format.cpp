#include "net/dense_format.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <numeric>

namespace motelens {

namespace {

using Row = const std::uint64_t*;

constexpr std::size_t idPlace = 0;
constexpr std::size_t epochPlace = 1;
constexpr std::size_t firstField = 2;
constexpr unsigned sideBits = 2;
constexpr unsigned mostAgeBits = 17;

/// How a column of a run is coded.
struct Coding {
    bool byChange = false;
    unsigned width = 0;
    /// What offsets are taken from.
    std::uint64_t least = 0;
};

using Codings = boost::container::small_vector<Coding, 8>;

std::uint64_t change(Row from, Row to, std::size_t place) {
    return zigzag(static_cast<std::int64_t>(to[place] - from[place]));
}

std::uint64_t skipped(Row from, Row to) {
    return to[epochPlace] - from[epochPlace] - 1;
}

Coding bestCoding(std::span<const Row> run, std::size_t place, unsigned fullWidth) {
    std::uint64_t least = run[0][place];
    std::uint64_t greatest = least;
    std::uint64_t changes = 0;
    for (std::size_t index = 1; index < run.size(); ++index) {
        least = std::min(least, run[index][place]);
        greatest = std::max(greatest, run[index][place]);
        changes |= change(run[index - 1], run[index], place);
    }
    const unsigned offsetBits = bitsFor(greatest - least);
    const std::size_t byOffset = std::min(fullWidth + run.size() * offsetBits, run.size() * fullWidth);
    if (bitsFor(changes) <= fullWidth && fullWidth + (run.size() - 1) * bitsFor(changes) < byOffset)
        return {true, bitsFor(changes)};
    return byOffset < run.size() * fullWidth ? Coding{false, offsetBits, least} : Coding{false, fullWidth};
}

} // namespace

void Bundle::append(const Bundle& more) {
    codes.insert(codes.end(), more.codes.begin(), more.codes.end());
    introductions.insert(introductions.end(), more.introductions.begin(), more.introductions.end());
}

DenseFormat::DenseFormat(const Schema& schema, const TupleFormat& tuples, std::size_t nodeCount)
    : nodeCount_(nodeCount), idBits_(bitsFor(schema[column::id].encoding.parts().lastCode)),
      addressBits_(bitsFor(nodeCount - 1)) {
    for (const ColumnIndex index : tuples.columns()) {
        const Encoding& encoding = schema[index].encoding;
        // NULL takes the code after the last value's.
        const unsigned bits = bitsFor(encoding.valueCount().value_or(~std::uint64_t{0}));
        fields_.push_back({index, encoding, std::min(bits, static_cast<unsigned>(8 * encoding.width()))});
        widths_.push_back(fields_.back().bits);
    }
    if (tuples.carriesSides())
        widths_.push_back(sideBits);
    valueBits_ = std::accumulate(widths_.begin(), widths_.end(), 0U);
}

void DenseFormat::add(Bundle& bundle, RowView reading, Sides sides) const {
    constexpr std::size_t usualReadings = 8;
    bundle.codes.reserve(bundle.codes.empty() ? usualReadings * stride() : 0);
    bundle.codes.push_back(raw(nodeOf(reading)));
    bundle.codes.push_back(static_cast<std::uint64_t>(epochOf(reading).number()));
    for (const Field& field : fields_) {
        const Value value = reading[raw(field.column)];
        const std::uint64_t code = field.encoding.encode(value);
        bundle.codes.push_back(isNull(value) ? field.encoding.valueCount().value_or(code) : code);
    }
    if (widths_.size() > fields_.size())
        bundle.codes.push_back(sides.bits);
}

Sides DenseFormat::get(const Bundle& bundle, std::size_t index, std::span<Value> reading) const {
    const Row row = &bundle.codes[index * stride()];
    reading[raw(column::id)] = static_cast<Value>(row[idPlace]);
    reading[raw(column::ts)] = static_cast<Value>(static_cast<std::int64_t>(row[epochPlace]));
    for (std::size_t field = 0; field < fields_.size(); ++field)
        reading[raw(fields_[field].column)] = fields_[field].encoding.decode(row[firstField + field]);
    return widths_.size() > fields_.size() ? Sides{static_cast<std::uint8_t>(row[stride() - 1])} : Sides();
}

/// Fills one frame after another.
class DenseFormat::Packing {
public:
    Packing(const DenseFormat& format, Epoch newest, unsigned ageBits, std::size_t payload,
            const std::function<void(ByteView)>& send)
        : format_(format), send_(send), newest_(newest), ageBits_(ageBits), capacity_(payload * 8) {
        frame_.reserve(payload);
    }

    void add(const Introduction& each) {
        const bool idIsAddress = raw(each.id) == raw(each.node);
        const std::size_t addresses = 2 + each.neighbours.size() + (each.fault ? 1 : 0);
        makeRoom(4 + addresses * format_.addressBits_ + (idIsAddress ? 0 : format_.idBits_) +
                 BitWriter::countBits(each.neighbours.size()));
        out_.flag(true);
        address(each.node);
        address(each.parent);
        out_.flag(idIsAddress);
        if (!idIsAddress)
            out_.bits(raw(each.id), format_.idBits_);
        out_.count(each.neighbours.size());
        for (const NodeIndex neighbour : each.neighbours)
            address(neighbour);
        out_.flag(each.fault.has_value());
        if (each.fault)
            address(*each.fault);
    }

    /// One node's readings, in order of epoch.
    void add(std::span<const Row> run) {
        if (run.size() > 1)
            chooseCodings(run);
        while (!run.empty()) {
            makeRoom(headBits(run[0], 1) + format_.valueBits_);
            const std::size_t count = fitting(run);
            write(run.first(count));
            run = run.subspan(count);
            if (!run.empty())
                finish();
        }
    }

    void finish() {
        if (frame_.empty())
            return;
        out_.bits(0, lastId_ ? 1 : 2);
        out_.finish();
        send_(frame_);
        frame_.clear();
        lastId_.reset();
    }

private:
    void address(NodeIndex node) { out_.bits(raw(node), format_.addressBits_); }

    /// The last bit ends the frame.
    bool fits(std::size_t bits) const { return out_.size() + bits + 1 <= capacity_; }

    void makeRoom(std::size_t bits) {
        if (!fits(bits))
            finish();
        if (!frame_.empty())
            return;
        ByteWriter header(frame_);
        writeEpoch(header, newest_);
        out_.count(ageBits_);
    }

    void chooseCodings(std::span<const Row> run) {
        const std::uint64_t meanSkip = (run.back()[epochPlace] - run[0][epochPlace]) / (run.size() - 1) - 1;
        skipBits_ = bitsFor((meanSkip + 1) / 2);
        codings_.clear();
        openingBits_ = BitWriter::countBits(skipBits_);
        laterBits_ = 1 + skipBits_;
        for (const unsigned full : format_.widths_) {
            const Coding& coding = codings_.emplace_back(bestCoding(run, firstField + codings_.size(), full));
            openingBits_ += 1 + bitsFor(full) + full + (coding.byChange || coding.width == full ? 0 : coding.width);
            laterBits_ += coding.width;
        }
    }

    std::size_t headBits(Row first, std::size_t count) const {
        const std::size_t id = lastId_ ? BitWriter::countBits(first[idPlace] - *lastId_ - 1) : 1 + format_.idBits_;
        return 1 + id + (ageBits_ > 0 ? ageBits_ + BitWriter::countBits(count - 1) : 0);
    }

    std::size_t fitting(std::span<const Row> run) const {
        std::size_t count = 1;
        for (std::size_t bits = openingBits_; count < run.size(); ++count) {
            bits += laterBits_ + (skipped(run[count - 1], run[count]) >> skipBits_);
            if (!fits(headBits(run[0], count + 1) + bits))
                break;
        }
        return count;
    }

    void write(std::span<const Row> run) {
        if (!lastId_)
            out_.flag(false);
        out_.flag(true);
        lastId_ ? out_.count(run[0][idPlace] - *lastId_ - 1) : out_.bits(run[0][idPlace], format_.idBits_);
        lastId_ = run[0][idPlace];
        if (ageBits_ > 0) {
            out_.bits(static_cast<std::uint64_t>(newest_.number()) - run[0][epochPlace], ageBits_);
            out_.count(run.size() - 1);
        }
        if (run.size() > 1)
            writeEpochs(run);
        for (std::size_t field = 0; field < format_.widths_.size(); ++field)
            run.size() > 1 ? writeColumn(run, field) : out_.bits(run[0][firstField + field], format_.widths_[field]);
    }

    /// In Rice's code.
    void writeEpochs(std::span<const Row> run) {
        out_.count(skipBits_);
        for (std::size_t index = 1; index < run.size(); ++index) {
            const std::uint64_t skip = skipped(run[index - 1], run[index]);
            out_.unary(skip >> skipBits_);
            out_.bits(skip & ((std::uint64_t{1} << skipBits_) - 1), skipBits_);
        }
    }

    void writeColumn(std::span<const Row> run, std::size_t field) {
        const auto [byChange, width, least] = codings_[field];
        const unsigned full = format_.widths_[field];
        const std::size_t place = firstField + field;
        out_.flag(byChange);
        out_.bits(width, bitsFor(full));
        if (byChange || width < full)
            out_.bits(byChange ? run[0][place] : least, full);
        for (std::size_t index = byChange ? 1 : 0; index < run.size(); ++index)
            out_.bits(byChange ? change(run[index - 1], run[index], place) : run[index][place] - least, width);
    }

    const DenseFormat& format_;
    const std::function<void(ByteView)>& send_;
    Epoch newest_;
    unsigned ageBits_;
    std::size_t capacity_;
    Bytes frame_;
    BitWriter out_{frame_};
    /// Of the frame's last run.
    std::optional<std::uint64_t> lastId_;

    // For the run in hand.
    Codings codings_;
    unsigned skipBits_ = 0;
    std::size_t openingBits_ = 0;
    std::size_t laterBits_ = 0;
};

void DenseFormat::pack(const Bundle& bundle, Epoch now, std::size_t payload,
                       const std::function<void(ByteView)>& send) const {
    const auto epochIn = [](Row row) { return static_cast<std::int64_t>(row[epochPlace]); };
    const auto key = [&](Row row) { return std::pair(row[idPlace], epochIn(row)); };
    boost::container::small_vector<Row, 32> rows;
    for (std::size_t start = 0; start < bundle.codes.size(); start += stride())
        rows.push_back(&bundle.codes[start]);
    // Of two copies of a reading the one with more sides is kept.
    std::sort(rows.begin(), rows.end(),
              [&](Row a, Row b) { return key(a) != key(b) ? key(a) < key(b) : a[stride() - 1] > b[stride() - 1]; });
    rows.erase(std::unique(rows.begin(), rows.end(), [&](Row a, Row b) { return key(a) == key(b); }), rows.end());

    std::int64_t newest = rows.empty() ? now.number() : epochIn(rows[0]);
    std::int64_t oldest = newest;
    for (const Row row : rows) {
        newest = std::max(newest, epochIn(row));
        oldest = std::min(oldest, epochIn(row));
    }
    Packing packing(*this, Epoch(newest), bitsFor(static_cast<std::uint64_t>(newest - oldest)), payload, send);
    for (const Introduction& each : bundle.introductions)
        packing.add(each);
    for (std::span<const Row> rest(rows.data(), rows.size()); !rest.empty();) {
        const auto end = std::ranges::find_if(rest, [&](Row row) { return row[idPlace] != rest[0][idPlace]; });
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
    made.id = static_cast<NodeId>(in.flag() ? raw(made.node) : in.bits(idBits_));
    made.neighbours.resize(BitReader::atMost(in.count(), nodeCount_));
    std::ranges::generate(made.neighbours, address);
    if (in.flag())
        made.fault = address();
    return made;
}

void DenseFormat::readRun(BitReader& in, std::uint64_t id, Epoch newest, unsigned ageBits, Bundle& bundle) const {
    const std::uint64_t age = in.bits(ageBits);
    const std::size_t count = ageBits > 0 ? BitReader::atMost(in.count(), age) + 1 : 1;
    const auto skipBits = static_cast<unsigned>(count > 1 ? BitReader::atMost(in.count(), mostAgeBits) : 0);
    const std::size_t start = bundle.codes.size();
    std::uint64_t epoch = static_cast<std::uint64_t>(newest.number()) - age;
    for (std::size_t index = 0; index < count; ++index) {
        if (index > 0) {
            epoch += 1 + (in.unary() << skipBits);
            epoch += in.bits(skipBits);
        }
        bundle.codes.push_back(id);
        bundle.codes.push_back(epoch);
        for (const unsigned full : widths_)
            bundle.codes.push_back(count == 1 ? in.bits(full) : 0);
    }
    for (std::size_t field = 0; count > 1 && field < widths_.size(); ++field) {
        const unsigned full = widths_[field];
        const bool byChange = in.flag();
        const auto width = static_cast<unsigned>(BitReader::atMost(in.bits(bitsFor(full)), full));
        std::uint64_t code = byChange || width < full ? in.bits(full) : 0;
        for (std::size_t index = 0; index < count; ++index) {
            code += byChange && index > 0 ? static_cast<std::uint64_t>(unzigzag(in.bits(width))) : 0;
            bundle.codes[start + index * stride() + firstField + field] = byChange ? code : code + in.bits(width);
        }
    }
}

void DenseFormat::unpack(ByteView message, Epoch now, Bundle& bundle) const {
    // A node that has had to hold short frames sends them as one.
    for (ByteReader bytes(message); !bytes.done();) {
        const Epoch newest = readEpoch(bytes, now);
        BitReader in(bytes);
        const auto ageBits = static_cast<unsigned>(BitReader::atMost(in.count(), mostAgeBits));
        while (in.flag())
            bundle.introductions.push_back(readIntroduction(in));
        for (std::optional<std::uint64_t> id; in.flag();) {
            id = id ? *id + 1 + in.count() : in.bits(idBits_);
            readRun(in, *id, newest, ageBits, bundle);
        }
    }
}

} // namespace motelens
