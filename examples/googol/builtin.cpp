#include "run.hpp"

#include <furiko/analysis/digits.hpp>

googol::findings googol::in_double(const job& asked) { return run<double>(asked); }

googol::findings googol::on_lanes(const job& asked) {
    const furiko::precision_scope precision(asked.bits);
    return run<furiko::any_bits>(asked);
}

googol::findings googol::to_digits(const job& asked) {
    using real = furiko::any_bits;
    // The library chooses the bits to compute with. These need only hold the answer and the first spread.
    const auto members = members_of<real>(asked);
    const int needed = std::max(members.bits_needed(), furiko::detail::binary_digits(asked.digits));
    const furiko::precision_scope precision(std::min(needed + 64, furiko::max_bits));
    oversight watch;
    auto options = watch.options_for<furiko::digits_options<real, state<real>>>(asked);
    options.digits = asked.digits;

    files out(asked);
    const auto all = integrate_ensemble_to_digits(furiko::triple_pendulum<real>(), members, options, out);
    findings found = conclude<real>(asked, all, out, all.radii);
    found.digits = all.digits;
    found.radius = all.radius;
    return found;
}
