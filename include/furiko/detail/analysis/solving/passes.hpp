#pragma once

#include <furiko/detail/analysis/solving/forecast.hpp>
#include <furiko/detail/analysis/solving/segments.hpp>
#include <furiko/detail/loop/monitor.hpp>

namespace furiko::detail::solving {

/// Runs estimated passes, and counts their work.
class pass_driver {
public:
    double seconds = 0;

    pass_driver(const prepared_problem& problem, held_samples& samples)
        : problem_(problem), samples_(samples), caller_(problem.run.caller) {}

    /// A plain run in double, for at most so long. A model that is called has only the caller's scalar.
    estimated_pass survey(double most_seconds) {
        estimated_pass pass(problem_, problem_.narrow_level(), 0, {});
        const auto fits = [](const any_bits& x) { return in_range(narrow<double>(x)); };
        const std::vector<any_bits>& start = pass.trajectory().state;
        if (fits(precise_time(abs(problem_.line().from) + problem_.line().span(), 53)) &&
            std::all_of(start.begin(), start.end(), fits))
            run(pass, {problem_.line().bits, false, false}, most_seconds, nullptr);
        return pass;
    }

    /// Until the pass is over, misses its aim, or has taken so much more work.
    std::optional<shortfall> run(estimated_pass& pass, const aim& wanted, double most_seconds) {
        return run(pass, wanted, most_seconds, &samples_);
    }

private:
    /// Without bits to spare, one twin stays close by chance in one run of a hundred. So there are more for
    /// as long as nobody would notice, which is also when the errors that grow most are made.
    static std::size_t twins_after(double seconds) { return seconds < 0.1 ? 3 : seconds < 0.4 ? 2 : 1; }
    /// From then on, someone is waiting for the samples.
    static constexpr double seconds_of_holding = 1;

    std::optional<shortfall> run(estimated_pass& pass, const aim& wanted, double most_seconds,
                                 held_samples* samples) {
        const bits_scope scope(std::max(pass.now.at.bits, 53));
        const double before = pass.seconds;
        std::optional<shortfall> missed =
            problem_.is_in_double(pass.now.at)
                ? run_in<double>(pass, wanted, before + most_seconds, samples)
                : run_in<any_bits>(pass, wanted, before + most_seconds, samples);
        seconds += pass.seconds - before;
        return missed;
    }

    template <scalar T>
    std::optional<shortfall> run_in(estimated_pass& pass, const aim& wanted, double until_seconds,
                                    held_samples* samples) {
        const exact span = problem_.line().span();
        const auto goes_on = [&] {
            return caller_.goes_on([&] { return span == 0 ? 1 : (pass.now.reached / span).as<double>(); });
        };
        pass_segments<T> segments(problem_, pass, wanted, samples, goes_on);
        const double others = seconds - pass.seconds;
        std::vector<member>& members = pass.now.members;
        while (!pass.is_over() && pass.seconds < until_seconds) {
            if (std::optional<shortfall> missed = segments.advance()) return missed;
            if (members.size() > 1 + twins_after(pass.seconds)) members.pop_back();
            const bool is_awaited =
                others + pass.seconds > seconds_of_holding && !pass.now.scale.lacks_promised_size();
            if (samples != nullptr && (!wanted.insists || is_awaited)) samples->release();
            if (!pass.is_over() && !goes_on()) members[0].ending = outcome::cancelled;
            // The rest has no digits for more bits to keep.
            if (pass.now.lost_at && problem_.is_finer_than_own(pass.now.at)) break;
        }
        const plan& last = segments.present_plan();
        pass.how = last.how;
        if (last.why_ended && has_failed(members[0])) pass.how.cause = last.why_ended(members[0]);
        return {};
    }

    const prepared_problem& problem_;
    held_samples& samples_;
    monitor caller_;
};

} // namespace furiko::detail::solving
