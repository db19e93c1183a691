#include "widgets/panels/messages_panel.h"

#include "io/table_columns.h"
#include "run/narration.h"
#include "widgets/panels/arrangement.h"

#include <QComboBox>
#include <QLineEdit>

namespace motelens {
namespace {

/// The kinds to filter by are those of messages, and then this one.
constexpr std::size_t lossKind = messageKindNames.size();

struct Listed {
    NodeIndex from;
    NodeIndex to;
    std::size_t kind;
};

std::optional<Listed> asListed(const Event& event) {
    if (const auto* frame = event.as<event::FrameSent>())
        return Listed{frame->from, frame->envelope.to, raw(frame->envelope.kind)};
    if (const auto* miss = event.as<event::FrameMissed>())
        return Listed{miss->from, miss->to, lossKind};
    if (const auto* drop = event.as<event::Dropped>())
        return Listed{drop->node, drop->node, lossKind};
    return std::nullopt;
}

QString cellOf(const Event& event, int column, const Setup& setup) {
    const Listed listed = *asListed(event);
    const auto name = [&](NodeIndex node) {
        return node == everyone ? "all" : QString::number(raw(setup.topology().nodes.ids[node]));
    };
    const Time start = event.time < Time() ? Time(-setup.firmware->setUpTime)
                                           : setup.calendar().startOf(setup.calendar().epochAt(event.time));
    switch (column) {
    case 0:
        return QString::number(1000 * Seconds(event.time - start).count(), 'f', 2);
    case 1:
        return name(listed.from);
    case 2:
        return event.as<event::Dropped>() ? "" : name(listed.to);
    case 3:
        return listed.kind == lossKind ? "loss" : qt(messageKindNames.at(listed.kind));
    default:
        return qt(describe(event, setup));
    }
}

} // namespace

MessagesPanel::MessagesPanel(QWidget* parent)
    : QWidget(parent), table_(new TextTable("messages")), node_(new QLineEdit), kind_(new QComboBox) {
    node_->setObjectName("messageNode");
    node_->setPlaceholderText("Any node");
    node_->setAccessibleName("Node");
    node_->setClearButtonEnabled(true);
    kind_->setObjectName("messageKind");
    kind_->setAccessibleName("Kind");
    kind_->addItem("Any kind");
    for (const std::string_view name : messageKindNames)
        kind_->addItem(qt(name));
    kind_->addItem("loss");
    placeBeside(this, table_, {node_, kind_});
    connect(node_, &QLineEdit::textChanged, this, [this] { refill(false); });
    connect(kind_, &QComboBox::currentIndexChanged, this, [this] { refill(false); });
    connect(table_, &TextTable::rowPicked, this,
            [this](int row) { emit packetPicked(snapshot_->script, (*lines_)[static_cast<std::size_t>(row)]); });
}

void MessagesPanel::showSnapshot(const std::shared_ptr<const Snapshot>& snapshot) {
    const auto before = std::exchange(snapshot_, snapshot);
    if (isVisible())
        refill(before && snapshot && before->script == snapshot->script);
}

void MessagesPanel::refill(bool continues) {
    lines_ = std::make_shared<std::vector<std::size_t>>();
    if (snapshot_ && snapshot_->script) {
        const std::string typed = node_->text().trimmed().toStdString();
        const NodeIndex node =
            typed.empty() ? noNode : NodeFinder(snapshot_->setup().topology().nodes)(typed).value_or(noNode);
        const int kind = kind_->currentIndex() - 1;
        for (std::size_t line = 0; line < snapshot_->linesPast; ++line) {
            const auto listed = asListed(snapshot_->script->lines[line].event);
            if (listed && (typed.empty() || node == listed->from || (node == listed->to && node != everyone)) &&
                (kind < 0 || listed->kind == static_cast<std::size_t>(kind)))
                lines_->push_back(line);
        }
    }
    table_->setContent({{"Time in epoch (ms)", "From", "To", "Kind", "What"},
                        static_cast<int>(lines_->size()),
                        [snapshot = snapshot_, lines = lines_](int row, int column) {
                            return cellOf(snapshot->script->lines[(*lines)[static_cast<std::size_t>(row)]].event,
                                          column, snapshot->setup());
                        }},
                       continues);
}

} // namespace motelens
