// expect: deleted

#include <furiko/numbers/parse.hpp>

using namespace furiko::literals;

const furiko::any_bits root = sqrt(2_exact);
