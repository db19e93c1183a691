#include "widgets/canvas/scene.h"

#include "io/files.h"
#include "run/summary.h"

#include <QApplication>
#include <QFontInfo>
#include <QImageReader>
#include <QPainter>

namespace motelens {
namespace {

constexpr double margin = 10;
constexpr double captionLines = 2;
constexpr double legendLines = 2.7;
constexpr double paneTitleLines = 2.2;

/// The median, over some of the nodes, of the distance to the nearest node that is elsewhere on the ground.
Metres usualSpacing(const Topology& topology, Metres otherwise) {
    std::vector<Metres> nearest;
    const PerNode<Position>& positions = topology.nodes.positions;
    for (std::uint32_t index = 0; index < topology.size();
         index += static_cast<std::uint32_t>(topology.size() / 300) + 1) {
        const Position& at = positions[NodeIndex{index}];
        std::optional<Metres> least;
        for (const Link& link : topology.links.from(NodeIndex{index})) {
            const Metres apart = distance({at.x, at.y}, {positions[link.to].x, positions[link.to].y});
            least = apart > Metres(0) && (!least || apart < *least) ? apart : least;
        }
        if (least)
            nearest.push_back(*least);
    }
    std::ranges::sort(nearest);
    return nearest.empty() ? otherwise : nearest[nearest.size() / 2];
}

void paintCaption(QPainter& painter, const Scene& scene, const QRectF& area) {
    const QString sentence = qt(scene.snapshot.main().sentence);
    constexpr int flags = Qt::AlignLeft | Qt::AlignVCenter | Qt::TextWordWrap;
    QFont font = scene.font;
    // A long sentence is set smaller rather than cut off.
    while (QFontMetricsF(font).boundingRect(area, flags, sentence).height() > area.height() && font.pixelSize() > 8)
        font.setPixelSize(font.pixelSize() - 1);
    painter.setFont(font);
    painter.setPen(scene.theme.text);
    painter.drawText(area, flags, sentence);
}

void paintScaleBar(QPainter& painter, const Scene& scene, const Projection& pane) {
    const double metres = roundStep(2.2 * scene.lineHeight() / pane.camera.pixelsPerMetre);
    const QPointF right = pane.area.bottomRight() - QPointF(margin, margin / 2);
    const QPointF left = right - QPointF(metres * pane.camera.pixelsPerMetre, 0);
    painter.fillRect(QRectF(left - QPointF(4, scene.lineHeight() + 2), right + QPointF(4, 3)),
                     withAlpha(scene.theme.paper, 0.85));
    painter.setPen(QPen(scene.theme.faint, 1.2));
    painter.drawPolyline(std::array{left - QPointF(0, 4), left, right, right - QPointF(0, 4)}.data(), 4);
    painter.drawText(QRectF(left - QPointF(40, scene.lineHeight() + 2), right + QPointF(40, -2)), Qt::AlignCenter,
                     shortNumber(metres) + " m");
}

void paintPaneTitle(QPainter& painter, const Scene& scene, const NetworkView& view, const Projection& pane) {
    const QRectF line(pane.area.left(), pane.area.top() - paneTitleLines * scene.lineHeight(), pane.area.width(),
                      scene.lineHeight());
    QFont bold = scene.font;
    bold.setBold(true);
    painter.setFont(bold);
    painter.setPen(scene.theme.text);
    painter.drawText(line, Qt::AlignCenter, qt(view.label));
    painter.setFont(scene.font);
    painter.setPen(scene.theme.faint);
    if (!view.sentence.empty())
        painter.drawText(line.translated(0, scene.lineHeight()), Qt::AlignCenter,
                         qt(counted(view.totals.frames.total(), "frame") + ", " + counted(view.progress.rows, "row")));
}

} // namespace

Ground::Ground(std::shared_ptr<const Setup> setup)
    : setup_(std::move(setup)), extent_(Extent::of(topology().nodes.positions)),
      spacing_(usualSpacing(topology(), setup_->scenario.radio.range)) {
    const FloorPlanSettings& plan = setup_->scenario.floorPlan;
    if (plan.file.empty())
        return;
    constexpr int mostPixels = 2400;
    const std::string path = resolvePath(plan.file, setup_->scenario.path);
    QImageReader reader(qt(path));
    reader.setAutoTransform(true);
    if (const QSize size = reader.size(); size.width() > mostPixels || size.height() > mostPixels)
        reader.setScaledSize(size.scaled(mostPixels, mostPixels, Qt::KeepAspectRatio));
    floorPlan_ = reader.read().convertToFormat(QImage::Format_ARGB32_Premultiplied);
    if (floorPlan_.isNull())
        setup_->scenario.reject("floor_plan.file",
                                "the floor plan '" + path + "' cannot be read: " + reader.errorString().toStdString());
    const double height = plan.width.count() * floorPlan_.height() / floorPlan_.width();
    floorExtent_ = {{plan.x.count(), plan.y.count()}, {(plan.x + plan.width).count(), plan.y.count() + height}};
    extent_ = Extent::of(std::array{extent_.least, extent_.greatest, floorExtent_.least, floorExtent_.greatest});
}

const Vicinity& Ground::vicinity() const {
    return vicinity_ ? *vicinity_ : vicinity_.emplace(topology().nodes.positions, setup_->scenario.radio.range);
}

bool Ground::fits(const Setup& setup) const {
    return &setup.topology() == &topology() && setup.scenario.floorPlan == setup_->scenario.floorPlan;
}

QFont sceneFont(double scale) {
    QFont font = QApplication::font();
    font.setPixelSize(static_cast<int>(std::lround(scale * std::max(QFontInfo(font).pixelSize(), 12))));
    return font;
}

double Scene::lineHeight() const {
    return 1.3 * font.pixelSize();
}

double Scene::nodeRadius(const Projection& pane) const {
    return std::clamp(0.36 * ground.spacing().count() * pane.camera.pixelsPerMetre, 0.8, 1.15 * font.pixelSize());
}

Camera Scene::cameraForAll(QSizeF size) const {
    // A single node, or a line of them, is shown with room for its neighbours.
    const Extent& extent = ground.extent();
    const double least = 2 * ground.spacing().count();
    // Room for the rings and tags around the outermost nodes.
    const double border = std::min(5.4 * font.pixelSize(), std::min(size.width(), size.height()) / 4);
    return {extent.centre(), std::max(1e-9, std::min((size.width() - border) / std::max(extent.width(), least),
                                                     (size.height() - border) / std::max(extent.height(), least)))};
}

std::vector<Projection> Scene::panes() const {
    const auto count = static_cast<double>(snapshot.views.size());
    const double top = margin + (captionLines + (count > 1 ? paneTitleLines + 0.3 : 0)) * lineHeight();
    const QRectF all = area.adjusted(0, top, 0, -legendLines * lineHeight() - margin / 2);
    const QSizeF size(all.width() / count, all.height());

    std::vector<Projection> panes(snapshot.views.size());
    for (std::size_t index = 0; index < panes.size(); ++index)
        panes[index] = {camera.value_or(cameraForAll(size)),
                        QRectF(all.topLeft() + QPointF(size.width() * static_cast<double>(index), 0), size)};
    return panes;
}

void Scene::paint(QPainter& painter) const {
    painter.fillRect(area, theme.paper);
    painter.setFont(font);
    const std::vector<Projection> places = panes();
    for (std::size_t index = 0; index < places.size(); ++index) {
        painter.save();
        painter.setClipRect(places[index].area.toAlignedRect());
        paintNetwork(painter, *this, snapshot.views[index], places[index]);
        painter.restore();
        if (places.size() > 1)
            paintPaneTitle(painter, *this, snapshot.views[index], places[index]);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    if (ground.topology().nodes.placed)
        paintScaleBar(painter, *this, places.back());

    // SVG has no clipping, so the bands above and below are painted over what spills into them.
    const QRectF legend(QPointF(area.left(), places.front().area.bottom()), area.bottomRight());
    const QRectF caption(area.topLeft(), QSizeF(area.width(), margin + captionLines * lineHeight()));
    painter.fillRect(legend, theme.paper);
    painter.fillRect(caption, theme.panel);
    paintLegend(painter, *this, legend.adjusted(margin, 2, -margin, -2));
    paintCaption(painter, *this, caption.adjusted(margin, 1, -margin, -1));
}

} // namespace motelens
