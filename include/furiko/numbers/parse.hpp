#pragma once

#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/numbers/exact.hpp>
#include <string_view>

namespace furiko {
namespace detail {

exact parse_exact(std::string_view text);
/// It may have apostrophes between its digits.
exact parse_literal(const char* text);

} // namespace detail

/// Reads a decimal or a fraction, the same in every locale, and rounds it once. Throws std::invalid_argument.
template <class T = exact>
    requires(scalar<T> || std::same_as<T, exact>)
T parse(std::string_view text) {
    exact value = detail::parse_exact(text);
    if constexpr (scalar<T>) {
        T nearest = detail::rounded_to<T>(value);
        if (!isfinite(detail::widen(nearest)) || (nearest == 0) != (value == 0))
            throw std::invalid_argument(detail::in_quotes(text) + " is outside the range of the scalar type");
        return nearest;
    } else {
        return value;
    }
}

inline namespace literals {

/// 1.6_exact is 16/10, at whatever precision it is used.
template <char... Characters>
const exact& operator""_exact() {
    static_assert(((Characters != 'x' && Characters != 'X' && Characters != 'b' && Characters != 'B') && ...),
                  "an exact literal is written in decimal");
    static constexpr std::array text{Characters..., '\0'};
    static const exact value = detail::parse_literal(text.data());
    return value;
}

} // namespace literals
} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/parse.ipp>
#endif
