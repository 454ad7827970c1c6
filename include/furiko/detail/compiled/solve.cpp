// The default run.
#include <furiko/detail/analysis/solving/solve.ipp>
