#pragma once

#include <furiko/detail/digits/answer.hpp>
#include <furiko/detail/digits/proving/extra_bits.hpp>
#include <furiko/detail/digits/proving/pass.hpp>

namespace furiko::detail {

/// Proves a run, with more bits each time, until its radius is small enough or an obstacle is final.
class proved_search final : public schedule {
    /// What a checkpoint holds.
    template <class Self, class Visit>
    static auto with_fields(Self& self, const Visit& visit) {
        return visit(self.plan_.estimate.bits, self.plan_.estimate.growth, self.plan_.estimate.steps,
                     self.plan_.extra_bits, self.plan_.ramp_bits, self.passes_, self.highest_bits_,
                     self.furthest_, self.pass_.segment, self.pass_.samples_done, self.pass_.degree,
                     self.pass_.interpolated, self.pass_.sample_error, self.pass_.sample_size,
                     self.pass_.members, self.unseen_);
    }

public:
    /// Observers that cannot be rewound see only a last pass, which repeats the one that was proved.
    proved_search(const digits_problem& problem, executor& everyone, executor& local,
                  observer_list& observers, bool can_rewind, cost_notice& cost)
        : problem_(problem), cost_(cost), workers_(everyone), observers_(observers),
          runner_(problem, everyone, local, observers), can_rewind_(can_rewind) {}

    void start(const precision_estimate& estimate) {
        plan_ = first_proof_plan(estimate, problem_);
        plan_.is_staggered = runner_.posed().has_surfaces();
        if (!proof::jacobian::components_read(*runner_.posed().program))
            obstacle_ = proof::obstacle::too_large;
        if (workers_.leads()) unseen_ = observers_.save();
        begin_pass();
    }

    bool is_over() const override { return stage_ == stage::done; }
    /// Set if it has given up. The observers are then as they were before any sample.
    proof::obstacle obstacle() const { return obstacle_; }
    /// Then this says where and why.
    std::string obstacle_text() const { return place_.empty() ? to_string(obstacle_) : place_; }
    /// And this has the bits that a check should start with.
    const segment_plan& plan() const { return plan_; }

    bool advance() override {
        const std::uint64_t n = pass_.segment;
        // Where the Jacobian needs far shorter steps than the solution, two passes cost much less.
        const std::uint64_t most_steps =
            std::min(5000 + 64 * plan_.estimate.steps, problem_.run.max_steps.value_or(UINT64_MAX));
        // After a failure, the next pass will cost little unless it gets further.
        if (passes_ == 1 || missing_before_ < size_of_infinity ||
            problem_.line().distance_to(plan_.start_of(problem_, n)) > exact(furthest_))
            cost_.announce((is_shown() ? 1 : 2) * plan_.seconds(problem_, cost_, true));
        const timeline line{plan_.start_of(problem_, n), plan_.start_of(problem_, n + 1), bits_at(n)};
        const column_doubts doubts = runner_.doubts;
        proved_progress before = problem_.is_single ? pass_ : proved_progress();
        try {
            highest_bits_ =
                std::max(highest_bits_, runner_.advance(pass_, line, bits_at(n + 1), is_shown(), most_steps));
        } catch (const segment_given_up&) {
            pass_ = std::move(before);
            runner_.doubts = doubts;
            return false;
        }
        const auto failed = std::find_if_not(pass_.members.begin(), pass_.members.end(), has_answer);
        if (std::all_of(pass_.members.begin(), pass_.members.end(), has_stopped)) pass_.segment = segments();
        if (failed != pass_.members.end())
            answer_failure(*failed);
        else if (pass_.segment == segments())
            judge();
        return true;
    }

    double fraction_done() const override {
        if (is_over()) return 1;
        const double part = plan_.work_before(problem_, pass_.segment);
        return can_rewind_ ? part : (part + (stage_ == stage::replaying ? 1 : 0)) / 2;
    }

    void conclude() override {
        runner_.redistribute(pass_, 0, highest_bits_);
        if (is_over()) observers_.note_endings(pass_.members);
        if (is_over() && problem_.is_single && has_stopped(pass_.members[0])) show_stop(pass_.members[0]);
        for (member& m : pass_.members) {
            std::erase_if(m.events,
                          [&](const event_record& hit) { return !problem_.events()[hit.index].record; });
            if (is_over()) radii_.push_back(final_radius(m));
            if (!is_over()) m.ending.reset();
            m.state.resize(problem_.system.size());
        }
    }

    std::string save() override {
        if (!workers_.leads()) return {};
        return with_fields(*this, [&](const auto&... fields) {
            return encode(static_cast<int>(stage_), fields..., observers_.save(), problem_.inexact_text(),
                          missing_before_, runner_.doubts.count, runner_.doubts.before,
                          plan_.is_staggered ? 1 : 0);
        });
    }

    void restore(std::string_view saved) override {
        int number = 0;
        std::vector<std::string> observers;
        std::string covered;
        snapshot_reader reader(saved);
        with_fields(*this, [&](auto&... fields) { reader.read_all(number, fields..., observers); });
        // Earlier releases end here.
        if (!reader.at_end())
            reader.read_all(covered, missing_before_, runner_.doubts.count, runner_.doubts.before);
        int staggered = 0;
        if (!reader.at_end()) reader.read(staggered);
        plan_.is_staggered = staggered != 0;
        snapshot_reader::expect(reader.at_end());
        snapshot_reader::expect(number >= 0 && number <= static_cast<int>(stage::done));
        stage_ = static_cast<stage>(number);
        snapshot_reader::expect(plan_.is_plausible() && segment_plan::is_bits(highest_bits_) &&
                                segment_plan::is_bits(passes_) && runner_.is_plausible(pass_) &&
                                bits_at(0) <= proved_pass::highest_bits &&
                                (is_over() || pass_.segment < segments()));
        if (workers_.leads()) observers_.restore(observers);
        runner_.prepare(bits_at(0));
        if (covered == problem_.inexact_text()) return;
        // That pass took rounded numbers for exact ones, so only its plan is of use.
        stage_ = stage::proving;
        repeat();
    }

    /// At the end, or where the run was cancelled.
    digits_answer take_answer() {
        digits_answer answer{std::move(pass_.members),
                             {.bits = highest_bits_,
                              .reason = plan_.summary(problem_, passes_, highest_bits_, pass_.interpolated)}};
        if (!is_over()) return answer;
        answer.is_proved = true;
        answer.how.reason = "proved; " + answer.how.reason;
        for (const proof::bound& each : radii_) answer.radii.push_back(static_cast<any_bits>(each));
        answer.sample_radius = static_cast<any_bits>(
            with_rounding(proof::bound(pass_.sample_error), proof::bound(pass_.sample_size)));
        const bool has_events =
            std::any_of(answer.members.begin(), answer.members.end(),
                        [](const member& m) { return has_stopped(m) || !m.events.empty(); });
        const bit_size size = size_in_bits(
            std::max(static_cast<any_bits>(proof::largest(radii_)), has_events ? answer.sample_radius : 0));
        answer.digits = std::max(
            problem_.digits, static_cast<int>(std::clamp<bit_size>(-size, 0, max_bits) * 30'102 / 100'000));
        return answer;
    }

private:
    enum class stage { proving, replaying, done };

    std::uint64_t segments() const { return plan_.count(problem_); }
    int bits_at(std::uint64_t segment) const { return plan_.bits_at(problem_, segment); }
    bool is_shown() const { return can_rewind_ || stage_ == stage::replaying; }

    static bool has_stopped(const member& m) { return m.ending == outcome::stopped; }

    void show_stop(member last) {
        std::vector<any_bits> radii;
        const proof::balls row = runner_.last_row(last, highest_bits_);
        last.state.clear();
        for (const auto& [middle, radius] : row) {
            last.state.push_back(middle);
            radii.push_back(static_cast<any_bits>(radius));
        }
        observers_.put_radii(std::move(radii));
        observers_.close({last});
    }

    proof::bound with_rounding(const proof::bound& error, const proof::bound& size) const {
        return proof::up(error + size * proof::power_of_two(1 - problem_.line().bits));
    }

    proof::bound final_radius(const member& m) const {
        const proved_point point = runner_.point_of(m);
        proof::bound size = 0;
        for (const any_bits& value : point.centre) size = proof::larger(size, abs(proof::bound(value)));
        return with_rounding(proof::largest(point.errors.radii()), size);
    }

    void begin_pass() {
        if (bits_at(0) > proved_pass::highest_bits) {
            obstacle_ = proof::obstacle::too_many_bits;
            plan_.extra_bits = 0;
        }
        if (obstacle_ != proof::obstacle::none) return;
        runner_.doubts.count = 0;
        pass_ = runner_.begin(bits_at(0));
    }

    void repeat() {
        if (can_rewind_ && workers_.leads()) observers_.restore(unseen_);
        ++passes_;
        begin_pass();
    }

    /// How many bits a radius lacks to be a quarter of 10^-digits. The rounding to the caller's scalar may
    /// take half.
    bit_size missing_bits(const proof::bound& radius) const {
        return size_in_bits(static_cast<any_bits>(radius)) + binary_digits(problem_.digits) + 2;
    }

    /// More bits may tell a sign, or keep the set thin, so they are doubled for as long as that takes the
    /// proof further. One passage may need several doublings, but an exact touch would take them for ever. So
    /// without progress they have to be cheap. Where the estimate has met a singularity, a check is quicker
    /// to tell whether it is one.
    void answer_failure(const member& failed) {
        const proved_point point = runner_.point_of(failed);
        const exact reached = problem_.line().distance_to(exact(failed.time));
        const bool is_further = reached > exact(furthest_) + problem_.line().span() / 1024;
        furthest_ = precise_time(std::max(reached, exact(furthest_)), 16);
        if (!is_further && point.obstacle == proof::obstacle::too_wide && outgrows_rounding(plan_, problem_))
            problem_.refuse_rounded();
        if (!is_final(point.obstacle) && plan_.estimate.reaches_end &&
            (is_further || can_afford_doubling(plan_, bits_at(0), failed.steps)) &&
            !has_outgrown_box(point)) {
            add_bits(plan_, problem_,
                     std::min(bits_at(0), std::max(proved_pass::highest_bits - bits_at(0), 1)));
            return repeat();
        }
        plan_.extra_bits = std::max<std::int64_t>(plan_.extra_bits, 0);
        // A check keeps the bits that have shown a switch, and gets those that the radius so far lacks.
        obstacle_ = point.obstacle;
        place_ = "at t = " + to_string(failed.time, 12) + ' ' +
                 point.obstacle_text(runner_.posed(), problem_.written.names);
        const bit_size missing =
            std::min<bit_size>(missing_bits(proof::largest(point.errors.radii()) + point.sample_error), 1024);
        if (is_final(obstacle_))
            plan_.extra_bits += std::max<bit_size>(missing, 0);
        else if (obstacle_ == proof::obstacle::unknown_sign || obstacle_ == proof::obstacle::no_series)
            plan_.extra_bits = std::clamp<bit_size>(plan_.extra_bits + missing, 0, plan_.extra_bits);
        else
            plan_.extra_bits = 0; // a set that has grown wide says nothing of the bits
        repeat();
    }

    /// In chaos a box grows several times as fast as the errors do. Past this, a proof would cost hundreds of
    /// checks.
    bool has_outgrown_box(const proved_point& point) const {
        return point.errors.is_box() && bits_at(0) > 256 + 4 * plan_.estimate.bits[0];
    }

    /// The radius is proportional to the errors of the steps, so it tells how many bits were missing.
    void judge() {
        runner_.redistribute(pass_, 0, highest_bits_);
        bit_size size = size_of_zero;
        for (const member& m : pass_.members) {
            for (const event_record& hit : m.events)
                size = std::max({size, size_in_bits(hit.time), largest_size(hit.state)});
            if (!has_stopped(m) || !problem_.columns) continue;
            for (const proof::ball& value : runner_.last_row(m, highest_bits_))
                if (!isnan(value.middle))
                    proved_pass::note_samples(pass_, value.radius, proof::size_of(value.middle));
        }
        proof::bound error(pass_.sample_error);
        for (const member& m : pass_.members) {
            const proved_point point = runner_.point_of(m);
            error = proof::larger(error, proof::largest(point.errors.radii()));
            size = std::max(size, largest_size(point.centre));
        }
        const bit_size missing = missing_bits(error);
        if (missing > 0 && missing + 1 >= missing_before_ && !problem_.rounded.is_empty()) {
            // More bits have not helped. The bound may be too cautious, which a check can tell.
            obstacle_ = proof::obstacle::rounded_numbers;
            plan_.extra_bits = 0;
            return repeat();
        }
        if (missing > 0) {
            missing_before_ = missing;
            add_bits(plan_, problem_, std::min<bit_size>(missing + 8, bits_at(0)));
            return repeat();
        }
        if (const int added = stage_ == stage::proving
                                  ? runner_.doubts.bits_to_add(bits_at(0), proved_pass::highest_bits)
                                  : 0;
            added > 0) {
            plan_.extra_bits += added;
            missing_before_ = size_of_infinity;
            return repeat();
        }
        require_scalar_holds(problem_.digits, size, problem_.line().bits);
        stage_ = is_shown() ? stage::done : stage::replaying;
        if (!is_over()) begin_pass();
    }

    const digits_problem& problem_;
    cost_notice& cost_;
    executor& workers_;
    observer_list& observers_;
    proved_pass runner_;
    bool can_rewind_;

    stage stage_ = stage::proving;
    proof::obstacle obstacle_ = proof::obstacle::none;
    std::string place_;
    segment_plan plan_;
    int passes_ = 1, highest_bits_ = 64;
    bit_size missing_before_ = size_of_infinity; ///< the bits that the pass before this one lacked
    any_bits furthest_;                          ///< the distance that a failed pass has reached
    proved_progress pass_;
    std::vector<std::string> unseen_; ///< the observers before any sample
    proof::bounds radii_;
};

} // namespace furiko::detail
