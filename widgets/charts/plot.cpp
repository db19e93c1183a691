#include "widgets/charts/plot.h"

#include "io/files.h"

#include <QGraphicsLayout>
#include <QLineSeries>
#include <QLocale>
#include <QLogValueAxis>
#include <QPainter>
#include <QValueAxis>
#include <QtMath>

#include <numeric>

namespace motelens {
namespace {

using Kind = ChartData::Kind;

/// The numbers that an axis has to show.
struct Spread {
    double least = std::numeric_limits<double>::max();
    double greatest = std::numeric_limits<double>::lowest();
    double leastPositive = std::numeric_limits<double>::max();

    void add(double number) {
        if (!std::isfinite(number))
            return;
        least = std::min(least, number);
        greatest = std::max(greatest, number);
        leastPositive = number > 0 ? std::min(leastPositive, number) : leastPositive;
    }

    Scale logScale() const {
        if (greatest <= 0)
            return {0, 1, true, 0};
        const double first = std::floor(std::log10(leastPositive)), last = std::ceil(std::log10(greatest));
        if (least <= 0)
            return {first - 1, last, true, first - 1};
        return {first, std::max(last, first + 1), true};
    }

    Scale linearScale(double ticks) const {
        if (greatest < least)
            return {};
        const double step = greatest > least ? roundStep((greatest - least) / ticks) : 1;
        const double first = std::floor(least / step + 1e-9);
        return {first * step, std::max(std::ceil(greatest / step - 1e-9), first + 1) * step};
    }
};

double stackAt(const ChartData& data, std::size_t index) {
    double total = 0;
    for (const ChartData::Series& series : data.series)
        total += std::fmax(series.values[index], 0);
    return total;
}

std::string labelAt(const ChartData& data, std::size_t index) {
    const bool stacked = data.kind == Kind::StackedBars;
    return data.categories[index] + (stacked ? " (" + shortNumber(stackAt(data, index)).toStdString() + ')' : "");
}

Spread spreadOfValues(const ChartData& data, double ticks) {
    Spread spread;
    for (const ChartData::Series& series : data.series) {
        for (const double value : series.values)
            spread.add(value);
        for (const auto& box : series.boxes) {
            spread.add(box.front());
            spread.add(box.back());
        }
    }
    for (std::size_t index = 0; data.kind == Kind::StackedBars && index < data.categories.size(); ++index)
        spread.add(stackAt(data, index));
    if (data.kind == Kind::StackedBars || data.kind == Kind::GroupedBars)
        spread.add(data.logValues ? spread.leastPositive / 2 : 0);
    if (data.kind == Kind::StackedBars)
        return spread;
    // An interval that barely passes the axis's end, as that of a share near 1 does, is not worth another tick.
    // Nor does one take the axis below zero where no value is.
    const bool fromZero = data.logValues || spread.least >= 0;
    const Scale ofValues = data.logValues ? spread.logScale() : spread.linearScale(ticks);
    for (const ChartData::Series& series : data.series) {
        for (std::size_t index = 0; index < series.margins.size(); ++index) {
            for (const double side : {-1, 1}) {
                const double end = series.values[index] + side * series.margins[index];
                if (fromZero && end <= 0) {
                    spread.add(data.logValues ? null : 0);
                    continue;
                }
                if (const double beyond = std::abs(ofValues.shareOf(end) - 0.5) - 0.5; beyond <= 0 || beyond > 0.01)
                    spread.add(end);
            }
        }
    }
    return spread;
}

Scale scaleOfPositions(const ChartData& data, double ticks) {
    if (!data.hasPositions() || !data.categories.empty())
        return {-0.5, static_cast<double>(std::max<std::size_t>(data.categories.size(), 1)) - 0.5};
    Spread spread;
    for (const ChartData::Series& series : data.series) {
        for (const double position : series.positions)
            spread.add(position);
    }
    return data.logPositions ? spread.logScale() : spread.linearScale(ticks);
}

/// Such as epochs or ranks, which have no halves to label.
bool hasWholePositions(const ChartData& data) {
    return std::ranges::all_of(data.series, [](const ChartData::Series& series) {
        return std::ranges::all_of(series.positions, [](double position) { return position == std::floor(position); });
    });
}

QAbstractAxis* numberAxis(const Scale& scale, double ticks, const QString& prefix = {}, double leastStep = 0) {
    if (scale.log) {
        auto* axis = new QLogValueAxis;
        // Where every decade's label would not fit, every second or third one's does.
        axis->setBase(std::pow(10, std::ceil((scale.greatest - scale.least) / (1.5 * ticks))));
        // With its ends on exact powers, rounding can cost the axis a label or all of its grid.
        constexpr double slack = 1e-6;
        axis->setRange(std::pow(10, scale.least - slack), std::pow(10, scale.greatest + slack));
        axis->setLabelFormat("%.8g");
        return axis;
    }
    auto* axis = new QValueAxis;
    const double span = scale.greatest - scale.least;
    // The finest round step that is near the wanted one and, if the ends are round, falls on them.
    double step = roundStep(span / (1.35 * ticks));
    const auto divides = [&](double end) { return std::abs(std::remainder(end / step, 1)) < 1e-6; };
    if (!divides(scale.least) || !divides(scale.greatest))
        step = roundStep(span / ticks);
    step = span >= leastStep ? std::max(step, leastStep) : step;
    const int decimals = std::max(0, static_cast<int>(-std::floor(std::log10(step) + 1e-9)));
    const bool fixed = step < 1e7 && decimals <= 7;
    // Rounding could leave the tick at zero just below it, to be labelled "-0".
    const double nudge = fixed && scale.least < 0 ? 1e-9 * step : 0;
    axis->setRange(scale.least + nudge, scale.greatest + nudge);
    if (divides(scale.least) && divides(scale.greatest)) {
        axis->setTickCount(static_cast<int>(std::lround(span / step)) + 1);
    } else {
        axis->setTickType(QValueAxis::TicksDynamic);
        axis->setTickAnchor(std::ceil(scale.least / step) * step + nudge);
        axis->setTickInterval(step);
    }
    axis->setLabelFormat(prefix + (!fixed ? "%.8g" : QString("%." + QString::number(decimals) + 'f')));
    return axis;
}

/// Has only the ticks between the categories.
QAbstractAxis* categoryAxis(std::size_t count) {
    constexpr std::size_t mostTicks = 50;
    auto* axis = new QValueAxis;
    axis->setTickCount(static_cast<int>(count > mostTicks ? 2 : count + 1));
    axis->setGridLineVisible(false);
    axis->setLabelsVisible(false);
    return axis;
}

QFont bold(QFont font) {
    font.setBold(true);
    return font;
}

std::string withFoot(const std::string& title, const Scale& scale) {
    return scale.foot ? title + ", 0 drawn at " + valueText(std::pow(10, *scale.foot)) : title;
}

} // namespace

/// Lies over the grid, with the data, the titles and the legend. Qt Charts cuts titles short, and its legend neither
/// wraps nor shows dashes and hatching.
class Plot::Overlay : public QGraphicsItem {
public:
    explicit Overlay(Plot& plot) : QGraphicsItem(&plot), plot_(plot) { setZValue(100); }

    QRectF boundingRect() const override { return {{}, plot_.look_.size}; }

    void paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) override {
        painter->setPen(plot_.look_.theme.text);
        painter->setFont(bold(plot_.look_.font));
        painter->drawText(boundingRect().adjusted(0, 3, 0, 0), Qt::AlignHCenter | Qt::TextDontClip, plot_.title_);
        painter->setFont(plot_.look_.font);
        if (plot_.panels_)
            return plot_.panels_->paint(*painter);
        const Marks marks = plot_.marks();
        paintLegend(*painter, marks);
        paintLabels(*painter, marks.area);
        if (plot_.look_.zoom)
            painter->setClipRect(marks.area);
        marks.paint(*painter);
    }

private:
    void paintLegend(QPainter& painter, const Marks& marks) const {
        const double em = plot_.em_;
        for (std::size_t series = 0; series < plot_.legend_.size(); ++series) {
            const QRectF& entry = plot_.legend_[series];
            const bool isRest = series + 1 == plot_.legend_.size() && !plot_.legendRest_.isEmpty();
            const double keyWidth = isRest ? 0 : (plot_.data_.kind == Kind::Lines ? 2.2 : 1.1) * em;
            if (!isRest)
                marks.paintKey(painter, series, {entry.left(), entry.center().y() - 0.42 * em, keyWidth, 0.84 * em});
            const QRectF name = entry.adjusted(keyWidth + 0.35 * em, 0, 0, 0);
            painter.setPen(plot_.look_.theme.text);
            painter.drawText(name, Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip,
                             isRest
                                 ? plot_.legendRest_
                                 : QFontMetricsF(plot_.look_.font)
                                       .elidedText(qt(plot_.data_.series[series].name), Qt::ElideRight, name.width()));
        }
    }

    void paintLabels(QPainter& painter, const QRectF& area) const {
        painter.setPen(plot_.look_.theme.text);
        if (plot_.categories_)
            plot_.categories_->paint(painter, area);
        painter.drawText(QRectF(area.center().x(), plot_.titled_.bottom(), 0, 0),
                         Qt::AlignHCenter | Qt::AlignBottom | Qt::TextDontClip, plot_.bottomTitle_.join('\n'));
        painter.save();
        painter.translate(plot_.titled_.left(), area.center().y());
        painter.rotate(-90);
        painter.drawText(QRectF(), Qt::AlignHCenter | Qt::AlignTop | Qt::TextDontClip, plot_.leftTitle_.join('\n'));
        painter.restore();
    }

    const Plot& plot_;
};

Plot::Plot(const ChartData& shown, PlotLook look) : data_(shown), look_(std::move(look)), em_(look_.font.pixelSize()) {
    // For commas between the thousands.
    setLocale(QLocale::English);
    setLocalizeNumbers(true);
    if (data_.kind != Kind::Heatmap)
        addAxes();
    if (!look_.compact)
        title_ = wrappedLines(qt(data_.title), bold(look_.font), look_.size.width() - em_).join('\n');
    const int titleRoom =
        title_.isEmpty() ? 0 : qCeil(QFontMetricsF(bold(look_.font)).size(0, title_).height() + em_ / 3);
    legend()->hide();
    setBackgroundBrush(look_.theme.paper);
    setBackgroundRoundness(0);
    setMargins(placeLegend() + QMargins(3, 2 + titleRoom, 4, 2));
    layout()->setContentsMargins(0, 0, 0, 0);
    new Overlay(*this);
}

void Plot::layOut() {
    setGeometry(QRectF({}, look_.size));
    layout()->activate();
    if (data_.kind == Kind::Heatmap) {
        panels_.emplace(data_, look_.theme, look_.font, plotArea());
        return;
    }
    const QMargins outer = margins();
    titled_ = QRectF({}, look_.size).marginsRemoved(outer);
    // Each axis's labels shorten the other axis, so they are placed again for the lengths that are left.
    placeLabels(outer);
    placeLabels(outer);
}

void Plot::placeLabels(QMargins outer) {
    const bool sideways = isSideways();
    const QRectF area = plotArea();
    const QString ofPositions = look_.compact ? QString() : qt(withFoot(data_.categoryTitle, positions_));
    const QString ofValues = qt(withFoot(data_.valueTitle, values_));
    leftTitle_ = wrappedLines(sideways ? ofPositions : ofValues, look_.font, area.height() + em_);
    bottomTitle_ = wrappedLines(sideways ? ofValues : ofPositions, look_.font, area.width());
    const auto roomFor = [this](const QStringList& lines) {
        return lines.isEmpty() ? 0 : qCeil(QFontMetricsF(look_.font).size(0, lines.join('\n')).height() + em_ / 5);
    };
    QMargins room(roomFor(leftTitle_), 0, 0, roomFor(bottomTitle_));
    if (!data_.categories.empty()) {
        QStringList labels;
        for (std::size_t index = 0; index < data_.categories.size(); ++index)
            labels << qt(labelAt(data_, index));
        categories_.emplace(labels, look_.font, sideways ? Qt::LeftEdge : Qt::BottomEdge,
                            sideways ? area.height() : area.width(),
                            sideways ? 0.42 * look_.size.width() : 0.33 * look_.size.height(), area.left());
        const int depth = qCeil(categories_->depth());
        room += sideways ? QMargins(depth, 0, 0, 0) : QMargins(0, 0, 0, depth);
    }
    setMargins(outer + room);
    layout()->activate();
}

QPointF Plot::centreOf(Mark mark) const {
    return panels_ ? panels_->cellOf(mark).center() : marks().centreOf(mark);
}

std::optional<Mark> Plot::markAt(QPointF point) const {
    return panels_ ? panels_->markAt(point) : marks().markAt(point);
}

Marks Plot::marks() const {
    return {data_, look_.theme, plotArea(), positions_, values_, em_};
}

void Plot::addAxes() {
    const bool sideways = isSideways();
    const double across = std::clamp(look_.size.width() / (5.5 * em_), 3.0, 6.0);
    const double valueTicks = sideways ? std::max(across - 2, 2.0) : look_.compact ? 3 : 6;
    const Spread spread = spreadOfValues(data_, valueTicks);
    values_ = data_.logValues ? spread.logScale() : spread.linearScale(valueTicks);
    positions_ = scaleOfPositions(data_, across);
    whole_ = {QPointF(positions_.least, values_.least), QPointF(positions_.greatest, values_.greatest)};
    const QRectF window = look_.zoom.value_or(whole_);
    std::tie(values_.least, values_.greatest) = std::pair(window.top(), window.bottom());
    if (data_.categories.empty())
        std::tie(positions_.least, positions_.greatest) = std::pair(window.left(), window.right());

    const QString prefix =
        look_.compact ? qt(lowered(data_.categoryTitle)).toHtmlEscaped().replace('%', "&#37;") + ' ' : QString();
    QAbstractAxis* positionAxis = data_.hasPositions() && data_.categories.empty()
                                      ? numberAxis(positions_, across, prefix, hasWholePositions(data_) ? 1 : 0)
                                      : categoryAxis(data_.categories.size());
    QAbstractAxis* valueAxis = numberAxis(values_, valueTicks);
    // Axes are laid out for the series that they belong to.
    auto* holder = new QLineSeries;
    addSeries(holder);
    for (QAbstractAxis* axis : {positionAxis, valueAxis}) {
        axis->setLabelsFont(look_.font);
        axis->setTruncateLabels(false);
        axis->setLabelsColor(look_.theme.text);
        axis->setGridLineColor(look_.theme.rule);
        axis->setLinePenColor(look_.theme.faint);
        addAxis(axis, (axis == valueAxis) == sideways ? Qt::AlignBottom : Qt::AlignLeft);
        holder->attachAxis(axis);
    }
}

QMargins Plot::placeLegend() {
    if (data_.series.empty() || data_.kind == Kind::Heatmap ||
        (data_.series.size() == 1 && data_.series.front().name.empty()))
        return {};
    const bool beside = look_.compact && data_.kind == Kind::StackedBars;
    const double height = 1.35 * em_, room = look_.size.width() - em_;
    const QFontMetricsF metrics(look_.font);
    // Many series must not squeeze out the data.
    const double lowestRow = beside ? look_.size.height() : (look_.compact ? 0.12 : 0.33) * look_.size.height();
    const auto restAfter = [&](std::size_t shown) { return QString("and %1 more").arg(data_.series.size() - shown); };
    const double restWidth = metrics.horizontalAdvance(restAfter(0)) + em_;
    QPointF next;
    for (const ChartData::Series& series : data_.series) {
        const double width =
            std::min(metrics.horizontalAdvance(qt(series.name)) + (data_.kind == Kind::Lines ? 2.8 : 1.7) * em_, room);
        if (!legend_.empty() && (beside || next.x() + width > room)) {
            if (next.y() + height > lowestRow) {
                while (legend_.size() > 1 && next.x() + restWidth > room) {
                    next = legend_.back().topLeft();
                    legend_.pop_back();
                }
                legendRest_ = restAfter(legend_.size());
                legend_.emplace_back(next, QSizeF(restWidth, height));
                break;
            }
            next = {0, next.y() + height};
        }
        legend_.emplace_back(next, QSizeF(width, height));
        next.rx() += width + 0.7 * em_;
    }
    const QRectF bounds = std::reduce(legend_.begin(), legend_.end(), QRectF(), std::bit_or());
    const QSizeF spare = look_.size - bounds.size();
    const QPointF corner = beside ? QPointF(spare.width() - em_ / 2, spare.height() / 3)
                                  : QPointF(spare.width() / 2, look_.compact ? 2 : spare.height() - 3);
    for (QRectF& entry : legend_)
        entry.translate(corner);
    const QSize taken = bounds.size().toSize();
    return beside          ? QMargins(0, 0, taken.width() + qRound(em_), 0)
           : look_.compact ? QMargins(0, taken.height(), 0, 0)
                           : QMargins(0, 0, 0, taken.height() + 3);
}

} // namespace motelens
