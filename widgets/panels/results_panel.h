#pragma once

#include "run/journeys.h"
#include "run/snapshot.h"
#include "widgets/panels/text_table.h"

class QLabel;
class QSpinBox;

namespace motelens {

/// The rows delivered so far, a page at a time.
class ResultsPanel : public QWidget {
    Q_OBJECT

public:
    explicit ResultsPanel(QWidget* parent = nullptr);

    void showSnapshot(const std::shared_ptr<const Snapshot>& snapshot);
    /// Nothing while it follows the latest rows.
    std::optional<std::uint64_t> page() const { return page_; }

signals:
    void pageChanged();
    void rowPicked(std::size_t stage, std::uint64_t row);

private:
    std::shared_ptr<const Snapshot> snapshot_;
    std::optional<std::uint64_t> page_;
    TextTable* table_;
    QLabel* count_;
    QSpinBox* pages_;
};

/// The rows that the audit says are missing.
class MissingPanel : public QWidget {
    Q_OBJECT

public:
    explicit MissingPanel(QWidget* parent = nullptr);

    void showRows(const std::shared_ptr<const MissingRows>& missing, const std::string& upTo);

signals:
    void rowPicked(const motelens::TracedRow& row, const motelens::Names& headings);

private:
    std::shared_ptr<const MissingRows> missing_;
    TextTable* table_;
    QLabel* count_;
};

} // namespace motelens
