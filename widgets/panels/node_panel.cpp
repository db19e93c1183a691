#include "widgets/panels/node_panel.h"

#include "io/cells.h"
#include "io/table.h"
#include "widgets/panels/arrangement.h"
#include "widgets/theme.h"

#include <QLabel>
#include <QLineEdit>

namespace motelens {
namespace {

constexpr std::array axes{&Position::x, &Position::y, &Position::z};
constexpr std::size_t firstAttribute = 1 + axes.size();

QString cellOf(const Nodes& nodes, NodeIndex node, std::size_t column) {
    std::string text;
    if (column == 0)
        text = std::to_string(raw(nodes.ids[node]));
    else if (column < firstAttribute)
        appendValue(text, nodes.positions[node].*axes.at(column - 1));
    else if (column < firstAttribute + nodes.attributes.size())
        appendValue(text, nodes.attributes[column - firstAttribute].values[node]);
    else if (!nodes.labels.empty())
        text = nodes.labels[node];
    return qt(text);
}

} // namespace

NodePanel::NodePanel(QWidget* parent)
    : QWidget(parent), table_(new TextTable("nodes")), newName_(new QLineEdit), problem_(problemLabel()) {
    newName_->setObjectName("newAttribute");
    newName_->setPlaceholderText("New attribute, such as zone or battery");
    table_->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::EditKeyPressed |
                            QAbstractItemView::AnyKeyPressed);
    placeAbove(this, table_, {problem_, newName_});
    connect(newName_, &QLineEdit::returnPressed, this, &NodePanel::addAttribute);
    connect(table_, &TextTable::rowPicked, this,
            [this](int row) { emit nodePicked(nodes_->ids[static_cast<NodeIndex>(row)]); });
}

void NodePanel::showNodes(std::shared_ptr<const Nodes> nodes) {
    if (nodes == nodes_)
        return;
    nodes_ = std::move(nodes);
    if (!nodes_)
        return table_->setContent({});
    QStringList headings{"id", "x (m)", "y (m)", "z (m)"};
    for (const StaticAttribute& attribute : nodes_->attributes)
        headings << qt(attribute.name);
    table_->setContent({.headings = headings << "label",
                        .rows = static_cast<int>(nodes_->size()),
                        .cell =
                            [shown = nodes_](int row, int column) {
                                return cellOf(*shown, static_cast<NodeIndex>(row), static_cast<std::size_t>(column));
                            },
                        .edit = [this](int row, int column, const QString& text) { return change(row, column, text); },
                        .firstEditable = 1},
                       true);
}

bool NodePanel::complain(const std::string& problem) {
    showProblem(problem_, qt(problem));
    return problem.empty();
}

bool NodePanel::change(int row, int column, const QString& text) {
    const NodeId id = nodes_->ids[static_cast<NodeIndex>(row)];
    const auto place = static_cast<std::size_t>(column);
    const bool isLabel = place == firstAttribute + nodes_->attributes.size();
    const std::string typed = text.trimmed().toStdString();
    const auto number = typed.empty() && place >= firstAttribute ? null : NumberReader().read(typed);
    if (!isLabel && !number)
        return complain(inQuotes(typed) + " is not a number, such as 12.5.");
    // By id, since an edit just before this one may not be on show yet.
    emit edited([&](Nodes& nodes) {
        const NodeIndex node = nodes.find(id).value();
        if (isLabel) {
            nodes.labels.resize(nodes.size());
            nodes.labels[node] = typed;
        } else if (place < firstAttribute) {
            nodes.positions[node].*axes.at(place - 1) = *number;
            nodes.placed = true;
        } else {
            nodes.attributes.at(place - firstAttribute).values[node] = *number;
        }
    });
    return complain({});
}

void NodePanel::addAttribute() {
    const std::string name = nameAndUnit(newName_->text().trimmed().toStdString()).first;
    if (!nodes_ || name.empty())
        return;
    const bool taken =
        isReservedColumnName(name) || sameName(name, "label") ||
        std::ranges::any_of(nodes_->attributes, [&](const StaticAttribute& each) { return sameName(each.name, name); });
    if (!complain(taken ? "There is already a column named " + inQuotes(name) + '.' : ""))
        return;
    newName_->clear();
    emit edited([&](Nodes& nodes) { nodes.attributes.push_back({name, PerNode<Value>(nodes.size(), null)}); });
}

} // namespace motelens
