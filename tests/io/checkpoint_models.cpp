#include "checkpoint_samples.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/lyapunov.hpp>
#include <furiko/io/checkpoint.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>

namespace checkpoint_models {

using namespace furiko::literals;
using furiko::any_bits;
using furiko::exact;
using furiko::outcome;
using doubles = std::vector<double>;

/// Lorenz's system, with a force that starts at t = 5.
struct forced {
    exact rho = 28, force = 1;
    template <class T>
    std::vector<T> operator()(const std::vector<T>& x, const T& t) const {
        return {10 * (x[1] - x[0]) + furiko::select(t > 5, force * T(1), T(0)), x[0] * (rho - x[2]) - x[1],
                x[0] * x[1] - 8 * x[2] / 3};
    }
};

furiko::checkpoint sample(const support::scratch_folder& folder, const std::string& name) {
    copy(std::filesystem::path(__FILE__).parent_path() / "checkpoint_samples" / name, folder / name);
    return furiko::checkpoint_file(folder / name);
}

TEST_CASE("a checkpoint notices a model that differs slightly, or only later") {
    const auto check = [](const auto& method) {
        const support::scratch_folder folder;
        const auto run = [&](const forced& model) {
            return integrate(model, method, doubles{1, 1, 1},
                             {.until = 10, .checkpoint = furiko::checkpoint_file(folder / "saved")})
                .state;
        };
        const doubles first = run({});
        CHECK_THROWS_WITH(run({28.000000000001_exact}), ContainsSubstring("model = "));
        CHECK_THROWS_WITH(run({28, 2}), ContainsSubstring("model = "));
        CHECK(run({}) == first);
    };
    check(furiko::taylor{});
    check(furiko::rk4{0.01});
}

furiko::lyapunov_options<doubles> spectrum() {
    return {.until = 40,
            .transient = 3,
            .every = 0.7_exact,
            .events = {{.when = [](const auto& x, const auto&) { return x[2] - 35; },
                        .direction = furiko::crossing::up,
                        .reset = [](auto& x, const auto&) { x[0] *= 0.99_exact; }}}};
}

TEST_CASE("exponents that stop and resume again and again are those of an unbroken run") {
    const support::scratch_folder folder;
    const auto whole = lyapunov_spectrum(forced{}, doubles{1, 1, 1}, spectrum());
    auto options = spectrum();
    options.checkpoint = furiko::checkpoint_file(folder / "saved");
    options.cancelled = [] { return true; };
    int stops = 0;
    while (lyapunov_spectrum(forced{}, doubles{1, 1, 1}, options).outcome == outcome::cancelled)
        REQUIRE(++stops < 1000);
    const auto resumed = lyapunov_spectrum(forced{}, doubles{1, 1, 1}, options);
    CHECK((stops > 10 && whole.events.size() > 10 && resumed.events.size() == whole.events.size()));
    CHECK((resumed.exponents == whole.exponents && resumed.uncertainties == whole.uncertainties));
    REQUIRE(resumed.history.size() == whole.history.size());
    CHECK(resumed.history[7].local == whole.history[7].local);

    options.transient = 4;
    CHECK_THROWS_WITH(lyapunov_spectrum(forced{}, doubles{1, 1, 1}, options),
                      ContainsSubstring("measured from = 4"));
}

// The samples must never be rewritten. This one holds the hashes of the model and the event, so it also shows
// that those are the same with every compiler and in every version.
TEST_CASE("a sample checkpoint of exponents resumes") {
    const support::scratch_folder folder;
    auto options = spectrum();
    options.until = 8;
    const auto whole = lyapunov_spectrum(forced{}, doubles{1, 1, 1}, options);
    options.checkpoint = sample(folder, "exponents_v1");
    double first_report = 0;
    options.progress = [&](double done) { first_report = first_report == 0 ? done : first_report; };
    const auto resumed = lyapunov_spectrum(forced{}, doubles{1, 1, 1}, options);
    CHECK(first_report > 0.4);
    CHECK_THAT(resumed.exponents[2], WithinRel(whole.exponents[2], 1e-10));
}

TEST_CASE("a checkpoint of digits from the first release resumes") {
    const furiko::precision_scope precision(128);
    const support::scratch_folder folder;
    const auto spring = [](const auto& s, const auto& /*t*/) {
        return std::array{s[1], s[0] * s[0] * s[0] / 10 - s[0]};
    };
    const auto line =
        furiko::offset_ensemble(std::array<any_bits, 2>{1, 0}, {.count = 8, .offset = 1e-25_exact});
    furiko::digits_options<any_bits, std::array<any_bits, 2>> options{
        .until = 300, .every = 30, .digits = 30, .threads = 1};
    const auto whole = integrate_ensemble_to_digits(spring, line, options);
    options.checkpoint = sample(folder, "digits_v1");
    double first_report = 0;
    options.progress = [&](double done) { first_report = first_report == 0 ? done : first_report; };
    const auto resumed = integrate_ensemble_to_digits(spring, line, options);
    CHECK((resumed && resumed.digits >= 30 && resumed.spread.size() == 11 && first_report > 0.5));
    CHECK((whole.proved && !resumed.proved && !resumed.radius));
    CHECK(abs(resumed.members[7].state[0] - whole.members[7].state[0]) < 2e-30_exact);
}

const furiko::ode_system pendulum(
    [](const auto& s, const auto& /*t*/) {
        return std::array{s[1], -sin(s[0])};
    },
    {"x", "v"});
using wide_pair = std::array<any_bits, 2>;

auto prove_swings(const std::function<void(furiko::digits_options<any_bits, wide_pair>&)>& prepare) {
    const furiko::precision_scope precision(128);
    furiko::digits_options<any_bits, wide_pair> options{
        .until = 4, .every = 0.001_exact, .digits = 30, .threads = 1};
    prepare(options);
    return integrate_ensemble_to_digits(
        pendulum, furiko::offset_ensemble(wide_pair{1, 0}, {.count = 8, .offset = 1e-28_exact}), options);
}

TEST_CASE("a proof that stops and resumes again and again is that of an unbroken run") {
    const support::scratch_folder folder;
    const auto whole = prove_swings([](auto&) {});
    int stops = 0;
    const auto one_segment = [&](auto& options) {
        options.checkpoint = furiko::checkpoint_file(folder / "saved");
        options.progress = [&](double /*done*/) { stops += 1; };
        options.cancelled = [&, before = stops] { return stops > before && before > 0; };
        if (stops == 0) options.cancelled = [&] { return stops > 1; };
    };
    while (prove_swings(one_segment).outcome == outcome::cancelled) REQUIRE(stops < 100);
    const auto resumed = prove_swings(one_segment);
    CHECK((stops > 3 && resumed.proved && resumed.radius == whole.radius && resumed.radii == whole.radii));
    CHECK(resumed.members[7].state == whole.members[7].state);
}

TEST_CASE("a check that stops and resumes again and again is that of an unbroken run") {
    const support::scratch_folder folder;
    furiko::digits_options<double> options{.until = 6, .every = 0.002_exact, .digits = 8};
    options.prove = false;
    const std::vector starts(2, doubles{1, 1, 0.1});
    const auto whole = integrate_ensemble_to_digits(forced{}, starts, options);
    int stops = 0;
    bool has_advanced = false;
    options.checkpoint = furiko::checkpoint_file(folder / "saved");
    options.progress = [&](double done) { has_advanced = done > 0; };
    options.cancelled = [&] { return std::exchange(has_advanced, false); };
    while (integrate_ensemble_to_digits(forced{}, starts, options).outcome == outcome::cancelled)
        REQUIRE(++stops < 100);
    const auto resumed = integrate_ensemble_to_digits(forced{}, starts, options);
    CHECK((stops > 6 && resumed && !resumed.proved && resumed.digits == whole.digits));
    CHECK(resumed.members[1].state == whole.members[1].state);
}

TEST_CASE("a proof that took a number for exact is not resumed for the rounded number") {
    const support::scratch_folder folder;
    const auto radius_from = [&](const auto& start) {
        const furiko::precision_scope precision(128);
        return integrate_to_digits(
                   pendulum, start,
                   {.until = 1, .digits = 12, .checkpoint = furiko::checkpoint_file(folder / "saved")})
            .radius.value();
    };
    CHECK(radius_from(furiko::exact_state<wide_pair>{exact(0.1), 0}) < 1e-17);
    CHECK(radius_from(wide_pair{0.1, 0}) > 1e-17);
}

TEST_CASE("a checkpoint of digits knows its start to every digit") {
    const support::scratch_folder folder;
    const auto run = [&](const exact& angle) {
        return integrate_to_digits(
                   pendulum, furiko::exact_state<doubles>{angle, 0},
                   {.until = 1, .digits = 5, .checkpoint = furiko::checkpoint_file(folder / "saved")})
            .proved;
    };
    CHECK(run(1));
    CHECK_THROWS_WITH(run(1 + 1e-60_exact), ContainsSubstring("other settings"));
}

TEST_CASE("a sample checkpoint of a proof resumes") {
    const support::scratch_folder folder;
    double first_report = 0;
    const auto resumed = prove_swings([&](auto& options) {
        options.checkpoint = sample(folder, "proof_v2");
        options.progress = [&](double done) { first_report = first_report == 0 ? done : first_report; };
    });
    REQUIRE((resumed.proved && first_report > 0.3));
    CHECK(abs(resumed.members[7].state[0] - prove_swings([](auto&) {}).members[7].state[0]) < 2e-30_exact);
}

TEST_CASE("sample checkpoints resume where the model is now recorded or derived differently") {
    const support::scratch_folder folder;
    for (const auto& [name, run] : checkpoint_samples::runs()) {
        INFO(name);
        const std::optional<double> resumed = run(sample(folder, name + "_v2"), false);
        REQUIRE(resumed);
        CHECK_THAT(*resumed, WithinAbs(run({}, false).value_or(0), 1e-9));
    }
}

} // namespace checkpoint_models
