#pragma once

#include <functional>
#include <furiko/basics/model.hpp>
#include <furiko/detail/methods/runge_kutta/formula.hpp>
#include <furiko/detail/methods/stepper.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <memory>

namespace furiko::detail {

/// Whether a function's value may jump or bend, which a step has to end at.
inline bool has_switches(const tape& function) {
    return function.has([](operation op) { return is_switch(op) || op == operation::atan2; });
}

/// What is recorded of a run. As for Taylor's method, each comparison has become a flag that holds for a
/// whole step, and the time has become clocks. The tapes take the state, a time that they do not read, a
/// member's inputs, the flags, the held values and the clocks.
struct switched_tapes {
    using series_maker = std::function<std::shared_ptr<const series_program>()>;

    tape rates;
    tape heights; ///< the functions of the events, and then those of the switches
    tape held;    ///< the whole numbers of stairs and the entries of tables, which hold for a step too
    std::vector<watched_traits> traits{};
    clock_program clock{};
    /// A model with nothing to replace keeps its own tape. It puts off compiling its series, which may take
    /// longer than a short run.
    bool is_as_written = false;
    series_maker series;

    switched_tapes(const recorded_system& system, series_maker compile) : series(std::move(compile)) {
        const std::size_t n = system.size();
        is_as_written = system.events.empty() && system.parameters() == 0 && !has_switches(system.rates) &&
                        !system.rates.reads_inputs(n, 1);
        if (is_as_written) {
            rates = system.rates;
            heights.inputs = held.inputs = rates.inputs;
            return;
        }
        auto program = series();
        series = [program] { return program; }; // NOLINT(performance-no-automatic-move): it is called again
        take_values(*program, n);
        clock = program->clock;
        for (std::size_t i = 0; i < program->watched.size(); ++i)
            traits.push_back({program->watched_reads_time[i], program->watched_reads_switch[i]});
    }

private:
    /// The series take the state, a member's inputs, the clocks and then the flags.
    void take_values(const series_program& program, std::size_t n) {
        tape all = program.values;
        const std::vector<bool> varies = all.dependent_on(all.inputs);
        std::vector<node_id> holding;
        for (node_id id = 0; id < all.size(); ++id)
            if (const operation op = all.nodes[id].op;
                varies[id] && (op == operation::quotient || op == operation::entry))
                holding.push_back(id);
        const std::size_t first_held = all.inputs - program.clocks() + 1;
        all.inputs += 1 + holding.size();
        for (node& each : all.nodes) {
            if (each.op != operation::input || each.args[0] < n) continue;
            std::size_t place = each.args[0] + 1;
            if (each.args[0] >= program.rates.size())
                place -= program.clocks();
            else if (each.args[0] >= program.size)
                place += program.switches() + holding.size();
            each.args[0] = static_cast<node_id>(place);
        }
        held = all.computing(holding);
        for (std::size_t k = 0; k < holding.size(); ++k)
            all.nodes[holding[k]] = {operation::input, {static_cast<node_id>(first_held + k), 0, 0}};
        const auto values_of = [&](std::span<const node_id> series) {
            std::vector<node_id> nodes;
            for (const node_id id : series) nodes.push_back(all.outputs[program.value_of[id]]);
            return all.computing(nodes);
        };
        rates = values_of(std::span(program.rates).first(n));
        heights = values_of(program.watched);
    }
};

/// From 1/2 to 3/2 in size, of either sign, and with no pattern that a model is likely to share.
template <scalar T>
T irregular(std::size_t k, std::size_t stride) {
    const auto weight = static_cast<int>(((k + 1) * stride) % 61);
    return static_cast<T>((weight % 2 == 0 ? 1 : -1) * (32 + weight)) / 64;
}
/// Changes in one such direction might cancel, but hardly in two.
inline constexpr std::array<std::size_t, 2> irregular_strides{37, 23};

/// Runs a tape of the state and a field's constants.
template <scalar T>
class tape_at_point {
public:
    explicit tape_at_point(const tape& function) : evaluator_(function), inputs_(function.inputs) {}

    void operator()(std::span<const T> x, const std::vector<T>& constants, std::span<T> out) {
        (*this)(x, constants, out, [](node_id /*id*/, T& /*value*/) {});
    }

    /// `amend` may change each result before anything reads it.
    template <std::invocable<node_id, T&> Amend>
    void operator()(std::span<const T> x, const std::vector<T>& constants, std::span<T> out,
                    const Amend& amend) {
        for (std::size_t i = 0; i < x.size(); ++i) inputs_[i] = x[i];
        for (std::size_t i = x.size() + 1; i < inputs_.size(); ++i) inputs_[i] = constants[i - x.size() - 1];
        evaluator_.run(inputs_, amend);
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = evaluator_.output(i);
    }

private:
    tape_evaluator<T> evaluator_;
    std::vector<T> inputs_;
};

template <scalar T>
class recorded_field final : public vector_field<T> {
public:
    using state = std::vector<T>;

    explicit recorded_field(const switched_tapes& tapes) : on_tape_(tapes.rates) {}

    void rates(std::span<const T> x, const T& t, std::span<T> out) override {
        on_tape_(x, this->constants_at(t), out);
    }
    bool compute(const state& x, const T& t, state& out) {
        rates(x, t, out);
        return true;
    }

private:
    tape_at_point<T> on_tape_;
};

} // namespace furiko::detail
