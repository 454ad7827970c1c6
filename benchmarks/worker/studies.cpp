#include "runs.hpp"

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/analysis/orbit_search.hpp>
#include <furiko/analysis/solve.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/taylor.hpp>

using namespace furiko::literals;

namespace bench {

reply with_step_control(const request& asked) {
    const std::string& name = asked["model"];
    if (name != "robertson" && name != "van_der_pol")
        return with_model<double>(asked, [&](const auto& model, const auto& start) {
            return repeated<furiko::dopri5>(asked, model, start);
        });
    const furiko::ode_system stiff = furiko::parse_ode(
        name == "robertson" ? "slow=a/25-1e4*b*c; fast=3e7*b^2; a'=-slow; b'=slow-fast; c'=fast; init a=1"
                            : "x'=v; v'=1000*(1-x^2)*v-x; init x=2");
    if (!asked.has("bits")) return repeated<furiko::radau>(asked, stiff, stiff.start<double>());
    const furiko::precision_scope scope(asked.integer("bits"));
    return repeated<furiko::radau>(asked, stiff, stiff.start<furiko::any_bits>());
}

reply from_text(const request& asked) {
    if (asked.has("equations")) {
        std::string text = "par a=2\n";
        const int count = asked.integer("equations");
        const auto x = [&](int i) { return 'x' + std::to_string(i % count); };
        for (int i = 0; i < count; ++i)
            text +=
                x(i) + "' = a*(" + x(i + 1) + " - " + x(i + 2) + ")*" + x(i + 3) + " - " + x(i) + " + 8\n";
        const stopwatch watch;
        static_cast<void>(furiko::parse_ode(text));
        return watch.read();
    }
    const furiko::precision_scope scope(asked.integer("bits"));
    const furiko::ode_system lorenz =
        furiko::parse_ode("x'=10*(y-x); y'=x*(28-z)-y; z'=x*y-8/3*z; init x=-15.8, y=-17.48, z=35.64");
    return timed([&] {
        return integrate(lorenz, furiko::taylor{}, lorenz.start<furiko::any_bits>(),
                         {.until = furiko::parse(asked["until"])});
    });
}

namespace {

template <class T>
reply default_run_in(const request& asked) {
    const furiko::ode_system system = furiko::parse_ode(asked["text"]);
    const furiko::exact until = furiko::parse(asked["until"]);
    if (asked.has("plain"))
        return timed(
            [&] { return integrate(system, furiko::taylor{}, system.start<T>(), {.until = until}); });
    T error = 0;
    reply answer = timed([&] {
        auto result = solve(system, system.start<T>(), {.until = until});
        error = *std::max_element(result.error.begin(), result.error.end());
        return result;
    });
    answer["largest error"] = furiko::to_string(error, 2);
    return answer;
}

} // namespace

reply default_run(const request& asked) {
    if (asked.integer("bits") == 53) return default_run_in<double>(asked);
    const furiko::precision_scope scope(asked.integer("bits"));
    return default_run_in<furiko::any_bits>(asked);
}

reply with_events(const request& asked) {
    const furiko::precision_scope scope(asked.integer("bits"));
    const furiko::ode_system system = furiko::parse_ode(asked["text"]);
    const auto start = system.start<furiko::any_bits>();
    const furiko::exact until = furiko::parse(asked["until"]);
    if (asked.has("plain"))
        return timed([&] { return integrate(system, furiko::taylor{}, start, {.until = until}); });
    if (asked.has("digits"))
        return timed([&] {
            return integrate_to_digits(
                system, start,
                {.until = until, .digits = asked.integer("digits"), .threads = threads_of(asked)});
        });
    const stopwatch watch;
    const auto found = enclose(system, start, {.until = until, .threads = threads_of(asked)});
    reply answer = watch.read();
    answer["state"] = state_text(found.value());
    return answer;
}

reply lorenz_orbits(const request& asked) {
    const furiko::precision_scope scope(asked.integer("bits"));
    const stopwatch watch;
    const auto found =
        search_periodic_orbits(furiko::lorenz<furiko::any_bits>(), std::array<furiko::any_bits, 3>{1, 1, 1},
                               {.loops = asked.integer("loops"), .prove = true});
    reply answer = watch.read();
    furiko::any_bits radius = 0;
    for (const auto& each : found.orbits) radius = fmax(radius, each.radius.value_or(1));
    answer["orbits"] = std::to_string(found.orbits.size());
    answer["radius"] = furiko::to_string(radius, 3, furiko::round_to::above);
    return answer;
}

} // namespace bench
