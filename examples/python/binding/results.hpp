#pragma once

// From the library's results to Python's, whose fields have the same names.

#include "names.hpp"

namespace binding {

// clang-format off
#define FURIKO_FIELDS(X) \
    X(kind) X(name) X(title) X(settings) X(index) X(parameter) X(curve_parameter) X(position) X(time) X(state) \
    X(error) X(radius) X(radii) X(time_radius) X(direction) X(proved) X(digits) X(missed_at) X(lost_at) X(remark) \
    X(period) X(exponents) X(uncertainties) X(uncertainty) X(kaplan_yorke_dimension) X(local) X(history) \
    X(by_start) X(by_parameter) X(eigenvalues) X(eigenvalue_radius) X(multipliers) X(multiplier_radius) \
    X(unstable) X(is_stable) X(monodromy) X(residual) X(iterations) X(turns) X(is_far) X(has_least_period) \
    X(least) X(largest) X(lyapunov_coefficient) X(branch) X(is_settled) X(attractor) X(loops) X(basin) \
    X(points) X(cycles) X(curves) X(equilibria) X(orbits) X(are_distinct) X(crossings) X(members) X(failed) \
    X(spread) X(log10_spread) X(unsettled) X(without_maxima) X(is_driven) X(component) X(horizon) X(samples) \
    X(step_digits) X(rounding_digits) X(reference_bits) X(confirmed) X(events) X(solution) X(length) X(terms) \
    X(outcome) X(steps) X(path) X(kernel) X(bits) X(reason) X(is_stiff) X(cause) X(warnings) X(text) X(execution)
// clang-format on

template <class T>
nb::object to_python(const T& given);
template <class T>
nb::object to_python(const std::vector<T>& given);

/// A float, or else one of mpmath's numbers.
inline nb::object to_python(const core::real& x) {
    if (x.bits() == 53) return nb::float_(x.as<double>());
    std::vector<double> packed;
    packing(x.bits()).append(x, packed);
    return from_package("furiko._numbers", "unpacked")(array_of(std::move(packed)), x.bits());
}

inline nb::object to_python(const furiko::exact& x) {
    return from_package("furiko._numbers", "fraction")(to_string(x));
}

template <class T>
nb::object to_python(const furiko::eigenvalue<T>& z) {
    return from_package("furiko._numbers", "complex_number")(to_python(z.real), to_python(z.imag));
}

template <class T>
nb::object to_python(const std::optional<T>& given) {
    return given ? to_python(*given) : nb::none();
}

/// Numbers make an array, and so do lists of them. Results make a list that gathers their fields.
template <class T>
nb::object to_python(const std::vector<T>& given) {
    constexpr bool are_numbers = !std::is_aggregate_v<T> || std::same_as<T, furiko::eigenvalue<core::real>>;
    nb::list all;
    for (const T& each : given) all.append(to_python(each));
    if constexpr (std::same_as<T, std::string>) return all;
    return (are_numbers ? from_package("numpy", "array") : from_package("furiko._results", "Results"))(all);
}

template <class State>
nb::object to_python(const furiko::dense_solution<State>& solution) {
    return solution ? from_package("furiko._dense", "DenseSolution")(to_python(solution.steps()))
                    : nb::none();
}

template <class T>
nb::object to_python(const T& given) {
    if constexpr (std::is_arithmetic_v<T>) {
        return nb::cast(given);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
        return nb::bytes(given.data(), given.size()).attr("decode")("utf-8", "replace");
    } else if constexpr (requires { names_of(given); }) {
        return to_python(names_of(given).at(
            static_cast<std::size_t>(static_cast<std::ptrdiff_t>(given) - first_value<T>)));
    } else if constexpr (std::is_enum_v<T>) {
        return to_python(to_string(given));
    } else {
        nb::dict fields;
#define FURIKO_GIVE(field)                                                                                   \
    if constexpr (requires { given.field; }) fields[#field] = to_python(given.field);
        FURIKO_FIELDS(FURIKO_GIVE)
#undef FURIKO_GIVE
        // That of a whole result is a function.
        if constexpr (requires { given.position; } || std::same_as<T, core::sweep_point>)
            fields["value"] = to_python(given.value);
        return from_package("furiko._results", "Result")(fields);
    }
}

} // namespace binding
