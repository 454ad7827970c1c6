#pragma once

#include <furiko/detail/bounds/rough_polynomials.hpp>
#include <furiko/detail/digits/proof/ball.hpp>

namespace furiko::detail::proof {

/// The polynomials of one step, in s from 0 to 1, as a solver has left them. A proof assumes only that their
/// terms from s^1 on follow the program's rules, to within `rounding`.
class step_polynomials {
public:
    virtual ~step_polynomials() = default;

    /// The state's degree. That of every other series is one less.
    virtual int order() const = 0;
    /// The terms to 46 bits.
    virtual const rough_polynomials<bound>& rough() const = 0;
    /// A term to the last bit.
    virtual any_bits term(node_id id, int k) const = 0;
    any_bits first_term(node_id id) const { return term(id, 0); }
    /// The signed length of the step, as the rules of the state have used it.
    virtual any_bits length() const = 0;
    /// The state's polynomials at a true s from 0 to 1 that lies in this ball.
    virtual std::vector<ball> state_at(const ball& s) const = 0;
    /// At least the norm of a series without its first term, also of one that `rough` leaves out.
    virtual bound tail(node_id id) const = 0;
    /// At least the sum of the errors that rounding has left in the terms of a rule.
    virtual bound rounding(const series_rule& rule) const = 0;
    /// Whether a `select` has taken its first branch.
    virtual bool takes_first(const series_rule& rule) const = 0;

    /// At least the norm of a component, with its last term.
    bound norm(node_id id) const { return up(rough()[id].norm + abs(rough().last_term(id))); }
};

/// A `select` is the sum of one of its two addends.
inline std::span<const series_rule::addend> taken_addends(const step_polynomials& step,
                                                          const series_rule& rule) {
    const std::span all(rule.addends);
    return rule.condition == no_node ? all : all.subspan(step.takes_first(rule) ? 0 : 1, 1);
}

} // namespace furiko::detail::proof
