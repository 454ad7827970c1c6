// expect: -fno-fast-math
// flags: -Ofast

#include <furiko/detail/numbers/errors.hpp>
