#pragma once

#include <furiko/detail/analysis/orbits/shot.hpp>
#include <furiko/detail/loop/variational.hpp>

namespace furiko::detail {

/// Keeps the tangents of a segment orthonormal, in the units of the components, and multiplies the triangular
/// factors of its steps. So a direction that shrinks keeps its digits beside one that grows.
template <scalar T>
class leg_frame final : public observer_list {
public:
    /// Tangent j begins at place (j + 1) * stride of the state.
    leg_frame(const wide_vector& sizes, std::size_t stride)
        : n_(sizes.size()), stride_(stride), product_(n_ * n_), reach_(n_) {
        adjusts_steps = true;
        for (std::size_t i = 0; i < n_; ++i) {
            units_.push_back(narrow<T>(ldexp(any_bits(1), wide::top(sizes[i]))));
            product_[i * n_ + i] = 1;
        }
    }

    wide_vector in_units(wide_vector state) const {
        for (std::size_t j = 0; j < n_; ++j) state[(j + 1) * stride_ + j] = widen(units_[j]);
        return state;
    }

    /// All but the rates, and the slopes by the duration and the parameter.
    leg result(const wide_vector& end) {
        leg made{wide_matrix(n_, wide_vector(n_ + 2)), {}, std::move(growth_), 0, widen_state(reach_)};
        const wide_vector product = widen_state(product_);
        if (!all_in_range(product)) return {};
        std::int64_t largest = 0, least = 0;
        for (std::size_t k = 0; k < n_ * n_; ++k) {
            if (product[k] != 0) largest = std::max(largest, wide::top(product[k]));
            if (k % (n_ + 1) == 0)
                least = std::min(least, product[k] == 0 ? -deepest : wide::top(product[k]));
        }
        made.depth = static_cast<int>(largest - std::max(least, -deepest));
        const bits_scope scope(working_bits() + made.depth);
        for (std::size_t j = 0; j < n_; ++j)
            for (std::size_t i = 0; i < n_; ++i) {
                for (std::size_t k = 0; k <= j; ++k)
                    made.slopes[i][j] += end[(k + 1) * stride_ + i] * product[k * n_ + j];
                made.slopes[i][j] /= widen(units_[j]);
            }
        return made;
    }

private:
    static constexpr std::int64_t deepest = 1024;

    bool adjust(std::size_t /*index*/, const any_bits& elapsed, std::span<any_bits> state) override {
        if constexpr (std::same_as<T, any_bits>) renew(elapsed, state);
        return true;
    }
    bool adjust(std::size_t /*index*/, double elapsed, std::span<double> state) override {
        if constexpr (std::same_as<T, double>) renew(elapsed, state);
        return true;
    }

    void renew(const T& elapsed, std::span<T> state) {
        using std::abs;
        growth_.emplace_back(static_cast<double>(elapsed), growth_.empty() ? 0 : growth_.back().second);
        std::vector<T> frame(n_ * n_);
        for (std::size_t i = 0; i < n_; ++i) {
            reach_[i] = std::max<T>(reach_[i], abs(state[i]));
            for (std::size_t j = 0; j < n_; ++j) frame[j * n_ + i] = state[(j + 1) * stride_ + i] / units_[i];
        }
        const std::vector<T> r = orthonormalise<T>(frame, n_);
        if (!all_in_range(frame)) return; // a reset has flattened it
        double largest = 1;
        for (std::size_t i = 0; i < n_; ++i) {
            for (std::size_t j = 0; j < n_; ++j) state[(j + 1) * stride_ + i] = frame[j * n_ + i] * units_[i];
            largest = std::max(largest, static_cast<double>(r[i * n_ + i]));
        }
        multiply_triangles(r, product_, n_);
        growth_.back().second += std::log2(std::min(largest, 0x1p100));
    }

    std::size_t n_, stride_;
    std::vector<T> units_, product_, reach_;
    std::vector<std::pair<double, double>> growth_;
};

/// Integrates pieces of an orbit at the working precision. At 53 bits it computes in double.
class shooter {
public:
    struct piece {
        wide_vector start;
        any_bits parameter;
        exact from, until;
    };

    explicit shooter(const orbit_problem& given)
        : given_(given), n_(given.size()), free_(given.system.parameters().size()),
          plain_(with_resets_listed(given.system), 0),
          with_tangents_(with_resets_listed(given.system), n_ + free_) {}

    /// Only the first components of the state that it returns are the model's.
    member run(const piece& part, std::uint64_t max_steps = UINT64_MAX, bool keeps_solution = false) const {
        observer_list none;
        return run(plain_, part, with_parameter(part), none, max_steps, keeps_solution);
    }

    /// The same with tangent vectors, from which it makes a leg.
    member run(const piece& part, std::uint64_t max_steps, const wide_vector& sizes, leg& made) const {
        return working_bits() == 53 ? run_in<double>(part, max_steps, sizes, made)
                                    : run_in<any_bits>(part, max_steps, sizes, made);
    }

    wide_vector rates_at(wide_vector point, const exact& time, const any_bits& parameter) const {
        point.resize(n_);
        point.push_back(time.as<any_bits>());
        point.resize(n_ + 1 + free_, parameter);
        return outputs_at(given_.system.recorded().rates, point);
    }

private:
    wide_vector with_parameter(const piece& part) const {
        wide_vector start = part.start;
        start.resize(n_);
        start.resize(n_ + free_, part.parameter);
        return start;
    }

    member run(const variational_system& system, const piece& part, wide_vector start,
               observer_list& observers, std::uint64_t max_steps, bool keeps_solution) const {
        const run_job job{.line = {part.from, part.until, working_bits()},
                          .caller = given_.caller.without_progress(),
                          .max_steps = std::min(max_steps, given_.max_steps.value_or(UINT64_MAX))};
        return system.run(job,
                          {.runners = working_bits() == 53 ? taylor_runners<plain_series<double>>
                                                           : taylor_runners<limb_series>,
                           .keeps_solution = keeps_solution},
                          std::move(start), observers);
    }

    template <scalar T>
    member run_in(const piece& part, std::uint64_t max_steps, const wide_vector& sizes, leg& made) const {
        leg_frame<T> frame(sizes, n_ + free_);
        member end =
            run(with_tangents_, part, frame.in_units(with_tangents_.with_unit_tangents(with_parameter(part))),
                frame, max_steps, false);
        if (end.ending != outcome::finished) return end;
        made = frame.result(end.state);
        if (made.slopes.empty()) end.ending = outcome::not_finite;
        made.rates = rates_at(part.start, part.from, part.parameter);
        const wide_vector rates = rates_at(end.state, part.until, part.parameter);
        for (std::size_t i = 0; i < made.slopes.size(); ++i) {
            made.slopes[i][n_] = rates[i];
            if (free_ > 0) made.slopes[i][n_ + 1] = end.state[with_tangents_.place(i, n_)];
            made.reach[i] = fmax(made.reach[i], abs(part.start[i]));
        }
        return end;
    }

    const orbit_problem& given_;
    std::size_t n_, free_;
    variational_system plain_, with_tangents_;
};

} // namespace furiko::detail
