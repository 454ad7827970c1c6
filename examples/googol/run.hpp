#pragma once

// The experiment, written once for every scalar.

#include "files.hpp"
#include "support/progress.hpp"

#include <furiko/analysis/growth_rate.hpp>
#include <furiko/io/stop_signals.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/ensemble.hpp>

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace googol {

/// Often enough for a smooth film, but at most 40 000 times. Samples on whole steps cost nothing.
inline furiko::exact sample_spacing(const job& asked) {
    using furiko::detail::fraction;
    const furiko::exact unit = asked.method == "rk4" ? asked.dt : 0.1_exact;
    const furiko::exact wanted = std::max(0.05_exact, abs(asked.t_end) / 20'000);
    return unit * std::max(furiko::exact(1), fraction::make(fraction::truncated(wanted / unit)));
}

/// The flags that a checkpoint would know only by a checksum, or not at all.
inline std::string label(const job& asked) {
    return "--backend " + asked.backend + "\n--offset " + to_string(asked.offset) + "\n--theta " +
           angles(asked);
}

template <class T>
void require_whole(const job& asked, const furiko::ensemble_result<state<T>>& all) {
    if (all.outcome == furiko::outcome::cancelled)
        throw std::runtime_error("interrupted near t = " + furiko::to_string(all.time, 5) +
                                 (asked.saving.file.empty()
                                      ? "; nothing was saved, since there is no --checkpoint"
                                      : "; saved in " + asked.saving.file + ", so the same command resumes"));
    if (all.failed.empty()) return;
    const auto& member = all.members[all.failed[0]];
    throw std::runtime_error(
        "member " + std::to_string(all.failed[0]) + " stopped at t = " + furiko::to_string(member.time, 8) +
        ": " + to_string(member.outcome) + (asked.method == "rk4" ? "; try a smaller --dt" : ""));
}

/// Writes the files, and gathers what the summary tells.
template <class T>
findings conclude(const job& asked, const furiko::ensemble_result<state<T>>& all, files& out,
                  const std::vector<T>& radii = {}) {
    require_whole(asked, all);
    if (asked.cluster.rank != 0) return {};
    std::vector<state<T>> last;
    for (const auto& member : all.members) last.push_back(member.state);
    out.write(last, all.time, all.spread, radii);

    findings found{.execution = all.execution};
    const auto visible = std::find_if(all.spread.begin(), all.spread.end(), [](const auto& sample) {
        return sample.log10_spread >= log10_visible;
    });
    if (visible != all.spread.end()) found.visible_at = furiko::scalar_cast<double>(visible->time);
    if (const double spread = all.spread.back().log10_spread; std::isfinite(spread))
        found.last_spread = pow(furiko::any_bits(10), furiko::any_bits(spread));
    if (const auto fit = furiko::fit_growth_rate(all.spread)) found.growth_rate = fit->rate;

    const furiko::triple_pendulum<T> pendulum;
    state<T> start{asked.theta[0], asked.theta[1], asked.theta[2], 0, 0, 0};
    found.energy = furiko::scalar_cast<double>(pendulum.energy(start));
    for (std::size_t i = 0; i < last.size(); ++i) {
        start[0] = (asked.theta[0] + i * asked.offset).as<T>();
        const auto drift =
            furiko::scalar_cast<furiko::any_bits>(pendulum.energy(last[i]) - pendulum.energy(start));
        if (abs(drift) > abs(found.energy_drift)) found.energy_drift = drift;
    }
    return found;
}

template <furiko::scalar T>
furiko::ensemble_line<state<T>> members_of(const job& asked) {
    const auto start = furiko::triple_pendulum<T>().at_rest({asked.theta[0], asked.theta[1], asked.theta[2]});
    return furiko::offset_ensemble(start, {.count = asked.members, .offset = asked.offset});
}

/// The options that a run at a given precision and a run to a number of digits have in common.
class oversight {
public:
    template <class Options>
    Options options_for(const job& asked) {
        Options options{.until = asked.t_end,
                        .every = sample_spacing(asked),
                        .threads = asked.threads,
                        .progress = std::ref(bar_),
                        .cancelled = std::ref(signals_),
                        .cluster = asked.cluster};
        options.checkpoint = asked.saving.checkpoint(label(asked));
        return options;
    }

private:
    furiko::stop_signals signals_;
    examples::progress_bar bar_;
};

template <furiko::scalar T>
findings run(const job& asked) {
    const furiko::triple_pendulum<T> pendulum;
    const auto members = members_of<T>(asked);
    oversight watch;
    auto options = watch.options_for<furiko::run_options<state<T>>>(asked);
    if constexpr (requires { typename T::backend_type; }) options.path = furiko::path::plain; // Boost's own

    files out(asked);
    const auto all = asked.method == "rk4"
                         ? integrate_ensemble(pendulum, furiko::rk4{asked.dt}, members, options, out)
                         : integrate_ensemble(pendulum, furiko::taylor{}, members, options, out);
    return conclude(asked, all, out);
}

} // namespace googol
