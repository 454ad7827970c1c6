#pragma once

#include <functional>
#include <furiko/basics/geometry.hpp>
#include <furiko/detail/numbers/rounded.hpp>
#include <furiko/detail/tape/tape.hpp>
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
    std::optional<tape> reset{};
    /// The caller's `.change`, which cannot be recorded.
    std::function<void(std::vector<any_bits>&, const any_bits&)> change{};
    /// It also fires if another event makes its function jump across zero.
    bool fires_on_jump = false;
    std::size_t state_size = 0;
    /// Its function is the rate of this component, which `connect_events` puts in.
    std::optional<std::size_t> rate_of{};

    bool changes_state() const { return reset || change; }
};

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
