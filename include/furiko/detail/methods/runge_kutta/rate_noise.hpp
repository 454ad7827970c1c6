#pragma once

#include <furiko/detail/methods/runge_kutta/fields.hpp>
#include <furiko/detail/methods/runge_kutta/rates_nearby.hpp>

namespace furiko::detail {

/// What the rounding of the rates does to each component in a step. No shorter step could avoid it, so it is
/// allowed on top of the tolerance, as in Taylor's method. Without that, a component whose rate is the small
/// difference of large terms would bring the run to a halt.
template <scalar T>
class rate_noise {
public:
    /// The tape is null for a model that is not recorded.
    rate_noise(const tape* rates, vector_field<T>& field, step_formula<T>& step, std::size_t size)
        : tape_(rates), field_(field), step_(step), size_(size) {
        if (rates != nullptr) on_tape_.emplace(*rates);
        const std::vector<bool> moves = rates != nullptr ? moving_nodes(*rates) : std::vector(size + 1, true);
        for (const std::size_t stride : irregular_strides) {
            std::vector<T>& shake = shakes_.emplace_back(moves.size());
            for (std::size_t k = 0; k < moves.size(); ++k)
                if (moves[k])
                    shake[k] = irregular<T>(k, stride) * magnified * power_of_two<T>(1 - bits_of<T>());
        }
    }

    /// For the formula's last attempt, a step of h from (x, t) until `end`. It counts only what is as noisy
    /// at both ends, since a step can be kept off a single bad point. Returns whether it makes a difference.
    bool allow_for(std::span<const T> x, const T& t, const T& end, const T& h, error_scale<T>& allowed) {
        const std::span<const T> finish = std::span(step_.finish).first(size_);
        const auto matters = [&](const std::vector<T>& noise) {
            for (std::size_t i = 0; i < size_; ++i)
                if (16 * noise[i] > allowed(i, x[i], finish[i])) return true;
            return false;
        };
        if (!matters(noise_at(x, t, h, 1))) return false;
        std::vector<T> noise = noise_at(x, t, h, step_.links);
        const std::vector<T> later = noise_at(finish, end, -h, step_.links);
        for (std::size_t i = 0; i < size_; ++i) noise[i] = std::min(noise[i], later[i]);
        if (!matters(noise)) return false;
        allowed.from_rounding = std::move(noise);
        return true;
    }

    /// A model that is not recorded has no switches at which steps could end, and Taylor's method cannot take
    /// it away from zero. So a step may misplace a jump of the rates, or a start from zero, by a `brief`
    /// time.
    bool allow_for_jumps(std::span<const T> x, const T& t, const T& h, const T& brief,
                         error_scale<T>& allowed) {
        using std::abs;
        if (abs(h) > 64 * brief) return false;
        const std::vector<T> jumps = rates_nearby<T>(field_, x, t).jumps(times_sign(brief, sign_of(h)));
        bool has_jump = false;
        for (std::size_t i = 0; i < size_; ++i) {
            const T error = x[i] == 0 && abs(h) <= brief ? T(16 * abs(step_.finish[i])) : T(brief * jumps[i]);
            if (!(error > 0 && in_range(error))) continue;
            allowed.from_rounding[i] += error;
            has_jump = true;
        }
        return has_jump;
    }

private:
    /// Changes of a last bit would themselves be rounded away, so they are made this much larger.
    static constexpr int magnified = 256;

    /// What stays as it is all along a step is rounded alike at every stage.
    std::vector<bool> moving_nodes(const tape& rates) const {
        const std::size_t first_clock = rates.inputs - field_.clocks->count();
        std::vector<bool> found;
        for (const node& each : rates.nodes) {
            bool moves = each.op == operation::input && each.args[0] >= first_clock;
            if (each.op == operation::input && each.args[0] < size_) {
                const exact* rate = rates.constant_at(rates.outputs[each.args[0]]);
                moves = rate == nullptr || *rate != 0;
            }
            for (const node_id operand : each.operands()) moves = moves || found[operand];
            found.push_back(moves);
        }
        return found;
    }

    /// With the state, the time and every recorded operation rounded a little differently.
    std::vector<T> shaken_rates(std::vector<T> x, const T& t, const std::vector<T>& shake) {
        if (!on_tape_) {
            for (std::size_t i = 0; i < size_; ++i) x[i] += x[i] * shake[i];
            return field_.rates_at(x, t + t * shake[size_]);
        }
        std::vector<T> found(size_);
        (*on_tape_)(x, field_.constants_at(t), found, [&](node_id id, T& value) {
            if (shake[id] == 0) return;
            // Underflow rounds to a fixed place. Any other zero is exact, and may be the edge of a domain.
            if constexpr (hardware_float<T>)
                if (std::abs(value) < std::numeric_limits<T>::min() &&
                    (value != 0 || tape_->nodes[id].op == operation::exp))
                    value += std::copysign(magnified * std::numeric_limits<T>::denorm_min(), value);
            value += value * shake[id];
        });
        return found;
    }

    /// From stage to stage, the noise of one component passes on to those that it drives, for so many links.
    std::vector<T> noise_at(std::span<const T> x, const T& t, const T& h, int links) {
        using std::abs;
        const std::vector<T> here = field_.rates_at(x, t);
        std::vector<T> stairs(size_), noise(size_);
        if (!on_tape_) stairs = rates_nearby<T>(field_, x, t).stairs(h);
        for (std::size_t k = 0; k < shakes_.size(); ++k) {
            std::vector<T> shift(size_);
            for (int link = 1; link <= links; ++link) {
                for (std::size_t i = 0; i < size_; ++i) shift[i] += x[i];
                shift = shaken_rates(std::move(shift), t, shakes_[k]);
                for (std::size_t i = 0; i < size_; ++i) {
                    shift[i] = (shift[i] - here[i]) * h / static_cast<T>(link);
                    if (link == 1) shift[i] += magnified * irregular<T>(i, irregular_strides[k]) * stairs[i];
                }
                step_.damp(shift);
                for (std::size_t i = 0; i < size_; ++i) noise[i] += abs(shift[i]);
            }
        }
        for (T& each : noise)
            each = in_range(each) ? T(each / static_cast<T>(magnified * step_.dilution)) : T(0);
        return noise;
    }

    const tape* tape_;
    vector_field<T>& field_;
    step_formula<T>& step_;
    std::size_t size_;
    std::optional<tape_at_point<T>> on_tape_;
    std::vector<std::vector<T>> shakes_; ///< relative changes of each node, or else of the state and the time
};

} // namespace furiko::detail
