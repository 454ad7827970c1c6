#include "run.hpp"

void simulate::in_double(const job& asked) { run<double>(asked); }

void simulate::on_lanes(const job& asked) {
    const furiko::precision_scope scope(asked.model.bits);
    run<furiko::any_bits>(asked);
}
