#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QHBoxLayout;

namespace motelens {

/// A strip that says something in place, where a dialog would interrupt.
class NoticeBar : public QFrame {
public:
    /// A button that also closes the notice.
    struct Choice {
        QString name;
        std::function<void()> act;
    };

    explicit NoticeBar(const QString& name, QWidget* parent = nullptr);

    void notify(const QString& text, bool isProblem, const std::vector<Choice>& choices = {{"Close", {}}});
    QString text() const;
    /// Does it, and shows what it throws.
    void guard(const std::function<void()>& act);

private:
    QLabel* label_;
    QHBoxLayout* buttons_;
};

} // namespace motelens
