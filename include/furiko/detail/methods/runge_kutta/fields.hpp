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
    return std::any_of(function.nodes.begin(), function.nodes.end(), [](const node& each) {
        return is_comparison(each.op) || each.op == operation::atan2;
    });
}

/// What is recorded of a run. As for Taylor's method, each comparison has become a flag that holds for a
/// whole step, and the time has become clocks. The tapes take the state, a time that they do not read, a
/// member's inputs, the flags and the clocks.
struct switched_tapes {
    using series_maker = std::function<std::shared_ptr<const series_program>()>;

    tape rates;
    tape heights; ///< the functions of the events, and then those of the switches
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
            heights.inputs = rates.inputs;
            return;
        }
        auto program = series();
        series = [program] { return program; }; // NOLINT(performance-no-automatic-move): it is called again
        rates = values_of(*program, std::span(program->rates).first(n), n);
        heights = values_of(*program, program->watched, n);
        clock = program->clock;
        for (std::size_t i = 0; i < program->watched.size(); ++i)
            traits.push_back({program->watched_reads_time[i], program->watched_reads_switch[i]});
    }

private:
    /// The series take the state, a member's inputs, the clocks and then the flags.
    static tape values_of(const series_program& program, std::span<const node_id> wanted, std::size_t n) {
        std::vector<node_id> nodes;
        for (const node_id id : wanted) nodes.push_back(program.values.outputs[program.value_of[id]]);
        tape made = program.values.computing(nodes);
        ++made.inputs;
        for (node& each : made.nodes) {
            if (each.op != operation::input || each.args[0] < n) continue;
            std::size_t place = each.args[0] + 1;
            if (each.args[0] >= program.rates.size())
                place -= program.clocks();
            else if (each.args[0] >= program.size)
                place += program.switches();
            each.args[0] = static_cast<node_id>(place);
        }
        return made;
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
