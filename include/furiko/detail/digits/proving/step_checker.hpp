#pragma once

#include <furiko/detail/digits/proof/side_scan.hpp>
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
        : bits_(line.bits), time_(line.from, line.until, line.bits + proof_guard::arithmetic),
          cancelling_bits_(posed.program->clock.cancelling_bits(line.from)), model_(posed, line.direction()),
          proof_(posed, line.from, line.direction(), proof_guard::working_bits(bits_), time_.bits()) {
        const bits_scope scope(time_.bits());
        span_ = proof::ball::of(line.span());
        const bits_scope more(time_.bits() + cancelling_bits_);
        from_ = proof::ball::of(line.from);
    }

    const elapsed_time<any_bits>& time() const { return time_; }
    const proof::branches& model() const { return model_; }
    /// With these bits a function of a late time has as many digits as the state.
    int sharp_bits() const { return proof_guard::working_bits(bits_) + cancelling_bits_; }

    proof::ball time_at(const proof::ball& distance) const {
        const bits_scope scope(time_.bits() + cancelling_bits_);
        return time_.direction() < 0 ? from_ - distance : from_ + distance;
    }

    /// `flags` says which switches the solver has on.
    void set_sides(const proof::side_list& sides, const std::vector<bool>& flags) {
        proof_.set_sides(sides, flags);
    }
    bool has_open_kinks() const { return proof_.has_open_kinks(); }
    /// The watched function that has last held a step back.
    std::optional<std::size_t> culprit() const { return proof_.culprit; }

    /// The first half of the check, for a step from the point to a distance from the start of the run.
    proof::obstacle bound_defect(const proof::step_polynomials& step, const proved_point& point,
                                 const any_bits& end) {
        if (!(end > point.elapsed)) return proof::obstacle::no_series;
        step_ = &step;
        begin_ = {point.elapsed};
        end_ = end == time_.span() ? span_ : proof::ball{end};
        cut_.reset();
        norms_.clear();
        for (node_id i = 0; i < point.centre.size(); ++i) norms_.push_back(step.norm(i));
        if (model_.posed().has_stairs()) proof_.find_stairs(step, point.box(), begin_, end_);
        return proof_.begin(step, point.centre, begin_, end_);
    }

    /// The second half.
    proof::obstacle enclose(const proved_point& point) {
        auto enclosed = proof::enclose_step(proof_, point.errors.radii(), norms_);
        if (const auto* found = std::get_if<proof::obstacle>(&enclosed)) return *found;
        enclosed_ = std::move(std::get<proof::enclosed_step>(enclosed));
        return proof::obstacle::none;
    }

    /// Whether ranges alone show that the step crosses no surface.
    bool keeps_sides() const { return proof_.keeps_sides(); }

    /// The third part: ends the step before any solution crosses a surface. Returns the fraction that is left
    /// of it. `orders` are those of `proof::departure` at the start of a run, and otherwise empty.
    double keep_sides(const std::vector<int>& orders, bool was_shortened) {
        if (keeps_sides()) return 1;
        const proof::side_scan scan(model_, *step_, proof_.errors_within(enclosed_.moved.reach),
                                    proof_.sides(), time_at(begin_),
                                    proof::ball{time_.direction()} * length());
        doubts_.clear();
        for (std::size_t i = 0; i < proof_.sides().size(); ++i)
            if (!proof_.keeps_side(i))
                if (const double kept = scan.kept_until(i, orders.empty() ? 1 : orders[i], was_shortened);
                    kept < 1)
                    doubts_.emplace_back(kept, i);
        if (doubts_.empty()) return 1;
        std::sort(doubts_.begin(), doubts_.end());
        proof_.culprit = doubts_[0].second;
        if (doubts_[0].first == 0) return 0;
        any_bits arrival = 1;
        for (const auto& [kept, i] : doubts_)
            if (kept < arrival) arrival = std::min(arrival, scan.just_before_root(i, kept));
        const any_bits sure = doubts_[0].first * (1 - 0x1p-28);
        if (arrival > sure && ends_at(arrival, scan)) return static_cast<double>(arrival);
        return ends_at(sure, scan) ? static_cast<double>(sure) : 0;
    }
    bool is_cut() const { return cut_.has_value(); }

    proof::bound defect() const { return proof::largest(proof_.defect()); }
    const any_bits& end() const { return cut_ ? cut_->end : end_.middle; }
    const proof::bounds& norms() const { return norms_; }

    /// A component's defect over what the run's precision allows, if `unavoidable` is allowed on top. One
    /// that leaves zero meets no relative tolerance, so there is a floor.
    proof::bound defect_excess(std::size_t i, const proof::bound& unavoidable = 0) const {
        return proof_.own_defect()[i] /
               (proof::power_of_two(-bits_ - 2) * (norms_[i] + proof::power_of_two(-1000)) + unavoidable);
    }
    /// Above 1, the step's length blurs its map so much that errors would seem to grow faster than they do.
    /// The longer steps in residues blur it more, and halving them would cost far more than the bits that
    /// this loses.
    double blur_excess() const {
        return enclosed_.thin_blur * (bits_ < limbs::residue_bits ? 0x1p27 : 0x1p21);
    }
    /// Whether the set is so wide that the Jacobian varies across it.
    bool is_wide() const { return enclosed_.moved.blur > std::max(0x1p-20, 4 * enclosed_.thin_blur); }

    /// At least the distance of any solution from the solver's polynomial, anywhere in the step.
    proof::bound reach(std::size_t i) const { return proof::up(enclosed_.moved.reach[i] + proof_.shift(i)); }

    /// Holds every solution at a distance that lies within the step.
    std::vector<proof::ball> state_at(const exact& distance) const {
        const proof::ball there = [&] {
            const bits_scope scope(time_.bits());
            return proof::ball::of(distance);
        }();
        return all_solutions(step_->state_at(fraction_at(there)));
    }

    /// The new centre is the solver's `finish` if that is given, and else the end of the polynomial.
    void commit(proved_point& point, const std::vector<any_bits>* finish) {
        const proof::balls last = cut_ ? cut_->polynomials : step_->state_at({1});
        for (std::size_t i = 0; i < last.size(); ++i)
            point.centre[i] = finish != nullptr && !cut_ ? (*finish)[i] : last[i].middle;
        if (cut_) proof_.cut(enclosed_.moved, cut_->fraction);
        proof_.carry(point.errors, enclosed_.moved, last, point.centre);
        point.elapsed = end();
        point.note({cut_ ? proof::obstacle::at_surface : proof::obstacle::none});
        if (!point.line) return;
        // Lemma 13 needs solutions that are analytic in their start.
        if (cut_ || has_open_kinks()) point.line->radius = 0;
        if (point.line->radius > 0) point.line->carry(proof_, enclosed_.moved.reach, proof::largest(norms_));
    }

private:
    struct early_end {
        any_bits end;
        double fraction;
        proof::balls polynomials; ///< their values there
    };

    proof::ball length() const {
        const bits_scope scope(time_.bits());
        return end_ - begin_;
    }
    proof::ball fraction_at(const proof::ball& distance) const {
        const bits_scope scope(time_.bits());
        return (distance - begin_) / length();
    }
    proof::balls all_solutions(proof::balls state) const {
        for (std::size_t i = 0; i < state.size(); ++i)
            state[i].radius = proof::up(state[i].radius + reach(i));
        return state;
    }

    /// Lemma 18: a function that is in doubt before this fraction must be monotonic from there on, and end on
    /// its side.
    bool ends_at(const any_bits& wanted, const proof::side_scan& scan) {
        const any_bits end = time_.after(begin_.middle, wanted * length().middle);
        const bool is_whole = wanted == 1 || end >= end_.middle;
        const proof::ball fraction = is_whole ? proof::ball{1} : fraction_at({end});
        const double furthest = std::min(from_rough<double>(fraction.most()), 1.0);
        if (!(end > begin_.middle) || !(furthest > 0x1p-1000)) return false;
        std::vector<std::size_t> arriving;
        for (const auto& [kept, i] : doubts_)
            if (kept < furthest) arriving.push_back(i);
        if (!arriving.empty() && !scan.are_monotonic(arriving, doubts_[0].first, furthest)) return false;
        proof::balls polynomials = step_->state_at(fraction);
        const bits_scope scope(sharp_bits());
        const proof::balls heights = model_.heights(
            {all_solutions(polynomials), time_at(is_whole ? end_ : proof::ball{end})}, proof_.sides());
        const auto is_on_side = [&](std::size_t i) { return heights[i].sign() == proof_.sides()[i]; };
        if (!std::all_of(arriving.begin(), arriving.end(), is_on_side)) return false;
        if (!is_whole) cut_ = {end, static_cast<double>(fraction.middle), std::move(polynomials)};
        return true;
    }

    int bits_;
    elapsed_time<any_bits> time_;
    int cancelling_bits_;
    proof::branches model_;
    proof::step_proof proof_;
    proof::ball from_, span_;

    const proof::step_polynomials* step_ = nullptr;
    proof::ball begin_, end_;
    proof::bounds norms_;
    proof::enclosed_step enclosed_{};
    /// The functions that may cross within the step, each with the fraction until which it does not, in that
    /// order.
    std::vector<std::pair<double, std::size_t>> doubts_;
    std::optional<early_end> cut_;
};

} // namespace furiko::detail
