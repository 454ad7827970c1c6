#pragma once

#include <algorithm>
#include <furiko/detail/analysis/digits/anchors.hpp>
#include <furiko/detail/analysis/digits/segments.hpp>
#include <furiko/detail/analysis/digits/taylor_lanes.hpp>
#include <vector>

namespace furiko::detail {

/// Takes a checked pass through one segment after another. Version 1.0 interpolated a thin line with a spare
/// anchor in place of a bound. Only a run that resumes one of its checkpoints still does so.
class pass_runner {
public:
    /// Anchors are few, so every process of a cluster runs them all.
    pass_runner(const digits_problem& problem, executor& everyone, executor& local, observer_list& observers,
                bool is_from_version_1)
        : problem_(problem), program_(series_of(problem.system.recorded())), samples_(problem.run.samples),
          everyone_(everyone), local_(local), observers_(observers),
          interpolates_(is_from_version_1 && problem.interpolate) {}

    /// Anchors carry this many more bits, so that their rounding does not look like a failure to interpolate.
    static constexpr int anchor_bits = 16;

    pass_progress begin(int bits) const {
        pass_progress made;
        if (interpolates_ && problem_.line_bits > 0) made.degree = anchor_line::after(0, problem_.count);
        bits = std::max(bits, problem_.line_bits + distinct_bits) + anchor_bits;
        const anchor_line anchors(problem_.count, std::max(made.degree, 1));
        for (int j = 0; made.degree > 0 && j < anchors.size(); ++j)
            made.members.push_back(start_of(problem_, anchors.position(j), bits));
        for (std::size_t i = 0; made.degree == 0 && i < problem_.count; ++i)
            made.members.push_back(start_of(problem_, i, bits));
        return made;
    }

    /// Runs from `from` to `until`, at the end of which `final_bits` are enough. Returns the bits that it
    /// used.
    int advance(pass_progress& pass, const exact& from, const exact& until, int bits, int final_bits,
                bool takes_samples) {
        bits = std::max(bits, bits_to_tell_apart(problem_, pass));
        const std::vector<exact> times =
            samples_.within(problem_.line(), pass.samples_done, problem_.line().distance_to(until),
                            takes_samples ? SIZE_MAX : 0);
        pass.samples_done += times.size();
        ++pass.segment;
        while (pass.degree > 0) {
            const int needed = std::min(std::max(bits, final_bits + anchor_bits), max_bits);
            const bit_size wanted = final_bits - rounding_bits;
            const bit_size matched = advance_anchors(pass, {from, until, needed}, wanted, times);
            if (matched >= wanted) return needed;
            // Each anchor adds about as many bits again.
            int degree = anchor_line::after(pass.degree, problem_.count);
            while (degree > 0 && matched * (degree + 1) < wanted * (pass.degree + 1))
                degree = anchor_line::after(degree, problem_.count);
            redistribute(pass, degree, needed);
        }
        everyone_.use(member_runners(program_, problem_.events(), problem_.count, {from, until, bits}));
        advance_members(pass.members, {from, until, bits}, times, everyone_, observers_);
        return bits;
    }

    /// Replaces the anchors by those of another degree, or for 0 by the members.
    void redistribute(pass_progress& pass, int degree, int bits) const {
        if (pass.degree == 0) return;
        const bits_scope scope(bits + limbs::digit_bits);
        const anchor_line before(problem_.count, pass.degree);
        const anchor_line after(problem_.count, std::max(degree, 1));
        std::vector<member> made(degree == 0 ? problem_.count : static_cast<std::size_t>(after.size()),
                                 pass.members[0]);
        for (std::size_t i = 0; i < made.size(); ++i) {
            const exact position = degree == 0 ? exact(i) : after.position(static_cast<int>(i));
            // The line may have been too wide from the start.
            made[i].state = pass.members[0].steps == 0 ? start_of(problem_, position, bits).state
                                                       : interpolated(before, position, pass.members);
        }
        pass.members = std::move(made);
        pass.degree = degree;
    }

private:
    /// What the estimate allows for the rounding of many steps, one interpolation may use up.
    static constexpr int rounding_bits = 8;

    static std::vector<any_bits> interpolated(const anchor_line& anchors, const exact& position,
                                              const std::vector<member>& members) {
        return anchor_line::blend(
            anchors.weights(position), [&](std::size_t j) -> const auto& { return members[j].state; });
    }

    /// Returns in how many bits the anchors give the spare. With fewer than wanted, it changes nothing.
    bit_size advance_anchors(pass_progress& pass, const timeline& line, bit_size wanted,
                             std::span<const exact> times) {
        const int caller_bits = working_bits();
        const bits_scope scope(line.bits + limbs::digit_bits);
        const anchor_line anchors(problem_.count, pass.degree);
        const exact spare = anchors.position(anchors.spare());
        std::vector<member> moved = pass.members;
        // The spare starts on the polynomial, so it shows this segment's error and not earlier rounding.
        if (moved[0].steps > 0) moved.back().state = interpolated(anchors, spare, moved);
        revive(moved, line.from, line.bits);

        std::vector<std::vector<std::vector<any_bits>>> sampled(
            times.size(), std::vector<std::vector<any_bits>>(moved.size()));
        calling_sink keep([&](std::size_t j, std::size_t slot, const any_bits&, std::span<const any_bits> x) {
            sampled[slot][j].assign(x.begin(), x.end());
        });
        const segment piece{line.until, times, 0, {}};
        local_.use(member_runners(program_, problem_.events(), moved.size(), line));
        local_.advance(moved, {&piece, 1}, keep);

        if (std::any_of(moved.begin(), moved.end(),
                        [](const member& m) { return m.ending != outcome::finished; }))
            return 0;
        const bit_size miss = difference_size(interpolated(anchors, spare, moved), moved.back().state);
        const bit_size matched = miss == size_of_zero ? wanted : largest_size(moved.back().state) - miss;
        if (matched < wanted) return matched;
        pass.members = std::move(moved);

        const bits_scope callers(caller_bits);
        deliver_interpolated(problem_.count, times, everyone_, local_, observers_,
                             [&](std::size_t i, std::size_t first, std::size_t count) {
                                 const bits_scope precise(line.bits + limbs::digit_bits);
                                 const std::vector<any_bits> weights = anchors.weights(i);
                                 for (std::size_t slot = 0; slot < count; ++slot)
                                     observers_.put(i, slot, any_bits(),
                                                    anchor_line::blend(
                                                        weights, [&](std::size_t j) -> const auto& {
                                                            return sampled[first + slot][j];
                                                        }));
                             });
        return matched;
    }

    const digits_problem& problem_;
    std::shared_ptr<const series_program> program_;
    const sample_times& samples_;
    executor& everyone_;
    executor& local_;
    observer_list& observers_;
    bool interpolates_;
};

} // namespace furiko::detail
