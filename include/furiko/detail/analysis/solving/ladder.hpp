#pragma once

#include <furiko/detail/analysis/solving/answer.hpp>
#include <furiko/detail/analysis/solving/levels.hpp>
#include <furiko/detail/analysis/solving/passes.hpp>
#include <furiko/detail/analysis/solving/step_samples.hpp>

namespace furiko::detail::solving {

/// Runs pass after pass with more bits, until one meets the aim or the next would cost too much.
class ladder {
public:
    ladder(prepared_problem& problem, held_samples& samples)
        : problem_(problem), samples_(samples), driver_(problem_, samples_), own_(problem_.own_level()),
          pass_(survey()),
          costs_(problem_, *pass_), wanted_{problem.aimed_bits.value_or(
                                                std::max(problem.line().bits - 20, problem.line().bits / 2)),
                                            false},
          budget_(std::max(10.0, 10 * costs_.plain_seconds(own_))),
          may_prove_(problem.system && !costs_.has_failed && !problem.keeps_solution) {}

    solve_answer climb() {
        if (is_cancelled()) {
            cancel_at(own_);
            return answer();
        }
        pass_.reset();
        // A run that is over at once is worth a proof, or at least bits to spare.
        if (const level wide = own_.is_wide() ? own_ : level::wide(2 * own_.bits);
            problem_.system && !problem_.aimed_bits && is_unnoticed(wide)) {
            wanted_.is_strict = true;
            levels_ = level_history(wide);
        }
        climb_to_the_end();
        if ((proof_ ? proof_->scale() : pass_->now.scale).lacks_promised_size() && wanted_.insists &&
            !is_cancelled()) {
            later_.clear();
            samples_.discard();
            may_prove_ = proof_.has_value();
            proof_.reset();
            pass_.reset();
            climb_to_the_end();
        }
        return answer();
    }

private:
    /// In seconds: work that nobody notices, and work that is worth a proof or the full aim.
    static constexpr double unnoticed = 0.12, brief = 1;

    estimated_pass survey() {
        estimated_pass made =
            own_.is_wide() || problem_.samples_steps ? driver_.survey(infinity) : driver_.survey(unnoticed);
        if (problem_.samples_steps) problem_.run.samples = samples_at_steps(problem_.line(), made);
        return made;
    }

    void climb_to_the_end() {
        while (!proof_ && !(pass_ && pass_->is_over()))
            if (const std::optional<shortfall> missed = attempt(); missed && !go_on_from(*missed)) finish();
    }

    void cancel_at(const level& at) {
        pass_.emplace(problem_, at, 0, sizes());
        pass_->now.members[0].ending = outcome::cancelled;
    }
    bool is_cancelled() const {
        return proof_ ? !proof_->ending : pass_->trajectory().ending == outcome::cancelled;
    }
    bool is_unnoticed(const level& at) const {
        return driver_.seconds + costs_.estimated_seconds(at) <= unnoticed;
    }
    double seconds_left() const { return budget_ - driver_.seconds; }

    std::optional<shortfall> attempt() {
        const double before = driver_.seconds;
        const double for_proof = seconds_for_proof();
        std::optional<shortfall> missed = for_proof > 0 ? prove(for_proof) : std::nullopt;
        was_proved_ = missed.has_value();
        if (!missed && !proof_) missed = estimate();
        last_seconds_ = driver_.seconds - before;
        return missed;
    }

    /// What a proof may take at the present level; 0 if it is not to be tried.
    double seconds_for_proof() {
        const level& at = levels_.present;
        if (!may_prove_ || !at.is_wide() || at.bits > level_history::highest_bits) return 0;
        const double cost = costs_.proved_seconds(at),
                     allowed = at != own_ && !wanted_.is_strict ? brief : unnoticed;
        if (cost <= allowed && !problem_.aimed_bits) return 1.5 * allowed;
        // A longer proof must replace the twin.
        const double estimated = costs_.estimated_seconds(at);
        if (cost > estimated) return 0;
        const auto steps = static_cast<std::uint64_t>(std::clamp(costs_.steps() / 32, 2.0, 32.0));
        const std::optional<double> more_steps = proved_pass::steps_per_plain_step(problem_, at, steps);
        if (!more_steps) cancel_at(at);
        may_prove_ = more_steps && cost * *more_steps <= 1.25 * estimated;
        return may_prove_ ? 2 * estimated : 0;
    }

    std::optional<shortfall> prove(double seconds) {
        const level& at = levels_.present;
        proved_pass pass(problem_, at, wanted_, later_);
        const double step = problem_.proved_seconds(at);
        pass.run(samples_, 1 + static_cast<std::uint64_t>(std::min(seconds / step, 1e18)));
        ++passes_;
        const exact span = problem_.line().span();
        // One that has been broken off does not know its steps.
        driver_.seconds += pass.missed && pass.steps == 0 && span > 0
                               ? (pass.missed->distance / span).as<double>() * costs_.proved_seconds(at)
                               : static_cast<double>(pass.steps) * step;
        may_prove_ = pass.missed.has_value();
        if (!pass.end) return pass.missed;
        proof_.emplace(std::move(pass));
        return {};
    }

    /// Goes on with the last pass, if that is at this level.
    void begin(const level& at) {
        if (pass_ && pass_->now.at == at) return;
        pass_.emplace(problem_, at, problem_.twins_at(at), later_);
        if (at.is_wide()) pass_->now.methods = costs_.methods_at(at);
        ++passes_;
    }

    std::optional<shortfall> estimate() {
        const level at = levels_.present;
        begin(at);
        const double most_seconds = at.bits == own_.bits ? infinity
                                    : wanted_.is_strict  ? 2 * unnoticed - driver_.seconds
                                                         : seconds_left();
        if (std::optional<shortfall> missed = driver_.run(*pass_, wanted_, most_seconds)) return missed;
        // With more bits a run may take far more steps than its survey, as up the flank of a pulse.
        if (!pass_->is_over() && wanted_.is_strict) {
            aim_anew(wanted_.bits, own_);
        } else if (!pass_->is_over()) {
            levels_.lowest = at;
            finish();
        }
        if (!pass_->is_over() || !may_fail_for_want_of_bits()) return {};
        const shortfall missed{pass_->now.reached, at.bits, 0, pass_->now.reached};
        pass_.reset();
        return missed;
    }

    /// A failure in double may be one of its range or of its last bits, and more bits widen radau's range
    /// too.
    bool may_fail_for_want_of_bits() const {
        const member& end = pass_->trajectory();
        const level& at = pass_->now.at;
        return wanted_.insists && problem_.system && has_failed(end) &&
               (!at.is_wide() || end.ending == outcome::underflow) && end.ending != outcome::step_limit &&
               end.ending != outcome::cancelled &&
               costs_.estimated_seconds(level::wide(2 * at.bits)) <= seconds_left();
    }

    /// Chooses the next level, or a lower aim. Returns false if there is neither.
    bool go_on_from(const shortfall& missed) {
        levels_.note(missed);
        const std::vector<level> ways = levels_.ways_up(problem_, costs_, wanted_);
        if (wanted_.is_strict && (ways.empty() || !is_unnoticed(ways[0])))
            return aim_anew(wanted_.bits, levels_.lowest);
        if (!wanted_.is_strict && !levels_.has_helped && was_proved_) {
            may_prove_ = false;
            return aim_anew(wanted_.bits, levels_.lowest);
        }
        if (problem_.fewest_bits.value_or(wanted_.bits) < wanted_.bits &&
            (ways.empty() || costs_.estimated_seconds(ways[0]) > brief))
            return aim_anew(*problem_.fewest_bits, levels_.lowest);
        const auto next =
            std::find_if(ways.begin(), ways.end(), [&](const level& at) { return is_affordable(at); });
        if (next == ways.end()) return false;
        levels_.climb_to(*next);
        return true;
    }

    /// Some things take several doublings to show, but others would take them for ever.
    bool is_affordable(const level& next) const {
        const double again =
            last_seconds_ * costs_.plain_seconds(next) / costs_.plain_seconds(levels_.present);
        return !(costs_.estimated_seconds(next) > seconds_left() ||
                 (!levels_.has_helped && again > 2 * unnoticed));
    }

    bool aim_anew(int bits, level from) {
        wanted_ = {bits, false};
        levels_ = level_history(from);
        return true;
    }

    /// Goes to the end whatever the errors are, with more bits than the scalar's only while they keep some
    /// digit.
    void finish() {
        wanted_.insists = wanted_.is_strict = false;
        begin(levels_.lowest);
        if (problem_.is_finer_than_own(levels_.lowest)) {
            driver_.run(*pass_, wanted_, seconds_left());
            if (!pass_->is_over()) pass_->lower_to(own_, problem_);
        }
        driver_.run(*pass_, wanted_, infinity);
    }

    solve_answer answer() {
        if (proof_) return answer_of(problem_, *proof_, samples_, passes_);
        const pass_state last = pass_->now;
        solve_answer made = answer_of(problem_, std::move(*pass_), samples_, passes_);
        if (!made.missed_at) return made;
        made.remark =
            missed_text(made, wanted_) + ": " + remedy(problem_, costs_, last, wanted_, levels_.has_helped);
        warn(made.how, warning_kind::missed_aim, made.remark);
        return made;
    }

    prepared_problem& problem_;
    held_samples& samples_;
    pass_driver driver_;
    const level own_;
    std::optional<estimated_pass> pass_;
    const forecast costs_;
    aim wanted_;
    const double budget_;
    bool may_prove_;

    sizes later_ = costs_.peaks;
    level_history levels_{own_};
    std::optional<proved_pass> proof_;
    int passes_ = 0;
    // Of the last attempt.
    double last_seconds_ = 0;
    bool was_proved_ = false;
};

/// Most runs meet an aim of the caller's in their first pass, and so need no survey.
inline solve_answer solved(const solve_problem& given, observer_list& observers) {
    prepared_problem problem(given);
    held_samples samples(problem, observers);
    if (problem.aimed_bits && !problem.samples_steps) {
        estimated_pass pass(problem, problem.own_level(), problem.twins_at(problem.own_level()), {});
        const bool has_missed =
            pass_driver(problem, samples).run(pass, {*problem.aimed_bits, false}, infinity).has_value();
        if (!has_missed && (!has_failed(pass.trajectory()) || pass.trajectory().ending == outcome::cancelled))
            return answer_of(problem, std::move(pass), samples, 1);
        samples.discard();
    }
    return ladder(problem, samples).climb();
}

} // namespace furiko::detail::solving
