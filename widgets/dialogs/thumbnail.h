#pragma once

#include "run/setup.h"

#include <QPixmap>

class QWidget;

namespace motelens {

/// A small picture of a network and its first tree, in the widget's theme and at its pixel density.
QPixmap thumbnail(const std::shared_ptr<const Setup>& setup, QSize size, const QWidget& shownIn);

} // namespace motelens
