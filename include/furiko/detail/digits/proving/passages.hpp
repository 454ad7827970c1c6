#pragma once

#include <furiko/detail/digits/proof/crossing.hpp>
#include <furiko/detail/digits/proof/picard_step.hpp>
#include <furiko/detail/digits/proving/step_checker.hpp>

namespace furiko::detail {

/// Looks for a passage where no step of a series goes on. Its choices decide how tight a proof is, and not
/// whether it is true.
class passage_finder {
public:
    passage_finder(const step_checker& checker, const timeline& line)
        : checker_(checker), model_(checker.model()), posed_(model_.posed()), line_(line), formulas_(posed_),
          span_(proof::size_above(line.span())),
          has_edges_(!posed_.has_tangent && !posed_.may_jump() &&
                     std::any_of(posed_.duties.begin(), posed_.duties.end(), [](proof::duty each) {
                         return each == proof::duty::choice || each == proof::duty::positive;
                     })) {}

    /// A step that is shorter hardly changes the state.
    proof::bound briefest() const {
        return std::min(span_, proof::bound(1)) * proof::power_of_two(-line_.bits - 4);
    }

    /// Across the surface that the point is just before, if there is one. If that fails, it notes why. A wide
    /// set loses least if it comes as near as it can, unless it `is_stuck`.
    std::optional<proof::passage> across_surface(proved_point& point, const any_bits& usual_step,
                                                 bool is_stuck) {
        if (!posed_.has_surfaces()) return {};
        // What a window leaves out goes with the square of its length.
        const proof::crossing_proof::limits allowed{
            span_ * proof::power_of_two(-2 * line_.bits - 64),
            proof::magnitude(usual_step) * proof::power_of_two(-line_.bits / 2 - 4), is_stuck ? 32 : 1.5};
        const bits_scope scope(checker_.sharp_bits());
        const proof::ball time = checker_.time_at({point.elapsed});
        for (const int rough_bits : {std::min(96, working_bits()), working_bits()}) {
            try {
                if (auto found = proof::crossing_proof(model_, formulas_, start_of(point), time, rough_bits)
                                     .cross(allowed))
                    return found;
            } catch (const proof::hindrance& why) {
                if (rough_bits == working_bits()) point.note(why);
            }
        }
        return {};
    }

    /// Past a root at zero, or past switches that cannot be told apart. `start` is that of the run while the
    /// point is there.
    std::optional<proof::passage> past_edge(const proved_point& point,
                                            const std::vector<exact_ball>& start) const {
        if (!has_edges_) return {};
        const bits_scope scope(checker_.sharp_bits());
        proof::ranges set = proof::ranges_of(start);
        if (start.empty())
            for (const proof::ball& each : point.box()) set.push_back(proof::range_of(each));
        const exact elapsed(point.elapsed), left = line_.span() - elapsed;
        proof::picard_step step(posed_, start_of(point), std::move(set), line_.time_at(elapsed),
                                line_.direction());
        const proof::bound width = proof::largest(point.errors.radii());
        // The set has to move by its own width, and a few times that at a slower rate.
        const auto own_time = [&] { return step.speed > 0 ? width / step.speed : 0; };
        const auto longest = [&] { return std::clamp(256 * own_time(), span_ / 1024, span_ / 8); };
        proof::bound length = briefest();
        for (int round = 0; round < 8 && length <= longest(); ++round) {
            const exact wanted(static_cast<any_bits>(length));
            const bool is_last = 2 * wanted >= left;
            for (const int parts : {1, 16}) {
                std::optional<proof::passage> found = step.over(is_last ? left : wanted, parts);
                if (found) {
                    if (!meets_edge(point, *found)) break;
                    found->is_last = is_last;
                    if (read_sides(*found, line_.time_at(elapsed + (is_last ? left : wanted))) || is_last)
                        return found;
                }
                // Several parts are dear. A start needs them to leave zero slowly, or to get clear of a
                // switch.
                if (start.empty() || (!found && round >= 2)) break;
            }
            length = std::max(8 * length, own_time());
        }
        return {};
    }

    /// Gives a side to each open kink that the set has clearly left.
    void close_kinks(proved_point& point) const {
        if (std::count(point.sides.begin(), point.sides.end(), 0) == 0) return;
        // The errors of a step are not much below the run's own last bit.
        const proof::side_list clear =
            clear_sides(point.box(), checker_.time_at({point.elapsed}), line_.bits);
        for (std::size_t i = 0; i < clear.size(); ++i)
            if (point.sides[i] == 0) point.sides[i] = clear[i];
    }

private:
    static proof::passage_start start_of(const proved_point& point) {
        return {point.centre, point.errors, point.sides};
    }

    /// Any other passage would be no help, and could be repeated for ever.
    bool meets_edge(const proved_point& point, const proof::passage& found) const {
        const proof::ball window = proof::hull(checker_.time_at({point.elapsed}),
                                               checker_.time_at({exact_sum(point.elapsed, found.length)}));
        const proof::side_list clear = clear_sides(found.before, window, working_bits());
        for (std::size_t i = posed_.events.size(); i < clear.size(); ++i)
            if (clear[i] == 0 && !(posed_.kinks[i] && point.sides[i] == 0)) return true;
        return false;
    }

    /// With room for the tube of the next step.
    proof::side_list clear_sides(proof::balls state, const proof::ball& time, int bits) const {
        const bits_scope scope(bits);
        for (proof::ball& each : state) each.radius *= 4;
        return model_.sides_at({std::move(state), time});
    }

    /// Returns whether a series can go on from the end of the passage.
    bool read_sides(proof::passage& found, const exact& time) const {
        const proof::ball end = [&] {
            const bits_scope scope(checker_.time().bits() + checker_.sharp_bits());
            return proof::ball::of(time);
        }();
        const proof::side_list clear =
            clear_sides(proof::box_of(found.centre, found.errors.radii()), end, working_bits());
        bool can_go_on = true;
        for (std::size_t i = posed_.events.size(); i < clear.size(); ++i) {
            found.sides[i] = clear[i];
            can_go_on = can_go_on && (clear[i] != 0 || posed_.kinks[i]);
        }
        return can_go_on;
    }

    const step_checker& checker_;
    const proof::branches& model_;
    const proof::problem& posed_;
    const timeline& line_;
    proof::jump_formulas formulas_;
    proof::bound span_;
    /// A tangent vector would jump at a switch, which only a crossing allows for. So might a Lagrangian.
    bool has_edges_;
};

} // namespace furiko::detail
