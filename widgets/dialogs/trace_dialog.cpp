#include "widgets/dialogs/trace_dialog.h"

#include "io/trace_layout.h"
#include "widgets/panels/arrangement.h"
#include "widgets/theme.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

namespace motelens {
namespace {

constexpr std::size_t rowsShown = 30;
constexpr std::size_t columnsShown = 256;
const QString skipped = "(skip)";

QComboBox* markChoice(const QStringList& choices) {
    auto* box = new QComboBox;
    box->addItems(QStringList{"As the file shows"} + choices);
    return box;
}

template <class Mark>
std::optional<Mark> chosenIn(const QComboBox* box) {
    return box->currentIndex() == 0 ? std::nullopt : std::optional(static_cast<Mark>(box->currentIndex() - 1));
}

} // namespace

TraceDialog::TraceDialog(const std::string& path, QWidget* parent)
    : QDialog(parent), path_(QFileInfo(qt(path)).absoluteFilePath().toStdString()), table_(tracePreview(path)),
      usualColumns_(TraceLayout(table_, {}).names), decimal_(markChoice({"Point: 1,234.5", "Comma: 1.234,5"})),
      dates_(markChoice({"Day first: 31/12/2024", "Month first: 12/31/2024"})),
      keepNetwork_(new QCheckBox("These readings are for the network that is &open")) {
    setWindowTitle("Import Readings");
    auto* help = new QLabel("Say what each column holds. Any other name makes it an attribute that queries can use. If "
                            "there is a column for each node, name the first of them <b>light&nbsp;*</b>, say.");
    help->setWordWrap(true);
    QWidget* preview = makePreview();
    auto* marks = new QFormLayout;
    marks->setFieldGrowthPolicy(QFormLayout::FieldsStayAtSizeHint);
    marks->addRow("Decimal &mark", decimal_);
    marks->addRow("&Dates", dates_);
    QLabel* problemShown = problemLabel();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(help);
    layout->addWidget(preview);
    layout->addLayout(marks);
    for (QWidget* widget : std::initializer_list<QWidget*>{problemShown, keepNetwork_, buttons})
        layout->addWidget(widget);

    const auto check = [=, this] {
        bool starred = false;
        for (QComboBox* column : columns_) {
            column->setEnabled(!starred);
            starred |= column->currentText().trimmed().endsWith('*');
        }
        showProblem(problemShown, problem());
        buttons->button(QDialogButtonBox::Ok)->setEnabled(problemShown->text().isEmpty());
    };
    for (QComboBox* column : columns_)
        connect(column, &QComboBox::currentTextChanged, this, check);
    for (QComboBox* mark : {decimal_, dates_}) {
        connect(mark, &QComboBox::currentIndexChanged, this, [=, this] {
            doubt_.reset();
            check();
        });
    }
    check();
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    resize(std::clamp(static_cast<int>(columns_.size()) * 8 * fontMetrics().height() + 50, 560, 1150), 500);
}

QWidget* TraceDialog::makePreview() {
    const std::size_t width = std::min(std::max(table_.width(), usualColumns_.size()), columnsShown);
    const std::size_t rows = std::min(table_.sample().size(), rowsShown);
    auto* preview = new QTableWidget(static_cast<int>(rows) + 1, static_cast<int>(width));
    preview->horizontalHeader()->hide();
    preview->verticalHeader()->hide();
    preview->horizontalHeader()->setDefaultSectionSize(8 * fontMetrics().height());
    preview->setEditTriggers(QAbstractItemView::NoEditTriggers);
    for (std::size_t column = 0; column < width; ++column) {
        auto* role = columns_.emplace_back(new QComboBox);
        role->setEditable(true);
        role->setAccessibleName(QString("Column %1").arg(column + 1));
        role->addItems({"id", "epoch", "date", "time", "timestamp", "value *", skipped});
        role->setCurrentText(column < usualColumns_.size() ? qt(usualColumns_[column])
                                                           : QString("value%1").arg(column + 1));
        preview->setCellWidget(0, static_cast<int>(column), role);
        for (std::size_t row = 0; row < rows; ++row) {
            if (const Names& cells = table_.sample()[row]; column < cells.size())
                preview->setItem(static_cast<int>(row) + 1, static_cast<int>(column),
                                 new QTableWidgetItem(qt(cells[column])));
        }
    }
    return preview;
}

QString TraceDialog::problem() {
    const DataSettings chosen = settings();
    const TraceLayout layout(table_, chosen.columns);
    if (!layout.saysWhere() || (table_.header().empty() && !layout.node))
        return "Choose id for the column that holds the node.";
    if (!layout.saysWhen())
        return "Choose epoch, or a time, for the column that says when.";
    if (!doubt_) {
        try {
            traceTable({path_}, chosen);
            doubt_.emplace();
        } catch (const InputError& error) {
            doubt_ = QString("On line %1, %2.").arg(error.place().line).arg(qt(error.cause()).section("; set ", 0, 0));
        }
    }
    return *doubt_;
}

DataSettings TraceDialog::settings() const {
    DataSettings settings{
        .file = path_, .decimal = chosenIn<DecimalMark>(decimal_), .dates = chosenIn<DateOrder>(dates_)};
    for (const QComboBox* column : columns_) {
        const QString name = column->currentText().trimmed();
        settings.columns.push_back(name == skipped ? "" : name.toStdString());
        if (name.endsWith('*'))
            return settings;
    }
    for (std::size_t column = columns_.size(); column < usualColumns_.size(); ++column)
        settings.columns.push_back(usualColumns_[column]);
    if (settings.columns == usualColumns_)
        settings.columns.clear();
    return settings;
}

bool TraceDialog::keepsNetwork() const {
    return keepNetwork_->isChecked();
}

} // namespace motelens
