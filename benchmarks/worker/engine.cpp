#include "runs.hpp"

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>

namespace bench {

using furiko::any_bits;

reply in_any_bits(const request& asked) {
    const furiko::precision_scope scope(asked.integer("bits"));
    const furiko::path path = asked["job"] == "engine" ? furiko::path::engine : furiko::path::plain;
    return with_model_or_lagrangian<any_bits>(asked, [&](const auto& model, const auto& start) {
        return run(asked, model, start, {.path = path});
    });
}

template <class T>
reply enclosure_in(const request& asked) {
    return with_model<T>(asked, [&]<class State>(const auto& model, const furiko::exact_state<State>& start) {
        State radius{};
        reply answer = timed([&] {
            auto result = enclose(model, start,
                                  {.until = furiko::parse(asked["until"]),
                                   .radius = {furiko::parse(asked["radius"])},
                                   .threads = threads_of(asked)});
            radius = result.radius;
            return result;
        });
        answer["radius"] =
            furiko::to_string(*std::max_element(radius.begin(), radius.end()), 3, furiko::round_to::above);
        return answer;
    });
}

reply enclosure(const request& asked) {
    const furiko::precision_scope scope(asked.integer("bits"));
    return asked.integer("bits") == 53 ? enclosure_in<double>(asked) : enclosure_in<any_bits>(asked);
}

reply to_digits(const request& asked) {
    const furiko::precision_scope scope(std::max(512, 4 * asked.integer("digits") + 64));

    return with_model<any_bits>(asked, [&](const auto& model, const auto& start) {
        using State = typename std::decay_t<decltype(start)>::array;
        const furiko::digits_options<any_bits, State> options{
            .until = furiko::parse(asked["until"]),
            .digits = asked.integer("digits"),
            .falling_precision = asked.integer("falling") != 0,
            .interpolate = asked.integer("interpolate") != 0,
            .threads = threads_of(asked)};
        if (!asked.has("members")) return timed([&] { return integrate_to_digits(model, start, options); });
        return timed([&] { return integrate_ensemble_to_digits(model, line_of(asked, start), options); });
    });
}

} // namespace bench
