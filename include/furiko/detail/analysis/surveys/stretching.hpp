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
        wide_vector lengths{}; ///< at the samples
    };
    std::vector<record> records;

    /// The tangents follow `first` components, of which the range of `watched` is noted.
    tangent_sizes(std::size_t runs, std::size_t first, std::size_t watched, const std::atomic<bool>& stop)
        : records(runs, {0, state_range(watched)}), first_(first), stop_(stop) {
        adjusts_steps = true;
    }

private:
    void put(std::size_t index, std::size_t /*slot*/, const any_bits& /*time*/,
             std::span<const any_bits> state) override {
        records[index].lengths.push_back(length_of(state.subspan(first_)));
    }
    void put(std::size_t index, std::size_t /*slot*/, double /*time*/,
             std::span<const double> state) override {
        const std::span tangents = state.subspan(first_);
        records[index].lengths.push_back(
            ldexp(any_bits(std::sqrt(dot<double>(tangents, tangents))), records[index].shift));
    }

    bool adjust(std::size_t index, const any_bits& /*elapsed*/, std::span<any_bits> state) override {
        records[index].range.note(state);
        return !stop_;
    }
    bool adjust(std::size_t index, double /*elapsed*/, std::span<double> state) override {
        record& own = records[index];
        own.range.note(state);
        double largest = 0;
        for (const double each : state.subspan(first_)) largest = std::max(largest, std::abs(each));
        if (largest > 0x1p200 || (largest < 0x1p-200 && largest != 0)) {
            const int shift = std::ilogb(largest);
            for (double& each : state.subspan(first_)) each = std::ldexp(each, -shift);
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
    exponent_survey(const survey_problem& given, std::size_t tangents)
        : given_(given), stride_(given.size() + given.parameters()), system_(given.system, tangents) {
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
        advance(members, line, {}, sizes);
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
        constexpr int parts = 16;
        const bits_scope scope(given_.scalar.bits());
        timeline line{given_.from, given_.from, given_.scalar.bits()};
        std::vector<member> members = members_at(runs, line);
        std::vector<measured_exponent> found(members.size());
        std::vector<exponent_settling> judges(members.size(), exponent_settling(0.01));
        std::vector<std::uint64_t> steps(members.size());
        for (std::size_t round = 0; round < ends.size() && !stop; ++round) {
            line = {line.until, ends[round], line.bits};
            const auto times = generate_state<std::vector<exact>>(
                parts + 1, [&](std::size_t k) { return line.time_at(line.span() * k / parts); });
            tangent_sizes sizes(members.size(), stride_, given_.size(), stop);
            const auto is_running = generate_state<std::vector<char>>(
                members.size(), [&](std::size_t k) { return !members[k].ending; });
            if (std::count(is_running.begin(), is_running.end(), 1) == 0) break;
            advance(members, line, times, sizes);

            const auto length = line.span().as<any_bits>();
            for (std::size_t k = 0; k < members.size(); ++k) {
                if (is_running[k] == 0) continue;
                const bool is_too_long = (steps[k] += members[k].steps) > given_.max_steps;
                if (found[k] = {is_too_long ? outcome::step_limit : *members[k].ending};
                    found[k].ending != outcome::finished)
                    continue;
                const wide_vector& lengths = sizes.records[k].lengths;
                const any_bits exponent = log(lengths.back() / lengths[0]) / length;
                const auto rates = generate_state<std::vector<double>>(parts, [&](std::size_t p) {
                    return log10_size(lengths[p + 1] / lengths[p]) * std::numbers::ln10 * parts /
                           static_cast<double>(length);
                });
                judges[k].add({{static_cast<double>(exponent)},
                               {standard_error(rates)},
                               std::move(sizes.records[k].range),
                               static_cast<double>(length),
                               static_cast<double>(members[k].steps)},
                              given_.roles);
                found[k] = {outcome::finished, exponent, judges[k].uncertainties[0], judges[k].is_settled};
                if (may_end_early && judges[k].is_settled && round + 1 >= exponent_settling::fewest_rounds)
                    continue;
                members[k] = {std::move(members[k].state), std::move(members[k].time)};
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
        }
        return members;
    }

    void advance(std::vector<member>& members, const timeline& line, std::span<const exact> times,
                 sample_sink& sink) const {
        tangent_method method = given_.method();
        method.follows_stop = true;
        executor lanes({}, nullptr);
        lanes.use(system_.runners(line, method));
        const segment whole{line.until, times, 0, std::nullopt, false, given_.max_steps};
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
    std::size_t stride_;
    variational_system system_;
    wide_vector frame_;
};

} // namespace furiko::detail
