#pragma once

#include <QSize>

#include <functional>
#include <string>

class QPainter;

namespace motelens {

/// Draws into a PNG, SVG or PDF file, as the path's ending says. `size` is in pixels at 96 an inch; a PNG has `scale`
/// times as many. `draw` is told whether the picture is a vector one.
void exportPicture(const std::string& path, QSize size, double scale,
                   const std::function<void(QPainter&, bool vector)>& draw);

} // namespace motelens
