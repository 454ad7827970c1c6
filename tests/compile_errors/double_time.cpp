// expect: write the exact literal 0.1_exact

#include <furiko/numbers/exact.hpp>

const furiko::exact_for<furiko::any_bits> until = 0.1;
