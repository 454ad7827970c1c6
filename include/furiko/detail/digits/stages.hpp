#pragma once

#include <furiko/detail/checkpoints/older_formats.hpp>
#include <furiko/detail/digits/checking/cancellation.hpp>
#include <furiko/detail/digits/checking/search.hpp>
#include <furiko/detail/digits/proving/search.hpp>

namespace furiko::detail {

/// A run to a number of digits: it estimates the precision, tries a proof, and checks the run if there is
/// none.
class digits_stages final : public schedule {
public:
    digits_stages(const digits_problem& problem, executor& everyone, executor& local,
                  observer_list& observers, bool can_rewind)
        : problem_(problem), everyone_(everyone), local_(local), observers_(observers),
          can_rewind_(can_rewind),
          cost_(problem, local.threads() * problem.run.cluster.size, everyone.leads()) {}

    bool is_over() const override { return present_ != nullptr && present_->is_over(); }
    double fraction_done() const override { return present_ == nullptr ? 0 : present_->fraction_done(); }

    bool advance() override {
        if (present_ == nullptr && !estimate()) return false;
        if (!std::exchange(has_just_begun_, false) && !present_->advance()) return false;
        if (proved_ && proved_->obstacle() != proof::obstacle::none)
            return begin_check(proved_->obstacle_text(), proved_->plan());
        return true;
    }

    void conclude() override {
        if (present_ != nullptr) present_->conclude();
    }

    std::string save() override {
        if (present_ == nullptr) return encode(int{estimating});
        return proved_ ? encode(int{proving}, exact_starts(), present_->save())
                       : encode(int{checking}, exact_starts(), why_unproved_, present_->save());
    }

    void restore(std::string_view stored) override {
        const std::string saved = in_present_format(stored, problem_.count, exact_starts());
        int stage = 0;
        std::string starts, why, rest;
        snapshot_reader(saved).read(stage);
        if (stage == proving) {
            decode(saved, stage, starts, rest);
            require_same(starts);
            snapshot_reader::expect(problem_.prove);
            prove().restore(rest);
        } else if (stage == checking) {
            decode(saved, stage, starts, why, rest);
            require_same(starts);
            check(why).restore(rest);
        }
    }

    digits_answer take_answer() {
        if (proved_) return proved_->take_answer();
        if (!checked_) {
            digits_answer unbegun{{}, {.bits = 64, .reason = "cancelled while the precision was estimated"}};
            for (std::size_t i = 0; i < problem_.count; ++i)
                unbegun.members.push_back(start_of(problem_, i, problem_.line().bits));
            return unbegun;
        }
        digits_answer answer = checked_->take_answer();
        answer.how.reason = "checked by a second run, which is no proof; there is none because " +
                            why_unproved_ + "; " + answer.how.reason;
        if (problem_.prove)
            answer.how.warnings.push_back(
                {warning_kind::no_proof, "there is no proof, because " + why_unproved_});
        return answer;
    }

private:
    /// The settings know the starts only to the caller's bits, and a pass has more.
    const std::string& exact_starts() {
        if (!exact_starts_.empty()) return exact_starts_;
        checksum all;
        // A line is known by its ends.
        const std::size_t stride = problem_.line_bits > 0 ? problem_.count - 1 : 1;
        for (std::size_t i = 0; i < problem_.count; i += stride)
            for (const exact& value : problem_.start_at(i))
                all.add(wide::make(fraction::numerator(value)), wide::make(fraction::denominator(value)));
        return exact_starts_ = all.text();
    }

    void require_same(const std::string& starts) {
        if (starts != exact_starts())
            throw std::runtime_error("it is of a run with other settings: its start differs in later digits");
    }

    bool estimate() {
        const std::optional<precision_estimate> found = estimate_precision(problem_, cost_, local_.threads());
        if (everyone_.any(!found)) return false;
        require_within_limit(found->bits[0], problem_.digits);
        if (found->reaches_end)
            require_scalar_holds(problem_.digits, found->final_size, problem_.line().bits);
        has_just_begun_ = true;
        if (!problem_.prove) return begin_check(to_string(proof::obstacle::not_asked), {*found});
        prove().start(*found);
        return true;
    }

    /// Returns false if it was cancelled. A checkpoint then starts again with the estimate.
    bool begin_check(std::string why, segment_plan plan) {
        plan.is_staggered = false;
        proved_.reset();
        present_ = nullptr;
        cost_.announce(2 * plan.seconds(problem_, cost_, false));
        const std::optional<bit_size> lost = cancellation_probe::lost_bits(problem_, plan.estimate.growth);
        if (everyone_.any(!lost)) return false;
        if (*lost - spare_bits > plan.extra_bits) {
            plan.extra_bits = *lost - spare_bits;
            require_within_limit(plan.estimate.bits[0] + plan.extra_bits, problem_.digits);
        }
        check(std::move(why)).start(plan);
        return true;
    }

    proved_search& prove() {
        present_ = &proved_.emplace(problem_, everyone_, local_, observers_, can_rewind_, cost_);
        return *proved_;
    }

    checked_search& check(std::string why) {
        why_unproved_ = std::move(why);
        present_ = &checked_.emplace(problem_, everyone_, observers_, can_rewind_, cost_);
        return *checked_;
    }

    const digits_problem& problem_;
    executor& everyone_;
    executor& local_;
    observer_list& observers_;
    bool can_rewind_;
    cost_notice cost_;

    std::optional<proved_search> proved_;
    std::optional<checked_search> checked_;
    schedule* present_ = nullptr;
    bool has_just_begun_ = false; ///< a checkpoint may then save the estimate
    std::string why_unproved_, exact_starts_;
};

} // namespace furiko::detail
