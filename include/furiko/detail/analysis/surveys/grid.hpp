#pragma once

#include <furiko/analysis/survey.hpp>
#include <furiko/detail/analysis/surveys/problem.hpp>
#include <furiko/detail/planning/starts.hpp>

namespace furiko::detail {

/// The starts and the parameters at the points of a survey. The last axis runs fastest.
class survey_grid {
public:
    std::size_t count;
    /// The names of the parameters among the axes.
    std::vector<std::string> varied;

    survey_grid(const core::model& f, const core::start& first,
                const std::vector<grid_axis<core::real>>& axes,
                const std::function<core::start(const core::model&)>& start_of)
        : count(checked_count(axes, first.size())), model_(f), axes_(axes), start_of_(start_of),
          scalar_(std::max(first.precision().bits(), 53)), start_(rounded(first)) {
        require(axes.size() <= 2, "a survey takes one or two axes");
        for (const grid_axis<core::real>& axis : axes) {
            require(axis.count <= 1'000'000, "an axis of a survey has a limit of a million values");
            values_.push_back(
                generate_state<std::vector<exact>>(axis.count, [&](std::size_t i) { return axis.value(i); }));
            const std::vector<exact>& own = values_.back();
            rounded_.push_back(generate_state<wide_vector>(
                axis.count, [&](std::size_t i) { return scalar_.rounded(own[i]); }));
            shown_.push_back(generate_state<core::state>(
                axis.count, [&](std::size_t i) { return core::real(own[i], first.precision()); }));
            require(all_in_range(rounded_.back()),
                    "the values of an axis must lie within the range of the scalar type");
            if (axis.component) continue;
            varied.push_back(axis.parameter);
            std::vector<member> ends(2); // the model may refuse them
            give_parameters(ends, f.parts(), {{axis.parameter, {own.front(), own.back()}}});
        }
    }

    survey_run run_at(std::size_t point) {
        survey_run run;
        for (std::size_t a = 0; a < axes_.size(); ++a)
            if (!axes_[a].component) run.parameters.push_back(values_[a][place(point, a)]);
        if (start_of_ && run.parameters != started_at_) {
            core::model here = model_;
            for (std::size_t k = 0; k < varied.size(); ++k)
                here = here.with_parameter(varied[k], run.parameters[k]);
            start_ = rounded(start_of_(here));
            started_at_ = run.parameters;
        }
        run.start = start_;
        for (std::size_t a = 0; a < axes_.size(); ++a)
            if (axes_[a].component) run.start[*axes_[a].component] = rounded_[a][place(point, a)];
        return run;
    }

    /// A few, from all over the grid.
    std::vector<survey_run> some_runs() {
        return generate_state<std::vector<survey_run>>(std::min<std::size_t>(count, 7), [&](std::size_t k) {
            return run_at(static_cast<std::size_t>(static_cast<double>(count) *
                                                   std::fmod(0.618 * static_cast<double>(k + 1), 1)));
        });
    }

    core::state position(std::size_t point) const {
        return generate_state<core::state>(axes_.size(),
                                           [&](std::size_t a) { return shown_[a][place(point, a)]; });
    }

    /// A number for the values of the parameters at a point, and the distance to those of the row before.
    std::pair<std::size_t, std::size_t> setting(std::size_t point) const {
        if (varied.size() == 2) return {point, axes_[1].count};
        return {varied.empty() ? 0 : place(point, axes_[0].component ? 1 : 0), 1};
    }

private:
    std::size_t place(std::size_t point, std::size_t axis) const {
        return axis + 1 == axes_.size() ? point % axes_[axis].count : point / axes_[1].count;
    }
    wide_vector rounded(const core::start& start) const { return member_at(start, 0, scalar_.bits()).state; }

    const core::model& model_;
    const std::vector<grid_axis<core::real>>& axes_;
    const std::function<core::start(const core::model&)>& start_of_;
    core::precision scalar_;
    wide_vector start_;
    std::vector<exact> started_at_;
    std::vector<std::vector<exact>> values_;
    std::vector<wide_vector> rounded_;
    std::vector<core::state> shown_;
};

} // namespace furiko::detail
