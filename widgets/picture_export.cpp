#include "widgets/picture_export.h"

#include "io/files.h"
#include "model/error.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace motelens {

void exportPicture(const std::string& path, QSize size, double scale,
                   const std::function<void(QPainter&, bool)>& draw) {
    constexpr int dotsPerInch = 96;
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    const auto drawOn = [&](QPaintDevice& device, bool vector) {
        QPainter painter(&device);
        painter.setRenderHint(QPainter::Antialiasing);
        draw(painter, vector);
    };
    const std::string name = lowered(path);
    if (name.ends_with(".png")) {
        QImage image(size * scale, QImage::Format_RGB32);
        image.setDevicePixelRatio(scale);
        drawOn(image, false);
        image.save(&buffer, "PNG");
    } else if (name.ends_with(".svg")) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(dotsPerInch);
        svg.setSize(size);
        svg.setViewBox(QRect({}, size));
        svg.setTitle("Motelens");
        drawOn(svg, true);
    } else if (name.ends_with(".pdf")) {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(dotsPerInch);
        pdf.setPageSize(QPageSize(QSizeF(size) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setCreator("Motelens");
        drawOn(pdf, true);
    } else {
        throw InputError({path}, "a picture's name should end in .png, .svg or .pdf");
    }
    writeFile(path, buffer.data().toStdString());
}

} // namespace motelens
