#pragma once

#include <furiko/analysis/periodic_orbit.hpp>
#include <furiko/core/parse.hpp>

namespace furiko {

/// How `follow_periodic_orbit` goes on from its first orbit. `parameter` and `until` are required.
template <scalar T>
struct branch_options {
    std::string parameter{};
    std::optional<exact_for<T>> until{};
    /// At this many period doublings it changes over to the doubled orbit.
    int doublings = 0;
    int max_points = 1000;
};

/// What happens to the multipliers at a point of a branch.
enum class orbit_kind {
    orbit,           ///< nothing
    fold,            ///< one passes through 1, and the parameter turns back
    period_doubling, ///< one passes through -1
    torus,           ///< a complex pair crosses the unit circle
};

inline std::string to_string(orbit_kind kind) {
    return std::array{"orbit", "fold", "period_doubling", "torus"}.at(static_cast<std::size_t>(kind));
}

template <state_vector State>
struct branch_point : orbit_result<State> {
    orbit_kind kind;
    detail::value_t<State> parameter;
};

/// It converts to true if the branch has reached the parameter's end. If not, it has the points up to there.
template <state_vector State>
struct [[nodiscard("a branch may end early: check its outcome")]] branch_result {
    /// In the order of the branch. If even the first orbit was not found, the best attempt is the only one.
    std::vector<branch_point<State>> points;
    furiko::outcome outcome;
    std::string reason;

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
};

/// Finds the orbit near a guess, and follows it while a parameter changes, also through folds. It locates the
/// bifurcations on the way to the precision of the scalar.
template <class Model, class Start>
branch_result<detail::state_for<Start>>
follow_periodic_orbit(const Model& model, const Start& guess,
                      const orbit_options<detail::state_for<Start>>& options,
                      const branch_options<detail::value_t<detail::state_for<Start>>>& branch) {
    using namespace detail;
    const default_float_mode mode;
    using State = state_for<Start>;
    using T = value_t<State>;
    require(branch.until.has_value(), "the branch has no end: give .until");
    require(in_range(branch.until->template as<T>()),
            "the end of the branch is outside the range of the scalar type");
    require(branch.doublings >= 0 && branch.doublings <= 10, "a branch can take from 0 to 10 doublings");
    require(branch.max_points >= 2, "a branch needs at least two points");
    std::vector<exact> start = exact_values(usable_start(guess));
    orbit_problem problem =
        pose_orbit<State>(usable_model<Start>(model), start.size(), options, {branch.parameter});
    orbit_guess first = take_guess(problem, std::move(start), options);
    first.parameter = problem.system.parameters().exact_value(0);

    const auto as_printed = [bits = working_bits()](const exact& value) {
        const bits_scope scope(bits);
        return parse(to_string(value.as<T>()));
    };
    const followed_branch followed =
        follow_orbit(problem, first, {*branch.until, branch.doublings, branch.max_points, as_printed});
    branch_result<State> all{{}, followed.ending, followed.reason};
    for (const followed_branch::point& each : followed.points)
        all.points.push_back(
            {orbit_result_of<State>(each.orbit), static_cast<orbit_kind>(each.what), each.parameter.as<T>()});
    return all;
}

} // namespace furiko
