#pragma once

#include <boost/preprocessor/variadic/size.hpp>
#include <functional>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/ensemble.hpp>
#include <furiko/system/ode_system.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/distance.hpp"

using namespace furiko::literals;
using furiko::any_bits;
using furiko::exact;
using furiko::expression;
using expressions = std::vector<expression>;

using furiko::ode_system;

inline ode_system system_of(std::size_t size,
                            const std::function<expressions(const expressions&, const expression&)>& rates) {
    return {rates, std::vector<double>(size)};
}

#define SYSTEM(...)                                                                                          \
    system_of(BOOST_PP_VARIADIC_SIZE(__VA_ARGS__),                                                           \
              []([[maybe_unused]] const expressions& x, [[maybe_unused]] const expression& t) {              \
                  return expressions{__VA_ARGS__};                                                           \
              })

/// The decimals that a short run of a well-behaved problem should get right.
template <class T>
double full_decimals() {
    return 0.30103 * furiko::bits_of<T>() - 2;
}

template <class T>
auto solve(const ode_system& system, const std::vector<exact>& start,
           const furiko::run_options<std::vector<T>>& options) {
    return integrate(system, furiko::taylor{}, furiko::exact_state<std::vector<T>>(start), options);
}
