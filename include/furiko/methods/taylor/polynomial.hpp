#pragma once

#include <cmath>
#include <furiko/detail/engine/series_program.hpp>
#include <vector>

namespace furiko::detail {

template <scalar T>
T horner(const std::vector<T>& terms, const T& x) {
    T total = 0;
    for (std::size_t k = terms.size(); k-- > 0;) total = total * x + terms[k];
    return total;
}

template <scalar T>
int sign_of(const T& x) {
    return x < 0 ? -1 : x > 0 ? 1 : 0;
}

/// Finds where a polynomial changes sign on [0, 1]. Between two roots of its derivative it has at most one,
/// and so on up to a derivative that a simple bound shows to have none.
template <scalar T>
class root_finder {
public:
    root_finder(std::vector<T> terms, int bits) : bits_(bits) { add_level(std::move(terms)); }

    T value(const T& x) const { return horner(levels_[0].terms, x); }
    /// The sum of the terms' sizes, which sets the rounding error of the value.
    T scale(const T& x) const { return horner(levels_[0].sizes, x); }

    /// Ends of the pieces of [0, 1] on each of which the sign changes at most once, the last being 1.
    std::vector<T> pieces() {
        std::vector<T> ends;
        split(0, 1, 0, ends);
        return ends;
    }

    /// The first point of a piece that has the sign of its end, or is zero.
    T crossing(const T& low, const T& high) {
        const int after = sign_of(value(high));
        if (sign_of(value(low)) != -after) return low;
        T x = root(0, low, high);
        for (T nudge = x * power_of_two<T>(-bits_); sign_of(value(x)) == -after && nudge > 0; nudge *= 2)
            x = std::min(high, T(x + nudge));
        return x;
    }

private:
    static constexpr std::size_t highest_level = 12;
    static constexpr int deepest_split = 12;

    struct level {
        std::vector<T> terms, sizes;
    };

    void add_level(std::vector<T> terms) {
        using std::abs;
        std::vector<T> sizes = terms;
        for (T& size : sizes) size = abs(size);
        levels_.push_back({std::move(terms), std::move(sizes)});
    }

    const level& derivative(std::size_t count) {
        while (levels_.size() <= count) {
            std::vector<T> terms;
            for (std::size_t k = 1; k < levels_.back().terms.size(); ++k)
                terms.push_back(levels_.back().terms[k] * static_cast<T>(k));
            add_level(std::move(terms));
        }
        return levels_[count];
    }

    bool keeps_sign(std::size_t count, const T& low, const T& high) {
        using std::abs;
        const T reach = horner(derivative(count + 1).sizes, high) * (high - low) / 2;
        return abs(horner(derivative(count).terms, T((low + high) / 2))) >= reach;
    }

    void split(const T& low, const T& high, int depth, std::vector<T>& ends) {
        std::size_t count = 0;
        while (count <= highest_level && !keeps_sign(count, low, high)) ++count;
        if (count > highest_level && depth < deepest_split) {
            split(low, (low + high) / 2, depth + 1, ends);
            return split((low + high) / 2, high, depth + 1, ends);
        }
        std::vector<T> points{high};
        for (; count > 1; --count) {
            std::vector<T> roots;
            T left = low;
            for (const T& right : points) {
                const std::vector<T>& terms = derivative(count - 1).terms;
                if (sign_of(horner(terms, left)) * sign_of(horner(terms, right)) < 0)
                    roots.push_back(root(count - 1, left, right));
                else if (right != high && horner(terms, right) == 0)
                    roots.push_back(right);
                left = right;
            }
            roots.push_back(high);
            points = std::move(roots);
        }
        ends.insert(ends.end(), points.begin(), points.end());
    }

    /// Newton's method, with bisection wherever it leaves the bracket or slows down.
    T root(std::size_t count, T low, T high) {
        using std::abs;
        const std::vector<T>& slope = derivative(count + 1).terms;
        const std::vector<T>& terms = derivative(count).terms;
        const int at_low = sign_of(horner(terms, low));
        T x = (low + high) / 2;
        T last_move = high - low;
        for (int round = 0; round < 4 * bits_; ++round) {
            const T y = horner(terms, x);
            if (y == 0) break;
            (sign_of(y) == at_low ? low : high) = x;
            const T dy = horner(slope, x);
            T next = abs(y) < abs(dy) * last_move ? T(x - y / dy) : T(-1);
            if (next < low || next > high) next = (low + high) / 2;
            last_move = abs(next - x);
            x = next;
            if (size_in_bits(last_move) <= size_in_bits(x) - bits_ + 2) break;
        }
        return x;
    }

    std::vector<level> levels_;
    int bits_;
};

} // namespace furiko::detail
