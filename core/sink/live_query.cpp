#include "sink/live_query.h"

#include "model/input_limits.h"
#include "query/query_error.h"

namespace motelens::sink {

Schema LiveQuery::schema() const {
    Schema schema{.constants = site_.constants, .hasPositions = !site_.pins.empty()};
    for (const char* name : {"id", "ts", "x", "y", "z"})
        schema.columns.push_back({name, Column::Kind::BuiltIn});
    for (const std::string& name : journal_.columns())
        schema.columns.push_back({name});
    schema.hasHeights = std::ranges::any_of(site_.pins, [](const auto& pin) { return pin.second.z != 0; });
    schema.period = std::chrono::round<Duration>(std::clamp(clock_.period(), Seconds(Duration(1)), limits::runLength));
    schema.addTables(site_.tables);
    return schema;
}

void LiveQuery::ask(std::string text) {
    text_ = std::move(text);
    columnsKnown_ = journal_.columns().size();
    answer_.reset();
    problem_.reset();
    try {
        if (!text_.empty() && columnsKnown_ > 0)
            begin(compile(text_, schema()));
    } catch (const QueryError& error) {
        problem_ = error;
    }
}

void LiveQuery::begin(std::shared_ptr<const Plan> plan) {
    listener_.begin(plan);
    row_.assign(plan->schema().columns.size(), null);
    answer_.emplace(std::move(plan), false).streamTo([this](RowView row) { listener_.row(now_, row); });
    open_.clear();
    latest_.reset();
    // An epoch whose first readings are gone would give groups that look whole and are not.
    const bool groups = answer_->plan().closesEpochs();
    for (const Journal::Entry& entry : journal_.entries()) {
        if (!groups || entry.epoch > journal_.latestEvicted())
            add(entry);
    }
    if (settled_)
        settle(*settled_, now_);
}

bool LiveQuery::widens() const {
    try {
        return compile(text_, schema())->project().names != answer_->plan().project().names;
    } catch (const QueryError&) {
        // The new field has the name of a constant, and the query goes on as it was meant.
        return false;
    }
}

void LiveQuery::take(const Journal::Entry& entry) {
    if (text_.empty())
        return;
    if (journal_.columns().size() == columnsKnown_) {
        if (answer_)
            add(entry);
        return;
    }
    if (!answer_)
        return ask(text_);
    // A new field widens SELECT *, which can be made good only while no reading has been let go.
    columnsKnown_ = journal_.columns().size();
    if (!journal_.latestEvicted() && widens())
        ask(text_);
    else
        add(entry);
}

void LiveQuery::add(const Journal::Entry& entry) {
    if (entry.isRepeat)
        return;
    const auto pin = site_.pins.find(entry.node);
    const Position at = pin == site_.pins.end() ? Position{null, null, null} : pin->second;
    std::ranges::copy(std::array<Value, column::builtInCount>{static_cast<Value>(raw(entry.node)),
                                                              pointOf(entry.epoch).count(), at.x, at.y, at.z},
                      row_.begin());
    for (std::size_t index = column::builtInCount; index < row_.size(); ++index)
        row_[index] = entry[index - column::builtInCount];
    now_ = entry.heard;
    if (const auto lifetime = answer_->plan().lifetime(); lifetime && !latest_)
        answer_->stopAfter(entry.epoch + *lifetime - Epochs(1));
    latest_ = std::max(latest_.value_or(entry.epoch), entry.epoch);
    answer_->add(row_, answer_->plan().sidesOf(row_), now_);
    if (answer_->plan().closesEpochs() && !answer_->isClosed(entry.epoch))
        open_.insert(entry.epoch);
}

void LiveQuery::settle(Epoch epoch, EpochPoint now) {
    settled_ = epoch;
    now_ = now;
    if (!answer_)
        return;
    // Windows go on sliding through silence, but not past the end of a capture.
    if (answer_->plan().sinkPart() && latest_ && !answer_->isClosed(epoch.previous()))
        open_.insert(std::min(epoch.previous(), std::max(*latest_, epochAt(now).previous())));
    try {
        for (; !open_.empty() && *open_.begin() < epoch; open_.erase(open_.begin()))
            answer_->close(*open_.begin(), now);
    } catch (const InputError& error) {
        problem_ = error;
        answer_.reset();
        return;
    }
    answer_->expectNothingBefore(epoch);
}

} // namespace motelens::sink
