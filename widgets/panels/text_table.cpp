#include "widgets/panels/text_table.h"

#include <QHeaderView>
#include <QScrollBar>

namespace motelens {

void TextTableModel::setContent(Content content, bool continues) {
    if (!continues || content.headings != content_.headings || content.rows < content_.rows || content_.rows == 0) {
        beginResetModel();
        content_ = std::move(content);
        endResetModel();
        return;
    }
    const int before = content_.rows;
    if (content.rows > before)
        beginInsertRows({}, before, content.rows - 1);
    content_ = std::move(content);
    if (content_.rows > before)
        endInsertRows();
    emit dataChanged(index(0, 0), index(before - 1, columnCount() - 1));
}

QVariant TextTableModel::data(const QModelIndex& index, int role) const {
    return index.isValid() && (role == Qt::DisplayRole || role == Qt::EditRole)
               ? content_.cell(index.row(), index.column())
               : QVariant();
}

QVariant TextTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role == Qt::TextAlignmentRole && orientation == Qt::Horizontal)
        return static_cast<int>(Qt::AlignLeft | Qt::AlignVCenter);
    if (role != Qt::DisplayRole)
        return {};
    return orientation == Qt::Horizontal ? content_.headings.value(section)
           : content_.rowName            ? content_.rowName(section)
                                         : QString();
}

Qt::ItemFlags TextTableModel::flags(const QModelIndex& index) const {
    const bool editable = index.isValid() && content_.edit && index.column() >= content_.firstEditable;
    return QAbstractTableModel::flags(index) | (editable ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

bool TextTableModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    return role == Qt::EditRole && value != data(index, role) &&
           content_.edit(index.row(), index.column(), value.toString());
}

TextTable::TextTable(const QString& name, QWidget* parent) : QTableView(parent) {
    setObjectName(name);
    setAccessibleName(name);
    setModel(&model_);
    setFrameShape(QFrame::NoFrame);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setAlternatingRowColors(true);
    setMinimumHeight(50);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(20);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& selected) {
        if (!selected.isEmpty())
            emit rowPicked(selected.first().top());
    });
}

void TextTable::setContent(TextTableModel::Content content, bool continues) {
    const bool newColumns = content.headings.size() != model_.columnCount() ||
                            content.headings.value(0) != model_.headerData(0, Qt::Horizontal, Qt::DisplayRole);
    const bool follows = continues && !content.edit && !selectionModel()->hasSelection() &&
                         verticalScrollBar()->value() == verticalScrollBar()->maximum();
    verticalHeader()->setVisible(static_cast<bool>(content.rowName));
    model_.setContent(std::move(content), continues);
    if (newColumns || (!sizedToRows_ && model_.rowCount() > 0)) {
        sizedToRows_ = model_.rowCount() > 0;
        for (int column = 0; column + 1 < model_.columnCount(); ++column)
            setColumnWidth(column,
                           std::max(sizeHintForColumn(column), horizontalHeader()->sectionSizeHint(column)) + 14);
    }
    if (follows)
        scrollToBottom();
}

} // namespace motelens
