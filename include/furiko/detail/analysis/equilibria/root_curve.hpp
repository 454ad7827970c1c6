#pragma once

#include <furiko/detail/analysis/branches/corrector.hpp>
#include <furiko/detail/analysis/branches/sizes.hpp>
#include <furiko/detail/analysis/branches/stability.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <map>

namespace furiko::detail {

/// A point that is nearly a root of some equations.
struct root {
    wide_vector unknowns;
    outcome ending = outcome::finished;
    wide_vector miss{};
    std::vector<equation> equations{};
    int bits = 0;

    /// By rows, the derivatives of its first n equations by its first `columns` unknowns.
    wide_matrix jacobian(std::size_t n, std::size_t columns) const {
        wide_matrix rows(n, wide_vector(columns));
        for (std::size_t i = 0; i < n; ++i)
            for (const auto& [j, slope] : equations[i].slopes)
                if (j < columns) rows[i][j] = slope;
        return rows;
    }
};

/// Equations to record. If they leave the unknowns a freedom, the corrections are at right angles to a
/// `gauge`.
struct root_equations {
    expressions misses, gauge{};
};

/// The roots of recorded equations, as a `branch_curve`: equilibria, or their folds or Hopf points.
class root_curve {
public:
    using point = root;

    static constexpr bool has_cheap_points = true;
    static constexpr double first_step = 0.0013, usual_turn = 0.08, least_feature = 1e-4;
    /// Rounding leaves a double root half of its bits.
    static int sure_bits(int bits) { return bits * 9 / 20; }

    /// `are_rates` says that the equations are those of a model, whose stability counts.
    root_curve(std::size_t unknowns, const std::function<root_equations(const expressions&)>& equations,
               bool are_rates)
        : shared_(std::make_shared<recorded>()), are_rates_(are_rates) {
        shared_->function = record([&](recording& session) {
            const expressions inputs = session.inputs(unknowns);
            const auto [misses, gauge] = equations(inputs);
            shared_->misses = misses.size();
            expressions outputs = misses;
            const auto add = [&](std::size_t row, std::size_t column, const expression& slope) {
                if (slope.id() == tape_builder::zero) return;
                shared_->places.emplace_back(row, column);
                outputs.push_back(slope);
            };
            const expression unit = 1;
            for (std::size_t j = 0; j < unknowns; ++j) {
                const expressions column = tangent(misses, {&inputs[j], 1}, {&unit, 1});
                for (std::size_t i = 0; i < column.size(); ++i) add(i, j, column[i]);
                if (j < gauge.size()) add(misses.size(), j, gauge[j]);
            }
            return outputs;
        });
    }

    /// Those of all unknowns but the parameter.
    component_sizes sizes;

    root evaluated(root at, bool /*with_slopes*/ = true) const {
        const wide_vector values = working_bits() == 53 ? outputs(shared_->in_double, at)
                                                        : outputs(shared_->wide[working_bits()], at);
        at.ending = all_in_range(values) ? outcome::finished : outcome::not_finite;
        at.bits = working_bits();
        at.miss = copy_state<wide_vector>(std::span(values).first(shared_->misses));
        at.equations.assign(shared_->misses + 1, {});
        for (std::size_t k = 0; k < shared_->places.size(); ++k)
            at.equations[shared_->places[k].first].slopes.emplace_back(shared_->places[k].second,
                                                                       values[shared_->misses + k]);
        return at;
    }
    static std::vector<equation> equations(const root& at) { return at.equations; }

    wide_vector units(const root& at) const {
        return generate_state<wide_vector>(at.unknowns.size() - 1,
                                           [&](std::size_t i) { return 2 * sizes[i]; });
    }
    static bool is_held(const root& /*at*/, std::size_t /*j*/) { return false; }
    bool has_corners() const { return shared_->function.has(is_switch); }

    std::optional<stability> stability_of(const root& at, const wide_vector& heading) const {
        if (!are_rates_) return {};
        const bits_scope scope(at.bits);
        wide_matrix bordered = at.jacobian(at.miss.size(), at.unknowns.size());
        bordered.push_back(heading);
        return stability(std::move(bordered), false, at.bits);
    }

    bool settle(const root& at, const wide_vector& /*direction*/) {
        sizes.note(at.unknowns);
        if (first_length_ == 0) first_length_ = length_of(units(at));
        return false;
    }
    static double longest_step(const root& /*at*/) { return 0.05; }

    branch_end natural_end(const root& at, double parameter_share) const {
        const bool escapes = parameter_share < 1e-6 && length_of(units(at)) > 1e6 * first_length_;
        return {.remark = escapes ? "the branch goes off to infinity" : ""};
    }

private:
    struct recorded {
        tape function; ///< gives the misses, and then the slopes that are not zero
        std::size_t misses = 0;
        std::vector<std::pair<std::size_t, std::size_t>> places; ///< the row and the column of each of those
        std::optional<tape_evaluator<double>> in_double;
        std::map<int, std::optional<tape_evaluator<any_bits>>> wide;
    };

    template <scalar T>
    wide_vector outputs(std::optional<tape_evaluator<T>>& values, const root& at) const {
        if (!values) values.emplace(shared_->function);
        values->run(cast_state<std::vector<T>>(at.unknowns));
        return generate_state<wide_vector>(values->outputs(),
                                           [&](std::size_t i) { return widen(values->output(i)); });
    }

    std::shared_ptr<recorded> shared_;
    bool are_rates_;
    any_bits first_length_ = 0;
};

using root_corrector = corrector<root_curve>;

} // namespace furiko::detail
