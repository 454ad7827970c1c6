// Prints one checksum of many results of the engine. It must be the same for every kernel, compiler and
// processor.

#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/digits/proving/lane_steps.hpp>
#include <furiko/detail/loop/observers.hpp>
#include <furiko/detail/methods/taylor/doubles/kernels.hpp>
#include <furiko/detail/methods/taylor/doubles/lanes.hpp>
#include <furiko/detail/planning/taylor_paths.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/run/ensemble.hpp>
#include <iostream>

#include "support/random_numbers.hpp"
#include "support/recordings.hpp"

using furiko::any_bits;
using furiko::expression;
using namespace furiko::detail;
using namespace furiko::literals;

namespace {

template <class Machine>
void add_operations(checksum& print, int bits, std::size_t count) {
    constexpr bool on_limbs = std::same_as<Machine, limb_machine>;
    const tape function = record([](recording& session) {
        const expression x = session.input();
        const expression y = session.input();
        expressions all{x + y, x * y - 3 * x + y * y, x / y, sqrt(x), sin(x), cos(y), min(x, y)};
        // In double the other functions are the C library's.
        if (on_limbs) all.insert(all.end(), {exp(x), log(y), atan2(x, y), tan(x)});
        return all;
    });
    Machine machine(lane_program(function, on_limbs), limbs::chosen_kernel(), bits);
    random_numbers random(7);
    for (std::size_t first = 0; first < count; first += machine.width()) {
        for (std::size_t i = 0; i < 2 * machine.width(); ++i) {
            const std::int64_t range = random.between(0, 3) == 0 ? 90 : 3;
            const auto length = static_cast<int>(random.between(1, bits));
            machine.set(i % 2, i / 2, random.next(length, random.between(-range, range)));
        }
        machine.run();
        for (std::size_t lane = 0; lane < machine.width(); ++lane)
            for (std::size_t i = 0; i < function.outputs.size(); ++i)
                print.add(any_bits(machine.output(i, lane)));
    }
}

void add_runs(checksum& print, int bits) {
    const furiko::precision_scope scope(bits);
    const furiko::triple_pendulum<any_bits> pendulum;
    const auto line =
        furiko::offset_ensemble(pendulum.at_rest({-1, 0, 1.6_exact}), {.count = 5, .offset = 0.5_exact});
    // The members' own records keep the guard bits, which a result would round away.
    const timeline times{0, bits > 200 ? 0.1_exact : 1, bits};
    using state = std::array<any_bits, 6>;
    const auto add_run = [&](const auto& method, std::size_t count) {
        std::vector<member> members;
        for (std::size_t i = 0; i < count; ++i) members.push_back({line[i].in_core().held(), 0});
        const auto [model, how] = run_in_core<state, true, true>(pendulum, method);
        const auto runner = how.plan({model.parts(), how, bits, times, {}, members, true}).make_runner();
        observer_list nobody;
        for (std::size_t i = 0; i < count; i += runner->width())
            runner->advance(std::span(members).subspan(i, std::min(runner->width(), count - i)), i,
                            {times.until, {}, 0, {}}, nobody);
        print.add(members);
    };
    add_run(furiko::rk4{0.05_exact}, line.size());

    const auto series = series_of(system_of<state>(pendulum, 6).recorded());
    std::vector<member> one{{line[0].in_core().held(), 0}};
    observer_list nobody;
    taylor_runners<limb_series>({series, {}, {times}})()->advance(one, 0, {times.until, {}, 0, {}}, nobody);
    print.add(one);
    if (bits > 200) return;

    // The series that the proofs of an ensemble take, with one member in each lane.
    const elapsed_time<any_bits> time(0, 1, bits);
    lane_steps lanes(*series, time, bits, 20);
    for (std::size_t lane = 0; lane < lanes.series.width(); ++lane)
        lanes.set_start(lane, line[1].in_core().held(), 0);
    lanes.series.evaluate();
    for (std::size_t lane = 0; lane < lanes.series.width(); ++lane) lanes.begin(lane, 0.03125);
    lanes.series.expand();
    for (node_id id = 0; id < 6; ++id)
        for (int k = 0; k <= 20; ++k) print.add(lanes.series.coefficient(id, k, lanes.series.width() - 1));
}

/// One step whose products are in residues, and that reaches every length of block.
void add_residues(checksum& print) {
    const furiko::precision_scope scope(limbs::residue_bits);
    const auto series =
        series_of(system_of<std::array<any_bits, 3>>(furiko::lorenz<any_bits>(), 3).recorded());
    const timeline times{0, 0.01_exact, limbs::residue_bits};
    std::vector<member> one{{{any_bits(1) / 3, 2, 20}, 0}};
    observer_list nobody;
    taylor_runners<limb_series>({series, {}, {times}})()->advance(one, 0, {times.until, {}, 0, {}}, nobody);
    print.add(one);
}

/// One Taylor step in doubles from each of 16 starts, with its bounds and its verdict.
void add_double_steps(checksum& print) {
    const auto series =
        series_of(system_of<std::array<double, 6>>(furiko::triple_pendulum<double>(), 6).recorded());
    const taylor_settings settings({}, 53, false);
    double_lanes lanes(*series, settings, 16, double_kernels::like(limbs::chosen_kernel()));
    const std::size_t width = lanes.work.layout.width;
    random_numbers random(9);
    for (std::size_t first = 0; first < 16; first += width) {
        for (std::size_t i = 0; i < 6 * width; ++i)
            lanes.values.inputs()[i % 6 * width + i / 6] = static_cast<double>(random.next(53, 1));
        std::fill_n(&lanes.work.step[double_lanes_work::length * width], width, 0.03);
        lanes.try_steps();
        for (std::size_t lane = 0; lane < width; ++lane) {
            for (std::size_t row = 0; row < double_lanes_work::step_rows; ++row)
                print.add(any_bits(lanes.work.step[row * width + lane]));
            for (node_id id = 0; id < 6; ++id) {
                print.add(any_bits(lanes.work.at(id, lane_layout::finish, lane)));
                print.add(any_bits(lanes.work.at(series->rates[id], lane_layout::error, lane)));
            }
        }
    }
}

} // namespace

int main() try {
    checksum print;
    add_operations<double_machine>(print, 53, 640);
    add_double_steps(print);
    add_residues(print);
    for (const int bits : {64, 132, 512, 700}) {
        add_operations<limb_machine>(print, bits, 64);
        add_runs(print, bits);
    }
    std::cout << print.text() << '\n';
} catch (const std::invalid_argument& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
