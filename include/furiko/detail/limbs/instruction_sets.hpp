#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <furiko/detail/limbs/kernel.hpp>
#include <furiko/detail/limbs/targets.hpp>
#include <furiko/detail/numbers/fused.hpp>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// The kernels' one source, compiled for each instruction set in a namespace of that name.

// On Windows, GCC keeps wide vectors on a stack that is not aligned for them (its bug 54412). So its
// assembler is told to take the moves that need no alignment, which are as quick.
#if defined(__MINGW32__) && defined(__x86_64__) && !defined(__clang__)
#define FURIKO_UNALIGNED(aligned, other) asm(".macro " #aligned " to:vararg\n" #other " \\to\n.endm")
FURIKO_UNALIGNED(vmovapd, vmovupd);
FURIKO_UNALIGNED(vmovaps, vmovups);
FURIKO_UNALIGNED(vmovdqa, vmovdqu);
FURIKO_UNALIGNED(vmovdqa32, vmovdqu32);
FURIKO_UNALIGNED(vmovdqa64, vmovdqu64);
#undef FURIKO_UNALIGNED
#endif

// Clang's -fassociative-math defines no macro that could refuse it.
#if defined(__clang__) && defined(__x86_64__)
#pragma float_control(precise, on, push)
#endif

namespace furiko::detail::limbs {

/// 1/n!, with the sign that it has in the series of sin or cos.
inline constexpr auto signed_inverse_factorials = [] {
    std::array<double, 18> table{1};
    double factorial = 1;
    for (std::size_t n = 1; n < table.size(); ++n)
        table[n] = (n / 2 % 2 == 0 ? 1 : -1) / (factorial *= static_cast<double>(n));
    return table;
}();

[[gnu::noinline]] inline void large_sin_cos(double& sine, double& cosine, double angle) {
    const bits_scope scope(53);
    const auto both = wide_sin_cos(angle);
    sine = static_cast<double>(both.first);
    cosine = static_cast<double>(both.second);
}

namespace one_lane {
inline constexpr const char* name = "scalar";
inline constexpr std::size_t width = 1;
inline constexpr int unrolled_digits = 0;
using vec [[gnu::vector_size(8)]] = double;
using ivec [[gnu::vector_size(8)]] = std::uint64_t;
FURIKO_ALWAYS_INLINE vec fused(vec a, vec b, vec c) { return vec{fused_multiply_add(a[0], b[0], c[0])}; }
/// c - a * b
FURIKO_ALWAYS_INLINE vec fused_minus(vec a, vec b, vec c) { return fused(-a, b, c); }
/// Hidden from GCC 12, which concludes from a branch on `a & b` that these masks are 1, though they are -1.
FURIKO_ALWAYS_INLINE bool any(decltype(vec{} < vec{}) mask) {
    auto only = static_cast<int>(mask[0]);
    asm("" : "+r"(only));
    return only != 0;
}
FURIKO_ALWAYS_INLINE std::uint64_t lane_sum(ivec x) { return x[0]; }
/// The lowest 48 bits, under the others of `low_bias`.
FURIKO_ALWAYS_INLINE ivec with_low_bias(ivec x) { return (x & (radix - 1)) | low_bias_bits; }
/// Elements i and i + 1 of each lane's array.
FURIKO_ALWAYS_INLINE void gather_pairs(vec& first, vec& second, const double* const* from, int i) {
    first = vec{from[0][i]};
    second = vec{from[0][i + 1]};
}
template <class Vector>
FURIKO_ALWAYS_INLINE Vector in_order(Vector x) {
    return x;
}
FURIKO_ALWAYS_INLINE void clear_wide_registers() {}
#include <furiko/detail/limbs/kernel.inc>
} // namespace one_lane

#if defined(__x86_64__)

FURIKO_BEGIN_AVX2
namespace avx2 {
inline constexpr const char* name = "avx2";
inline constexpr std::size_t width = 4;
inline constexpr int unrolled_digits = 12;
using vec [[gnu::vector_size(32)]] = double;
using ivec [[gnu::vector_size(32)]] = std::uint64_t;
FURIKO_ALWAYS_INLINE vec fused(vec a, vec b, vec c) { return _mm256_fmadd_pd(a, b, c); }
FURIKO_ALWAYS_INLINE vec fused_minus(vec a, vec b, vec c) { return _mm256_fnmadd_pd(a, b, c); }
FURIKO_ALWAYS_INLINE bool any(decltype(vec{} < vec{}) mask) {
    return _mm256_movemask_pd(reinterpret_cast<vec>(mask)) != 0;
}
FURIKO_ALWAYS_INLINE std::uint64_t lane_sum(ivec x) {
    const auto whole = reinterpret_cast<__m256i>(x);
    const __m128i two = _mm_add_epi64(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    return static_cast<std::uint64_t>(_mm_cvtsi128_si64(_mm_add_epi64(two, _mm_unpackhi_epi64(two, two))));
}
FURIKO_ALWAYS_INLINE void gather_pairs(vec& first, vec& second, const double* const* from, int i) {
    const vec even = _mm256_loadu2_m128d(from[2] + i, from[0] + i);
    const vec odd = _mm256_loadu2_m128d(from[3] + i, from[1] + i);
    first = _mm256_unpacklo_pd(even, odd);
    second = _mm256_unpackhi_pd(even, odd);
}
FURIKO_ALWAYS_INLINE ivec with_low_bias(ivec x) {
    const __m256i bias = _mm256_castpd_si256(_mm256_set1_pd(low_bias));
    return reinterpret_cast<ivec>(_mm256_blend_epi16(reinterpret_cast<__m256i>(x), bias, 0x88));
}
/// GCC would put off a chain of sums until its end, and run out of registers.
template <class Vector>
FURIKO_ALWAYS_INLINE Vector in_order(Vector x) {
    asm volatile("" : "+x"(x));
    return x;
}
FURIKO_ALWAYS_INLINE void clear_wide_registers() { _mm256_zeroupper(); }
#include <furiko/detail/limbs/kernel.inc> // NOLINT(readability-duplicate-include)
} // namespace avx2
FURIKO_END_TARGET

FURIKO_BEGIN_AVX512
namespace avx512 {
inline constexpr const char* name = "avx512";
inline constexpr std::size_t width = 8;
inline constexpr int unrolled_digits = 12;
using vec [[gnu::vector_size(64)]] = double;
using ivec [[gnu::vector_size(64)]] = std::uint64_t;
FURIKO_ALWAYS_INLINE vec fused(vec a, vec b, vec c) { return _mm512_fmadd_pd(a, b, c); }
FURIKO_ALWAYS_INLINE vec fused_minus(vec a, vec b, vec c) { return _mm512_fnmadd_pd(a, b, c); }
FURIKO_ALWAYS_INLINE bool any(decltype(vec{} < vec{}) mask) {
    return _mm512_movepi64_mask(reinterpret_cast<__m512i>(mask)) != 0;
}
FURIKO_ALWAYS_INLINE std::uint64_t lane_sum(ivec x) {
    avx2::ivec halves[2];
    std::memcpy(halves, &x, sizeof x);
    return avx2::lane_sum(halves[0] + halves[1]);
}
FURIKO_ALWAYS_INLINE ivec with_low_bias(ivec x) {
    constexpr int a_and_b_or_c = 0xea;
    return reinterpret_cast<ivec>(
        _mm512_ternarylogic_epi64(reinterpret_cast<__m512i>(x), _mm512_set1_epi64(radix - 1),
                                  _mm512_castpd_si512(_mm512_set1_pd(low_bias)), a_and_b_or_c));
}
FURIKO_ALWAYS_INLINE void gather_pairs(vec& first, vec& second, const double* const* from, int i) {
    vec halves[2] = {};
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < width; ++lane)
        halves[lane % 2] = _mm512_mask_broadcast_f64x2(
            halves[lane % 2], static_cast<__mmask8>(3U << (lane & 6U)), _mm_loadu_pd(from[lane] + i));
    first = _mm512_maskz_unpacklo_pd(0xff, halves[0], halves[1]);
    second = _mm512_maskz_unpackhi_pd(0xff, halves[0], halves[1]);
}
template <class Vector>
FURIKO_ALWAYS_INLINE Vector in_order(Vector x) {
    asm volatile("" : "+v"(x));
    return x;
}
FURIKO_ALWAYS_INLINE void clear_wide_registers() { _mm256_zeroupper(); }
#include <furiko/detail/limbs/kernel.inc> // NOLINT(readability-duplicate-include)
} // namespace avx512
FURIKO_END_TARGET

#elif defined(__aarch64__)

namespace neon {
inline constexpr const char* name = "neon";
inline constexpr std::size_t width = 2;
inline constexpr int unrolled_digits = 12;
using vec [[gnu::vector_size(16)]] = double;
using ivec [[gnu::vector_size(16)]] = std::uint64_t;
FURIKO_ALWAYS_INLINE vec fused(vec a, vec b, vec c) { return vfmaq_f64(c, a, b); }
FURIKO_ALWAYS_INLINE vec fused_minus(vec a, vec b, vec c) { return vfmsq_f64(c, a, b); }
FURIKO_ALWAYS_INLINE bool any(decltype(vec{} < vec{}) mask) {
    return vmaxvq_u32(reinterpret_cast<uint32x4_t>(mask)) != 0;
}
FURIKO_ALWAYS_INLINE std::uint64_t lane_sum(ivec x) { return x[0] + x[1]; }
FURIKO_ALWAYS_INLINE ivec with_low_bias(ivec x) { return (x & (radix - 1)) | low_bias_bits; }
FURIKO_ALWAYS_INLINE void gather_pairs(vec& first, vec& second, const double* const* from, int i) {
    first = vec{from[0][i], from[1][i]};
    second = vec{from[0][i + 1], from[1][i + 1]};
}
template <class Vector>
FURIKO_ALWAYS_INLINE Vector in_order(Vector x) {
    asm volatile("" : "+w"(x));
    return x;
}
FURIKO_ALWAYS_INLINE void clear_wide_registers() {}
#include <furiko/detail/limbs/kernel.inc> // NOLINT(readability-duplicate-include)
} // namespace neon

#endif

} // namespace furiko::detail::limbs

#if defined(__clang__) && defined(__x86_64__)
#pragma float_control(pop)
#endif
