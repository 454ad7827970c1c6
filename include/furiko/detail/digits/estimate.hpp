#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <furiko/detail/detours/resting_points.hpp>
#include <furiko/detail/digits/common.hpp>
#include <furiko/detail/digits/cost_notice.hpp>
#include <furiko/detail/loop/side_runs.hpp>
#include <furiko/detail/loop/variational.hpp>
#include <furiko/detail/time/elapsed.hpp>
#include <furiko/numbers/print.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko::detail {

/// How many bits a run needs as time goes on.
struct precision_estimate {
    static constexpr std::size_t cells = 1024;

    /// At the start of each cell of time, and at the end.
    std::vector<std::int64_t> bits = std::vector<std::int64_t>(cells + 1);
    std::int64_t growth = 0;     ///< of errors up to their peak, in bits
    std::int64_t final_size = 0; ///< of the final state, in bits
    std::uint64_t steps = 0;
    bool reaches_end = true; ///< or a stopping event
};

/// The estimate has these bits in hand, so a smaller peak or cancellation needs no more.
inline constexpr bit_size spare_bits = 8;

inline void require_within_limit(std::int64_t bits, int digits) {
    constexpr int for_the_check = 128;
    require(bits + for_the_check <= max_bits,
            std::to_string(digits) + " correct decimals would need about " +
                std::to_string(bits + for_the_check) + " bits, which is past the limit of " +
                std::to_string(max_bits) + ": ask for fewer, or for a shorter run");
}

inline void require_scalar_holds(int digits, std::int64_t size, int scalar_bits) {
    const std::int64_t needed = binary_digits(digits) + std::max<std::int64_t>(size, 0) + 2;
    require(needed <= scalar_bits, "the scalar cannot hold " + std::to_string(digits) +
                                       " decimals of this result: that takes " + std::to_string(needed) +
                                       " bits, and it has " + std::to_string(scalar_bits));
}

/// Follows a tangent vector along a cheap run. In chaos that run soon leaves the true one, but its errors
/// grow at the same average rate.
class growth_estimate final : public observer_list {
public:
    /// Of one member. Only the caller's thread may make it, or tell the cost.
    growth_estimate(const digits_problem& problem, std::size_t index, int bits, cost_notice* cost)
        : problem_(problem), start_(start_of(problem, index, bits).state), bits_(bits), cost_(cost),
          size_(problem.system.size()), span_(precise_time(problem.line().span(), 64)),
          may_stop_(std::any_of(problem.events().begin(), problem.events().end(),
                                [](const recorded_event& each) { return each.stop; })) {
        adjusts_steps = true;
    }

    /// Returns false if it was cancelled.
    bool follow(const variational_system& system, const controls& caller) {
        std::vector<any_bits> start = start_;
        grown_ = peaks_ = {total_ = 0};
        sizes_ = {size_before_ = largest_size(start)};
        for (std::size_t i = 0; i < size_; ++i) start.emplace_back(1 + static_cast<double>(i * 7 % 11) / 16);
        const run_job job{.line = {problem_.line().from, problem_.line().until, bits_},
                          .caller = caller,
                          .max_steps = problem_.run.max_steps};
        const member& end = end_ = system.run(job, {{}, runners_for_digits, true}, std::move(start), *this);
        if (end.ending == outcome::cancelled) return false;
        if (has_answer(end)) {
            note_cells(precision_estimate::cells, end.state, total_);
            grown_.back() = total_;
        } else {
            forget_singularity();
        }
        return true;
    }

    /// Raises the estimate to what the member needs.
    void add_to(precision_estimate& estimate) const {
        estimate.steps = std::max(estimate.steps, end_.steps);
        estimate.reaches_end = estimate.reaches_end && has_answer(end_);
        raise(estimate);
    }

private:
    /// Scales the tangent back to about 1, and counts the bits by which it had grown.
    bool adjust(std::size_t /*index*/, const any_bits& elapsed, std::span<any_bits> state) override {
        const std::span direction = state.subspan(size_);
        const bit_size before = total_;
        if (const bit_size size = largest_size(direction); size != size_of_zero && size != 1) {
            for (any_bits& value : direction) value = ldexp(value, 1 - size);
            total_ += size - 1;
        }
        // Each step errs afresh in every component, also in one whose tangent has shrunk far below the
        // others.
        const bit_size largest = largest_size(state.first(size_));
        for (std::size_t i = 0; i < size_; ++i)
            if (const any_bits least = ldexp(abs(state[i]), -largest - 16);
                state[i] != 0 && abs(direction[i]) < least)
                direction[i] = least;
        const double fraction = std::min(static_cast<double>(elapsed / span_), 1.0);
        note_cells(static_cast<std::size_t>(fraction * precision_estimate::cells), state, before);
        // Chatter on a switch magnifies the tangent, and gets nowhere.
        if (total_ > 256 && fraction < 0x1p-64 && problem_.system.recorded().rates.has(is_switch))
            return false;
        refuse_if_hopeless(fraction);
        foretell_cost(fraction);
        return steps_ % 256 != 0 || !lingers(elapsed, state.first(size_));
    }
    using observer_list::adjust;

    /// Tangents take no detours, so this run ends where its steps would creep along beside a 0/0 or a root.
    bool lingers(const any_bits& elapsed, std::span<const any_bits> state) {
        const tape& rates = problem_.system.recorded().rates;
        if (std::exchange(last_look_, elapsed) == elapsed && rates.has(is_root)) return true;
        if (!operands_) operands_.emplace(operands_at_risk(rates, bits_));
        std::vector<any_bits> point(state.begin(), state.end());
        point.push_back(problem_.line().time_at(exact(elapsed)).as<any_bits>());
        return may_linger_at(*operands_, point);
    }

    /// The tangent may have gained its bits at the very end of the step, as at a reset, and the state may
    /// have lost its size there.
    void note_cells(std::size_t passed, std::span<const any_bits> state, bit_size before_step) {
        const bit_size size = largest_size(state.first(size_)), earlier = std::exchange(size_before_, size);
        peaks_.back() = std::max(peaks_.back(), total_);
        if (passed < grown_.size()) return;
        peaks_.resize(passed + 1, total_);
        grown_.resize(passed + 1, std::min(before_step, total_));
        sizes_.resize(passed + 1, before_step < total_ ? std::max(size, earlier) : size);
    }

    /// Errors grow without limit towards a singularity, and more bits would only take a pass nearer to it. So
    /// the last two cells that the run has entered do not count.
    void forget_singularity() {
        const std::size_t kept = std::max<std::size_t>(grown_.size(), 3) - 2;
        peaks_[kept - 1] = grown_[kept - 1];
        for (std::vector<bit_size>* each : {&grown_, &peaks_, &sizes_}) {
            each->resize(kept);
            each->resize(precision_estimate::cells + 1, each->back());
        }
    }

    /// A few hundred bits of growth show the rate well enough to refuse a run that is far too long, unless an
    /// event may end it sooner.
    void refuse_if_hopeless(double fraction) const {
        if (total_ < 300) return;
        const double expected = std::min(static_cast<double>(total_) / (may_stop_ ? 1 : fraction), 0x1p60);
        if (expected > max_bits * 1.5 || total_ > max_bits)
            require_within_limit(static_cast<std::int64_t>(expected) + binary_digits(problem_.digits),
                                 problem_.digits);
    }

    /// This run may itself be long. Each time that its steps have doubled, their pace shows what the whole
    /// will cost, unless an event may end it. A pace that is still changing, as after a singular start, is
    /// given time.
    void foretell_cost(double fraction) {
        if (++steps_ < 1024 || !std::has_single_bit(steps_)) return;
        const double gained = fraction - std::exchange(fraction_before_, fraction);
        const double change = gained / std::exchange(gained_before_, gained); // 2 at a steady pace
        const bool is_steady = change > 1.25 && change < 4 && gained > fraction / 8 && !may_stop_;
        const bool piles_up = change < 0.75 && steps_ >= 65'536;
        if (steps_ < 4096 || !(is_steady || piles_up)) return;
        const double steps = static_cast<double>(steps_) * (1 + (1 - fraction) / (2 * gained));
        if (piles_up && steps > 1e10) {
            const exact time = problem_.line().time_at(problem_.line().span() * exact(fraction));
            refuse(
                "the steps pile up near t = " + to_string(time.as<any_bits>(), 6) +
                ", as where a model oscillates without limit: the run would need over ten billion of them");
        }
        const double bits =
            binary_digits(problem_.digits) + std::max(static_cast<double>(total_), 0.0) / fraction;
        if (cost_ != nullptr)
            cost_->announce(steps * cost_->step_seconds(static_cast<int>(std::min<double>(bits, max_bits)),
                                                        problem_.prove));
    }

    /// An error made now is relative to the state now, and grows until its peak: one that shrinks again has
    /// spoiled the samples, and may have led the run astray. The margin allows for the true trajectory's
    /// being more sensitive than this one, by what a random walk would.
    void raise(precision_estimate& estimate) const {
        const bit_size final_size = std::max<bit_size>(sizes_.back(), 0);
        const bit_size rounding = spare_bits + size_in_bits(static_cast<double>(1 + estimate.steps)) / 2;
        bit_size peak = grown_.back();
        for (std::size_t cell = precision_estimate::cells + 1; cell-- > 0;) {
            peak = std::max(peak, peaks_[cell] - spare_bits);
            const bit_size to_come = std::max<bit_size>(peak - grown_[cell], 0);
            const auto margin = static_cast<bit_size>(2 * std::sqrt(static_cast<double>(to_come)));
            const bit_size size = std::max(std::max<bit_size>(sizes_[cell], -to_come) + to_come, final_size);
            estimate.bits[cell] =
                std::max(estimate.bits[cell], binary_digits(problem_.digits) + size + margin + rounding);
            estimate.growth = std::max(estimate.growth, to_come);
        }
        estimate.final_size = std::max(estimate.final_size, final_size);
    }

    const digits_problem& problem_;
    std::vector<any_bits> start_;
    int bits_;
    cost_notice* cost_;
    std::size_t size_;
    any_bits span_;
    bool may_stop_;
    bit_size total_ = 0, size_before_ = 0;
    /// At the start of each cell: the bits that the tangent has gained, and the size of the state.
    std::vector<bit_size> grown_, sizes_;
    std::vector<bit_size> peaks_; ///< the most that it has gained within each cell
    member end_{};
    std::optional<tape_evaluator<any_bits>> operands_;
    any_bits last_look_ = -1;
    std::uint64_t steps_ = 0;
    /// The part of the run that half as many steps had covered, and what the later half of those had gained.
    double fraction_before_ = 0, gained_before_ = 0;
};

/// From the first, the last and the middle member. Nothing if it was cancelled.
inline std::optional<precision_estimate> estimate_precision(const digits_problem& problem, cost_notice& cost,
                                                            std::size_t threads) {
    const variational_system system(problem.system, 1);
    const auto is_aside = [&](std::size_t i) { return i > 0 && i < threads; };
    std::deque<growth_estimate> growths;
    // The members may be equal at so few bits. Each gets another precision, so that they part all the same.
    for (const std::size_t index : problem.typical_members())
        growths.emplace_back(problem, index, 64 - 4 * static_cast<int>(growths.size()),
                             is_aside(growths.size()) ? nullptr : &cost);
    side_runs aside;
    for (std::size_t i = 0; i < growths.size(); ++i)
        if (is_aside(i)) aside.start([&, i](const controls& own) { growths[i].follow(system, own); });
    const controls caller = problem.run.caller.without_progress();
    for (std::size_t i = 0; i < growths.size(); ++i)
        if (!is_aside(i) && !growths[i].follow(system, caller)) return {};
    if (!aside.wait(caller)) return {};

    precision_estimate estimate;
    for (const growth_estimate& each : growths) each.add_to(estimate);
    // The precision only ever falls.
    for (std::size_t cell = precision_estimate::cells; cell-- > 0;)
        estimate.bits[cell] = std::max(estimate.bits[cell], estimate.bits[cell + 1]);
    return estimate;
}

} // namespace furiko::detail
