#include "widgets/panels/state_view.h"

#include "io/files.h"
#include "widgets/theme.h"

#include <QEvent>
#include <QScrollBar>

namespace motelens {

StateView::StateView(QWidget* parent) : QTextBrowser(parent) {
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    document()->setDocumentMargin(7);
}

void StateView::showTables(std::vector<StateTable> tables) {
    tables_ = std::move(tables);
    render();
}

void StateView::render() {
    const QString faint = "<td style='white-space:pre; color:" + Theme::of(palette()).faint.name() + "'>";
    const auto escaped = [](const std::string& text) { return qt(text).toHtmlEscaped(); };
    QString html;
    for (const StateTable& table : tables_) {
        html += QString("<p style='margin-top:%1px; margin-bottom:1px'><b>").arg(html.isEmpty() ? 0 : 9) +
                escaped(table.title) + "</b></p>";
        html += "<table cellspacing='0' cellpadding='1'>";
        if (!table.headings.empty() && !table.rows.empty()) {
            html += "<tr>";
            for (const std::string& heading : table.headings)
                html += faint + escaped(heading) + "  </td>";
            html += "</tr>";
        }
        for (const Names& row : table.rows) {
            html += "<tr>";
            for (const std::string& cell : row) {
                const bool isLabel = table.headings.empty() && row.size() > 1 && &cell == row.data();
                html += (isLabel                               ? faint
                         : cell.find(' ') == std::string::npos ? "<td style='white-space:pre'>"
                                                               : "<td>") +
                        escaped(cell) + (&cell == &row.back() ? "</td>" : "&nbsp;&nbsp;</td>");
            }
            html += "</tr>";
        }
        html += table.rows.empty() ? "<tr>" + faint + "none</td></tr></table>" : "</table>";
    }
    if (html == html_)
        return;
    const int scrolled = verticalScrollBar()->value();
    setHtml(html_ = html);
    verticalScrollBar()->setValue(scrolled);
}

void StateView::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        render();
}

} // namespace motelens
