#pragma once

#include <furiko/detail/digits/proof/branches.hpp>
#include <furiko/detail/digits/proof/jumps.hpp>
#include <furiko/detail/digits/proof/obstacle.hpp>
#include <furiko/detail/digits/proof/passage.hpp>

namespace furiko::detail::proof {

/// Which events fire as the solutions cross one surface, and on which sides that leaves them. It throws a
/// `hindrance` if that is not the same for all of them.
class firing {
public:
    /// The events with resets, in the order in which those are made.
    jump_formulas::event_list resets;
    /// Those that a reset has carried across their surfaces have a state. The others have that on the
    /// surface.
    std::vector<proved_hit> hits;
    side_list sides;
    /// For each function, whether it is exactly zero just after the crossing.
    std::vector<bool> is_on_surface;
    bool stops = false;
    /// An event may then have its root just beside that of the surface, and not on it.
    bool fires_by_switch = false;

    /// Until they cross, the solutions are within `around`, and have the sides `before`.
    firing(const branches& model, jump_formulas& formulas, std::size_t surface, const side_list& before,
           place around)
        : sides(before), model_(model), posed_(model.posed()), formulas_(formulas), surface_(surface),
          before_(before), landed_(std::move(around)) {
        read_sides();
        const side_list passed = sides;
        if (posed_.may_jump() && flips_switch()) throw hindrance{obstacle::may_jump, surface};
        const std::vector<bool> is_tied = is_on_surface;
        for (std::size_t i = 0; i < posed_.events.size(); ++i)
            if (const int wanted = posed_.events[i].direction;
                posed_.events[i].fires_on_crossing && passed[i] != before[i] &&
                (wanted == 0 || wanted == passed[i] * model.direction()))
                fire(i, passed[i] * model.direction(), {});
        for (const proved_hit& each : hits) {
            if (!posed_.program->watched_reads_switch[each.event] || !flips_switch()) continue;
            fires_by_switch = true;
            // A run that is not proved fires such an event after the others.
            if (hits.size() > 1 && !resets.empty()) throw hindrance{obstacle::coincides, each.event};
        }
        if (resets.empty()) return;
        const bool may_fire_more = std::any_of(posed_.events.begin(), posed_.events.end(),
                                               [](const recorded_event& each) { return each.fires_on_jump; });
        for (std::size_t count = 0; count != hits.size() && (may_fire_more || !stops);) {
            count = hits.size();
            round_ = resets.size();
            read_sides();
            require_sure_events(passed);
            fire_by_jump(passed, is_tied);
        }
        if (!stops) choose_departures(is_tied);
    }

    bool flips_switch() const {
        const auto first = static_cast<std::ptrdiff_t>(posed_.program->events);
        return !std::equal(sides.begin() + first, sides.end(), before_.begin() + first);
    }

private:
    void fire(std::size_t i, int direction, balls state) {
        const recorded_event& event = posed_.events[i];
        hits.push_back({i, direction, std::move(state)});
        stops = stops || event.stop;
        if (!event.reset) return;
        // These resets are made one after another.
        for (const std::size_t earlier : std::span(resets).subspan(round_))
            if (event.overlooks(posed_.events[earlier])) throw hindrance{obstacle::coincides, i};
        resets.push_back(i);
        const balls nodes = evaluate_nodes(*event.reset, landed_.inputs());
        for (node_id id = 0; id < nodes.size(); ++id)
            if (event.reset->nodes[id].op == operation::less && !is_certain(nodes[id]))
                throw hindrance{obstacle::bad_reset, i};
        for (std::size_t k = 0; k < posed_.size(); ++k)
            if (!is_bounded((landed_.state[k] = nodes[event.reset->outputs[k]]).most()))
                throw hindrance{obstacle::bad_reset, i};
    }

    /// Without a reset, a multiple of the surface's function changes its side with that. After one its side
    /// is open.
    void read_sides() {
        is_on_surface.assign(sides.size(), false);
        model_.settle(landed_, sides, [&](std::size_t i, const ball& height) {
            if (!posed_.is_surface(i) && !model_.is_allowed(i, height))
                throw hindrance{obstacle::unknown_sign, i};
            if (height.sign() != 0) return height.sign();
            const std::optional<exact> factor = formulas_.ratio(i, resets, sides, surface_, before_);
            is_on_surface[i] = factor && (*factor != 0 || !resets.empty());
            if (!is_on_surface[i] && !posed_.kinks[i]) throw hindrance{obstacle::coincides, i};
            if (!is_on_surface[i]) return 0;
            if (resets.empty()) return (*factor > 0 ? -1 : 1) * before_[surface_];
            return posed_.is_switch(i) ? early_departure(i) : 0;
        });
    }

    /// The side to which a switch leaves whatever it and the later ones answer, for those functions that read
    /// it.
    int early_departure(std::size_t i) const {
        side_list open = sides;
        std::fill(open.begin() + static_cast<std::ptrdiff_t>(i), open.end(), 0);
        return model_.slopes(landed_, open, model_.rates(landed_, open))[i].sign();
    }

    /// No event may hang on a switch that the resets have put on its surface, or have turned back there.
    void require_sure_events(const side_list& passed) const {
        std::vector<bool> is_moved = is_on_surface;
        for (std::size_t i = posed_.program->events; i < sides.size(); ++i)
            if (is_on_surface[i] && sides[i] == passed[i])
                is_moved[i] = formulas_.ratio(i, resets, sides, surface_, before_) !=
                              formulas_.ratio(i, {}, passed, surface_, before_);
        if (const std::optional<std::size_t> i = model_.event_in_doubt(landed_, sides, is_moved))
            throw hindrance{obstacle::coincides, *i};
    }

    /// The events of a text also fire if a reset carries them on to their surfaces, or across.
    void fire_by_jump(const side_list& passed, const std::vector<bool>& is_tied) {
        for (std::size_t i = 0; i < posed_.events.size(); ++i) {
            const recorded_event& event = posed_.events[i];
            if (!event.fires_on_crossing && (sides[i] == 0 || passed[i] == 0))
                throw hindrance{obstacle::coincides, i};
            const int way = event.fires_on_crossing ? event.direction * model_.direction() : -passed[i];
            const int first = is_tied[i] ? 0 : passed[i] * way, last = sides[i] * way;
            const auto is_this = [&](const proved_hit& each) { return each.event == i; };
            if (event.fires_on_jump && first <= 0 && last >= 0 && first != last &&
                std::none_of(hits.begin(), hits.end(), is_this))
                fire(i, way * model_.direction(), landed_.state);
        }
    }

    /// A function that a reset has left on its surface must leave to the same side whatever the open switches
    /// are.
    void choose_departures(const std::vector<bool>& is_tied) {
        const balls slopes = model_.slopes(landed_, sides, model_.rates(landed_, sides));
        for (std::size_t i = 0; i < sides.size(); ++i) {
            if (!is_on_surface[i]) continue;
            if (posed_.may_jump() && posed_.is_switch(i)) throw hindrance{obstacle::may_jump, i};
            sides[i] = slopes[i].sign();
            if (sides[i] == 0 && !posed_.kinks[i]) throw hindrance{obstacle::unknown_sign, i};
            // This one may be a wall, and would then fire at once.
            if (i < posed_.events.size() && !is_tied[i] && posed_.events[i].reset &&
                sides[i] == posed_.events[i].direction * model_.direction())
                throw hindrance{obstacle::coincides, i};
        }
    }

    const branches& model_;
    const problem& posed_;
    jump_formulas& formulas_;
    std::size_t surface_;
    const side_list& before_;
    place landed_;
    std::size_t round_ = 0; ///< the resets before those that fire together
};

} // namespace furiko::detail::proof
