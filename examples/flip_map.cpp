// The time until a double pendulum first flips, over a grid of starts.

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/methods/taylor.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/run/ensemble.hpp>

#include <iostream>
#include <numbers>

namespace {

using pendulum = furiko::rigid_chain<double, 2>;

/// For each start, when either rod first passes straight up, if it does. As one ensemble the starts share the
/// SIMD lanes, and one that has flipped leaves its lane to the next.
std::vector<std::optional<double>> first_flips(const std::vector<pendulum::state>& starts,
                                               const furiko::exact& t_end, int threads) {
    const pendulum model;
    // The cheapest flip is that of the lower rod, while the upper one hangs still.
    const auto may_flip = [&](const pendulum::state& start) {
        return model.energy(start) >= model.energy(pendulum::state{0, std::numbers::pi, 0, 0});
    };
    std::vector<pendulum::state> members;
    std::copy_if(starts.begin(), starts.end(), std::back_inserter(members), may_flip);
    std::vector<std::optional<double>> times(starts.size());
    if (members.empty()) return times;

    const auto flip_of = [](std::size_t rod) {
        return furiko::event<pendulum::state>{
            .when = [rod](const auto& x, const auto& /*t*/) { return cos(x[rod] / 2); }, .stop = true};
    };
    const auto all = integrate_ensemble(
        model, furiko::taylor{}, members,
        {.until = t_end, .every = t_end, .threads = threads, .events = {flip_of(0), flip_of(1)}});
    if (!all) throw std::runtime_error(to_string(all.outcome));
    auto run = all.members.begin();
    for (std::size_t i = 0; i < starts.size(); ++i) {
        if (!may_flip(starts[i])) continue;
        if (run->outcome == furiko::outcome::stopped) times[i] = run->time;
        ++run;
    }
    return times;
}

} // namespace

int main(int argc, char** argv) {
    examples::program app("flip_map", "The time until a double pendulum first flips, over a grid of starts");
    furiko::exact t_end = 100;
    std::size_t size = 150;
    int threads = 0;
    app.count("--size", size, 2, 4000, "The points along each side of the grid");
    app.number("--t-end", t_end, "How long to wait for a flip");
    app.count("--threads", threads, 1, 4096, "The number of threads [every core]");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        examples::require(t_end > 0, "--t-end must be positive");
        // The centres of the cells of a square from -pi to pi.
        const furiko::exact edge = furiko::exact(std::numbers::pi) * (size - 1) / size;
        std::vector<double> angles;
        for (std::size_t i = 0; i < size; ++i)
            angles.push_back((edge * 2 * i / (size - 1) - edge).as<double>());

        std::string table = "theta1,theta2,flip_time\n";
        examples::plot figure(1050, 920);
        examples::progress_bar bar;
        constexpr std::size_t batch = 4096;
        for (std::size_t first = 0; first < size * size; first += batch) {
            std::vector<pendulum::state> starts;
            for (std::size_t i = first; i < std::min(first + batch, size * size); ++i)
                starts.push_back({angles[i / size], angles[i % size], 0, 0});
            const std::vector<std::optional<double>> times = first_flips(starts, t_end, threads);
            for (std::size_t i = 0; i < starts.size(); ++i) {
                const std::optional<double>& time = times[i];
                table += furiko::to_string(starts[i][0]) + ',' + furiko::to_string(starts[i][1]) + ',' +
                         (time ? furiko::to_string(*time) : "") + '\n';
                figure.add("flips", starts[i][0], starts[i][1], time.value_or(NAN));
            }
            bar(static_cast<double>(first + starts.size()) / static_cast<double>(size * size));
        }
        bar.clear();
        furiko::write_file(out / "flip_map.csv", table);
        figure.save(out / "flip_map.png", "t_end = " + furiko::to_string(t_end.as<double>(), 6) + R"(
            set title sprintf('Time until a double pendulum at rest first flips (white: not by t = %g)', t_end)
            set xlabel 'θ_1'; set ylabel 'θ_2'; set size square; unset key; unset grid
            set logscale cb; set cbrange [t_end / 100.0:t_end]
            plot [-pi:pi] [-pi:pi] $flips with image)");
        std::cerr << "wrote flip_map.csv and flip_map.png in " << out.string() << '\n';
    });
}
