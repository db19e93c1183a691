#include "sink/pseudo_terminal.h"

#include "sink/decoder.h"

#ifdef Q_OS_UNIX
#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>
#endif

namespace motelens::sink {

PseudoTerminal::PseudoTerminal(std::function<void(ByteView)> received) : received_(std::move(received)) {
#ifdef Q_OS_UNIX
    const int end = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (end >= 0 && file_.open(end, QFile::ReadWrite | QFile::Unbuffered, QFile::AutoCloseHandle) &&
        grantpt(end) == 0 && unlockpt(end) == 0) {
        path_ = ptsname(end);
        // Until it is raw, a terminal echoes and changes line ends.
        const int other = open(path_.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
        termios mode{};
        tcgetattr(other, &mode);
        cfmakeraw(&mode);
        tcsetattr(other, TCSANOW, &mode);
        close(other);
    }
#endif
    if (path_.empty())
        throw std::runtime_error("this system offers no pseudo-terminal");
    readable_.setSocket(file_.handle());
    writable_.setSocket(file_.handle());
    QObject::connect(&readable_, &QSocketNotifier::activated, &readable_, [this] { read(); });
    QObject::connect(&writable_, &QSocketNotifier::activated, &writable_, [this] { flush(); });
    watch_.callOnTimeout([this] { readable_.setEnabled(isAttended()); });
    watch_.start(std::chrono::milliseconds(50));
}

bool PseudoTerminal::isAttended() const {
#ifdef Q_OS_UNIX
    pollfd end{file_.handle()};
    return poll(&end, 1, 0) == 0;
#else
    return false;
#endif
}

void PseudoTerminal::read() {
    constexpr qint64 pieceBytes = 4096;
    readable_.setEnabled(isAttended());
    received_(viewOf(file_.read(pieceBytes)));
}

void PseudoTerminal::write(ByteView bytes) {
    waiting_ += arrayOf(bytes);
    writable_.setEnabled(true);
}

void PseudoTerminal::flush() {
    waiting_.remove(0, isAttended() ? std::max<qint64>(file_.write(waiting_), 0) : waiting_.size());
    writable_.setEnabled(!isDrained());
}

} // namespace motelens::sink
