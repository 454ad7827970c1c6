#pragma once

#include <algorithm>
#include <furiko/detail/digits/answer.hpp>
#include <furiko/detail/digits/checking/audit.hpp>
#include <furiko/detail/digits/checking/comparison.hpp>
#include <furiko/detail/digits/checking/witness.hpp>
#include <furiko/detail/digits/segments.hpp>
#include <furiko/detail/loop/run_loop.hpp>
#include <string>
#include <vector>

namespace furiko::detail {

/// Runs a problem again and again with more bits, until two passes in a row agree to the digits asked for. If
/// it has rounded numbers, a further pass with those moved must agree too.
class checked_search final : public schedule {
    /// What a checkpoint holds. The witness's notes follow, except in those of earlier releases. Two fields
    /// are always zero, since only a proof interpolates.
    template <class Self, class Visit>
    static auto with_fields(Self& self, const Visit& visit) {
        return visit(self.plan_.estimate.bits, self.plan_.estimate.growth, self.plan_.estimate.steps,
                     self.plan_.extra_bits, self.plan_.ramp_bits, self.passes_, self.highest_bits_,
                     self.confirmed_, self.unused_, self.pass_.segment, self.pass_.samples_done,
                     self.pass_.degree, self.pass_.members, self.previous_, self.unseen_);
    }

public:
    /// Observers that cannot be rewound see only a last pass, which repeats the one that was confirmed.
    checked_search(const digits_problem& problem, executor& everyone, observer_list& observers,
                   bool can_rewind, cost_notice& cost)
        : problem_(listing_resets(problem, problem.system.recorded())), workers_(everyone),
          observers_(observers), cost_(cost), witness_(problem, observers), audit_(problem),
          can_rewind_(can_rewind) {
        if (!problem.rounded.is_empty()) moved_.emplace(with_rounded_moved(problem));
    }

    void start(const segment_plan& plan) {
        plan_ = plan;
        if (workers_.leads()) unseen_ = observers_.save();
        begin_pass();
    }

    bool is_over() const override { return stage_ == stage::done; }

    bool advance() override {
        advance_pass();
        if (pass_.segment == segments()) judge();
        return true;
    }

    double fraction_done() const override {
        if (stage_ == stage::done) return 1;
        const double part = plan_.work_before(problem_, pass_.segment);
        return (fewest_passes() - passes_left() + part) / fewest_passes();
    }

    void conclude() override {
        if (is_over()) {
            if (workers_.leads()) show_last_rows();
            observers_.note_endings(pass_.members);
            return;
        }

        for (member& m : pass_.members)
            if (has_answer(m)) m.ending.reset();
        confirmed_ = 0;
    }

    std::string save() override {
        witness_.collect(workers_);
        if (!workers_.leads()) return {};
        snapshot_writer writer;
        with_fields(*this, [&](const auto&... fields) {
            writer.write_all(static_cast<int>(stage_), fields..., observers_.save());
        });
        if (compares_samples_) witness_.write(writer);
        if (compares_samples_) audit_.write(writer);
        return std::move(writer.text);
    }

    void restore(std::string_view saved) override {
        snapshot_reader reader(saved);
        int number = 0;
        reader.read(number);
        snapshot_reader::expect(number >= 1 &&
                                number <= static_cast<int>(moved_ ? stage::moving : stage::done));
        stage_ = static_cast<stage>(number);
        std::vector<std::string> observers;
        with_fields(*this, [&](auto&... fields) { reader.read_all(fields..., observers); });
        compares_samples_ = !reader.at_end();
        if (compares_samples_) witness_.read(reader);
        if (!reader.at_end()) audit_.read(reader);
        snapshot_reader::expect(reader.at_end() && is_plausible());
        if (workers_.leads()) observers_.restore(observers);
    }

    /// At the end, or where the run was cancelled. Its digits are the decimals in which the last two passes
    /// agree, and which the scalar can hold.
    digits_answer take_answer() {
        return {std::move(pass_.members),
                {.bits = highest_bits_,
                 .reason = audit_.summary() + plan_.summary(problem_, passes_, highest_bits_, 0)},
                confirmed_};
    }

private:
    enum class stage { searching = 1, replaying, done, moving };

    /// The check has a whole limb more, so that it rounds every constant afresh too.
    static constexpr int check_bits = limbs::digit_bits;

    std::uint64_t segments() const { return plan_.count(problem_); }
    int bits_at(std::uint64_t segment) const { return plan_.bits_at(problem_, segment); }
    const digits_problem& posed() const { return stage_ == stage::moving ? *moved_ : problem_; }

    int fewest_passes() const { return 2 + (moved_ ? 1 : 0) + (can_rewind_ ? 0 : 1); }
    /// With the present one, if all goes well.
    int passes_left() const {
        if (stage_ == stage::searching) return fewest_passes() - (passes_ > 1 ? 1 : 0);
        return stage_ == stage::moving && !can_rewind_ ? 2 : 1;
    }

    /// The first pass cannot be the last, so it need not be seen.
    bool is_shown() const {
        return stage_ == stage::replaying || (stage_ == stage::searching && can_rewind_ && passes_ > 1);
    }

    /// The first pass cannot be the last, and one that fails like it has no digits to confirm.
    bool is_audited() const {
        return stage_ == stage::searching && problem_.prove && compares_samples_ &&
               std::any_of(previous_.begin(), previous_.end(), has_answer);
    }

    void begin_pass() {
        if (is_audited()) audit_.begin_pass();
        cost_.announce(passes_left() * plan_.seconds(problem_, cost_, false));
        if (is_shown() && passes_ > 2 && can_rewind_ && workers_.leads()) observers_.restore(unseen_);
        pass_ = {};
        program_.reset();
        // The start has a few bits to spare, so that a line's members are as distinct as they are later on.
        const int bits = std::max(bits_at(0), problem_.line_bits + distinct_bits) + 16;
        for (std::size_t i = 0; i < problem_.count; ++i) pass_.members.push_back(start_of(posed(), i, bits));
        witness_.begin_pass();
    }

    void advance_pass() {
        const std::uint64_t n = pass_.segment;
        const timeline line{plan_.start_of(problem_, n), plan_.start_of(problem_, n + 1), bits_at(n)};
        prepare_witness(line.bits);
        const timeline run{line.from, line.until, std::max(line.bits, bits_to_tell_apart(problem_, pass_))};
        const std::vector<exact> times = problem_.run.samples.within(
            problem_.line(), pass_.samples_done, problem_.line().distance_to(line.until),
            is_shown() || compares_samples_ ? SIZE_MAX : 0);
        pass_.samples_done += times.size();
        ++pass_.segment;
        if (!program_) program_ = series_of(posed().system.recorded());
        const taylor_job job{program_, {}, {run, posed().events()}};
        const recorded_system& system = posed().system.recorded();
        const runner_factory audited =
            is_audited() ? audit_.runners(job, system, std::max(bits_at(0), run.bits), -plan_.estimate.growth)
                         : nullptr;
        workers_.use(audited ? audited : limb_runners(job, system));
        advance_members(pass_.members, run, times, workers_, witness_,
                        problem_.run.max_steps.value_or(UINT64_MAX));
        if (audited)
            audit_.end_segment(plan_.estimate.bits[precision_estimate::cells * n / segments()] - spare_bits,
                               workers_);
        highest_bits_ = std::max(highest_bits_, run.bits);
        witness_.end_segment(pass_.members, n, line);
        const auto goes_on = [](const member& m) { return m.ending == outcome::finished; };
        if (std::none_of(pass_.members.begin(), pass_.members.end(), goes_on)) pass_.segment = segments();
    }

    void prepare_witness(int bits) {
        witness_.begin_segment(posed(), pass_.samples_done, bits, bits_at(segments()), is_shown());
    }

    void show_last_rows() {
        if (!problem_.columns) return observers_.close(pass_.members);
        prepare_witness(highest_bits_);
        member last = pass_.members[0];
        last.state = witness_.last_row(last);
        observers_.close({last});
    }

    void judge() {

        witness_.collect(workers_);
        if (stage_ == stage::replaying) {
            stage_ = stage::done;
        } else if (stage_ == stage::moving) {
            confirmed_ = std::min(confirmed_, decimals_within(disagreement()));
            if (confirmed_ < problem_.digits) problem_.refuse_rounded();
            pass_.members = previous_;
            show_or_end();
        } else if (passes_ == 1 || !is_confirmed()) {
            repeat();
        } else if (moved_ && confirmed_ > 0) {
            previous_ = pass_.members;
            witness_.keep_prints(false);
            stage_ = stage::moving;
            begin_pass();
        } else {
            show_or_end();
        }
    }

    void show_or_end() {
        stage_ = can_rewind_ ? stage::done : stage::replaying;
        if (!can_rewind_) begin_pass();
    }

    void repeat() {
        plan_.extra_bits += check_bits;
        if (bits_at(0) > max_bits || audit_.is_stuck()) {
            confirmed_ = 0;
            for (member& m : pass_.members)
                if (has_answer(m)) m.ending = outcome::unconfirmed;
            stage_ = stage::done;
            return;
        }
        previous_ = std::move(pass_.members);
        witness_.keep_prints(true);
        ++passes_;
        begin_pass();
    }

    /// The size in bits of the largest difference from the pass before. The samples of a member that failed
    /// count if it did so at the same time in both.
    bit_size disagreement() const {
        bit_size largest = size_of_zero;
        for (std::size_t i = 0; i < previous_.size(); ++i) {
            const member &now = pass_.members[i], &before = previous_[i];
            largest = std::max(largest, answers_apart(now, before));
            const bool ends_alike =
                size_in_bits(now.time - before.time) < -binary_digits(problem_.digits) - 1;
            if (compares_samples_ && (has_answer(now) || ends_alike))
                largest = std::max(largest, witness_.apart(i));
        }
        return largest;
    }

    static int decimals_within(bit_size error) {
        return decimal_digits(static_cast<int>(std::clamp<bit_size>(-error - 1, 0, max_bits)));
    }

    /// If not, adds the bits that were missing.
    bool is_confirmed() {
        bit_size size = size_of_zero;
        bool any_finished = false;
        for (const member& m : pass_.members)
            if (has_answer(m)) {
                size = std::max(size, largest_size(answer_of(m)));
                any_finished = true;
            }
        // The difference is the earlier pass's error. What the scalar and the last steps round away comes on
        // top.
        const bit_size apart = disagreement();
        const bit_size held = std::max(std::max<bit_size>(size, 0) -
                                           std::min(problem_.line().bits, bits_at(segments()) - check_bits),
                                       witness_.column_error_size());
        const int agreed = decimals_within(std::max(apart, held));
        confirmed_ = any_finished ? agreed : 0;
        if (any_finished && agreed >= problem_.digits && audit_.missing_bits() > 0) {
            plan_.extra_bits += std::min<bit_size>(audit_.missing_bits(), max_bits);
            return false;
        }
        if (agreed >= problem_.digits) {
            const int added = witness_.doubts.bits_to_add(bits_at(0), max_bits - 2 * check_bits);
            plan_.extra_bits += added;
            return added == 0;
        }

        require_scalar_holds(problem_.digits, size, problem_.line().bits);
        if (apart > std::max(size - 8, -bit_size{binary_digits(problem_.digits)})) {
            // Nothing agrees, so all that is known is that errors grow faster than was thought.
            plan_.ramp_bits +=
                std::max<std::int64_t>(2 * check_bits, (plan_.estimate.growth + plan_.ramp_bits) / 2);
        } else {
            plan_.extra_bits += std::max<bit_size>(0, std::max(apart, held) + binary_digits(problem_.digits) +
                                                          8 - 2 * check_bits);
        }
        return false;
    }

    bool is_plausible() const {
        const auto fits = [&](const member& m) {
            return m.state.size() == problem_.system.size() &&
                   std::all_of(m.events.begin(), m.events.end(),
                               [&](const event_record& hit) { return hit.index < problem_.events().size(); });
        };

        return plan_.is_plausible() && segment_plan::is_bits(highest_bits_) &&
               segment_plan::is_bits(passes_) && pass_.degree == 0 &&
               pass_.members.size() == problem_.count &&
               previous_.size() == (passes_ > 1 ? problem_.count : 0) &&
               (passes_ > 1 || stage_ != stage::moving) &&
               std::all_of(pass_.members.begin(), pass_.members.end(), fits) &&
               std::all_of(previous_.begin(), previous_.end(), fits) &&
               (stage_ == stage::done || pass_.segment < segments());
    }

    digits_problem problem_;
    executor& workers_;
    observer_list& observers_;
    cost_notice& cost_;
    pass_witness witness_;
    pass_audit audit_;

    bool can_rewind_;
    std::optional<digits_problem> moved_;
    std::shared_ptr<const series_program> program_; ///< of this pass

    stage stage_ = stage::searching;
    segment_plan plan_;
    int passes_ = 1;
    int highest_bits_ = 64;
    int confirmed_ = 0;
    bool compares_samples_ = true; ///< a run that an earlier release began has no fingerprints
    std::uint64_t unused_ = 0;
    pass_progress pass_;
    std::vector<member> previous_;
    std::vector<std::string> unseen_; ///< the observers before any sample
};

} // namespace furiko::detail
