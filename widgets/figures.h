#pragma once

#include "widgets/panels/agenda_picture.h"
#include "widgets/picture_export.h"

/// The timeline and the agenda as the window and the command line both export them. Each takes its width and its text
/// from the format, and is as high as it needs to be.
namespace motelens {

struct Figure {
    QSize size;
    Drawing draw;
};

/// Of the epochs before `until`, which the snapshot's outline should cover.
Figure timelineFigure(std::shared_ptr<const Snapshot> snapshot, Epoch from, Epoch until, const PictureFormat& format);

Figure agendaFigure(Agenda agenda, std::shared_ptr<const Snapshot> snapshot, const PictureFormat& format);

} // namespace motelens
