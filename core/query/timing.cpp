#include "query/timing.h"

#include "model/input_limits.h"
#include "query/query_limits.h"

#include <fmt/format.h>

namespace motelens {
namespace {

using Unit = Length::Unit;

bool isWhole(double amount) {
    return amount == std::floor(amount);
}

} // namespace

Timing::Timing(std::string_view text, const Select& query, Duration period) : text_(text), period_(period) {
    if (query.period)
        stride_ = Epochs(std::max<std::int64_t>((span(*query.period) + period / 2) / period, 1));
    if (!query.lifetime)
        return;
    const Length& length = *query.lifetime;
    const auto stride = static_cast<double>(stride_.count());
    if (length.amount <= 0 || (length.unit == Unit::InEpochs && !isWhole(length.amount)))
        fail(length.span, "FOR takes a whole number of samples or a time, above 0");
    // The allowance keeps a rounding error from adding an epoch.
    const double epochs = length.unit == Unit::InEpochs ? length.amount * stride
                                                        : std::ceil(length.amount / Seconds(period).count() - 1e-9);
    if (epochs > static_cast<double>(limits::epochs.count()))
        fail(length.span, fmt::format("this is over the limit of {} epochs", limits::epochs.count()));
    lifetime_ = Epochs(std::max<std::int64_t>(std::llround(epochs), 1));
}

void Timing::fail(Span span, std::string cause) const {
    throw QueryError(text_, span, std::move(cause));
}

Duration Timing::span(const Length& length) const {
    const Seconds time = length.unit == Unit::InEpochs ? Seconds(period_) * length.amount : Seconds(length.amount);
    if (time > Seconds(period_) * limits::window.count())
        fail(length.span, fmt::format("this is over the limit of {} epochs, which last {} s each",
                                      limits::window.count(), Seconds(period_).count()));
    if (time > limits::runLength)
        fail(length.span, "this is over the limit of 100 years");
    return length.unit == Unit::InEpochs && isWhole(length.amount) ? period_ * static_cast<Duration::rep>(length.amount)
                                                                   : std::chrono::round<Duration>(time);
}

std::int64_t Timing::rows(const Length& length) const {
    if (!isWhole(length.amount))
        fail(length.span, "a count of rows is a whole number");
    if (length.amount > static_cast<double>(limits::windowRows))
        fail(length.span, fmt::format("this is over the limit of {} rows", limits::windowRows));
    return std::llround(length.amount);
}

Window Timing::window(const std::optional<WindowClause>& clause) const {
    const Duration interval = period_ * stride_.count();
    Window window{.period = period_, .slide = interval};
    if (!clause)
        return window;
    const auto extent = [&]<class Distance>(Distance newest, Distance oldest) {
        if (clause->openEnded && oldest == Distance())
            fail(clause->oldest.span, "the window is empty; give it a length above 0");
        if (oldest < newest)
            fail(clause->span, "the window ends before it begins; FROM takes the earlier end");
        return Window::Extent<Distance>{newest, oldest - Distance(clause->openEnded ? 1 : 0)};
    };
    if (clause->oldest.unit == Unit::InRows)
        window.extent = extent(rows(clause->newest), rows(clause->oldest));
    else
        window.extent = extent(span(clause->newest), span(clause->oldest));
    if (!clause->slide)
        return window;

    const Length& slide = *clause->slide;
    if (slide.amount == 0)
        fail(slide.span, "SLIDE takes a length above 0");
    if (slide.unit == Unit::InRows)
        window.rowSlide = rows(slide);
    else
        window.slide = span(slide);
    if (window.slide < (period_ + Duration(limits::renewalsPerEpoch - 1)) / limits::renewalsPerEpoch)
        fail(slide.span, fmt::format("the window would slide over {} times in an epoch of {} s",
                                     limits::renewalsPerEpoch, Seconds(period_).count()));
    window.everySample = window.rowSlide == 0 && window.slide == interval;
    return window;
}

Sampling samplingOf(std::string_view text, Seconds usual) {
    try {
        const Select query = parse(text);
        const Seconds period =
            query.period && query.period->unit == Unit::InSeconds ? Seconds(query.period->amount) : usual;
        return {period, Timing(text, query, std::chrono::round<Duration>(period)).lifetime()};
    } catch (const QueryError&) {
        return {usual};
    }
}

} // namespace motelens
