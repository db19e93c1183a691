#pragma once

#include "model/schema.h"

#include <QPlainTextEdit>
#include <QTimer>

class QCompleter;
class QSyntaxHighlighter;

namespace motelens {

/// Edits a query: colours it, completes names, and underlines a fault as it is typed.
class QueryEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit QueryEditor(QWidget* parent = nullptr);

    /// Does not count as an edit.
    void showQuery(const QString& text);
    void setSchema(const Schema& schema);
    /// Hands over what has been typed, right or wrong, without waiting.
    void commit();

signals:
    /// Soon after typing stops, if the query is right; and whenever the editor is left.
    void edited(const QString& text);
    /// Empty when there is none.
    void problemChanged(const QString& problem);

private:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    bool check();
    QTextCursor wordSoFar() const;
    void offerCompletions(bool asked);

    std::optional<Schema> schema_;
    QString committed_;
    QTimer pause_;
    QCompleter* completer_;
    QSyntaxHighlighter* highlighter_;
};

} // namespace motelens
