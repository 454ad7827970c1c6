// expect: deleted

#include <furiko/core/parse.hpp>

using namespace furiko::literals;

const furiko::any_bits root = sqrt(2_exact);
