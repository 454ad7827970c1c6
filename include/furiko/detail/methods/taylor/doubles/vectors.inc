// The kernel for the vectors of the instruction set `set`.
using lanes = set::vec;
using lane_bits = set::ivec;
using set::fused;
FURIKO_ALWAYS_INLINE lanes unfused(lanes x) {
#if defined(__x86_64__)
    asm("" : "+v"(x));
#else
    asm("" : "+w"(x));
#endif
    return x;
}
FURIKO_ALWAYS_INLINE lanes magnitude(lanes x) { return set::from_bits(set::bits(x) & INT64_MAX); }
#include <furiko/detail/methods/taylor/doubles/kernel.inc>
