#pragma once

#include <furiko/detail/analysis/matrices.hpp>
#include <furiko/detail/analysis/orbits/problem.hpp>
#include <furiko/numbers/pi.hpp>
#include <vector>

namespace furiko::detail {

using wide_vector = std::vector<any_bits>;

inline any_bits length_of(std::span<const any_bits> x) { return sqrt(dot<any_bits>(x, x)); }

/// A closed curve that is nearly an orbit. Its period is cut into equal segments, each of which is integrated
/// from a start of its own. So no error has to pass through the growth of the whole period.
struct shot {
    /// The start of each segment, then the period, then the parameter.
    wide_vector unknowns;
    std::vector<int> turns;
    outcome ending = outcome::finished;

    /// By how much each segment misses the start of the next.
    wide_vector miss{};
    /// For each segment, the derivatives of its end by its start, by the period and by the parameter.
    std::vector<wide_matrix> slopes{};
    wide_vector start_rates{};
    std::vector<event_record> events{};

    std::size_t size() const { return turns.size(); }
    std::size_t segments() const { return (unknowns.size() - 2) / size(); }
    std::span<const any_bits> start(std::size_t segment = 0) const {
        return std::span(unknowns).subspan(segment * size(), size());
    }
    const any_bits& period() const { return unknowns[unknowns.size() - 2]; }
    const any_bits& parameter() const { return unknowns.back(); }

    /// The derivative of the end of the last segment by the start of the first.
    wide_matrix monodromy() const {
        const std::size_t n = size();
        wide_matrix product(n, wide_vector(n));
        for (std::size_t j = 0; j < n; ++j) {
            wide_vector column(n);
            column[j] = 1;
            for (std::size_t k = 0; k < slopes.size(); ++k) column = carried(k, column);
            for (std::size_t i = 0; i < n; ++i) product[i][j] = column[i];
        }
        return product;
    }
    /// What a segment makes of a small change of its start.
    wide_vector carried(std::size_t segment, const wide_vector& change) const {
        return generate_state<wide_vector>(
            size(), [&](std::size_t i) { return dot<any_bits>(change, slopes[segment][i]); });
    }

    /// The most by which one segment magnifies an error, in bits.
    int growth() const {
        int bits = 0;
        for (const wide_matrix& each : slopes) bits = std::max(bits, growth_of(each));
        return bits;
    }
    static int growth_of(const wide_matrix& matrix) {
        any_bits largest = 1;
        for (const wide_vector& row : matrix)
            largest = fmax(largest, length_of(std::span(row).first(matrix.size())));
        return static_cast<int>(wide::top(largest));
    }
};

/// Integrates shots at the working precision. At 53 bits it computes in double.
class shooter {
public:
    explicit shooter(const orbit_problem& given)
        : given_(given), n_(given.size()), free_(given.system.parameters().size()),
          system_(given.system, n_ + free_) {}

    shot shoot(wide_vector unknowns, std::vector<int> turns) const {
        shot made{std::move(unknowns), std::move(turns)};
        const std::size_t count = made.segments();
        for (std::size_t k = 0; k < count && made.ending == outcome::finished; ++k) {
            const wide_vector end = add_segment(made, k, count);
            for (std::size_t i = 0; i < end.size(); ++i)
                made.miss.push_back(
                    end[i] - (k + 1 < count ? made.start(k + 1)[i] : made.start()[i] + turned(made, i)));
        }
        if (made.ending == outcome::finished)
            made.start_rates = rates_at(made.start(), given_.from, made.parameter());
        else
            made.miss.clear();
        return made;
    }

    /// The same curve, with each segment cut into parts.
    shot divided(const shot& whole, std::size_t parts) const {
        const std::size_t count = whole.segments() * parts;
        shot finer{wide_vector(count * n_), whole.turns};
        finer.unknowns.insert(finer.unknowns.end(), {whole.period(), whole.parameter()});
        for (std::size_t k = 0; k < count && finer.ending == outcome::finished; ++k) {
            const auto start = k % parts == 0 ? copy_state<wide_vector>(whole.start(k / parts))
                                              : add_segment(finer, k - 1, count);
            std::copy(start.begin(), start.end(), &finer.unknowns[k * n_]);
        }
        return finer.ending == outcome::finished ? shoot(std::move(finer.unknowns), whole.turns) : finer;
    }

    /// How far an angle advances in one period.
    static any_bits turned(const shot& curve, std::size_t i) {
        return curve.turns[i] == 0 ? any_bits(0) : 2 * pi<any_bits>() * curve.turns[i];
    }

private:
    /// Returns its end, or nothing if it fails.
    wide_vector add_segment(shot& curve, std::size_t k, std::size_t count) const {
        const exact length = exact(curve.period()) / count;
        const timeline line{given_.from + k * length, given_.from + (k + 1) * length, working_bits()};
        auto start = copy_state<wide_vector>(curve.start(k));
        start.resize(n_ + free_, curve.parameter());
        observer_list none;
        member end = system_.run({.line = line, .caller = given_.caller, .max_steps = given_.max_steps}, {},
                                 working_bits() == 53 ? taylor_runners<plain_series<double>>
                                                      : taylor_runners<limb_series>,
                                 system_.with_unit_tangents(std::move(start)), none);
        curve.ending = *end.ending;
        if (curve.ending != outcome::finished) return {};

        wide_vector last(end.state.begin(), end.state.begin() + static_cast<std::ptrdiff_t>(n_));
        const wide_vector rates = rates_at(last, line.until, curve.parameter());
        wide_matrix& slopes = curve.slopes.emplace_back(n_);
        for (std::size_t i = 0; i < n_; ++i) {
            for (std::size_t j = 0; j < n_; ++j) slopes[i].push_back(end.state[system_.place(i, j)]);
            slopes[i].push_back(rates[i] / count);
            slopes[i].push_back(free_ == 0 ? any_bits(0) : end.state[system_.place(i, n_)]);
        }
        curve.events.insert(curve.events.end(), end.events.begin(), end.events.end());
        return last;
    }

    wide_vector rates_at(std::span<const any_bits> x, const exact& time, const any_bits& parameter) const {
        auto point = copy_state<wide_vector>(x);
        point.push_back(time.as<any_bits>());
        point.resize(n_ + 1 + free_, parameter);
        return outputs_at(given_.system.recorded().rates, point);
    }

    const orbit_problem& given_;
    std::size_t n_, free_;
    variational_system system_;
};

} // namespace furiko::detail
