#pragma once

#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <iterator>

namespace furiko::detail {

FURIKO_INLINE void snapshot_writer::write(const any_bits& x) {
    if (isnan(x) || x == 0) {
        text += isnan(x) ? "nan " : "0p0 ";
        return;
    }
    const std::int64_t zeros = trailing_zeros(wide::magnitude(x));
    if (x < 0) text += '-';
    for (std::int64_t left = (bit_length(wide::magnitude(x)) - zeros + 3) / 4; left-- > 0;)
        text += "0123456789abcdef"[wide::magnitude(x).bits_from(zeros + 4 * left) % 16];
    text += 'p';
    write(wide::exponent(x) + zeros);
}

FURIKO_INLINE void snapshot_reader::read(any_bits& x) {
    std::string_view text = word();
    x = wide::nan();
    if (text == "nan") return;
    const bool negative = text.starts_with('-');
    if (negative) text.remove_prefix(1);
    const std::size_t mark = text.find('p');
    // A time is the exact sum of a start and a distance, which may lie at opposite ends of the range.
    expect(mark != 0 && mark <= range_exponent && text.find_first_not_of("0123456789abcdef") == mark);
    std::vector<std::uint64_t> digits;
    for (const char digit : text.substr(0, mark))
        digits.push_back(static_cast<std::uint64_t>(digit <= '9' ? digit - '0' : digit - 'a' + 10));
    x = wide::make(negative, big_int::from_digits(digits, 4), integer<std::int32_t>(text.substr(mark + 1)));
}

} // namespace furiko::detail
