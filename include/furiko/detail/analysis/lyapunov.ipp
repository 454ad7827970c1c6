#pragma once

#include <furiko/analysis/lyapunov.hpp>
#include <furiko/detail/analysis/growth_record.hpp>
#include <furiko/detail/analysis/tangent_run.hpp>
#include <numeric>

namespace furiko::detail {

/// The method of batch means: parts much longer than the system's memory are nearly independent.
inline double standard_error(const std::vector<growth_mark>& parts, std::size_t i) {
    if (parts.size() < 3) return HUGE_VAL;
    const any_bits mean = parts.back().rate_since(parts[0], i);
    any_bits squares = 0;
    for (std::size_t p = 1; p < parts.size(); ++p)
        squares += pow(parts[p].rate_since(parts[p - 1], i) - mean, 2);
    const double error = static_cast<double>(sqrt(squares / ((parts.size() - 1) * (parts.size() - 2))));
    return std::isnan(error) ? HUGE_VAL : error;
}

/// The dimension at which a volume would neither grow nor shrink.
inline std::optional<double> kaplan_yorke(const core::state& exponents, std::size_t size) {
    double sum = 0;
    for (std::size_t i = 0; i < exponents.size(); ++i) {
        const auto next = static_cast<double>(exponents[i]);
        if (sum + next < 0) return static_cast<double>(i) - sum / next;
        sum += next;
    }
    return exponents.size() == size ? std::optional(static_cast<double>(size)) : std::nullopt;
}

} // namespace furiko::detail

namespace furiko::core {

FURIKO_INLINE lyapunov_result lyapunov_spectrum(const model& f, const start& first,
                                                const lyapunov_options& options) {
    using namespace detail;
    const precision& scalar = first.precision();
    const core_scope caller(scalar);
    tangent_run call(f, first, options);
    const timeline line = call.job.line, measured{line.time_at(options.transient), line.until, line.bits};
    require(options.transient >= 0, "the transient must not be negative, also for a run backward");
    require(options.transient < line.span() &&
                scalar.rounded(measured.from) != scalar.rounded(measured.until),
            "the run must be longer than the transient, which counts as part of it");
    const time_grid history(measured, options.every.value_or(measured.span() / 100), "samples");
    const std::size_t n = first.size(), count = options.count == 0 ? n : options.count;
    require(count <= n, "a state of " + std::to_string(n) + " components has only as many exponents");
    require(history.intervals() <= 10'000'000, "the history would pass the limit of 10 million entries");

    growth_record growth(n, count, line, history);
    call.job.samples = sample_times(growth.times());
    call.job.settings = {"method = exponents by " + options.method.name(),
                         "exponents = " + std::to_string(count),
                         "measured from = " + to_string(measured.from)};
    lyapunov_result found{};
    call.run(found, variational_system(call.system, count), growth.with_dense_frame(call.start, count),
             growth);
    const bool is_complete = found.outcome == outcome::finished;
    if (growth.parts.empty() || (!is_complete && growth.last.elapsed <= growth.parts[0].elapsed))
        return found;

    // The frame sorts itself in the long run, but equal exponents can come out in either order.
    const bits_scope scope(line.bits);
    const growth_mark& begun = growth.parts[0];
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return growth.last.factors[a] / begun.factors[a] > growth.last.factors[b] / begun.factors[b];
    });
    const auto rates_between = [&](const growth_mark& earlier, const growth_mark& later) {
        return generate_state<state>(
            count, [&](std::size_t i) { return real(later.rate_since(earlier, order[i]), scalar); });
    };
    found.exponents = rates_between(begun, is_complete ? growth.parts.back() : growth.last);
    for (const std::size_t i : order) found.uncertainties.push_back(standard_error(growth.parts, i));
    found.kaplan_yorke_dimension = kaplan_yorke(found.exponents, n);
    for (std::size_t i = 1; i < growth.history.size(); ++i)
        found.history.push_back({{history.time(i), scalar},
                                 rates_between(begun, growth.history[i]),
                                 rates_between(growth.history[i - 1], growth.history[i])});
    return found;
}

} // namespace furiko::core
