#include "support/support.h"
#include "widgets/dialogs/manual_window.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QListWidget>
#include <QProcess>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBrowser>

using namespace motelens;
using namespace motelens::test;

namespace {

const QDir project(qt(sourcePath("")));

QString textOf(const QString& page) {
    return qt(readText(project.filePath(page).toStdString(), 1 << 20));
}

QStringList captures(const QString& text, const QString& pattern) {
    QStringList found;
    for (const auto& match : QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text))
        found << match.captured(1);
    return found;
}

/// A page's `sh` blocks as one script. Of a line whose comment begins with "needs", only the options are checked.
/// `./run` is left to tests/install/bare-root.
QString scriptOf(const QString& text) {
    static const QRegularExpression marked("\\s# needs ");
    static const QRegularExpression plainCommand("^motelens [a-z]+ [^|;&<>$`]*$");
    QString script;
    for (QString block : captures(text, "^ *```(?:sh|bash|shell)\n([\\s\\S]*?)^ *```")) {
        for (const QString& line : block.remove("\\\n").split('\n')) {
            const qsizetype mark = line.indexOf(marked);
            if (const QString command = line.left(mark).trimmed(); mark >= 0 && command.contains(plainCommand))
                script += command + " --help\n";
            else if (mark < 0 && !command.startsWith("./run"))
                script += line + '\n';
        }
    }
    return script;
}

/// A reader's folder, with the examples and the files that the pages suppose the reader to have.
class Desk {
public:
    explicit Desk(const QString& program) {
        makeFolder(folder_ / "build");
        QFile::link(program, folder_.filePath("build/motelens"));
        run(QString("cp -RL '%1' '%2'/* .").arg(project.filePath("scenarios"), project.filePath("tests/manual/files")));
    }

    /// Empty if every command succeeded, and otherwise the end of what they said.
    QString run(const QString& script) {
        QProcessEnvironment environment;
        environment.insert("PATH", folder_.filePath("build") + ':' + qEnvironmentVariable("PATH"));
        environment.insert("HOME", folder_.path());
        environment.insert("LANG", "C.UTF-8");
        QProcess shell;
        shell.setProcessEnvironment(environment);
        shell.setWorkingDirectory(folder_.path());
        shell.setStandardInputFile(QProcess::nullDevice());
        shell.setStandardOutputFile(QProcess::nullDevice());
        // `timeout` ends the commands too, not just their shell.
        shell.start("timeout", {"240", "bash", "-eux", "-o", "pipefail", "-c", script});
        shell.waitForFinished(-1);
        const bool succeeded = shell.error() == QProcess::UnknownError && shell.exitCode() == 0;
        return succeeded ? QString() : "Failed: " + shell.readAllStandardError().right(900);
    }

    QByteArray read(const std::string& name) const { return folder_.read(name); }

private:
    Folder folder_;
};

} // namespace

class ManualTest : public QObject {
    Q_OBJECT

    static void listPages() {
        QTest::addColumn<QString>("page");
        QTest::newRow("README.md") << "README.md";
        for (const QString& name : QDir(project.filePath("docs")).entryList({"*.md"}))
            QTest::newRow(qPrintable(name)) << "docs/" + name;
    }

private slots:
    void commandsRun_data() { listPages(); }

    void commandsRun() {
        QFETCH(QString, page);
        const QString script = scriptOf(textOf(page));
        static const QRegularExpression outside("^(?!.*--help$).*(serial@/|sf@|network@|sink sf|--slurm|sudo ).*",
                                                QRegularExpression::MultilineOption);
        const QString reaching = outside.match(script).captured();
        QVERIFY2(reaching.isEmpty(),
                 qPrintable("This reaches outside the test, so end it with '# needs ...': " + reaching));
        const QString fault = Desk(page == "docs/own-strategy.md" ? MOTELENS_EXTENDED : MOTELENS_PROGRAM).run(script);
        QVERIFY2(fault.isEmpty(), qPrintable(fault));
    }

    void aWrongCommandIsCaught() {
        Desk desk(MOTELENS_PROGRAM);
        const auto tried = [&](const QString& line) { return desk.run(scriptOf("```sh\n" + line + "\ntrue\n```\n")); };
        QCONTAINS(tried("motelens run scenarios/absent.toml"), "cannot be read");
        QCONTAINS(tried("motelens sink absent.db --recrod a.db  # needs a mote"), "unknown option");
        QCOMPARE(tried("motelens sink absent.db --record a.db  # needs a mote"), QString());
    }

    void linksLead_data() { listPages(); }

    void linksLead() {
        QFETCH(QString, page);
        for (const QString& link : captures(textOf(page), "\\]\\((?!https?:)([^) ]+)\\)")) {
            const QUrl target = QUrl('/' + page).resolved(link);
            QVERIFY2(project.exists(target.path().mid(1)), qPrintable(link));
            if (!target.hasFragment())
                continue;
            QStringList anchors = captures(textOf(target.path().mid(1)), "^#+ (.*)");
            std::ranges::transform(anchors, anchors.begin(), anchorOf);
            QVERIFY2(anchors.contains(target.fragment()), qPrintable(link));
        }
    }

    void theWindowShowsPagesAndFollowsLinks() {
        ManualWindow manual(nullptr);
        manual.showPage("README.md");
        auto* browser = manual.findChild<QTextBrowser*>();
        QVERIFY(!browser->document()
                     ->resource(QTextDocument::ImageResource, QUrl("docs/window.png"))
                     .value<QImage>()
                     .isNull());
        browser->setSource(QUrl("docs/sink.md#output"));
        QVERIFY(browser->toPlainText().startsWith("A real sink mote"));
        QCOMPARE(manual.findChild<QListWidget*>()->currentItem()->text(), "A real sink mote");
        QTRY_VERIFY(browser->verticalScrollBar()->value() > browser->verticalScrollBar()->maximum() / 2);
    }

    void theOwnStrategyGivesTheSameRowsInFewerFrames() {
        Desk desk(MOTELENS_EXTENDED);
        QCOMPARE(
            desk.run("for s in naive batching; do motelens run scenarios/volcano.toml --out $s --set "
                     "query.strategy=$s --set query.deadline=9 --query 'SELECT id, ts, pressure FROM sensors WHERE "
                     "pressure > 480'; sort $s/results.csv >$s.csv; done; cmp naive.csv batching.csv"),
            QString());
        const QJsonDocument naive = QJsonDocument::fromJson(desk.read("naive/summary.json"));
        const QJsonDocument batching = QJsonDocument::fromJson(desk.read("batching/summary.json"));
        QCOMPARE(batching["strategy"].toString(), "batching");
        QVERIFY(batching["rows"].toInt() > 100);
        QVERIFY(batching["transmissions"]["data"].toInt() < naive["transmissions"]["data"].toInt());
        QCOMPARE(std::floor(batching["delay_epochs"]["max"].toDouble()), 9);
    }
};

QTEST_MAIN(ManualTest)
#include "manual_test.moc"
