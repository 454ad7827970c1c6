#pragma once

#include <furiko/core/model.hpp>
#include <furiko/detail/engine/series_switches.hpp>
#include <furiko/detail/methods/runge_kutta/formula.hpp>
#include <furiko/detail/methods/stepper.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/tape/recorded_system.hpp>

namespace furiko::detail {

/// What is recorded of a run. Each comparison has become a flag that holds for a whole step, as it does for
/// Taylor's method. The tapes take the state, the time, a member's inputs and the flags.
struct switched_tapes {
    tape rates;
    tape heights; ///< the functions of the events, and then those of the switches
    tape written; ///< the rates with their comparisons, and so without flags
    std::vector<watched_traits> traits{};

    explicit switched_tapes(const recorded_system& system) : written(system.rates) {
        const std::size_t n = system.size();
        const tape all = series_switches::applied_to(record([&](recording& session) {
                                                         const expressions inputs =
                                                             session.inputs(system.rates.inputs);
                                                         expressions outputs = replay(system.rates, inputs);
                                                         for (const recorded_event& each : system.events)
                                                             outputs.push_back(replay(each.when, inputs)[0]);
                                                         return outputs;
                                                     }),
                                                     n);
        rates = all.computing(std::span(all.outputs).first(n));
        heights = all.computing(std::span(all.outputs).subspan(n));
        const std::vector<bool> reads_time = heights.dependent_on(n + 1, n);
        const std::vector<bool> reads_flag = heights.dependent_on(all.inputs, written.inputs);
        for (const node_id id : heights.outputs) traits.push_back({reads_time[id], reads_flag[id]});
    }
};

/// Runs a tape of the state, the time and some constants.
template <scalar T>
class tape_at_point {
public:
    explicit tape_at_point(const tape& function) : evaluator_(function), inputs_(function.inputs) {}

    void operator()(std::span<const T> x, const T& t, const std::vector<T>& constants, std::span<T> out) {
        (*this)(x, t, constants, out, [](node_id /*id*/, T& /*value*/) {});
    }

    /// `amend` may change each result before anything reads it.
    template <std::invocable<node_id, T&> Amend>
    void operator()(std::span<const T> x, const T& t, const std::vector<T>& constants, std::span<T> out,
                    const Amend& amend) {
        for (std::size_t i = 0; i < x.size(); ++i) inputs_[i] = x[i];
        inputs_[x.size()] = t;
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

    explicit recorded_field(const switched_tapes& tapes) : switched_(tapes.rates) {
        if (tapes.rates.inputs > tapes.written.inputs) written_.emplace(tapes.written);
    }

    void rates(std::span<const T> x, const T& t, std::span<T> out) override {
        switched_(x, t, this->constants, out);
        // A step has to look past its switch, where the branch that it is on may be undefined.
        if (written_ && !all_in_range(out)) (*written_)(x, t, this->constants, out);
    }
    bool compute(const state& x, const T& t, state& out) {
        rates(x, t, out);
        return true;
    }

private:
    tape_at_point<T> switched_;
    std::optional<tape_at_point<T>> written_;
};

} // namespace furiko::detail
