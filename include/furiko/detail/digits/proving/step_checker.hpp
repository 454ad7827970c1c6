#pragma once

#include <furiko/detail/digits/proving/proved_point.hpp>
#include <furiko/detail/loop/timeline.hpp>
#include <furiko/detail/methods/taylor/settings.hpp>

namespace furiko::detail {

/// A proof's bounds are worst cases, so its solvers need more bits than the run is to keep: some for their
/// tolerance, and more for their arithmetic. That of the lanes has the smaller bound.
struct proof_guard {
    static constexpr int tolerance = 10, lanes = 20, arithmetic = 32;

    /// Of `any_bits`, in a proved run of this precision.
    static int working_bits(int bits) { return with_guard_bits(bits + arithmetic); }
};

/// Applies the theorem to a step that any solver proposes, and then moves a point along it.
class step_checker {
public:
    step_checker(const proof::problem& posed, const timeline& line)
        : posed_(posed), bits_(line.bits), time_(line.from, line.until, line.bits + proof_guard::arithmetic),
          span_([&] {
              const bits_scope scope(time_.bits());
              return proof::ball::of(line.span());
          }()) {}

    const elapsed_time<any_bits>& time() const { return time_; }

    /// Says which switches are on.
    void set_flags(const std::vector<bool>& flags) {
        if (proof_ && flags == flags_) return;
        flags_ = flags;
        proof_.emplace(posed_, flags, time_.from(), time_.direction(), proof_guard::working_bits(bits_),
                       time_.bits());
    }

    /// The first half of the check, for a step from the point to a distance from the start of the run.
    proof::obstacle bound_defect(const proof::step_polynomials& step, const proved_point& point,
                                 const any_bits& end) {
        if (!(end > point.elapsed)) return proof::obstacle::no_series;
        step_ = &step;
        begin_ = {point.elapsed};
        end_ = end == time_.span() ? span_ : proof::ball{end};
        norms_.clear();
        for (node_id i = 0; i < point.centre.size(); ++i) norms_.push_back(step.norm(i));
        return proof_->begin(step, point.centre, begin_, end_);
    }

    /// The second half.
    proof::obstacle enclose(const proved_point& point) {
        auto enclosed = proof::enclose_step(*proof_, point.errors.radii(), norms_);
        if (const auto* found = std::get_if<proof::obstacle>(&enclosed)) return *found;
        enclosed_ = std::move(std::get<proof::enclosed_step>(enclosed));
        return proof::obstacle::none;
    }

    proof::bound defect() const { return proof::largest(proof_->defect()); }
    const any_bits& end() const { return end_.middle; }
    const proof::bounds& norms() const { return norms_; }

    /// A component's defect over what the run's precision allows, if `unavoidable` is allowed on top. One
    /// that leaves zero meets no relative tolerance, so there is a floor.
    proof::bound defect_excess(std::size_t i, const proof::bound& unavoidable = 0) const {
        return proof_->own_defect()[i] /
               (proof::power_of_two(-bits_ - 2) * (norms_[i] + proof::power_of_two(-1000)) + unavoidable);
    }
    /// Above 1, the step's length blurs its map so much that errors would seem to grow faster than they do.
    double blur_excess() const { return enclosed_.thin_blur * 0x1p27; }
    /// Whether the set is so wide that the Jacobian varies across it.
    bool is_wide() const { return enclosed_.moved.blur > std::max(0x1p-20, 4 * enclosed_.thin_blur); }

    /// At least the distance of any solution from the solver's polynomial, anywhere in the step.
    proof::bound reach(std::size_t i) const { return proof::up(enclosed_.moved.reach[i] + proof_->shift(i)); }

    /// Holds every solution at a distance that lies within the step.
    std::vector<proof::ball> state_at(const exact& distance) const {
        std::vector<proof::ball> state = step_->state_at([&] {
            const bits_scope scope(time_.bits());
            return (proof::ball::of(distance) - begin_) / (end_ - begin_);
        }());
        for (std::size_t i = 0; i < state.size(); ++i)
            state[i].radius = proof::up(state[i].radius + reach(i));
        return state;
    }

    /// The new centre is the solver's `finish` if that is given, and else the end of the polynomial.
    void commit(proved_point& point, const std::vector<any_bits>* finish) {
        const std::vector<proof::ball> last = step_->state_at({1});
        for (std::size_t i = 0; i < last.size(); ++i)
            point.centre[i] = finish != nullptr ? (*finish)[i] : last[i].middle;
        proof_->carry(point.errors, enclosed_.moved, last, point.centre);
        point.elapsed = end_.middle;
        if (!is_final(point.obstacle)) point.obstacle = proof::obstacle::none;
        if (point.line && point.line->radius > 0)
            point.line->carry(*proof_, enclosed_.moved.reach, proof::largest(norms_));
    }

private:
    const proof::problem& posed_;
    int bits_;
    elapsed_time<any_bits> time_;
    proof::ball span_;
    std::vector<bool> flags_;
    std::optional<proof::step_proof> proof_;

    const proof::step_polynomials* step_ = nullptr;
    proof::ball begin_, end_;
    proof::bounds norms_;
    proof::enclosed_step enclosed_{};
};

} // namespace furiko::detail
