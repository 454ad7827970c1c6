#pragma once

#include <bit>
#include <furiko/detail/diagnosis/underflow_watch.hpp>
#include <furiko/detail/events/crossings.hpp>
#include <furiko/detail/events/event_changes.hpp>
#include <furiko/detail/events/sides.hpp>
#include <furiko/detail/events/tangent_jumps.hpp>
#include <furiko/detail/events/walls.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/progress_watch.hpp>
#include <furiko/detail/loop/sampler.hpp>
#include <furiko/detail/loop/stays_finite.hpp>
#include <memory>
#include <vector>

namespace furiko::detail {

/// Advances one member after another by the steps of an adaptive method. It takes the samples, and carries
/// out the events and the switches.
template <adaptive_stepper Stepper>
class adaptive_runner final : public runner {
public:
    /// The stepper is made from the arguments, which `job` keeps alive, and the elapsed time.
    template <class... Arguments>
    explicit adaptive_runner(std::shared_ptr<const adaptive_job> job, const Arguments&... arguments)
        : job_(std::move(job)), time_(job_->line.from, job_->line.until, job_->line.bits),
          stepper_(arguments..., time_), changes_(*job_), found_(stepper_, *job_, time_, changes_),
          surfaces_(stepper_, *job_, time_), walls_(stepper_, *job_, time_, changes_, surfaces_),
          progress_(time_, stepper_.watched_count()), underflow_(stepper_, *job_, time_) {
        if (job_->tangents) jumps_.emplace(*job_->tangents, time_);
    }

    std::size_t width() const override { return 1; }
    std::size_t watched_count() const override { return stepper_.watched_count(); }
    void report(const std::vector<member>& members, execution& how) const override {
        warn_of_doubts(members, how);
    }

    void advance(std::span<member> batch, std::size_t index, const segment& part,
                 sample_sink& sink) override {
        if (batch[0].ending) return;
        const bits_scope scope(job_->working_bits());
        take_up(batch[0], index, part, sink);
        if (!stays_finite<T>([&] { take_steps(); })) batch[0].ending = outcome::not_finite;
        put_down();
    }

    // The parts of `advance`, so that several runners can take their steps side by side.

    void take_up(member& m, std::size_t index, const segment& part, sample_sink& sink) {
        at_.state.clear();
        for (const auto* values : {&m.state, &m.inputs}) // the inputs are components that stay constant
            for (const any_bits& x : *values) at_.state.push_back(job_->taken<T>(x));
        if constexpr (requires { stepper_.take_parameters(m.parameters); })
            if (!is_planned(m)) stepper_.take_parameters(m.parameters);
        size_ = m.state.size();
        at_.elapsed = m.steps == 0 ? distance() : time_.to(m.time);
        at_.sides = restored_sides(m.sides, stepper_.watched_count());
        guess_ = narrow<T>(m.next_step);
        underflow_.take_up(m);
        member_ = &m;
        index_ = index;
        sink_ = &sink;
        last_step_ = part.max_steps;
        takes_one_step_ = part.one_step;
        lingers_ = part.lingers;
        has_paused_ = false;
        samples_.emplace(time_, part, sink, m, index);
    }

    /// Takes the samples that are due, and tells whether the member goes on in this segment.
    bool needs_step() {
        member& m = *member_;
        if (at_.sides.size() != stepper_.watched_count()) surfaces_.read_first_sides(at_);
        samples_->take_until(at_.elapsed, at_.state);
        if (!m.ending && at_.elapsed == time_.span() && samples_->is_last_segment())
            m.ending = outcome::finished;
        if (m.ending || has_paused_ || at_.elapsed >= samples_->reach()) return false;
        if (m.steps >= last_step_) m.ending = outcome::step_limit;
        return !m.ending;
    }

    /// For a stepper that has to know its next step beforehand.
    void prepare_step() {
        planned_for_ = nullptr;
        stepper_.prepare(at_, guess_);
    }

    void step() {
        member& m = *member_;
        if (!is_planned(m) && !plan(m)) return;
        samples_->take_before(step_end_, [&](const distance& then) {
            return sample_at(time_.between(at_.elapsed, then) / stepper_.length());
        });
        const bool waits = samples_->must_wait(step_end_);
        has_paused_ = waits || takes_one_step_;
        if (waits) return;
        const bool advances = step_end_ != at_.elapsed;
        commit(m);
        if (sink_->adjusts_steps && !sink_->after_step(index_, time_.rounded(at_.elapsed), at_.state))
            m.ending = outcome::not_finite;
        if (sink_->wants_every_step && advances) sink_->take<T>(index_, 0, present_time(), own(at_.state));
        if (m.steps % 32 == 0 && lingers_ != nullptr) look_for_lingering(m);
    }

    void put_down() {
        member_->state = widen_state(own(at_.state));
        member_->time = time_.time_at(at_.elapsed);
        member_->sides = stored_sides(at_.sides);
        member_->next_step = widen(guess_);
        underflow_.put_down(*member_);
    }

private:
    using T = typename Stepper::number;
    using distance = typename elapsed_time<T>::distance;
    using crossing = typename step_crossings<Stepper>::crossing;
    using origin = typename sign_change<T>::origin;

    void take_steps() {
        while (needs_step()) step();
    }
    /// A step of a small model in a hardware float may take less time than the calls around it would.
    [[gnu::flatten]] void take_steps() requires(requires { Stepper::has_cheap_steps; } && hardware_float<T>) {
        while (needs_step()) step();
    }

    std::span<const T> own(const std::vector<T>& x) const { return std::span(x).first(size_); }
    std::size_t events() const { return job_->events.size(); }

    [[gnu::noinline]] T present_time() const {
        if constexpr (std::same_as<T, double>)
            if (at_.elapsed != time_.span()) return time_.rounded_time_at(at_.elapsed);
        return narrow<T>(time_.time_at(at_.elapsed));
    }

    bool is_planned(const member& m) const { return planned_for_ == &m && planned_steps_ == m.steps; }

    /// Finds the next step, and where an event or a switch cuts it short. If there is none, the member ends.
    bool plan(member& m) {
        planned_for_ = nullptr;
        polynomials_.clear();
        if (const std::optional<outcome> failure = stepper_.propose(at_, guess_)) {
            if ((m.ending = try_settled_switches(*failure))) return false;
        } else if (at_.sides.empty() && !stepper_.has_guards()) {
            found_.clear();
            next_guess_ = stepper_.next_guess();
        } else if (const std::optional<outcome> blocked = find_crossings()) {
            if ((m.ending = try_settled_switches(*blocked))) return false;
        }
        step_end_ = found_.cut ? distance_at(*found_.cut) : whole_step_end();
        if (underflow_.is_active() && !follow_underflow(m)) return false;
        planned_for_ = &m;
        planned_steps_ = m.steps;
        return true;
    }

    [[gnu::noinline]] bool follow_underflow(member& m) {
        const bool may_wait = !found_.cut && !stepper_.reaches_end();
        if (!underflow_.plan(
                at_, found_.cut.value_or(1), may_wait, [&]() -> auto& { return polynomials(); }))
            m.ending = outcome::underflow;
        return !m.ending;
    }

    /// A switch may have crossed within its rounding, into a branch that has no steps.
    [[gnu::noinline]] std::optional<outcome> try_settled_switches(outcome failure) {
        if (stepper_.watched_count() == events()) return failure;
        const step_start<T> before = at_;
        surfaces_.settle_switches(at_, {});
        if (jumps_) jumps_->carry(before, {}, at_);
        if (at_.sides == before.sides) return failure;
        member_->stuck_on.reset();
        const std::optional<outcome> again = stepper_.propose(at_, guess_);
        return again ? again : find_crossings();
    }

    [[gnu::noinline]] std::optional<outcome> find_crossings() {
        std::optional<outcome> failure = look_at_step();
        if (!failure && walls_.give_sides(at_, found_, size_)) {
            failure = stepper_.propose(at_, guess_);
            if (!failure) failure = look_at_step();
        }
        if (failure) return failure;
        if (found_.leaves_domain) return outcome::not_finite;
        // The function that the event turned back has been pressed through its surface.
        for (const crossing& each : found_.crossings)
            if (found_.changes_state(each) && each.from == origin::resting) return stuck_on(each.index);
        return {};
    }

    /// At the one that is proposed, or at a shorter one if that shows the crossings more sharply.
    std::optional<outcome> look_at_step() {
        next_guess_ = stepper_.next_guess(); // a closer look holds no later step back
        found_.begin(at_, member_->steps);
        while (true) {
            found_.find(at_.sides);
            const std::optional<T> shorter =
                found_.better_fraction(time_.rounded(at_.elapsed) / stepper_.length(),
                                       time_.resolution(at_.elapsed) / stepper_.length());
            if (!shorter || !in_range(T(1 / (*shorter * stepper_.length())))) return {};
            if (const auto failure = stepper_.propose(at_, T(*shorter * stepper_.length()))) return failure;
        }
    }

    outcome stuck_on(std::optional<std::size_t> watched) {
        member_->stuck_on = watched;
        return outcome::singular;
    }

    distance whole_step_end() const {
        if constexpr (requires { stepper_.end(); })
            return stepper_.end();
        else
            return distance_at(1);
    }
    distance distance_at(const T& fraction) const {
        if (fraction == 1 && stepper_.reaches_end()) return time_.span();
        return time_.after(at_.elapsed, fraction * stepper_.length());
    }

    const std::vector<std::vector<T>>& polynomials() {
        for (std::size_t i = polynomials_.size(); i < at_.state.size(); ++i)
            polynomials_.push_back(stepper_.polynomial(i));
        return polynomials_;
    }
    [[gnu::noinline]] std::vector<T> state_at(const T& fraction) {
        return values_at(polynomials(), fraction);
    }
    std::vector<T> sample_at(const T& fraction) {
        if constexpr (requires { stepper_.early_state(at_, fraction); })
            if (auto early = stepper_.early_state(at_, fraction)) return std::move(*early);
        return state_at(fraction);
    }
    [[gnu::noinline]] std::vector<T> state_at_root(const T& fraction) {
        std::vector<T> x;
        for (const std::vector<T>& terms : polynomials()) x.push_back(horner_or_zero(terms, fraction));
        return x;
    }

    /// Keeps what the result needs of the step.
    [[gnu::noinline]] void record(member& m) {
        const int direction = time_.direction();
        m.crossings += found_.crossings.size();
        if (job_->keeps_solution) {
            m.pieces.push_back(
                {time_.time_at(at_.elapsed), widen(times_sign(stepper_.length(), direction)), {}});
            for (const std::vector<T>& terms : std::span(polynomials()).first(size_))
                m.pieces.back().polynomials.push_back(widen_state(terms));
        }
        for (const crossing& each : found_.crossings)
            if (found_.fires(each) && job_->events[each.index].record)
                m.events.push_back({each.index, each.sign * direction,
                                    time_.time_at(distance_at(each.fraction)),
                                    widen_state(own(state_at_root(each.fraction)))});
    }

    [[gnu::noinline]] void note_doubts(member& m, const T& advance) const {
        const auto note = [&](const std::optional<T>& after, any_bits& first) {
            if (after && *after <= advance && isnan(first))
                first = time_.time_at(time_.after(at_.elapsed, *after));
        };
        note(found_.doubtful_event, m.doubtful_event);
        note(found_.doubtful_switch, m.doubtful_switch);
    }

    void commit(member& m) {
        if (job_->keeps_solution || !found_.crossings.empty()) record(m);
        if constexpr (std::same_as<T, any_bits>)
            if (const T end = found_.cut.value_or(1); job_->see_step && step_end_ > at_.elapsed)
                job_->see_step({at_.elapsed, step_end_, at_.state, state_at(end / 2),
                                found_.cut ? state_at_root(end) : stepper_.finish()});
        ++m.steps;
        const T advance = found_.cut.value_or(1) * stepper_.length();
        const bool is_stuck =
            found_.cut ? progress_.is_stuck_at_cut(m.stalls, at_.elapsed, advance, chatters(advance))
                       : progress_.is_stuck(m.stalls, at_.elapsed, advance, guess_, next_guess_);
        if (!at_.sides.empty()) note_doubts(m, advance);
        guess_ = next_guess_;
        at_.elapsed = step_end_;
        const std::vector<T>& finish = underflow_.is_active() ? underflow_.commit() : stepper_.finish();
        if (found_.cut) {
            move_state(state_at_root(*found_.cut));
            act(m, advance);
        } else {
            move_state(finish);
            if (!at_.sides.empty()) at_.sides = found_.sides;
        }
        if (!m.ending && !m.has_left_detour && is_stuck && at_.elapsed != time_.span())
            m.ending = stuck_on(found_.cause_of_cut());
    }

    /// A few numbers are copied faster than a call to copy them takes.
    void move_state(const std::vector<T>& to) {
        for (std::size_t i = 0; i < to.size(); ++i) {
            underflow_.note(i, at_.state[i], to[i]);
            at_.state[i] = to[i];
        }
    }

    /// Whether a function crosses back without having left its surface. Faint bounces go on while they
    /// shrink.
    bool chatters(const T& advance) const {
        return std::any_of(found_.crossings.begin(), found_.crossings.end(), [&](const crossing& each) {
            return each.from == origin::resting ||
                   (each.from == origin::faint_bounce && bounce_room * advance >= guess_);
        });
    }

    /// Carries out what happens at the cut.
    [[gnu::noinline]] void act(member& m, const T& advance) {
        std::vector<crossing> ties = found_.crossings;
        std::erase_if(ties, [&](const crossing& each) { return each.fraction != *found_.cut; });
        const step_start<T> arrival = at_;
        const std::vector<watched_value<T>> before = stepper_.read(at_);
        std::vector<T> x = at_.state;
        std::vector<fired_event> fired;
        bool changes = false;
        for (const crossing& each : ties) {
            if (!found_.fires(each)) continue;
            const recorded_event& event = job_->events[each.index];
            if (event.stop) m.ending = outcome::stopped;
            if (event.ends_detour) end_detour(m);
            if (event.changes_state()) change(x, arrival.state, each.index);
            if (event.stop || event.changes_state())
                fired.push_back({each.index, surface_of(each), event.stop && job_->tangents_follow_stop});
            changes = changes || event.changes_state();
        }
        if (changes) follow_jumps(m, x, fired);
        if (!all_in_range(x)) {
            m.ending = outcome::not_finite;
            return;
        }
        std::vector<int> sides = found_.sides;
        if (changes) {
            at_.state = std::move(x);
            surfaces_.read_after_change(sides, {arrival, before, stepper_.length()}, at_, ties);
            // Bounces that crowd together need steps that shrink with them, to be resolved.
            if (advance > 0) guess_ = std::min(guess_, T(bounce_room * advance));
        }
        at_.sides = std::move(sides);
        if (at_.sides.size() > events()) surfaces_.settle_switches(at_, before);
        if (jumps_ && (is_entangled(fired) || !jumps_->carry(arrival, fired, at_))) {
            at_ = arrival;
            m.ending = outcome::not_finite;
        }
    }

    /// Fires the events that a change has carried across their surfaces, each at most once.
    void follow_jumps(member& m, std::vector<T>& x, std::vector<fired_event>& fired) {
        std::vector<bool> has_fired(events());
        for (const fired_event& each : fired) has_fired[each.index] = true;
        for (std::size_t count = 0; count != fired.size();) {
            count = fired.size();
            const std::vector<T> before = x;
            for (const auto& [index, direction] :
                 changes_.jumped(at_.state, found_.sides, x, present_time())) {
                if (has_fired[index]) continue;
                has_fired[index] = true;
                const recorded_event& event = job_->events[index];
                if (event.record)
                    m.events.push_back({index, direction, time_.time_at(at_.elapsed), widen_state(own(x))});
                if (event.stop) m.ending = outcome::stopped;
                if (event.ends_detour) end_detour(m);
                if (event.changes_state()) change(x, before, index);
                fired.push_back({index, fired[0].surface, false});
            }
        }
    }

    void change(std::vector<T>& x, const std::vector<T>& before, std::size_t index) {
        const any_bits now = time_.time_at(at_.elapsed);
        // A `.change` may do anything, so it is not called just to see how it treats an error.
        if (underflow_.is_active() && job_->events[index].reset)
            underflow_.carry(x, [&](const std::vector<T>& from) {
                std::vector<T> to = from;
                changes_.apply(index, to, from, size_, now);
                return to;
            });
        changes_.apply(index, x, before, size_, now);
    }

    /// Tangents pass through one reset after another.
    bool is_entangled(const std::vector<fired_event>& fired) const {
        for (std::size_t k = 1; k < fired.size(); ++k)
            for (std::size_t j = 0; j < k && !job_->events[fired[k].index].stale.empty(); ++j)
                if (job_->events[fired[k].index].overlooks(job_->events[fired[j].index])) return true;
        return false;
    }

    /// Steps may creep along beside a 0/0 or a root, without ever failing. The looks grow rarer, so that they
    /// cost nothing, and creeping adds at most a sixteenth to the steps.
    [[gnu::noinline]] void look_for_lingering(member& m) {
        if (m.ending || m.has_left_detour ||
            m.steps % std::max<std::uint64_t>(std::bit_floor(m.steps) / 16, 1) != 0)
            return;
        if ((*lingers_)(widen_state(at_.state), time_.time_at(at_.elapsed)))
            m.may_linger = has_paused_ = true;
    }

    void end_detour(member& m) { m.has_left_detour = has_paused_ = true; }

    /// The watched function whose root sets the time of an event. That is a switch if it has just flipped,
    /// and has made the event's function jump across zero.
    std::size_t surface_of(const crossing& each) const {
        if (each.fraction == 0 && stepper_.traits(each.index).reads_switch)
            for (std::size_t i = events(); i < at_.sides.size(); ++i)
                if (is_resting(at_.sides[i])) return i;
        return each.index;
    }

    /// The step after a bounce is at most this many times as long as the one before it.
    static constexpr int bounce_room = 16;

    std::shared_ptr<const adaptive_job> job_;
    elapsed_time<T> time_;
    Stepper stepper_;
    event_changes<T> changes_;
    step_crossings<Stepper> found_;
    surface_sides<Stepper> surfaces_;
    walls<Stepper> walls_;
    progress_watch<T> progress_;
    underflow_watch<Stepper> underflow_;
    std::optional<tangent_jumps<T>> jumps_;

    // The member that is taken up.
    member* member_ = nullptr;
    std::size_t index_ = 0;
    sample_sink* sink_ = nullptr;
    std::optional<sampler<T>> samples_;
    decltype(segment::lingers) lingers_ = nullptr;
    std::uint64_t last_step_ = 0;
    bool takes_one_step_ = false, has_paused_ = false;
    std::size_t size_ = 0; ///< of the member's state, which its inputs follow in a step's
    step_start<T> at_{};
    T guess_ = 0;

    // The step that is planned.
    const member* planned_for_ = nullptr;
    std::uint64_t planned_steps_ = 0;
    std::vector<std::vector<T>> polynomials_;
    distance step_end_{};
    T next_guess_ = 0;
};

} // namespace furiko::detail
