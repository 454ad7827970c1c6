#include "runs.hpp"

#include <furiko/analysis/digits.hpp>

namespace bench {

using furiko::any_bits;

reply in_any_bits(const request& asked) {
    const furiko::precision_scope scope(asked.integer("bits"));
    const furiko::path path = asked["job"] == "engine" ? furiko::path::engine : furiko::path::plain;
    return with_model_or_lagrangian<any_bits>(asked, [&](const auto& model, const auto& start) {
        return run(asked, model, start, {.path = path});
    });
}

reply to_digits(const request& asked) {
    const furiko::precision_scope scope(std::max(512, 4 * asked.integer("digits") + 64));
    const furiko::digits_options<any_bits> options{.until = furiko::parse(asked["until"]),
                                                   .digits = asked.integer("digits"),
                                                   .falling_precision = asked.integer("falling") != 0,
                                                   .interpolate = asked.integer("interpolate") != 0,
                                                   .threads = 1};
    return with_model<any_bits>(asked, [&](const auto& model, const auto& start) {
        if (!asked.has("members")) return timed([&] { return integrate_to_digits(model, start, options); });
        return timed([&] { return integrate_ensemble_to_digits(model, line_of(asked, start), options); });
    });
}

} // namespace bench
