#pragma once

#include <atomic>
#include <furiko/basics/spread.hpp>
#include <furiko/detail/analysis/exponent_settling.hpp>
#include <furiko/detail/analysis/moving_frame.hpp>
#include <furiko/detail/analysis/surveys/problem.hpp>
#include <furiko/detail/time/elapsed.hpp>
#include <numbers>

namespace furiko::detail {

struct measured_exponent {
    outcome ending = outcome::finished;
    std::optional<any_bits> value{};
    double uncertainty = 0;
    bool is_settled = false;
};

/// Follows the tangents of many runs. Only the largest exponent is wanted, so they need not be orthogonal: a
/// power of two keeps them in the range of a double.
class tangent_sizes final : public sample_sink {
public:
    struct record {
        std::int64_t shift = 0; ///< the true tangents are 2^shift times those of the state
        state_range range{};
        growth_range stray{};
    };
    std::vector<record> records;

    /// The tangents follow `first` components, of which the range of `watched` is noted. If there are none,
    /// neither is the growth.
    tangent_sizes(std::size_t runs, std::size_t first, std::size_t watched, const std::atomic<bool>& stop)
        : records(runs, {0, state_range(watched)}), first_(first), stop_(stop) {
        adjusts_steps = true;
    }

private:
    void put(std::size_t /*index*/, std::size_t /*slot*/, const any_bits& /*time*/,
             std::span<const any_bits> /*state*/) override {}
    void put(std::size_t /*index*/, std::size_t /*slot*/, double /*time*/,
             std::span<const double> /*state*/) override {}

    bool adjust(std::size_t index, const any_bits& elapsed, std::span<any_bits> state) override {
        records[index].range.note(state);
        records[index].stray.note(static_cast<double>(elapsed),
                                  log10_size(length_of(state.subspan(first_))) * std::numbers::ln10);
        return !stop_;
    }
    bool adjust(std::size_t index, double elapsed, std::span<double> state) override {
        record& own = records[index];
        const std::span tangents = state.subspan(first_);
        const auto square = dot<double>(tangents, tangents);
        own.range.note(state);
        if (!own.range.low.empty())
            own.stray.note(elapsed,
                           std::log(square) / 2 + static_cast<double>(own.shift) * std::numbers::ln2);
        if (square > 0x1p400 || (square < 0x1p-400 && square != 0)) {
            const int shift = std::ilogb(square) / 2;
            for (double& each : tangents) each = std::ldexp(each, -shift);
            own.shift += shift;
        }
        return !stop_.load(std::memory_order_relaxed);
    }

    std::size_t first_;
    const std::atomic<bool>& stop_;
};

/// The largest exponent of each run of a batch.
class exponent_survey {
public:
    /// Each run tries the usual step first.
    exponent_survey(const survey_problem& given, std::size_t tangents, const exact& usual_step)
        : given_(given), first_step_(usual_step.as<any_bits>()), stride_(given.size() + given.parameters()),
          system_(given.system, tangents) {
        const bits_scope scope(given.scalar.bits());
        const wide_vector frame = dense_frame(given.size(), tangents);
        for (std::size_t k = 0; k < frame.size(); ++k) {
            frame_.push_back(frame[k]);
            if ((k + 1) % given.size() == 0) frame_.resize(frame_.size() + given.parameters());
        }
    }

    /// From the largest singular value of the tangents, of which there is one for each component.
    std::vector<measured_exponent> finite_time(std::vector<survey_run> runs, const exact& until,
                                               const std::atomic<bool>& stop) const {
        const timeline line{given_.from, until, given_.scalar.bits()};
        const bits_scope scope(line.bits);
        std::vector<member> members = members_at(runs, line);
        tangent_sizes sizes(members.size(), stride_, 0, stop);
        advance(members, line, sizes);
        std::vector<measured_exponent> found(members.size());
        const auto span = line.span().as<any_bits>();
        for (std::size_t k = 0; k < members.size(); ++k) {
            found[k].is_settled = ended_as_asked(found[k].ending = *members[k].ending);
            const any_bits elapsed =
                found[k].ending == outcome::stopped ? abs(members[k].time - line.from) : span;
            if (!found[k].is_settled) continue;
            found[k].value = given_.scalar.is_double()
                                 ? (std::log(largest_stretch<double>(members[k])) +
                                    static_cast<double>(sizes.records[k].shift) * std::numbers::ln2) /
                                       static_cast<double>(elapsed)
                                 : log(largest_stretch<any_bits>(members[k])) / elapsed;
        }
        return found;
    }

    /// The rounds end at these times. With `may_end_early`, a run ends once it has settled.
    std::vector<measured_exponent> long_run(std::vector<survey_run> runs, const std::vector<exact>& ends,
                                            bool may_end_early, const std::atomic<bool>& stop) const {

        const bits_scope scope(given_.scalar.bits());
        timeline line{given_.from, given_.from, given_.scalar.bits()};
        std::vector<member> members = members_at(runs, line);
        std::vector<measured_exponent> found(members.size());
        std::vector<exponent_settling> judges(members.size(), exponent_settling(0.05));
        std::vector<std::uint64_t> steps(members.size());
        for (std::size_t round = 0; round < ends.size() && !stop; ++round) {
            line = {line.until, ends[round], line.bits};
            tangent_sizes sizes(members.size(), stride_, given_.size(), stop);
            const auto is_running = generate_state<std::vector<char>>(
                members.size(), [&](std::size_t k) { return !members[k].ending; });
            if (std::count(is_running.begin(), is_running.end(), 1) == 0) break;
            for (std::size_t k = 0; k < members.size(); ++k)
                sizes.records[k].stray.rate = static_cast<double>(found[k].value.value_or(0));
            advance(members, line, sizes);

            const auto length = line.span().as<any_bits>();
            for (std::size_t k = 0; k < members.size(); ++k) {
                if (is_running[k] == 0) continue;
                const bool is_too_long = (steps[k] += members[k].steps) > given_.max_steps;
                if (found[k] = {is_too_long ? outcome::step_limit : *members[k].ending};
                    found[k].ending != outcome::finished)
                    continue;
                const std::span tangent = std::span(members[k].state).subspan(stride_);
                const any_bits size = length_of(tangent),
                               exponent = log(ldexp(size, sizes.records[k].shift)) / length;
                for (any_bits& each : tangent) each /= size;
                judges[k].add({{static_cast<double>(exponent)},
                               {sizes.records[k].stray},
                               std::move(sizes.records[k].range),
                               static_cast<double>(length),
                               static_cast<double>(members[k].steps)},
                              given_.roles);
                found[k] = {outcome::finished, exponent, judges[k].uncertainties[0], judges[k].is_settled};
                if (may_end_early && judges[k].is_settled && round + 1 >= exponent_settling::fewest_rounds)
                    continue;
                members[k] = {.state = std::move(members[k].state),
                              .time = members[k].time,
                              .next_step = members[k].next_step};
            }
        }
        return found;
    }

private:
    std::vector<member> members_at(std::vector<survey_run>& runs, const timeline& line) const {
        const any_bits time = precise_time(line.from, line.bits);
        std::vector<member> members(runs.size());
        for (std::size_t k = 0; k < runs.size(); ++k) {
            wide_vector& state = members[k].state = given_.with_parameters(runs[k]);
            state.insert(state.end(), frame_.begin(), frame_.end());
            members[k].time = time;
            members[k].next_step = first_step_;
        }
        return members;
    }

    void advance(std::vector<member>& members, const timeline& line, sample_sink& sink) const {
        tangent_method method = given_.method();
        method.follows_stop = true;
        executor lanes({}, nullptr);
        lanes.use(system_.runners(line, method));
        const segment whole{line.until, {}, 0, std::nullopt, false, given_.max_steps};
        lanes.advance(members, {&whole, 1}, sink);
    }

    template <scalar T>
    T largest_stretch(const member& end) const {
        const auto columns = generate_state<std::vector<std::vector<T>>>(given_.size(), [&](std::size_t j) {
            return cast_state<std::vector<T>>(std::span(end.state).subspan((j + 1) * stride_, given_.size()));
        });
        return singular_values(columns)[0];
    }

    const survey_problem& given_;
    any_bits first_step_;
    std::size_t stride_;
    variational_system system_;
    wide_vector frame_;
};

} // namespace furiko::detail
