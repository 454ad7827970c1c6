#pragma once

#include <cmath>
#include <furiko/numbers/scalar.hpp>
#include <utility>

namespace furiko {

/// The sine and the cosine, for about the price of one. Unlike those of Boost 1.74, they keep every digit at
/// large angles.
template <number T>
std::pair<T, T> sin_cos(const T& angle) {
    if constexpr (detail::hardware_float<T> || detail::is_expression<T>) {
        using std::cos, std::sin;
        return {sin(angle), cos(angle)};
    } else if constexpr (requires { detail::scalar_traits<T>::sin_cos(angle); }) {
        return detail::scalar_traits<T>::sin_cos(angle);
    } else {
        const detail::bits_scope scope(detail::scalar_traits<T>::stored_bits());
        const auto [sine, cosine] = detail::wide_sin_cos(detail::widen(angle));
        return {detail::narrow<T>(sine), detail::narrow<T>(cosine)};
    }
}

} // namespace furiko
