#pragma once

#include <algorithm>
#include <furiko/detail/bounds/point_noise.hpp>
#include <optional>
#include <vector>

// A removable 0/0. Its recurrence divides rounding errors by the distance to the root, order after order.
namespace furiko::detail {

/// a = quotient * d + remainder, up to the degree of a.
template <scalar T>
struct root_division {
    std::vector<T> quotient, remainder;
};

/// Weierstrass division by a power series d whose term number m outweighs all others together, at some
/// radius. Then d has m roots within it, the remainder has m terms, and it is zero if a shares those roots.
///
/// The terms of order m and up give a system for the quotient with d[m] on its diagonal. That is dominant, so
/// Gaussian elimination needs no pivoting, and leaves m + 1 entries in each row.
template <scalar T>
root_division<T> divide_out_roots(const std::vector<T>& a, const std::vector<T>& d, std::size_t m) {
    const std::size_t count = a.size() - m;
    std::vector<std::vector<T>> upper;
    std::vector<T> q(count);
    for (std::size_t k = 0; k < count; ++k) {
        std::vector<T> row(d.rend() - static_cast<std::ptrdiff_t>(k + m + 1), d.rend());
        q[k] = a[k + m];
        for (std::size_t i = 0; i < k; ++i) {
            if (row[i] == 0) continue;
            for (std::size_t j = 1; j <= m; ++j) row[i + j] -= row[i] * upper[i][j];
            q[k] -= row[i] * q[i];
        }
        const T pivot = row[k];
        q[k] /= pivot;
        for (T& entry : upper.emplace_back(row.begin() + static_cast<std::ptrdiff_t>(k), row.end()))
            entry /= pivot;
    }
    for (std::size_t k = count; k-- > 0;)
        for (std::size_t j = 1; j <= m && k + j < count; ++j) q[k] -= upper[k][j] * q[k + j];

    std::vector<T> remainder(a.begin(), a.begin() + static_cast<std::ptrdiff_t>(m));
    for (std::size_t k = 0; k < m; ++k)
        for (std::size_t j = 0; j <= k && j < count; ++j) remainder[k] -= q[j] * d[k - j];
    return {std::move(q), std::move(remainder)};
}

/// Finds and cancels the roots that a numerator and its divisor share.
template <class Series>
class common_roots {
public:
    using T = typename Series::number;
    using Real = typename Series::rough_number;

    struct cancelled {
        std::vector<T> terms;
        estimate<Real> bound;
    };

    common_roots(const series_program& program, const Series& series, const series_bounds<Real>& bounds)
        : program_(program), series_(series), bounds_(bounds), rough_(bounds.polynomials) {}

    /// The quotient's series without the roots, if they are common to within rounding.
    std::optional<cancelled> cancel(const series_node& each) {
        using std::abs;
        const auto [top, bottom] = each.operands;
        const int roots = roots_nearby(bottom);
        if (roots == 0 || !(bounds_[top].error + bounds_[bottom].error < infinity)) return {};
        const Real least = abs(rough_.term(bottom, roots)) / 2;
        // Beside a divisor that is mostly rounding, any numerator would seem to vanish.
        if (!(certainty * certainty * certainty * bounds_[bottom].noise < least)) return {};

        auto [quotient, remainder] =
            divide_out_roots(terms_of(top), terms_of(bottom), static_cast<std::size_t>(roots));
        Real norm = 0, left_over = 0, beyond = 0, dropped = 0;
        for (std::size_t k = 0; k < quotient.size(); ++k) {
            const Real size = abs(roughly<Real>(quotient[k]));
            if (k > 0) beyond += abs(rough_.term(bottom, rough_.degree() + 1 - static_cast<int>(k)));
            dropped += size * beyond;
            norm += size;
        }
        for (const T& term : remainder) left_over += abs(roughly<Real>(term));
        const Real noise = bounds_[top].noise + norm * bounds_[bottom].noise;
        if (!(left_over <= certainty * noise) || (roots > 1 && !must_cancel(each, roots, norm))) return {};

        // Dividing by a root within the step is like taking a derivative, which raises the last terms.
        Real error = bounds_[top].error + norm * bounds_[bottom].error + dropped;
        for (int k = 1; k <= roots; ++k) error *= Real(rough_.degree()) / k;
        return cancelled{std::move(quotient), {error / least, noise / least}};
    }

    /// After a step: the length, in such steps, of one that would pass a root that a numerator and its
    /// divisor both head for; or 0. Steps that crept up to it would gather the rounding errors of 0/0.
    Real length_to_pass() const {
        using std::abs;
        for (const series_node& each : program_.nodes) {
            const auto [top, bottom] = each.operands;
            if (each.op != operation::divide || 8 * rough_[bottom].tail < abs(rough_[bottom].first) ||
                !bounds_.is_live(each.out))
                continue;
            const Real to_pole = root_ahead(bottom);
            if (to_pole > 0 && to_pole < 16 && 16 * abs(root_ahead(top) - to_pole) < to_pole)
                return 1.5 * to_pole;
        }
        return 0;
    }

    /// About where a divisor vanishes, if it may before the fraction `end`, and with what multiplicity.
    std::optional<std::pair<T, int>> root_of(node_id divisor, const T& end) const {
        using std::abs;
        const int roots = std::max(roots_nearby(divisor), 1);
        derivative_table<T> path(terms_of(divisor));
        T s = T(1) / 2, height = horner(path[0], s);
        for (int round = 0; round < 16; ++round) { // Newton's method, for as long as it gains
            const T slope = horner(path[1], s);
            if (!(static_cast<T>(roots) * abs(height) < 4 * end * abs(slope))) break;
            const T next = s - static_cast<T>(roots) * height / slope, lower = horner(path[0], next);
            if (!(abs(lower) < abs(height))) break;
            std::tie(s, height) = std::pair(next, lower);
        }
        return 8 * s > -1 && 8 * s < 9 * end ? std::optional(std::pair(s, roots)) : std::nullopt;
    }

private:
    std::vector<T> terms_of(node_id id) const {
        std::vector<T> terms;
        for (int k = 0; k <= rough_.degree(); ++k) terms.push_back(series_.coefficient(id, k));
        return terms;
    }

    /// By Rouche's theorem, a polynomial whose term number m is twice all others together at some radius has
    /// m roots within it. A multiple root at the end of the step needs a radius of several steps.
    int roots_nearby(node_id id) const {
        using std::abs;
        for (int radius = 1; radius <= 32; radius *= 2) {
            Real power = 1, total = 0, lead = 0;
            int roots = 0;
            for (int k = 0; k <= rough_.degree(); ++k, power *= radius) {
                const Real size = abs(rough_.term(id, k)) * power;
                total += size;
                if (size > lead && 2 * k <= rough_.degree()) std::tie(lead, roots) = std::pair(size, k);
            }
            if (3 * lead > 2 * total) return roots;
        }
        return 0;
    }

    /// In steps, from the end of this one. Newton's correction is the distance to a root over its
    /// multiplicity, so its values at both ends give the two.
    Real root_ahead(node_id id) const {
        const auto [middle, value, slope] = rough_.outline_of(id);
        const Real before = -rough_[id].first / rough_.term(id, 1), after = -value / slope;
        return after > 0 && before > after ? after / (before - after) : Real(0);
    }

    /// A multiple root may really be a narrow notch, as in x^2 / (x^2 + 1e-16), whose width only closer steps
    /// can show. So it is cancelled only where such steps would gather more and more rounding, as in (1 - cos
    /// x) / x^2. A step's share of that is the operands' noise over the distance to the power m - 1.
    bool must_cancel(const series_node& each, int roots, const Real& quotient) {
        const auto [top, bottom] = each.operands;
        if (rough_[bottom].first == 0) return true;
        const Real root = -rough_.term(bottom, roots - 1) / (roots * rough_.term(bottom, roots));
        const Real distance = root > 0.5 ? -root : 1 - root;
        const auto noise_at = [&, top = top, bottom = bottom](const Real& s) {
            if (!noise_) noise_.emplace(program_, bounds_);
            noise_->find_at(s);
            return (*noise_)[top] + quotient * (*noise_)[bottom];
        };
        const Real further = noise_at(root + distance), closer = noise_at(root + distance / 4);
        return closer * two_to_the<Real>(2 * (roots - 1)) > 2 * further;
    }

    const series_program& program_;
    const Series& series_;
    const series_bounds<Real>& bounds_;
    const rough_polynomials<Real>& rough_;
    std::optional<point_noise<Real>> noise_;
};

} // namespace furiko::detail
