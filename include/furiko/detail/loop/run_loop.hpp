#pragma once

#include <furiko/detail/loop/controls.hpp>
#include <furiko/detail/loop/executor.hpp>
#include <furiko/detail/loop/observers.hpp>
#include <span>
#include <string>

namespace furiko::detail {

/// Cuts a run into segments, and says in which precision each is computed.
class schedule {
public:
    virtual ~schedule() = default;

    virtual bool is_over() const = 0;
    /// Computes the next segment, and delivers its samples. Returns false if it was cancelled meanwhile.
    virtual bool advance() = 0;
    virtual double fraction_done() const = 0;
    /// Brings the members to where the caller gets them.
    virtual void conclude() = 0;

    /// All processes call these, but only the first keeps what `save` returns.
    virtual std::string save() { return {}; }
    virtual void restore(std::string_view /*saved*/) {}
};

/// Saves the progress if that is due, or if it is told to. It is empty for a run without a checkpoint.
using progress_saver = std::function<void(bool is_forced)>;

/// The loop under every run. Between two segments all members are at rest, so that progress can be shown and
/// saved, and a cancellation takes effect. All processes act on the same news, and so stay in step.
inline void run_loop(schedule& segments, const processes& all, observer_list& observers,
                     const controls& caller, const progress_saver& saves = {}) {
    bool cancelled = false;
    while (!segments.is_over() && !cancelled) {
        cancelled = !segments.advance();
        if (all.leads()) caller.show(segments.fraction_done());
        cancelled = all.any(cancelled || caller.cancels()) && !segments.is_over();
        if (saves) saves(cancelled || segments.is_over());
    }
    segments.conclude();
    // The files of a run that will be resumed stay unfinished.
    if (all.leads() && !(cancelled && saves)) observers.finish(cancelled);
}

/// Advances the members through some segments in a row, and delivers the samples at `times`.
inline void advance_and_deliver(std::vector<member>& members, std::span<const segment> parts,
                                std::span<const exact> times, executor& workers, observer_list& observers) {
    observers.open(times.size());
    workers.advance(members, parts, observers);
    observers.deliver(times, members, workers);
}

} // namespace furiko::detail
