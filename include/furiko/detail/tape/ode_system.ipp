#pragma once

#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/limits.hpp>
#include <furiko/system/ode_system.hpp>
#include <set>

namespace furiko {

FURIKO_INLINE ode_system::ode_system(detail::recorded_system recorded, parameter_set<any_bits> parameters,
                                     std::vector<std::string> names)
    : parameters_(std::move(parameters)) {
    const std::size_t size = recorded.size();
    if (names.empty())
        for (std::size_t i = 0; i < size; ++i) names.push_back('x' + std::to_string(i));
    detail::require(names.size() == size, "there are " + std::to_string(names.size()) + " names for " +
                                              std::to_string(size) + " components");
    std::set<std::string_view> seen;
    for (const std::string& name : names) {
        detail::require(!name.empty(), "a component's name is empty");
        if (!seen.insert(name).second)
            throw std::invalid_argument("two components are named " + detail::in_quotes(name));
    }
    recorded.names = std::move(names);

    // Parameters that were recorded as constants are inputs too, which nothing reads.
    recorded.rates.inputs = size + 1 + parameters_.size();
    for (auto* form : {&recorded.energy, &recorded.momenta, &recorded.velocities, &recorded.canonical,
                       &recorded.projection})
        if (*form) (*form)->inputs = recorded.rates.inputs;
    recorded.connect_events();
    energy_reads_time_ = recorded.energy && recorded.energy->reads_inputs(size, 1);
    if (recorded.make_drawing) drawing_ = recorded.make_drawing(detail::exact_values(parameters_));
    recorded_ = std::make_shared<const detail::recorded_system>(std::move(recorded));
    take_limits();
}

FURIKO_INLINE const detail::tape& ode_system::required(const std::optional<detail::tape>& function,
                                                       const char* what) {
    if (!function) throw std::invalid_argument(std::string("the system has no ") + what);
    if (!function->failure.empty())
        throw std::invalid_argument(std::string("the system's ") + what +
                                    " could not be recorded: " + function->failure);
    return *function;
}

FURIKO_INLINE ode_system ode_system::with_values(const parameter_set<any_bits>& given) const {
    const std::vector<exact> values = detail::exact_values(given);
    detail::require_length(values.size(), parameters_.size(), "the parameter set");
    ode_system other = *this;
    other.stand_ins_.reset();
    other.parameters_ = {};
    for (std::size_t i = 0; i < values.size(); ++i)
        other.parameters_.add(parameters_.name(i), given.exact_value(i));
    if (values == detail::exact_values(parameters_)) return other;

    detail::require(recorded_->why_fixed.empty(), "this system's parameters cannot change, because " +
                                                      recorded_->why_fixed +
                                                      ": change them in the model, and make a new system");
    if (recorded_->make_drawing) other.drawing_ = recorded_->make_drawing(values);
    other.rates_ = other.energy_ = other.momenta_ = other.velocities_ = other.canonical_ = other.projection_ =
        other.columns_ = detail::bound_tape();
    other.take_limits();
    return other;
}

FURIKO_INLINE std::vector<exact> ode_system::start_values(int bits) const {
    const detail::tape start = detail::with_constants(required(recorded_->start, "start"), 0, parameters_);
    const detail::bits_scope scope(bits);
    const detail::tape_evaluator<any_bits> rounded(start);
    std::vector<exact> values;
    for (std::size_t i = 0; i < size(); ++i) {
        if (!detail::in_range(rounded.output(i)))
            throw std::invalid_argument("the start of " + detail::in_quotes(names()[i]) + " is not finite");
        const exact* known = start.constant_at(start.outputs[i]);
        values.push_back(known != nullptr ? *known : exact(rounded.output(i)));
    }
    return values;
}

FURIKO_INLINE detail::start_balls ode_system::start_errors(const std::vector<exact>& values) const {
    const detail::keeping_rounded keeping;
    const detail::tape start = detail::with_constants(*recorded_->start, 0, parameters_);
    if (start.constants.size() == start.size() && !start.has_rounded_constants()) return {};
    return detail::errors_against(recorded_->bound_start(start), values);
}

FURIKO_INLINE std::vector<detail::recorded_event>
ode_system::events_with(const std::vector<std::string>& free, detail::fidelity kept) const {
    using namespace detail;
    for (std::size_t i = equations(); i < size(); ++i)
        require(std::find(free.begin(), free.end(), names()[i]) == free.end(),
                "an event sets the parameter " + names()[i] + ", so it is part of the state: vary the start");
    if (!has_events()) return {};
    // They share one recording, so that each costs only its own formulas.
    const default_float_mode mode;
    recording session;
    session.builder().keeps = kept;
    expressions inputs = session.inputs(size() + 1);
    parameter_set<expression> values(parameters_);
    for (const std::string& name : free) values.stand_in(values.index_of(name), session.input());
    for (std::size_t i = 0; i < values.size(); ++i) inputs.push_back(values[i]);
    const auto again = [&](const tape& function) { return session.finish(replay(function, inputs)); };
    std::vector<recorded_event> events = recorded_->events;
    for (recorded_event& each : events) {
        each.when = again(each.when);
        if (each.reset) each.reset = again(*each.reset);
    }
    return events;
}

FURIKO_INLINE ode_system ode_system::with_events_unlisted() const {
    detail::recorded_system changed = *recorded_;
    for (detail::recorded_event& each : changed.events) each.record = false;
    ode_system other = *this;
    other.recorded_ = std::make_shared<const detail::recorded_system>(std::move(changed));
    return other;
}

/// A parameter may put a quotient at a removable 0/0, as the voltage of a clamped neuron does. A run that has
/// made it a constant could no longer find the limit.
FURIKO_INLINE void ode_system::take_limits() {
    using namespace detail;
    if (parameters_.size() == 0 || !recorded_->rates.is_verbatim) return;
    const std::vector<exact> values = exact_values(parameters_);
    std::optional<recorded_system> changed;
    const auto mend = [&](const tape& function, const auto& place_in) {
        std::optional<tape> mended = with_limits_in_parameters(function, values);
        if (mended) place_in(changed ? *changed : changed.emplace(*recorded_)) = std::move(*mended);
    };
    mend(
        recorded_->rates, [](recorded_system & all) -> auto& { return all.rates; });
    if (recorded_->columns)
        mend(
            *recorded_->columns, [](recorded_system & all) -> auto& { return all.columns; });
    if (recorded_->start)
        mend(
            *recorded_->start, [](recorded_system & all) -> auto& { return all.start; });
    if (changed) recorded_ = std::make_shared<const recorded_system>(std::move(*changed));
}

FURIKO_INLINE void ode_system::stand_in(const parameter_set<expression>& parameters) {
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (!stand_ins_ && parameters[i].value_as_it_stands() == nullptr) stand_ins_ = parameters;
    if (stand_ins_ && !recorded_->why_fixed.empty()) detail::current_builder()->fail(recorded_->why_fixed);
}

FURIKO_INLINE geometry ode_system::drawn(const std::vector<double>& x) const {
    detail::require_length(x.size(), size(), "the state");
    if (drawing_) return drawing_(x);
    furiko::geometry::point point{};
    std::copy_n(x.begin(), std::min(x.size(), point.size()), point.begin());
    return {.bobs = {point}};
}

} // namespace furiko
