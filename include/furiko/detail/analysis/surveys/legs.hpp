#pragma once

#include <atomic>
#include <furiko/detail/analysis/surveys/problem.hpp>
#include <furiko/detail/loop/run_model.hpp>

namespace furiko::detail {

/// How long runs are given to settle. A round is a transient and then a window, in which the run is watched.
/// Each further round is as long as all before it.
struct settling_plan {
    exact transient, window; ///< of the first round
    exact limit;             ///< no round ends later after the start
    /// A transient may well be chaotic, so chaos counts only from this time on, and in two rounds in a row.
    exact chaos_after;
    /// The returns are at the multiples of a drive's period, or else at the maxima of the component.
    std::optional<exact> drive;
    std::size_t component;
};

struct leg_end {
    std::size_t run;
    member end;
    state_range range;
    bool counts_turns;
};

/// Takes runs of a batch through a span of time together, and notes their ranges and their returns.
class survey_legs {
public:
    survey_legs(const survey_problem& given, const settling_plan& plan, const std::vector<survey_run>& runs,
                const std::atomic<bool>& stop)
        : given_(given), plan_(plan), runs_(runs), stop_(stop), rates_(given.system.recorded().rates) {}

    /// Runs some from these states. The events of each that it returns are the returns.
    std::vector<leg_end> advanced(const std::vector<std::size_t>& which, const exact& begin, const exact& end,
                                  bool is_watched, const std::vector<wide_vector>& starts) const {
        if (which.empty()) return {};
        core::run_options options{.from = given_.from + begin,
                                  .until = given_.from + end,
                                  .cancelled = [this] { return stop_.load(); },
                                  .max_steps = given_.max_steps};
        for (std::size_t p = 0; p < given_.parameters(); ++p) {
            options.parameters.push_back({given_.system.parameters().name(p), {}});
            for (const std::size_t k : which)
                options.parameters[p].values.emplace_back(runs_[k].parameters[p]);
        }
        if (is_watched && !plan_.drive) {
            options.events.push_back({.direction = crossing::down, .rate_of = plan_.component});
            if (has_angle()) options.events.push_back(whole_turns_of<core::state>(plan_.component));
        }
        run_job job = job_of(options, given_.scalar);
        if (is_watched && plan_.drive) job.samples = sample_times(drive_times(begin, end));

        std::vector<member> members;
        for (std::size_t k = 0; k < which.size(); ++k)
            members.push_back({starts[k], given_.scalar.rounded(job.line.from)});
        const ode_system system =
            is_watched && !plan_.drive ? with_resets_listed(given_.system) : given_.system;
        watcher seen(members, given_.size());
        run_model({parts_for(system), taylor_method({}), given_.scalar, job.line, options, members, true},
                  job, seen);

        std::vector<leg_end> ends;
        for (std::size_t k = 0; k < which.size(); ++k) {
            std::vector<event_record>& returns = members[k].events;
            const auto is_no_maximum = [&](const event_record& each) { return !is_maximum(each, which[k]); };
            const bool counts_turns =
                has_angle() && std::all_of(returns.begin(), returns.end(), is_no_maximum);
            if (plan_.drive)
                returns = std::move(seen.samples[k]);
            else
                std::erase_if(returns, [&](const event_record& each) {
                    return counts_turns ? each.index != 1 : is_no_maximum(each);
                });
            for (const event_record& each : returns) seen.ranges[k].note(std::span(each.state));
            ends.push_back(
                {which[k], std::move(members[k]), std::move(seen.ranges[k]), counts_turns && !plan_.drive});
        }
        return ends;
    }

    const tape_evaluator<double>& rates_at(std::size_t run, const wide_vector& x,
                                           const any_bits& time) const {
        wide_vector point = given_.with_parameters({x, runs_[run].parameters});
        point.insert(point.begin() + std::ssize(x), time);
        rates_.run(cast_state<std::vector<double>>(point));
        return rates_;
    }

private:
    class watcher final : public observer_list {
    public:
        std::vector<state_range> ranges;
        std::vector<std::vector<event_record>> samples;

        watcher(const std::vector<member>& members, std::size_t size)
            : ranges(members.size(), state_range(size)), samples(members.size()) {
            adjusts_steps = true;
            for (std::size_t k = 0; k < members.size(); ++k) ranges[k].note(std::span(members[k].state));
        }

    private:
        void put(std::size_t index, std::size_t /*slot*/, const any_bits& time,
                 std::span<const any_bits> x) override {
            samples[index].push_back({0, 0, time, copy_state<wide_vector>(x)});
        }
        void put(std::size_t index, std::size_t /*slot*/, double time, std::span<const double> x) override {
            samples[index].push_back({0, 0, time, widen_state(x)});
        }
        bool adjust(std::size_t index, const any_bits& /*elapsed*/, std::span<any_bits> x) override {
            return ranges[index].note(x), true;
        }
        bool adjust(std::size_t index, double /*elapsed*/, std::span<double> x) override {
            return ranges[index].note(x), true;
        }
    };

    static model_parts parts_for(const ode_system& system) {
        return {.parameters = system.parameters(),
                .record = [&system](const recording_request& /*asked*/) { return system.recorded().rates; },
                .system = &system,
                .has_events = system.has_events(),
                .give_parameters =
                    [&system](std::vector<member>& members, const auto& varied) {
                        give_checked_parameters(members, varied, system.parameters(), [](auto&&...) {});
                    },
                .plain_taylor = plain_taylor_in<double>};
    }

    bool has_angle() const { return given_.roles[plan_.component] == component_role::angle; }

    std::vector<exact> drive_times(const exact& begin, const exact& end) const {
        require(end / *plan_.drive <= 100'000'000 && (end - begin) / *plan_.drive <= 100'000,
                "a run has a limit of 100 000 samples, and of 100 million periods");
        std::vector<exact> times;
        for (exact t = fraction::make(fraction::truncated(begin / *plan_.drive) + 1) * *plan_.drive; t <= end;
             t += *plan_.drive)
            times.push_back(given_.from + t);
        require(!times.empty(), "the duration must be at least one period of the drive");
        return times;
    }

    /// A component that an event of the model meets on its way up, as in a spike, has a maximum there too.
    bool is_maximum(const event_record& hit, std::size_t run) const {
        if (hit.index == 0) return true;
        return !(has_angle() && hit.index == 1) &&
               rates_at(run, hit.state, hit.time).output(plan_.component) > 0;
    }

    const survey_problem& given_;
    const settling_plan& plan_;
    const std::vector<survey_run>& runs_;
    const std::atomic<bool>& stop_;
    mutable tape_evaluator<double> rates_;
};

} // namespace furiko::detail
