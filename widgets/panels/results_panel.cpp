#include "widgets/panels/results_panel.h"

#include "run/summary.h"
#include "widgets/panels/arrangement.h"

#include <QLabel>
#include <QSpinBox>

namespace motelens {

ResultsPanel::ResultsPanel(QWidget* parent)
    : QWidget(parent), table_(new TextTable("results")), count_(new QLabel), pages_(new QSpinBox) {
    pages_->setPrefix("Page ");
    pages_->setAccessibleName("Page");
    pages_->setKeyboardTracking(false);
    count_->setWordWrap(true);
    placeBeside(this, table_, {count_, pages_});
    connect(pages_, &QSpinBox::valueChanged, this, [this](int page) {
        page_ = page == pages_->maximum() ? std::nullopt : std::optional<std::uint64_t>(page - 1);
        emit pageChanged();
    });
    connect(table_, &TextTable::rowPicked, this, [this](int row) {
        emit rowPicked(snapshot_->stage, snapshot_->page * Snapshot::pageRows + static_cast<std::uint64_t>(row));
    });
}

void ResultsPanel::showSnapshot(const std::shared_ptr<const Snapshot>& snapshot) {
    const auto before = std::exchange(snapshot_, snapshot);
    if (!snapshot)
        return table_->setContent({});
    const bool continues = before && &before->setup() == &snapshot->setup() && before->stage == snapshot->stage &&
                           before->page == snapshot->page;
    if (continues && before->stageRows == snapshot->stageRows)
        return;
    const std::uint64_t first = snapshot->page * Snapshot::pageRows;
    const Names& names = snapshot->setup().stages[snapshot->stage].plan->project().names;
    const auto cell = [snapshot, first](int row, int column) -> QString {
        const std::vector<Value>& values = snapshot->rows[static_cast<std::size_t>(row)];
        if (column < std::ssize(values))
            return qt(valueText(values[static_cast<std::size_t>(column)]));
        const auto partial =
            std::ranges::find(snapshot->partialRows, first + static_cast<std::uint64_t>(row), &PartialRow::row);
        return partial == snapshot->partialRows.end()
                   ? ""
                   : qt("partial: " + grouped(partial->inputs) + " of " + counted(partial->ofInputs, "input"));
    };
    table_->setContent({qt(names) << "", static_cast<int>(snapshot->rows.size()), cell,
                        [first](int row) { return qt(grouped(first + static_cast<std::uint64_t>(row) + 1)); }},
                       continues);
    count_->setText(snapshot->live ? qt(counted(snapshot->stageRows, "row")) + " so far."
                    : snapshot->stageRows == 0
                        ? "No rows yet. Press Space to run."
                        : qt(counted(snapshot->stageRows, "row")) + " so far. Select one to see where it came from.");
    const QSignalBlocker quiet(pages_);
    const auto pages = static_cast<int>(
        std::min<std::uint64_t>((snapshot->stageRows + Snapshot::pageRows - 1) / Snapshot::pageRows, INT_MAX));
    pages_->setRange(1, std::max(pages, 1));
    pages_->setValue(static_cast<int>(std::min<std::uint64_t>(snapshot->page + 1, INT_MAX)));
    pages_->setVisible(pages > 1);
}

MissingPanel::MissingPanel(QWidget* parent) : QWidget(parent), table_(new TextTable("missing")), count_(new QLabel) {
    count_->setWordWrap(true);
    placeBeside(this, table_, {count_});
    connect(table_, &TextTable::rowPicked, this,
            [this](int row) { emit rowPicked(missing_->rows[static_cast<std::size_t>(row)], missing_->headings); });
}

void MissingPanel::showRows(const std::shared_ptr<const MissingRows>& missing, const std::string& upTo) {
    missing_ = missing;
    table_->setContent({qt(missing->headings) << "Where and why", static_cast<int>(missing->rows.size()),
                        [missing](int row, int column) {
                            const TracedRow& traced = missing->rows[static_cast<std::size_t>(row)];
                            return qt(column < std::ssize(traced.values)
                                          ? valueText(traced.values[static_cast<std::size_t>(column)])
                                          : traced.why);
                        }});
    const std::string shown =
        missing->total > missing->rows.size() ? " The first " + grouped(missing->rows.size()) + " are listed." : "";
    count_->setText(qt(upTo + ": " + (missing->total == 0 ? "no rows" : counted(missing->total, "row")) +
                       " missing so far." + shown));
}

} // namespace motelens
