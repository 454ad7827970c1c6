#pragma once

#include <furiko/detail/analysis/orbits/problem.hpp>
#include <furiko/numbers/pi.hpp>

namespace furiko::detail {

/// What is known of one segment of a shot, once it has been integrated with its tangent vectors.
struct leg {
    /// By rows: the derivatives of its end by its start, by its duration and by the parameter.
    wide_matrix slopes{};
    wide_vector rates{}; ///< at its start
    /// After each step: the time since its start, and by how many bits errors have grown.
    std::vector<std::pair<double, double>> growth{};
    /// By how many bits its directions differ in their growth.
    int depth = 0;
    /// The largest size of each component.
    wide_vector reach{};

    /// What it makes of a small change of its start.
    wide_vector carried(const wide_vector& change) const {
        return generate_state<wide_vector>(change.size(),
                                           [&](std::size_t i) { return dot<any_bits>(change, slopes[i]); });
    }
};

/// A closed curve that is nearly an orbit. Its period is cut into segments, each of which is integrated from
/// a start of its own. So no error has to pass through the growth of the whole period.
struct shot {
    /// The start and the duration of each segment, and last the parameter.
    wide_vector unknowns;
    std::vector<int> turns;
    /// If the period is held: its product with the `pace` of the drive, which no parameter changes.
    any_bits cycle = 0;
    /// With a drive, the part of the period after which the first segment begins. It keeps clear of a reset.
    double delay = 0;

    outcome ending = outcome::finished;
    /// By how much each segment misses the start of the next.
    wide_vector miss{};
    std::vector<event_record> events{};
    std::vector<leg> legs{};
    int bits = 0; ///< of the legs

    std::size_t size() const { return turns.size(); }
    std::size_t segments() const { return unknowns.size() / (size() + 1); }
    std::size_t place_of(std::size_t segment) const { return segment * (size() + 1); }
    wide_vector start(std::size_t segment = 0) const {
        return copy_state<wide_vector>(std::span(unknowns).subspan(place_of(segment), size()));
    }
    any_bits& duration(std::size_t segment) { return unknowns[place_of(segment) + size()]; }
    const any_bits& duration(std::size_t segment) const { return unknowns[place_of(segment) + size()]; }
    const any_bits& parameter() const { return unknowns.back(); }

    any_bits period() const {
        any_bits total = 0;
        for (std::size_t k = 0; k < segments(); ++k) total += duration(k);
        return total;
    }
    /// How far an angle advances in one period.
    any_bits turned(std::size_t i) const {
        return turns[i] == 0 ? any_bits(0) : 2 * pi<any_bits>() * turns[i];
    }

    std::size_t steps() const {
        std::size_t total = 0;
        for (const leg& each : legs) total += each.growth.size();
        return total;
    }
    /// In bits.
    double growth() const {
        double total = 0;
        for (const leg& each : legs) total += each.growth.empty() ? 0 : each.growth.back().second;
        return total;
    }
    /// With these, products of the legs keep the small multipliers beside the large ones, down to the least
    /// that a double holds.
    int bits_for_products() const {
        int depth = 0;
        for (const leg& each : legs) depth += each.depth;
        return bits + 16 + std::min(depth, 1024 + static_cast<int>(growth()));
    }

    /// By rows, the derivative of the end of the last segment by the start of the first.
    wide_matrix monodromy() const {
        const bits_scope scope(bits_for_products());
        const std::size_t n = size();
        wide_matrix product(n, wide_vector(n));
        for (std::size_t j = 0; j < n; ++j) {
            wide_vector column(n);
            column[j] = 1;
            for (const leg& each : legs) column = each.carried(column);
            for (std::size_t i = 0; i < n; ++i) product[i][j] = column[i];
        }
        return product;
    }
};

/// The most by which a matrix magnifies an error, in bits.
inline int growth_in(const wide_matrix& matrix) {
    any_bits largest = 1;
    for (const wide_vector& row : matrix) largest = fmax(largest, length_of(row));
    return static_cast<int>(wide::top(largest));
}

} // namespace furiko::detail
