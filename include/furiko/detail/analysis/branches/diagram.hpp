#pragma once

#include <deque>
#include <furiko/detail/analysis/branches/follower.hpp>

namespace furiko::detail {

/// What has become of the branches of one diagram. They are numbered in the order in which they begin.
struct diagram_record {
    int branches = 0;
    outcome ending = outcome::finished; ///< of the first that has failed
    std::string reason{};               ///< why that one did
    std::vector<std::string> remarks{}; ///< on those that have ended before a wall

    void add(const branch_end& end) {
        const std::string text = branches > 1 && end.how != outcome::cancelled
                                     ? "on branch " + std::to_string(branches - 1) + ", " + end.remark
                                     : end.remark;
        if (end.how != outcome::finished && (ending == outcome::finished || end.how == outcome::cancelled))
            std::tie(ending, reason) = std::tie(end.how, text);
        else if (!end.remark.empty())
            remarks.push_back(text);
    }
    bool is_cancelled() const { return ending == outcome::cancelled; }

    /// The remarks become warnings.
    execution added_to(execution how) const {
        if (!reason.empty()) how.reason = reason;
        for (const std::string& each : remarks) warn(how, warning_kind::branch_end, each);
        return how;
    }
};

/// Whether two points that were computed with at least 53 bits are the same.
inline bool is_same_place(const wide_vector& a, const wide_vector& b) {
    const any_bits slack = ldexp(length_of(a), -40);
    for (std::size_t i = 0; i < a.size(); ++i)
        if (!(abs(a[i] - b[i]) <= ldexp(abs(a[i]), -30) + slack)) return false;
    return true;
}

/// A point with all its digits.
struct refined_point {
    /// Numbers that tell it from any other.
    wide_vector place;
    std::function<void()> give_to_caller;
};

/// Follows a branch, and then the branches that cross it. Each begins with the curve as it was at its first
/// point. A branch that meets a bifurcation which is known already would retrace its own way or another's, so
/// it ends there.
template <branch_curve Curve>
class diagram {
public:
    using point = typename Curve::point;

    /// Refines a point as a `branch_follower` asks. Returns nothing if that fails.
    using reporter = std::function<std::optional<refined_point>(
        orbit_kind, const point&, const wide_vector* direction, const Curve&, corrector<Curve>&)>;

    /// Of the branch points, the first `switches` are left in both directions.
    diagram(branch_task task, diagram_record& record, reporter report, int switches, int doublings = 0)
        : task_(std::move(task)), record_(record), report_(std::move(report)), switches_(switches),
          doublings_(doublings) {}

    /// The first branch, from a point that has been reported. If it turns back, it may go as far behind its
    /// start as the end is ahead, since it may turn again.
    branch_end follow(Curve curve, point first) {
        const int side = task_.until > task_.first ? 1 : -1;
        branch_task wider = task_;
        wider.walls = {{0, task_.until, side},
                       {0, 2 * task_.first - task_.until, -side,
                        "the branch has turned back, and is as far behind its start as the end is ahead"}};
        return walk(std::move(curve), wider, {},
                    [&](branch_follower<Curve>& follower) { follower.begin(std::move(first)); });
    }

    /// The same between the walls.
    branch_end follow_within_walls(Curve curve, point first) {
        return walk(std::move(curve), task_, {},
                    [&](branch_follower<Curve>& follower) { follower.begin(std::move(first)); });
    }

    /// A further branch, from a bifurcation that is on another curve.
    branch_end leave(Curve curve, point from, const wide_vector& direction) {
        return walk(std::move(curve), task_, {},
                    [&](branch_follower<Curve>& follower) { follower.leave(std::move(from), direction); });
    }

    /// Those that cross the branches so far, and then those that cross these.
    void follow_crossing_branches() {
        for (std::size_t k = 0; k < met_.size(); ++k) { // NOLINT(modernize-loop-convert): the list grows
            const bifurcation& here = met_[k];
            if (!here.crossing || switches_-- <= 0) continue;
            for (const int side : {1, -1}) {
                if (!here.crossing || record_.is_cancelled()) break;
                record_.add(walk(here.crossing->curve, task_, &here, [&](branch_follower<Curve>& follower) {
                    const wide_vector other =
                        follower.other_direction(here.crossing->at, here.crossing->direction);
                    follower.leave(here.crossing->at, plus_multiple(wide_vector(other.size()), side, other));
                }));
            }
        }
    }

    /// Further branches stay between the least and the largest parameter of the first one.
    const branch_task& task() const { return task_; }

private:
    struct departure {
        Curve curve;
        point at;
        wide_vector direction; ///< of the branch that has found it
    };
    struct bifurcation {
        wide_vector place;
        /// Of a branch point whose other branch has yet to be followed.
        std::optional<departure> crossing{};
    };

    template <class Begin>
    branch_end walk(Curve curve, const branch_task& task, const bifurcation* origin, const Begin& begin) {
        ++record_.branches;
        std::optional<branch_follower<Curve>> follower;
        follower.emplace(curve, task, [&](orbit_kind kind, const point& at, const wide_vector* direction) {
            const std::optional<refined_point> found =
                report_(kind, at, direction, curve, follower->newton());
            if (!found) return false;
            if (&task != &task_) widen_walls(exact(at.unknowns.back()));
            if (kind == orbit_kind::orbit) return found->give_to_caller(), true;
            const auto known = std::find_if(met_.begin(), met_.end(), [&](const bifurcation& each) {
                return is_same_place(found->place, each.place);
            });
            if (known != met_.end()) {
                // A branch passes through any branch point but the one from which it came.
                if (kind == orbit_kind::branch) known->crossing.reset();
                if (kind == orbit_kind::branch && &*known != origin) return true;
                follower->end("the branch has joined itself or an earlier one", outcome::finished);
            }
            found->give_to_caller();
            met_.push_back({found->place});
            if (kind == orbit_kind::branch && follower->is_simple())
                met_.back().crossing.emplace(departure{curve, at, *direction});

            if constexpr (requires { curve.doubled(at, *direction); })
                if (kind == orbit_kind::period_doubling && follower->is_simple() && doublings_-- > 0) {
                    const auto [twice, onward] = curve.doubled(at, *direction);
                    follower->leave(twice, follower->other_direction(twice, onward));
                }
            return true;
        });
        begin(*follower);
        return follower->run();
    }

    void widen_walls(const exact& parameter) {
        for (wall& each : task_.walls)
            if (each.side * (parameter - each.value) > 0) each.value = parameter;
    }

    branch_task task_;
    diagram_record& record_;
    reporter report_;
    int switches_, doublings_;
    std::deque<bifurcation> met_;
};

} // namespace furiko::detail
