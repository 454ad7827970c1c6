#pragma once

// Compiles a region of code for an instruction set, whatever the caller's flags are.

#define FURIKO_ALWAYS_INLINE [[gnu::always_inline]] inline
#define FURIKO_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define FURIKO_BEGIN_TARGET(set)                                                                             \
    FURIKO_PRAGMA(clang attribute push(__attribute__((target(set))), apply_to = function))
#define FURIKO_END_TARGET FURIKO_PRAGMA(clang attribute pop)
#else
#define FURIKO_BEGIN_TARGET(set) FURIKO_PRAGMA(GCC push_options) FURIKO_PRAGMA(GCC target(set))
#define FURIKO_END_TARGET FURIKO_PRAGMA(GCC pop_options)
#endif

#define FURIKO_BEGIN_AVX2 FURIKO_BEGIN_TARGET("avx2,fma")
#define FURIKO_BEGIN_AVX512 FURIKO_BEGIN_TARGET("avx2,fma,avx512f,avx512dq")
