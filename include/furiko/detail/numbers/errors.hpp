#pragma once

#include <cfloat>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||               \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "furiko needs IEEE arithmetic, which -ffast-math and -Ofast give up: add -fno-fast-math"
#endif
static_assert(FLT_EVAL_METHOD == 0, "furiko needs doubles without excess precision: add -mfpmath=sse -msse2");

namespace furiko::detail {

[[noreturn, gnu::cold]] inline void refuse(std::string_view complaint) {
    throw std::invalid_argument(std::string(complaint));
}

/// A wrong argument throws before any work is done.
inline void require(bool holds, std::string_view complaint) {
    if (!holds) refuse(complaint);
}

/// Users' text for a message: on one line, and cut short if it is long.
inline std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::string shown(text.substr(0, longest));
    for (char& letter : shown)
        if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
    return '"' + shown + (text.size() > longest ? "...\"" : "\"");
}

} // namespace furiko::detail
