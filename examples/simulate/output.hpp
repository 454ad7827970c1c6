#pragma once

#include "job.hpp"
#include "pictures.hpp"
#include "rows.hpp"
#include "sampling.hpp"

#include <furiko/core/outcome.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <utility>

namespace simulate {

/// Why a run has failed, and what in the model made it fail.
inline std::string failure_text(furiko::outcome outcome, const furiko::execution& how) {
    return furiko::to_string(outcome) + (how.cause.empty() ? "" : "; " + how.cause);
}

/// The rows, the pictures and the progress bar of a run.
template <furiko::scalar T, class Model>
class output {
public:
    using state = std::vector<T>;

    output(const job& asked, const examples::problem& problem, const Model& model, bool has_energy)
        : asked_(asked), print_(problem, has_energy ? energy_of(model) : nullptr, asked.error_name()),
          size_(problem.from_text() != nullptr ? problem.from_text()->size() : problem.names.size()) {
        if (!asked.wants_picture()) return;
        drawn_.emplace(asked, problem, furiko::model_cast<double>(model));
        if (!asked.every && asked.times.empty() && span() > 0) sampling_ = sampling_for(asked, problem);
    }

    template <class Options>
    Options options() {
        Options made{.from = asked_.t_start, .until = *asked_.t_end, .progress = std::ref(bar_)};
        made.times.assign(asked_.times.begin(), asked_.times.end());
        if (made.times.empty() && (asked_.every || span() > 0))
            made.every =
                asked_.every.value_or(drawn_ ? span() / (sampling::rows * sampling_.per_row) : span());
        return made;
    }

    /// If the rows have an error, the problem's further columns follow the state in `x` and in `radii`.
    void show(const state& x, const T& t, const std::optional<state>& radii = {}) {
        if (drawn_)
            (*drawn_)(furiko::detail::cast_state<std::vector<double>>(std::span(x).first(size_)),
                      furiko::scalar_cast<double>(t));
        unprinted_ = sample{x, t, radii};
        if (samples_++ % sampling_.per_row == 0) print_latest();
    }

    void set_lost_at(const T& time) {
        if (drawn_) drawn_->set_lost_at(furiko::scalar_cast<double>(time));
    }

    /// Throws if the run did not reach its end.
    void finish(furiko::outcome outcome, const T& time, const std::string& cause,
                const std::string& remark = "") {
        bar_.clear();
        print_latest();
        if (!remark.empty()) std::cerr << "note: " << remark << '\n';
        finish_pictures(outcome);
        if (sampling_.is_too_sparse && outcome == furiko::outcome::finished)
            std::cerr << "note: " << too_sparse << "; shorten the run, or give --every\n";
        if (outcome == furiko::outcome::stopped)
            std::cerr << "note: an event ended the run at t = " << furiko::to_string(time, 12) << '\n';
        else if (outcome != furiko::outcome::finished)
            throw std::runtime_error("stopped at t = " + furiko::to_string(time, 12) + ": " + cause);
    }

private:
    struct sample {
        state x;
        T t;
        std::optional<state> radii;
    };

    static constexpr const char* too_sparse = "the samples are too far apart to follow all of the motion";

    furiko::exact span() const { return abs(*asked_.t_end - asked_.t_start); }

    void print_latest() {
        const std::optional<sample> latest = std::exchange(unprinted_, std::nullopt);
        if (!latest) return;
        if (isatty(STDOUT_FILENO) != 0) bar_.clear();
        try {
            print_(latest->x, latest->t, latest->radii);
        } catch (const std::runtime_error&) {
            // Unless the output is at fault, the row has overflowed, and the pictures show how it came to
            // that.
            if (std::cout) finish_pictures(furiko::outcome::not_finite);
            throw;
        }
    }

    void finish_pictures(furiko::outcome outcome) {
        if (!drawn_) return;
        if (furiko::detail::ended_as_asked(outcome))
            drawn_->finish(outcome, sampling_.is_too_sparse ? too_sparse : "");
        else
            drawn_->finish(outcome, "the run failed: " + furiko::to_string(outcome));
    }

    static typename rows<T>::energy_function energy_of(const Model& model) {
        return [own = furiko::model_cast<T>(model)](const state& x) { return own.energy(x); };
    }

    const job& asked_;
    std::optional<pictures<decltype(furiko::model_cast<double>(std::declval<Model>()))>> drawn_;
    examples::progress_bar bar_;
    rows<T> print_;
    std::size_t size_; ///< of the state
    sampling sampling_;
    std::uint64_t samples_ = 0;
    std::optional<sample> unprinted_; ///< kept because the last sample is always a row
};

} // namespace simulate
