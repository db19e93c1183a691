#pragma once

#include "io/files.h"
#include "io/loader.h"
#include "run/summary.h"

#include <QTemporaryDir>
#include <QTest>

namespace motelens::test {

using Rows = std::vector<std::vector<Value>>;

/// Prepares a scenario from its text, less its first line, and `KEY=VALUE` overrides.
std::shared_ptr<const Setup> setUp(const std::string& text, const Names& overrides = {});
/// One of the files in scenarios/.
std::shared_ptr<const Setup> example(const std::string& name, const Names& overrides = {});

std::string sourcePath(const std::string& relative);
/// A file of other people's data, in the folder that MOTELENS_PUBLIC_DATA names. Empty if it is not there.
std::string publicData(const std::string& relative);

/// A run to the end, with all that it said on the way.
struct Outcome {
    explicit Outcome(const std::shared_ptr<const Setup>& setup, bool inDetail = false);

    /// Sorted, and rounded to six places.
    Rows rows(std::size_t stage = 0);
    std::uint64_t frames(Traffic kind) const { return summary.totals.frames[kind]; }
    NodeReport node(std::uint32_t index) const { return reportOn(run->simulation.world(), NodeIndex{index}); }

    template <class What>
    std::vector<std::pair<Time, What>> eventsOf() const {
        std::vector<std::pair<Time, What>> found;
        for (const Event& event : events) {
            if (const What* what = event.as<What>())
                found.emplace_back(event.time, *what);
        }
        return found;
    }

    std::vector<Event> events;
    std::unique_ptr<Run> run;
    Summary summary;
};

Rows normalised(Rows rows);
/// The rows of `a` that `b` lacks, as bags. Both are normalised.
Rows minus(const Rows& a, const Rows& b);
/// Empty if the bags are equal.
QString difference(const Rows& got, const Rows& wanted);

/// The message of the InputError that it throws, or a note that it threw none.
QString errorOf(const std::function<void()>& act);

class Folder : public QTemporaryDir {
public:
    std::string operator/(const std::string& name) const { return filePath(qt(name)).toStdString(); }
    std::string write(const std::string& name, std::string_view bytes) const;
    QByteArray read(const std::string& name) const;
};

} // namespace motelens::test

#define QCONTAINS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(text))
#define QNEAR(actual, expected, tolerance)                                                                             \
    QVERIFY2(std::abs((actual) - (expected)) <= (tolerance),                                                           \
             qPrintable(QString("%1 is not %2").arg(actual).arg(expected)))
#define QSAME_ROWS(got, wanted)                                                                                        \
    do {                                                                                                               \
        const QString fault = motelens::test::difference(got, wanted);                                                 \
        QVERIFY2(fault.isEmpty(), qPrintable(fault));                                                                  \
    } while (false)
