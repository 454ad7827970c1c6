#pragma once

#include <furiko/detail/digits/common.hpp>
#include <furiko/detail/digits/proof/pose.hpp>
#include <furiko/detail/digits/proving/stepper.hpp>
#include <mutex>

namespace furiko::detail {

/// What an audit has found, over all members and threads.
struct own_errors {
    /// The largest error of a step over the size of its state, in bits.
    bit_size largest = size_of_zero;
    /// The steps that have no bound, as at a point without a series or on a detour.
    std::uint64_t unbounded = 0;
    std::mutex guard{};
};

/// Runs members by Taylor's method, and bounds each step's own error, with all rounding. For that it encloses
/// the solution from the step's start along the step's branch, as a proof would.
class auditing_runner final : public runner {
public:
    /// A state counts as at least 2^least_size. `posed` has no events.
    auditing_runner(taylor_job job, const recorded_system& system, const proof::problem& posed,
                    bit_size least_size, own_errors& found)
        : line_{job.run.line.from, job.run.line.until, job.run.line.bits - proof_guard::arithmetic},
          least_size_(least_size), found_(found), checker_(posed, line_),
          stepper_(*posed.program, checker_, line_.bits, true) {
        stepper_.only_audits = true;
        job.run.see_step = [this](const taken_step& step) { audit(step); };
        const bits_scope scope(job.run.line.bits);
        plain_ = limb_runners(std::move(job), system, [&found](const taken_step& /*step*/) {
            const std::lock_guard lock(found.guard);
            ++found.unbounded;
        })();
    }

    std::size_t width() const override { return 1; }
    void advance(std::span<member> batch, std::size_t first_index, const segment& part,
                 sample_sink& sink) override {
        failures_ = 0;
        plain_->advance(batch, first_index, part, sink);
    }

private:
    /// These limits keep the audit from costing many times the run.
    static constexpr int most_parts = 16, most_failures = 32;

    void audit(const taken_step& step) {
        const bits_scope scope(proof_guard::working_bits(line_.bits));
        const proof::bound error = failures_ < most_failures ? error_of(step) : infinity;
        const bit_size size = std::max({largest_size(step.first), largest_size(step.last), least_size_});
        const std::lock_guard lock(found_.guard);
        if (proof::is_bounded(error)) {
            found_.largest = std::max(found_.largest, size_in_bits(static_cast<any_bits>(error)) - size);
        } else {
            ++found_.unbounded;
            ++failures_;
        }
    }

    proof::bound error_of(const taken_step& step) {
        const exact until = std::min(exact(step.until), line_.span());
        proved_point point{step.first, proof::error_set::around(proof::bounds(step.first.size())), step.from};
        const proof::place middle{proof::box_of(step.middle, proof::bounds(step.first.size())),
                                  checker_.time_at({ldexp(exact_sum(step.from, step.until), -1)})};
        point.sides.resize(checker_.model().posed().duties.size());
        checker_.model().settle(middle, point.sides, [](std::size_t, const proof::ball& height) {
            return height.middle > 0 ? 1 : -1;
        });
        member progress{{}, {}, 1};
        for (int part = 0; part < most_parts && point.elapsed < checker_.time().span(); ++part) {
            const any_bits left = (step.until - point.elapsed) * (1 + 0x1p-10);
            progress.next_step = part == 0 ? left : std::min(left, stepper_.next_guess());
            if (stepper_.prove_step(point, progress)) break;
            if (checker_.end() >= step.until || checker_.end() == checker_.time().span()) {
                proof::bound error = 0;
                const proof::balls truth = checker_.state_at(until);
                for (std::size_t i = 0; i < truth.size(); ++i)
                    error = proof::larger(error, distance(truth[i], step.last[i]));
                return error;
            }
            checker_.commit(point, nullptr);
        }
        return infinity;
    }

    timeline line_; ///< with its guard bits it has those of the run
    bit_size least_size_;
    own_errors& found_;
    step_checker checker_;
    proving_stepper stepper_;
    std::unique_ptr<runner> plain_;
    int failures_ = 0; ///< of this member in this segment
};

/// The audit of the passes of one check.
class pass_audit {
public:
    explicit pass_audit(const digits_problem& problem)
        : rates_{with_rounded_as_they_stand(problem.written.rates)} {}

    void begin_pass() {
        if (missing_ > 0) missing_before_ = missing_;
        missing_ = size_of_zero;
        unbounded_ = 0;
        posed_.reset();
    }

    /// For a segment of a pass that starts with `first_bits`. Nothing if the model is too large.
    runner_factory runners(const taylor_job& job, const recorded_system& system, int first_bits,
                           bit_size least_size) {
        if (!posed_) posed_ = proof::pose(rates_, first_bits);
        if (!proof::jacobian::components_read(*posed_->program)) return {};
        is_made_ = true;
        return [=, this] {
            const bits_scope scope(proof_guard::working_bits(job.run.line.bits));
            return std::make_unique<auditing_runner>(job, system, *posed_, least_size, found_);
        };
    }

    /// After a segment whose steps were to keep so many bits.
    void end_segment(std::int64_t needed_bits, const processes& everyone) {
        const std::string own =
            encode(std::exchange(found_.largest, size_of_zero), std::exchange(found_.unbounded, 0));
        for (const std::string& message : everyone.gather(own, true)) {
            bit_size largest = 0;
            std::uint64_t unbounded = 0;
            decode(message, largest, unbounded);
            missing_ = std::max(missing_, largest + needed_bits);
            unbounded_ += unbounded;
        }
    }

    /// How many bits the worst step of the pass has lacked, and whether more bits than before have not
    /// helped.
    bit_size missing_bits() const { return missing_; }
    bool is_stuck() const { return missing_ > 0 && missing_ + 8 > missing_before_; }

    std::string summary() const {
        if (!is_made_) return "";
        return unbounded_ == 0
                   ? "each step's own error is bounded; "
                   : "each step's own error is bounded, except in " + std::to_string(unbounded_) + "; ";
    }

    void write(snapshot_writer& writer) const {
        writer.write_all(missing_, missing_before_, unbounded_, is_made_ ? 1 : 0);
    }
    void read(snapshot_reader& reader) {
        int is_made = 0;
        reader.read_all(missing_, missing_before_, unbounded_, is_made);
        snapshot_reader::expect(missing_ <= size_of_infinity);
        is_made_ = is_made != 0;
    }

private:
    recorded_system rates_;
    std::optional<proof::problem> posed_;
    own_errors found_;
    bit_size missing_ = size_of_zero, missing_before_ = size_of_infinity;
    std::uint64_t unbounded_ = 0;
    bool is_made_ = false;
};

} // namespace furiko::detail
