#pragma once

#include <furiko/mpfr.hpp>
#include <furiko/numbers/pi.hpp>

#include "methods/taylor/taylor_support.hpp"

/// Expected values are closed forms in MPFR.
using truth = furiko::mpfr_bits<400>;

inline truth true_pi() { return furiko::pi<truth>(); }

/// The decimals of x relative to a size, by default that of the true value.
template <class T>
double relative_decimals(const T& x, const truth& value, const truth& size) {
    return decimals_of(x, exact(value)) + furiko::detail::log10_size(size);
}

/// The run finishes, and its first component has all but `lost` of the decimals of a well-behaved problem.
template <class Run>
void check_result(const Run& run, const truth& value, double lost = 0) {
    INFO("ended at " << furiko::to_string(run.time, 20) << " with " << furiko::to_string(run.state[0], 40));
    CHECK(run.outcome == furiko::outcome::finished);
    CHECK(relative_decimals(run.state[0], value, value) > full_decimals<decltype(run.time)>() - lost);
}

template <class Run>
void check_ending(const Run& run, furiko::outcome ending, const truth& time, double decimals) {
    INFO("ended at " << furiko::to_string(run.time, 40));
    CHECK(run.outcome == ending);
    CHECK(decimals_of(run.time, exact(time)) > decimals);
}

#define SURFACE(...)                                                                                         \
    []([[maybe_unused]] const expressions& x, [[maybe_unused]] const expression& t) -> expression {          \
        return __VA_ARGS__;                                                                                  \
    }
