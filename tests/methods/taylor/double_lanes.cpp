#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/methods/taylor.hpp>

#include "methods/taylor/hard_problems.hpp"
#include "support/forced_kernel.hpp"
#include "support/random_numbers.hpp"

namespace {

/// Every kernel and number of threads gives each member the bits of its single run.
void check_members_run_alone(const ode_system& system, const std::vector<std::vector<double>>& starts,
                             furiko::run_options<std::vector<double>> options) {
    std::vector<decltype(integrate(system, furiko::taylor{}, starts[0], options))> alone;
    alone.reserve(starts.size());
    for (const std::vector<double>& start : starts)
        alone.push_back(integrate(system, furiko::taylor{}, start, options));
    for (const auto* kernel : furiko::detail::limbs::available_kernels()) {
        const forced_kernel forced(kernel->name);
        options.threads = options.threads % 3 + 1;
        const auto all = integrate_ensemble(system, furiko::taylor{}, starts, options);
        CHECK(all.execution.kernel == kernel->name);
        for (std::size_t i = 0; i < starts.size(); ++i) {
            INFO(kernel->name << ", member " << i);
            const auto& member = all.members[i];
            CHECK((member.state == alone[i].state && member.time == alone[i].time));
            CHECK((member.outcome == alone[i].outcome && member.steps == alone[i].steps));
            REQUIRE(member.events.size() == alone[i].events.size());
            for (std::size_t k = 0; k < member.events.size(); ++k)
                CHECK(member.events[k].time == alone[i].events[k].time);
        }
    }
}

std::vector<std::vector<double>> scattered_starts(std::size_t count) {
    random_numbers random(5);
    std::vector<std::vector<double>> starts(count);
    for (std::vector<double>& start : starts)
        for (int i = 0; i < 2; ++i) start.push_back(static_cast<double>(random.between(-20, 20)) / 10);
    return starts;
}

} // namespace

TEST_CASE(
    "a member of a Taylor ensemble in double has the bits of its single run, whatever its neighbours do") {
    const auto starts = scattered_starts(43);
    // Chaos, with a drive.
    check_members_run_alone(SYSTEM(x[1], 1.2_exact * cos(2 * t / 3) - sin(x[0]) - x[1] / 2), starts,
                            {.until = 60});
    // Some members blow up, and some start or end outside the root's domain.
    check_members_run_alone(SYSTEM(x[0] * x[0] - 1, sqrt(x[1] + 1) - 1), starts, {.until = 3});
    // A switch whose other branch is undefined, a root that starts at zero, and a run backward.
    check_members_run_alone(
        SYSTEM(x[1], furiko::select(x[0] < 0, 9 * pow(-x[0], 1.5_exact), -1 - log(1 + x[0]))), starts,
        {.until = -4});
    // Members that bounce, and stop at different times.
    check_members_run_alone(SYSTEM(x[1], -1 - x[0] / 4), starts,
                            {.until = 20,
                             .events = {{.when = SURFACE(x[0] + 2.05_exact),
                                         .change = [](std::vector<double>& x, double) { x[1] *= -1.2; }},
                                        {.when = SURFACE(x[0] - 2.5_exact), .stop = true}}});
}

TEST_CASE("a sweep in lanes of doubles gives each member's closed form, at every sample") {
    const ode_system system = furiko::parse_ode("par w=1; x'=w*y; y'=-w*x; z'=-w*z/(1+w*t)");
    furiko::member_parameter<double> rates{"w", {}};
    for (int i = 1; i <= 21; ++i) rates.values.emplace_back(exact(i) / 4);
    int samples = 0;
    const auto check_sample = [&](const std::vector<std::vector<double>>& members, double t) {
        ++samples;
        for (std::size_t i = 0; i < members.size(); ++i) {
            const truth angle = truth(i + 1) / 4 * t;
            CHECK(relative_decimals(members[i][0], sin(angle), 1) > 13.5);
            CHECK(relative_decimals(members[i][2], 1 / (1 + angle), 1 / (1 + angle)) > 14);
        }
    };
    const auto all = integrate_ensemble(system, furiko::taylor{}, std::vector(21, std::vector{0.0, 1.0, 1.0}),
                                        {.until = 4, .every = 0.125, .parameters = {rates}}, check_sample);
    CHECK((all && samples == 33 && all.execution.path == furiko::path::engine));
}
