#pragma once

#include <furiko/detail/analysis/solving/hidden_growth.hpp>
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
    /// If it is set, it is asked after each step whether the segment is to go on.
    std::function<bool()> goes_on;

    follower(const prepared_problem& problem, const level& at, std::minstd_rand& random)
        : problem_(problem), unit_(power_of_two<T>(at.gain - at.bits)), from_(problem.line().from.as<T>()),
          origin_(precise_time(problem.line().from, at.bits)), direction_(problem.line().direction()),
          random_(random), tolerance_(two_to_the<rough_float>(at.slack - at.bits)) {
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
    void ask_caller() const {
        if (goes_on && !goes_on()) throw segment_given_up{};
    }
    T time_at(const T& elapsed) const { return direction_ < 0 ? from_ - elapsed : from_ + elapsed; }

    const prepared_problem& problem_;
    T unit_, from_;
    any_bits origin_;
    int direction_;
    std::minstd_rand& random_;
    rough_float tolerance_;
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
    std::vector<double>* step_ends = nullptr;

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
        // The tolerance of dopri5 and radau counts from a component's size in the whole step.
        if (this->is_stiff_ || !this->problem_.system)
            for (std::size_t i = 0; i < x.size(); ++i)
                noise[i] = this->tolerance_ * size_of_value<T>(x[i] - state_[i]);
        if (!noise_) return;
        const T h = std::max<T>(step_, abs(time - this->from_) - elapsed_);
        if (rate_noise_.empty() && h > 0) {
            noise_->shake(x, time, this->random_);
            rate_noise_ = noise_->sizes();
            // Taylor's steps too outlast the decay, if they are on an equilibrium.
            bool outlasts = this->is_stiff_;
            for (std::size_t i = 0; i < x.size(); ++i)
                outlasts |= noise_->value(i) == 0 && rate_noise_[i] != 0;
            memories_ =
                outlasts ? noise_->memories(h, this->problem_.independent_groups()) : std::vector<T>();
        }
        for (std::size_t i = 0; i < rate_noise_.size(); ++i)
            noise[i] += size_of_value(rate_noise_[i]) * size_of_value(memories_.empty() ? h : memories_[i]);
    }
    using base::put;

private:
    bool adjust(std::size_t /*index*/, given elapsed, std::span<T> x) override {
        this->ask_caller();
        is_creeping_ = true;
        for (std::size_t i = 0; i < x.size(); ++i) {
            peaks[i] = std::max(peaks[i], size_of_value(x[i]));
            is_creeping_ = is_creeping_ && 64 * size_of_value<T>(x[i] - state_[i]) <= peaks[i];
            state_[i] = x[i];
        }
        step_ = elapsed - std::exchange(elapsed_, elapsed);
        rate_noise_.clear();
        if (step_ends != nullptr) step_ends->push_back(scalar_cast<double>(elapsed));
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
    twin_follower(const prepared_problem& problem, const level& at, std::minstd_rand& random)
        : base(problem, at, random) {
        if (problem.system) rates_.emplace(problem.rates);
    }

    void begin(const member& m, method_kind kind) {
        base::begin(m, kind);
        member_ = &m;
        crossings_ = m.crossings;
        if (!rates_) return;
        find_rates(state_);
        if (this->is_stiff_ && !growth_ && state_.size() <= hidden_growth<T>::most_components)
            growth_.emplace(this->problem_.rates);
    }

private:
    bool adjust(std::size_t /*index*/, given elapsed, std::span<T> x) override {
        this->ask_caller();
        const T h = elapsed - std::exchange(elapsed_, elapsed);
        if (noise_) {
            // The ends of a step may lie on switches, where the model has two branches.
            point_.resize(x.size());
            for (std::size_t i = 0; i < x.size(); ++i) point_[i] = x[i] / 2 + state_[i] / 2;
            noise_->shake(point_, this->time_at(elapsed - h / 2), this->random_);
        }
        const std::vector<T> memories = noise_ && this->is_stiff_
                                            ? noise_->memories(h, this->problem_.independent_groups())
                                            : std::vector<T>();
        kicks_.assign(x.size(), 0);
        for (std::size_t i = 0; i < x.size(); ++i) {
            if (!is_rounded(i, x[i])) continue;
            if (x[i] != 0) kicks_[i] = draw(this->random_);
            if (noise_) x[i] += (memories.empty() ? h : memories[i]) * noise_->change(i);
        }
        const bool was_cut = std::exchange(crossings_, member_->crossings) != member_->crossings;
        if (growth_ && this->is_stiff_ && !was_cut) add_hidden_growth(x, h);
        for (std::size_t i = 0; i < x.size(); ++i) kick(x[i], kicks_[i]);
        if (!all_in_range(x)) return false;
        if (rates_) {
            find_rates(x);
            // Rounding makes every step of a series a little too long or too short, and all of them alike.
            const T lead = this->is_stiff_ || was_cut ? T(0) : T(h * this->unit_ / 2);
            for (std::size_t i = 0; i < x.size(); ++i) {
                // If it came to lie on an equilibrium, as the trajectory may, it would stay there for ever.
                if (rates_->output(i) == 0)
                    kick(x[i], kicks_[i]);
                else if (kicks_[i] != 0 && in_range(rates_->output(i)))
                    x[i] += lead * rates_->output(i);
            }
        }
        std::copy(x.begin(), x.end(), state_.begin());
        return true;
    }
    using observer_list::adjust;

    void kick(T& x, double units) const { x += x * (this->unit_ * units); }

    void find_rates(std::span<const T> x) {
        point_.assign(x.begin(), x.end());
        point_.push_back(this->time_at(elapsed_));
        rates_->run(point_);
    }

    /// A quarter of a component is enough to show that no digit is left.
    void add_hidden_growth(std::span<T> x, const T& h) {
        const std::vector<double> added =
            growth_->added_to(kicks_, x, this->time_at(elapsed_), times_sign(h, this->direction_));
        for (std::size_t i = 0; i < x.size(); ++i) {
            if (std::abs(added[i]) <= 2) continue;
            if (in_range(added[i]) && this->unit_ * std::abs(added[i]) < 0.25)
                kick(x[i], added[i]);
            else if (kicks_[i] != 0)
                x[i] += x[i] / 4;
        }
    }

    /// A counter is exact, as is a value that an event has just set to zero, and the model may rely on that.
    /// One that stays at zero below a pulse would, if it were moved, have to be followed up all the flank.
    bool is_rounded(std::size_t i, const T& x) const {
        using std::abs;
        if (!noise_) return x != state_[i];
        if (x == 0) return state_[i] == 0 && abs(noise_->change(i)) > abs(noise_->value(i)) / 1024;
        return rates_->output(i) != 0 || noise_->value(i) != 0 || noise_->change(i) != 0;
    }

    const member* member_ = nullptr;
    std::uint64_t crossings_ = 0;
    std::optional<tape_evaluator<T>> rates_; ///< at the start of the step
    std::optional<hidden_growth<T>> growth_;
    std::vector<T> point_;
    std::vector<double> kicks_; ///< in units of the twin's rounding
};

} // namespace furiko::detail::solving
