// A reinforcement-learning agent learns to keep the bob upright by pushing the cart.
//
// It knows no physics: it tries policies, and moves towards those that earned the most (the cross-entropy
// method).

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/io/html_player.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/models/cart_pendulum.hpp>
#include <furiko/run/simulation.hpp>

#include <iostream>
#include <numbers>
#include <random>

using state = std::array<double, 4>;
using policy = std::array<double, 4>; // the push is a weighted sum of what the agent sees

constexpr double upright = std::numbers::pi;
constexpr double tick = 0.02;    // seconds between decisions
constexpr double max_push = 15;  // newtons
constexpr double max_tilt = 0.5; // radians: past this the bob has fallen
constexpr double rail_end = 3;   // metres

struct episode {
    double reward = 0;
    bool held = false;
};

/// Each tick earns up to 1, less for being tilted or off centre. `watch` sees every state.
episode play(auto& world, const policy& weights, const state& start, double seconds, const auto& watch) {
    world.reset(start);
    episode result;
    while (world.time() < seconds - tick / 2) {
        watch(world.state(), world.time());
        const auto [x, theta, v, omega] = world.state();
        const double push =
            weights[0] * x + weights[1] * (theta - upright) + weights[2] * v + weights[3] * omega;
        if (world.apply(std::clamp(push, -max_push, max_push), tick) != furiko::outcome::finished)
            return result;

        const double tilt = (world.state()[1] - upright) / max_tilt, off_centre = world.state()[0] / rail_end;
        if (std::abs(tilt) > 1 || std::abs(off_centre) > 1) return result;
        result.reward += 1 - (tilt * tilt + off_centre * off_centre) / 2;
    }
    result.held = true;
    return result;
}

/// At rest, within 0.2 rad of upright.
std::vector<state> random_starts(std::size_t count, std::mt19937_64& random) {
    std::vector<state> starts(count);
    for (state& each : starts) each[1] = upright + std::uniform_real_distribution(-0.2, 0.2)(random);
    return starts;
}

policy learn(auto& world, int generations, std::mt19937_64& random, examples::plot& figure) {
    constexpr std::size_t population = 100, elite = 10, episodes = 8;
    constexpr double seconds = 10;
    policy mean{}, deviation{10, 10, 10, 10};
    examples::progress_bar bar("learning");
    for (int generation = 1; generation <= generations; ++generation) {
        const std::vector<state> starts = random_starts(episodes, random);
        std::vector<std::pair<double, policy>> tried(population);
        for (auto& [score, weights] : tried) {
            for (std::size_t i = 0; i < 4; ++i)
                weights[i] = std::normal_distribution(mean[i], deviation[i])(random);
            for (const state& start : starts)
                score +=
                    play(world, weights, start, seconds, [](auto...) {}).reward * tick / (seconds * episodes);
        }
        std::sort(tried.rbegin(), tried.rend());
        for (std::size_t i = 0; i < 4; ++i) {
            double sum = 0, squares = 0;
            for (std::size_t k = 0; k < elite; ++k) {
                sum += tried[k].second[i];
                squares += std::pow(tried[k].second[i] - mean[i], 2);
            }
            mean[i] = sum / elite;
            deviation[i] = std::sqrt(squares / elite) + 1.0 / generation; // never stop exploring too soon
        }
        figure.add("learning", generation, tried[0].first, tried[population / 2].first);
        bar(static_cast<double>(generation) / generations);
    }
    return mean;
}

int main(int argc, char** argv) {
    examples::program app("balance", "An agent learns to keep the bob upright by pushing the cart");
    std::uint32_t seed = 1;
    int generations = 30;
    app.count("--seed", seed, 0, UINT32_MAX, "The seed of all random choices");
    app.count("--generations", generations, 1, 100'000, "The rounds of learning");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        const furiko::cart_pendulum<double> cart({.M = 1, .m = 0.1});
        furiko::simulation world(cart, furiko::rk4{tick}, state{});
        std::mt19937_64 random(seed);
        examples::plot figure(1400, 600);
        const policy learnt = learn(world, generations, random, figure);

        const std::vector<state> unseen = random_starts(100, random);
        int held = 0;
        for (const state& start : unseen) {
            const auto trace = [&](const state& s, double t) {
                if (t < 8) figure.add("tilt", t, s[1] - upright);
            };
            held += play(world, learnt, start, 60, trace).held ? 1 : 0;
            figure.gap("tilt");
        }
        std::cout << "push = " << learnt[0] << " x" << std::showpos << ' ' << learnt[1] << " (theta - pi) "
                  << learnt[2] << " x' " << learnt[3] << " theta'\n"
                  << std::noshowpos << "held upright for 60 s from " << held << " of 100 new starts\n";

        furiko::html_player player(
            cart, out / "index.html",
            {.title = "The learnt balance",
             .caption = "The policy that was learnt pushes the cart to keep the pendulum upright, from a "
                        "start 0.2 radians off. RK4, in double precision."});
        play(world, learnt, {0, upright + 0.2, 0, 0}, 10, std::ref(player));
        player.finish();
        figure.save(out / "balance.png", R"(
            set multiplot layout 1,2
            set title 'Learning'; set xlabel 'generation'; set ylabel 'share of the possible reward'
            set key bottom right; set yrange [0:1.05]
            plot $learning using 1:2 with linespoints title 'best', $learning using 1:3 with linespoints title 'median'
            set title '100 new starts, the first 8 of 60 seconds'; set xlabel 't'; set ylabel 'tilt in radians'
            set autoscale y
            plot $tilt with lines linecolor '#800072b2' linewidth 1 notitle
            unset multiplot)");
        std::cerr << "wrote " << (out / "index.html").string() << " and " << (out / "balance.png").string()
                  << '\n';
    });
}
