#pragma once

#include <QFont>
#include <QImage>

#include <array>
#include <functional>
#include <string>

class QPainter;

namespace motelens {

/// How large a picture and its text are, in pixels at 96 an inch.
struct PictureFormat {
    static constexpr int leastDotsPerInch = 50;
    static constexpr int mostDotsPerInch = 1200;

    QSize size{720, 360};
    int textHeight = 13;
    /// For a PNG.
    int dotsPerInch = 192;

    double scale() const;
    /// The same on every desktop, so that the window and the command line draw alike.
    QFont font() const;
};

struct PicturePreset {
    const char* name;
    PictureFormat format;
};

/// 3.33 and 7 inches wide with 8-point text, and 10 inches wide with 15-point text.
inline constexpr std::array<PicturePreset, 3> picturePresets{{
    {"single-column", {{320, 240}, 11, 300}},
    {"double-column", {{672, 288}, 11, 300}},
    {"slide", {{960, 540}, 20, 192}},
}};

/// Is told whether the picture is a vector one.
using Drawing = std::function<void(QPainter&, bool vector)>;

/// `size` is in pixels at 96 an inch, and the image has `scale` times as many.
QImage imageOf(QSize size, double scale, const Drawing& draw);

/// Draws into a PNG, SVG or PDF file, as the path's ending says. `size` and `scale` are as for `imageOf`.
void exportPicture(const std::string& path, QSize size, double scale, const Drawing& draw);

} // namespace motelens
