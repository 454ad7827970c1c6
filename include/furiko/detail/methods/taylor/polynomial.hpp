#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/numbers/fused.hpp>
#include <furiko/detail/numbers/horner.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

template <scalar T>
std::vector<T> values_at(const std::vector<std::vector<T>>& polynomials, const T& s) {
    return generate_state<std::vector<T>>(polynomials.size(),
                                          [&](std::size_t i) { return horner(polynomials[i], s); });
}

/// To a few digits.
template <scalar T>
T horner_of_sizes(const std::vector<T>& terms, const T& x) {
    using std::abs;
    if constexpr (std::same_as<T, any_bits>)
        if (working_bits() >= costly_product_bits) {
            const bits_scope few(64);
            return horner_of_sizes(terms, wide::rounded(x, 64));
        }
    T total = 0;
    for (std::size_t k = terms.size(); k-- > 0;) total = total * x + abs(terms[k]);
    return total;
}

/// At a root of one of the components, that one is zero and not the rounding error of its sum.
template <scalar T>
T horner_or_zero(const std::vector<T>& terms, const T& x) {
    using std::abs;
    const T total = horner(terms, x);
    return abs(total) < horner_of_sizes(terms, x) * power_of_two<T>(3 - bits_of<T>()) ? T(0) : total;
}

template <scalar T>
int sign_of(const T& x) {
    return x < 0 ? -1 : x > 0 ? 1 : 0;
}

template <scalar T>
T times_sign(const T& x, int sign) {
    return sign < 0 ? T(-x) : x;
}

/// A polynomial and its derivatives, each made when it is first needed.
template <scalar T>
class derivative_table {
public:
    explicit derivative_table(std::vector<T> terms) : levels_{std::move(terms)} {}

    const std::vector<T>& operator[](std::size_t count) {
        while (levels_.size() <= count) {
            std::vector<T> terms;
            for (std::size_t k = 1; k < levels_.back().size(); ++k)
                terms.push_back(levels_.back()[k] * static_cast<T>(k));
            levels_.push_back(std::move(terms));
        }
        return levels_[count];
    }

private:
    std::deque<std::vector<T>> levels_; // references to them stay valid
};

/// Finds where a polynomial changes sign on [0, 1]. Between two roots of its derivative it has at most one,
/// and so on up to a derivative that a simple bound shows to have none.
template <scalar T>
class root_finder {
public:
    /// Roots are not told apart where the polynomial stays below both `uncertainty` and its own rounding.
    root_finder(std::vector<T> terms, T uncertainty)
        : precise_(std::move(terms)), uncertainty_(std::move(uncertainty)), peak_(peak_of(precise_[0])) {}

    T value(const T& x) const { return horner(precise_[0], x); }
    T slope(const T& x) const { return horner(precise_[1], x); }
    T bend(const T& x) const { return horner(precise_[2], x); }
    /// Whether the terms of the slope cancel to half their digits, as they do at a turning point that was
    /// found.
    bool is_level_at(const T& x) const {
        using std::abs;
        return !(abs(slope(x)) > horner_of_sizes(precise_[1], x) * power_of_two<T>(-bits_ / 2));
    }

    /// Ends of the pieces of [0, 1] on each of which the sign changes at most once, the last being 1. A piece
    /// is monotonic wherever it is within the uncertainty of zero, unless all of it is negligible.
    std::vector<T> pieces() const {
        std::vector<T> ends;
        std::size_t last_count = 2;
        split(sketch_of(precise_[0], 0, 1), 0, 1, 0, ends, last_count);
        return ends;
    }

    /// The first point of a piece that has the sign of its end, or is zero.
    T crossing(const T& low, const T& high) const {
        const int after = sign_of(value(high));
        if (sign_of(value(low)) != -after) return low;
        T x = root(0, low, high);
        for (T nudge = x * power_of_two<T>(-bits_); sign_of(value(x)) == -after && nudge > 0; nudge *= 2)
            x = std::min(high, T(x + nudge));
        return x;
    }

private:
    static constexpr std::size_t deepest_split = 15;

    /// The polynomial in the fraction of a stretch, for bounds, which need few digits. All is scaled so that
    /// the largest term is near 1.
    struct sketch {
        double low, length;
        std::vector<double> terms;
        double uncertainty, negligible;
    };

    template <scalar U>
    static bit_size peak_of(const std::vector<U>& terms) {
        bit_size peak = -max_exponent;
        for (const U& term : terms)
            if (term != 0) peak = std::max(peak, top_bit(term));
        return peak;
    }

    template <scalar U>
    sketch sketch_of(const std::vector<U>& terms, double low, double length) const {
        const bit_size peak = peak_of(terms);
        const auto scaled = [&](const auto& x) {
            if constexpr (at_most_double<U>)
                return std::ldexp(double{x}, static_cast<int>(-peak));
            else
                return static_cast<double>(ldexp(widen(x), -peak));
        };
        sketch made{low, length, {}, scaled(uncertainty_), 0};
        for (const U& term : terms) made.terms.push_back(scaled(term));
        while (made.terms.size() > 1 && std::abs(made.terms.back()) < 0x1p-200) made.terms.pop_back();
        made.negligible =
            std::min(made.uncertainty, std::ldexp(1.0, static_cast<int>(peak_ - peak) + 8 - bits_));
        return made;
    }

    /// Whether the terms of a sketch cancel beyond its digits, as those of a long decay do. No halving helps
    /// then.
    static bool is_drowned(const sketch& rough, double x) {
        const double at = (x - rough.low) / rough.length;
        double value = 0, slope = 0, size = 0;
        for (std::size_t k = rough.terms.size(); k-- > 0;) {
            slope = fused_multiply_add(slope, at, value);
            value = fused_multiply_add(value, at, rough.terms[k]);
            size = fused_multiply_add(size, at, std::abs(rough.terms[k]));
        }
        return std::max(std::abs(value), std::abs(slope)) < size * 0x1p-30;
    }

    /// From an expansion about `low`, with bits to spare for what cancels.
    sketch sketch_between(double low, double high) const {
        const bits_scope scope(std::min(2 * bits_, max_bits));
        std::vector<any_bits> terms;
        for (const T& term : precise_[0]) terms.push_back(widen(term));
        const any_bits origin = low;
        any_bits power = 1;
        for (std::size_t done = 0; done < terms.size(); ++done, power *= high - low) {
            for (std::size_t k = terms.size() - 1; k > done; --k) terms[k - 1] += terms[k] * origin;
            terms[done] *= power;
        }
        return sketch_of(terms, low, high - low);
    }

    /// The lowest derivative, up to `highest`, whose value in the middle outweighs all that it can change by;
    /// or highest + 1. Nothing if the polynomial is negligible here. Explicit fma makes every compiler
    /// decide alike.
    static std::optional<std::size_t> lowest_without_root(const sketch& rough, double low, double high,
                                                          std::size_t highest) {
        const double middle = ((low + high) / 2 - rough.low) / rough.length;
        const double radius = (high - low) / 2 / rough.length;
        std::vector<double> local = rough.terms;
        std::vector<double> sizes = rough.terms;
        for (double& size : sizes) size = std::abs(size);
        for (std::size_t done = 0; done < local.size(); ++done)
            for (std::size_t k = local.size() - 1; k > done; --k) {
                local[k - 1] = fused_multiply_add(local[k], middle, local[k - 1]);
                sizes[k - 1] = fused_multiply_add(sizes[k], middle, sizes[k - 1]);
            }
        for (std::size_t count = 0; count <= highest; ++count) {
            double reach = 0;
            for (std::size_t k = local.size(); k-- > count + 1;) {
                const double growth = radius * static_cast<double>(k) / static_cast<double>(k - count);
                reach = fused_multiply_add(growth, reach + std::abs(local[k]), 0.0);
            }
            if (count == 0 &&
                fused_multiply_add(sizes[0], 0x1p-36, reach + std::abs(local[0])) < rough.negligible)
                return {};
            if (count == 0)
                reach += rough.uncertainty; // so that an end of a piece shows where the sign is in doubt
            if (count >= local.size() ||
                std::abs(local[count]) >= fused_multiply_add(sizes[count], 0x1p-36, reach))
                return count;
        }
        return highest + 1;
    }

    /// Halving is cheap, so higher derivatives are tried only where it does not help: near a multiple root.
    void split(const sketch& rough, double low, double high, std::size_t depth, std::vector<T>& ends,
               std::size_t& last_count) const {
        const std::size_t highest = std::max<std::size_t>(depth, 4) - 3;
        const std::optional<std::size_t> lowest = lowest_without_root(rough, low, high, highest);
        if (!lowest) {
            last_count = 2;
            return ends.push_back(static_cast<T>(high));
        }
        std::size_t count = *lowest;
        if (count > highest && depth < deepest_split) {
            const double middle = (low + high) / 2;
            if (high - low < rough.length && is_drowned(rough, middle))
                return split(sketch_between(low, high), low, high, depth, ends, last_count);
            split(rough, low, middle, depth + 1, ends, last_count);
            return split(rough, middle, high, depth + 1, ends, last_count);
        }
        // A stretch without a root, or a monotonic one, continues another such.
        if (count <= 1 && (count == last_count || (count == 0 && last_count == 1))) ends.pop_back();
        last_count = count;

        std::vector<T> points{static_cast<T>(high)};
        for (; count > 1; --count) {
            std::vector<T> roots;
            // A value within rounding of zero is a root already. Newton's method would creep up to a multiple
            // one.
            const auto sign_at = [&](const T& x) { return sign_of(horner_or_zero(precise_[count - 1], x)); };
            auto left = static_cast<T>(low);
            int at_left = sign_at(left);
            for (const T& right : points) {
                const int at_right = sign_at(right);
                if (at_left * at_right < 0)
                    roots.push_back(root(count - 1, left, right));
                else if (at_right == 0 && right != points.back())
                    roots.push_back(right);
                left = right;
                at_left = at_right;
            }
            roots.push_back(points.back());
            points = std::move(roots);
        }
        ends.insert(ends.end(), points.begin(), points.end());
    }

    /// Each round doubles the digits, so all but the last need only half of them.
    T first_guess(std::size_t count, const T& low, const T& high) const {
        if constexpr (std::same_as<T, any_bits>)
            if (working_bits() >= costly_product_bits) {
                const bits_scope half(working_bits() / 2 + 32);
                if (T rough = root(count, low, high); rough > low && rough < high) return rough;
            }
        return (low + high) / 2;
    }

    /// Newton's method, with bisection wherever it leaves the bracket or slows down.
    T root(std::size_t count, T low, T high) const {
        using std::abs;
        // The table keeps it, so it must be made before `first_guess` takes fewer bits.
        const std::vector<T>& slope = precise_[count + 1];
        const std::vector<T>& terms = precise_[count];
        const int at_low = sign_of(horner(terms, low));
        const int bits = bits_of<T>();
        T x = first_guess(count, low, high);
        T last_move = high - low;
        for (int round = 0; round < 4 * bits; ++round) {
            const T y = round < 16 ? horner(terms, x) : horner_or_zero(terms, x);
            if (y == 0) break;
            (sign_of(y) == at_low ? low : high) = x;
            const T dy = horner(slope, x);
            T next = abs(y) < abs(dy) * last_move ? T(x - y / dy) : T(-1);
            const bool bisects = next < low || next > high;
            if (bisects) next = (low + high) / 2;
            last_move = abs(next - x);
            x = next;
            // After a Newton step this small the next would only chase rounding errors.
            if (size_in_bits(last_move) <= size_in_bits(x) - (bisects ? bits - 2 : bits * 3 / 4)) break;
        }
        return x;
    }

    mutable derivative_table<T> precise_;
    T uncertainty_;
    bit_size peak_;
    int bits_ = bits_of<T>();
};

} // namespace furiko::detail
