#include "common.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/mpfr.hpp>

namespace bench {
namespace {

/// Calls RK4's step in a loop. `integrate` adds next to nothing to it in these scalars, but compile time.
template <class T>
reply steps_in(const request& asked) {
    const furiko::rk4 method{furiko::parse(asked["dt"])};
    const T dt = method.dt.as<T>();
    const T until = (furiko::parse(asked["until"]) - method.dt / 2).as<T>();
    return with_model<T>(asked, [&]<class State>(const auto& model, const furiko::exact_state<State>& start) {
        State x = start;
        const stopwatch watch;
        for (T t = 0; t < until; t += dt) x = decltype(method)::step(model, x, t, dt);
        reply answer = watch.read();
        answer["state"] = state_text(x);
        return answer;
    });
}

template <class Backend>
reply at_run_time_precision(const request& asked) {
    using real = boost::multiprecision::number<Backend, boost::multiprecision::et_off>;
    real::default_precision(static_cast<unsigned>(furiko::detail::decimal_digits(asked.integer("bits"))));
    return steps_in<real>(asked);
}

} // namespace

reply in_boost(const request& asked) {
    if (asked["job"] == "gmp") return at_run_time_precision<boost::multiprecision::gmp_float<0>>(asked);
    if (asked["job"] == "mpfr")
        return at_run_time_precision<boost::multiprecision::mpfr_float_backend<0>>(asked);
    switch (asked.integer("bits")) {
    case 24: return steps_in<furiko::bin_bits<24>>(asked);
    case 128: return steps_in<furiko::bin_bits<128>>(asked);
    case 512: return steps_in<furiko::bin_bits<512>>(asked);
    case 4096: return steps_in<furiko::bin_bits<4096>>(asked);
    default: asked.refuse("bits");
    }
}

} // namespace bench
