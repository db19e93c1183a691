#include "widgets/panels/settings_form.h"

#include "io/network_edits.h"
#include "io/scenario_reader.h"
#include "widgets/panels/arrangement.h"
#include "widgets/theme.h"

#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTreeWidget>

namespace motelens {
namespace {

constexpr int idRole = Qt::UserRole;
constexpr int usualRole = Qt::UserRole + 1;

/// As it is typed: text without quotes and a list without its brackets.
QString typedForm(const SettingValue& value) {
    if (const auto* text = std::get_if<std::string>(&value))
        return qt(*text);
    if (const auto* names = std::get_if<Names>(&value))
        return qt(*names).join(", ");
    const QString toml = qt(tomlText(value));
    return toml.startsWith('[') ? toml.mid(1, toml.size() - 2) : toml;
}

QString shownForm(const SettingRow& row) {
    const QString text = typedForm(row.value);
    if (text.isEmpty())
        return qt(row.info.otherwise);
    if (row.info.isLongText() && text.contains('\n'))
        return QString("%1 lines\u2026").arg(text.trimmed().count('\n') + 1);
    return text.left(200) + (row.info.unit.empty() ? "" : ' ' + qt(row.info.unit));
}

class ValueDelegate final : public QStyledItemDelegate {
public:
    explicit ValueDelegate(SettingsForm* form) : QStyledItemDelegate(form), form_(form) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
        return {50, option.fontMetrics.height() + 6};
    }

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem&, const QModelIndex& index) const override {
        const SettingRow* row = form_->rowOf(index);
        if (!row || index.column() == 0 || row->info.type == SettingType::Flag)
            return nullptr;
        auto* self = const_cast<ValueDelegate*>(this);
        if (row->info.type == SettingType::Choice) {
            auto* choices = new QComboBox(parent);
            if (row->info.optional)
                choices->addItem(qt(row->info.otherwise), "");
            for (const std::string& choice : row->info.choices)
                choices->addItem(qt(choice), qt(choice));
            choices->setCurrentIndex(choices->findData(typedForm(row->value)));
            connect(choices, &QComboBox::activated, self, [=] { emit self->commitData(choices); });
            return choices;
        }
        const bool several = row->info.isLongText() && typedForm(row->value).contains('\n');
        auto* line = new QLineEdit(several ? shownForm(*row) : typedForm(row->value), parent);
        line->setMaxLength(INT_MAX);
        line->setReadOnly(several);
        line->setPlaceholderText(qt(row->info.otherwise));
        if (row->info.namesFile() || row->info.isLongText()) {
            QAction* more = line->addAction(icon("open"), QLineEdit::TrailingPosition);
            more->setToolTip(row->info.namesFile() ? "Choose a file" : "Edit the text");
            connect(
                more, &QAction::triggered, form_, [form = form_, copy = *row] { form->editElsewhere(copy); },
                Qt::QueuedConnection);
        }
        return line;
    }

    /// A value that is only the default is fainter.
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        if (index.data(usualRole).toBool())
            option->palette.setColor(QPalette::Text, Theme::of(option->palette).faint);
    }

    void setEditorData(QWidget*, const QModelIndex&) const override {}

    void setModelData(QWidget* editor, QAbstractItemModel*, const QModelIndex& index) const override {
        const auto* line = qobject_cast<QLineEdit*>(editor);
        const SettingRow* row = form_->rowOf(index);
        if (!row || (line && line->isReadOnly()))
            return;
        // Taking it rebuilds the tree, which must wait until this editor has closed.
        const QString typed = line ? line->text() : static_cast<QComboBox*>(editor)->currentData().toString();
        if (typed != typedForm(row->value))
            QMetaObject::invokeMethod(
                form_, [form = form_, copy = *row, typed] { form->take(copy, typed); }, Qt::QueuedConnection);
    }

private:
    SettingsForm* form_;
};

} // namespace

SettingsForm::SettingsForm(QWidget* parent)
    : QWidget(parent), tree_(new QTreeWidget), help_(new QLabel), problem_(problemLabel()),
      remove_(new QPushButton("Remove")) {
    tree_->setObjectName("settings");
    tree_->setAccessibleName("Settings");
    tree_->setColumnCount(2);
    tree_->setHeaderHidden(true);
    tree_->setFrameShape(QFrame::NoFrame);
    tree_->setIndentation(12);
    tree_->setUniformRowHeights(true);
    tree_->setItemDelegate(new ValueDelegate(this));
    tree_->setEditTriggers(QAbstractItemView::EditKeyPressed | QAbstractItemView::AnyKeyPressed);
    tree_->header()->resizeSection(0, 8 * fontMetrics().height());
    help_->setWordWrap(true);
    help_->setTextFormat(Qt::PlainText);
    help_->setForegroundRole(QPalette::PlaceholderText);
    help_->setAlignment(Qt::AlignTop);
    help_->setFixedHeight(3 * fontMetrics().lineSpacing() + 2);

    auto* addButton = new QPushButton("Add");
    addButton->setMenu(new QMenu(addButton));
    for (const QString what : {"Attribute", "Table", "Constant", "Event"})
        addButton->menu()->addAction(what + (what == "Event" ? "" : "\u2026"), this, [this, what] { add(what); });
    auto* footer = new QWidget;
    auto* grid = new QGridLayout(footer);
    grid->setContentsMargins(6, 4, 6, 4);
    grid->setSpacing(3);
    grid->addWidget(help_, 0, 0, 1, 2);
    grid->addWidget(addButton, 1, 0);
    grid->addWidget(remove_, 1, 1);
    placeAbove(this, tree_, {problem_, footer});

    connect(remove_, &QPushButton::clicked, this, [this] { emit changeRequested("Remove", currentRemoval()); });
    connect(tree_, &QTreeWidget::currentItemChanged, this, &SettingsForm::showHelp);
    connect(tree_, &QTreeWidget::itemExpanded, this,
            [this](QTreeWidgetItem* item) { open_.insert(item->data(0, idRole).toString()); });
    connect(tree_, &QTreeWidget::itemCollapsed, this,
            [this](QTreeWidgetItem* item) { open_.remove(item->data(0, idRole).toString()); });
    connect(tree_, &QTreeWidget::itemClicked, this, [this](QTreeWidgetItem* item) {
        if (item->parent())
            tree_->editItem(item, 1);
        else
            item->setExpanded(!item->isExpanded());
    });
    connect(tree_, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
        if (const SettingRow* row = rowOf(tree_->indexFromItem(item)))
            QMetaObject::invokeMethod(
                this,
                [this, copy = *row, on = item->checkState(1) == Qt::Checked] { take(copy, on ? "true" : "false"); },
                Qt::QueuedConnection);
    });
    tree_->setExpandsOnDoubleClick(false);
}

void SettingsForm::showScenario(const Scenario& scenario) {
    const QString current = tree_->currentItem() ? tree_->currentItem()->data(0, idRole).toString() : "";
    const int scrolled = tree_->verticalScrollBar()->value();
    {
        const QSignalBlocker quiet(tree_);
        tree_->clear();
        groups_ = settingGroups(scenario);
        path_ = scenario.path;
        QFont bold = font();
        bold.setBold(true);
        const auto identify = [&](QTreeWidgetItem* item, const std::string& id) {
            item->setData(0, idRole, qt(id));
            if (qt(id) == current)
                tree_->setCurrentItem(item, 1, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
        };
        for (const SettingGroup& group : groups_) {
            auto* heading = new QTreeWidgetItem(tree_, {qt(group.title)});
            heading->setFirstColumnSpanned(true);
            heading->setFont(0, bold);
            identify(heading, group.id);
            for (const SettingRow& row : group.rows) {
                const auto* flag = std::get_if<bool>(&row.value);
                auto* item = new QTreeWidgetItem(heading, {qt(row.label), flag ? "" : shownForm(row)});
                item->setFlags(item->flags() | Qt::ItemIsEditable);
                if (flag)
                    item->setCheckState(1, *flag ? Qt::Checked : Qt::Unchecked);
                if (row.value == row.usual)
                    item->setData(1, usualRole, true);
                identify(item, row.info.key);
            }
            heading->setExpanded(open_.contains(qt(group.id)));
        }
    }
    tree_->doItemsLayout();
    tree_->verticalScrollBar()->setValue(scrolled);
    showHelp();
}

QTreeWidgetItem* SettingsForm::reveal(const std::string& id) {
    for (QTreeWidgetItemIterator item(tree_); *item; ++item) {
        if ((*item)->data(0, idRole) == qt(id)) {
            (*item)->setExpanded(true);
            tree_->setCurrentItem(*item, 1);
            tree_->scrollToItem(*item, (*item)->parent() ? QAbstractItemView::EnsureVisible
                                                         : QAbstractItemView::PositionAtTop);
            return *item;
        }
    }
    return nullptr;
}

const SettingRow* SettingsForm::rowOf(const QModelIndex& index) const {
    return index.parent().isValid() ? &groups_.at(static_cast<std::size_t>(index.parent().row()))
                                           .rows.at(static_cast<std::size_t>(index.row()))
                                    : nullptr;
}

ScenarioChange SettingsForm::currentRemoval() const {
    const QModelIndex index = tree_->currentIndex();
    if (const SettingRow* row = rowOf(index); !index.isValid() || (row && row->remove))
        return row ? row->remove : nullptr;
    return groups_.at(static_cast<std::size_t>((index.parent().isValid() ? index.parent() : index).row())).remove;
}

void SettingsForm::showHelp() {
    const SettingRow* row = rowOf(tree_->currentIndex());
    help_->setText(row ? qt(row->info.help + ". Takes " + row->info.expectation() + '.')
                       : "Click a setting to change it. Clear it to get its default back.");
    remove_->setEnabled(currentRemoval() != nullptr);
    showProblem(problem_, {});
}

void SettingsForm::take(const SettingRow& row, const QString& typed) {
    try {
        const SettingValue parsed = parseSetting(row.info, typed.toStdString());
        emit changeRequested(qt("Change " + row.label), [&](Scenario& scenario) {
            const Scenario before = scenario;
            row.set(scenario, parsed.index() == 0 ? row.usual : parsed);
            edits::dropReplacedSources(before, scenario);
        });
    } catch (const InputError& error) {
        showProblem(problem_, error.what());
    }
}

void SettingsForm::editElsewhere(const SettingRow& row) {
    bool accepted = false;
    QString typed;
    if (row.info.namesFile()) {
        const bool saved = !path_.empty() && !path_.starts_with(':');
        const QDir folder = saved ? QFileInfo(qt(path_)).absoluteDir() : QDir::current();
        typed = QFileDialog::getOpenFileName(this, qt(row.info.help), folder.path());
        accepted = !typed.isEmpty();
        typed = saved && typed.startsWith(folder.path() + '/') ? folder.relativeFilePath(typed) : typed;
    } else {
        typed =
            QInputDialog::getMultiLineText(this, qt(row.info.key), qt(row.info.help), typedForm(row.value), &accepted);
    }
    if (accepted)
        take(row, typed);
}

void SettingsForm::add(const QString& what) {
    const std::string name =
        what == "Event" ? "" : QInputDialog::getText(this, "Add " + what, "Name:").trimmed().toStdString();
    if (what != "Event" && name.empty())
        return;
    std::string id;
    emit changeRequested("Add " + what, [&](Scenario& scenario) {
        const auto addOnce = [&](auto& list, auto item) {
            if (std::ranges::none_of(list, [&](const auto& each) { return sameName(each.name, name); }))
                list.push_back(std::move(item));
        };
        if (what == "Attribute") {
            edits::spellOutAttributes(scenario);
            addOnce(scenario.attributes, AttributeSettings{name, Generator::Uniform});
        } else if (what == "Table") {
            addOnce(scenario.tables, TableSettings{name});
        } else if (what == "Constant") {
            addOnce(scenario.constants, Constant{name});
        } else {
            scenario.events.push_back({Epoch(10)});
        }
        id = what.toLower().toStdString() + "s." + (name.empty() ? std::to_string(scenario.events.size() - 1) : name);
    });
    reveal(id);
}

} // namespace motelens
