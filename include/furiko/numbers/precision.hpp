#pragma once

#include <furiko/detail/numbers/errors.hpp>
#include <string>
#include <utility>

namespace furiko {

/// The highest precision that can be chosen at run time, and the highest that the engine runs at.
inline constexpr int max_bits = 65536;

namespace detail {

inline int& working_bits() {
    thread_local int bits = 512;
    return bits;
}

/// Sets this thread's working precision for a while. Unchecked, since guard bits may pass max_bits.
class bits_scope {
public:
    explicit bits_scope(int bits) : previous_(std::exchange(working_bits(), bits)) {}
    bits_scope(const bits_scope&) = delete;
    bits_scope& operator=(const bits_scope&) = delete;
    ~bits_scope() { working_bits() = previous_; }

private:
    int previous_;
};

inline int checked_bits(int bits) {
    constexpr int fewest = 16;
    require(bits >= fewest && bits <= max_bits, "the precision must be from " + std::to_string(fewest) +
                                                    " to " + std::to_string(max_bits) + " bits, not " +
                                                    std::to_string(bits));
    return bits;
}

} // namespace detail

/// While it lives, `any_bits` arithmetic on this thread rounds to the given number of bits (otherwise 512).
/// The threads of an ensemble inherit the precision.
class precision_scope {
public:
    [[nodiscard]] explicit precision_scope(int bits) : scope_(detail::checked_bits(bits)) {}

private:
    detail::bits_scope scope_;
};

} // namespace furiko
