#pragma once

#include <furiko/analysis/enclose.hpp>
#include <furiko/detail/analysis/orbits/shot.hpp>
#include <furiko/detail/analysis/proved_matrices.hpp>
#include <furiko/detail/digits/proof/formulas.hpp>
#include <furiko/detail/digits/proving/enclosure.hpp>

namespace furiko::detail {

/// Encloses a model over the period of an orbit. With t = from + T s the period becomes a parameter, and
/// every run goes from s = 0 to 1. It throws `no_proof` if it cannot.
class period_flow {
public:
    /// The start and then the period.
    std::vector<exact> centre;
    /// With the orbit's parameter, and with only the events that change the state.
    recorded_system system;
    int growth; ///< of errors over a period, in bits

    period_flow(const orbit_answer& orbit, const orbit_problem& given, const exact& parameter)
        : centre(copy_state<std::vector<exact>>(orbit.start)), system(*given.written),
          growth(growth_in(orbit.monodromy)), given_(given), n_(given.size()) {
        centre.emplace_back(orbit.period);
        std::erase_if(system.events, [](const recorded_event& each) { return !each.reset; });
        for_tapes(system, [&](tape& function) {
            function =
                with_constants(function, n_ + 1, std::vector(given.system.parameters().size(), parameter));
        });
        scaled_ = system;
        for (std::size_t i = scaled_.names.size(); i < n_; ++i)
            scaled_.names.push_back('x' + std::to_string(i));
        scaled_.names.emplace_back("period");
        for_tapes(scaled_, [&](tape& function) {
            function = of_scaled_time([&](expressions x, const expression& s, const expression& period) {
                x.push_back(given.from + period * s);
                expressions outputs = replay(function, x);
                for (expression& each : outputs)
                    if (&function == &scaled_.rates) each *= period;
                return outputs;
            });
        });
        for (recorded_event& each : scaled_.events) each.record = false;
    }

    /// Those that are enough for a derivative over a box, or to tell two places apart.
    int rough_bits() const { return std::min(64 + 3 * growth, max_bits - 64); }

    /// x(T), for all starts and periods within the radii.
    proof::balls end(const std::vector<exact>& radii, int bits) const {
        const enclosure_answer found = enclosed(problem_for(radii, bits));
        return balls_of(found.centre, found.radii);
    }

    /// Its derivative by a component of the start, or by the period.
    proof::balls slope(std::size_t by, const std::vector<exact>& radii, int bits) const {
        std::vector<exact> start = centre;
        start.resize(2 * centre.size());
        start[centre.size() + by] = 1;
        enclosure_problem problem = problem_for(radii, bits);
        problem.start = [&](int wanted) { return with_errors(start, {}, wanted); };
        problem.radii.resize(start.size());
        problem.has_tangent = true;
        const enclosure_answer found = enclosed(std::move(problem));
        return balls_of(std::span(found.centre).subspan(n_ + 1, n_), std::span(found.radii).subspan(n_ + 1));
    }

    /// How often the solutions come to where height(x, s) is negative. The samples are at these s.
    std::size_t entries(const std::function<expression(const expressions&, const expression&)>& height,
                        bool counts_jumps, const std::vector<exact>& radii, const std::vector<exact>& times,
                        std::vector<proof::balls>& samples) const {
        enclosure_problem problem = problem_for(radii, rough_bits());
        problem.run.samples = sample_times(times);
        const tape when =
            of_scaled_time([&](const expressions& x, const expression& s, const expression& /*period*/) {
                return expressions{height(x, s)};
            });
        problem.system.events.push_back(
            {.when = when, .direction = -1, .stop = false, .record = true, .fires_on_jump = counts_jumps});
        return enclosed(std::move(problem), &samples).events.size();
    }

private:
    static void for_tapes(recorded_system& all, const std::function<void(tape&)>& change) {
        change(all.rates);
        for (recorded_event& each : all.events) {
            change(each.when);
            change(*each.reset);
        }
    }

    tape of_scaled_time(const std::function<expressions(const expressions&, const expression&,
                                                        const expression&)>& function) const {
        return record([&](recording& session) {
            session.builder().keeps = fidelity::verbatim(); // the model as written has to be defined too
            const expressions x = session.inputs(n_);
            const expression s = session.input();
            return function(x, s, session.input());
        });
    }

    enclosure_problem problem_for(const std::vector<exact>& radii, int bits) const {
        return {.run = {{0, 1, bits}, given_.caller},
                .system = scaled_,
                .start = [this](int wanted) { return with_errors(centre, {}, wanted); },
                .radii = radii,
                .range = range_exponent,
                .needs_order = true};
    }

    static enclosure_answer enclosed(enclosure_problem problem,
                                     std::vector<proof::balls>* samples = nullptr) {
        ball_observer keep([&](proof::balls row) { samples->push_back(std::move(row)); });
        enclosure_answer found = find_enclosure(std::move(problem), keep);
        if (found.ending != outcome::finished)
            throw no_proof{found.how.reason.substr(0, found.how.reason.find(';')),
                           found.ending == outcome::cancelled};
        return found;
    }

    const orbit_problem& given_;
    std::size_t n_;
    recorded_system scaled_;
};

} // namespace furiko::detail
