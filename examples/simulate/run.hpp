#pragma once

#include "any_method.hpp"
#include "job.hpp"
#include "pictures.hpp"

#include <furiko/io/csv.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>

#include <functional>
#include <iostream>
#include <optional>
#include <stdexcept>

namespace simulate {

/// The state, then the energy if the model has one, and for the free pendulum what becomes of its rod.
template <class T>
class rows {
public:
    explicit rows(const examples::problem<T>& problem) : problem_(problem), csv_(std::cout, header()) {}

    void operator()(const std::vector<T>& x, const T& t) {
        std::vector<T> row = x;
        if (problem_.has_energy) row.push_back(problem_.model.energy(x));
        if (pendulum()) row.insert(row.end(), {pendulum()->tension(x, t), pendulum()->residual(x).length});
        if (!furiko::detail::all_in_range(row))
            throw std::runtime_error("stopped at t = " + furiko::to_string(t, 12) +
                                     ": the state has grown until its energy is not finite");
        csv_(row, t);
    }

private:
    const auto* pendulum() const { return problem_.model.template as<furiko::free_pendulum<T>>(); }

    std::vector<std::string> header() const {
        std::vector<std::string> names = problem_.names;
        if (problem_.has_energy) names.emplace_back("energy");
        if (pendulum()) names.insert(names.end(), {"tension", "residual"});
        return names;
    }

    const examples::problem<T>& problem_;
    furiko::csv_writer<> csv_;
};

template <furiko::scalar T>
void run(const job& asked) {
    using state = std::vector<T>;
    const examples::problem<T> problem = asked.model.read<T>();
    const furiko::exact span = abs(*asked.t_end - asked.t_start);
    const furiko::exact usual_dt = furiko::exact(1) / (asked.model.name == "springs" ? 10'000 : 1000);
    const any_method fixed{asked.dt.value_or(usual_dt), asked.method};

    std::optional<pictures> drawn;
    if (!(asked.vtk + asked.html + asked.plot).empty())
        drawn.emplace(asked, furiko::model_cast<double>(problem.model), problem.names);

    examples::progress_bar bar;
    rows<T> print(problem);
    const auto observer = [&](const state& x, const T& t) {
        if (isatty(STDOUT_FILENO) != 0) bar.clear();
        print(x, t);
        if (drawn)
            (*drawn)(furiko::detail::cast_state<std::vector<double>>(x), furiko::scalar_cast<double>(t));
    };

    furiko::run_options<state> options{
        .from = asked.t_start, .until = *asked.t_end, .progress = std::ref(bar)};
    if (asked.every || span > 0) options.every = asked.every.value_or(drawn ? span / 500 : span);
    const bool taylor = asked.method.kind == "taylor";
    if (!std::same_as<T, furiko::any_bits>)
        options.path = furiko::path::plain;
    else if (!taylor && fixed.suits_engine() && asked.model.bits > 53)
        options.path = furiko::path::engine;

    const auto result =
        taylor ? furiko::integrate(problem.model, furiko::taylor{}, problem.start, options, observer)
               : furiko::integrate(problem.model, fixed, problem.start, options, observer);
    if (drawn) drawn->finish();
    if (result.outcome != furiko::outcome::finished)
        throw std::runtime_error("stopped at t = " + furiko::to_string(result.time, 12) + ": " +
                                 furiko::to_string(result.outcome) +
                                 (taylor ? "" : "; a smaller --dt may help"));
}

} // namespace simulate
