#include "output.hpp"

#include <furiko/analysis/solve.hpp>
#include <furiko/detail/core/text.hpp>

namespace {

template <furiko::scalar T>
void run_solved(const simulate::job& asked) {
    using state = std::vector<T>;
    const examples::problem problem = asked.model.read();
    const furiko::ode_system system = problem.system();
    simulate::output<T, furiko::ode_system> out(asked, problem, system, system.has_energy());
    auto options = out.template options<furiko::solve_options<state>>();
    if (asked.max_steps > 0) options.max_steps = asked.max_steps;
    options.tolerance = asked.method.tolerance ? asked.method.tolerance : asked.model.defaults().tolerance;
    options.columns = problem.further_columns();
    const auto result =
        solve(system, problem.start<T>(), options,
              [&](const state& x, const T& t, const state& errors) { out.show(x, t, errors); });
    if (result.lost_at) out.set_lost_at(*result.lost_at);
    // Near a blow-up the digits go too, which is no news beside the failure.
    const bool is_news = result || (result.missed_at && furiko::to_string(*result.missed_at, 6) !=
                                                            furiko::to_string(result.time, 6));
    out.finish(result.outcome, result.time, simulate::failure_text(result.outcome, result.execution),
               is_news ? furiko::detail::replaced(result.remark, "integrate_to_digits", "--digits") : "");
}

} // namespace

void simulate::solved(const job& asked) {
    asked.model.with_scalar([&]<class T>() { run_solved<T>(asked); });
}
