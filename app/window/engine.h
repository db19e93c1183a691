#pragma once

#include "app/window/worker.h"
#include "io/loader.h"
#include "run/player.h"
#include "widgets/canvas/scene.h"

namespace motelens {

class LiveFeed;

/// Runs the player on a thread of its own. The window sends it commands and gets snapshots back.
class Engine : public QObject {
    Q_OBJECT

public:
    using Command = std::function<void(Player&, const KeepGoing&)>;

    explicit Engine(QObject* parent = nullptr);
    ~Engine() override;

    Worker& worker() { return worker_; }
    const ViewChoice& choice() const { return choice_; }

    /// While there is a feed, the player rests and the views' choices go to the feed.
    void setLive(LiveFeed* feed);
    LiveFeed* live() const { return live_; }

    /// With `afresh` it starts from set-up, and otherwise keeps its place.
    void load(const Scenario& scenario, bool afresh);
    /// Empty ends the comparison.
    void compareWith(const std::string& strategy);
    void choose(const std::function<void(ViewChoice&)>& change);
    /// Followed by a snapshot. One with a `kind` supersedes earlier ones of that kind.
    void command(const QString& kind, Command command);

    /// Has the player work something out, and gives the result to `take` on the window's thread.
    template <class Question, class Take>
    void ask(const QString& kind, Question question, Take take) {
        command(kind, [=, this](Player& player, const KeepGoing& keepGoing) {
            auto answer =
                std::make_shared<const std::invoke_result_t<Question, Player&, KeepGoing>>(question(player, keepGoing));
            if (keepGoing(1))
                worker_.reply([=] { take(answer); });
        });
    }

signals:
    void liveChanged(bool live);
    void attributesHeard(const motelens::Names& attributes);
    /// `problem` is a fault in the query, in which case the set-up runs none.
    void loaded(const std::shared_ptr<const motelens::Setup>& setup, const QString& problem,
                const motelens::Names& warnings);
    /// `nothingToShow` if no earlier version of the scenario is still on show.
    void refused(const QString& problem, bool nothingToShow);
    void shown(const std::shared_ptr<const motelens::Snapshot>& snapshot,
               const std::shared_ptr<const motelens::Ground>& ground);

private:
    void post(const QString& kind, Worker::Job job);
    void loadOnWorker(Scenario scenario, const std::string& rival, const KeepGoing& keepGoing);

    ViewChoice choice_;
    LiveFeed* live_ = nullptr;
    std::string rival_;
    /// Counts the scenarios opened, so that word of an earlier one is ignored.
    std::uint64_t opened_ = 0;

    // Only the worker touches these.
    Loader loader_;
    std::optional<Player> player_;
    std::shared_ptr<const Ground> ground_;

    Worker worker_;
};

} // namespace motelens
