#pragma once

#include <furiko/detail/analysis/equilibria/root_curve.hpp>
#include <furiko/detail/tape/scattered_constants.hpp>

// The mode that is neither damped nor growing, at a fold or a Hopf point.
namespace furiko::detail {

struct complex_vector {
    wide_vector real, imag;

    complex_vector conjugate() const { return {real, plus_multiple(imag, -2, imag)}; }
    /// With the conjugate of this one.
    wide_eigenvalue inner_product(const complex_vector& b) const {
        return {dot<any_bits>(real, b.real) + dot<any_bits>(imag, b.imag),
                dot<any_bits>(real, b.imag) - dot<any_bits>(imag, b.real)};
    }
    complex_vector times(const wide_eigenvalue& z) const {
        const wide_vector zeros(real.size());
        return {plus_multiple(plus_multiple(zeros, z.real, real), -z.imag, imag),
                plus_multiple(plus_multiple(zeros, z.real, imag), z.imag, real)};
    }
};

/// Solves (A - shift) z = b, as a real system of twice the size. If that is singular, z is NaN.
inline complex_vector solve_shifted(const wide_matrix& a, const wide_eigenvalue& shift,
                                    const complex_vector& b) {
    const std::size_t n = a.size();
    lu_matrix<any_bits> matrix(2 * n);
    wide_vector z;
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j < n; ++j)
            matrix(2 * i, 2 * j) = matrix(2 * i + 1, 2 * j + 1) = i == j ? a[i][j] - shift.real : a[i][j];
        matrix(2 * i, 2 * i + 1) = shift.imag;
        matrix(2 * i + 1, 2 * i) = -shift.imag;
        z.insert(z.end(), {b.real[i], b.imag[i]});
    }
    if (matrix.factor())
        matrix.solve(z);
    else
        z.assign(2 * n, wide::nan());
    return {generate_state<wide_vector>(n, [&](std::size_t i) { return z[2 * i]; }),
            generate_state<wide_vector>(n, [&](std::size_t i) { return z[2 * i + 1]; })};
}

/// The eigenvector of length 1 whose eigenvalue is i times this frequency, by inverse iteration. Its real
/// part is the longer one.
inline complex_vector mode_of(const wide_matrix& a, const any_bits& frequency) {
    any_bits size = frequency;
    for (const wide_vector& row : a) size += length_of(row);
    const any_bits offset = ldexp(size == 0 ? any_bits(1) : size, -working_bits() * 2 / 3);
    complex_vector mode{
        generate_state<wide_vector>(a.size(), [](std::size_t i) { return scattered(i, 0).as<any_bits>(); }),
        wide_vector(a.size())};
    for (int round = 0; round < 2; ++round) mode = solve_shifted(a, {offset, frequency}, mode);
    mode = mode.times({1 / sqrt(mode.inner_product(mode).real), 0});
    return length_of(mode.real) < length_of(mode.imag) ? mode.times({0, 1}) : mode;
}

/// The first Lyapunov coefficient of a Hopf point, by Kuznetsov's formula. With A q = i w q, A^T p = -i w p
/// and <q, q> = <p, q> = 1, and with the second and third derivatives B and C of the rates, it is
///
///     Re <p, C(q, q, q*) - 2 B(q, A^-1 B(q, q*)) + B(q*, (2 i w - A)^-1 B(q, q))> / (2 w).
class lyapunov_coefficient {
public:
    /// The rates take the state and then any parameters.
    explicit lyapunov_coefficient(const tape& rates)
        : n_(rates.outputs.size()), second_(derivative(rates, 2)), third_(derivative(rates, 3)) {}

    /// It is 0 if its terms cancel to these bits, and NaN if A is singular.
    any_bits at(const wide_vector& point, const wide_matrix& a, const any_bits& frequency, int bits) const {
        const auto transposed = generate_state<wide_matrix>(n_, [&](std::size_t j) {
            return generate_state<wide_vector>(n_, [&](std::size_t i) { return a[i][j]; });
        });
        const complex_vector q = mode_of(a, frequency), adjoint = mode_of(transposed, frequency).conjugate();
        const wide_eigenvalue overlap = adjoint.inner_product(q);
        const complex_vector p =
            adjoint.times(overlap).times({1 / (pow(overlap.real, 2) + pow(overlap.imag, 2)), 0});

        const auto b = [&](const complex_vector& u, const complex_vector& v) {
            return applied(second_, point, {u, v});
        };
        const std::array terms{
            applied(third_, point, {q, q, q.conjugate()}),
            b(q, solve_shifted(a, {0, 0}, b(q, q.conjugate()))).times({-2, 0}),
            b(q.conjugate(), solve_shifted(a, {0, 2 * frequency}, b(q, q))).times({-1, 0})};
        any_bits total = 0, size = 0;
        for (const complex_vector& each : terms) {
            total += p.inner_product(each).real;
            size += sqrt(each.inner_product(each).real * p.inner_product(p).real);
        }
        return abs(total) <= ldexp(size, -bits) ? any_bits(0) : total / (2 * frequency);
    }

private:
    /// It takes what the rates take, and then one direction for each order.
    static tape derivative(const tape& rates, int order) {
        return record([&](recording& session) {
            const expressions point = session.inputs(rates.inputs);
            expressions values = replay(rates, point);
            for (int k = 0; k < order; ++k)
                values =
                    tangent(values, std::span(point).first(values.size()), session.inputs(values.size()));
            return values;
        });
    }

    /// The sum over all choices of the real or the imaginary part of each direction.
    complex_vector applied(const tape& form, const wide_vector& point,
                           const std::vector<complex_vector>& directions) const {
        complex_vector total{wide_vector(n_), wide_vector(n_)};
        for (unsigned choice = 0; choice < 1U << directions.size(); ++choice) {
            wide_vector inputs = point;
            for (std::size_t k = 0; k < directions.size(); ++k) {
                const wide_vector& part = (choice >> k & 1U) == 0 ? directions[k].real : directions[k].imag;
                inputs.insert(inputs.end(), part.begin(), part.end());
            }
            const int power_of_i = std::popcount(choice);
            wide_vector& part = power_of_i % 2 == 0 ? total.real : total.imag;
            part = plus_multiple(part, power_of_i < 2 ? 1 : -1, outputs_at(form, inputs));
        }
        return total;
    }

    std::size_t n_;
    tape second_, third_;
};

/// The equations of a fold or a Hopf point. The unknowns are x, a vector v of length 1, for a Hopf point the
/// square k of its frequency, and the parameters:
///
///     a fold: f = 0 and A v = 0        a Hopf point: f = 0 and (A^2 + k) v = 0
///
/// The second stay regular where k reaches 0. They leave v free to turn in its plane.
inline root_equations critical_equations(const tape& rates, bool is_hopf, const expressions& unknowns) {
    const std::size_t n = rates.outputs.size();
    const auto x = std::span(unknowns).first(n), v = std::span(unknowns).subspan(n, n);
    expressions inputs(x.begin(), x.end());
    inputs.insert(inputs.end(), unknowns.end() - static_cast<std::ptrdiff_t>(rates.inputs - n),
                  unknowns.end());
    const expressions f = replay(rates, inputs), once = tangent(f, x, v),
                      twice = is_hopf ? tangent(f, x, once) : expressions();

    root_equations made{f};
    expression square = 0, along = 0;
    for (std::size_t i = 0; i < n; ++i) {
        made.misses.push_back(is_hopf ? twice[i] + unknowns[2 * n] * v[i] : once[i]);
        square += v[i] * v[i];
        along += v[i] * once[i];
    }
    made.misses.push_back(square - 1);
    if (is_hopf) made.gauge.resize(n);
    for (std::size_t i = 0; is_hopf && i < n; ++i) made.gauge.push_back(once[i] - along * v[i]);
    return made;
}

/// Those unknowns, at a point that has x and the parameters.
inline wide_vector critical_unknowns(wide_vector point, const wide_matrix& a,
                                     const std::optional<any_bits>& frequency) {
    const wide_vector real = mode_of(a, frequency.value_or(0)).real;
    wide_vector added = plus_multiple(wide_vector(a.size()), 1 / length_of(real), real);
    if (frequency) added.push_back(*frequency * *frequency);
    point.insert(point.begin() + std::ssize(a), added.begin(), added.end());
    return point;
}

} // namespace furiko::detail
