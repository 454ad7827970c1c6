// 100 scattered spring-jointed pendulums that merge into one: a burst, run again with the velocities
// reversed.

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/io/html_player.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/spring_chain.hpp>
#include <furiko/run/ensemble.hpp>
#include <iostream>

using namespace furiko::literals;

struct settings {
    std::size_t members = 100;
    furiko::exact offset = 1e-9_exact;
    furiko::exact t_end = 80;
    int bits = 256;
};

/// Returns log10 of the spread at the end.
template <class T>
double scatter_and_return(const settings& given, const std::string& name, examples::plot& figure,
                          auto&... observers) {
    const furiko::spring_chain<T, 3> chain({.k = 10'000});
    const furiko::verlet method{0.004_exact}; // stable below 0.55687 / sqrt(k)
    const furiko::exact until = given.t_end;

    std::vector<typename furiko::spring_chain<T, 3>::state> members;
    for (std::size_t i = 0; i < given.members; ++i)
        members.push_back(chain.from_rigid({1.6_exact + i * given.offset, 1.6_exact, 1.6_exact, 0, 0, 0}));

    const auto run = [&](const std::string& label, auto&... watching) {
        examples::progress_bar bar(label);
        const auto result = furiko::integrate_ensemble(
            chain, method, members, {.until = until, .every = 0.04_exact, .progress = std::ref(bar)},
            watching...);
        if (result.outcome != furiko::outcome::finished) throw std::runtime_error(to_string(result.outcome));
        for (std::size_t i = 0; i < members.size(); ++i) members[i] = result.members[i].state;
        return result.spread;
    };

    run("scattering");
    for (auto& x : members)
        for (std::size_t i = x.size() / 2; i < x.size(); ++i) x[i] = -x[i];
    const auto spread = run("merging", observers...);

    for (const auto& sample : spread) figure.add(name, sample.time, sample.log10_spread);
    std::cout << furiko::bits_of<T>() << ',' << furiko::to_string(spread.front().log10_spread, 4) << ','
              << furiko::to_string(spread.back().log10_spread, 4) << std::endl;
    return spread.back().log10_spread;
}

int main(int argc, char** argv) {
    examples::program app("converge", "100 scattered spring-jointed pendulums that merge into one");
    settings given;
    app.count("--members", given.members, 2, 100'000, "The number of pendulums");
    app.number("--offset", given.offset, "The gap in the first angle between neighbours, once merged");
    app.number("--t-end", given.t_end, "How long they scatter, and so how long they take to merge");
    app.count("--bits", given.bits, 64, furiko::max_bits, "The precision; double is run too, for comparison");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        examples::require(given.offset != 0, "--offset must not be zero");
        examples::require(given.t_end > 0, "--t-end must be positive");
        // A shorter last step would come first on the way back, which breaks the symmetry.
        examples::require(furiko::detail::fraction::denominator(given.t_end / 0.004_exact) == 1,
                          "--t-end must be a multiple of the step, 0.004");
        const furiko::precision_scope scope(given.bits);
        furiko::html_player player(
            furiko::spring_chain<double, 3>(), out / "index.html",
            {.title = std::to_string(given.members) + " pendulums merge into one",
             .caption = "They started almost alike and scattered; then every velocity was reversed. Verlet's "
                        "method is time-reversible, so with enough bits they retrace their paths. The step "
                        "is 0.004, the springs have k = 10000, and the precision is " +
                        std::to_string(given.bits) + " bits."});
        examples::plot figure;
        std::cout << "bits,log10_spread_at_start,log10_spread_at_end\n";
        if (scatter_and_return<furiko::any_bits>(given, "precise", figure, player) > -2)
            std::cerr << "note: they did not merge; that takes more --bits or a smaller --offset\n";
        scatter_and_return<double>(given, "double", figure);

        figure.save(out / "converge.png", "bits = '" + std::to_string(given.bits) + R"( bits'
            set title 'Scattered pendulums with their velocities reversed'
            set xlabel 't'; set ylabel 'spread'; set format y '10^{%g}'; set key bottom left
            plot $double with lines linetype 2 title 'double', $precise with lines linetype 1 title bits)");
        std::cerr << "wrote " << (out / "index.html").string() << " and " << (out / "converge.png").string()
                  << '\n';
    });
}
