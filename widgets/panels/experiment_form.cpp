#include "widgets/panels/experiment_form.h"

#include "io/toml_text.h"
#include "model/settings.h"
#include "run/heat.h"
#include "widgets/panels/arrangement.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QGroupBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace motelens {
namespace {

Names itemsIn(const QString& typed) {
    Names items;
    for (const QString& item : typed.split(',')) {
        if (!item.trimmed().isEmpty())
            items.push_back(item.trimmed().toStdString());
    }
    return items;
}

/// A list needs no brackets in the form, and a word no quotes.
std::string levelsText(const QString& typed) {
    if (typed.startsWith('[') || typed.startsWith('{'))
        return typed.toStdString();
    QStringList items = qt(itemsIn(typed));
    for (QString& item : items) {
        bool isNumber = false;
        item.toDouble(&isNumber);
        if (!isNumber && item != "true" && item != "false" && !item.startsWith('"'))
            item = qt(tomlText(item.toStdString()));
    }
    return '[' + items.join(", ").toStdString() + ']';
}

/// Acts when the user has typed something new, and not merely left the field.
void whenTyped(QLineEdit* field, const std::function<void()>& act) {
    QObject::connect(field, &QLineEdit::editingFinished, field, [=] {
        if (field->isModified()) {
            field->setModified(false);
            act();
        }
    });
}

void showText(QLineEdit* field, const QString& text) {
    if (field->text() == text)
        return;
    field->setText(text);
    field->setCursorPosition(0);
}

} // namespace

ExperimentForm::ExperimentForm()
    : scenario_(new QLineEdit), seeds_(new QSpinBox), measures_(new QLineEdit), factorGrid_(new QGridLayout),
      kind_(new QComboBox), chartFields_(makeChartFields()) {
    const auto setScenario = [this](const QString& path) {
        if (!path.isEmpty())
            edit([&](TomlText& text) { text.set({"scenario"}, tomlText(path.toStdString())); });
    };
    whenTyped(scenario_, [=, this] { setScenario(scenario_->text()); });
    auto* browse = new QPushButton("Choose\u2026");
    connect(browse, &QPushButton::clicked, this, [=, this] {
        setScenario(QFileDialog::getOpenFileName(this, "Choose a Scenario", {}, "Scenario (*.toml)"));
    });
    auto* scenarioRow = new QHBoxLayout;
    scenarioRow->addWidget(scenario_);
    scenarioRow->addWidget(browse);
    scenario_->setAccessibleName("Scenario");
    seeds_->setObjectName("seeds");
    seeds_->setRange(1, static_cast<int>(mostRuns));
    seeds_->setKeyboardTracking(false);
    connect(seeds_, &QSpinBox::valueChanged, this,
            [this](int count) { edit([&](TomlText& text) { text.set({"seeds"}, std::to_string(count)); }); });
    measures_->setToolTip("Keys of summary.json, with commas between");
    whenTyped(measures_,
              [this] { edit([&](TomlText& text) { text.set({"measures"}, tomlText(itemsIn(measures_->text()))); }); });
    auto* factors = new QGroupBox("Vary");
    factors->setLayout(factorGrid_);
    factorGrid_->setColumnStretch(1, 1);

    auto* form = new QFormLayout(this);
    form->addRow("Scenario", scenarioRow);
    form->addRow("Seeds", seeds_);
    form->addRow("Measures", measures_);
    form->addRow(factors);
    form->addRow(chartFields_);
}

QWidget* ExperimentForm::makeChartFields() {
    auto* box = new QGroupBox("Chart");
    auto* form = new QFormLayout(box);
    kind_->addItems(qt(ChartPlan::kindNames));
    connect(kind_, &QComboBox::activated, this, &ExperimentForm::commitChart);
    form->addRow("Kind", kind_);
    for (const auto& [key, name, hint] : {std::tuple("x", "Across", "A varied setting; for scatter, a measure"),
                                          {"y", "Measures", "transmissions.total"},
                                          {"title", "Title", ""},
                                          {"x_title", "Title across", ""},
                                          {"y_title", "Title of values", ""}}) {
        QLineEdit* field = chartTexts_[key] = new QLineEdit;
        field->setObjectName(key);
        field->setPlaceholderText(hint);
        whenTyped(field, [this] { commitChart(); });
        form->addRow(name, field);
    }
    auto* flags = new QHBoxLayout;
    for (const auto& [key, name] : {std::pair("log_x", "Log across"), {"log_y", "Log values"}, {"band", "Band"}}) {
        QCheckBox* flag = chartFlags_[key] = new QCheckBox(name);
        connect(flag, &QCheckBox::clicked, this, &ExperimentForm::commitChart);
        flags->addWidget(flag);
    }
    form->addRow(flags);
    return box;
}

void ExperimentForm::addFactorRow() {
    const std::size_t row = factorRows_.size();
    const auto [key, values] = factorRows_.emplace_back(FactorRow{new QComboBox, new QLineEdit});
    key->setObjectName(QString("key %1").arg(row));
    key->setAccessibleName("Setting to vary");
    key->setEditable(true);
    key->setInsertPolicy(QComboBox::NoInsert);
    key->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    key->setMinimumContentsLength(12);
    key->lineEdit()->setPlaceholderText("Add a setting");
    for (const SettingInfo& setting : scenarioSettings()) {
        key->addItem(qt(setting.key));
        key->setItemData(key->count() - 1, qt(setting.help + ": " + setting.expectation()), Qt::ToolTipRole);
    }
    values->setObjectName(QString("values %1").arg(row));
    values->setAccessibleName("Its values");
    values->setPlaceholderText("0, 0.1, 0.2");
    values->setToolTip("Values with commas between, or { from = 0, to = 1, step = 0.1 }. Clear it to stop varying.");
    const auto commit = [this, row] { commitFactor(row); };
    connect(key, &QComboBox::activated, this, commit);
    whenTyped(key->lineEdit(), commit);
    whenTyped(values, commit);
    factorGrid_->addWidget(key, static_cast<int>(row), 0);
    factorGrid_->addWidget(values, static_cast<int>(row), 1);
}

void ExperimentForm::commitFactor(std::size_t row) {
    const std::string key = factorRows_[row].key->currentText().trimmed().toStdString();
    const QString values = factorRows_[row].values->text().trimmed();
    const Factor* old = row < shown_.factors.size() ? &shown_.factors[row] : nullptr;
    const bool complete = !key.empty() && !values.isEmpty();
    if (!old && !complete)
        return;
    edit([&](TomlText& text) {
        Names path{"vary"};
        if (old) {
            path.insert(path.end(), old->path.begin(), old->path.end());
            if (complete && old->name == key)
                return text.set(path, levelsText(values));
            text.remove(path);
        }
        if (!complete)
            return;
        if (std::ranges::count(shown_.factors, key, &Factor::name) > 0)
            throw InputError({}, key + " is varied already");
        text.set({"vary", key}, levelsText(values));
        for (std::size_t chart = 0; chart < shown_.charts.size(); ++chart) {
            if (shown_.charts[chart].kind != ChartPlan::Kind::Scatter && shown_.charts[chart].x == row)
                text.set({"charts", std::to_string(chart), "x"}, tomlText(key));
        }
    });
}

void ExperimentForm::commitChart() {
    edit([this](TomlText& text) {
        const auto put = [&](const std::string& key, bool given, const SettingValue& value) {
            const Names path{"charts", std::to_string(chart_), key};
            given ? text.set(path, tomlText(value)) : text.remove(path);
        };
        const auto kind = static_cast<ChartPlan::Kind>(kind_->currentIndex());
        const bool ofNodes = ChartPlan::isOfNodes(kind);
        // A run's measures are not a node's, so a change between the two starts afresh.
        const bool afresh = ofNodes != ChartPlan::isOfNodes(shown_.charts.at(chart_).kind);
        put("kind", true, kind_->currentText().toStdString());
        for (const auto& [key, field] : chartTexts_) {
            QString typed = field->text().trimmed();
            if (key == "y" && afresh)
                typed = ofNodes ? "" : qt(shown_.measures.front());
            if (key == "x" && typed.isEmpty() && kind == ChartPlan::Kind::Lines && !shown_.factors.empty())
                typed = qt(shown_.factors.back().name);
            put(key, !typed.isEmpty() && !(ofNodes && key == "x"),
                key == "y" && typed.contains(',') ? SettingValue(itemsIn(typed)) : typed.toStdString());
        }
        for (const auto& [key, flag] : chartFlags_)
            put(key, flag->isChecked() && kind != ChartPlan::Kind::Heatmap, true);
    });
}

void ExperimentForm::fill(const Experiment& experiment, std::size_t chart) {
    shown_ = experiment;
    chart_ = chart;
    showText(scenario_, qt(experiment.scenario));
    const QSignalBlocker quiet(seeds_);
    seeds_->setValue(static_cast<int>(experiment.seeds.size()));
    showText(measures_, qt(experiment.measures).join(", "));
    while (factorRows_.size() <= experiment.factors.size())
        addFactorRow();
    for (std::size_t row = 0; row < factorRows_.size(); ++row) {
        const auto [key, values] = factorRows_[row];
        const bool used = row < experiment.factors.size();
        showText(key->lineEdit(), used ? qt(experiment.factors[row].name) : QString());
        showText(values, used ? qt(experiment.factors[row].written) : QString());
        key->setVisible(row <= experiment.factors.size());
        values->setVisible(row <= experiment.factors.size());
    }
    chartFields_->setVisible(chart < experiment.charts.size());
    if (chart >= experiment.charts.size())
        return;
    const ChartPlan& plan = experiment.charts[chart];
    QStringList measures;
    for (const std::size_t measure : plan.measures)
        measures << qt(experiment.measures[measure]);
    if (ChartPlan::isOfNodes(plan.kind))
        measures << qt(measureNames.at(raw(experiment.nodeMeasures[plan.nodeMeasure])));
    kind_->setCurrentIndex(raw(plan.kind));
    showText(chartTexts_["x"], !plan.x                                 ? QString()
                               : plan.kind == ChartPlan::Kind::Scatter ? qt(experiment.measures[*plan.x])
                                                                       : qt(experiment.factors[*plan.x].name));
    showText(chartTexts_["y"], measures.join(", "));
    showText(chartTexts_["title"], qt(plan.title));
    showText(chartTexts_["x_title"], qt(plan.xTitle));
    showText(chartTexts_["y_title"], qt(plan.yTitle));
    chartFlags_["log_x"]->setChecked(plan.logX);
    chartFlags_["log_y"]->setChecked(plan.logY);
    chartFlags_["band"]->setChecked(plan.band);
}

} // namespace motelens
