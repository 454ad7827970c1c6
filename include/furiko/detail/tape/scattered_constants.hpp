#pragma once

#include <furiko/detail/tape/tape.hpp>

// Two roots or two branches that are meant to meet do so only to within the rounding of a model's doubles.
namespace furiko::detail {

/// From 1/2 to 1 in size, and with no pattern that the terms of a model are likely to share.
inline exact scattered(std::size_t number, std::size_t variant) {
    node_rank mixed;
    mixed.mix(number);
    mixed.mix(variant);
    const exact size = exact(1024 + mixed.hash % 1024) / 2048;
    return mixed.hash >> 63U == 0 ? size : -size;
}

/// The tape with each constant that has been rounded in binary moved by some hundred of its last places. Such
/// a constant is a long fraction, but no decimal one.
inline tape with_rounded_constants_moved(tape function, std::size_t variant) {
    const auto odd_length = [](const big_int& x) { return bit_length(x) - trailing_zeros(x); };
    for (std::size_t i = 0; i < function.constants.size(); ++i) {
        exact& value = function.constants[i];
        const big_int& denominator = fraction::denominator(value);
        if (denominator == 1 || denominator % 625 == 0) continue;
        const std::int64_t length =
            std::max(odd_length(abs(fraction::numerator(value))), odd_length(denominator));
        if (length >= 20)
            value +=
                value * scattered(i, variant) / (std::int64_t{1} << (std::min<std::int64_t>(length, 53) - 8));
    }
    return function;
}

} // namespace furiko::detail
