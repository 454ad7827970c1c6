#pragma once

#include <cstdint>
#include <functional>
#include <furiko/basics/outcome.hpp>
#include <furiko/basics/start.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace furiko::detail {

struct event_record {
    std::size_t index;
    int direction; ///< 1 if the function rises with time, else -1
    any_bits time;
    std::vector<any_bits> state;
    /// With a proof: that of each component, and last that of the time.
    std::vector<any_bits> radii{};
};

/// One adaptive step: polynomials in (t - time) / step.
struct solution_piece {
    any_bits time, step;
    std::vector<std::vector<any_bits>> polynomials;
};

/// What `underflow_errors` keeps of a member.
struct underflow_record {
    std::vector<any_bits> errors{}; ///< of each component; empty if none has underflowed
    any_bits unseen{}, patience{};  ///< the time through which they have yet to be followed, and its limit
};

/// Other equations that a member follows for a while. The nodes are those of the equations before.
struct detour {
    /// Along the switch of its one node. Otherwise it rests at some nodes, each of which is followed by its
    /// order.
    bool slides = false;
    std::vector<std::uint32_t> nodes{};
    any_bits whole{}; ///< the step of a stair on which it slides

    friend bool operator<(const detour& a, const detour& b) {
        return std::tie(a.slides, a.nodes, a.whole) < std::tie(b.slides, b.nodes, b.whole);
    }
};

/// All that there is to know of one trajectory between two segments of a run. Values are exact, so a run
/// goes on from here to the same bits as if it had never paused.
struct member {
    std::vector<any_bits> state;
    any_bits time;
    std::uint64_t steps = 0;
    std::optional<outcome> ending{};
    any_bits last_sample_time = wide::nan();

    // Only for adaptive methods.
    any_bits next_step{};
    /// The signs of the watched functions. If any rests on its surface, a flag for each follows.
    std::vector<int> sides{};
    int stalls = 0; ///< the score of `progress_watch`
    std::vector<event_record> events{};
    std::vector<solution_piece> pieces{};

    // Only where members differ in parameters. A checkpoint leaves them out, since the call gives them again.
    std::vector<exact> parameters{};
    /// What a recorded model computes from the parameters alone.
    std::vector<any_bits> inputs{};

    /// The first time at which the function of an event, or of a switch, came so near zero that more bits
    /// might count its crossings otherwise; NaN if it never did. They change no step, and a checkpoint leaves
    /// them out.
    any_bits doubtful_event = wide::nan(), doubtful_switch = wide::nan();
    /// The watched function whose endless crossings have ended the run. A checkpoint leaves it out too.
    std::optional<std::size_t> stuck_on{};

    /// Of all watched functions, as a measure of work. A checkpoint leaves it out too.
    std::uint64_t crossings = 0;

    underflow_record underflow{};

    /// Each leads on from the one before.
    std::vector<detour> detours{};
    // A checkpoint leaves out the rest, which only passes between a runner and its detours.
    bool has_left_detour = false, may_linger = false;
    int changes_at_once = 0;
    any_bits last_change = wide::nan();
    std::size_t next_slot = 0; ///< of its samples
    std::string cause{};       ///< of its failure
};

inline bool has_failed(const member& m) { return m.ending && !ended_as_asked(*m.ending); }

/// What an ensemble has come to: the ending of the first member that failed, or else `finished`.
inline outcome first_failure(const std::vector<member>& members) {
    for (const member& m : members)
        if (has_failed(m)) return *m.ending;
    return outcome::finished;
}

/// The part of a run up to the time `reach`. Where it ends changes no result.
struct segment {
    exact reach;
    std::span<const exact> samples;
    std::size_t first_slot;
    /// The first sample after this segment, which a member must not step past.
    std::optional<exact> next_sample;
    bool one_step = false;                ///< ends after one adaptive step
    std::uint64_t max_steps = UINT64_MAX; ///< in the whole run
    /// Now and then it is asked whether a state, with the member's inputs, and a time may need a detour.
    const std::function<bool(const std::vector<any_bits>&, const any_bits&)>* lingers = nullptr;
};

/// Takes the samples from the threads that compute them. Double has its own entry, to keep it cheap.
class sample_sink {
public:
    virtual ~sample_sink() = default;
    virtual void put(std::size_t index, std::size_t slot, const any_bits& time,
                     std::span<const any_bits> state) = 0;
    virtual void put(std::size_t index, std::size_t slot, double time, std::span<const double> state) = 0;

    template <scalar T>
    void take(std::size_t index, std::size_t slot, const T& time, std::span<const T> state) {
        if constexpr (std::same_as<T, double> || std::same_as<T, any_bits>)
            put(index, slot, time, state);
        else
            put(index, slot, widen(time), widen_state(state));
    }

    /// A proved run of one member calls this before each sample, with a bound on the error of each component.
    virtual void put_radii(std::vector<any_bits> /*radii*/) {}

    /// The hook after each adaptive step, if `adjusts_steps` is set. It may change the state, and returns
    /// false if the run cannot go on.
    virtual bool adjust(std::size_t /*index*/, const any_bits& /*elapsed*/, std::span<any_bits> /*state*/) {
        return true;
    }
    virtual bool adjust(std::size_t /*index*/, double /*elapsed*/, std::span<double> /*state*/) {
        return true;
    }

    template <scalar T>
    bool after_step(std::size_t index, const T& elapsed, std::vector<T>& state) {
        if constexpr (std::same_as<T, double> || std::same_as<T, any_bits>) {
            return adjust(index, elapsed, std::span(state));
        } else {
            std::vector<any_bits> wide_state = widen_state(state);
            const bool goes_on = adjust(index, widen(elapsed), std::span(wide_state));
            state = cast_state<std::vector<T>>(wide_state);
            return goes_on;
        }
    }

    bool wants_every_step = false, adjusts_steps = false;
};

/// A model, a method and a kind of arithmetic, bound together for one thread.
class runner {
public:
    virtual ~runner() = default;
    /// How many members it advances at once.
    virtual std::size_t width() const = 0;
    /// Of an adaptive method: its events and switches.
    virtual std::size_t watched_count() const { return 0; }
    /// How many it should be handed at once, if so many threads share so many members.
    virtual std::size_t batch_size(std::size_t /*members*/, std::size_t /*threads*/) const { return width(); }
    virtual void advance(std::span<member> batch, std::size_t first_index, const segment& part,
                         sample_sink& sink) = 0;
    /// After the run: adds what the result should say about how the method ran.
    virtual void report(const std::vector<member>& /*members*/, execution& /*how*/) const {}
};

using runner_factory = std::function<std::unique_ptr<runner>()>;

} // namespace furiko::detail
