#include "widgets/figures.h"

#include "widgets/timeline.h"

#include <QtMath>

namespace motelens {

Figure timelineFigure(std::shared_ptr<const Snapshot> snapshot, Epoch from, Epoch until, const PictureFormat& format) {
    const auto timeline = std::make_shared<Timeline>();
    timeline->becomeFigure(std::move(snapshot), from, until, format.font(), format.size.width());
    return {timeline->size(), [timeline](QPainter& painter, bool) { timeline->paint(painter); }};
}

Figure agendaFigure(Agenda agenda, std::shared_ptr<const Snapshot> snapshot, const PictureFormat& format) {
    const auto pictureAt = [agenda = std::move(agenda), snapshot = std::move(snapshot), format](QSize size) {
        return AgendaPicture{agenda.layout, *snapshot, Theme::of(false), format.font(), size, true};
    };
    const QSize size(format.size.width(), qCeil(pictureAt(format.size).fullHeight()));
    return {size, [pictureAt, size](QPainter& painter, bool) { pictureAt(size).paint(painter); }};
}

} // namespace motelens
