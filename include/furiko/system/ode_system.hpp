#pragma once

#include <array>
#include <furiko/basics/forms.hpp>
#include <furiko/detail/tape/bound_tape.hpp>
#include <furiko/detail/tape/system_recording.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace furiko {

/// A model as a plain value: its equations, recorded once, with names for its components and parameters. It
/// serves every scalar and every kind of state, and no longer needs the model that it was made from.
class ode_system {
public:
    /// Records the model with a state of the type and length of `example`. Without names the components are
    /// x0, x1, and so on.
    template <class Model, start_state Example>
    ode_system(const Model& model, const Example& example, std::vector<std::string> names = {})
        : ode_system(detail::record_as_written<detail::state_t<Example>>(model, detail::size_of(example)),
                     detail::parameters_of(model), std::move(names)) {}

    /// ode_system(model, {"x", "v"}) records the model with a std::array.
    template <class Model, std::size_t N>
    ode_system(const Model& model, const char* const (&names)[N])
        : ode_system(model, std::array<double, N>{}, {std::begin(names), std::end(names)}) {}

    /// Records the model with a std::vector.
    template <class Model, std::same_as<std::vector<std::string>> Names>
    ode_system(const Model& model, const Names& names)
        : ode_system(model, std::vector<double>(names.size()), names) {}

    std::size_t size() const { return recorded_->size(); }
    const std::vector<std::string>& names() const { return recorded_->names; }
    const parameter_set<any_bits>& parameters() const { return parameters_; }
    bool depends_on_time() const { return recorded_->reads_time(); }

    /// The start that its text gives. A formula whose value is not rational is rounded to `bits` bits, by
    /// default 64 more than T has. A proof evaluates it again, with the bits that it needs.
    template <scalar T>
    exact_state<std::vector<T>> start(int bits = 0) const {
        const std::vector<exact> values = start_values(bits == 0 ? bits_of<T>() + 64 : bits);
        return exact_state<std::vector<T>>(values, start_errors(values));
    }
    const ode_defaults& defaults() const { return recorded_->defaults; }
    /// The components after these are parameters that an event of the text sets.
    std::size_t equations() const { return recorded_->equations.value_or(size()); }
    /// A run carries them out after the events of its options.
    bool has_events() const { return !recorded_->events.empty(); }
    /// The same system, whose own events a result does not list. A run then needs no memory for them.
    ode_system with_events_unlisted() const;
    /// What its text has left out or has changed on the way, such as a column that needs a delay.
    const std::vector<std::string>& notes() const { return recorded_->notes; }

    /// The further columns that its text defines with `aux`.
    const std::vector<std::string>& column_names() const { return recorded_->column_names; }
    template <class Values, number T = detail::scalar_t<Values>>
    std::vector<T> columns(const Values& x, const std::type_identity_t<T>& t) const {
        if (column_names().empty()) return {};
        return run<std::vector<T>>(columns_, *recorded_->columns, x, t);
    }

    template <number U>
    ode_system rebuild(const parameter_set<U>& parameters) const {
        ode_system other = with_values(parameter_set<any_bits>(parameters));
        if constexpr (std::same_as<U, expression>) other.stand_in(parameters);
        return other;
    }

    template <class Values, state_vector State = detail::state_t<Values>>
    State operator()(const Values& x, const detail::value_t<State>& t) const {
        return run<State>(rates_, recorded_->rates, x, t);
    }

    bool has_energy() const { return recorded_->energy.has_value(); }

    template <class Values, number T = detail::scalar_t<Values>>
    T energy(const Values& x, const std::type_identity_t<T>& t) const {
        return run<std::array<T, 1>>(energy_, required(recorded_->energy, "energy"), x, t)[0];
    }
    template <class Values, number T = detail::scalar_t<Values>>
    T energy(const Values& x) const {
        detail::require(!energy_reads_time_, "this energy depends on the time: call energy(state, t)");
        return energy(x, T(0));
    }

    // A model without a (q, p) form is taken to be in that form already.
    template <class Values, state_vector State = detail::state_t<Values>>
    State to_momenta(const Values& x, const detail::value_t<State>& t) const {
        return recorded_->momenta ? run<State>(momenta_, required(recorded_->momenta, "momenta"), x, t) : x;
    }
    template <class Values, state_vector State = detail::state_t<Values>>
    State to_velocities(const Values& z, const detail::value_t<State>& t) const {
        if (!recorded_->velocities) return z;
        return run<State>(velocities_, required(recorded_->velocities, "velocities"), z, t);
    }
    template <class Values, state_vector State = detail::state_t<Values>>
    State canonical_rates(const Values& z, const detail::value_t<State>& t) const {
        if (!recorded_->canonical) return (*this)(z, t);
        return run<State>(canonical_, required(recorded_->canonical, "canonical rates"), z, t);
    }

    template <class Values, state_vector State = detail::state_t<Values>>
    State project(const Values& x) const {
        return run<State>(projection_, required(recorded_->projection, "projection"), x,
                          detail::value_t<State>(0));
    }

    /// That of the model, or else a point at the first three components.
    template <start_state Values>
    furiko::geometry geometry(const Values& x) const {
        return drawn(detail::cast_state<std::vector<double>>(x));
    }

    // The rest is for the library.
    const detail::recorded_system& recorded() const { return *recorded_; }
    const std::function<detail::tape()>& former_rates() const { return recorded_->former_rates; }
    /// Its events, with the parameters named in `free` as inputs and the others as constants.
    std::vector<detail::recorded_event> events_with(const std::vector<std::string>& free,
                                                    detail::fidelity kept) const;
    ode_system(detail::recorded_system recorded, parameter_set<any_bits> parameters,
               std::vector<std::string> names);

private:
    template <class Result, class Values, number T>
    Result run(const detail::bound_tape& bound, const detail::tape& function, const Values& x,
               const T& t) const {
        detail::require_length(detail::size_of(x), size(), "the state");
        if constexpr (scalar<T>)
            return bound.run<Result>(function, parameters_, x, t);
        else
            return bound.run<Result>(function, stand_ins_ ? *stand_ins_ : parameter_set<T>(parameters_), x,
                                     t);
    }

    static const detail::tape& required(const std::optional<detail::tape>& function, const char* what);
    ode_system with_values(const parameter_set<any_bits>& given) const;
    std::vector<exact> start_values(int bits) const;
    detail::start_balls start_errors(const std::vector<exact>& values) const;
    void stand_in(const parameter_set<expression>& parameters);
    void take_limits();
    furiko::geometry drawn(const std::vector<double>& x) const;

    std::shared_ptr<const detail::recorded_system> recorded_;
    parameter_set<any_bits> parameters_;
    /// While it is recorded again, the expressions that stand for its parameters.
    std::optional<parameter_set<expression>> stand_ins_;
    detail::drawing drawing_;
    bool energy_reads_time_ = false;
    detail::bound_tape rates_, energy_, momenta_, velocities_, canonical_, projection_, columns_;
};

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/tape/ode_system.ipp>
#endif
