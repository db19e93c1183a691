#include "widgets/panels/agenda_chart.h"

#include "widgets/canvas/scene.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace motelens {

AgendaChart::AgendaChart(QWidget* parent) : QAbstractScrollArea(parent) {
    setObjectName("agenda");
    setAccessibleName("The agenda");
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void AgendaChart::showAgenda(std::optional<Agenda> agenda, const QString& message) {
    agenda_ = std::move(agenda);
    message_ = message;
    fitScrollBar();
    viewport()->update();
}

void AgendaChart::showSnapshot(std::shared_ptr<const Snapshot> snapshot) {
    snapshot_ = std::move(snapshot);
    fitScrollBar();
    QScrollBar* bar = verticalScrollBar();
    if (const auto row = rowSending(); row && (*row < bar->value() || *row >= bar->value() + bar->pageStep()))
        bar->setValue(*row - bar->pageStep() / 2);
    viewport()->update();
}

AgendaPicture AgendaChart::picture() const {
    return {.layout = agenda_->layout,
            .snapshot = *snapshot_,
            .theme = Theme::of(palette()),
            .font = sceneFont(0.8),
            .size = viewport()->size(),
            .firstRow = verticalScrollBar()->value()};
}

std::optional<AgendaPicture::Point> AgendaChart::clock() const {
    if (!hasPicture() || snapshot_->moment.epoch < agenda_->since)
        return std::nullopt;
    const Epoch epoch = snapshot_->moment.epoch;
    return AgendaPicture::Point{
        (epoch - agenda_->since).count() % agenda_->layout.cycle.count(),
        scaled(snapshot_->setup().calendar().period, (snapshot_->clock - pointOf(epoch)).count()) + Duration(1000)};
}

std::optional<int> AgendaChart::rowSending() const {
    const auto now = clock();
    if (!now || now->epoch + 1 != agenda_->layout.cycle.count())
        return std::nullopt;
    const auto& sites = agenda_->layout.sites;
    const auto site = std::ranges::find_if(sites, [&](const snee::Site& each) {
        return each.sending.start <= now->offset && now->offset < each.sending.end();
    });
    return site == sites.end() ? std::nullopt : std::optional(static_cast<int>(site - sites.begin()));
}

std::vector<NodeIndex> AgendaChart::rowNodes() const {
    return hasPicture() ? picture().rowNodes() : std::vector<NodeIndex>();
}

void AgendaChart::fitScrollBar() {
    const int inSight = hasPicture() ? picture().rowsInSight() : 1;
    verticalScrollBar()->setPageStep(inSight);
    verticalScrollBar()->setRange(
        0, hasPicture() ? std::max(static_cast<int>(agenda_->layout.sites.size()) - inSight, 0) : 0);
}

void AgendaChart::resizeEvent(QResizeEvent*) {
    fitScrollBar();
}

void AgendaChart::mousePressEvent(QMouseEvent* event) {
    if (!hasPicture())
        return;
    const AgendaPicture shown = picture();
    const std::vector<NodeIndex> nodes = shown.rowNodes();
    const double down = (event->position().y() - shown.plot().top()) / shown.rowHeight();
    if (const double row = down + shown.firstRow; down >= 0 && row < static_cast<double>(nodes.size()))
        emit nodePicked(snapshot_->setup().topology().nodes.ids[nodes[static_cast<std::size_t>(row)]]);
}

void AgendaChart::paintEvent(QPaintEvent*) {
    const Theme& theme = Theme::of(palette());
    QPainter painter(viewport());
    if (!hasPicture()) {
        painter.fillRect(viewport()->rect(), theme.paper);
        painter.setPen(theme.faint);
        return painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, message_);
    }
    const AgendaPicture shown = picture();
    shown.paint(painter);
    if (const auto now = clock()) {
        painter.setPen(QPen(theme.accent, 2));
        painter.drawLine(QLineF(shown.xOf(*now), shown.plot().top(), shown.xOf(*now), shown.plot().bottom()));
    }
}

} // namespace motelens
