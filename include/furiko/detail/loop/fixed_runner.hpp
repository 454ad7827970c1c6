#pragma once

#include <bit>
#include <furiko/detail/loop/fixed_steps.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/timeline.hpp>
#include <utility>

namespace furiko::detail {

/// Takes fixed steps with a batch of members: `plain_batch` or `lane_batch`. A batch tries a step, which is
/// then committed or, for a sample between two steps, discarded.
template <class Batch>
class fixed_runner final : public runner {
public:
    template <class... Arguments>
    explicit fixed_runner(time_grid steps, const Arguments&... arguments)
        : steps_(std::move(steps)), batch_(steps_, arguments...) {}

    std::size_t width() const override { return batch_.width(); }
    void report(const std::vector<member>& /*members*/, [[maybe_unused]] execution& how) const override {
        if constexpr (requires { batch_.report(how); }) batch_.report(how);
    }

    void advance(std::span<member> members, std::size_t first_index, const segment& part,
                 sample_sink& sink) override {
        members_ = members;
        first_index_ = first_index;
        sink_ = &sink;
        max_steps_ = part.max_steps;
        live_ = 0;
        for (std::size_t lane = 0; lane < members.size(); ++lane)
            if (!members[lane].ending) live_ |= std::uint64_t{1} << lane;
        if (live_ == 0) return;
        // Idle lanes repeat a live one, so that they never leave the quick paths.
        const member& any_live = members[static_cast<std::size_t>(std::countr_zero(live_))];
        n_ = any_live.steps;
        for (std::size_t lane = 0; lane < width(); ++lane)
            batch_.load(lane, is_live(lane) ? members[lane] : any_live);

        for (std::size_t i = 0; i < part.samples.size() && live_ != 0; ++i)
            sample(part.samples[i], part.first_slot + i);
        go_to(part.reach);
        for_lanes(live_, [&](std::size_t lane) {
            write_back(lane);
            if (part.reach == steps_.line().until) members[lane].ending = outcome::finished;
        });
    }

private:
    using T = typename Batch::number;

    bool is_live(std::size_t lane) const { return (live_ >> lane & 1U) != 0; }

    template <class Visit>
    static void for_lanes(std::uint64_t lanes, const Visit& visit) {
        for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<std::size_t>(std::countr_zero(lanes)));
    }

    void write_back(std::size_t lane) {
        members_[lane].state = widen_state(batch_.current(lane));
        members_[lane].time = widen(batch_.rounded(steps_.time(n_)));
        members_[lane].steps = n_;
    }

    /// Takes the whole steps up to a time, and returns the time that is left over.
    exact go_to(const exact& time) {
        const bool to_end = time == steps_.line().until;
        const std::uint64_t all = steps_.intervals();
        if (all == 0) return 0;
        const auto [whole, rest] = steps_.locate(steps_.line().distance_to(time));
        if (n_ < std::min(whole, all - 1)) batch_.set_step(steps_.line().direction() * steps_.spacing());
        step_until(std::min(whole, all - 1));
        if (!to_end) return rest == 0 && whole < all ? exact(0) : time - steps_.time(n_);
        if (n_ < all && live_ != 0) {
            batch_.set_step(time - steps_.time(n_));
            step_until(all);
        }
        return 0;
    }

    void step_until(std::uint64_t end) {
        const auto failed = [&](std::uint64_t lanes) {
            for_lanes(lanes, [&](std::size_t lane) {
                write_back(lane);
                members_[lane].ending = batch_.failure();
            });
        };
        take_steps(batch_, n_, std::min(end, max_steps_), live_, failed, [&] {
            if (!sink_->wants_every_step) return;
            const T time = n_ == steps_.intervals() ? batch_.rounded(steps_.line().until) : batch_.time(n_);
            sink_->take<T>(0, 0, time, batch_.current(0));
        });
        if (end <= max_steps_) return;
        for_lanes(std::exchange(live_, 0), [&](std::size_t lane) {
            write_back(lane);
            members_[lane].ending = outcome::step_limit;
        });
    }

    void sample(const exact& time, std::size_t slot) {
        const exact rest = go_to(time);
        std::uint64_t good = live_;
        if (rest != 0 && good != 0) {
            batch_.set_step(rest);
            good &= ~batch_.try_step(n_);
        }
        const T stamp = batch_.rounded(time);
        for_lanes(good, [&](std::size_t lane) {
            members_[lane].last_sample_time = widen(stamp);
            sink_->take<T>(first_index_ + lane, slot, stamp,
                           rest == 0 ? batch_.current(lane) : batch_.tried(lane));
        });
    }

    time_grid steps_;
    Batch batch_;
    std::span<member> members_;
    std::size_t first_index_ = 0;
    sample_sink* sink_ = nullptr;
    std::uint64_t live_ = 0;
    std::uint64_t n_ = 0, max_steps_ = 0;
};

} // namespace furiko::detail
