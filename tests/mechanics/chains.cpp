#include "support/catch.hpp"
#include "support/chain_lagrangians.hpp"
#include "support/count_allocations.hpp"
#include "support/recordings.hpp"
#include "support/stepping.hpp"

#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/ensemble.hpp>
#include <random>
#include <thread>

using namespace furiko::literals;

namespace {

/// Products of two varying values and divisions, then sines and cosines.
template <class Model>
std::pair<int, int> work_of(const Model& model, std::size_t rods) {
    using furiko::detail::operation;
    const auto tape = rates_of<std::vector<double>>(model, 2 * rods);
    const std::vector<bool> varies = tape.dependent_on(tape.inputs);
    std::pair<int, int> work;
    for (const auto& [op, args] : tape.nodes) {
        if (op == operation::divide || (op == operation::multiply && varies[args[0]] && varies[args[1]]))
            ++work.first;
        if (op == operation::sin || op == operation::cos) ++work.second;
    }
    return work;
}

} // namespace

TEST_CASE("the triple pendulum from its Lagrangian is the built-in one to 140 digits") {
    using real = furiko::any_bits;
    const furiko::precision_scope scope(512);
    const furiko::triple_pendulum<real> built_in({.l = {1, 0.7_exact, 1.3_exact}, .g = 0.9_exact});
    const auto start = built_in.at_rest({1.6_exact, 1.6_exact, 1.6_exact});
    const auto truth = integrate(built_in, furiko::taylor{}, start, {.until = 2});
    const auto stepped = stepping::after(built_in, furiko::rk4{0.02_exact}, start, 2);

    for (const auto& model : chain_lagrangians::both(built_in)) {
        CHECK(stepping::gap(integrate(model, furiko::taylor{}, start, {.until = 2}).state, truth.state) <
              1e-140);
        for (const furiko::path path : {furiko::path::plain, furiko::path::engine}) {
            const auto run = integrate(model, furiko::rk4{0.02_exact}, start, {.until = 2, .path = path});
            CHECK(stepping::gap(run.state, stepped) < 1e-140);
        }
        CHECK(abs(model.energy(truth.state) - built_in.energy(start)) < 1e-140);
    }
}

TEST_CASE("a chain from its Lagrangian has the built-in one's forms, and takes no more work") {
    std::mt19937_64 generator(7);
    std::uniform_real_distribution<double> random(0.3, 2);
    for (const std::size_t rods : {1U, 2U, 3U, 10U}) {
        furiko::rigid_chain<double>::settings settings;
        std::vector<double> x;
        for (std::size_t i = 0; i < rods; ++i) {
            settings.l.emplace_back(random(generator));
            settings.m.emplace_back(random(generator));
            x.insert(x.end(), {random(generator), -random(generator)});
        }
        const furiko::rigid_chain<double> chain(settings);
        for (const auto& model : chain_lagrangians::both(chain)) {
            CHECK(stepping::gap(model(x, 0.0), chain(x, 0.0)) < 1e-11);
            CHECK(stepping::gap(model.to_momenta(x, 0.0), chain.to_momenta(x, 0.0)) < 1e-11);
            CHECK(stepping::gap(model.to_velocities(x, 0.0), chain.to_velocities(x, 0.0)) < 1e-11);
            CHECK(stepping::gap(model.canonical_rates(x, 0.0), chain.canonical_rates(x, 0.0)) < 1e-10);
            CHECK_THAT(model.energy(x), WithinAbs(chain.energy(x), 1e-11));
            CHECK(stepping::gap(with_parameter(model, "l1", 3)(x, 0.0),
                                with_parameter(chain, "l1", 3)(x, 0.0)) < 1e-11);

            CHECK(work_of(model, rods).first <= work_of(chain, rods).first);
            CHECK(work_of(model, rods).second == work_of(chain, rods).second);
        }
    }
}

TEST_CASE("a derived model does not allocate in a call, and threads may share or copy it") {
    const auto model = chain_lagrangians::both(furiko::triple_pendulum<double>())[1];
    const std::array<std::array<double, 6>, 2> states{{{1, 2, 3, 4, 5, 6}, {-1, 0, 1, 0, 2, 0}}};
    const std::array expected{model(states[0], 0.0), model(states[1], 0.0)};

    const long before = allocations_so_far;
    const auto again = model(states[0], 0.0);
    const long made = allocations_so_far - before;
    CHECK(made == 0);
    CHECK(again == expected[0]);

    std::array<int, 2> wrong{};
    const auto work = [&](std::size_t k) {
        const auto copy = model; // NOLINT(performance-unnecessary-copy-initialization)
        for (int i = 0; i < 50'000; ++i)
            if (model(states[k], 0.0) != expected[k] || copy(states[k], 0.0) != expected[k]) ++wrong[k];
    };
    std::thread other(work, 1);
    work(0);
    other.join();
    CHECK(wrong == std::array{0, 0});
}
