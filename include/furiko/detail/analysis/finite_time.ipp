#pragma once

#include <furiko/analysis/finite_time.hpp>
#include <furiko/detail/analysis/moving_frame.hpp>
#include <furiko/detail/analysis/tangent_run.hpp>

namespace furiko::detail {

/// The product of the steps' triangular factors. It is the derivative of the end by the start, but for a
/// rotation on either side.
class frame_product final : public moving_frame {
public:
    any_bits elapsed = 0;

    frame_product(std::size_t n, int bits) : moving_frame(n, bits), n_(n), product_(n * n) {
        for (std::size_t i = 0; i < n; ++i) product_[i * n + i] = 1;
    }

    wide_matrix rows() const {
        return generate_state<wide_matrix>(n_, [&](std::size_t i) {
            return copy_state<wide_vector>(std::span(product_).subspan(i * n_, n_));
        });
    }

private:
    void stretched(const any_bits& now, const wide_vector& r) override {
        multiply_triangles(r, product_, n_);
        elapsed = now;
    }

    std::size_t n_;
    wide_vector product_;
};

} // namespace furiko::detail

namespace furiko::core {

FURIKO_INLINE finite_time_result finite_time_exponents(const model& f, const start& first,
                                                       const finite_time_options& options) {
    using namespace detail;
    const precision& scalar = first.precision();
    const core_scope caller(scalar);
    const tangent_run call(f, first, options);
    const timeline& line = call.job.line;
    require(scalar.rounded(line.from) != scalar.rounded(line.until),
            "exponents need a run that takes some time");

    frame_product frame(first.size(), line.bits);
    finite_time_result found{};
    call.run(found, variational_system(call.system, first.size()), call.with_dense_frame(first.size()),
             frame);
    const bits_scope scope(line.bits);
    if (frame.elapsed != 0)
        for (const any_bits& value : singular_values(frame.rows()))
            found.exponents.emplace_back(log(value) / frame.elapsed, scalar);
    return found;
}

} // namespace furiko::core
