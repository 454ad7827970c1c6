#pragma once

#include <furiko/numbers/scalar.hpp>
#include <stdexcept>

namespace furiko::detail {

/// GMP reports a division by zero, or a result that is no real number, by an exception.
template <scalar T, class Work>
bool stays_finite(const Work& work) {
    if constexpr (scalar_traits<T>::has_nan) {
        work();
    } else {
        try {
            work();
        } catch (const std::overflow_error&) {
            return false;
        } catch (const std::domain_error&) {
            return false;
        }
    }
    return true;
}

} // namespace furiko::detail
