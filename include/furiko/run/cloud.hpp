#pragma once

#include <furiko/detail/numbers/deviates.hpp>
#include <furiko/run/starts.hpp>
#include <vector>

namespace furiko {

enum class cloud_shape {
    gaussian, ///< the radius is the standard deviation
    uniform,  ///< the radius is half the side of a box
};

template <scalar T>
struct cloud_options {
    std::int64_t count = 0;
    /// One for all components, or one for each.
    std::vector<exact_for<T>> radius{};
    cloud_shape shape = cloud_shape::gaussian;
    std::uint64_t seed = 0;
};

/// Random starts around a centre. Member i depends only on the seed and on i, and is the same on every
/// machine and in every scalar.
template <start_state Start>
std::vector<exact_state<detail::state_t<Start>>>
cloud_ensemble(const Start& centre, const cloud_options<detail::scalar_t<Start>>& options) {
    using namespace detail;
    const default_float_mode mode;
    const core::start meant = in_core(centre);
    const std::vector<exact> middle = meant.exact_values();
    const start_balls errors = meant.errors();
    const std::size_t n = middle.size();
    check_ensemble_size(options.count, n);
    require(options.radius.size() == 1 || options.radius.size() == n,
            "give one radius, or one for each of the " + std::to_string(n) + " components");
    for (std::size_t k = 0; k < n; ++k) {
        const exact& radius = options.radius[k % options.radius.size()];
        require(radius >= 0, "a radius must not be negative");
    }

    std::vector<exact_state<state_t<Start>>> starts;
    starts.reserve(static_cast<std::size_t>(options.count));
    for (std::int64_t i = 0; i < options.count; ++i) {
        deviates random(options.seed, static_cast<std::uint64_t>(i));
        std::vector<exact> values = middle;
        for (std::size_t k = 0; k < n; ++k)
            values[k] += options.radius[k % options.radius.size()] *
                         exact(options.shape == cloud_shape::gaussian ? random.gaussian() : random.uniform());
        starts.emplace_back(std::move(values), errors);
    }
    return starts;
}

} // namespace furiko
