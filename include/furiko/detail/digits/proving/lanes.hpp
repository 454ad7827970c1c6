#pragma once

#include <furiko/detail/digits/proof/lane_polynomials.hpp>
#include <furiko/detail/digits/proving/lane_steps.hpp>
#include <furiko/detail/digits/proving/step_checker.hpp>

namespace furiko::detail {

/// Offers the checker the steps of `lane_steps`.
class proving_lanes {
public:
    proving_lanes(const series_program& program, step_checker& checker, int bits)
        : steps(program, checker.time(), bits + proof_guard::lanes,
                (bits + proof_guard::tolerance) * 2 / 5 + 2),
          checker_(checker), tolerance_bits_(bits + proof_guard::tolerance),
          polynomials_(program, steps.series) {}

    /// For a lane whose series have been expanded. If it proves a step, it returns the guess for the next.
    /// The coefficients hold for any part of the radius, so a step that is refused only needs its bounds
    /// again.
    std::optional<any_bits> prove_step(std::size_t lane, double radius, const proved_point& point) {
        double doublings = steps.first_guess(lane, point.centre, tolerance_bits_);
        for (int attempt = 0; attempt < 3 && doublings >= -8 && !steps.has_overflowed(lane); ++attempt) {
            const auto part =
                about_power_of_two<double>(std::min<double>(doublings, -lane_series::bits_per_order));
            const any_bits end = checker_.time().after(point.elapsed, radius * part);
            if (end == checker_.time().span()) break; // the last step has any length, and not one of few bits
            polynomials_.choose(lane, part);
            checker_.set_sides(point.sides, {});
            if (checker_.bound_defect(polynomials_, point, end) != proof::obstacle::none) break;
            proof::bound excess = 0;
            for (std::size_t i = 0; i < point.centre.size(); ++i)
                excess = proof::larger(excess, checker_.defect_excess(i));
            if (excess <= 1) {
                if (checker_.enclose(point) != proof::obstacle::none || checker_.is_wide() ||
                    !checker_.keeps_sides())
                    break;
                if (checker_.blur_excess() <= 1) return radius * about_power_of_two<double>(doublings);
            }
            doublings =
                about_log2(part) - (excess <= 1 ? 0.5 : (about_log2(excess) + 3) / steps.series.order());
        }
        return {};
    }

    lane_steps steps;

private:
    step_checker& checker_;
    int tolerance_bits_;
    proof::lane_polynomials polynomials_;
};

} // namespace furiko::detail
