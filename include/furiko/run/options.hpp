#pragma once

#include <functional>
#include <furiko/basics/outcome.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/sin_cos.hpp>
#include <furiko/run/checkpoint.hpp>
#include <furiko/run/cluster.hpp>
#include <furiko/run/events.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko {

/// A named parameter of the model, with a value for each member of an ensemble.
template <class T>
struct member_parameter {
    std::string name;
    std::vector<exact_for<T>> values;

    static void for_fields(auto& x, auto use) { use(x.name, x.values); }
};

/// The options of `integrate` and `integrate_ensemble`. Only `until` is required.
template <class State>
struct run_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    std::optional<time_type> until{};
    /// The time between samples. Without it a single run's observers see every step, and an ensemble is
    /// sampled about 100 times.
    std::optional<time_type> every{};
    furiko::path path = furiko::path::automatic;
    /// The engine's precision. 0 is that of the scalar, in which the results are given either way.
    int bits = 0;
    /// For an ensemble, or for Taylor's method at thousands of bits. 0 is every core that the process may
    /// use.
    int threads = 0;
    std::vector<event<State>> events{};
    /// Keeps every adaptive step, for the result's `solution`.
    bool keep_solution = false;
    /// Gets the fraction that is done, a few times a second.
    std::function<void(double)> progress{};
    /// Asked as often; the run ends when it returns true.
    std::function<bool()> cancelled{};
    std::optional<furiko::checkpoint> checkpoint{};
    /// For an ensemble.
    furiko::cluster cluster{};
    /// The parameters in which the members differ.
    std::vector<member_parameter<detail::value_t<State>>> parameters{};
    /// In place of `every`, the times of the samples in the order of the run. The last is the default end.
    std::vector<time_type> times{};
    /// A trajectory that needs more steps than this ends with the outcome `step_limit`.
    std::optional<std::uint64_t> max_steps{};

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.every, x.path, x.bits, x.threads, x.events, x.keep_solution, x.progress,
            x.cancelled, x.checkpoint, x.cluster, x.parameters, x.times, x.max_steps);
    }
};

namespace core {
using run_options = furiko::run_options<state>;
} // namespace core

} // namespace furiko
