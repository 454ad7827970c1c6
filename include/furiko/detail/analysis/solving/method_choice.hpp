#pragma once

#include <furiko/detail/analysis/solving/methods.hpp>

namespace furiko::detail::solving {

/// Which method a pass takes, and what it has taken so far. Stiffness has many forms, but all that matters of
/// it is which method gets further for its work. So the other method is tried for a few steps now and then.
class method_choice {
public:
    method_kind present = method_kind::ordinary;
    /// The distances from the start at which the method has changed.
    std::vector<exact> changes;
    /// Taken by each method, and what the ordinary one would have taken in place of the stiff one's.
    double ordinary_steps = 0, stiff_steps = 0, spared_steps = 0;

    method_choice() = default;
    /// A trial costs too much on the engine, so a pass there changes where one in double has.
    explicit method_choice(std::vector<exact> given) : changes(std::move(given)), follows_(true) {}

    void stop_following() { follows_ = false; }
    bool has_been_stiff() const { return stiff_steps > 0; }

    /// Counts a segment of some length.
    void count(std::uint64_t steps, const exact& length) {
        steps_since_trial_ += static_cast<double>(steps);
        (present == method_kind::stiff ? stiff_steps : ordinary_steps) += static_cast<double>(steps);
        if (present == method_kind::stiff && ordinary_step_ > 0)
            spared_steps += static_cast<double>(length.as<any_bits>() / ordinary_step_);
    }

    /// Changes the members' method if that is due. `is_creeping` says that a step hardly changes the state,
    /// without which no longer steps could follow it.
    void reconsider(const prepared_problem& problem, const level& at, runner_pair& runners,
                    std::vector<member>& members, const exact& reached, bool is_creeping) {
        // Only the runner that has just fired an event knows that its function rests on the surface.
        for (const member& m : members)
            if (m.ending || (!m.events.empty() && m.events.back().time == m.time)) return;
        const bool is_due = follows_ ? followed_ < changes.size() && changes[followed_] <= reached
                                     : (is_creeping || present == method_kind::stiff) &&
                                           wins_trial(problem, at, runners, members[0]);
        if (!is_due) return;
        if (follows_)
            ++followed_;
        else
            changes.push_back(reached);
        ordinary_step_ = members[0].next_step;
        present = other();
        for (member& m : members) hand_over(problem, m, &m != members.data());
    }

    /// The methods have the same events, but each has switches of its own. Where the tapes differ too, as a
    /// twin's do, a member has to find its detours again.
    static void hand_over(const prepared_problem& problem, member& m, bool has_other_tapes) {
        if (has_other_tapes) m.detours.clear();
        m.sides.resize(std::min(m.sides.size(), problem.is_listed.size()));
    }

private:
    /// A step grows eightfold at most, so in these it can grow by 14 powers of ten.
    static constexpr std::uint64_t trial_steps = 16;

    method_kind other() const {
        return present == method_kind::stiff ? method_kind::ordinary : method_kind::stiff;
    }

    bool wins_trial(const prepared_problem& problem, const level& at, runner_pair& runners, const member& m) {
        const double own = problem.step_seconds(present, at), others = problem.step_seconds(other(), at);
        // The first trial comes early. All later ones together add an eighth to the work.
        if (!(steps_since_trial_ * own >= (has_tried_ ? 8.0 : 2.0) * trial_steps * others)) return false;
        steps_since_trial_ = 0;
        has_tried_ = true;

        member copy = m;
        hand_over(problem, copy, false);
        observer_list nobody;
        runners.advance(other(), copy, {problem.line().until, {}, 0, {}, false, m.steps + trial_steps},
                        nobody);
        if (copy.steps == m.steps || (has_failed(copy) && copy.ending != outcome::step_limit)) return false;
        const any_bits mean_step = abs(copy.time - m.time) / (copy.steps - m.steps);
        // The counts of work are good to a factor of two.
        return mean_step * own > m.next_step * (3 * others);
    }

    bool follows_ = false, has_tried_ = false;
    std::size_t followed_ = 0;
    double steps_since_trial_ = 0;
    any_bits ordinary_step_; ///< where the stiff stretch began
};

} // namespace furiko::detail::solving
