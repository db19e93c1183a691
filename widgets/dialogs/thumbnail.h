#pragma once

#include "run/snapshot.h"

#include <QPixmap>

class QWidget;

namespace motelens {

/// A network and its first tree. Any thread can work it out.
Snapshot thumbnailScene(const std::shared_ptr<const Setup>& setup);
/// A small picture of that, in the widget's theme and at its pixel density.
QPixmap thumbnail(const Snapshot& snapshot, QSize size, const QWidget& shownIn);

} // namespace motelens
