#pragma once

// A header NAME.hpp may leave its costly definitions to NAME.ipp, and includes that file at its end. With
// FURIKO_COMPILED, which the CMake target furiko::compiled sets, it does not: the library built from
// detail/compiled/ has them.
//
// Code that runs once in a run, or once for each checkpoint, is marked [[gnu::cold]]. The compiler then
// spends less time on it, which every header-only build gains.

#ifdef FURIKO_COMPILED
#define FURIKO_INLINE
#else
#define FURIKO_INLINE inline
#endif
