#pragma once

#include <furiko/detail/detours/routes.hpp>
#include <furiko/detail/detours/singular_start.hpp>
#include <furiko/detail/events/sides.hpp>

namespace furiko::detail {

/// Leaves the members to the method's own runner, and looks only at those that start on an edge, fail, or are
/// on a detour.
class detour_runner final : public runner {
public:
    /// `edges` gives what is zero at a start that needs a closer look.
    detour_runner(std::unique_ptr<runner> ordinary, std::shared_ptr<const detour_job> job, const tape& edges)
        : job_(std::move(job)), line_(job_->line), ordinary_(std::move(ordinary)), routes_(*job_),
          edges_(edges), bits_(working_bits()) {}

    std::size_t width() const override { return ordinary_->width(); }
    std::size_t batch_size(std::size_t members, std::size_t threads) const override {
        return ordinary_->batch_size(members, threads);
    }
    void report(const std::vector<member>& members, execution& how) const override {
        ordinary_->report(members, how);
    }

    void advance(std::span<member> batch, std::size_t first_index, const segment& given,
                 sample_sink& sink) override {
        segment part = given;
        part.lingers = &lingers_;
        std::vector<std::size_t> running, apart;
        for (std::size_t i = 0; i < batch.size(); ++i) {
            member& m = batch[i];
            if (m.ending) continue;
            m.next_slot = part.first_slot;
            (!m.detours.empty() || (m.steps == 0 && is_on_edge(m)) ? apart : running).push_back(i);
        }
        // The runner passes over a member that has ended.
        for (const std::size_t i : apart) batch[i].ending = outcome::cancelled;
        ordinary_->advance(batch, first_index, part, sink);
        for (const std::size_t i : running) go_on(batch[i], first_index + i, part, sink);
        for (const std::size_t i : apart) {
            member& m = batch[i];
            m.ending.reset();
            if (m.steps == 0 && m.detours.empty() && !leave_start(m, first_index + i, part, sink)) continue;
            take_steps(m, first_index + i, part, sink);
            go_on(m, first_index + i, part, sink);
        }
    }

private:
    /// So many changes of the equations may happen at one time: a slide, a 0/0 on it and a root, each in and
    /// out.
    static constexpr int most_changes = 8;

    int precise_bits() const { return 2 * line_.bits + 192; }
    std::size_t events() const { return job_->system.events.size(); }

    bool lingers(std::vector<any_bits> point, const any_bits& time) {
        point.insert(point.begin() + static_cast<std::ptrdiff_t>(job_->system.size()), time);
        if (job_->is_in_double) return lingers(near_in_double_, cast_state<std::vector<double>>(point));
        const bits_scope scope(bits_);
        return lingers(near_, point);
    }
    template <scalar T>
    bool lingers(std::optional<tape_evaluator<T>>& operands, const std::vector<T>& point) const {
        if (!operands) operands.emplace(operands_at_risk(job_->system.rates, job_->tolerance_bits));
        return may_linger_at(*operands, point);
    }

    bool is_on_edge(const member& m) {
        if (edges_.outputs() == 0 || line_.span() == 0) return false;
        point_.clear();
        for (const any_bits& x : m.state) point_.push_back(static_cast<double>(x));
        point_.push_back(static_cast<double>(m.time));
        for (const any_bits& x : m.inputs) point_.push_back(static_cast<double>(x));
        edges_.run(point_);
        for (std::size_t i = 0; i < edges_.outputs(); ++i)
            if (edges_.output(i) == 0) return true;
        return false;
    }

    /// Returns whether the member goes on in this segment.
    bool leave_start(member& m, std::size_t index, const segment& part, sample_sink& sink) {
        using verdict = singular_start::verdict;
        const bits_scope scope(precise_bits());
        const route& on = routes_.of(m).equations;
        if (!start_) start_.emplace(job_->system, line_);
        member exactly = m;
        exactly.time = line_.from.as<any_bits>(); // rounded as the model's constants are
        const verdict found = start_->examine(exactly);
        if (found == verdict::is_not_unique)
            m.cause = "the motion is not unique, since solutions with this start part at its singular point";
        if (found == verdict::is_ordinary) {
            const std::optional<node_id> repelling = repelling_switch(on, exactly, line_.direction());
            if (!repelling) return true;
            m.cause = not_unique(routes::name_of(on, *repelling));
        }
        if (found != verdict::has_step) {
            m.ending = outcome::singular;
            if (!part.samples.empty() && part.samples[0] == line_.from)
                give_sample(m, index, line_.from, m.state, sink);
            return false;
        }

        const exact length(abs(start_->h));
        for (const exact& time : part.samples) {
            if (line_.distance_to(time) >= length) break;
            give_sample(m, index, time,
                        values_at(start_->polynomials, (line_.distance_to(time) / length).as<any_bits>()),
                        sink);
        }
        if (part.next_sample && line_.distance_to(*part.next_sample) < length) return false;
        if (job_->keeps_solution) m.pieces.push_back({exactly.time, start_->h, start_->polynomials});
        m.state = values_at(start_->polynomials, any_bits(1));
        round_state(m);
        m.time = exact_sum(exactly.time, start_->h);
        m.next_step = abs(start_->h) / 8;
        m.sides.clear();
        ++m.steps;
        if (job_->see_step) job_->see_step({});
        return true;
    }

    void give_sample(member& m, std::size_t index, const exact& time, const std::vector<any_bits>& x,
                     sample_sink& sink) const {
        const bits_scope scope(bits_);
        m.last_sample_time = job_->is_in_double ? any_bits(time.as<double>()) : time.as<any_bits>();
        if (job_->is_in_double)
            sink.take<double>(index, m.next_slot++, time.as<double>(), cast_state<std::vector<double>>(x));
        else
            sink.take<any_bits>(index, m.next_slot++, m.last_sample_time, x);
    }

    void round_state(member& m) const {
        const bits_scope scope(bits_);
        for (any_bits& x : m.state) x += 0;
    }

    runner& runner_of(const member& m) {
        if (m.detours.empty()) return *ordinary_;
        routes::known& found = [&]() -> auto& {
            const bits_scope scope(precise_bits());
            return routes_.of(m);
        }
        ();
        if (!found.steps) found.steps = job_->runners_for(found.equations.system)();
        return *found.steps;
    }

    void take_steps(member& m, std::size_t index, segment part, sample_sink& sink) {
        part.samples = part.samples.subspan(m.next_slot - part.first_slot);
        part.first_slot = m.next_slot;
        runner& steps = runner_of(m);
        // The events that end a detour have not fired, however near they are.
        if (!m.detours.empty() && m.sides.size() <= events()) {
            m.sides.resize(events());
            m.sides.resize(routes_.of(m).equations.system.events.size(), -1);
        }
        steps.advance({&m, 1}, index, part, sink);
    }

    void go_on(member& m, std::size_t index, const segment& part, sample_sink& sink) {
        while (change_route(m)) take_steps(m, index, part, sink);
    }

    static std::string not_unique(const std::string& surface) {
        return "the motion is not unique, because both sides of the switch on " + surface +
               " push the solution away";
    }

    /// Returns whether the member goes on with other equations.
    bool change_route(member& m) {
        const bool has_left = std::exchange(m.has_left_detour, false);
        if (std::exchange(m.may_linger, false) && !m.ending) {
            const std::vector<int> sides = restored_sides(m.sides, runner_of(m).watched_count());
            const bits_scope scope(precise_bits());
            if (routes_.begin_rest(m, 0)) set_out(m, sides);
            return true;
        }
        const bool is_stuck = m.ending == outcome::singular || m.ending == outcome::not_finite ||
                              m.ending == outcome::not_converged;
        if (!has_left && !is_stuck) return false;
        const std::vector<int> sides = restored_sides(m.sides, runner_of(m).watched_count());
        const bits_scope scope(precise_bits());
        const auto elapsed = line_.distance_to(exact(m.time)).as<any_bits>();
        m.changes_at_once = abs(m.time - m.last_change) <= ldexp(elapsed, 12 - job_->tolerance_bits)
                                ? m.changes_at_once + 1
                                : 0;
        m.last_change = m.time;

        const routes::known& present = routes_.of(m);
        const std::size_t own_events = present.equations.system.events.size();
        const bool was_sliding = present.slide_ends.has_value();
        bool goes_on = m.changes_at_once <= most_changes;
        if (has_left) {
            const std::size_t end = present.slide_ends.value_or(0);
            if (was_sliding && sides[end] > 0 && sides[end + 1] > 0 && sides[end + 2] <= 0)
                m.cause = not_unique(present.surface_name);
            goes_on = goes_on && !m.ending && m.cause.empty();
            if (!goes_on && !m.ending) m.ending = outcome::singular;
            m.detours.clear();
        } else if (goes_on) {
            const any_bits brief = ldexp(elapsed + m.next_step, -job_->tolerance_bits / 2);
            const bool chatters = m.stuck_on && *m.stuck_on >= own_events;
            goes_on = chatters ? routes_.begin_slide(m, brief) : !m.stuck_on && routes_.begin_rest(m, brief);
            if (goes_on && !chatters) m.next_step = 0;
        }
        if (!goes_on) {
            // A slide that gets nowhere has failed as the chatter before it did.
            if (m.stuck_on >= events() || (was_sliding && m.changes_at_once > 0 && has_failed(m))) {
                m.stuck_on = events();
                m.ending = outcome::singular;
            }
            return false;
        }
        set_out(m, sides);
        return true;
    }

    /// On other equations, which have switches of their own.
    void set_out(member& m, const std::vector<int>& sides) {
        routes_.forget_some();
        round_state(m);
        m.ending.reset();
        m.stuck_on.reset();
        m.stalls = 0;
        m.sides.assign(sides.begin(),
                       sides.begin() + static_cast<std::ptrdiff_t>(std::min(events(), sides.size())));
    }

    std::shared_ptr<const detour_job> job_;
    const timeline& line_;
    std::unique_ptr<runner> ordinary_;
    routes routes_;
    std::optional<singular_start> start_;
    tape_evaluator<double> edges_;
    std::vector<double> point_;
    std::optional<tape_evaluator<double>> near_in_double_;
    std::optional<tape_evaluator<any_bits>> near_;
    const std::function<bool(const std::vector<any_bits>&, const any_bits&)> lingers_ =
        [this](const auto& x, const auto& t) { return lingers(x, t); };
    int bits_;
};

FURIKO_INLINE runner_factory with_detours(runner_factory ordinary, detour_job job) {
    const tape& rates = job.system.rates;
    if (!rates.has([](operation op) { return is_switch(op) || is_root(op) || op == operation::divide; }))
        return ordinary;
    job.system.connect_events();
    const std::vector<bool> varies = rates.dependent_on(rates.inputs);
    tape edges = rates;
    edges.outputs.clear();
    const auto add = [&](const node& each) {
        edges.outputs.push_back(edges.size());
        edges.append(each);
    };
    for (const auto& [op, args] : rates.nodes)
        if (op == operation::divide && varies[args[1]]) edges.outputs.push_back(args[1]);
    for (const node_id id : jumping_switches(rates, job.system.size()))
        add({is_stair(rates.nodes[id].op) ? operation::remainder : operation::subtract,
             rates.nodes[id].args});
    return [ordinary = std::move(ordinary), edges = edges.computing(edges.outputs),
            shared = std::make_shared<const detour_job>(std::move(job))] {
        const bits_scope scope(with_guard_bits(shared->line.bits));
        return std::make_unique<detour_runner>(ordinary(), shared, edges);
    };
}

} // namespace furiko::detail
