#include "widgets/canvas/scene.h"

#include <QPainter>

#include <map>

namespace motelens {
namespace {

/// With more nodes than this in sight, they are written straight into pixels and lines lose their antialiasing.
constexpr std::size_t mostDrawnAsShapes = 1200;
/// With more than this, nodes are stamped and the tree's lines are hairlines.
constexpr std::size_t mostDrawnFinely = 120;
/// Links are left out beyond this much line, in pixels: they would be a grey wash that takes long to draw.
constexpr double mostLinkLength = 250'000;
constexpr std::size_t mostPacketsDrawn = 400;

class NetworkPainter {
public:
    NetworkPainter(QPainter& painter, const Scene& scene, const NetworkView& view, const Projection& pane)
        : painter_(painter), scene_(scene), theme_(scene.theme), view_(view), pane_(pane),
          topology_(view.setup->topology()), radius_(scene.nodeRadius(pane)), points_(topology_.size()) {
        for (const NodeIndex node : topology_.nodes.indices())
            points_[node] = pane.toScreen(topology_.nodes.positions[node]);
        if (scene.overlay)
            takeSelection(*scene.overlay);
        // Nodes a radio range outside the view still have links into it.
        const double reach = view.setup->scenario.radio.range.count() * pane.camera.pixelsPerMetre + radius_;
        const QRectF around = pane.area.adjusted(-reach, -reach, reach, reach);
        const bool few = topology_.size() <= mostDrawnAsShapes;
        std::ranges::copy_if(topology_.nodes.indices(), std::back_inserter(near_),
                             [&](NodeIndex node) { return few || around.contains(points_[node]); });
        crowded_ = !scene.vector && near_.size() > mostDrawnAsShapes;
    }

    void paint() {
        paintBackdrop();
        painter_.setRenderHint(QPainter::Antialiasing, !crowded_);
        if (scene_.layers.links && radius_ > 3 && !view_.heat.diverging)
            paintLinks();
        if (scene_.layers.tree && (radius_ > 1.6 || near_.size() <= mostDrawnFinely))
            paintTree();
        painter_.setRenderHint(QPainter::Antialiasing);
        paintCutLinks();
        paintRanges();
        paintSketch(false);
        if (scene_.overlay && &view_ == &scene_.snapshot.main())
            std::ranges::for_each(scene_.overlay->journeys, [this](const Journey& journey) { paintJourney(journey); });
        if (scene_.layers.packets)
            forSomeInSight(view_.packets, &PacketView::from, [this](const PacketView& packet) { paintPacket(packet); });
        crowded_ ? paintDots() : paintNodes();
        paintSketch(true);
        paintEmphasis();
    }

private:
    void takeSelection(const Overlay& overlay) {
        for (const NodeId id : overlay.selected) {
            if (const auto node = topology_.nodes.find(id))
                selected_.push_back(*node);
        }
        if (!overlay.dragged)
            return;
        moving_.resize(topology_.size());
        for (const NodeIndex node : selected_) {
            points_[node] += QPointF(overlay.dragged->x, -overlay.dragged->y) * pane_.camera.pixelsPerMetre;
            moving_[node] = true;
        }
    }

    bool linksFollowRange() const {
        const Scenario& scenario = view_.setup->scenario;
        return scenario.topology.links.empty() && scenario.topology.linkTable.empty() &&
               scenario.radio.propagation == Propagation::Disk;
    }

    bool isTornByDrag(NodeIndex a, NodeIndex b) const {
        return !moving_.empty() && moving_[a] != moving_[b] && linksFollowRange();
    }
    bool inSight(NodeIndex node) const {
        return pane_.area.adjusted(-radius_, -radius_, radius_, radius_).contains(points_[node]);
    }

    QRgb heatOf(float value) const {
        const Heat& heat = view_.heat;
        return heatColour(heat.greatest > heat.least ? (value - heat.least) / (heat.greatest - heat.least)
                          : heat.diverging           ? 0.5
                                                     : 0,
                          heat.diverging);
    }

    QRgb fillOf(NodeIndex node) const {
        return view_.heat.values.empty() || std::isnan(view_.heat.values[node]) ? theme_.rule.rgb()
                                                                                : heatOf(view_.heat.values[node]);
    }

    void paintBackdrop() {
        painter_.setRenderHint(QPainter::SmoothPixmapTransform);
        if (const QImage& plan = scene_.ground.floorPlan(); !plan.isNull()) {
            painter_.setOpacity(theme_.dark ? 0.35 : 0.55);
            painter_.drawImage(pane_.toScreen(scene_.ground.floorExtent()), plan);
            painter_.setOpacity(1);
        }
        if (const auto& surface = view_.heat.surface) {
            QImage image(surface->columns, surface->rows, QImage::Format_ARGB32_Premultiplied);
            auto value = surface->values.begin();
            for (int row = surface->rows - 1; row >= 0; --row) {
                for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(image.scanLine(row)),
                                             static_cast<std::size_t>(surface->columns))) {
                    pixel = std::isnan(*value) ? 0 : qPremultiply(heatOf(*value) & 0xd0ffffff);
                    ++value;
                }
            }
            painter_.drawImage(pane_.toScreen(surface->extent), image);
        }
    }

    /// The poorer a link, the fainter.
    void paintLinks() {
        std::array<QList<QLineF>, 3> byQuality;
        double length = 0;
        for (const NodeIndex from : near_) {
            for (const Link& link : topology_.links.from(from)) {
                if (!link.usable() || isTornByDrag(from, link.to) ||
                    (link.to < from && topology_.links.between(link.to, from)))
                    continue;
                const QLineF line(points_[from], points_[link.to]);
                length += std::min(std::abs(line.dx()) + std::abs(line.dy()), pane_.area.width());
                byQuality.at(link.delivery > 0.8F ? 0 : link.delivery > 0.3F ? 1 : 2) << line;
            }
            if (length > mostLinkLength && !scene_.vector)
                return;
        }
        for (std::size_t quality = 0; quality < byQuality.size(); ++quality) {
            const double dense = topology_.links.usableCount() > 10 * topology_.size() ? 0.55 : 1;
            painter_.setPen(QPen(withAlpha(theme_.tree, dense * std::array{0.26, 0.16, 0.07}.at(quality)), 0));
            painter_.drawLines(byQuality.at(quality));
        }
    }

    void paintTree() {
        QList<QLineF> edges;
        for (const NodeIndex node : near_) {
            if (const NodeIndex parent = view_.parents[node]; parent != noNode && !isTornByDrag(node, parent))
                edges << QLineF(points_[node], points_[parent]);
        }
        const bool thin = radius_ < 7 || (!scene_.vector && near_.size() > mostDrawnFinely);
        painter_.setPen(QPen(crowded_ ? theme_.faint : withAlpha(theme_.tree, 0.8),
                             thin ? (scene_.vector ? radius_ / 5 : 0) : radius_ / 8));
        painter_.drawLines(edges);
    }

    void paintSketch(bool overNodes) {
        std::vector<const Sketch::Shape*> shown;
        for (const Sketch::Shape& shape : view_.sketch.shapes) {
            const bool isOver = shape.style == Sketch::Style::Tag || shape.style == Sketch::Style::Pale;
            if (isOver == overNodes && radius_ >= (isOver ? 2.5 : 1.6) && scene_.layers.shows(*shape.layer) &&
                std::ranges::any_of(shape.nodes, [this](NodeIndex node) { return inSight(node); }))
                shown.push_back(&shape);
        }
        QPolygonF points;
        for (std::size_t index = 0; index < shown.size();
             index += scene_.vector ? 1 : shown.size() / mostDrawnAsShapes + 1) {
            const Sketch::Shape& shape = *shown[index];
            points.clear();
            std::ranges::transform(shape.nodes, std::back_inserter(points),
                                   [this](NodeIndex node) { return points_[node]; });
            painter_.setRenderHint(QPainter::Antialiasing, !crowded_);
            paintShape(painter_, scene_, shape, points, radius_);
            if (shape.style != Sketch::Style::Pale)
                continue;
            // The wash leaves a node's id too faint to read.
            useIdFont();
            for (const NodeIndex node : shape.nodes) {
                if (view_.states[node] != NodeState::Down)
                    paintId(node, theme_.text);
            }
        }
        painter_.setRenderHint(QPainter::Antialiasing);
    }

    void paintCutLinks() {
        painter_.setPen(QPen(theme_.danger, radius_ > 4 ? 1.5 : 0, Qt::DotLine));
        for (const auto& [a, b] : view_.cutLinks) {
            if ((a < b || !topology_.links.between(b, a)) && (inSight(a) || inSight(b)))
                painter_.drawLine(points_[a], points_[b]);
        }
    }

    /// The range of a few selected nodes and, while they are dragged, the links that they would have.
    void paintRanges() {
        constexpr std::size_t mostCircles = 12;
        constexpr std::size_t mostRelinked = 200;
        const Metres range = view_.setup->scenario.radio.range;
        if (!linksFollowRange() || selected_.size() > mostRelinked)
            return;
        for (const NodeIndex node : selected_) {
            const double reach = range.count() * pane_.camera.pixelsPerMetre;
            painter_.setPen(QPen(withAlpha(theme_.accent, 0.7), 0));
            painter_.setBrush(selected_.size() == 1 ? QBrush(withAlpha(theme_.accent, 0.06)) : Qt::NoBrush);
            if (selected_.size() <= mostCircles)
                painter_.drawEllipse(points_[node], reach, reach);
            if (moving_.empty())
                continue;
            Position at = pane_.toGround(points_[node]);
            at.z = topology_.nodes.positions[node].z;
            scene_.ground.vicinity().forEachWithin(at, range, [&](NodeIndex other, Metres) {
                if (!moving_[other])
                    painter_.drawLine(points_[node], points_[other]);
            });
        }
    }

    void paintArrowHead(QLineF along, double share, double size, const QColor& colour) {
        if (along.length() < 1)
            return;
        const QPointF at = along.pointAt(share);
        const QPointF ahead = QPointF(along.dx(), along.dy()) * (size / along.length());
        const QPointF aside(-ahead.y() * 0.75, ahead.x() * 0.75);
        painter_.setPen(QPen(theme_.paper, 0.7));
        painter_.setBrush(colour);
        painter_.drawConvexPolygon(std::array{at + ahead, at - ahead + aside, at - ahead - aside}.data(), 3);
    }

    double packetSize() const { return std::clamp(radius_ * 0.55, 3.0, 0.55 * scene_.font.pixelSize()); }

    void paintJourney(const Journey& journey) {
        for (const Hop& hop : std::span(journey.hops).first(std::min(journey.hops.size(), mostPacketsDrawn))) {
            const QLineF line(points_[hop.from], points_[hop.to]);
            painter_.setPen(QPen(hop.arrived ? theme_.highlight : theme_.danger, std::max(2.0, radius_ / 3),
                                 hop.arrived ? Qt::SolidLine : Qt::DotLine));
            painter_.drawLine(line);
            paintArrowHead(line, 0.5, packetSize() * 1.2, hop.arrived ? theme_.highlight : theme_.danger);
        }
    }

    void paintPacket(const PacketView& packet) {
        const QColor& colour = theme_.colourOf(packet.traffic);
        if (packet.to == everyone) {
            const double reach = radius_ * (1.1 + 0.9 * packet.progress) + 2;
            painter_.setPen(QPen(withAlpha(colour, 1.35 - packet.progress), radius_ > 5 ? 2 : 0));
            painter_.setBrush(Qt::NoBrush);
            painter_.drawEllipse(points_[packet.from], reach, reach);
            return;
        }
        const QLineF line(points_[packet.from], points_[packet.to]);
        painter_.setPen(QPen(colour, radius_ > 5 ? radius_ / 5 : 0));
        painter_.drawLine(line.p1(), line.pointAt(packet.progress));
        if (radius_ > 3 || view_.packets.size() < 50)
            paintArrowHead(line, packet.progress, packetSize(), colour);
    }

    /// Copying a picture of a node is many times quicker than drawing it. Shades too close to tell apart share one.
    void stamp(QPointF at, const QColor& fill, NodeState state) {
        const double reach = std::ceil(radius_) + 2;
        QImage& picture = stamps_[{fill.rgb() & 0xf8f8f8, state}];
        if (picture.isNull()) {
            const double ratio = painter_.device()->devicePixelRatioF();
            picture = QImage((QSizeF(2, 2) * reach * ratio).toSize(), QImage::Format_ARGB32_Premultiplied);
            picture.setDevicePixelRatio(ratio);
            picture.fill(0);
            QPainter painter(&picture);
            painter.setRenderHint(QPainter::Antialiasing);
            paintNode(painter, theme_, {reach, reach}, radius_, fill, state, false);
        }
        painter_.drawImage((at - QPointF(reach, reach)).toPoint(), picture);
    }

    void useIdFont() {
        QFont font = scene_.font;
        const auto digits = static_cast<double>(std::to_string(raw(topology_.nodes.ids.back())).size());
        font.setPixelSize(std::max(1, static_cast<int>(radius_ * std::min(1.05, 2.7 / digits))));
        painter_.setFont(font);
    }

    void paintId(NodeIndex node, const QColor& colour, QPointF offset = {}) {
        if (!scene_.layers.labels || painter_.font().pixelSize() < 7)
            return;
        painter_.setPen(colour);
        painter_.drawText(QRectF(points_[node] + offset - QPointF(40, 20), QSizeF(80, 40)), Qt::AlignCenter,
                          QString::number(raw(topology_.nodes.ids[node])));
    }

    void paintNodes() {
        useIdFont();
        for (const NodeIndex node : near_) {
            if (!inSight(node))
                continue;
            const QColor fill = fillOf(node);
            const NodeState state = view_.states[node];
            painter_.setOpacity(view_.presence.empty() ? 1 : view_.presence[node]);
            if (scene_.vector || node == topology_.sink || near_.size() <= mostDrawnFinely)
                paintNode(painter_, theme_, points_[node], radius_, fill, state, node == topology_.sink);
            else
                stamp(points_[node], fill, state);
            if (state == NodeState::Down)
                paintId(node, theme_.danger, {-1.7 * radius_, 1.1 * radius_});
            else
                paintId(node, state == NodeState::OffTree ? theme_.text
                              : qGray(fill.rgb()) > 135   ? Qt::black
                                                          : Qt::white);
        }
        painter_.setOpacity(1);
    }

    /// Frames round only a sample of a large selection would misstate it.
    bool isSelectionDotted() const { return crowded_ && selected_.size() >= mostPacketsDrawn; }

    void paintDots() {
        const double ratio = painter_.device()->devicePixelRatioF();
        QImage layer((pane_.area.size() * ratio).toSize(), QImage::Format_ARGB32_Premultiplied);
        layer.fill(0);
        const int size = std::max(2, static_cast<int>(std::ceil((radius_ > 1.6 ? 1.7 : 2.8) * radius_ * ratio)));
        std::vector<int> insets(static_cast<std::size_t>(size));
        for (int row = 0; row < size && size > 3; ++row)
            insets[static_cast<std::size_t>(row)] = static_cast<int>(
                std::lround(size / 2.0 - std::sqrt(size * size / 4.0 - std::pow(row + 0.5 - size / 2.0, 2))));
        auto* pixels = reinterpret_cast<QRgb*>(layer.bits());
        const std::ptrdiff_t width = layer.width();
        const int height = layer.height();
        const auto dot = [&](NodeIndex node, QRgb colour) {
            const QPointF corner = (points_[node] - pane_.area.topLeft()) * ratio - QPointF(size, size) / 2;
            const auto left = static_cast<std::ptrdiff_t>(std::floor(corner.x() + 0.5));
            const auto top = static_cast<int>(std::floor(corner.y() + 0.5));
            for (int row = std::max(0, -top); row < std::min(size, height - top); ++row) {
                const int inset = insets[static_cast<std::size_t>(row)];
                for (std::ptrdiff_t x = std::max<std::ptrdiff_t>(left + inset, 0);
                     x < std::min(left + size - inset, width); ++x)
                    pixels[(top + row) * width + x] = colour;
            }
        };
        for (const NodeIndex node : near_)
            dot(node, view_.states[node] == NodeState::OnTree ? fillOf(node) : theme_.danger.rgb());
        for (const NodeIndex node : isSelectionDotted() ? std::span(selected_) : std::span<NodeIndex>())
            dot(node, theme_.accent.rgb());
        layer.setDevicePixelRatio(ratio);
        painter_.drawImage(pane_.area.topLeft(), layer);
        paintNode(painter_, theme_, points_[topology_.sink], std::max(radius_, 5.0), fillOf(topology_.sink),
                  NodeState::OnTree, true);
    }

    /// Calls `paintOne` for the items whose node is in sight; for an even sample of them if there are too many.
    template <class Items, class NodeOf, class PaintOne>
    void forSomeInSight(const Items& items, NodeOf nodeOf, PaintOne paintOne) const {
        const auto seen = [&](const auto& item) { return inSight(std::invoke(nodeOf, item)); };
        const auto count = static_cast<std::size_t>(std::ranges::count_if(items, seen));
        const std::size_t stride = scene_.vector ? 1 : count / mostPacketsDrawn + 1;
        std::size_t passed = 0;
        for (const auto& item : items) {
            if (seen(item) && passed++ % stride == 0)
                paintOne(item);
        }
    }

    void paintEmphasis() {
        forSomeInSight(view_.critical, std::identity(),
                       [this](NodeIndex node) { paintCritical(painter_, theme_, points_[node], radius_); });
        forSomeInSight(scene_.layers.packets ? view_.marks : std::vector<MarkView>(), &MarkView::node,
                       [this](const MarkView& mark) {
                           const QPointF at = points_[mark.node];
                           if (mark.kind == MarkView::Kind::Chosen || mark.kind >= MarkView::Kind::NewParent)
                               paintMark(painter_, theme_, mark.kind, at,
                                         radius_ + (mark.kind == MarkView::Kind::Chosen ? 2.5 : 5));
                           else
                               paintMark(painter_, theme_, mark.kind,
                                         mark.other == noNode ? at + QPointF(radius_, -radius_)
                                                              : QLineF(points_[mark.other], at).pointAt(0.72),
                                         packetSize());
                       });
        if (isSelectionDotted())
            return;
        painter_.setPen(QPen(theme_.accent, 2.2));
        painter_.setBrush(Qt::NoBrush);
        for (const NodeIndex node : selected_) {
            if (!inSight(node))
                continue;
            painter_.drawRoundedRect(
                QRectF(points_[node], QSizeF()).adjusted(-radius_ - 4, -radius_ - 4, radius_ + 4, radius_ + 4), 4, 4);
        }
    }

    QPainter& painter_;
    const Scene& scene_;
    const Theme& theme_;
    const NetworkView& view_;
    const Projection& pane_;
    const Topology& topology_;
    double radius_;
    PerNode<QPointF> points_;
    std::vector<NodeIndex> near_;
    std::vector<NodeIndex> selected_;
    PerNode<bool> moving_;
    std::map<std::pair<QRgb, NodeState>, QImage> stamps_;
    bool crowded_ = false;
};

} // namespace

QPointF packetPoint(const PacketView& packet, const Nodes& nodes, const Projection& pane) {
    const QPointF from = pane.toScreen(nodes.positions[packet.from]);
    return packet.to == everyone ? from
                                 : QLineF(from, pane.toScreen(nodes.positions[packet.to])).pointAt(packet.progress);
}

void paintNetwork(QPainter& painter, const Scene& scene, const NetworkView& view, const Projection& pane) {
    NetworkPainter(painter, scene, view, pane).paint();
}

} // namespace motelens
