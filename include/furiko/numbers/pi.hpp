#pragma once

#include <furiko/detail/numbers/constants.hpp>
#include <furiko/numbers/scalar.hpp>

namespace furiko {

/// To the precision of T. In a recorded model it has that of the run, which std::numbers::pi cannot.
template <number T>
T pi() {
    if constexpr (detail::is_expression<T>) {
        return acos(T(-1));
    } else {
        const detail::bits_scope scope(detail::scalar_traits<T>::stored_bits());
        return detail::narrow<T>(detail::wide_pi());
    }
}

} // namespace furiko
