#pragma once

#include <functional>
#include <furiko/basics/geometry.hpp>
#include <furiko/detail/numbers/rounded.hpp>
#include <furiko/detail/tape/recording.hpp>
#include <furiko/system/ode_defaults.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko::detail {

/// An `event` that no longer depends on a type of state. Its tapes take the state, the time and the
/// parameters of its system.
struct recorded_event {
    tape when;
    int direction; ///< 1, -1, or 0 for both
    bool stop, record;
    /// It gives the components that are `changed`, so that many events need no more than their formulas.
    std::optional<tape> reset{};
    std::vector<std::size_t> changed{};
    /// Those that it reads as they were before other events of the same moment.
    std::vector<std::size_t> stale{};
    /// The caller's `.change`, which cannot be recorded. It gets the state, that before those other events,
    /// and the time.
    std::function<void(std::vector<any_bits>&, const std::vector<any_bits>&, const any_bits&)> change{};
    /// It also fires if another event makes its function jump across zero.
    bool fires_on_jump = false;
    bool fires_on_crossing = true;
    /// It takes the member off its detours.
    bool ends_detour = false;
    std::size_t state_size = 0;
    /// Its function is the rate of this component, which `connect_events` puts in.
    std::optional<std::size_t> rate_of{};

    bool changes_state() const { return reset || change; }
    /// Whether it matters that this one fires together with an earlier event, and not after it.
    bool overlooks(const recorded_event& earlier) const {
        return std::find_first_of(stale.begin(), stale.end(), earlier.changed.begin(),
                                  earlier.changed.end()) != stale.end();
    }
};

/// Records what an event that fires alone makes of `state`, given the inputs of its tapes.
inline expressions after_reset(const recorded_event& event, std::span<const expression> inputs,
                               expressions state) {
    const expressions values =
        replay(*event.reset, inputs, [&](node_id id, const std::array<expression, 3>& args) {
            return event.reset->nodes[id].op == operation::earlier ? std::optional(args[0]) : std::nullopt;
        });
    for (std::size_t k = 0; k < values.size(); ++k) state[event.changed[k]] = values[k];
    return state;
}

/// The same as a tape that gives all of a state of this size.
inline tape whole_reset(const recorded_event& event, std::size_t size) {
    return record([&](recording& session) {
        if (event.reset->is_verbatim) session.builder().keeps = fidelity::verbatim();
        const expressions inputs = session.inputs(event.reset->inputs);
        return after_reset(event, inputs,
                           {inputs.begin(), inputs.begin() + static_cast<std::ptrdiff_t>(size)});
    });
}

using drawing = std::function<geometry(const std::vector<double>&)>;

/// All that an `ode_system` knows but its parameters' values. The tapes take the state, the time and the
/// parameters. Those that the model does not offer are missing.
struct recorded_system {
    tape rates;
    std::vector<recorded_event> events{};
    std::vector<std::string> names{};
    std::optional<tape> energy{}, momenta{}, velocities{}, canonical{}, projection{};
    /// Takes the parameters' values.
    std::function<drawing(const std::vector<exact>&)> make_drawing{};
    /// If the parameters had to be recorded as constants, why.
    std::string why_fixed{};
    /// That of a model from a Lagrangian or a Hamiltonian.
    std::function<tape()> former_rates{};

    // Only a system from text has these. The start's tape takes the parameters alone.
    std::optional<tape> start{}, columns{};
    std::vector<std::string> column_names{};
    std::optional<std::size_t> equations{};
    ode_defaults defaults{};
    std::vector<std::string> notes{};
    /// Bounds the start's formulas, once its parameters are constants.
    start_balls (*bound_start)(const tape&) = nullptr;

    std::size_t size() const { return rates.outputs.size(); }
    std::size_t parameters() const { return rates.inputs - size() - 1; }
    /// Gives the events the inputs of the rates.
    void connect_events() {
        for (recorded_event& each : events) {
            if (each.rate_of) each.when = rates.computing(std::span(rates.outputs).subspan(*each.rate_of, 1));
            each.state_size = size();
            each.when.inputs = rates.inputs;
            if (each.reset) each.reset->inputs = rates.inputs;
        }
    }
    model_remarks remarks() const {
        model_remarks all = rates.remarks;
        for (const recorded_event& each : events) {
            all.add(each.when.remarks);
            if (each.reset) all.add(each.reset->remarks);
        }
        return all;
    }
    /// Whether its motion depends on the time.
    bool reads_time() const {
        const auto reads = [&](const tape& function) { return function.reads_inputs(size(), 1); };
        return reads(rates) || std::any_of(events.begin(), events.end(), [&](const recorded_event& each) {
                   return each.reset && (reads(each.when) || reads(*each.reset));
               });
    }
};

} // namespace furiko::detail
