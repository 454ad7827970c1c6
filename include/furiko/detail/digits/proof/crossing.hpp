#pragma once

#include <furiko/detail/digits/proof/firing.hpp>

namespace furiko::detail::proof {

/// Lemma 19: takes a set across the surface that it is about to reach. The window in which its solutions
/// cross is so short that the mean value theorem does the work of a series. It throws a `hindrance` if it
/// cannot.
class crossing_proof {
public:
    /// The lengths that a window may have. A wide set may have a longer one, if it is within so many of its
    /// widths.
    struct limits {
        bound shortest, longest, widths = 0;
    };

    /// Rates and slopes are computed with `rough_bits`, and what must be as sharp as the set with the working
    /// bits.
    crossing_proof(const branches& model, jump_formulas& formulas, const passage_start& from,
                   const ball& time, int rough_bits)
        : model_(model), posed_(model.posed()), formulas_(formulas), from_(from), rough_bits_(rough_bits),
          radii_(from.errors.radii()), start_{box_of(from.centre, radii_), time} {}

    /// Nothing if no surface is that near.
    std::optional<passage> cross(const limits& allowed) {
        if (!choose_surface(allowed)) return {};
        find_window();
        require_alone();
        firing fired(model_, formulas_, surface_, from_.sides, before_.around);
        const bool turns_tangent = posed_.has_tangent && (!fired.resets.empty() || fired.flips_switch());
        const linearised reset = linearise(formulas_.at(surface_, fired.resets, turns_tangent), fired.sides);

        place landed = before_.around;
        const balls values = evaluate(reset.formula->values, jump_inputs(landed, fired.sides));
        for (std::size_t k = 1; k < values.size(); ++k)
            landed.state[reset.formula->changed[k - 1]] = values[k];
        const balls at_rest(posed_.size());
        const flight after = fired.stops ? flight{landed, at_rest} : fly(landed.state, fired.sides);
        if (!fired.stops) require_departure(after, fired);

        passage made{length_,
                     {},
                     from_.errors,
                     fired.sides,
                     before_.around.state,
                     after.around.state,
                     surface_,
                     start_.time + ball{model_.direction()} * delay_,
                     fired.fires_by_switch ? std::nullopt : formulas_.exact_root(surface_, from_.sides),
                     std::move(fired.hits),
                     !fired.resets.empty(),
                     fired.stops};
        const affine_map end = map_through(reset, after.rates);
        bounds rest;
        for (const ball& each : end.offsets) {
            made.centre.push_back(each.middle);
            rest.push_back(each.radius);
        }
        made.errors.transform(end.rows, rest);
        for (proved_hit& each : made.hits)
            if (each.state.empty()) each.state = image_of(map_through(surface_alone_, at_rest));
        return made;
    }

private:
    /// Where the solutions are within the window, and their rates there.
    struct flight {
        place around;
        balls rates;
    };
    /// g and the changed components at the centre, and their slopes all over the window.
    struct linearised {
        const jump_formula* formula;
        balls values;
        std::vector<sparse_row> slopes;
        balls by_time;
    };
    /// It takes the error z to within the ball of an offset, plus a row times z.
    struct affine_map {
        balls offsets;
        std::vector<sparse_row> rows;
    };

    [[noreturn]] void give_up(obstacle why = obstacle::unknown_sign) const { throw hindrance{why, surface_}; }

    template <class Function>
    auto roughly(const Function& function) const {
        const bits_scope scope(rough_bits_);
        return function();
    }
    balls slopes_of(const flight& way, const side_list& sides) const {
        return roughly([&] { return model_.slopes(way.around, sides, way.rates); });
    }

    /// That which the set will have crossed first.
    bool choose_surface(const limits& allowed) {
        const balls heights = model_.heights(start_, from_.sides);
        const balls slopes =
            slopes_of({start_, roughly([&] { return model_.rates(start_, from_.sides); })}, from_.sides);
        bound soonest = infinity;
        for (std::size_t i = 0; i < heights.size(); ++i) {
            if (!posed_.is_surface(i) || from_.sides[i] * slopes[i].sign() >= 0) continue;
            const bound wait = heights[i].most() / slopes[i].least();
            if (!(wait < soonest) ||
                !(wait <= allowed.longest || heights[i].most() <= 2 * allowed.widths * heights[i].radius))
                continue;
            soonest = wait;
            surface_ = i;
        }
        if (is_bounded(soonest)) length_ = static_cast<any_bits>(larger(1.125 * soonest, allowed.shortest));
        return is_bounded(soonest);
    }

    /// Picard's test: rates that hold all over where they lead hold for the whole window.
    flight fly(const balls& from, const side_list& sides) const {
        const ball so_far = hull(ball{}, ball{length_});
        flight way{{from, start_.time + ball{model_.direction()} * so_far}, {}};
        balls guess = roughly([&] { return model_.rates(way.around, sides); });
        for (int round = 0; round < 12; ++round) {
            for (std::size_t i = 0; i < from.size(); ++i) {
                guess[i].radius = 1.25 * guess[i].radius + 0x1p-20 * guess[i].most() + 4 * negligible();
                way.around.state[i] = from[i] + so_far * guess[i];
            }
            way.rates = roughly([&] { return model_.rates(way.around, sides); });
            const auto is_inside = [](const ball& a, const ball& b) {
                return distance(a, b.middle) < b.radius;
            };
            if (std::equal(way.rates.begin(), way.rates.end(), guess.begin(), is_inside)) return way;
            guess = way.rates;
        }
        give_up(obstacle::too_wide);
    }

    /// Lengthens the window until every solution crosses within it.
    void find_window() {
        for (int round = 0; round < 8; ++round) {
            before_ = fly(start_.state, from_.sides);
            formulas_.look_at(before_.around.inputs());
            speed_ = slopes_of(before_, from_.sides)[surface_];
            if (speed_.sign() != -from_.sides[surface_]) break;
            surface_alone_ = linearise(formulas_.at(surface_, {}, false), from_.sides);
            ball height = surface_alone_.values[0];
            height.radius = up(height.radius + from_.errors.along(surface_alone_.slopes[0], radii_));
            delay_ = -height / speed_;
            if (delay_.most() < down(magnitude(length_))) return;
            length_ = static_cast<any_bits>(1.25 * delay_.most());
        }
        give_up();
    }

    /// Until then, any other function keeps its side, or is a multiple of this one.
    void require_alone() {
        const balls heights = roughly([&] { return model_.heights(before_.around, from_.sides); });
        for (std::size_t i = 0; i < heights.size(); ++i) {
            if (!posed_.is_surface(i)) {
                if (!model_.is_allowed(i, heights[i])) throw hindrance{obstacle::unknown_sign, i};
            } else if (posed_.is_border(i)) { // a stair holds somewhat beyond it
                if (!(heights[i].middle + static_cast<any_bits>(heights[i].radius) < 0.25))
                    throw hindrance{obstacle::too_wide, i};
            } else if (from_.sides[i] != 0 && heights[i].sign() != from_.sides[i]) {
                const std::optional<exact> factor =
                    formulas_.ratio(i, {}, from_.sides, surface_, from_.sides);
                if (!(factor.value_or(0) * from_.sides[i] * from_.sides[surface_] > 0))
                    throw hindrance{obstacle::coincides, i};
            }
        }
    }

    /// For the rest of the window, every function keeps its new side, or moves from its surface to that side.
    void require_departure(const flight& after, const firing& fired) const {
        const balls heights = roughly([&] { return model_.heights(after.around, fired.sides); });
        const balls slopes = slopes_of(after, fired.sides);
        for (std::size_t i = 0; i < heights.size(); ++i) {
            const int side = fired.sides[i], sign = (fired.is_on_surface[i] ? slopes : heights)[i].sign();
            if (side == 0 || sign == side) continue;
            throw hindrance{!fired.is_on_surface[i] ? obstacle::coincides
                            : sign == 0             ? obstacle::unknown_sign
                                                    : obstacle::slides,
                            i};
        }
    }

    balls jump_inputs(const place& at, const side_list& after) const {
        return model_.with_flags(model_.with_flags(at.inputs(), from_.sides), after);
    }

    linearised linearise(const jump_formula& formula, const side_list& after) const {
        const place centre{box_of(from_.centre, bounds(radii_.size())), start_.time};
        linearised found{&formula, evaluate(formula.values, jump_inputs(centre, after)), {}, {}};
        const balls slopes =
            roughly([&] { return evaluate(formula.slopes, jump_inputs(before_.around, after)); });
        auto next = slopes.begin();
        for (const ball& value : found.values) {
            sparse_row& row = found.slopes.emplace_back();
            ball& by_time = found.by_time.emplace_back();
            for (const std::size_t j : formula.read) {
                if (!is_bounded(value.most() + next->most())) give_up(obstacle::bad_reset);
                if (next->most() != 0) (j < posed_.size() ? row[j] : by_time) = *next;
                ++next;
            }
        }
        return found;
    }

    /// A solution crosses after the delay -(g + grad g z) / (dg/dt). Until then it has the old rates, and for
    /// the rest of the window the new ones. The rows are those of the saltation matrix.
    affine_map map_through(const linearised& reset, const balls& new_rates) const {
        const std::size_t n = posed_.size();
        affine_map map{box_of(from_.centre, bounds(n)), std::vector<sparse_row>(n)};
        balls per_delay = before_.rates;
        for (std::size_t i = 0; i < n; ++i) map.rows[i][i] = {1};
        for (std::size_t k = 1; k < reset.values.size(); ++k) {
            const std::size_t i = reset.formula->changed[k - 1];
            map.offsets[i] = reset.values[k];
            map.rows[i] = reset.slopes[k];
            per_delay[i] = reset.by_time[k] * ball{model_.direction()};
            for (const auto& [j, slope] : map.rows[i]) per_delay[i] = per_delay[i] + slope * before_.rates[j];
        }
        for (std::size_t i = 0; i < n; ++i) {
            const ball per_height = (new_rates[i] - per_delay[i]) / speed_;
            map.offsets[i] = map.offsets[i] + (per_height * reset.values[0] + ball{length_} * new_rates[i]);
            for (const auto& [j, slope] : reset.slopes[0])
                map.rows[i][j] = map.rows[i][j] + per_height * slope;
        }
        return map;
    }

    balls image_of(affine_map map) const {
        for (std::size_t i = 0; i < map.rows.size(); ++i)
            map.offsets[i].radius = up(map.offsets[i].radius + from_.errors.along(map.rows[i], radii_));
        return std::move(map.offsets);
    }

    const branches& model_;
    const problem& posed_;
    jump_formulas& formulas_;
    passage_start from_;
    int rough_bits_;
    bounds radii_;
    place start_;

    std::size_t surface_ = 0;
    any_bits length_; ///< of the window
    flight before_;
    ball speed_, delay_; ///< dg/dt, and how long after the start each solution crosses
    linearised surface_alone_{};
};

} // namespace furiko::detail::proof
