#pragma once

#include <QWidget>

class QTextBrowser;

namespace motelens {

/// The README and the pages under docs/, as they were when the program was built.
class ManualWindow : public QWidget {
    Q_OBJECT

public:
    explicit ManualWindow(QWidget* parent);

    /// Takes a path from the project's root, such as "docs/queries.md".
    void showPage(const QString& page);

private:
    QTextBrowser* browser_;
};

/// What a link calls a heading: "the-tpsj-paper" for "The TPSJ paper".
QString anchorOf(const QString& heading);

} // namespace motelens
