#pragma once

// The calls of the core. Each takes a `call`, and returns the result, the samples if there are any, and
// whether it was interrupted.

#include "options.hpp"
#include "samples.hpp"

namespace binding {

class call : public reader {
public:
    const core::model& model;
    nb::object given_start;
    nb::dict keywords;

    call(const core::model& system, nb::object start, nb::dict options, int result_bits, int bits_of_formulas)
        : reader(&system, result_bits, bits_of_formulas), model(system), given_start(std::move(start)),
          keywords(std::move(options)) {}

    template <class Options>
    Options options() {
        return take_last<Options>(keywords);
    }

    /// Those of a run. A text may say where it ends, and without other times it has so many intervals.
    template <class Options>
    Options run_options(int intervals) {
        auto made = options<Options>();
        const furiko::ode_defaults& text = model.defaults();
        if (!made.until && made.times.empty() && text.total)
            made.until = made.from + (text.dt.value_or(1) < 0 ? -*text.total : *text.total);
        sample_by_default(made, intervals);
        if (made.until && made.every && *made.every > 0)
            samples::require_room((abs(*made.until - made.from) / *made.every).template as<double>() *
                                  static_cast<double>(model.size() * packing(bits).width()));
        return made;
    }

    template <class Options>
    static void sample_by_default(Options& options, int intervals) {
        if constexpr (requires { options.every_step; })
            if (options.every_step) return;
        if (options.until && *options.until != options.from && !options.every && options.times.empty())
            options.every = abs(*options.until - options.from) / intervals;
    }

    nb::object pop(const char* name) { return keywords.attr("pop")(name, nb::none()); }

    core::start start() { return checked(given_start); }

    /// A list of starts, each after the model that knows its other components. Or else a tuple of one start
    /// and the options of a line.
    core::starts starts() {
        if (nb::isinstance<nb::tuple>(given_start))
            return core::offset_ensemble(checked(given_start[0]),
                                         as<furiko::offset_options<core::real>>(given_start[1]));
        std::vector<core::start> all;
        for (const nb::handle each : given_start)
            all.push_back(start_request(each[1], *this)(nb::cast<const core::model&>(each[0])));
        return all;
    }

    /// Other threads of Python run meanwhile.
    template <std::invocable Work>
    nb::tuple answer(const Work& work, samples* seen = nullptr) {
        const auto result = [&] {
            const nb::gil_scoped_release others_may_run;
            return work();
        }();
        host.watch({})(); // or a late Ctrl-C would strike while the result is converted
        return nb::make_tuple(to_python(result), seen ? seen->release() : nb::none(), host.is_interrupted);
    }

private:
    core::start checked(nb::handle given) {
        core::start first = start_request(given, *this)(model);
        if (const std::string remark = model.check(first); !remark.empty())
            from_package("furiko._results", "warn")(remark);
        return first;
    }
};

using core_call = std::function<nb::tuple(call&)>;

inline constexpr int intervals_of_a_run = 500, intervals_of_an_ensemble = 100;

/// One that takes the model, a start and its options, and then perhaps observers.
template <class Result, class Options, class... Observers>
core_call usual(Result (*compute)(const core::model&, const core::start&, const Options&,
                                  const Observers&...)) {
    return [compute](call& asked) {
        const core::start start = asked.start();
        if constexpr (sizeof...(Observers) == 0) {
            const auto options = asked.options<Options>();
            return asked.answer([&] { return compute(asked.model, start, options); });
        } else {
            const auto options = asked.run_options<Options>(intervals_of_a_run);
            samples seen(asked.bits);
            return asked.answer([&] { return compute(asked.model, start, options, {seen}); }, &seen);
        }
    };
}

inline nb::tuple integrate(call& asked) {
    const core::method method = asked.method(asked.pop("method"));
    const core::start start = asked.start();
    const nb::object columns = asked.pop("columns");
    require(columns.is_none() || columns.is(nb::bool_(true)), "a named method takes only columns=True");
    const auto options = asked.run_options<core::run_options>(intervals_of_a_run);
    samples seen(asked.bits, columns.is_none() ? nullptr : &asked.model);
    return asked.answer([&] { return core::integrate(asked.model, method, start, options, {seen}); }, &seen);
}

inline nb::tuple integrate_ensemble(call& asked) {
    const core::method method = asked.method(asked.pop("method"));
    const core::starts starts = asked.starts();
    const auto options = asked.run_options<core::run_options>(intervals_of_an_ensemble);
    samples seen(asked.bits);
    return asked.answer(
        [&] { return core::integrate_ensemble(asked.model, method, starts, options, {seen}); }, &seen);
}

inline nb::tuple integrate_ensemble_to_digits(call& asked) {
    const core::starts starts = asked.starts();
    const auto options = asked.run_options<core::digits_options>(intervals_of_an_ensemble);
    samples seen(asked.bits);
    return asked.answer(
        [&] { return core::integrate_ensemble_to_digits(asked.model, starts, options, {seen}); }, &seen);
}

inline nb::tuple find_horizon(call& asked) {
    const core::method method = asked.method(asked.pop("method"));
    const core::start start = asked.start();
    const auto options = asked.options<core::horizon_options>();
    return asked.answer([&] { return core::find_horizon(asked.model, method, start, options); });
}

inline nb::tuple poincare_section(call& asked) {
    const auto found = asked.host.calling<core::event_hit>(asked.pop("found"));
    const core::start start = asked.start();
    const auto options = asked.options<core::poincare_options>();
    return asked.answer([&] { return core::poincare_section(asked.model, start, options, found); });
}

inline nb::tuple follow_periodic_orbit(call& asked) {
    const auto found = asked.host.calling<core::branch_point>(asked.pop("found"));
    const core::start start = asked.start();
    const auto branch = asked.take<core::branch_options>(asked.keywords);
    const auto options = asked.options<core::orbit_options>();
    return asked.answer(
        [&] { return core::follow_periodic_orbit(asked.model, start, options, branch, found); });
}

inline nb::tuple follow_equilibrium(call& asked) {
    const nb::object found = asked.pop("found");
    const auto point = asked.host.calling<core::equilibrium_point>(found);
    const auto cycle = asked.host.calling<core::branch_point>(found);
    const core::start start = asked.start();
    const auto branch = asked.take<core::equilibrium_branch_options>(asked.keywords);
    const auto options = asked.options<core::equilibrium_options>();
    return asked.answer(
        [&] { return core::follow_equilibrium(asked.model, start, options, branch, point, cycle); });
}

inline nb::tuple survey(call& asked) {
    const auto found = asked.host.calling<core::survey_point>(asked.pop("found"));
    const core::start start = asked.start();
    const start_request start_of(asked.given_start, asked);
    const auto options = asked.options<core::survey_options>();
    return asked.answer([&] { return core::survey(asked.model, start, options, found, start_of); });
}

inline nb::tuple sweep(call& asked) {
    const auto found = asked.host.calling<core::sweep_point>(asked.pop("found"));
    const nb::object period = asked.pop("period");
    const start_request start_of(asked.given_start, asked);
    auto options = asked.options<core::sweep_options>();
    if (!period.is_none()) options.period = nb::str(period).c_str();
    return asked.answer([&] { return core::sweep(asked.model, start_of, options, found); });
}

inline const std::map<std::string, core_call>& core_calls() {
    static const std::map<std::string, core_call> all{
        {"solve", usual(core::solve)},
        {"integrate", integrate},
        {"integrate_to_digits", usual(core::integrate_to_digits)},
        {"enclose", usual(core::enclose)},
        {"integrate_ensemble", integrate_ensemble},
        {"integrate_ensemble_to_digits", integrate_ensemble_to_digits},
        {"integrate_sensitivity", usual(core::integrate_sensitivity)},
        {"lyapunov_spectrum", usual(core::lyapunov_spectrum)},
        {"finite_time_exponents", usual(core::finite_time_exponents)},
        {"poincare_section", poincare_section},
        {"find_horizon", find_horizon},
        {"find_periodic_orbit", usual(core::find_periodic_orbit)},
        {"search_periodic_orbits", usual(core::search_periodic_orbits)},
        {"follow_periodic_orbit", follow_periodic_orbit},
        {"find_equilibrium", usual(core::find_equilibrium)},
        {"search_equilibria", usual(core::search_equilibria)},
        {"follow_equilibrium", follow_equilibrium},
        {"survey", survey},
        {"sweep", sweep}};
    return all;
}

/// `solve` for a function that could not be recorded.
inline nb::tuple solve_called(nb::handle function, nb::handle start, const nb::dict& keywords) {
    using state = std::vector<double>;
    reader read(nullptr, 53, 1024);
    auto options = read.take_last<furiko::solve_options<state>>(keywords);
    call::sample_by_default(options, intervals_of_a_run);
    const furiko::exact_state<state> first(read.as<std::vector<furiko::exact_for<double>>>(start));
    samples seen(53);
    const auto result = furiko::solve(furiko::untraced(read.host.called(function)), first, options, seen);
    return nb::make_tuple(to_python(result), seen.release(), read.host.is_interrupted);
}

} // namespace binding
