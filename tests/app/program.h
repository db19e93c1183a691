#pragma once

#include "support/support.h"

#include <QProcess>
#include <sys/resource.h>

namespace motelens::test {

struct Finished {
    int code;
    QString out;
    QString errors;
};

/// Runs a program in the folder, with no display. A limit on the size of its files stands in for a full disk.
inline Finished runIn(const Folder& folder, const QStringList& arguments, const QString& program = MOTELENS_PROGRAM,
                      rlim_t room = RLIM_INFINITY) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder.path());
    process.setChildProcessModifier([room] {
        const rlimit limit{room, room};
        setrlimit(RLIMIT_FSIZE, &limit);
    });
    process.start(program, arguments);
    process.waitForFinished(120'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1, process.readAllStandardOutput(),
            process.readAllStandardError()};
}

} // namespace motelens::test
