#pragma once

#include <furiko/detail/digits/proof/ball.hpp>
#include <furiko/detail/loop/run_members.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// A request for an enclosure. The parameters that have a radius follow the components of the start.
struct enclosure_problem {
    run_job run;
    /// As it was written. Its tapes take the state, the time and those parameters.
    recorded_system system;
    /// The start, and the box that the caller has put around it.
    start_balls start;
    std::vector<exact> radii;
    /// The caller's scalar holds values below 2^this.
    std::int64_t range;

    /// They take the state and the time.
    std::optional<tape> columns{};
    /// Into which the box may be split.
    std::size_t most_pieces = 1;
    /// A tangent vector then follows the parameters in the start, and the answer has all three.
    bool has_tangent = false;
    /// See `proof_job`.
    bool needs_order = false;
};

inline proof::balls balls_of(std::span<const any_bits> centre, std::span<const any_bits> radii) {
    return generate_state<proof::balls>(centre.size(), [&](std::size_t i) {
        return proof::ball{centre[i], proof::up(proof::bound(radii[i]))};
    });
}

/// Hands each sample of an enclosure to a function.
class ball_observer final : public observer_list {
public:
    explicit ball_observer(std::function<void(proof::balls)> see) : see_(std::move(see)) {}

    void put_radii(std::vector<any_bits> radii) override { radii_ = std::move(radii); }
    void put(std::size_t /*index*/, std::size_t /*slot*/, const any_bits& /*time*/,
             std::span<const any_bits> x) override {
        see_(balls_of(x, radii_));
    }
    using observer_list::put;

private:
    std::function<void(proof::balls)> see_;
    std::vector<any_bits> radii_;
};

struct enclosure_answer {
    exact time;
    std::vector<any_bits> centre, radii;
    outcome ending;
    std::uint64_t steps;
    execution how;
    std::vector<event_record> events;
};

inline void require_provable(const recorded_system& system) {
    require(system.rates.failure.empty(), "a proof must record the model, but " + system.rates.failure);
    for (const recorded_event& each : system.events) {
        require(!each.change,
                "a proof cannot see into an event's .change: give it as .reset, a generic lambda");
        for (const std::string& failure : {each.when.failure, each.reset ? each.reset->failure : ""})
            require(failure.empty(), "a proof must record the events, but " + failure);
    }
}

/// Its definition comes with <furiko/analysis/enclose.hpp>.
enclosure_answer find_enclosure(enclosure_problem problem, observer_list& observers);

} // namespace furiko::detail
