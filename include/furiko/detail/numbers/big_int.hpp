#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <concepts>
#include <cstdint>
#include <furiko/detail/numbers/linkage.hpp>
#include <span>
#include <utility>

namespace furiko::detail {

/// A whole number of any size, as a sign and the words of its magnitude. Boost has one too, but parsing it
/// takes longer than all the rest of a small program.
class big_int {
public:
#ifdef __SIZEOF_INT128__
    using word = std::uint64_t;
    __extension__ using double_word = unsigned __int128;
#else
    using word = std::uint32_t;
    using double_word = std::uint64_t;
#endif
    static constexpr int word_bits = 8 * sizeof(word);

    big_int() = default;
    big_int(const big_int& other);
    big_int(big_int&& other) noexcept : storage_(other.storage_), shape_(std::exchange(other.shape_, {})) {}
    big_int& operator=(const big_int& other);
    big_int& operator=(big_int&& other) noexcept {
        std::swap(storage_, other.storage_);
        std::swap(shape_, other.shape_);
        return *this;
    }
    ~big_int() {
        if (shape_.capacity != 0) release();
    }

    template <std::integral Integer>
    big_int(Integer value) {
        shape_.is_negative = std::cmp_less(+value, 0);
        const auto bits = static_cast<std::uint64_t>(value);
        for (double_word rest = shape_.is_negative ? 0 - bits : bits; rest != 0; rest >>= word_bits)
            storage_.local[shape_.size++] = static_cast<word>(rest);
    }

    /// From digits of up to 64 bits each, the most significant first.
    static big_int from_digits(std::span<const std::uint64_t> digits, int digit_bits);

    /// The value must fit.
    template <std::integral Integer>
    explicit operator Integer() const {
        return static_cast<Integer>(shape_.is_negative ? 0 - bits_from(0) : bits_from(0));
    }

    bool is_zero() const { return shape_.size == 0; }
    int sign() const { return shape_.is_negative ? -1 : is_zero() ? 0 : 1; }
    void negate() { shape_.is_negative = sign() > 0; }

    /// The least significant first, and none that is zero at the end.
    std::span<const word> words() const { return {data(), shape_.size}; }
    /// 64 bits of the magnitude from bit `first` on, which may lie before or after it.
    std::uint64_t bits_from(std::int64_t first) const {
        std::uint64_t bits = 0;
        for (std::int64_t i = std::max<std::int64_t>(first, 0) / word_bits;
             i < shape_.size && i * word_bits < first + 64; ++i) {
            const std::int64_t place = i * word_bits - first;
            bits |= place >= 0 ? std::uint64_t{data()[i]} << place : std::uint64_t{data()[i]} >> -place;
        }
        return bits;
    }

    big_int& operator+=(const big_int& other) { return add(other, other.shape_.is_negative); }
    big_int& operator-=(const big_int& other) { return add(other, !other.shape_.is_negative); }
    big_int& operator*=(const big_int& other) { return *this = *this * other; }
    big_int& operator/=(const big_int& other) { return *this = *this / other; }
    // These keep their memory, for loops that would spend most of their time getting more.

    /// Becomes a b / 2^places, with the magnitude rounded down. Neither factor may be this number.
    void set_product(const big_int& a, const big_int& b, std::uint64_t places);
    /// Rounds the magnitude down.
    void divide_by(std::uint32_t divisor);
    /// Likewise.
    void shift_right(std::uint64_t places);

    /// The magnitude times 2^places, rounded down, with the same sign.
    static big_int scaled(const big_int& x, std::int64_t places);
    static big_int product(const big_int& a, const big_int& b);
    /// The quotient, rounded towards zero, and the remainder. The divisor must not be zero.
    static std::pair<big_int, big_int> divided(const big_int& a, const big_int& divisor);
    /// -1, 0 or 1.
    static int compare(const big_int& a, const big_int& b);

    friend big_int operator-(big_int x) { return x.negate(), x; }
    friend big_int abs(big_int x) { return x.shape_.is_negative = false, x; }
    friend big_int operator+(big_int a, const big_int& b) { return a += b, a; }
    friend big_int operator-(big_int a, const big_int& b) { return a -= b, a; }
    friend big_int operator*(const big_int& a, const big_int& b) { return product(a, b); }
    friend big_int operator/(const big_int& a, const big_int& b) { return divided(a, b).first; }
    friend big_int operator%(const big_int& a, const big_int& b) { return divided(a, b).second; }
    friend bool operator==(const big_int& a, const big_int& b) { return compare(a, b) == 0; }
    friend std::strong_ordering operator<=>(const big_int& a, const big_int& b) {
        return compare(a, b) <=> 0;
    }

private:
    static constexpr std::uint32_t local_words = 3;

    union storage {
        word local[local_words]; // NOLINT(modernize-avoid-c-arrays): indexing it makes it the active member
        word* heap;
    };
    struct shape {
        std::uint32_t size = 0;
        std::uint32_t capacity : 31 = 0; ///< on the heap
        bool is_negative : 1 = false;
    };

    const word* data() const { return shape_.capacity != 0 ? storage_.heap : storage_.local; }
    word* data() { return shape_.capacity != 0 ? storage_.heap : storage_.local; }
    void copy(const big_int& other);
    void release() const;
    void reserve(std::size_t capacity);
    /// Keeps the words that it has, and leaves further ones unset.
    word* resize(std::size_t size);
    big_int& trim(bool is_negative);
    big_int& add(const big_int& other, bool is_other_negative);

    storage storage_{};
    shape shape_;
};

inline big_int shifted(const big_int& x, std::int64_t places) { return big_int::scaled(x, places); }

/// Of the magnitude.
inline std::int64_t bit_length(const big_int& x) {
    return x.is_zero() ? 0 : std::ssize(x.words()) * big_int::word_bits - std::countl_zero(x.words().back());
}

/// x must not be zero.
std::int64_t trailing_zeros(const big_int& x);

/// The greatest common divisor of the magnitudes.
big_int gcd(big_int a, big_int b);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/big_int.ipp>
#endif
