#include "widgets/dialogs/thumbnail.h"

#include "run/player.h"
#include "widgets/canvas/scene.h"

#include <QPainter>
#include <QWidget>

namespace motelens {

Snapshot thumbnailScene(const std::shared_ptr<const Setup>& setup) {
    return Player(setup).snapshot({.heat = {Measure::Depth}});
}

QPixmap thumbnail(const Snapshot& snapshot, QSize size, const QWidget& shownIn) {
    const Ground ground(snapshot.main().setup);
    const Theme& theme = Theme::of(shownIn.palette());
    QPixmap picture(size * shownIn.devicePixelRatioF());
    picture.setDevicePixelRatio(shownIn.devicePixelRatioF());
    picture.fill(theme.paper);
    QPainter painter(&picture);
    const Scene scene{snapshot, ground, theme, QRect({}, size), sceneFont(0.5), {.packets = false, .labels = false}};
    paintNetwork(painter, scene, snapshot.main(), {scene.cameraForAll(size), QRect({}, size)});
    return picture;
}

} // namespace motelens
