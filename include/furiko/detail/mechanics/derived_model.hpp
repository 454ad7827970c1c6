#pragma once

#include <furiko/basics/forms.hpp>
#include <furiko/detail/mechanics/continuity.hpp>
#include <furiko/detail/tape/bound_tape.hpp>
#include <furiko/mechanics/options.hpp>
#include <memory>
#include <utility>

namespace furiko::detail {

/// Tapes of the state, the time and the parameters. They are derived once, and serve every number type.
struct derived_equations {
    tape rates, energy;
    bool energy_reads_time = false;
    continuity without_jumps;
    /// Derives the rates as version 1.1 did, without `lost_terms` and with rounded constants folded. Its
    /// checkpoints know the model by their hash.
    std::function<tape()> former_rates;

    void demand(continuity checked) {
        without_jumps = std::move(checked);
        rates.remarks.may_jump = !without_jumps.holds_by_form;
    }

    void set(tape new_rates, tape new_energy) {
        rates = std::move(new_rates);
        energy = std::move(new_energy);
        energy_reads_time = energy.reads_inputs(rates.outputs.size(), 1);
    }
};

/// What the models from a Lagrangian and from a Hamiltonian share.
template <number T, std::size_t N, class Equations>
class derived_model {
public:
    using state = per_coordinate<T, N, 2>;

    derived_model(std::shared_ptr<const Equations> equations, parameter_set<T> parameters)
        : equations_(std::move(equations)), parameters_(std::move(parameters)) {
        require_length(parameters_.size(), equations_->rates.inputs - 2 * coordinates() - 1,
                       "the parameter set");
        equations_->without_jumps.require_for(parameters_);
    }

    const parameter_set<T>& parameters() const { return parameters_; }
    std::size_t coordinates() const { return equations_->rates.outputs.size() / 2; }

    template <values_of<T> State = state>
    state operator()(const State& x, const T& t) const {
        return run(rates_, equations_->rates, x, t);
    }

    template <values_of<T> State = state>
    T energy(const State& x, const T& t) const {
        return run<std::array<T, 1>>(energy_, equations_->energy, x, t)[0];
    }
    template <values_of<T> State = state>
    T energy(const State& x) const {
        require(!equations_->energy_reads_time, "this energy depends on the time: call energy(state, t)");
        return energy(x, T(0));
    }

    /// For the library.
    const std::function<tape()>& former_rates() const { return equations_->former_rates; }

protected:
    const std::shared_ptr<const Equations>& equations() const { return equations_; }

    template <class Result = state, class State, class... More>
    Result run(const bound_tape& runner, const tape& function, const State& x, const T& t,
               const More&... more) const {
        require_length(size_of(x), 2 * coordinates(), "the state");
        return runner.template run<Result>(function, parameters_, x, t, more...);
    }

private:
    std::shared_ptr<const Equations> equations_;
    parameter_set<T> parameters_;
    bound_tape rates_, energy_;
};

/// Runs derive(recording&), which turns the tape's limit of size into an error for the caller.
template <class Derive>
void derive_or_refuse(const std::string& name, const Derive& derive) {
    const keeping_rounded keeping;
    require_recorded(record([&](recording& session) {
                         derive(session);
                         return expressions();
                     }),
                     name);
}

} // namespace furiko::detail
