#pragma once

#include <furiko/detail/analysis/solving/methods.hpp>

// What happens after each step of the trajectory and of its twins.
namespace furiko::detail::solving {

using sizes = std::vector<rough_float>;

template <scalar T>
rough_float size_of_value(const T& x) {
    if constexpr (std::same_as<T, double>)
        return std::abs(x);
    else
        return isnan(x) ? rough_float(infinity) : abs(rough_float(x));
}

/// Keeps the samples of one member in one segment, and knows where its last step ended.
template <scalar T>
class follower : public observer_list {
public:
    using given = std::conditional_t<std::same_as<T, double>, double, const T&>;

    std::vector<std::vector<T>> samples;

    follower(const prepared_problem& problem, const level& at, std::minstd_rand& random)
        : problem_(problem), unit_(power_of_two<T>(at.gain - at.bits)), from_(problem.line().from.as<T>()),
          origin_(precise_time(problem.line().from, at.bits)), direction_(problem.line().direction()),
          random_(random) {
        adjusts_steps = true;
        if (problem.shaken_rates) noise_.emplace(*problem.shaken_rates, problem.size, unit_);
    }

    void begin(const member& m, method_kind kind) {
        samples.clear();
        state_ = cast_state<std::vector<T>>(m.state);
        elapsed_ = narrow<T>(abs(m.time - origin_));
        is_stiff_ = kind == method_kind::stiff;
    }

    void put(std::size_t /*index*/, std::size_t /*slot*/, given /*time*/, std::span<const T> x) override {
        samples.emplace_back(x.begin(), x.end());
    }
    using observer_list::put;

protected:
    T time_at(const T& elapsed) const { return direction_ < 0 ? from_ - elapsed : from_ + elapsed; }

    const prepared_problem& problem_;
    T unit_, from_;
    any_bits origin_;
    int direction_;
    std::minstd_rand& random_;
    std::optional<rounding_noise<T>> noise_;
    std::vector<T> state_;
    T elapsed_ = 0;
    bool is_stiff_ = false;
};

/// Follows the trajectory itself, and leaves it as it is.
template <scalar T>
class trajectory_follower final : public follower<T> {
    using base = follower<T>;
    using base::elapsed_, base::noise_, base::state_;
    using typename base::given;

public:
    /// The largest size that each component has had at the end of a step.
    sizes peaks;
    /// For each sample: the peaks so far, and the rounding errors of its own step, which no twin has had yet.
    std::vector<sizes> peaks_at, noise_at;

    using base::base;

    void begin(const member& m, method_kind kind) {
        base::begin(m, kind);
        peaks_at.clear();
        noise_at.clear();
    }

    /// Whether the last step changed every component by less than a 64th of its size.
    bool is_creeping() const { return is_creeping_; }

    void put(std::size_t index, std::size_t slot, given time, std::span<const T> x) override {
        using std::abs;
        base::put(index, slot, time, x);
        peaks_at.push_back(peaks);
        sizes& noise = noise_at.emplace_back(x.size());
        if (!noise_) return;
        const T h = std::max<T>(step_, abs(time - this->from_) - elapsed_);
        if (rate_noise_.empty() && h > 0) {
            noise_->shake(x, time, this->random_);
            rate_noise_ = noise_->sizes();
            memories_ = this->is_stiff_ ? noise_->memories(h) : std::vector<T>();
        }
        for (std::size_t i = 0; i < rate_noise_.size(); ++i)
            noise[i] = size_of_value(rate_noise_[i]) * size_of_value(memories_.empty() ? h : memories_[i]);
    }
    using base::put;

private:
    bool adjust(given elapsed, std::span<T> x) override {
        is_creeping_ = true;
        for (std::size_t i = 0; i < x.size(); ++i) {
            peaks[i] = std::max(peaks[i], size_of_value(x[i]));
            is_creeping_ = is_creeping_ && 64 * size_of_value<T>(x[i] - state_[i]) <= peaks[i];
            state_[i] = x[i];
        }
        step_ = elapsed - std::exchange(elapsed_, elapsed);
        rate_noise_.clear();
        return true;
    }
    using observer_list::adjust;

    T step_ = 0;
    std::vector<T> rate_noise_, memories_; ///< found for the first sample of a step
    bool is_creeping_ = false;
};

/// Adds to each step of a twin what a coarser arithmetic might have made of the state and of the rates.
template <scalar T>
class twin_follower final : public follower<T> {
    using base = follower<T>;
    using base::elapsed_, base::noise_, base::state_;
    using typename base::given;

public:
    using base::base;

private:
    bool adjust(given elapsed, std::span<T> x) override {
        const T h = elapsed - std::exchange(elapsed_, elapsed);
        if (noise_) {
            // The ends of a step may lie on switches, where the model has two branches.
            middle_.resize(x.size());
            for (std::size_t i = 0; i < x.size(); ++i) middle_[i] = x[i] / 2 + state_[i] / 2;
            noise_->shake(middle_, this->time_at(elapsed - h / 2), this->random_);
        }
        const std::vector<T> memories = noise_ && this->is_stiff_ ? noise_->memories(h) : std::vector<T>();
        for (std::size_t i = 0; i < x.size(); ++i) {
            if (is_rounded(i, x[i])) {
                x[i] += x[i] * (this->unit_ * draw(this->random_));
                if (noise_) x[i] += (memories.empty() ? h : memories[i]) * noise_->change(i);
            }
            state_[i] = x[i];
        }
        return all_in_range(x);
    }
    using observer_list::adjust;

    /// A counter is exact, as is a value that an event has just set to zero, and the model may rely on that.
    /// One that stays at zero below a pulse would, if it were moved, have to be followed up all the flank.
    bool is_rounded(std::size_t i, const T& x) const {
        using std::abs;
        if (!noise_) return x != state_[i];
        if (x == 0) return state_[i] == 0 && abs(noise_->change(i)) > abs(noise_->value(i)) / 1024;
        return noise_->value(i) != 0 || noise_->change(i) != 0;
    }

    std::vector<T> middle_;
};

} // namespace furiko::detail::solving
