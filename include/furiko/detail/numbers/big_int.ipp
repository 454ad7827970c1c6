#pragma once

#include <bit>
#include <furiko/detail/numbers/big_int.hpp>
#include <numeric>
#include <vector>

// The algorithms are those of Knuth, The Art of Computer Programming, sections 4.3 and 4.5.2.
namespace furiko::detail {
namespace magnitudes {

using word = big_int::word;
using double_word = big_int::double_word;
using words = std::span<const word>;
inline constexpr int word_bits = big_int::word_bits;

inline int compare(words a, words b) {
    if (a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
    for (std::size_t i = a.size(); i-- > 0;)
        if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    return 0;
}

/// out = a + b, where b is no longer than a, and out may be either. Returns the carry.
inline word add(word* out, words a, words b) {
    double_word carry = 0;
    for (std::size_t i = 0; i < a.size(); ++i, carry >>= word_bits)
        out[i] = static_cast<word>(carry += double_word{a[i]} + (i < b.size() ? b[i] : 0));
    return static_cast<word>(carry);
}

/// The same for a - b, which must not be negative.
inline void subtract(word* out, words a, words b) {
    word borrow = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double_word rest = double_word{a[i]} - (i < b.size() ? b[i] : 0) - borrow;
        out[i] = static_cast<word>(rest);
        borrow = static_cast<word>(rest >> word_bits) & 1U;
    }
}

/// out += a * factor. Returns the carry. GCC would keep a sum of double words in memory.
inline word add_multiple(word* out, words a, word factor) {
    word carry = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double_word product = double_word{a[i]} * factor;
        word low = static_cast<word>(product), high = static_cast<word>(product >> word_bits);
        high += __builtin_add_overflow(low, out[i], &low) ? 1U : 0U;
        carry = high + (__builtin_add_overflow(low, carry, &out[i]) ? 1U : 0U);
    }
    return carry;
}

/// Fills as many words as both have. From 40 words on, Karatsuba's three half products are quicker than four.
inline void multiply(word* out, words a, words b) {
    if (a.size() < b.size()) std::swap(a, b);
    const std::size_t half = (a.size() + 1) / 2, size = a.size() + b.size();
    if (b.size() < 40 || b.size() <= half) {
        std::fill_n(out, a.size(), 0);
        for (std::size_t j = 0; j < b.size(); ++j) out[a.size() + j] = add_multiple(out + j, a, b[j]);
        return;
    }
    multiply(out, a.first(half), b.first(half));
    multiply(out + 2 * half, a.subspan(half), b.subspan(half));
    std::vector<word> room(4 * (half + 1));
    const auto a_sum = std::span(room).first(half + 1), b_sum = std::span(room).subspan(half + 1, half + 1);
    const auto middle = std::span(room).last(2 * (half + 1));
    a_sum[half] = add(a_sum.data(), a.first(half), a.subspan(half));
    b_sum[half] = add(b_sum.data(), b.first(half), b.subspan(half));
    multiply(middle.data(), a_sum, b_sum);
    subtract(middle.data(), middle, {out, 2 * half});
    subtract(middle.data(), middle, {out + 2 * half, size - 2 * half});
    add(out + half, {out + half, size - half}, middle.first(std::min(middle.size(), size - half)));
}

/// One word of a quotient, by Algorithm D. `rest` has one word more than the divisor, whose top bit is set,
/// and becomes the remainder.
inline word quotient_word(word* rest, words divisor) {
    const std::size_t n = divisor.size();
    const double_word leading = double_word{rest[n]} << word_bits | rest[n - 1];
    double_word guess = leading / divisor[n - 1], left = leading - guess * divisor[n - 1];
    while (guess >> word_bits != 0 ||
           (left >> word_bits == 0 && guess * divisor[n - 2] > (left << word_bits | rest[n - 2]))) {
        --guess;
        left += divisor[n - 1];
    }
    const auto digit = static_cast<word>(guess);
    word borrow = 0;
    for (std::size_t i = 0; i < n; ++i) {
        const double_word part = double_word{digit} * divisor[i] + borrow;
        borrow = static_cast<word>(part >> word_bits) + (rest[i] < static_cast<word>(part) ? 1U : 0U);
        rest[i] -= static_cast<word>(part);
    }
    if (std::exchange(rest[n], 0) >= borrow) return digit;
    add(rest, {rest, n}, divisor); // the guess was still one too large
    return digit - 1;
}

} // namespace magnitudes

// Not by way of the assignment, whose test for itself makes GCC warn that a copy reads what is unset.
FURIKO_INLINE big_int::big_int(const big_int& other) { copy(other); }

FURIKO_INLINE big_int& big_int::operator=(const big_int& other) {
    if (this != &other) copy(other);
    return *this;
}

FURIKO_INLINE void big_int::copy(const big_int& other) {
    if (shape_.capacity == 0 && other.shape_.capacity == 0) { // neither is on the heap
        storage_ = other.storage_;
        shape_ = other.shape_;
        return;
    }
    shape_.size = 0;
    std::copy_n(other.data(), other.shape_.size, resize(other.shape_.size));
    shape_.is_negative = other.shape_.is_negative;
}

[[gnu::noinline]] FURIKO_INLINE void big_int::release() const { delete[] storage_.heap; }

[[gnu::noinline]] FURIKO_INLINE void big_int::reserve(std::size_t capacity) {
    word* larger = new word[capacity];
    std::copy_n(data(), shape_.size, larger);
    if (shape_.capacity != 0) release();
    storage_.heap = larger;
    shape_.capacity = capacity & 0x7fffffffU;
}

FURIKO_INLINE big_int::word* big_int::resize(std::size_t size) {
    if (size > std::max<std::size_t>(shape_.capacity, local_words))
        reserve(size + 1); // the next sum may carry
    shape_.size = static_cast<std::uint32_t>(size);
    return data();
}

FURIKO_INLINE big_int& big_int::trim(bool is_negative) {
    while (!is_zero() && words().back() == 0) --shape_.size;
    shape_.is_negative = is_negative && !is_zero();
    return *this;
}

FURIKO_INLINE big_int big_int::from_digits(std::span<const std::uint64_t> digits, int digit_bits) {
    big_int made;
    const std::size_t size = digits.size() * static_cast<std::size_t>(digit_bits) / word_bits + 1;
    word* out = made.resize(size);
    std::fill_n(out, size, 0);
    std::size_t place = 0;
    for (std::size_t i = digits.size(); i-- > 0; place += static_cast<std::size_t>(digit_bits)) {
        const std::uint64_t digit = digits[i] & ~std::uint64_t{0} >> (64 - digit_bits);
        out[place / word_bits] |= static_cast<word>(digit << place % word_bits);
        for (std::size_t done = word_bits - place % word_bits; std::cmp_less(done, digit_bits);
             done += word_bits)
            out[(place + done) / word_bits] = static_cast<word>(digit >> done);
    }
    made.trim(false);
    return made;
}

FURIKO_INLINE big_int& big_int::add(const big_int& other, bool is_other_negative) {
    const bool subtracts = (sign() < 0) != is_other_negative;
    const std::size_t own = shape_.size, others = other.shape_.size, size = std::max(own, others);
    const bool is_smaller = subtracts ? magnitudes::compare(words(), other.words()) < 0 : own < others;
    word* out = resize(size);
    magnitudes::words larger{out, own}, lesser{other.data(), others};
    if (is_smaller) std::swap(larger, lesser);
    if (subtracts)
        magnitudes::subtract(out, larger, lesser);
    else if (magnitudes::add(out, larger, lesser) != 0)
        resize(size + 1)[size] = 1;
    return trim(is_smaller ? is_other_negative : shape_.is_negative);
}

FURIKO_INLINE void big_int::shift_right(std::uint64_t places) {
    const std::size_t skipped = std::min<std::uint64_t>(places / word_bits, shape_.size);
    const std::size_t size = shape_.size - skipped;
    word* out = data();
    for (std::size_t i = 0; i < size; ++i) {
        const double_word above = i + 1 < size ? out[i + skipped + 1] : 0;
        out[i] = static_cast<word>((above << word_bits | out[i + skipped]) >> places % word_bits);
    }
    shape_.size = static_cast<std::uint32_t>(size);
    trim(shape_.is_negative);
}

FURIKO_INLINE big_int big_int::scaled(const big_int& x, std::int64_t places) {
    big_int made;
    if (places <= 0 || x.is_zero()) {
        made = x;
        if (places < 0) made.shift_right(static_cast<std::uint64_t>(-places));
        return made;
    }
    const auto zeros = static_cast<std::size_t>(places / word_bits);
    const auto size = static_cast<std::size_t>((bit_length(x) + places - 1) / word_bits + 1);
    word* out = std::fill_n(made.resize(size), zeros, 0);
    double_word carry = 0;
    for (const word each : x.words()) {
        *out++ = static_cast<word>(carry |= double_word{each} << places % word_bits);
        carry >>= word_bits;
    }
    if (carry != 0) *out = static_cast<word>(carry);
    made.shape_.is_negative = x.shape_.is_negative;
    return made;
}

FURIKO_INLINE big_int big_int::product(const big_int& a, const big_int& b) {
    if (b.shape_.size == 1 && b.data()[0] == 1 && !b.shape_.is_negative) return a; // as by most denominators
    big_int made;
    made.set_product(a, b, 0);
    return made;
}

FURIKO_INLINE void big_int::set_product(const big_int& a, const big_int& b, std::uint64_t places) {
    shape_.size = 0;
    magnitudes::multiply(resize(std::size_t{a.shape_.size} + b.shape_.size), a.words(), b.words());
    trim(a.shape_.is_negative != b.shape_.is_negative);
    if (places > 0) shift_right(places);
}

// Half a word at a time, so that the processor's own division does it.
FURIKO_INLINE void big_int::divide_by(std::uint32_t divisor) {
    std::uint64_t left = 0;
    for (word* each = data() + shape_.size; each-- != data();) {
        double_word quotient = 0;
        for (int place = word_bits - 32; place >= 0; place -= 32) {
            left = left << 32U | static_cast<std::uint32_t>(*each >> place);
            quotient = quotient << 32U | left / divisor;
            left %= divisor;
        }
        *each = static_cast<word>(quotient);
    }
    trim(shape_.is_negative);
}

FURIKO_INLINE std::pair<big_int, big_int> big_int::divided(const big_int& a, const big_int& divisor) {
    const std::size_t size = a.shape_.size, n = divisor.shape_.size;
    if (size < n) return {0, a};
    big_int quotient, rest;
    word* out = quotient.resize(size - n + 1);
    if (n == 1) {
        word left = 0;
        for (std::size_t i = size; i-- > 0;) {
            const double_word part = double_word{left} << word_bits | a.data()[i];
            out[i] = static_cast<word>(part / divisor.data()[0]);
            left = a.data()[i] - out[i] * divisor.data()[0];
        }
        rest = left;
    } else {
        const int places = std::countl_zero(divisor.words().back());
        const big_int normal = scaled(divisor, places);
        rest = scaled(a, places);
        if (rest.shape_.size == size) rest.resize(size + 1)[size] = 0;
        for (std::size_t i = size - n + 1; i-- > 0;)
            out[i] = magnitudes::quotient_word(rest.data() + i, normal.words());
        rest.shift_right(static_cast<std::uint64_t>(places));
    }
    quotient.trim(a.shape_.is_negative != divisor.shape_.is_negative);
    rest.trim(a.shape_.is_negative);
    return {std::move(quotient), std::move(rest)};
}

FURIKO_INLINE int big_int::compare(const big_int& a, const big_int& b) {
    if (a.sign() != b.sign()) return a.sign() < b.sign() ? -1 : 1;
    return a.sign() * magnitudes::compare(a.words(), b.words());
}

FURIKO_INLINE std::int64_t trailing_zeros(const big_int& x) {
    std::size_t i = 0;
    while (x.words()[i] == 0) ++i;
    return static_cast<std::int64_t>(i) * big_int::word_bits + std::countr_zero(x.words()[i]);
}

// Lehmer's method takes as many of Euclid's steps as the leading 62 bits decide, and only then touches the
// rest.
FURIKO_INLINE big_int gcd(big_int a, big_int b) {
    if (a.is_zero() || b.is_zero()) return abs(a + b);
    const std::int64_t twos = std::min(trailing_zeros(a), trailing_zeros(b));
    a = abs(shifted(a, -trailing_zeros(a)));
    b = abs(shifted(b, -trailing_zeros(b)));
    if (a < b) std::swap(a, b);
    while (bit_length(a) > 64 && !b.is_zero()) {
        auto x = static_cast<std::int64_t>(a.bits_from(bit_length(a) - 62));
        auto y = static_cast<std::int64_t>(b.bits_from(bit_length(a) - 62));
        std::int64_t p = 1, q = 0, r = 0, s = 1; // the steps so far turn (a, b) into (p a + q b, r a + s b)
        while (y + r != 0 && y + s != 0 && (x + p) / (y + r) == (x + q) / (y + s)) {
            const std::int64_t times = (x + p) / (y + r);
            p = std::exchange(r, p - times * r);
            q = std::exchange(s, q - times * s);
            x = std::exchange(y, x - times * y);
        }
        big_int next = q == 0 ? a % b : r * a + s * b;
        a = q == 0 ? b : p * a + q * b;
        b = std::move(next);
    }
    return shifted(b.is_zero() ? a : big_int(std::gcd(a.bits_from(0), b.bits_from(0))), twos);
}

} // namespace furiko::detail
