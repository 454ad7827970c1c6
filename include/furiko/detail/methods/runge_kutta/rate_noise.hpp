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
    rate_noise(const tape* rates, vector_field<T>& field, step_formula<T>& step, std::size_t size,
               const T& tolerance)
        : tape_(rates), field_(field), step_(step), size_(size), tolerance_(tolerance) {
        if (rates == nullptr) return;
        on_tape_.emplace(*rates);
        // What stays as it is all along a step is rounded alike at every stage.
        const std::size_t first_clock = rates->inputs - field.clocks->count();
        for (const node& each : rates->nodes) {
            bool moves = false;
            if (each.op == operation::input && each.args[0] < size) {
                const exact* rate = rates->constant_at(rates->outputs[each.args[0]]);
                moves = rate == nullptr || *rate != 0;
            } else if (each.op == operation::input) {
                moves = each.args[0] >= first_clock;
            }
            for (const node_id operand : each.operands()) moves = moves || moves_[operand];
            moves_.push_back(moves);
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

    /// With the state, the time and every recorded operation rounded a little differently.
    std::vector<T> shaken_rates(std::vector<T> x, const T& t, std::size_t stride) {
        const auto shake = [&](std::size_t k, T& value) {
            value += value * (irregular<T>(k, stride) * shake_);
        };
        if (!on_tape_) {
            for (std::size_t i = 0; i < size_; ++i) shake(i, x[i]);
            return field_.rates_at(x, t + t * shake_);
        }
        std::vector<T> found(size_);
        (*on_tape_)(x, field_.constants_at(t), found, [&](node_id id, T& value) {
            if (!moves_[id]) return;
            // Underflow rounds to a fixed place. Any other zero is exact, and may be the edge of a domain.
            if constexpr (hardware_float<T>)
                if (std::abs(value) < std::numeric_limits<T>::min() &&
                    (value != 0 || tape_->nodes[id].op == operation::exp))
                    value += std::copysign(magnified * std::numeric_limits<T>::denorm_min(), value);
            shake(id, value);
        });
        return found;
    }

    /// From stage to stage, the noise of one component passes on to those that it drives, for so many links.
    std::vector<T> noise_at(std::span<const T> x, const T& t, const T& h, int links) {
        using std::abs;
        const std::vector<T> here = field_.rates_at(x, t);
        std::vector<T> noise(size_);
        for (const std::size_t stride : irregular_strides) {
            std::vector<T> shift(size_);
            for (int link = 1; link <= links; ++link) {
                for (std::size_t i = 0; i < size_; ++i) shift[i] += x[i];
                shift = shaken_rates(std::move(shift), t, stride);
                for (std::size_t i = 0; i < size_; ++i)
                    shift[i] = (shift[i] - here[i]) * h / static_cast<T>(link);
                step_.damp(shift);
                for (std::size_t i = 0; i < size_; ++i) noise[i] += abs(shift[i]) / magnified;
            }
        }
        for (T& each : noise) each /= static_cast<T>(step_.dilution);
        if (!on_tape_) {
            std::vector<T> inner = rates_nearby<T>(field_, x, t).noise(h, tolerance_);
            step_.damp(inner);
            for (std::size_t i = 0; i < size_; ++i) noise[i] += abs(inner[i]);
        }
        for (T& each : noise)
            if (!in_range(each)) each = 0;
        return noise;
    }

    const tape* tape_;
    vector_field<T>& field_;
    step_formula<T>& step_;
    std::size_t size_;
    T tolerance_;
    std::optional<tape_at_point<T>> on_tape_;
    std::vector<bool> moves_;
    T shake_ = magnified * power_of_two<T>(1 - bits_of<T>());
};

} // namespace furiko::detail
