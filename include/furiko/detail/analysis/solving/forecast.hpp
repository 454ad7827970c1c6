#pragma once

#include <furiko/detail/analysis/solving/pass.hpp>

namespace furiko::detail::solving {

/// What passes will cost, going by a survey, which is a plain run with neither samples nor twins.
class forecast {
public:
    /// The sizes that the components reach.
    sizes peaks;
    bool has_failed; ///< the survey

    forecast(const prepared_problem& problem, const estimated_pass& survey)
        : peaks(survey.now.scale.peaks), has_failed(detail::has_failed(survey.trajectory())),
          problem_(problem), methods_(survey.now.methods),
          crossings_(static_cast<double>(survey.trajectory().crossings)),
          length_(survey.is_over() ? survey.now.reached : problem.line().span()) {
        if (survey.now.reached > 0) scale_ = (length_ / survey.now.reached).as<double>();
    }

    bool is_stiff() const { return methods_.has_been_stiff(); }

    /// Taylor's steps on the engine cost far less than radau's, so there it may pay to ignore mild stiffness.
    bool keeps_to_taylor(const level& at) const {
        return !methods_.has_been_stiff() || 4 * with_taylor(at) < as_surveyed(at);
    }
    method_choice methods_at(const level& at) const {
        return method_choice(keeps_to_taylor(at) ? std::vector<exact>() : methods_.changes);
    }

    double steps() const { return scale_ * (methods_.ordinary_steps + methods_.stiff_steps); }

    double plain_seconds(const level& at) const {
        return scale_ * (at.is_wide() && keeps_to_taylor(at) ? with_taylor(at) : as_surveyed(at)) +
               scale_ * crossings_ * crossing_seconds(at.bits) + sampling(at);
    }
    double estimated_seconds(const level& at) const { return 2 * plain_seconds(at); }
    /// A proof takes Taylor's steps, and computes its samples as balls. A crossing costs about three steps.
    double proved_seconds(const level& at) const {
        return scale_ * (taylor_steps(at) + 3 * crossings_) * problem_.proved_seconds(at) + 3 * sampling(at);
    }

    /// The bits that would meet an aim at the end, if errors go on growing as they have from one shortfall to
    /// a later one. The margins are for growth that is uneven.
    double bits_for(const aim& wanted, const shortfall& earlier, const shortfall& later) const {
        double to_come = 0;
        if (later.distance > earlier.distance && length_ > later.distance)
            to_come =
                std::max(later.loss() - earlier.loss(), 0.0) *
                std::min(((length_ - later.distance) / (later.distance - earlier.distance)).as<double>(),
                         0x1p100);
        return wanted.bits + later.loss() + 1.125 * to_come + 24;
    }

private:
    /// Where stiffness limits a step, it grows with the order.
    double taylor_steps(const level& at) const {
        return 1 + methods_.ordinary_steps + methods_.spared_steps * 53 / at.bits;
    }
    double with_taylor(const level& at) const {
        return taylor_steps(at) * problem_.step_seconds(method_kind::ordinary, at);
    }
    double as_surveyed(const level& at) const {
        return methods_.ordinary_steps * problem_.step_seconds(method_kind::ordinary, at) +
               (methods_.has_been_stiff()
                    ? methods_.stiff_steps * problem_.step_seconds(method_kind::stiff, at)
                    : 0);
    }
    double sampling(const level& at) const {
        return static_cast<double>(problem_.run.samples.count()) * problem_.sample_seconds(at);
    }

    const prepared_problem& problem_;
    method_choice methods_;
    double crossings_;
    exact length_;     ///< of the run, which may end early
    double scale_ = 1; ///< that over the length of the survey
};

} // namespace furiko::detail::solving
