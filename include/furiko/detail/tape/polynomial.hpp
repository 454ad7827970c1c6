#pragma once

#include <furiko/detail/tape/tape.hpp>
#include <map>
#include <utility>
#include <vector>

// Polynomials with exact coefficients, whose variables ("atoms") are nodes of a tape.
namespace furiko::detail {

/// A product of atoms in rising order. A power repeats its atom.
using monomial = std::vector<node_id>;
/// No coefficient is zero.
using polynomial = std::map<monomial, exact>;

struct expansion_too_large {};

/// Expanding can blow up, so its arithmetic has a budget of terms, and throws when that is spent.
class polynomial_arithmetic {
public:
    explicit polynomial_arithmetic(std::size_t budget) : budget_(budget) {}

    static polynomial atom(node_id id) { return {{monomial{id}, exact(1)}}; }

    void add_term(polynomial& sum, const monomial& atoms, const exact& coefficient) {
        if (atoms.size() > max_degree) throw expansion_too_large{};
        spend(1);
        const auto [entry, is_new] = sum.try_emplace(atoms, coefficient);
        if (!is_new) entry->second += coefficient;
        if (entry->second == 0) sum.erase(entry);
    }

    polynomial sum(polynomial a, polynomial b) {
        if (a.size() < b.size()) a.swap(b);
        for (const auto& [atoms, coefficient] : b) add_term(a, atoms, coefficient);
        return a;
    }

    polynomial negated(polynomial a) {
        spend(a.size() / 4);
        for (auto& [atoms, coefficient] : a) coefficient = -coefficient;
        return a;
    }

    polynomial product(const polynomial& a, const polynomial& b) {
        polynomial result;
        for (const auto& [left, x] : a)
            for (const auto& [right, y] : b) add_term(result, merged(left, right), x * y);
        return result;
    }

    /// a sin^2 + b cos^2 becomes a + (b - a) cos^2 if a is the smaller. A lone square stays, since
    /// 1 - cos^2 would lose the digits of a small sin^2. `cosines` gives the cosine for each sine.
    void use_pythagoras(polynomial& p, const std::map<node_id, node_id>& cosines) {
        std::vector<monomial> pending;
        for (const auto& term : p) pending.push_back(term.first);
        for (bool changed = true; changed;) {
            changed = false;
            for (std::size_t i = 0; i < pending.size(); ++i)
                for (std::size_t k = 1; k < pending[i].size(); ++k) {
                    const auto pair = cosines.find(pending[i][k]);
                    if (pending[i][k - 1] != pending[i][k] || pair == cosines.end()) continue;
                    monomial rest = pending[i];
                    const auto square = rest.begin() + static_cast<std::ptrdiff_t>(k - 1);
                    rest.erase(square, square + 2);
                    if (!combine(p, pending[i], merged(rest, {pair->second, pair->second}), rest)) continue;
                    pending.push_back(std::move(rest));
                    changed = true;
                }
        }
    }

    void spend(std::size_t terms) {
        if (terms > budget_) throw expansion_too_large{};
        budget_ -= terms;
    }

private:
    static constexpr std::size_t max_degree = 32;

    static monomial merged(const monomial& a, const monomial& b) {
        monomial both(a.size() + b.size());
        std::merge(a.begin(), a.end(), b.begin(), b.end(), both.begin());
        return both;
    }

    /// Moves what two terms have in common to their sum, which is the term `rest`.
    bool combine(polynomial& p, const monomial& first, const monomial& second, const monomial& rest) {
        const auto a = p.find(first), b = p.find(second);
        if (a == p.end() || b == p.end() || (a->second < 0) != (b->second < 0)) return false;
        const exact common = abs(a->second) < abs(b->second) ? a->second : b->second;
        add_term(p, first, -common);
        add_term(p, second, -common);
        add_term(p, rest, common);
        return true;
    }

    std::size_t budget_;
};

} // namespace furiko::detail
