#pragma once

#include <furiko/detail/detours/detour_runner.hpp>
#include <furiko/detail/detours/resting_points.hpp>
#include <furiko/detail/detours/sliding.hpp>
#include <furiko/detail/engine/series_switches.hpp>

namespace furiko::detail {

/// Finds the detours of members, and keeps the equations and a runner for each chain of them. It computes at
/// the working precision, which must be far above the run's.
class routes {
public:
    struct known {
        route equations;
        /// Among the events, the first of the three that end a slide.
        std::optional<std::size_t> slide_ends{};
        std::string surface_name{};
        std::unique_ptr<runner> steps{};
        std::optional<std::vector<node_id>> origins{};
    };

    explicit routes(const detour_job& job) : job_(job) {}

    /// That of the member's first `count` detours.
    known& of(const member& m, std::size_t count) {
        const std::vector<detour> chain(m.detours.begin(),
                                        m.detours.begin() + static_cast<std::ptrdiff_t>(count));
        if (const auto found = known_.find(chain); found != known_.end()) return found->second;
        return known_
            .emplace(chain,
                     count == 0 ? known{route(job_.system)} : following(of(m, count - 1), chain.back(), m))
            .first->second;
    }
    known& of(const member& m) { return of(m, m.detours.size()); }

    /// Stairs have endless surfaces.
    void forget_some() {
        if (known_.size() + approaches_.size() <= 256) return;
        known_.clear();
        approaches_.clear();
    }

    /// For a member that is stuck on a switch. Returns whether it slides now, and may give it a cause of
    /// failure if not.
    bool begin_slide(member& m, const any_bits& brief) {
        known& present = of(m);
        const route& on = present.equations;
        if (!present.origins) present.origins = series_switches::applied_to(on.model, on.moving()).origins;
        const node_id origin = present.origins->at(*m.stuck_on - on.system.events.size());
        if (origin == no_node) return false;
        const auto refuse_two = [&](const std::string& name) {
            m.cause = "the solution would slide along two switches at once, that on " + name +
                      " and another, and Filippov's rule gives no single motion there";
            return false;
        };
        if (present.slide_ends) return refuse_two(present.surface_name);

        const std::vector<any_bits> point = route::point_of(m);
        const surface found(on, origin, point);
        const detour slide{true, {origin}, found.whole().as<any_bits>()};
        const auto [entry, is_new] = approaches_.try_emplace({m.detours, slide});
        if (is_new) entry->second = found.approach(job_.tolerance_bits);
        const std::vector<any_bits> values = outputs_at(entry->second, point);
        const auto others = values.begin() + 1 + std::ssize(m.state);
        // At a 0/0 on the surface, as in v / |v|, the branches have no values yet.
        if (abs(values[0]) > brief) return false;
        if (std::any_of(others, values.end(), [](const any_bits& excess) { return excess <= 0; }))
            return refuse_two(name_of(on, origin));
        for (std::size_t i = 0; i < m.state.size(); ++i)
            if (const any_bits change = values[0] * values[1 + i]; in_range(change))
                shift(m.state[i], change);
        m.detours.push_back(slide);
        return true;
    }

    /// For a member whose steps have failed. Returns whether it rests at a point without a series now.
    bool begin_rest(member& m, const any_bits& brief) {
        const route& on = of(m).equations;
        limit_orders resting = quotients_at_rest(on, m, job_.tolerance_bits);
        if (resting.empty()) resting = extinct_roots(on, m, job_.tolerance_bits, brief);
        if (resting.empty()) return false;
        std::vector<std::uint32_t>& numbers = m.detours.emplace_back().nodes;
        for (const auto& [id, order] : resting)
            numbers.insert(numbers.end(), {id, static_cast<std::uint32_t>(order)});
        return true;
    }

    static std::string name_of(const route& on, node_id origin) {
        std::vector<std::string> names = on.system.names;
        for (std::size_t i = names.size(); i < on.system.size(); ++i)
            names.push_back('x' + std::to_string(i));
        names.resize(on.moving(), "parameter");
        names.emplace_back("t");
        return formula_text(on.model, names).surface_of(origin);
    }

private:
    /// A detour may come from a checkpoint, which is not trusted.
    known following(const known& before, const detour& next, const member& m) const {
        const route& on = before.equations;
        const auto operation_at = [&](std::size_t k) {
            return k < next.nodes.size() && next.nodes[k] < on.model.size() ? on.model.nodes[next.nodes[k]].op
                                                                            : operation::input;
        };
        const char* const damaged = "the saved run is damaged: its detour does not fit the model";
        if (next.slides) {
            require(is_switch(operation_at(0)), damaged);
            route sliding = surface(on, next.nodes[0], route::point_of(m))
                                .sliding(job_.tolerance_bits, job_.line.direction());
            return {std::move(sliding), on.system.events.size(), name_of(on, next.nodes[0])};
        }
        limit_orders resting;
        for (std::size_t k = 0; k + 1 < next.nodes.size(); k += 2) {
            const std::uint32_t order = next.nodes[k + 1];
            require(order == 0 ? is_root(operation_at(k))
                               : operation_at(k) == operation::divide && order <= highest_limit_order,
                    damaged);
            resting[next.nodes[k]] = static_cast<int>(order);
        }
        return {resting_route(on, resting, job_.tolerance_bits, job_.line.direction()), before.slide_ends,
                before.surface_name};
    }

    const detour_job& job_;
    std::map<std::vector<detour>, known> known_;
    std::map<std::pair<std::vector<detour>, detour>, tape> approaches_;
};

} // namespace furiko::detail
