// expect: -fno-fast-math
// flags: -Ofast

#include <furiko/core/errors.hpp>
