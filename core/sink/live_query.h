#pragma once

#include "query/answer.h"
#include "sink/answer_listener.h"
#include "sink/epoch_clock.h"
#include "sink/journal.h"
#include "sink/site.h"

#include <set>

namespace motelens::sink {

/// Answers a query over readings as they arrive. It waits until the fields that it names have been heard.
class LiveQuery {
public:
    LiveQuery(const Journal& journal, const Site& site, const EpochClock& clock, AnswerListener listener)
        : journal_(journal), site_(site), clock_(clock), listener_(std::move(listener)) {}

    /// Starts afresh, from the readings that the journal still has.
    void ask(std::string text);
    /// Takes the entry that the journal has just added.
    void take(const Journal::Entry& entry);
    /// No reading from before this epoch is still to come.
    void settle(Epoch epoch, EpochPoint now);

    const std::string& text() const { return text_; }
    Schema schema() const;
    /// Why it is not running.
    const std::optional<InputError>& problem() const { return problem_; }

private:
    void begin(std::shared_ptr<const Plan> plan);
    void add(const Journal::Entry& entry);
    bool widens() const;

    const Journal& journal_;
    const Site& site_;
    const EpochClock& clock_;
    AnswerListener listener_;
    std::string text_;
    std::size_t columnsKnown_ = 0;
    std::optional<InputError> problem_;
    std::optional<Answer> answer_;
    /// The epochs that have groups to close.
    std::set<Epoch> open_;
    /// Of the latest reading that the answer has had.
    std::optional<Epoch> latest_;
    std::optional<Epoch> settled_;
    EpochPoint now_;
    std::vector<Value> row_;
};

} // namespace motelens::sink
