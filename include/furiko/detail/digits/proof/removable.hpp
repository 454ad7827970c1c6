#pragma once

#include <cmath>
#include <functional>
#include <furiko/detail/tape/formula_text.hpp>
#include <furiko/detail/tape/linear_form.hpp>
#include <numeric>

namespace furiko::detail::proof {

/// Lemma 23: rewrites a quotient whose numerator and divisor vanish together, such as u / (1 - exp(-u)), in
/// (exp(u) - 1) / u and sin(u) / u. Near zero those two are polynomials, whose remainder is a ball.
class removable_roots {
public:
    /// A remainder is about 2^-bits.
    explicit removable_roots(int bits) : bits_(bits) {}

    tape cancelled_in(const tape& written) {
        return record([&](recording& session) {
            session.builder().keeps = fidelity::verbatim();
            return replay(
                written, session.inputs(written.inputs),
                [&](node_id id, const std::array<expression, 3>& args) -> std::optional<expression> {
                    const operation op = written.nodes[id].op;
                    if (op != operation::multiply && op != operation::divide) return {};
                    return cancelled(expression::apply(op, args[0], args[1]));
                });
        });
    }

    /// Whether the result depends on the bits.
    bool has_remainders() const { return remainders_ > 0; }

    /// Whether a switch is the border between a series and its quotient. No constant of a model is so short
    /// and yet rounded.
    static bool is_border(const tape& function, node_id surface) {
        const node& each = function.nodes[surface];
        if (each.op == operation::negate) return is_border(function, each.args[0]);
        const auto operands = each.operands();
        return each.op == operation::subtract &&
               std::any_of(operands.begin(), operands.end(), [&](node_id id) {
                   return function.rounded_bits_at(id) != 0 && *function.constant_at(id) == border_square();
               });
    }

private:
    /// Its root is irrational, so that no start lies on it.
    static exact border_square() { return exact(3) / 8; }

    /// The factors of a numerator, and those of a divisor.
    using quotient = std::array<expressions, 2>;
    static constexpr std::size_t most_factors = 32;

    /// A function that is u^order times a factor which has no root at u = 0.
    struct vanishing {
        expression u;
        std::function<expression()> factor;
        int order = 1;
    };

    static node node_of(const expression& x) { return current_builder()->recorded().nodes[x.id()]; }
    static expression operand(const expression& x, std::size_t i = 0) {
        return expression::from_node(node_of(x).args[i]);
    }

    /// 0 unless it is a square, a cube or a fourth power.
    static int small_power(const expression& x) {
        const exact* power = node_of(x).op == operation::pow ? operand(x, 1).constant_value() : nullptr;
        for (const int each : {2, 3, 4})
            if (power != nullptr && *power == each) return each;
        return 0;
    }

    static void gather(const expression& x, std::size_t side, quotient& all) {
        const operation op = node_of(x).op;
        const bool has_room = x.constant_value() == nullptr && all[0].size() + all[1].size() < most_factors;
        if (has_room && (op == operation::multiply || op == operation::divide)) {
            gather(operand(x), side, all);
            gather(operand(x, 1), op == operation::divide ? 1 - side : side, all);
        } else if (has_room && op == operation::negate) {
            all[side].emplace_back(-1);
            gather(operand(x), side, all);
        } else if (has_room && small_power(x) > 0) {
            for (int left = small_power(x); left > 0; --left) gather(operand(x), side, all);
        } else {
            all[side].push_back(x);
        }
    }

    std::optional<vanishing> vanishing_of(const expression& x) {
        const linear_form form(x);
        if (!form.lone_node()) return {};
        const expression y = expression::from_node(*form.lone_node());
        const exact weight = form.terms.rbegin()->second;
        const operation op = node_of(y).op;
        if (arity(op) == 0) return {};
        const expression u = operand(y);
        const auto with = [&](const expression& root, auto factor, int order = 1) {
            return vanishing{root, [=] { return weight * factor(); }, order};
        };
        if (form.constant() == -weight && op == operation::exp)
            return with(u, [=, this] { return exp_ratio(u); });
        if (form.constant() == -weight && op == operation::cos)
            return with(
                u, [=, this] { return -pow(sin_ratio(u / 2), 2) / 2; }, 2);
        if (form.constant() != 0) return {};
        if (const char* name = kink_name(current_builder()->recorded(), y.id());
            name != nullptr && name == std::string_view("abs"))
            return with(operand(y, 2), [=] { return expression_condition(u).choose(-1, 1); });
        switch (op) {
        case operation::expm1: return with(u, [=, this] { return exp_ratio(u); });
        case operation::sinh: return with(u, [=, this] { return exp_ratio(2 * u) / exp(u); });
        case operation::tanh: return with(u, [=, this] { return 2 * exp_ratio(2 * u) / (exp(2 * u) + 1); });
        case operation::log1p: return with(u, [=, this] { return 1 / exp_ratio(y); });
        case operation::log: return with(u - 1, [=, this] { return 1 / exp_ratio(y); });
        case operation::sin: return with(u, [=, this] { return sin_ratio(u); });
        case operation::tan: return with(u, [=, this] { return sin_ratio(u) / cos(u); });
        case operation::asin: return with(u, [=, this] { return 1 / sin_ratio(y); });
        case operation::atan: return with(u, [=, this] { return cos(y) / sin_ratio(y); });
        default: return {};
        }
    }

    static std::optional<exact> ratio(const expression& a, const expression& b) {
        if (a.value_as_it_stands() != nullptr || b.value_as_it_stands() != nullptr) return {};
        const std::optional<exact> found = linear_form(a).over(linear_form(b));
        return found == 0 ? std::nullopt : found;
    }

    /// The factor itself, and those that its argument has in its numerator.
    expressions roots_of(const expression& x) {
        quotient inner{{{x}}};
        if (const std::optional<vanishing> found = vanishing_of(x)) gather(found->u, 0, inner);
        return inner[0];
    }

    /// Takes a root out of a function on one side, if the other side has it too. Returns whether it did.
    bool expand_one(quotient& all, expression& domain) {
        for (std::size_t side = 0; side < 2; ++side)
            for (expression& each : all[side]) {
                const std::optional<vanishing> found = vanishing_of(each);
                if (!found) continue;
                const expressions own = roots_of(each);
                const auto shares_root = [&](const expression& other) {
                    const expressions others = roots_of(other);
                    return std::find_first_of(own.begin() + 1, own.end(), others.begin(), others.end(),
                                              ratio) != own.end();
                };
                if (std::none_of(all[1 - side].begin(), all[1 - side].end(), shares_root)) continue;
                domain += 0 * each;
                each = 0 + found->factor(); // the sum keeps a later round from taking it apart
                for (int k = 0; k < found->order; ++k) gather(found->u, side, all);
                return true;
            }
        return false;
    }

    expression cancelled(const expression& product) {
        quotient all;
        gather(product, 0, all);
        if (all[1].empty()) return product;
        expression domain = 0; // what is cancelled must still be defined
        bool has_changed = false;
        for (std::size_t round = 0; round < most_factors; ++round) {
            for (expression& top : all[0])
                for (expression& bottom : all[1])
                    if (const std::optional<exact> factor = ratio(top, bottom)) {
                        domain += 0 * top + 0 * bottom;
                        std::tie(top, bottom) = std::pair(*factor, 1);
                        has_changed = true;
                    }
            if (!expand_one(all, domain)) break;
        }
        if (!has_changed) return product;
        const auto whole = [](const expressions& factors) {
            return std::accumulate(factors.begin(), factors.end(), expression(1), std::multiplies<>());
        };
        return whole(all[0]) / whole(all[1]) + domain;
    }

    expression exp_ratio(const expression& u) { return near_zero(u, series(u, 1), (exp(u) - 1) / u); }
    expression sin_ratio(const expression& u) { return near_zero(u, series(-(u * u), 2), sin(u) / u); }
    /// Both hold on either side of the border. The root is there for its domain, which is that of the series.
    expression near_zero(const expression& u, const expression& series, const expression& quotient) const {
        const expression border = expression::from_node(current_builder()->constant(border_square(), bits_));
        return expression::if_less(u * u, border, series + 0 * sqrt(1 - u * u), quotient);
    }

    /// The sum of z^k / (1 + stride k)! for |z| < 1. Paterson and Stockmeyer's rule takes the fewest
    /// products.
    expression series(const expression& z, int stride) {
        std::vector<exact> terms;
        const exact allowed(ldexp(any_bits(1), -bits_));
        exact next = 1;
        for (int k = 1; k * next > allowed; ++k) {
            terms.push_back(next);
            for (int i = 0; i < stride; ++i) next /= 1 + stride * k - i;
        }
        const auto block = static_cast<std::size_t>(std::sqrt(terms.size())) + 1;
        expressions power{1};
        while (power.size() <= block) power.push_back(power.back() * z);
        expression total = 0;
        for (std::size_t k = terms.size(); k-- > 0;) {
            total += terms[k] * power[k % block];
            if (k > 0 && k % block == 0) total *= power[block];
        }
        const expression of_value = remainder();
        return total + of_value + remainder() * z;
    }

    /// A ball around zero that is no other's twin, with a radius of at least 2^(3 - bits).
    expression remainder() {
        ++remainders_;
        return expression::from_node(current_builder()->constant(remainders_, bits_)) - remainders_;
    }

    int bits_, remainders_ = 0;
};

} // namespace furiko::detail::proof
