#pragma once

#include "app/window/main_window.h"
#include "widgets/canvas/canvas.h"

#include <QAction>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

namespace motelens::test {

/// Keeps the window's settings, recordings and unsaved work in a folder that goes with the test.
class Home : QTemporaryDir {
public:
    Home() {
        qputenv("XDG_DATA_HOME", path().toLocal8Bit());
        QSettings::setDefaultFormat(QSettings::IniFormat);
        QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, path());
        QCoreApplication::setOrganizationName("MotelensTest");
        QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    }
};

/// Works a window with real mouse and key events.
class Driver {
public:
    explicit Driver(const QString& path = {}, QSize size = {1280, 720})
        : window(path), ui(window.workspace()), canvas(*ui.canvas) {
        window.resize(size);
        window.show();
        focus(&canvas);
        settle();
    }

    const Snapshot& shown() const { return *canvas.snapshot(); }
    const Scenario& scenario() { return window.document().scenario(); }

    /// Waits until nothing more is being worked out.
    void settle() {
        do
            QTest::qWait(2);
        while (window.isBusy());
    }

    void focus(QWidget* widget) {
        QTest::qWait(1);
        window.activateWindow();
        if (QTest::qWaitFor([&] { return QGuiApplication::focusWindow() == window.windowHandle(); }))
            widget->setFocus();
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(window.windowHandle(), key, modifiers);
        settle();
    }

    void click(QWidget* widget, QPointF at, Qt::KeyboardModifiers modifiers = {}) {
        QTest::mouseClick(window.windowHandle(), Qt::LeftButton, modifiers, widget->mapTo(&window, at.toPoint()), 1000);
        settle();
    }

    void drag(QWidget* widget, QPointF from, QPointF to) {
        const auto inWindow = [&](QPointF at) { return widget->mapTo(&window, at.toPoint()); };
        QTest::mousePress(window.windowHandle(), Qt::LeftButton, {}, inWindow(from), 1000);
        QTest::mouseMove(window.windowHandle(), inWindow((from + to) / 2));
        QTest::mouseMove(window.windowHandle(), inWindow(to));
        widget->repaint();
        QTest::mouseRelease(window.windowHandle(), Qt::LeftButton, {}, inWindow(to));
        settle();
    }

    QPointF node(std::uint32_t id) const { return canvas.pointOf(NodeId{id}); }
    QPointF ground(double x, double y) const { return canvas.scene().panes().front().toScreen(Position{x, y}); }

    /// Does this in the next modal dialog of that class, once it is up.
    template <class Dialog = QDialog>
    void whenAsked(const std::function<void(Dialog&)>& answer) {
        auto* watch = new QTimer(&window);
        QObject::connect(watch, &QTimer::timeout, watch, [=] {
            if (auto* dialog = dynamic_cast<Dialog*>(QApplication::activeModalWidget())) {
                watch->stop();
                answer(*dialog);
            }
        });
        watch->start(5);
    }

    /// Types the path into the next file dialog.
    void chooseFile(const std::string& path) {
        whenAsked<QFileDialog>([path](QFileDialog& dialog) {
            auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
            name->setText(QString::fromStdString(path));
            QTest::keyClick(name, Qt::Key_Return);
        });
    }

    void trigger(const QString& command) {
        auto* action = window.findChild<QAction*>(command);
        if (!action)
            throw std::runtime_error("The window has no command called " + command.toStdString());
        action->trigger();
    }

    MainWindow window;
    const Workspace& ui;
    Canvas& canvas;
};

} // namespace motelens::test
