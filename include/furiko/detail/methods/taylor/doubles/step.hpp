#pragma once

#include <furiko/detail/methods/taylor/doubles/lanes.hpp>
#include <furiko/detail/methods/taylor/step.hpp>

namespace furiko::detail {

/// The stepper of one lane. Its owner calls `prepare`, has the lanes try their steps, and then calls
/// `propose`. Whether a step is left to the general stepper depends on that member alone.
template <adaptive_stepper General>
class double_lane_step {
public:
    using number = double;

    /// `general` takes the steps that the lanes decline. One serves all, as each step is committed before the
    /// next is proposed.
    double_lane_step(double_lanes* lanes, General* general, std::size_t lane, const taylor_settings& settings,
                     const elapsed_time<double>& time)
        : lanes_(*lanes), work_(lanes->work), general_(*general), lane_(lane), width_(work_.layout.width),
          time_(time), clocks_(work_.program.clock, time),
          max_step_(settings.max_step ? settings.max_step->as<double>() : infinity),
          finish_(work_.program.size) {}

    void prepare(const step_start<double>& start, double guess) {
        const series_program& program = work_.program;
        double* const inputs = lanes_.values.inputs() + lane_;
        std::size_t next = 0;
        for (const double x : start.state) inputs[width_ * next++] = x;
        for (std::size_t i = 0; i < program.clocks(); ++i) {
            inputs[width_ * next++] = clocks_.value(i, start.elapsed);
            work_.clock_noise[width_ * i + lane_] = clocks_.noise<double>(i, start.elapsed);
        }
        for (std::size_t i = program.events; i < watched_count(); ++i)
            inputs[width_ * next++] = start.sides[i] > 0 ? 1 : 0;

        const double wanted = std::min(guess == 0 ? first_guess : guess, max_step_);
        remaining_ = time_.remaining_if_within(start.elapsed, wanted);
        tried_ = remaining_.value_or(wanted);
        of_step(work_type::length) = time_.direction() * tried_;
        // The very short steps have rules of their own.
        is_prepared_ = tried_ > std::max(time_.last_bits(start.elapsed), shortest);
        start_ = &start;
    }

    std::optional<outcome> propose(const step_start<double>& start, double guess) {
        fraction_ = std::exchange(is_prepared_, false) ? of_step(work_type::fraction) : 0;
        if (guess == 0 && of_step(work_type::next_length) > 4) fraction_ = 0;
        if (is_general()) return general_.propose(start, guess);
        length_ = fraction_ * tried_;
        // A step that the end of the run has cut short says little about the next.
        next_guess_ = tried_ * of_step(work_type::next_length);
        if (reaches_end()) next_guess_ = std::max(next_guess_, std::min(guess, max_step_));
        for (node_id i = 0; i < finish_.size(); ++i) finish_[i] = at(i, lane_layout::finish);
        return {};
    }

    std::size_t watched_count() const { return work_.program.watched.size(); }
    watched_traits traits(std::size_t i) const { return general_.traits(i); }
    std::vector<watched_value<double>> read(const step_start<double>& start) { return general_.read(start); }
    std::vector<double> rates(const step_start<double>& start) { return general_.rates(start); }

    double length() const { return is_general() ? general_.length() : length_; }
    bool reaches_end() const { return is_general() ? general_.reaches_end() : remaining_ && fraction_ == 1; }
    double next_guess() const { return is_general() ? general_.next_guess() : next_guess_; }
    const std::vector<double>& finish() const { return is_general() ? general_.finish() : finish_; }

    std::vector<double> polynomial(std::size_t series) const {
        if (is_general()) return general_.polynomial(series);
        const auto id = static_cast<node_id>(series);
        std::vector<double> terms(
            static_cast<std::size_t>(id < finish_.size() ? work_.order + 1 : work_.order));
        double power = 1;
        for (std::size_t k = 0; k < terms.size(); ++k, power *= fraction_)
            terms[k] = at(id, lane_layout::facts + k) * power;
        return terms;
    }

    int certain_sign(std::size_t i) const {
        if (is_general()) return general_.certain_sign(i);
        return static_cast<int>(at(work_.program.watched[i], lane_layout::sign));
    }

    bounded_polynomial<double> watched(std::size_t i) const {
        if (is_general()) return general_.watched(i);
        const node_id id = work_.program.watched[i];
        const double error = at(id, lane_layout::error) * of_step(work_type::shrinkage);
        return {polynomial(id),
                error + work_.margin * at(id, lane_layout::noise) + work_.rounding.least_signed};
    }

    double uncertainty_at(std::size_t i, double fraction) {
        if (!is_general()) general_.adopt(*start_, accepted_part(*this), work_.order);
        return general_.uncertainty_at(i, fraction);
    }

    bool has_guards() const { return is_general() && general_.has_guards(); }
    std::vector<bounded_polynomial<double>> guards() const {
        return is_general() ? general_.guards() : std::vector<bounded_polynomial<double>>();
    }

private:
    using work_type = double_lanes_work;

    /// It suits a model whose times are about 1. If it is far too short or too long, the general stepper
    /// searches.
    static constexpr double first_guess = 1.0 / 16;
    /// Below this, a fraction of the length might be subnormal.
    static constexpr double shortest = 0x1p-1000;

    /// The coefficients of the part of the step that was accepted.
    struct accepted_part {
        const double_lane_step& step;
        std::array<double, work_type::highest_order + 1> powers{1};

        explicit accepted_part(const double_lane_step& whole) : step(whole) {
            for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = powers[k - 1] * step.fraction_;
        }
        double rough(node_id id, int order) const {
            const auto k = static_cast<std::size_t>(order);
            return step.at(id, lane_layout::facts + k) * powers[k];
        }
    };

    bool is_general() const { return fraction_ == 0; }
    double at(node_id id, std::size_t row) const { return work_.at(id, row, lane_); }
    double& of_step(std::size_t row) const { return work_.step[row * width_ + lane_]; }
    double_lanes& lanes_;
    double_lanes_work& work_;
    General& general_;
    std::size_t lane_, width_;
    const elapsed_time<double>& time_;
    clock_reader<double> clocks_;
    double max_step_;

    const step_start<double>* start_ = nullptr;
    bool is_prepared_ = false;
    std::optional<double> remaining_; ///< if the step that is tried reaches the end
    double tried_ = 0, fraction_ = 0, length_ = 0, next_guess_ = 0;
    std::vector<double> finish_;
};

} // namespace furiko::detail
