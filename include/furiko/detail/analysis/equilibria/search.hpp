#pragma once

#include <furiko/detail/analysis/equilibria/refine.hpp>
#include <furiko/detail/loop/monitor.hpp>
#include <furiko/detail/loop/variational.hpp>
#include <random>

namespace furiko::detail {

/// Finds the equilibria of a model at its own parameters.
class equilibrium_finder {
public:
    root_curve curve;
    root_corrector newton{curve};

    explicit equilibrium_finder(const equilibrium_problem& given, const exact& parameter = 0)
        : curve(given.curve()), given_(given) {
        const bits_scope scope(2 * given.bits());
        start_ = copy_state<wide_vector>(std::span(given.start).first(given.size));
        start_.push_back(parameter.as<any_bits>());
    }
    equilibrium_finder(const equilibrium_finder&) = delete;
    equilibrium_finder& operator=(const equilibrium_finder&) = delete;

    /// From the start, or else from where its trajectory leads. Returns why it has failed, if it has.
    std::optional<core::equilibrium_result> from_start(root& best) {
        const bits_scope scope(given_.is_small() ? 128 : 53);
        const auto from = [&](const wide_vector& guess, root& found) {
            const outcome ending = approach(curve, newton, guess, found, 500);
            return ending == outcome::finished ? polish(given_, curve, newton, found) : ending;
        };
        const outcome ending = from(start_, best);
        if (ending == outcome::finished) return {};
        if (root later; from(after_a_run(), later) == outcome::finished)
            return best = std::move(later), std::nullopt;
        if (given_.caller.cancels())
            return equilibrium_answer::attempt(given_, best.unknowns, outcome::cancelled, "cancelled");
        return equilibrium_answer::attempt(
            given_, best.unknowns, outcome::not_converged,
            ending == outcome::not_finite
                ? "the rates or their derivatives have no value at the guess"
                : "Newton's method has led to no equilibrium, but to rates of the size " +
                      to_string(length_of(best.miss), 3));
    }

    /// Returns whether it is isolated too.
    std::pair<equilibrium_answer, bool> described(const root& found) {
        equilibrium_answer answer(given_, curve, found.unknowns, given_.bits() - 24);
        const bool is_alone = !answer.is_singular() || is_isolated(curve, newton, found);
        if (!is_alone)
            answer.remark("the equilibrium is one of a continuum, as where a quantity is conserved");
        return {std::move(answer), is_alone};
    }

    core::equilibrium_search_result search() {
        is_angle_ = given_.angles();
        monitor caller(given_.caller);
        // Each guess costs at least the square of the size.
        const std::size_t count = std::clamp<std::size_t>(2400 / given_.size, 24, 600);
        bool goes_on = true;
        for (std::size_t k = 0; k < count && goes_on; ++k) {
            try_guess(k == 0 ? start_ : k == 1 ? after_a_run() : guess(k));
            goes_on = caller.goes_on([&] { return static_cast<double>(k) / static_cast<double>(count); });
        }
        std::sort(found_.begin(), found_.end(),
                  [](const auto& a, const auto& b) { return a.state < b.state; });
        if (goes_on) caller.finish();
        const outcome ending = !goes_on         ? outcome::cancelled
                               : found_.empty() ? outcome::not_converged
                                                : outcome::finished;
        const std::string reason =
            !goes_on         ? to_string(ending)
            : found_.empty() ? "none of " + std::to_string(count) + " guesses has led to an equilibrium"
                             : "";
        return {std::move(found_), ending, reason, given_.how(reason)};
    }

private:
    /// Newton's method may not find even a stable equilibrium from afar.
    wide_vector after_a_run() const {
        const bits_scope scope(53);
        auto x = copy_state<wide_vector>(given_.start);
        x.resize(x.size() + given_.parameters(), start_.back());
        observer_list none;
        const run_job job{.line = {0, 1'000'000'000'000, 53},
                          .caller = given_.caller.without_progress(),
                          .max_steps = std::min<std::uint64_t>(given_.max_steps.value_or(2000), 2000)};
        x = variational_system(given_.system, 0)
                .run(job, {.runners = taylor_runners<plain_series<double>>}, x, none)
                .state;
        x.resize(given_.size);
        x.push_back(start_.back());
        return x;
    }

    /// Around the start, the origin and the roots so far, and between two of those. They lie from a hundredth
    /// to a thousand times the centre's size away.
    wide_vector guess(std::size_t number) {
        const auto uniform = [&] { return static_cast<double>(random_()) / 0x1p31 - 1; };
        const auto known = [&] { return roots_.empty() ? start_ : roots_[random_() % roots_.size()]; };
        wide_vector x = number % 4 == 0 ? start_ : number % 4 == 2 ? wide_vector(start_.size()) : known();
        x.back() = start_.back();
        if (number == 2) return x;
        if (number % 4 == 3 && roots_.size() > 1)
            return plus_multiple(x, (uniform() + 1) / 2, plus_multiple(known(), -1, x));
        const double reach = std::ldexp(1.0, static_cast<int>(number / 4 % 17) - 6);
        const bool is_positive = number / 4 % 3 == 0; // concentrations must be
        for (std::size_t i = 0; i < given_.size; ++i) {
            const any_bits size = fmax(abs(x[i]), abs(start_[i]));
            x[i] += (size == 0 || number / 4 % 5 == 0 ? 1 : size) * reach * uniform();
            if (is_positive) x[i] = abs(x[i]);
        }
        return x;
    }

    void wrap(wide_vector& x) const {
        const any_bits turn = 2 * pi<any_bits>();
        for (std::size_t i = 0; i < given_.size; ++i)
            if (is_angle_[i]) x[i] -= turn * floor(x[i] / turn + (0.5 - 0x1p-20)); // the half turn is +pi
    }

    /// To within so many bits of the sizes of both, or else of the start.
    bool is_known(const wide_vector& x, int bits) const {
        return std::any_of(roots_.begin(), roots_.end(), [&](const wide_vector& other) {
            for (std::size_t i = 0; i < given_.size; ++i)
                if (abs(x[i] - other[i]) >
                    ldexp(x[i] == 0 || other[i] != 0 ? abs(other[i]) : any_bits(0x1p-20), -bits))
                    return false;
            return true;
        });
    }

    void try_guess(const wide_vector& guess) {
        const bits_scope scope(53);
        root best;
        if (approach(curve, newton, guess, best, 120) != outcome::finished) return;
        wrap(best.unknowns);
        curve.sizes.renew(best.unknowns);
        if (is_known(best.unknowns, 30)) return;
        if (has_continuum_ && !is_isolated(curve, newton, best)) return;
        // A multiple root is slow to refine, and so is one that only the rounding of a double has made.
        const auto is_here = [&](const root& other) {
            return newton.norm(best, root_corrector::chord(best, other)) < 0x1p-20;
        };
        if (std::any_of(doubtful_.begin(), doubtful_.end(), is_here)) return;
        {
            const bits_scope more(128);
            if (!(newton.nudge(best, nullptr) < 0x1p-16)) return;
        }
        if (polish(given_, curve, newton, best) != outcome::finished)
            return doubtful_.push_back(std::move(best));
        if (is_known(best.unknowns, given_.scalar.bits() - 4)) return;
        auto [answer, is_alone] = described(best);
        if (answer.is_singular()) doubtful_.push_back(best);
        if (!answer.result || (!is_alone && std::exchange(has_continuum_, true))) return;
        answer.prove({});
        roots_.push_back(best.unknowns);
        found_.push_back(std::move(answer.result));
    }

    const equilibrium_problem& given_;
    wide_vector start_;
    std::mt19937 random_; // the same guesses every time
    std::vector<bool> is_angle_;
    std::vector<wide_vector> roots_;
    std::vector<root> doubtful_;
    std::vector<core::equilibrium_result> found_;
    bool has_continuum_ = false; ///< of which one point is listed
};

} // namespace furiko::detail
