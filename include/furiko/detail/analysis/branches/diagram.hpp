#pragma once

#include <deque>
#include <furiko/detail/analysis/branches/follower.hpp>
#include <furiko/numbers/parse.hpp>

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

/// Follows a branch, and then the branches that cross it. Each begins with the curve as it was at its first
/// point. A branch that meets a bifurcation which is known already would retrace its own way or another's, so
/// it ends there.
template <branch_curve Curve>
class diagram {
public:
    using point = typename Curve::point;

    /// Refines a point as a `branch_follower` asks, and gives it to the caller. Returns numbers that tell it
    /// from any other, or nothing if it fails.
    using reporter = std::function<std::optional<wide_vector>(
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
        for (; next_ < crossings_.size(); ++next_) {
            const crossing& here = crossings_[next_];
            if (here.is_crossed || switches_-- <= 0) continue;
            for (const int side : {1, -1}) {
                if (here.is_crossed || record_.is_cancelled()) break;
                record_.add(walk(here.curve, task_, next_, [&](branch_follower<Curve>& follower) {
                    const wide_vector other = follower.other_direction(here.at, here.direction);
                    follower.leave(here.at, plus_multiple(wide_vector(other.size()), side, other));
                }));
            }
        }
    }

    /// Further branches stay between the least and the largest parameter of the first one.
    const branch_task& task() const { return task_; }

private:
    struct crossing {
        Curve curve;
        point at;
        wide_vector direction, place;
        bool is_crossed = false; ///< both of its branches have been followed
    };

    template <class Begin>
    branch_end walk(Curve curve, const branch_task& task, std::optional<std::size_t> origin,
                    const Begin& begin) {
        ++record_.branches;
        std::optional<branch_follower<Curve>> follower;
        follower.emplace(curve, task, [&](orbit_kind kind, const point& at, const wide_vector* direction) {
            if (kind == orbit_kind::orbit)
                return report_(kind, at, direction, curve, follower->newton()).has_value();
            const std::optional<wide_vector> place = report_(kind, at, direction, curve, follower->newton());
            if (!place) return false;
            if (&task != &task_) widen_walls(exact(at.unknowns.back()));
            if (kind == orbit_kind::branch ? is_origin({curve, at, *direction, *place}, origin)
                                           : is_known(*place))
                follower->end("the branch has joined itself or an earlier one", outcome::finished);
            if constexpr (requires { curve.doubled(at, *direction); })
                if (kind == orbit_kind::period_doubling && doublings_-- > 0) {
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

    bool is_known(const wide_vector& place) {
        const auto is_here = [&](const wide_vector& other) { return is_same_place(place, other); };
        if (std::any_of(places_.begin(), places_.end(), is_here)) return true;
        places_.push_back(place);
        return false;
    }

    /// Notes a branch point. A branch passes through any but the one from which it came.
    bool is_origin(crossing met, std::optional<std::size_t> origin) {
        for (std::size_t k = 0; k < crossings_.size(); ++k) {
            if (!is_same_place(met.place, crossings_[k].place)) continue;
            crossings_[k].is_crossed = true;
            return k == origin;
        }
        crossings_.push_back(std::move(met));
        return false;
    }

    branch_task task_;
    diagram_record& record_;
    reporter report_;
    int switches_, doublings_;
    std::deque<crossing> crossings_;
    std::size_t next_ = 0;
    std::vector<wide_vector> places_; ///< of all other bifurcations
};

template <class Options>
void check_branch(const Options& options, const core::precision& scalar) {
    require(!options.parameter.empty(), "the branch has no parameter: give .parameter");
    require(options.until.has_value(), "the branch has no end: give .until");
    require(in_range(scalar.rounded(*options.until)),
            "the end of the branch is outside the range of the scalar type");
    require(options.switches >= 0, "the number of .switches must not be negative");
    require(options.max_points >= 2, "a branch needs at least two points");
}

/// The walls at both ends of a range of the parameter.
inline std::vector<wall> walls_around(const exact& first, const exact& until) {
    const int side = until > first ? 1 : -1;
    return {{0, until, side}, {0, first, -side}};
}

/// The number that the caller reads when a value of the parameter is rounded to the scalar and printed. A
/// proof is for that.
inline exact as_printed(const any_bits& value, const core::precision& scalar) {
    const core::real shown(value, scalar);
    if (!scalar.is_hardware()) return parse(shortest_text(shown.as<any_bits>(), scalar));
    return parse(scalar.bits() < 53   ? to_string(shown.as<float>())
                 : scalar.bits() > 53 ? to_string(shown.as<long double>())
                                      : to_string(shown));
}

} // namespace furiko::detail
