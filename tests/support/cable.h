#pragma once

#include "io/files.h"

#include <QFile>

#ifdef Q_OS_UNIX
#include <cstdlib>
#include <fcntl.h>

namespace motelens::test {

/// The mote's end of a pseudo-terminal, whose other end has a name that outlives it, as a USB port's does.
struct Cable : QFile {
    explicit Cable(const std::string& name) {
        const int end = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
        if (grantpt(end) != 0 || unlockpt(end) != 0 || !open(end, ReadWrite | Unbuffered, AutoCloseHandle))
            throw std::runtime_error("no pseudo-terminal");
        QFile::remove(qt(name));
        QFile::link(ptsname(end), qt(name));
    }

    /// All that the host has sent so far.
    const QByteArray& received() { return received_ += read(4096); }

private:
    QByteArray received_;
};

} // namespace motelens::test
#endif
