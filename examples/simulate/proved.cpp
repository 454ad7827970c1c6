#include "output.hpp"

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/detail/analysis/cost.hpp>

namespace {

template <furiko::scalar T>
void run_enclosure(const simulate::job& asked) {
    using state = std::vector<T>;
    const examples::problem problem = asked.model.read();
    const furiko::ode_system system = problem.system();
    simulate::output<T, furiko::ode_system> out(asked, problem, system, system.has_energy());
    auto options = out.template options<furiko::enclose_options<state>>();
    options.columns = problem.further_columns();
    if (asked.radius) options.radius = {*asked.radius};
    const auto result =
        furiko::enclose(system, problem.start<T>(furiko::max_bits), options,
                        [&](const state& x, const T& t, const state& radii) { out.show(x, t, radii); });
    out.finish(result.outcome, result.time, "the proof cannot go on, because " + result.execution.reason);
}

/// A wait of a few seconds needs no warning.
void note_cost(double seconds) {
    if (seconds > 5)
        std::cerr << "note: these digits will take about " << furiko::detail::duration_text(seconds) << '\n';
}

} // namespace

void simulate::enclosed(const job& asked) {
    asked.model.with_scalar([&]<class T>() { run_enclosure<T>(asked); });
}

void simulate::to_digits(const job& asked) {
    using real = furiko::any_bits;
    using state = std::vector<real>;
    // The library chooses the bits to compute with. These need only hold the answer.
    const furiko::precision_scope precision(
        std::clamp(asked.decimals * 10 / 3 + 64, asked.model.bits, furiko::max_bits));
    const examples::problem problem = asked.model.read();
    const furiko::ode_system system = problem.system();
    output<real, furiko::ode_system> out(asked, problem, system, system.has_energy());
    auto options = out.options<furiko::digits_options<real>>();
    options.digits = asked.decimals;
    options.columns = problem.further_columns();
    options.cost = note_cost;
    const auto result = integrate_to_digits(
        system, problem.start<real>(furiko::max_bits), options,
        [&](const state& x, const real& t, const std::optional<state>& radii) { out.show(x, t, radii); });
    out.finish(result.outcome, result.time, simulate::failure_text(result.outcome, result.execution));
    if (!result.proved) std::cerr << "note: " << result.execution.reason << '\n';
}
