#pragma once

#include <furiko/detail/numbers/rounded.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <set>
#include <string>
#include <vector>

// The constants of a model that had been rounded before it was recorded. Only a tape that was recorded with
// `fidelity::verbatim()` knows them: any other has folded them into its exact constants. Named parameters are
// among them once they are constants, as after `record_rates` or `with_constants`.
namespace furiko::detail {

/// Collects the rounded numbers of a problem, in order to quote them.
class rounded_numbers {
public:
    void add(const tape& function) {
        for (node_id id = 0; id < function.size(); ++id)
            if (const int bits = function.rounded_bits_at(id); bits != 0)
                add(*function.constant_at(id), bits);
    }

    void add(const recorded_system& system) {
        add(system.rates);
        for (const recorded_event& each : system.events) {
            add(each.when);
            if (each.reset) add(*each.reset);
        }
    }

    /// A formula's radius falls as the bits rise, and that of a rounded number does not.
    void add(const start_balls& start) {
        const std::vector<exact_ball> coarse = start(64);
        if (std::all_of(coarse.begin(), coarse.end(), [](const exact_ball& x) { return x.radius == 0; }))
            return;
        const std::vector<exact_ball> fine = start(128);
        for (std::size_t i = 0; i < fine.size(); ++i)
            if (const auto& [centre, radius] = fine[i]; centre != 0 && 2 * radius > coarse[i].radius)
                add(centre, static_cast<int>(bit_length(fraction::truncated(abs(centre) / radius))) + 2);
    }

    bool is_empty() const { return numbers_.empty(); }

    /// Such as "the double 0.1 and the float 9.81".
    std::string list() const {
        std::vector<std::string> quoted;
        for (const auto& [bits, value] : numbers_) quoted.push_back(quoted_rounded(value, bits));
        return short_list("", quoted, "");
    }

    /// For a result that covers them.
    void add_to(execution& how) const {
        if (!is_empty())
            warn(how, warning_kind::rounded_number,
                 "the result allows for the rounding of " + list() + " (an _exact literal is not rounded)");
    }

    /// The list, with the remedy.
    std::string text() const {
        return list() + (numbers_.size() == 1 ? " was" : " were") +
               " rounded before the run: write a decimal as an _exact literal such as 0.1_exact and pi as "
               "furiko::pi<T>(), take roots in the model's own type, and give the start as an exact_state; "
               "or write furiko::exact(x) if the binary value is meant";
    }

private:
    /// The coarsest few are enough for a message, however large an ensemble is.
    void add(const exact& value, int bits) {
        numbers_.emplace(bits, value);
        if (numbers_.size() > 100) numbers_.erase(std::prev(numbers_.end()));
    }

    std::set<std::pair<int, exact>> numbers_;
};

/// The same function with each rounded constant taken for an exact one.
inline tape with_rounded_as_they_stand(tape function) {
    for (node& each : function.nodes)
        if (each.op == operation::constant) each.args[1] = 0;
    return function;
}

/// The same function with another number for each rounded constant, which it may just as well stand for.
inline tape with_rounded_moved(tape function) {
    for (node_id id = 0; id < function.size(); ++id)
        if (const int bits = function.rounded_bits_at(id); bits != 0) {
            exact& value = function.constants[function.nodes[id].args[0]];
            value = moved_within({value, rounding_radius(value, bits)});
        }
    return with_rounded_as_they_stand(std::move(function));
}

inline recorded_system with_rounded_moved(recorded_system system) {
    system.rates = with_rounded_moved(std::move(system.rates));
    for (recorded_event& each : system.events) {
        each.when = with_rounded_moved(std::move(each.when));
        if (each.reset) each.reset = with_rounded_moved(std::move(*each.reset));
    }
    return system;
}

} // namespace furiko::detail
