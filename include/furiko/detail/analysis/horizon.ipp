#pragma once

#include <furiko/analysis/horizon.hpp>
#include <furiko/detail/loop/job.hpp>
#include <furiko/detail/loop/monitor.hpp>
#include <numbers>

namespace furiko::detail {

struct sampled_run {
    std::vector<std::vector<any_bits>> states;
    outcome ending = outcome::cancelled;
    execution how;
};

/// How many digits of one run agree with a better one, sample by sample, until none do or either ends.
class agreement {
public:
    agreement(const sampled_run& run, const sampled_run& better, const std::optional<exact>& scale, int bits)
        : cut_short_by_(run.states.size() <= better.states.size() ? run.ending : better.ending) {
        const double most = bits * std::numbers::ln2 / std::numbers::ln10;
        any_bits size = scale ? scale->as<any_bits>() : 0;
        for (std::size_t s = 0; s < std::min(run.states.size(), better.states.size()) && !is_lost(); ++s) {
            any_bits error = 0;
            for (std::size_t i = 0; i < run.states[s].size(); ++i) {
                error = fmax(error, abs(run.states[s][i] - better.states[s][i]));
                if (!scale) size = fmax(size, abs(better.states[s][i]));
            }
            digits_.push_back(error == 0 ? most
                                         : std::clamp(log10_size(size) - log10_size(error), 0.0, most));
        }
    }

    bool is_lost() const { return !digits_.empty() && digits_.back() < 1; }
    bool knows(std::size_t sample) const { return sample < digits_.size() || is_lost(); }
    double operator[](std::size_t sample) const { return sample < digits_.size() ? digits_[sample] : 0; }
    outcome cut_short_by() const { return cut_short_by_; }

private:
    std::vector<double> digits_;
    outcome cut_short_by_;
};

/// Runs one problem in several ways, and samples each at the same times.
class horizon_study {
public:
    horizon_study(const core::model& f, const core::start& first, const core::horizon_options& options,
                  const time_grid& times)
        : model_(f), start_(first.exact_values()), scalar_(first.precision()), options_(options),
          times_(times), caller_(options) {}

    core::horizon_result of(const core::method& method) {
        const sampled_run tested = run(method, scalar_, options_.path);
        for (int guard = 64;; guard *= 2) {
            core::horizon_result found = judge(tested, method, guard);
            if (found.confirmed || found.outcome == outcome::cancelled || guard == 1024 ||
                bits_ + 2 * guard > max_bits) {
                if (found) caller_.finish();
                found.execution = tested.how;
                return found;
            }
            runs_done_ = 0;
        }
    }

private:
    core::horizon_result judge(const sampled_run& tested, const core::method& method, int guard) {
        const int more = bits_ + guard;
        // Taylor's steps change with the precision, so its rounding shows against the truth instead.
        const std::optional<step_limits>& adaptive = method.taylor;
        const core::method best = taylor_method({{}, adaptive ? adaptive->max_step : std::nullopt});
        const sampled_run unrounded =
            adaptive ? run(taylor_method({adaptive->tolerance.value_or(exact(ldexp(any_bits(1), -bits_))),
                                          adaptive->max_step}),
                           more)
                     : run(method, more, method.is_explicit() ? path::engine : path::automatic);
        const sampled_run untruncated =
            adaptive && adaptive->tolerance ? run(best, scalar_, options_.path) : tested;

        // The truth is of no use once all have lost it.
        const auto enough = [&](const sampled_run& so_far) {
            const auto has_lost = [&](const sampled_run& each) { return compare(each, so_far).is_lost(); };
            return has_lost(tested) && has_lost(unrounded) && (!adaptive || has_lost(untruncated));
        };
        const sampled_run truth = run(best, more, path::engine, enough);
        const sampled_run check = run(best, more - guard / 2, path::engine, enough);
        return report(compare(tested, truth), compare(unrounded, truth),
                      compare(untruncated, adaptive ? truth : unrounded), compare(check, truth), more);
    }

    core::horizon_result report(const agreement& total, const agreement& step, const agreement& rounding,
                                const agreement& reference, int reference_bits) const {
        core::horizon_result found{{}, outcome::finished, {}, reference_bits, true};
        for (std::size_t s = 0; s <= times_.intervals(); ++s) {
            for (const agreement* each : {&total, &step, &rounding})
                if (!each->knows(s) || (is_cancelled_ && !reference.knows(s))) {
                    found.outcome = is_cancelled_ ? outcome::cancelled : each->cut_short_by();
                    return found;
                }
            const core::real time(times_.time(s), scalar_);
            const double trusted = reference[s];
            if (!found.horizon && trusted < total[s] + 3 && trusted < 0.3 * bits_) found.confirmed = false;
            found.samples.push_back(
                {time, std::min(total[s], trusted), std::min(step[s], trusted), rounding[s]});
            if (!found.horizon && found.samples.back().digits < 1) found.horizon = time;
        }
        return found;
    }

    agreement compare(const sampled_run& run, const sampled_run& better) const {
        return {run, better, options_.scale, bits_};
    }

    sampled_run run(const core::method& method, const core::precision& scalar, path where = path::automatic,
                    const std::function<bool(const sampled_run&)>& enough = {}) {
        sampled_run made;
        if (is_cancelled_) return made;
        double fraction = 0;
        const auto ends = [&] {
            is_cancelled_ = !caller_.goes_on([&] { return std::min((runs_done_ + fraction) / 4, 0.99); });
            return is_cancelled_ || (enough && enough(made));
        };
        // A run that fails also shows its last state, and with more bits, times that were given in double can
        // leave room for one more sample before the end. Neither is wanted.
        const auto keep = [&](const core::state& x, const core::real& t) {
            const any_bits due = scalar.rounded(times_.time(made.states.size()));
            if (abs(t.as<any_bits>() - due) <= ldexp(abs(due), 1 - scalar.bits()))
                made.states.push_back(converted_to<std::vector<any_bits>>(x));
        };
        core::result end = core::integrate(model_, method, core::start(start_, {}, scalar),
                                           {.from = times_.line().from,
                                            .until = times_.line().until,
                                            .every = times_.spacing(),
                                            .path = where,
                                            .progress = [&](double done) { fraction = done; },
                                            .cancelled = ends,
                                            .max_steps = options_.max_steps},
                                           {keep});
        made.ending = end.outcome;
        made.how = std::move(end.execution);
        ++runs_done_;
        return made;
    }

    const core::model& model_;
    std::vector<exact> start_;
    core::precision scalar_;
    const core::horizon_options& options_;
    const time_grid& times_;
    int bits_ = times_.line().bits;
    monitor caller_;
    int runs_done_ = 0;
    bool is_cancelled_ = false;
};

} // namespace furiko::detail

namespace furiko::core {

FURIKO_INLINE horizon_result find_horizon(const model& f, const method& how, const start& first,
                                          const horizon_options& options) {
    using namespace detail;
    const core_scope scope(first.precision());
    const timeline line = job_of(options, first.precision(), checked_bits(first.precision().bits())).line;
    require(how.dt() || how.taylor, "a horizon is that of taylor, or of a method with a fixed step");
    require(line.span() > 0, "a horizon needs a run that takes some time");
    require(!options.scale || *options.scale > 0, "the scale must be positive");
    require(line.bits + 64 <= max_bits,
            "the reference needs 64 more bits than the scalar has, and the limit is " +
                std::to_string(max_bits));
    const time_grid times(line, options.every.value_or(line.span() / 200), "samples");
    require(times.intervals() <= 10'000'000 / first.size(),
            "the samples would pass the limit of 10 million numbers");
    const std::string failure = f.parts().record({first.size(), {}, fidelity::of(first.precision())}).failure;
    require(failure.empty(), "the reference needs a model that can be recorded, but " + failure);
    return horizon_study(f, first, options, times).of(how);
}

} // namespace furiko::core
