#pragma once

#include "app/window/document.h"
#include "app/window/worker.h"

#include <QLockFile>
#include <QTimer>

namespace motelens {

/// Keeps a copy of unsaved work on disk, for as long as the window is open. A copy whose window is gone was left by a
/// crash.
class Recovery : public QObject {
public:
    struct Leftover {
        QString name;
        /// Throws InputError.
        std::function<ScenarioFile()> open;
        std::function<void()> discard;
    };

    explicit Recovery(Document& document);
    ~Recovery() override;

    /// One piece of work that was never saved, if there is any.
    std::optional<Leftover> findLeftover() const;
    /// Returns once the copy is up to date.
    void updateNow();

private:
    void update();

    Document& document_;
    QString path_;
    QLockFile lock_;
    QTimer pause_;
    Worker worker_;
};

} // namespace motelens
