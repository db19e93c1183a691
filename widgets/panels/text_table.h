#pragma once

#include <QAbstractTableModel>
#include <QTableView>

#include <functional>

namespace motelens {

/// A table whose cells are made when they come into sight.
class TextTableModel : public QAbstractTableModel {
public:
    struct Content {
        QStringList headings;
        int rows = 0;
        std::function<QString(int row, int column)> cell;
        /// Given for a table whose rows have names.
        std::function<QString(int row)> rowName;
        /// Given for a table that can be edited. Says whether the text was taken.
        std::function<bool(int row, int column, const QString&)> edit;
        /// Columns before this one cannot be edited.
        int firstEditable = 0;
    };

    using QAbstractTableModel::QAbstractTableModel;

    /// With `continues`, the rows that were there keep their selection.
    void setContent(Content content, bool continues = false);

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : content_.rows; }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(content_.headings.size());
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

private:
    Content content_;
};

/// A compact view of a TextTableModel.
class TextTable : public QTableView {
    Q_OBJECT

public:
    explicit TextTable(const QString& name, QWidget* parent = nullptr);

    void setContent(TextTableModel::Content content, bool continues = false);

signals:
    void rowPicked(int row);

private:
    TextTableModel model_;
    bool sizedToRows_ = false;
};

} // namespace motelens
