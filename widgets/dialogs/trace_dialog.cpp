#include "widgets/dialogs/trace_dialog.h"

#include "io/table_columns.h"
#include "io/trace_reader.h"
#include "widgets/panels/arrangement.h"
#include "widgets/theme.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

namespace motelens {
namespace {

constexpr std::size_t rowsShown = 30;
const QString skipped = "(skip)";

} // namespace

TraceDialog::TraceDialog(const std::string& path, QWidget* parent)
    : QDialog(parent), path_(QFileInfo(qt(path)).absoluteFilePath().toStdString()),
      keepNetwork_(new QCheckBox("These readings are for the network that is &open")) {
    const DelimitedTable table({path}, {}, nodeHeadings());
    usualColumns_ = traceColumnNames(table, {});
    const std::size_t width = std::max(table.width(), usualColumns_.size());
    const std::size_t rows = std::min(table.sample().size(), rowsShown);
    setWindowTitle("Import Readings");

    auto* preview = new QTableWidget(static_cast<int>(rows) + 1, static_cast<int>(width));
    preview->horizontalHeader()->hide();
    preview->verticalHeader()->hide();
    preview->horizontalHeader()->setDefaultSectionSize(8 * fontMetrics().height());
    preview->setEditTriggers(QAbstractItemView::NoEditTriggers);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QLabel* problem = problemLabel();
    const auto check = [=, this] {
        const auto any = [this](const Names& headings) {
            return std::ranges::any_of(
                columns_, [&](QComboBox* column) { return isHeading(column->currentText().toStdString(), headings); });
        };
        showProblem(problem, !any(nodeHeadings())   ? "Choose id for the column that holds the node."
                             : !any(timeHeadings()) ? "Choose epoch, or a time, for the column that says when."
                                                    : "");
        buttons->button(QDialogButtonBox::Ok)->setEnabled(problem->text().isEmpty());
    };
    for (std::size_t column = 0; column < width; ++column) {
        auto* role = columns_.emplace_back(new QComboBox);
        role->setEditable(true);
        role->setAccessibleName(QString("Column %1").arg(column + 1));
        role->addItems({"id", "epoch", "date", "time", "timestamp", skipped});
        role->setCurrentText(column < usualColumns_.size() ? qt(usualColumns_[column])
                                                           : QString("value%1").arg(column + 1));
        preview->setCellWidget(0, static_cast<int>(column), role);
        connect(role, &QComboBox::currentTextChanged, this, check);
        for (std::size_t row = 0; row < rows; ++row) {
            if (const Names& cells = table.sample()[row]; column < cells.size())
                preview->setItem(static_cast<int>(row) + 1, static_cast<int>(column),
                                 new QTableWidgetItem(qt(cells[column])));
        }
    }
    check();
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(
        new QLabel("Say what each column holds. Any other name makes it an attribute that queries can use."));
    for (QWidget* widget : std::initializer_list<QWidget*>{preview, problem, keepNetwork_, buttons})
        layout->addWidget(widget);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    resize(std::clamp(preview->horizontalHeader()->length() + 50, 560, 1150), 440);
}

DataSettings TraceDialog::settings() const {
    DataSettings settings{path_};
    for (const QComboBox* column : columns_)
        settings.columns.push_back(column->currentText() == skipped ? ""
                                                                    : column->currentText().trimmed().toStdString());
    if (settings.columns == usualColumns_)
        settings.columns.clear();
    return settings;
}

bool TraceDialog::keepsNetwork() const {
    return keepNetwork_->isChecked();
}

} // namespace motelens
