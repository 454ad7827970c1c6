#pragma once

#include <furiko/detail/analysis/solving/passes.hpp>
#include <furiko/detail/analysis/solving/proof.hpp>
#include <furiko/detail/analysis/solving/words.hpp>

namespace furiko::detail::solving {

/// Runs pass after pass with more bits, until one meets the aim or the next would cost too much.
class ladder {
public:
    ladder(const solve_problem& problem, observer_list& observers)
        : problem_(problem), samples_(problem, observers), driver_(problem_, samples_),
          own_(problem_.own_level()), pass_(driver_.survey(own_.is_wide() ? infinity : unnoticed)),
          costs_(problem_, *pass_), wanted_{std::max(problem.line().bits - 20, problem.line().bits / 2),
                                            false},
          budget_(std::max(10.0, 10 * costs_.plain_seconds(own_))),
          may_prove_(problem.system && costs_.is_smooth) {}

    solve_answer climb() {
        if (pass_->trajectory().ending == outcome::cancelled) {
            pass_.emplace(problem_, own_, 0, sizes());
            pass_->now.members[0].ending = outcome::cancelled;
            return answer();
        }
        pass_.reset();
        // A run that is over at once is worth a proof, or at least bits to spare.
        const level wide = own_.is_wide() ? own_ : level::wide(2 * own_.bits);
        wanted_.is_strict = problem_.system && is_unnoticed(wide);
        at_ = base_ = wanted_.is_strict ? wide : own_;
        while (const std::optional<shortfall> missed = attempt())
            if (!go_on_from(*missed)) break;
        if (!proof_ && !(pass_ && pass_->is_over())) finish();
        return answer();
    }

private:
    /// In seconds: work that nobody notices, and work that is worth a proof or the full aim.
    static constexpr double unnoticed = 0.12, brief = 1;

    bool is_unnoticed(const level& at) const {
        return driver_.seconds + costs_.estimated_seconds(at) <= unnoticed;
    }
    double seconds_left() const { return budget_ - driver_.seconds; }

    std::optional<shortfall> attempt() {
        const double before = driver_.seconds;
        std::optional<shortfall> missed;
        was_proved_ = false;
        if (const double seconds = seconds_for_proof(); seconds > 0) {
            missed = prove(seconds);
            was_proved_ = missed.has_value();
        }
        if (!missed && !proof_) missed = estimate();
        last_seconds_ = driver_.seconds - before;
        return missed;
    }

    /// What a proof may take at the present level; 0 if it is not to be tried.
    double seconds_for_proof() {
        if (!may_prove_ || !at_.is_wide()) return 0;
        const double cost = costs_.proved_seconds(at_), allowed = has_climbed_ ? brief : unnoticed;
        if (cost <= allowed) return 2 * allowed;
        // A longer proof must replace the twin, and not fail late at a switch.
        const double estimated = costs_.estimated_seconds(at_);
        if (problem_.has_switches || cost > estimated) return 0;
        const auto steps = static_cast<std::uint64_t>(std::clamp(costs_.steps() / 32, 2.0, 32.0));
        may_prove_ = cost * proved_pass::steps_per_plain_step(problem_, at_, steps) <= 1.25 * estimated;
        return may_prove_ ? 2 * estimated : 0;
    }

    std::optional<shortfall> prove(double seconds) {
        proved_pass pass(problem_, at_, wanted_, costs_.peaks);
        const double step = problem_.proved_seconds(at_);
        pass.run(samples_, std::min(static_cast<std::uint64_t>(std::min(seconds / step, 1e18)) + 1,
                                    problem_.run.max_steps.value_or(UINT64_MAX)));
        ++passes_;
        const exact span = problem_.line().span();
        driver_.seconds += pass.missed && span > 0
                               ? (pass.missed->distance / span).as<double>() * costs_.proved_seconds(at_)
                               : static_cast<double>(pass.steps) * step;
        may_prove_ = pass.missed.has_value();
        if (!pass.end) return pass.missed;
        proof_.emplace(std::move(pass));
        return {};
    }

    void begin(const level& at) {
        if (pass_ && pass_->now.at == at && !pass_->is_over()) return;
        pass_.emplace(problem_, at, at.is_wide() ? 1 : 3, costs_.peaks);
        if (at.is_wide()) pass_->now.methods = costs_.methods_at(at);
        ++passes_;
    }

    std::optional<shortfall> estimate() {
        begin(at_);
        if (std::optional<shortfall> missed =
                driver_.run(*pass_, wanted_, at_.bits == own_.bits ? infinity : seconds_left()))
            return missed;
        base_ = at_;
        // A failure may be one of double's range or of its last bits.
        const std::optional<outcome> ending = pass_->trajectory().ending;
        const bool may_be_spurious = !at_.is_wide() && problem_.system && has_failed(pass_->trajectory()) &&
                                     ending != outcome::step_limit && ending != outcome::cancelled;
        if (!may_be_spurious || costs_.estimated_seconds(level::wide(2 * at_.bits)) > seconds_left())
            return {};
        return shortfall{pass_->now.reached, at_.bits, 0};
    }

    /// Chooses the next level, or a lower aim. Returns false if there is neither.
    bool go_on_from(const shortfall& missed) {
        // It has helped if the pass got further, or if the error fell with the bits.
        const bool has_helped = !last_miss_ || missed.distance * 1024 > last_miss_->distance * 1025 ||
                                last_miss_->error - missed.error > (missed.bits - last_miss_->bits) / 2;
        if (has_helped) base_ = at_;
        const std::vector<level> ways = ways_up(missed, has_helped);

        if (wanted_.is_strict && (ways.empty() || !is_unnoticed(ways[0]))) return start_again(wanted_.bits);
        if (!wanted_.is_strict && !has_helped && was_proved_) {
            may_prove_ = false;
            at_ = base_;
            return start_again(wanted_.bits);
        }
        const int loosest = problem_.tolerance
                                ? static_cast<int>(1 - wide::top(problem_.tolerance->as<any_bits>()))
                                : max_bits;
        if (loosest < wanted_.bits && (ways.empty() || costs_.estimated_seconds(ways[0]) > brief))
            return start_again(loosest);

        bits_help_ = has_helped;
        for (const level& next : ways) {
            // Some things take several doublings to show, but others would take them for ever.
            const double growth = costs_.plain_seconds(next) / costs_.plain_seconds(at_);
            if (costs_.estimated_seconds(next) > seconds_left() ||
                (!has_helped && last_seconds_ * growth > 2 * unnoticed))
                continue;
            has_climbed_ = !wanted_.is_strict;
            last_miss_ = missed;
            at_ = next;
            return true;
        }
        return false;
    }

    bool start_again(int aim_bits) {
        wanted_ = {aim_bits, false};
        last_miss_.reset();
        return true;
    }

    /// The levels that may do, the most promising first.
    std::vector<level> ways_up(const shortfall& missed, bool has_helped) const {
        std::vector<level> ways;
        const level tightened{at_.bits, at_.gain, 4};
        const bool is_controlled = !problem_.system || (pass_ && pass_->now.methods.has_been_stiff());
        if (!at_.is_wide() && is_controlled && at_ != tightened &&
            (!problem_.system || missed.error + wanted_.bits < 4))
            ways.push_back(tightened);
        if (!problem_.system) return ways;

        // Growth is extrapolated only once it has been seen to go on. In regular motion it soon slows down.
        const bool is_steady = last_miss_ && 4 * missed.distance > 5 * last_miss_->distance;
        const double needed = costs_.bits_for(wanted_, is_steady ? *last_miss_ : missed, missed);
        const double step_up = last_miss_ ? 2 * at_.bits : at_.bits + std::min(at_.bits, 64);
        const bool trusts_needed =
            last_miss_ && has_helped && (is_steady || missed.error < last_miss_->error);
        for (const double bits :
             {trusts_needed ? std::max(needed, at_.bits + 32.0) : std::max(needed, step_up), step_up,
              at_.bits + 27.0})
            if (bits <= max_bits - 64 && (bits >= step_up || !at_.is_wide() || ways.empty()))
                ways.push_back(level::wide(static_cast<int>(bits)));
        return ways;
    }

    /// Goes to the end whatever the errors are, with more bits than the scalar's only while they keep some
    /// digit.
    void finish() {
        wanted_.insists = wanted_.is_strict = false;
        begin(base_);
        if (base_.bits > own_.bits) {
            driver_.run(*pass_, wanted_, seconds_left());
            if (pass_->is_over()) return;
            lower(pass_->now);
        }
        driver_.run(*pass_, wanted_, infinity);
    }

    void lower(pass_state& pass) const {
        pass.at = own_;
        if (own_.is_wide()) return;
        pass.methods.stop_following();
        for (const any_bits& x : pass.members[0].state)
            if (x != 0 && size_in_bits(x) < std::numeric_limits<double>::min_exponent && !pass.lost_at)
                pass.lost_at = problem_.line().time_at(pass.reached);
    }

    solve_answer answer() {
        const solved_sample& last = proof_ ? *proof_->end : pass_->now.last;
        samples_.close(proof_ ? proof_->samples_done : pass_->now.samples_done, last);
        solve_answer made{{last.values, precise_time(last.time, problem_.line().bits)},
                          last.wide_errors(),
                          samples_.are_all_proved,
                          samples_.missed_at,
                          {},
                          {},
                          proof_ ? proof_->how : driver_.how};
        made.end.state.resize(problem_.size);
        made.errors.resize(problem_.size);
        const std::string passes = passes_ == 1 ? "one pass" : std::to_string(passes_) + " passes, the last";
        if (proof_) {
            made.end.steps = proof_->steps;
            made.end.ending = proof_->is_cancelled ? outcome::cancelled : outcome::finished;
            made.how.reason = (made.is_proved ? "proved; " : "the end is proved, but not all samples; ") +
                              passes + " by taylor";
        } else {
            describe_estimate(made);
            made.how.reason = "estimated; " + passes + " by " + methods_text(problem_, pass_->now);
        }
        made.how.reason += " at " + std::to_string(made.how.bits) + " bits";
        for (const std::string& more : {problem_.why_called, made.how.cause, made.remark})
            if (!more.empty()) made.how.reason += "; " + more;
        if (made.end.ending != outcome::cancelled) problem_.run.caller.show(1);
        return made;
    }

    void describe_estimate(solve_answer& made) {
        const member& end = pass_->trajectory();
        made.end.steps = end.steps;
        made.end.ending = end.ending;
        pass_->events.insert(pass_->events.end(), end.events.begin(), end.events.end());
        for (event_record& each : pass_->events)
            if (problem_.is_listed[each.index]) made.end.events.push_back(std::move(each));
        made.lost_at = pass_->now.lost_at;
        if (!made.missed_at) return;
        if (made.lost_at && is_before(made.lost_at->as<any_bits>(), made.missed_at->as<any_bits>(),
                                      problem_.line().direction()))
            made.missed_at = made.lost_at;
        made.remark = missed_text(wanted_, *made.missed_at, made.lost_at) + ": " +
                      remedy(problem_, costs_, pass_->now, wanted_, bits_help_);
    }

    const prepared_problem problem_;
    held_samples samples_;
    pass_driver driver_;
    const level own_;
    std::optional<estimated_pass> pass_;
    const forecast costs_;
    aim wanted_;
    const double budget_;
    bool may_prove_;

    /// The present level, and the lowest that has done as well.
    level at_ = own_, base_ = own_;
    std::optional<proved_pass> proof_;
    std::optional<shortfall> last_miss_;
    double last_seconds_ = 0;
    int passes_ = 0;
    bool has_climbed_ = false, was_proved_ = false, bits_help_ = true;
};

} // namespace furiko::detail::solving
