// Arithmetic on a double in each lane. An instruction set provides `lanes` (the type that holds them),
// `lane_bits`, `fused` and `unfused`.

struct pack {
    lanes value;

    pack() = default;
    FURIKO_ALWAYS_INLINE pack(double x) : value(x - lanes{}) {}
    FURIKO_ALWAYS_INLINE pack(std::in_place_t /*unused*/, lanes x) : value(x) {}
};

inline constexpr std::size_t lane_count = sizeof(pack) / sizeof(double);

/// True or false in each lane.
using lane_flags = decltype(lanes{} < lanes{});

FURIKO_ALWAYS_INLINE pack packed(lanes x) { return {std::in_place, x}; }
FURIKO_ALWAYS_INLINE pack operator+(pack a, pack b) { return packed(a.value + b.value); }
FURIKO_ALWAYS_INLINE pack operator-(pack a, pack b) { return packed(a.value - b.value); }
FURIKO_ALWAYS_INLINE pack operator-(pack a) { return packed(-a.value); }
/// A compiler must not fuse it with a sum, or the instruction sets would differ in their last bits.
FURIKO_ALWAYS_INLINE pack operator*(pack a, pack b) { return packed(unfused(a.value * b.value)); }
FURIKO_ALWAYS_INLINE pack operator/(pack a, pack b) { return packed(a.value / b.value); }
FURIKO_ALWAYS_INLINE pack& operator+=(pack& a, pack b) { return a = a + b; }
/// a * b + c, rounded once.
FURIKO_ALWAYS_INLINE pack multiply_add(pack a, pack b, pack c) {
    return packed(fused(a.value, b.value, c.value));
}
FURIKO_ALWAYS_INLINE lane_flags operator<(pack a, pack b) { return a.value < b.value; }
FURIKO_ALWAYS_INLINE lane_flags operator<=(pack a, pack b) { return a.value <= b.value; }
FURIKO_ALWAYS_INLINE lane_flags is_zero(pack a) { return a.value == lanes{}; }

FURIKO_ALWAYS_INLINE pack where(lane_flags holds, pack then, pack otherwise) {
    return packed(holds ? then.value : otherwise.value);
}
/// These two return a if either is NaN.
FURIKO_ALWAYS_INLINE pack max(pack a, pack b) { return where(a < b, b, a); }
FURIKO_ALWAYS_INLINE pack min(pack a, pack b) { return where(b < a, b, a); }

FURIKO_ALWAYS_INLINE lane_bits bits_of(pack a) { return __builtin_bit_cast(lane_bits, a.value); }
FURIKO_ALWAYS_INLINE pack with_bits(lane_bits bits) { return packed(__builtin_bit_cast(lanes, bits)); }
FURIKO_ALWAYS_INLINE pack abs(pack a) { return packed(magnitude(a.value)); }

/// log2 x to within 0.09, for x >= 0. The bits of a double are its logarithm, with a linear piece for each
/// binade.
FURIKO_ALWAYS_INLINE pack about_log2(pack x) {
    constexpr double bias = 0x1p32; // its last bit is worth 2^-20
    return with_bits(bits_of(x) >> 32U | std::bit_cast<std::uint64_t>(bias)) - (bias + 1023);
}

FURIKO_ALWAYS_INLINE pack power(pack x, int exponent) {
    pack product = exponent % 2 == 0 ? pack(1) : x;
    while ((exponent /= 2) > 0) {
        x = x * x;
        if (exponent % 2 != 0) product = product * x;
    }
    return product;
}

/// At least e^x for x >= 0, and close to it below 4. It is infinite from 64 on.
FURIKO_ALWAYS_INLINE pack exp_bound(pack x) { return power(1 / max(1 - x * (1.0 / 64), 0), 64); }

FURIKO_ALWAYS_INLINE pack* row_at(double* first_lane) { return reinterpret_cast<pack*>(first_lane); }
