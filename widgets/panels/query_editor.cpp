#include "widgets/panels/query_editor.h"

#include "io/files.h"
#include "query/lexer.h"
#include "query/plan.h"
#include "query/timing.h"
#include "widgets/theme.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QKeyEvent>
#include <QStringListModel>
#include <QSyntaxHighlighter>

namespace motelens {
namespace {

constexpr std::chrono::milliseconds typingPause{450};

/// Spans count bytes of UTF-8, and the editor counts UTF-16.
int positionOf(std::string_view text, std::uint32_t byte) {
    return static_cast<int>(qt(text.substr(0, byte)).size());
}

class Highlighter final : public QSyntaxHighlighter {
public:
    explicit Highlighter(QPlainTextEdit* editor) : QSyntaxHighlighter(editor->document()), editor_(editor) {}

private:
    void highlightBlock(const QString& line) override {
        const Theme& theme = Theme::of(editor_->palette());
        const std::string text = line.toStdString();
        const std::vector<Token> tokens = tokenize(text);
        int position = 0;
        std::uint32_t reached = 0;
        const auto advance = [&](std::uint32_t byte) {
            const std::uint32_t from = std::exchange(reached, byte);
            return position += positionOf(std::string_view(text).substr(from), byte - from);
        };
        for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
            QTextCharFormat style;
            if (tokens[index].kind == Token::Kind::Keyword)
                style.setForeground(theme.accent);
            else if (tokens[index].kind == Token::Kind::Number)
                style.setForeground(theme.dark ? theme.colourOf(Traffic::Control)
                                               : theme.colourOf(Traffic::Control).darker(130));
            else if (tokens[index].kind == Token::Kind::Comment)
                style.setForeground(theme.faint);
            else if (tokens[index].kind == Token::Kind::Name && tokens[index + 1].text == "(")
                style.setForeground(theme.highlight);
            const int begin = advance(tokens[index].span.begin);
            setFormat(begin, advance(tokens[index].span.end) - begin, style);
        }
    }

    QPlainTextEdit* editor_;
};

} // namespace

QueryEditor::QueryEditor(QWidget* parent)
    : QPlainTextEdit(parent), completer_(new QCompleter(QStringList(), this)), highlighter_(new Highlighter(this)) {
    setObjectName("query");
    setAccessibleName("Query");
    QFont code = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    code.setPointSizeF(font().pointSizeF());
    setFont(code);
    setFrameShape(QFrame::NoFrame);
    setTabChangesFocus(true);
    // The scenario's own history undoes the query's edits along with all others.
    setUndoRedoEnabled(false);
    completer_->setWidget(this);
    completer_->setCaseSensitivity(Qt::CaseInsensitive);
    connect(completer_, qOverload<const QString&>(&QCompleter::activated), this,
            [this](const QString& word) { wordSoFar().insertText(word); });
    pause_.setSingleShot(true);
    pause_.setInterval(typingPause);
    connect(&pause_, &QTimer::timeout, this, &QueryEditor::commit);
    connect(this, &QPlainTextEdit::textChanged, this, [this] { check() ? pause_.start() : pause_.stop(); });
}

void QueryEditor::showQuery(const QString& text) {
    if (std::exchange(committed_, text) != text && toPlainText() != text)
        setPlainText(text);
}

void QueryEditor::setSchema(const Schema& schema) {
    schema_ = schema;
    QStringList words{"loc"};
    for (const Column& column : schema.columns)
        words << qt(spelled(column.name));
    for (const Table& table : schema.tables)
        words << qt(spelled(table.name));
    for (const Constant& constant : schema.constants)
        words << qt(spelled(constant.name));
    for (const auto* list : {&keywords(), &clauseWords(), &unitNames()}) {
        for (const std::string& keyword : *list)
            words << qt(keyword).toUpper();
    }
    words.removeDuplicates();
    for (const std::string& function : functionNames())
        words << qt(function) + '(';
    if (auto* model = static_cast<QStringListModel*>(completer_->model()); model->stringList() != words)
        model->setStringList(words);
    check();
}

void QueryEditor::commit() {
    pause_.stop();
    // The editor shows every line end as a line feed.
    if (const QString text = toPlainText(); text != QString(committed_).remove('\r'))
        emit edited(committed_ = text);
}

bool QueryEditor::check() {
    const std::string text = toPlainText().toStdString();
    try {
        if (auto schema = schema_) {
            schema->period = std::chrono::round<Duration>(samplingOf(text, schema->period).period);
            compile(text, *schema);
        }
    } catch (const QueryError& error) {
        QTextEdit::ExtraSelection fault{QTextCursor(document()), {}};
        const int end = positionOf(text, error.span().end);
        fault.cursor.setPosition(std::max(0, std::min(positionOf(text, error.span().begin), end - 1)));
        fault.cursor.setPosition(end, QTextCursor::KeepAnchor);
        fault.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        fault.format.setUnderlineColor(Theme::of(palette()).danger);
        fault.format.setBackground(withAlpha(Theme::of(palette()).danger, 0.15));
        setExtraSelections({fault});
        emit problemChanged(QString("Line %1: ").arg(error.place().line) + qt(error.cause()));
        return false;
    }
    setExtraSelections({});
    emit problemChanged({});
    return true;
}

QTextCursor QueryEditor::wordSoFar() const {
    QTextCursor cursor = textCursor();
    const auto inName = [](QChar c) { return c.isLetterOrNumber() || c == '_'; };
    while (cursor.position() > 0 && inName(document()->characterAt(cursor.position() - 1)))
        cursor.movePosition(QTextCursor::PreviousCharacter, QTextCursor::KeepAnchor);
    return cursor;
}

void QueryEditor::offerCompletions(bool asked) {
    const QTextCursor word = wordSoFar();
    const QString prefix = word.selectedText();
    completer_->setCompletionPrefix(prefix);
    const bool whole =
        static_cast<QStringListModel*>(completer_->model())->stringList().contains(prefix, Qt::CaseInsensitive);
    if (!asked && (prefix.size() < 2 || whole))
        return completer_->popup()->hide();
    QRect place = cursorRect(word);
    place.setWidth(completer_->popup()->sizeHintForColumn(0) + 40);
    completer_->complete(place);
    completer_->popup()->setCurrentIndex(completer_->completionModel()->index(0, 0));
}

bool QueryEditor::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        highlighter_->rehighlight();
    const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
    if (key && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo))) {
        commit();
        return false;
    }
    return QPlainTextEdit::event(event);
}

void QueryEditor::keyPressEvent(QKeyEvent* event) {
    const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    const bool control = event->modifiers() & Qt::ControlModifier;
    if (completer_->popup()->isVisible() && (enter || event->key() == Qt::Key_Tab || event->key() == Qt::Key_Escape))
        return event->ignore();
    if (control && enter)
        return commit();
    if (control && event->key() == Qt::Key_Space)
        return offerCompletions(true);
    QPlainTextEdit::keyPressEvent(event);
    if (!event->text().isEmpty() && !control)
        offerCompletions(false);
}

void QueryEditor::focusOutEvent(QFocusEvent* event) {
    QPlainTextEdit::focusOutEvent(event);
    if (!completer_->popup()->isVisible())
        commit();
}

} // namespace motelens
