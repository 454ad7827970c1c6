#pragma once

#include "model_flags.hpp"
#include <furiko/io/stop_signals.hpp>
#include <iostream>

namespace command {

/// What goes on beside every long job: a progress bar, Ctrl-C, a limit of steps, and rows that reach a pipe
/// without much delay.
class watch {
public:
    explicit watch(examples::program& app) {
        app.count("--max-steps", max_steps_, 1, 1'000'000'000'000'000, "Give up a run after this many steps");
    }

    /// Ctrl-C ends the program at once until this has been called.
    template <class Options>
    Options on(Options options) {
        if (!signals_) signals_.emplace();
        options.progress = [this](double done) {
            std::cout.flush();
            bar_(done);
        };
        options.cancelled = std::ref(*signals_);
        if (max_steps_ > 0) options.max_steps = max_steps_;
        return options;
    }

    /// Wipes the bar, so that other text can be printed.
    void clear() { bar_.clear(); }
    /// The same before a row, which need not share the terminal with it.
    void clear_for_row() {
        if (prints_to_terminal_) clear();
    }

private:
    std::uint64_t max_steps_ = 0; ///< 0 is no limit
    bool prints_to_terminal_ = isatty(STDOUT_FILENO) != 0;
    examples::progress_bar bar_;
    std::optional<furiko::stop_signals> signals_;
};

/// Why a run has failed, and what in the model made it fail.
inline std::string failure_text(furiko::outcome outcome, const furiko::execution& how) {
    if (outcome == furiko::outcome::unproved)
        return "the proof cannot go on, because " + in_flags(how.reason);
    return furiko::to_string(outcome) + (how.cause.empty() ? "" : "; " + how.cause);
}

template <class Result>
void require_end(const Result& result) {
    if (!result)
        throw std::runtime_error("the run ended at t = " + furiko::to_string(result.time, 10) + ": " +
                                 failure_text(result.outcome, result.execution));
}

/// The flags of a subcommand that measures something along one run.
struct span_flags {
    std::optional<furiko::exact> until;
    furiko::exact transient = 0;

    span_flags(examples::program& app, const std::string& usual_end) {
        app.number("--t-end", until,
                   "The time of the end; before the start, the run goes backward [" + usual_end + ']');
        app.number("--transient", transient, "How much of the run's beginning is left out");
    }

    template <class Options>
    Options options(const core::model& model) const {
        const furiko::exact& from = model.defaults().from;
        return {.from = from, .until = until.value_or(end_after(model, from, 1000)), .transient = transient};
    }
};

} // namespace command
