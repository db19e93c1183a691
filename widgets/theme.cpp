#include "widgets/theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QLabel>
#include <QLocale>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QSvgRenderer>

#include <cmath>

namespace motelens {
namespace {

constexpr std::size_t shades = 256;

std::array<QRgb, shades> ramp(std::span<const QRgb> stops) {
    std::array<QRgb, shades> colours{};
    for (std::size_t shade = 0; shade < shades; ++shade) {
        const double place = static_cast<double>(shade * (stops.size() - 1)) / shades;
        const auto stop = static_cast<std::size_t>(place);
        const auto mixed = [&](int (*channel)(QRgb)) {
            return static_cast<int>(
                std::lerp(channel(stops[stop]), channel(stops[stop + 1]), place - std::floor(place)));
        };
        colours.at(shade) = qRgb(mixed(qRed), mixed(qGreen), mixed(qBlue));
    }
    return colours;
}

class ThemedIcon final : public QIconEngine {
public:
    explicit ThemedIcon(const QString& name) {
        if (QFile file(":/resources/icons/" + name + ".svg"); file.open(QIODevice::ReadOnly))
            svg_ = file.readAll();
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
        const QColor colour = QApplication::palette().color(
            mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::Text);
        QSvgRenderer(QByteArray(svg_).replace("currentColor", colour.name().toLatin1())).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    QIconEngine* clone() const override { return new ThemedIcon(*this); }

private:
    QByteArray svg_;
};

/// Fusion, less its clip art on buttons. It outlines a box in a darker shade of the window's colour, which on a dark
/// window cannot be seen.
class Style final : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* result) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, result);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        const auto* box = qstyleoption_cast<const QStyleOptionButton*>(option);
        if (!box || (element != PE_IndicatorCheckBox && element != PE_IndicatorRadioButton))
            return QProxyStyle::drawPrimitive(element, option, painter, widget);
        QStyleOptionButton outlined = *box;
        outlined.palette.setColor(QPalette::Window, QColor(0xa8b2c0));
        QProxyStyle::drawPrimitive(element, &outlined, painter, widget);
    }
};

} // namespace

const Theme& Theme::of(bool dark) {
    static const Theme light{false,
                             0xffffff,
                             0xf2f4f7,
                             0x1d2633,
                             0x66717f,
                             0xd6dbe2,
                             0x59677a,
                             0x0b66c3,
                             0xc84a00,
                             0xb03a8c,
                             {0x7f8c9d, 0xe69f00, 0x0072b2, 0x009e73},
                             {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x222222, 0x7f8c9d}};
    static const Theme night{true,
                             0x161a21,
                             0x20252e,
                             0xe4e8ee,
                             0x98a3b3,
                             0x373f4b,
                             0x9aa8bb,
                             0x5aa9f5,
                             0xff7f45,
                             0xf08fd0,
                             {0x8d99a9, 0xf0ad1f, 0x56b4e9, 0x22b98d},
                             {0x56b4e9, 0xf0ad1f, 0x22b98d, 0xe08fbd, 0xff7f45, 0xf0e442, 0xe4e8ee, 0x8d99a9}};
    return dark ? night : light;
}

const Theme& Theme::of(const QPalette& palette) {
    return of(palette.window().color().lightness() < 128);
}

void Theme::apply() const {
    QPalette palette(panel, panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, dark ? faint.darker(150) : faint.lighter(150));
    }
    palette.setColor(QPalette::Base, paper);
    palette.setColor(QPalette::AlternateBase, panel);
    palette.setColor(QPalette::ToolTipBase, paper);
    palette.setColor(QPalette::PlaceholderText, faint);
    palette.setColor(QPalette::Mid, rule);
    palette.setColor(QPalette::Link, accent);
    palette.setColor(QPalette::Highlight, accent);
    palette.setColor(QPalette::HighlightedText, paper);
    QApplication::setStyle(new Style);
    QApplication::setPalette(palette);
}

QRgb heatColour(double share, bool diverging) {
    static const auto viridis = ramp(
        std::array<QRgb, 9>{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725});
    static const auto blueToRed =
        ramp(std::array<QRgb, 7>{0x2166ac, 0x67a9cf, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xef8a62, 0xb2182b});
    return (diverging ? blueToRed : viridis)[static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * (shades - 1))];
}

QColor withAlpha(QColor colour, double alpha) {
    colour.setAlphaF(static_cast<float>(std::clamp(alpha, 0.0, 1.0)));
    return colour;
}

QIcon icon(const QString& name) {
    return QIcon(new ThemedIcon(name));
}

QLabel* problemLabel() {
    auto* label = new QLabel;
    label->setObjectName("problem");
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setMargin(5);
    label->hide();
    return label;
}

void showProblem(QLabel* label, const QString& problem) {
    QPalette palette;
    palette.setColor(QPalette::WindowText, Theme::of(QApplication::palette()).danger);
    label->setPalette(palette);
    label->setText(problem);
    label->setHidden(problem.isEmpty());
}

QString shortNumber(double value) {
    return std::abs(value) >= 1000 ? QLocale(QLocale::English).toString(value, 'f', 0)
                                   : QString::number(value + 0.0, 'g', 4);
}

double roundStep(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

} // namespace motelens
