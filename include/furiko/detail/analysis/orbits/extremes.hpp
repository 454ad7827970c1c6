#pragma once

#include <furiko/detail/analysis/matrices.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/numbers/horner.hpp>

namespace furiko::detail {

/// The least and the largest value of each component, from the polynomials of Taylor's steps.
class extremes {
public:
    wide_vector least, largest;

    explicit extremes(const wide_vector& start) : least(start), largest(start) {}

    void add(const member& run) {
        for (std::size_t k = 0; k < run.pieces.size(); ++k) {
            const solution_piece& piece = run.pieces[k];
            // An event may have cut the step short.
            const any_bits end =
                ((k + 1 < run.pieces.size() ? run.pieces[k + 1].time : run.time) - piece.time) / piece.step;
            for (std::size_t i = 0; i < least.size(); ++i) add(i, piece.polynomials[i], end);
        }
    }

private:
    /// The terms of a step fall quickly, so its slope changes its sign but a few times.
    static constexpr int probes = 16;

    template <scalar T>
    static std::vector<T> derivative(const std::vector<T>& terms) {
        return generate_state<std::vector<T>>(std::max<std::size_t>(terms.size(), 1) - 1, [&](std::size_t k) {
            return terms[k + 1] * static_cast<int>(k + 1);
        });
    }

    void note(std::size_t i, const any_bits& value) {
        least[i] = fmin(least[i], value);
        largest[i] = fmax(largest[i], value);
    }

    void add(std::size_t i, const wide_vector& terms, const any_bits& end) {
        note(i, terms[0]);
        note(i, horner(terms, end));
        const std::vector<double> slope = derivative(cast_state<std::vector<double>>(terms));
        const double spacing = static_cast<double>(end) / probes;
        for (int probe = 0; probe < probes; ++probe) {
            double low = probe * spacing, high = low + spacing;
            const bool falls = horner(slope, low) < 0;
            if (falls == (horner(slope, high) < 0)) continue;
            for (int round = 0; round < 40; ++round)
                (falls == (horner(slope, (low + high) / 2) < 0) ? low : high) = (low + high) / 2;
            // An error in the time counts with its square.
            any_bits time = low;
            const wide_vector first = derivative(terms), second = derivative(first);
            for (int bits = 72; bits < 2 * working_bits(); bits *= 2) {
                note(i, horner(terms, time));
                const any_bits next = time - horner(first, time) / horner(second, time);
                if (next >= 0 && next <= end) time = next;
            }
            note(i, horner(terms, time));
        }
    }
};

} // namespace furiko::detail
