#include "widgets/panels/notice_bar.h"

#include "widgets/theme.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace motelens {

NoticeBar::NoticeBar(const QString& name, QWidget* parent)
    : QFrame(parent), label_(new QLabel), buttons_(new QHBoxLayout) {
    setObjectName(name);
    label_->setTextFormat(Qt::PlainText);
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 4, 6, 4);
    row->addWidget(label_, 1);
    row->addLayout(buttons_);
    hide();
}

void NoticeBar::notify(const QString& text, bool isProblem, const std::vector<Choice>& choices) {
    const Theme& theme = Theme::of(palette());
    setStyleSheet(
        QString("#%1 { background: %2; }")
            .arg(objectName(), withAlpha(isProblem ? theme.danger : theme.accent, 0.2).name(QColor::HexArgb)));
    label_->setText(text);
    for (QPushButton* old : findChildren<QPushButton*>()) {
        old->hide();
        old->deleteLater();
    }
    for (const Choice& choice : choices) {
        auto* button = new QPushButton(choice.name);
        buttons_->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, act = choice.act] {
            hide();
            if (act)
                guard(act);
        });
    }
    show();
}

void NoticeBar::guard(const std::function<void()>& act) {
    try {
        act();
    } catch (const std::exception& error) {
        notify(error.what(), true);
    }
}

QString NoticeBar::text() const {
    return isHidden() ? "" : label_->text();
}

} // namespace motelens
