#pragma once

#include <furiko/detail/diagnosis/slope_matrix.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/timeline.hpp>
#include <furiko/detail/methods/implicit/collocation.hpp>
#include <furiko/detail/methods/runge_kutta/formula.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <furiko/detail/tape/scattered_constants.hpp>
#include <numbers>

namespace furiko::detail {

/// The first step from a regular singular point, as that of Bessel's equation at t = 0. There the Jacobian
/// grows like 1/t, so no explicit method can start. Collocation never computes the rates at the start, and
/// finds the smooth solution (de Hoog and Weiss). One very short step of it is enough, since ordinary steps
/// then grow with t.
class singular_start {
public:
    using vector = std::vector<any_bits>;
    enum class verdict { is_ordinary, has_step, has_no_solution, is_not_unique };

    /// With `has_step`: its signed length, and the state as polynomials in its fraction.
    any_bits h;
    std::vector<vector> polynomials;

    /// The working precision must be well above twice the run's, since the rates cancel.
    singular_start(const recorded_system& system, const timeline& line)
        : system_(system), line_(line), model_{tape_evaluator<any_bits>(system.rates)},
          gauss_(stages, system.size(), system.rates) {}

    verdict examine(const member& m) {
        model_.inputs = m.inputs;
        vector guess = model_(m.state, m.time);
        if (all_in_range(guess)) return verdict::is_ordinary;
        for (any_bits& rate : guess)
            if (!in_range(rate)) rate = 0;
        // The first length keeps a divisor such as 1 - t^2 clear of its rounding. The others are for small
        // units.
        const any_bits horizon =
            ldexp(any_bits(1), std::min<std::int64_t>(wide::top(line_.span().as<any_bits>()) - 1, 0));
        for (int attempt = 0; attempt <= attempts; ++attempt) {
            h = ldexp(horizon, -line_.bits / 2 - 4 - 16 * attempt) * line_.direction();
            vector x = m.state;
            for (std::size_t k = 0; k < x.size(); ++k) x[k] += h * guess[k];
            const std::optional<slope_matrix> slopes = scaled_slopes(x, m.time + h);
            if (!slopes) return verdict::is_ordinary;
            x = m.state;
            const bool is_solved = gauss_.step(model_, x, m.time, h, guess);
            if (is_solved && !take_polynomials(m.state, attempt == attempts)) continue;
            if (is_solved && passes_event(m, x)) continue;
            if (!is_solved && attempt < attempts) continue;
            return has_growing_mode(*slopes, x.size()) ? verdict::is_not_unique
                   : is_solved                         ? verdict::has_step
                                                       : verdict::has_no_solution;
        }
        return verdict::has_no_solution;
    }

private:
    static constexpr std::size_t stages = 7, most_components = 2000;
    static constexpr int attempts = 6;

    struct tape_model {
        mutable tape_evaluator<any_bits> values;
        vector inputs{};

        vector point(vector x, const any_bits& t) const {
            x.push_back(t);
            x.insert(x.end(), inputs.begin(), inputs.end());
            return x;
        }
        vector operator()(const vector& x, const any_bits& t) const {
            values.run(point(x, t));
            return generate_state<vector>(x.size(), [&](std::size_t i) { return values.output(i); });
        }
        std::span<const any_bits> controls() const { return inputs; }
    };

    /// h J, unless that is small, as it is beside a 0/0 that the methods pass by themselves.
    std::optional<slope_matrix> scaled_slopes(const vector& x, const any_bits& t) {
        if (x.size() > most_components || !all_in_range(model_(x, t))) return {};
        slope_matrix found(x.size());
        gauss_.slopes.for_each_slope(model_, x, t, [&](std::size_t i, std::size_t j, const any_bits& slope) {
            if (in_range(slope)) found(i, j) += rough_float(h * slope);
        });
        return found.norm() > 0x1p-8 ? std::optional(std::move(found)) : std::nullopt;
    }

    /// An eigenvalue of t J from 1 on belongs to a solution like t^2, which could be added without changing
    /// the start.
    static bool has_growing_mode(slope_matrix slopes, std::size_t size) {
        slopes.balance();
        const auto largest = [](const slope_matrix::vector& v) {
            rough_float most = 0;
            for (const rough_float& each : v) most = std::max(most, abs(each));
            return most;
        };
        constexpr double span = 4096; // long enough for the leading eigenvalue to outweigh the others
        const auto early = slopes.flow(generate_state<slope_matrix::vector>(
                                           size, [](std::size_t i) { return scattered(i, 0).as<double>(); }),
                                       span);
        return about_log2(largest(slopes.flow(early, span)) / largest(early)) >
               0.99 * span * std::numbers::log2e;
    }

    /// Returns whether their last terms are negligible. At the shortest length it is enough that they do not
    /// jump.
    bool take_polynomials(const vector& start, bool is_shortest) {
        vector nodes{0};
        nodes.insert(nodes.end(), gauss_.tableau.c.begin(), gauss_.tableau.c.end());
        polynomials.clear();
        for (std::size_t k = 0; k < start.size(); ++k) {
            vector moves{0};
            for (std::size_t i = 0; i < stages; ++i) moves.push_back(gauss_.move(k, i));
            vector& terms = polynomials.emplace_back(interpolated(nodes, moves));
            terms[0] = start[k];
            // A start that has been rounded misses the smooth solution by that much, which the terms magnify.
            const any_bits size = std::max(abs(start[k]), abs(moves.back()));
            const bool is_smooth = abs(terms.back()) <= ldexp(size, 26 - line_.bits);
            if (!is_smooth && !(is_shortest && start[k] == 0 && 4 * abs(moves[1]) <= size)) return false;
        }
        return true;
    }

    bool passes_event(const member& m, const vector& end) const {
        return std::any_of(system_.events.begin(), system_.events.end(), [&](const recorded_event& each) {
            return outputs_at(each.when, model_.point(m.state, m.time))[0] *
                       outputs_at(each.when, model_.point(end, m.time + h))[0] <
                   0;
        });
    }

    const recorded_system& system_;
    const timeline& line_;
    tape_model model_;
    gauss_collocation<vector> gauss_;
};

} // namespace furiko::detail
