#pragma once

#include <furiko/detail/bounds/function_bounds.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/limbs/instruction_sets.hpp>
#include <furiko/detail/methods/taylor/doubles/work.hpp>
#include <numbers>

#if defined(__clang__) && defined(__x86_64__)
#pragma float_control(precise, on, push)
#endif

// A Taylor step in doubles, compiled from one source for each instruction set.
namespace furiko::detail::double_kernels {

#if defined(__x86_64__)
FURIKO_BEGIN_AVX2
#endif
namespace one_lane {
namespace set = limbs::one_lane;
using lanes = double;
using lane_bits = std::uint64_t;
FURIKO_ALWAYS_INLINE lanes fused(lanes a, lanes b, lanes c) { return __builtin_fma(a, b, c); }
FURIKO_ALWAYS_INLINE lanes unfused(lanes x) {
#if defined(__x86_64__)
    asm("" : "+x"(x));
#elif defined(__aarch64__)
    asm("" : "+w"(x));
#else
    asm("" : "+m"(x));
#endif
    return x;
}
FURIKO_ALWAYS_INLINE lanes magnitude(lanes x) { return std::abs(x); }
#include <furiko/detail/methods/taylor/doubles/kernel.inc>
} // namespace one_lane

#if defined(__x86_64__)

namespace avx2 {
namespace set = limbs::avx2;
#include <furiko/detail/methods/taylor/doubles/vectors.inc>
} // namespace avx2
FURIKO_END_TARGET

FURIKO_BEGIN_AVX512
namespace avx512 {
namespace set = limbs::avx512;
#include <furiko/detail/methods/taylor/doubles/vectors.inc> // NOLINT(readability-duplicate-include)
} // namespace avx512
FURIKO_END_TARGET

#elif defined(__aarch64__)

namespace neon {
namespace set = limbs::neon;
#include <furiko/detail/methods/taylor/doubles/vectors.inc> // NOLINT(readability-duplicate-include)
} // namespace neon

#endif

/// The one for a single member. On a processor without fused multiply-adds it declines every step, since
/// emulating them would take far longer than the general step does.
inline const double_lanes_kernel& single() {
#if defined(__x86_64__)
    static constexpr double_lanes_kernel declining{1, [](auto /*program*/) {}, [](auto& /*work*/) {}};
    if (limbs::available_kernels().size() == 1) return declining;
#endif
    return one_lane::functions;
}

/// The one for the same instruction set as a kernel of the engine.
inline const double_lanes_kernel& like([[maybe_unused]] const limbs::kernel& chosen) {
#if defined(__x86_64__)
    if (chosen.width == avx512::lane_count) return avx512::functions;
    if (chosen.width == avx2::lane_count) return avx2::functions;
#elif defined(__aarch64__)
    if (chosen.width == neon::lane_count) return neon::functions;
#endif
    return single();
}

} // namespace furiko::detail::double_kernels

#if defined(__clang__) && defined(__x86_64__)
#pragma float_control(pop)
#endif
