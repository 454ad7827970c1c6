#pragma once

#include <furiko/detail/tape/polynomial.hpp>
#include <furiko/detail/tape/recording.hpp>
#include <map>
#include <optional>
#include <span>
#include <vector>

// Tidies the formulas of a mechanical system as one would on paper. The inputs of the current recording are n
// coordinates, n velocities and the time; any further ones are parameters.
namespace furiko::detail {

/// Multiplies out, with the addition formulas and sin^2 + cos^2 = 1, and then collects the terms by their
/// velocities. A sum with neither velocities nor sines is left whole, as is the argument of a root or a
/// divisor: multiplying out (x1 - x2)^2 would lose the digits of a close encounter.
class regrouper {
public:
    /// Nothing if the expansion blows up.
    static std::optional<expressions> regroup(std::span<const expression> formulas, std::size_t n) {
        try {
            return regrouper(n).run(ids_of(formulas));
        } catch (const expansion_too_large&) {
            return std::nullopt;
        }
    }

private:
    enum dependence : unsigned { on_state = 1, on_velocity = 2, on_angle = 4 };

    explicit regrouper(std::size_t n) : n_(n), algebra_(100'000 + 20 * std::size_t{tape_.size()}) {}

    expressions run(const std::vector<node_id>& wanted) {
        const node_id size = tape_.size();
        uses_.resize(size);
        expanded_.resize(size);
        for (const node_id id : wanted) ++uses_[id];
        for (node_id id = size; id-- > 0;)
            if (uses_[id] > 0)
                for (std::size_t i = 0; i < operands_to_expand(id); ++i) ++uses_[tape_.nodes[id].args[i]];
        for (node_id id = 0; id < size; ++id)
            if (uses_[id] > 0) expanded_[id] = expand(id);

        expressions formulas;
        for (const node_id id : wanted) {
            polynomial p = take(id);
            algebra_.use_pythagoras(p, cosines_);
            formulas.push_back(collected(p));
        }
        return formulas;
    }

    bool depends(node_id id, unsigned on) {
        while (dependences_.size() <= id) {
            const node& each = tape_.nodes[dependences_.size()];
            unsigned found = 0;
            if (each.op == operation::input && each.args[0] <= 2 * n_)
                found = each.args[0] / n_ == 1 ? on_state | on_velocity : on_state;
            for (const node_id operand : each.operands()) found |= dependences_[operand];
            if (found != 0 && (each.op == operation::sin || each.op == operation::cos)) found |= on_angle;
            dependences_.push_back(found);
        }
        return (dependences_[id] & on) != 0;
    }

    /// A rounded constant is an atom, as a parameter is.
    bool is_exact_constant(node_id id) const {
        return tape_.constant_at(id) != nullptr && tape_.rounded_bits_at(id) == 0;
    }

    std::size_t operands_to_expand(node_id id) {
        const auto [op, args] = tape_.nodes[id];
        switch (op) {
        case operation::add:
        case operation::subtract: return depends(id, on_velocity | on_angle) ? 2 : 0;
        case operation::multiply: // two numbers that were too long to fold stay apart
            return is_exact_constant(args[0]) && is_exact_constant(args[1]) ? 0 : 2;
        case operation::negate:
        case operation::divide: return 1;
        default: return 0;
        }
    }

    /// The last use gets the polynomial itself, so that a long sum is not copied for each term.
    polynomial take(node_id id) {
        if (--uses_[id] == 0) return std::move(expanded_[id]);
        algebra_.spend(expanded_[id].size());
        return expanded_[id];
    }

    polynomial expand(node_id id) {
        const auto [op, args] = tape_.nodes[id];
        if (id == tape_builder::zero) return {};
        if (is_exact_constant(id)) return {{monomial{}, *tape_.constant_at(id)}};
        if (op == operation::sin) return sine_and_cosine(args[0]).first;
        if (op == operation::cos) return sine_and_cosine(args[0]).second;
        if (operands_to_expand(id) == 0) return polynomial_arithmetic::atom(id);

        polynomial a = take(args[0]);
        switch (op) {
        case operation::negate: return algebra_.negated(std::move(a));
        case operation::add: return algebra_.sum(std::move(a), take(args[1]));
        case operation::subtract: return algebra_.sum(std::move(a), algebra_.negated(take(args[1])));
        case operation::multiply: return algebra_.product(a, take(args[1]));
        default:
            return algebra_.product(a,
                                    polynomial_arithmetic::atom((1 / expression::from_node(args[1])).id()));
        }
    }

    std::pair<polynomial, polynomial> sine_and_cosine(node_id angle, int depth = 0) {
        const auto [op, args] = tape_.nodes[angle];
        if ((op != operation::add && op != operation::subtract) || !depends(angle, on_state) || depth == 4) {
            const node_id sine = sin(expression::from_node(angle)).id();
            const node_id cosine = cosines_[sine] = cos(expression::from_node(angle)).id();
            return {polynomial_arithmetic::atom(sine), polynomial_arithmetic::atom(cosine)};
        }
        const auto [sin_a, cos_a] = sine_and_cosine(args[0], depth + 1);
        auto [sin_b, cos_b] = sine_and_cosine(args[1], depth + 1);
        if (op == operation::subtract) sin_b = algebra_.negated(sin_b);
        return {
            algebra_.sum(algebra_.product(sin_a, cos_b), algebra_.product(cos_a, sin_b)),
            algebra_.sum(algebra_.product(cos_a, cos_b), algebra_.negated(algebra_.product(sin_a, sin_b)))};
    }

    static expression product_of(const monomial& atoms) {
        expression product = 1;
        for (auto first = atoms.begin(); first != atoms.end();) {
            const auto last = std::upper_bound(first, atoms.end(), *first);
            product *= whole_power(expression::from_node(*first), static_cast<std::uint64_t>(last - first));
            first = last;
        }
        return product;
    }

    /// The sum over products of velocities, each times a sum of constant * (place +- place +- ...).
    expression collected(const polynomial& p) {
        std::map<monomial, std::map<monomial, polynomial>> terms;
        for (const auto& [atoms, coefficient] : p) {
            monomial velocities, place, constant;
            for (const node_id id : atoms)
                (depends(id, on_velocity) ? velocities
                 : depends(id, on_state)  ? place
                                          : constant)
                    .push_back(id);
            terms[velocities][place][constant] = coefficient;
        }
        expression total;
        for (const auto& [velocities, places] : terms) {
            std::map<node_id, expression> by_constant;
            for (const auto& [place, constants] : places) {
                const int sign = constants.begin()->second < 0 ? -1 : 1;
                expression constant;
                for (const auto& [atoms, coefficient] : constants)
                    constant += sign * coefficient * product_of(atoms);
                by_constant[constant.id()] += sign * product_of(place);
            }
            expression factor;
            for (const auto& [constant, sum] : by_constant) factor += expression::from_node(constant) * sum;
            total += factor * product_of(velocities);
        }
        return total;
    }

    const tape& tape_ = current_builder()->recorded();
    std::size_t n_;
    polynomial_arithmetic algebra_;
    std::vector<unsigned> dependences_;
    std::vector<std::size_t> uses_;
    std::vector<polynomial> expanded_;
    std::map<node_id, node_id> cosines_;
};

/// Roughly the work of computing the formulas, in additions, on the engine and as Taylor series alike.
inline std::size_t cost_of(std::span<const expression> formulas, std::size_t n) {
    const tape function = current_builder()->recorded().computing(ids_of(formulas));
    const std::vector<bool> varies = function.dependent_on(2 * n + 1);
    const std::vector<node_id> partners = function.sin_cos_partners();
    std::size_t cost = 0;
    for (node_id id = 0; id < function.size(); ++id) {
        const auto [op, args] = function.nodes[id];
        if (!varies[id] || partners[id] < id || op == operation::input || op == operation::negate) continue;
        if (op == operation::multiply)
            cost += varies[args[0]] && varies[args[1]] ? 6U : 2U;
        else if (op == operation::divide || op == operation::sqrt)
            cost += 12;
        else if (op == operation::add || op == operation::subtract || is_comparison(op) ||
                 op == operation::select)
            cost += 1;
        else
            cost += 60;
    }
    return cost;
}

/// The formulas regrouped, unless they are cheaper as they stand.
inline expressions simplest(const expressions& formulas, std::size_t n) {
    const std::optional<expressions> tidy = regrouper::regroup(formulas, n);
    return tidy && cost_of(*tidy, n) < cost_of(formulas, n) ? *tidy : formulas;
}

} // namespace furiko::detail
