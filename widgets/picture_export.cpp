#include "widgets/picture_export.h"

#include "io/files.h"
#include "model/error.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QtMath>

namespace motelens {
namespace {

constexpr int pixelsPerInch = 96;

void drawOn(QPaintDevice& device, const Drawing& draw, bool vector) {
    QPainter painter(&device);
    painter.setRenderHint(QPainter::Antialiasing);
    draw(painter, vector);
}

} // namespace

double PictureFormat::scale() const {
    return static_cast<double>(dotsPerInch) / pixelsPerInch;
}

QFont PictureFormat::font() const {
    QFont font("Helvetica");
    font.setStyleHint(QFont::SansSerif);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    font.setPixelSize(textHeight);
    return font;
}

QImage imageOf(QSize size, double scale, const Drawing& draw) {
    constexpr double metresPerInch = 0.0254;
    // Rounded down, so that the drawing covers every pixel.
    const QSizeF exact = QSizeF(size) * scale + QSizeF(1e-6, 1e-6);
    QImage image(qFloor(exact.width()), qFloor(exact.height()), QImage::Format_RGB32);
    if (image.isNull())
        throw std::bad_alloc();
    image.fill(Qt::white);
    // A device pixel ratio cannot be less than 1.
    image.setDevicePixelRatio(std::max(scale, 1.0));
    drawOn(
        image,
        [&](QPainter& painter, bool vector) {
            painter.scale(std::min(scale, 1.0), std::min(scale, 1.0));
            draw(painter, vector);
        },
        false);
    image.setDotsPerMeterX(qRound(scale * pixelsPerInch / metresPerInch));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

void exportPicture(const std::string& path, QSize size, double scale, const Drawing& draw) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    const std::string name = lowered(path);
    if (name.ends_with(".png")) {
        imageOf(size, scale, draw).save(&buffer, "PNG");
    } else if (name.ends_with(".svg")) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(pixelsPerInch);
        svg.setSize(size);
        svg.setViewBox(QRect({}, size));
        svg.setTitle("Motelens");
        drawOn(svg, draw, true);
    } else if (name.ends_with(".pdf")) {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(pixelsPerInch);
        pdf.setPageSize(QPageSize(QSizeF(size) / pixelsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setCreator("Motelens");
        drawOn(pdf, draw, true);
    } else {
        throw InputError({path}, "a picture's name should end in .png, .svg or .pdf");
    }
    writeFile(path, buffer.data().toStdString());
}

} // namespace motelens
