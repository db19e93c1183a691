#include "widgets/dialogs/new_dialog.h"

#include "io/files.h"
#include "io/loader.h"
#include "widgets/dialogs/thumbnail.h"
#include "widgets/panels/setting_rows.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>

namespace motelens {
namespace {

constexpr QSize previewSize(320, 260);
/// Larger networks take too long to build while a number is being typed.
constexpr std::int64_t mostPreviewed = 1500;
constexpr int sinkAlone = 4;
const std::array<std::pair<const char*, const char*>, 8> fields{{{"topology.rows", "Rows"},
                                                                 {"topology.columns", "Columns"},
                                                                 {"topology.nodes", "Nodes"},
                                                                 {"topology.clusters", "Clusters"},
                                                                 {"topology.degree", "Mean degree"},
                                                                 {"topology.spacing", "Spacing"},
                                                                 {"radio.range", "Radio range"},
                                                                 {"seed", "Seed"}}};

const Setting<Scenario>& settingFor(const char* key) {
    return *std::ranges::find(scenarioSettings(), key, &SettingInfo::key);
}

} // namespace

NewDialog::NewDialog(QWidget* parent)
    : QDialog(parent), kind_(new QComboBox), form_(new QFormLayout), preview_(new QLabel),
      buttons_(new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel)) {
    setWindowTitle("New Scenario");
    kind_->addItems({"Grid", "Random", "Line", "Clusters", "Just a sink, to draw on"});
    form_->addRow("&Network", kind_);
    for (const auto& [key, label] : fields) {
        const Setting<Scenario>& setting = settingFor(key);
        const SettingValue usual = setting.get(Scenario());
        const bool whole = setting.type == SettingType::Integer;
        auto* box = new QDoubleSpinBox;
        box->setObjectName(key);
        box->setDecimals(whole ? 0 : 3);
        box->setRange(setting.least, std::min(setting.greatest, 1e6));
        box->setValue(whole ? static_cast<double>(std::get<std::int64_t>(usual)) : std::get<double>(usual));
        box->setSuffix(setting.unit.empty() ? "" : ' ' + qt(setting.unit));
        box->setToolTip(qt(setting.help));
        form_->addRow(label, box);
        connect(box, &QDoubleSpinBox::valueChanged, this, &NewDialog::refresh);
    }
    preview_->setFixedSize(previewSize);
    preview_->setAlignment(Qt::AlignCenter);
    preview_->setWordWrap(true);
    preview_->setFrameShape(QFrame::StyledPanel);
    auto* grid = new QGridLayout(this);
    grid->addLayout(form_, 0, 0);
    grid->addWidget(preview_, 0, 1);
    grid->addWidget(buttons_, 1, 0, 1, 2);
    connect(kind_, &QComboBox::currentIndexChanged, this, &NewDialog::refresh);
    connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
    refresh();
}

Scenario NewDialog::scenario() const {
    Scenario scenario;
    scenario.query.text = "SELECT p.id, p.ts, q.id, q.ts\nFROM sensors p, sensors q\nWHERE p.pressure > 1027\n  AND "
                          "q.pressure > p.pressure - 5\n  AND window(p.ts, q.ts, 10)\n";
    if (kind_->currentIndex() == sinkAlone)
        scenario.topology.nodeTable = "id,x,y\n0,0,0\n";
    else
        scenario.topology.kind = static_cast<TopologyKind>(kind_->currentIndex());
    for (const auto& [key, label] : fields) {
        const Setting<Scenario>& setting = settingFor(key);
        const double value = findChild<QDoubleSpinBox*>(key)->value();
        if (settingMatters(key, scenario))
            setting.set(scenario,
                        setting.type == SettingType::Integer ? SettingValue(std::int64_t{std::llround(value)}) : value);
    }
    return scenario;
}

void NewDialog::refresh() {
    const Scenario chosen = scenario();
    for (const auto& [key, label] : fields)
        form_->setRowVisible(findChild<QDoubleSpinBox*>(key), settingMatters(key, chosen));
    const TopologySettings& topology = chosen.topology;
    const std::int64_t nodes = topology.kind == TopologyKind::Grid ? topology.rows * topology.columns : topology.nodes;
    const double reach = chosen.radio.range.count() / topology.spacing.count();
    const double degree = std::min(settingMatters("topology.degree", chosen) ? topology.degree : 3 * reach * reach,
                                   static_cast<double>(nodes));
    try {
        if (nodes > mostPreviewed || degree * static_cast<double>(nodes) > 30 * mostPreviewed)
            preview_->setText(QString("%L1 nodes").arg(nodes));
        else
            preview_->setPixmap(thumbnail(thumbnailScene(Loader().setup(chosen)), previewSize, *this));
    } catch (const InputError& error) {
        preview_->setText(qt(error.cause()));
    }
}

} // namespace motelens
