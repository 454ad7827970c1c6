#pragma once

#include <functional>
#include <furiko/detail/engine/series_compiler.hpp>
#include <furiko/methods/taylor/crossings.hpp>
#include <furiko/run/member.hpp>
#include <furiko/run/timeline.hpp>
#include <memory>
#include <vector>

namespace furiko::detail {

/// What to do when an event's function changes sign.
struct event_action {
    int direction; ///< 1, -1, or 0 for both
    bool record, stop;
    std::function<void(std::vector<any_bits>&, const any_bits&)> change;
};

/// What the threads of one Taylor run share.
struct taylor_job {
    std::shared_ptr<const series_program> program;
    taylor_settings settings;
    timeline line;
    std::vector<event_action> actions{};
    bool keeps_solution = false;
    /// The precision in which the caller sees states, and may start again from one.
    int caller_bits = max_bits;
};

/// Advances one member after another by Taylor steps, in `plain_series` or `limb_series`.
template <class Series>
class taylor_runner final : public runner {
public:
    explicit taylor_runner(std::shared_ptr<const taylor_job> job)
        : job_(std::move(job)), program_(*job_->program), end_(rounded(job_->line.until)),
          step_(program_, job_->settings, rounded(job_->line.span())),
          noise_bits_(std::min(job_->caller_bits, job_->settings.tolerance_bits) - 4) {}

    std::size_t width() const override { return 1; }

    void advance(std::span<member> batch, std::size_t index, const leg& stretch, sample_sink& sink) override {
        member& m = batch[0];
        if (m.ending) return;
        const int caller_bits = working_bits();
        const bits_scope scope(on_engine ? arithmetic_bits() : caller_bits);
        point_ = cast_state<std::vector<T>>(m.state);
        if constexpr (on_engine)
            point_ = m.state; // a step's sum is not rounded, so a pause must not round it
        point_.push_back(narrow<T>(m.time));
        point_.resize(point_.size() + program_.switches());
        guess_ = m.next_step == 0 ? T(taylor_step<Series>::blind_guess) : narrow<T>(m.next_step);
        if (!stays_finite<T>([&] { run(m, index, stretch, sink); })) m.ending = outcome::not_finite;
        m.state = widen_state(state());
        m.time = widen(time());
        m.next_step = widen(guess_);
    }

private:
    using T = typename Series::number;
    static constexpr bool on_engine = Series::on_engine;

    int arithmetic_bits() const { return with_guard_bits(job_->settings.bits); }
    T rounded(const exact& x) const {
        const bits_scope scope(on_engine ? arithmetic_bits() : working_bits());
        return x.as<T>();
    }
    std::span<const T> state() const { return {point_.data(), program_.size}; }
    T& time() { return point_[program_.size]; }
    bool before(const T& a, const T& b) const { return is_before(a, b, direction_); }

    void run(member& m, std::size_t index, const leg& stretch, sample_sink& sink) {
        if (m.sides.size() != program_.watched.size()) {
            m.sides.assign(program_.watched.size(), 0);
            read_sides(m, std::vector(program_.watched.size(), size_of_zero));
        }
        const T reach = rounded(stretch.reach);
        std::size_t done = 0;
        T next_time = stretch.samples.empty() ? T(0) : rounded(stretch.samples[0]);
        const auto sample_while = [&](const auto& is_due, const auto& state_then) {
            while (done < stretch.samples.size() && is_due()) {
                m.last_sample_time = widen(next_time);
                sink.take<T>(index, stretch.first_slot + done, next_time, state_then());
                if (++done < stretch.samples.size()) next_time = rounded(stretch.samples[done]);
            }
        };
        while (true) {
            sample_while([&] { return !before(time(), next_time); }, [&] { return state(); });
            if (!m.ending && time() == end_ && !stretch.next_sample) m.ending = outcome::finished;
            if (m.ending || !before(time(), reach)) return;
            if (!is_planned(m) && (m.ending = plan(m))) return;
            sample_while([&] { return before(next_time, cut_time_); },
                         [&] { return state_at((next_time - time()) / step_.h); });
            // The next leg needs this step for its samples, and so commits it.
            if (stretch.next_sample && before(rounded(*stretch.next_sample), cut_time_)) return;
            commit(m);
            if (stretch.one_step) return;
            if (sink.wants_every_step && m.stalls == 0) sink.take<T>(index, 0, time(), state());
        }
    }

    void set_flags(const member& m) {
        for (std::size_t i = 0; i < program_.switches(); ++i)
            point_[program_.size + 1 + i] = m.sides[program_.events + i] > 0 ? 1 : 0;
    }

    /// Takes the watched functions' signs from their values, where those exceed the noise. Each pass settles
    /// one more level of switches that depend on others.
    void read_sides(member& m, const std::vector<bit_size>& noise) {
        for (std::vector<int> earlier; earlier != m.sides;) {
            earlier = m.sides;
            set_flags(m);
            step_.evaluate(point_);
            const std::vector<bit_size> scales = step_.scales();
            for (std::size_t i = 0; i < program_.watched.size(); ++i) {
                const T value = step_.series().value(program_.watched[i]);
                const bit_size size = size_in_bits(value);
                const bool clear = size != size_of_infinity &&
                                   size > std::max(noise[i], scales[program_.watched[i]]) - noise_bits_;
                if (value != 0 && clear) m.sides[i] = sign_of(value);
                if (i >= program_.events && m.sides[i] == 0) m.sides[i] = -1;
            }
        }
    }

    bool fires(const sign_change<T>& change) const {
        if (!change.crosses || change.index >= program_.events) return false;
        const int wanted = job_->actions[change.index].direction;
        return wanted == 0 || wanted == change.side * direction_;
    }
    bool ends_step(const sign_change<T>& change) const {
        if (change.index >= program_.events) return true;
        return fires(change) && (job_->actions[change.index].stop || job_->actions[change.index].change);
    }

    bool is_planned(const member& m) const { return planned_for_ == &m && planned_steps_ == m.steps; }

    /// Finds the next step, and where an event or a switch cuts it short.
    std::optional<outcome> plan(const member& m) {
        planned_for_ = nullptr;
        polynomials_.clear();
        set_flags(m);
        if (const auto failure = step_.take(point_, end_, guess_)) return failure;
        cut_time_ = step_.finish[program_.size];
        changes_ = find_sign_changes(step_, program_, m.sides, noise_bits_, cut_time_ == end_);
        const auto cut =
            std::find_if(changes_.begin(), changes_.end(), [&](const auto& each) { return ends_step(each); });
        is_cut_ = cut != changes_.end();
        if (is_cut_) {
            const T fraction = cut->fraction;
            std::erase_if(changes_, [&](const sign_change<T>& each) { return each.fraction > fraction; });
            cut_time_ = time_at(fraction);
        }
        planned_for_ = &m;
        planned_steps_ = m.steps;
        return {};
    }

    T time_at(const T& fraction) {
        const T then = time() + fraction * step_.h;
        return fraction < 1 && before(then, step_.finish[program_.size]) ? then : step_.finish[program_.size];
    }

    const std::vector<std::vector<T>>& polynomials() {
        for (auto i = static_cast<node_id>(polynomials_.size()); i < program_.size; ++i)
            polynomials_.push_back(step_.polynomial(i));
        return polynomials_;
    }
    std::vector<T> state_at(const T& fraction) {
        std::vector<T> x;
        for (const std::vector<T>& terms : polynomials()) x.push_back(horner(terms, fraction));
        return x;
    }

    void commit(member& m) {
        using std::abs;
        if (job_->keeps_solution) {
            m.pieces.push_back({widen(time()), widen(step_.h), {}});
            for (const std::vector<T>& terms : polynomials())
                m.pieces.back().polynomials.push_back(widen_state(terms));
        }
        for (const sign_change<T>& change : changes_) {
            m.sides[change.index] = change.side;
            if (fires(change) && job_->actions[change.index].record)
                m.events.push_back({change.index, change.side * direction_, widen(time_at(change.fraction)),
                                    widen_state(state_at(change.fraction))});
        }
        ++m.steps;
        guess_ = step_.next_guess;
        if (!is_cut_) {
            m.stalls = 0;
            point_ = step_.finish;
            return;
        }
        const T fraction = changes_.back().fraction;
        const T advance = abs(cut_time_ - time());
        m.stalls = advance == 0 || step_.too_short(advance, time()) ? m.stalls + 1 : 0;
        const std::vector<T> x = state_at(fraction);
        std::copy(x.begin(), x.end(), point_.begin());
        time() = cut_time_;
        // Bounces that crowd together need steps that shrink with them, to be resolved.
        if (m.stalls == 0) guess_ = std::min(guess_, T(16 * advance));
        act(m, fraction);
        // Endless chatter at a switch, or bounces without end.
        if (!m.ending && m.stalls > 2 * std::ssize(program_.watched) + 2) m.ending = outcome::singular;
    }

    void act(member& m, const T& fraction) {
        std::vector<any_bits> x = widen_state(state());
        bool changed = false;
        for (const sign_change<T>& change : changes_) {
            if (!fires(change)) continue;
            const event_action& action = job_->actions[change.index];
            if (action.stop) m.ending = outcome::stopped;
            if (!action.change) continue;
            action.change(x, widen(time()));
            m.sides[change.index] = 0;
            changed = true;
        }
        if (!changed) return;
        if (!all_in_range(x)) {
            m.ending = outcome::not_finite;
            return;
        }
        std::vector<bit_size> noise;
        for (const node_id id : program_.watched)
            noise.push_back(root_finder<T>(step_.polynomial(id), noise_bits_).scale(fraction));
        for (std::size_t i = 0; i < x.size(); ++i) point_[i] = narrow<T>(x[i]);
        read_sides(m, noise);
    }

    std::shared_ptr<const taylor_job> job_;
    const series_program& program_;
    int direction_ = job_->line.direction();
    T end_;
    taylor_step<Series> step_;
    int noise_bits_;
    std::vector<T> point_;
    T guess_ = 0;

    // The step that is planned.
    const member* planned_for_ = nullptr;
    std::uint64_t planned_steps_ = 0;
    std::vector<sign_change<T>> changes_;
    std::vector<std::vector<T>> polynomials_;
    bool is_cut_ = false;
    T cut_time_ = 0;
};

} // namespace furiko::detail
