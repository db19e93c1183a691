#include "net/dense_records.h"
#include "support/support.h"

#include <QTest>

using namespace motelens;
using namespace motelens::test;

namespace {

Schema mixedSchema() {
    Schema schema;
    for (const Encoding& encoding : {Encoding::stepped(0, 70'000, 1, 2), Encoding(), Encoding::stepped(0, 29, 1),
                                     Encoding::stepped(-700, 9000, 0.5), Encoding()})
        schema.columns.push_back({.encoding = encoding});
    return schema;
}

/// Some nodes' readings of some epochs, which drift, jump or are NULL, in columns of one, two and eight bytes.
Rows randomReadings(Random& random, const Schema& schema, Epoch now) {
    Rows rows;
    const std::uint32_t span = std::array{1U, 4U, 31U, 3000U}.at(random.below(4));
    for (std::uint32_t id = random.below(9); id < 70'000; id += 1 + random.below(random.chance(0.9) ? 9 : 60'000)) {
        std::vector<Value> row{static_cast<Value>(id), 0, 5, 100, 0.1};
        const std::uint32_t gaps = random.chance(0.5) ? span / 20 : span / 3;
        for (std::uint32_t age = random.below(span); age < span;
             age += 1 + (random.chance(0.3) ? random.below(1 + gaps) : 0) + span / 200) {
            row[1] = static_cast<Value>(now.number() - age);
            row[3] = schema.columns[3].encoding.nearest(random.chance(0.1) ? random.below(9000)
                                                                           : row[3] + 0.5 * random.below(5) - 1);
            row[4] = random.chance(0.5) ? row[4] : random.unit() - 0.5;
            rows.push_back(row);
            rows.back()[2 + random.below(3)] =
                random.chance(0.05) ? null : schema.columns[2].encoding.nearest(random.below(3));
        }
    }
    return rows;
}

bool areIdentical(Rows a, Rows b) {
    std::ranges::sort(a, KeyOrder());
    std::ranges::sort(b, KeyOrder());
    return std::ranges::equal(a, b, [](RowView x, RowView y) { return std::ranges::equal(x, y, sameValue); });
}

Expr columnAt(std::uint8_t place) {
    return Expr::read(Side::First, ColumnIndex{place});
}

/// Has no encoding, so its values travel as any number does.
Expr negated(std::uint8_t place) {
    Expr made{Op::Negate};
    made.args.push_back(columnAt(place));
    return made;
}

} // namespace

class DenseTest : public QObject {
    Q_OBJECT

private slots:
    void tuplesFitAndLoseNothing() {
        const Schema schema = mixedSchema();
        for (std::int64_t seed = 1; seed <= 200; ++seed) {
            Random random(seed, Stream::Radio);
            const Epoch now(65'530 + seed);
            const std::size_t width = 4 + random.below(2);
            const std::vector<ColumnIndex> columns{ColumnIndex{2}, ColumnIndex{3}, ColumnIndex{4}};
            const DenseTuples format(
                schema, TupleFormat(schema, {columns.begin(), columns.end() - (width == 4 ? 1 : 0)}, false), 500);
            Rows sent = randomReadings(random, schema, now);
            Bundle bundle{
                .introductions = {
                    {NodeIndex{499}, NodeId{69'999}, NodeIndex{3}, {NodeIndex{0}, NodeIndex{7}}, NodeIndex{7}},
                    {NodeIndex{4}, NodeId{4}, NodeIndex{0}, {}, {}, Outflow{9, Epochs(32)}},
                    {NodeIndex{3}, NodeId{3}, NodeIndex{0}}}};
            for (std::vector<Value>& row : sent) {
                format.add(bundle, row, {});
                row.resize(width);
            }
            const std::size_t payload = 20 + random.below(random.chance(0.5) ? 20 : 400);
            Bundle received;
            format.pack(bundle, now, payload, [&](ByteView frame) {
                QVERIFY(frame.size() <= payload);
                format.unpack(frame, now + Epochs(40), received);
            });
            Rows got(format.count(received), std::vector<Value>(5));
            for (std::size_t index = 0; index < got.size(); ++index) {
                format.get(received, index, got[index]);
                got[index].resize(width);
            }
            QVERIFY(areIdentical(got, sent));
            QVERIFY(received.introductions == bundle.introductions);
        }
    }

    void partialsFitAndLoseNothing() {
        using enum AggregateFunction;
        const Schema schema = mixedSchema();
        const std::vector<AggregateCall> calls{
            {CountRows, Expr::constant(1)}, {Count, columnAt(4)}, {Sum, columnAt(3)},
            {Average, columnAt(2)},         {Least, columnAt(3)}, {Greatest, negated(4)}};
        const std::vector<std::vector<Expr>> keys{
            {}, {columnAt(2)}, {columnAt(0)}, {negated(3)}, {negated(2), columnAt(4)}};
        for (std::int64_t seed = 1; seed <= 200; ++seed) {
            Random random(seed, Stream::Radio);
            const Epoch now(65'530 + seed);
            const Aggregator aggregator(keys[static_cast<std::size_t>(seed) % keys.size()], calls, schema);
            QVERIFY(DensePartials::suits(schema, aggregator, 500));
            const DensePartials format(schema, aggregator, 500);
            std::map<Epoch, Groups> epochs;
            for (const std::vector<Value>& row : randomReadings(random, schema, now))
                aggregator.add(epochs[epochOf(row)], {row.data()});
            Bundle bundle;
            Rows sent;
            for (const auto& [epoch, groups] : epochs) {
                for (const auto& [key, group] : groups) {
                    format.add(bundle, epoch, key, group);
                    sent.push_back(aggregator.finish(epoch, key, group));
                }
            }
            const std::size_t room = 50 + random.below(300);
            Bundle received;
            format.pack(bundle, now, room, [&](ByteView message) {
                QVERIFY(message.size() <= room);
                format.unpack(message, now + Epochs(40), received);
            });
            Rows got;
            std::vector<Value> key;
            Group group;
            while (got.size() < format.count(received)) {
                const Epoch epoch = format.get(received, got.size(), key, group);
                got.push_back(aggregator.finish(epoch, key, group));
            }
            QVERIFY(areIdentical(got, sent));
        }
    }

    void sumsThatNeedSeveralPartsAreLeftPlain() {
        const Schema schema = mixedSchema();
        for (const Expr& argument : {columnAt(4), negated(2)})
            QVERIFY(!DensePartials::suits(schema, Aggregator({}, {{AggregateFunction::Sum, argument}}, schema), 500));
    }
};

QTEST_GUILESS_MAIN(DenseTest)
#include "dense_test.moc"
