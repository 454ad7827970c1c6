#pragma once

#include <furiko/detail/methods/step_limits.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>
#include <furiko/detail/planning/plan.hpp>
#include <furiko/detail/time/elapsed.hpp>
#include <furiko/run/result.hpp>

namespace furiko::detail {

/// The polynomials of all steps of a run at these bits, and where it ended.
struct kept_steps final : kept_solution {
    member end;
    int bits;
    core::precision shown;

    kept_steps(member last, int run_bits, const core::precision& wanted)
        : end(std::move(last)), bits(run_bits), shown(wanted) {}

    std::vector<solution_step<core::state>> steps() const override {
        const core_scope scope(shown);
        std::vector<solution_step<core::state>> all;
        for (const solution_piece& piece : end.pieces) {
            all.push_back({{piece.time, shown}, {piece.step, shown}, {}});
            std::vector<core::state>& terms = all.back().terms;
            for (std::size_t i = 0; i < piece.polynomials.size(); ++i)
                for (std::size_t k = 0; k < piece.polynomials[i].size(); ++k) {
                    if (k == terms.size())
                        terms.emplace_back(piece.polynomials.size(), core::real(exact(), shown));
                    terms[k][i].assign(piece.polynomials[i][k], shown);
                }
        }
        return all;
    }

    core::state state_at(const exact& time) const override {
        const default_float_mode mode;
        const std::vector<solution_piece>& pieces = end.pieces;
        const any_bits t = precise_time(time, bits), nearest = shown.rounded(time),
                       last = shown.rounded(end.time);
        const bits_scope scope(with_guard_bits(bits));
        // A time that only rounds to an end of the run counts as that end.
        if (nearest == last && (pieces.empty() || !((end.time - t) * pieces[0].step > 0)))
            return reals(end.state, shown);
        const any_bits first = pieces.empty() ? last : shown.rounded(pieces[0].time);
        if (nearest < std::min(first, last) || nearest > std::max(first, last) || isnan(nearest))
            refuse("the time " + to_string(nearest, 17) + " lies outside the kept solution");

        const auto has_begun = [&](const solution_piece& piece) {
            return (t - piece.time) * piece.step >= 0;
        };
        const solution_piece& piece =
            *(std::partition_point(pieces.begin() + 1, pieces.end(), has_begun) - 1);
        return reals(values_at(piece.polynomials, (t - piece.time) / piece.step), shown);
    }
};

inline solution_keeper keeper_for(int bits, const core::precision& shown) {
    return
        [bits, shown](member&& m) { return std::make_shared<const kept_steps>(std::move(m), bits, shown); };
}

inline solution_keeper keeper_for(const run_request& asked) {
    return asked.options.keep_solution ? keeper_for(asked.line.bits, asked.scalar) : nullptr;
}

} // namespace furiko::detail
