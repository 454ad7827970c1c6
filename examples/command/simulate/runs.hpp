#pragma once

#include "kept_samples.hpp"
#include <boost/algorithm/string/replace.hpp>
#include <ctime>
#include <iostream>

// The four kinds of run.
namespace command::simulation {

/// Calls run(observer), with the output itself unless a checkpoint has to keep the samples.
template <std::invocable<core::observer> Run>
auto seen_by(output& out, const request& asked, const core::start& start, const Run& run) {
    if (asked.saving.file.empty()) return run(out);
    const bool may_repeat = asked.flags.digits > 0;
    kept_samples kept(out, start.precision(), may_repeat);
    auto result = run(kept);
    if (may_repeat && result.outcome != furiko::outcome::cancelled) kept.release();
    return result;
}

/// Whether radau gets as far in a third of the time. Stiffness alone does not tell, since its matrices may
/// cost more than all the steps that it saves.
inline bool radau_is_quicker(const request& asked, const core::model& model, const core::start& start,
                             const core::real& reached, std::clock_t taken) {
    const std::clock_t deadline = std::clock() + taken / 3;
    core::run_options options{.from = asked.t_start, .until = furiko::exact(reached.as<furiko::any_bits>())};
    options.cancelled = [&] { return std::clock() > deadline; };
    try {
        return core::integrate(model, core::built_in_method("radau", asked.settings), start, options) &&
               std::clock() <= deadline;
    } catch (const std::invalid_argument&) {
        return false; // it cannot take so large a system, or that tolerance
    }
}

inline void by_method(const request& asked, const core::model& model, const core::start& start, output& out) {
    const core::method method = core::built_in_method(asked.method->name, asked.settings);
    auto options = out.options<core::run_options>();
    if (method.is_explicit() && asked.flags.bits > 53) options.path = furiko::path::engine;
    const std::clock_t begun = std::clock();
    const auto result = seen_by(out, asked, start, [&](const core::observer& seeing) {
        return core::integrate(model, method, start, options, {seeing});
    });

    const std::string stiff = "stiffness holds the steps back, so --method radau would be quicker";
    const bool advises = result.execution.is_stiff && result.outcome != furiko::outcome::cancelled &&
                         radau_is_quicker(asked, model, start, result.time, std::clock() - begun);
    const bool blames_step = method.dt() && result.outcome != furiko::outcome::step_limit &&
                             result.outcome != furiko::outcome::cancelled;
    out.end(result.outcome, to_string(result.time, 12),
            failure_text(result.outcome, result.execution) + (advises       ? "; " + stiff
                                                              : blames_step ? "; a smaller --dt may help"
                                                                            : ""),
            result && advises ? stiff : "");
}

inline void solved(const request& asked, const core::model& model, const core::start& start, output& out) {
    auto options = out.options<core::solve_options>();
    options.tolerance = asked.settings.tolerance ? asked.settings.tolerance : model.defaults().tolerance;
    const auto result = core::solve(model, start, options, {out});
    if (result.lost_at) out.show_loss(*result.lost_at);
    // Near a blow-up the digits go too, which is no news beside the failure.
    const bool is_news =
        result || (result.missed_at && to_string(*result.missed_at, 6) != to_string(result.time, 6));
    out.end(result.outcome, to_string(result.time, 12), failure_text(result.outcome, result.execution),
            is_news ? in_flags(result.remark) : "");
}

inline void enclosed(const request& asked, const core::model& model, const core::start& start, output& out) {
    auto options = out.options<core::enclose_options>();
    if (asked.radius) options.radius = {*asked.radius};
    auto result = seen_by(out, asked, start, [&](const core::observer& seeing) {
        return core::enclose(model, start, options, {seeing});
    });
    if (result.outcome == furiko::outcome::stopped) {
        // The further columns have no bound there.
        for (core::state* row : {&result.state, &result.radius})
            row->resize(model.size() + row_names(model).size() - model.names().size(),
                        core::real(std::nan("")));
        out(result.state, core::real(result.time, start.precision()), result.radius);
    }
    out.end(result.outcome, to_string(core::real(result.time, start.precision()), 12),
            failure_text(result.outcome, result.execution));
}

inline void to_digits(const request& asked, const core::model& model, const core::start& start, output& out) {
    auto options = out.options<core::digits_options>();
    options.digits = asked.flags.digits;
    options.cost = [](double seconds) {
        // A wait of a few seconds needs no warning.
        if (seconds > 5)
            std::cerr << "note: these digits will take about " << furiko::duration_text(seconds) << '\n';
    };
    const auto result = seen_by(out, asked, start, [&](const core::observer& seeing) {
        return core::integrate_to_digits(model, start, options, {seeing});
    });
    out.end(result.outcome, to_string(result.time, 12), failure_text(result.outcome, result.execution));
    if (!result.proved) std::cerr << "note: " << in_flags(result.execution.reason) << '\n';
}

} // namespace command::simulation
