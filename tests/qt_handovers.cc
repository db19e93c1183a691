// Qt is not built with the thread sanitizer, which therefore cannot see that Qt orders a job after the call that posts
// it. The linker sends those calls here, where each such ordering, and no other, is declared.

#include <QThreadPool>

#include <cstdarg>
#include <sanitizer/tsan_interface.h>
#include <sys/syscall.h>
#include <unistd.h>

using Job = std::function<void()>;
using Slot = QtPrivate::QSlotObjectBase;

#define WRAPPED(result, name, symbol, ...)                                                                             \
    result real##name(__VA_ARGS__) asm("__real_" symbol);                                                              \
    result wrapped##name(__VA_ARGS__) asm("__wrap_" symbol);                                                           \
    result wrapped##name(__VA_ARGS__)

WRAPPED(bool, Invoke, INVOKE, QObject* receiver, Slot* slot, Qt::ConnectionType type, void* result) {
    auto call = [receiver, slot, result]() mutable {
        __tsan_acquire(slot);
        slot->call(receiver, &result);
        slot->destroyIfLastRef();
    };
    auto* outer = new QtPrivate::QFunctorSlotObjectWithNoArgs<decltype(call), void>(call);
    __tsan_release(slot);
    return realInvoke(receiver, outer, type, nullptr);
}

WRAPPED(void, Start, START, QThreadPool* pool, Job job, int priority) {
    auto* kept = new Job(std::move(job));
    const auto run = [pool, kept] {
        __tsan_acquire(kept);
        (*kept)();
        delete kept;
        __tsan_release(pool);
    };
    __tsan_release(kept);
    realStart(pool, run, priority);
}

WRAPPED(bool, Wait, WAIT, QThreadPool* pool, int milliseconds) {
    const bool done = realWait(pool, milliseconds);
    if (done)
        __tsan_acquire(pool);
    return done;
}

/// QProcess starts a child that shares its parent's memory, which the sanitizer cannot follow. This one has its own.
extern "C" int clone(int (*child)(void*), void*, int, void* argument, ...) noexcept {
    const pid_t process = fork();
    if (process == 0)
        _exit(child(argument));
    std::va_list more;
    va_start(more, argument);
    *va_arg(more, int*) = static_cast<int>(syscall(SYS_pidfd_open, process, 0));
    va_end(more);
    return process;
}
