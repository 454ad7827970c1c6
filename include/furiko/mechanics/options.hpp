#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <furiko/basics/model.hpp>
#include <furiko/detail/tape/recording.hpp>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace furiko {
namespace detail {

/// An array of Each * N numbers, or a vector if the number of coordinates N is left open.
template <class T, std::size_t N, std::size_t Each = 1>
using per_coordinate = std::conditional_t<N == std::dynamic_extent, std::vector<T>,
                                          std::array<T, N == std::dynamic_extent ? 0 : Each * N>>;

template <class Function, std::size_t N, class... Parameters>
concept takes_halves = std::invocable < Function&,
        const per_coordinate<expression, N>
&, const per_coordinate<expression, N>&, const expression&, const Parameters&... > ;

/// A generic function of the two halves of the state, the time and perhaps the parameters.
template <class Function, std::size_t N>
concept phase_function = takes_halves<Function, N> || takes_halves<Function, N, parameter_set<expression>>;

/// Holds a `phase_function` that returns a number or a list of them.
template <std::size_t N>
class formulas {
public:
    formulas() = default;

    template <phase_function<N> Function>
    formulas(Function function)
        : call_([function](const half& q, const half& v, const expression& t,
                           [[maybe_unused]] const parameter_set<expression>& parameters) mutable {
              if constexpr (takes_halves<Function, N>)
                  return as_list(function(q, v, t));
              else
                  return as_list(function(q, v, t, parameters));
          }) {}

    /// `point` is the state, then the time. Without a function, the result is a zero for each coordinate.
    expressions operator()(std::span<const expression> point,
                           const parameter_set<expression>& parameters) const {
        const std::size_t n = point.size() / 2;
        if (!call_) return expressions(n);
        return call_(copy_state<half>(point.first(n)), copy_state<half>(point.subspan(n, n)), point.back(),
                     parameters);
    }

private:
    using half = per_coordinate<expression, N>;

    template <class Values>
    static expressions as_list(const Values& values) {
        if constexpr (expression_operand<Values>)
            return expressions(1, expression(values));
        else
            return copy_state<expressions>(evaluated(values));
    }

    std::function<expressions(const half&, const half&, const expression&, const parameter_set<expression>&)>
        call_;
};

} // namespace detail

/// What `from_lagrangian` and `from_hamiltonian` take beside the function itself.
template <number T, std::size_t N>
struct mechanics_options {
    /// The number of coordinates, where N is left out.
    std::size_t coordinates = N;
    /// The functions get these as a fourth argument, and read them by index.
    parameter_set<T> parameters{};
    /// A generic lambda with the same arguments that returns a generalised force for each coordinate.
    detail::formulas<N> forces{};
};

namespace detail {

inline void require_recorded(const tape& function, const std::string& name) {
    require(function.failure.empty(), "the " + name + " cannot be recorded: " + function.failure);
}

/// The outputs are the forces, then the function. The inputs are the state, the time and the parameters.
template <class T, std::size_t N>
tape record_system(const formulas<N>& function, const mechanics_options<T, N>& options,
                   const std::string& name, std::size_t most_coordinates) {
    const std::size_t n = options.coordinates;
    require(n != std::dynamic_extent, "the number of coordinates is missing: give N or .coordinates");
    require(N == std::dynamic_extent || n == N, ".coordinates differs from N: give only one of them");
    require(n >= 1 && n <= most_coordinates, "a " + name + " may have from 1 to " +
                                                 std::to_string(most_coordinates) + " coordinates, not " +
                                                 std::to_string(n));
    const keeping_rounded keeping;
    tape system = record([&](recording& session) {
        const expressions point = session.inputs(2 * n + 1);
        parameter_set<expression> parameters(options.parameters);
        for (std::size_t i = 0; i < parameters.size(); ++i) parameters.stand_in(i, session.input());
        const expressions value = function(point, parameters);
        require(value.size() == 1, "the " + name + " must return one number");
        expressions outputs = options.forces(point, parameters);
        require_length(outputs.size(), n, "the list of forces");
        outputs.push_back(value[0]);
        return outputs;
    });
    require_recorded(system, name);
    return system;
}

} // namespace detail
} // namespace furiko
