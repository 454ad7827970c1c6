#pragma once

#include <furiko/analysis/finite_time.hpp>
#include <furiko/detail/analysis/moving_frame.hpp>
#include <furiko/detail/analysis/tangent_run.hpp>

namespace furiko::detail {

/// The product of the steps' triangular factors. It is the derivative of the end by the start, but for a
/// rotation on either side.
class frame_product final : public moving_frame {
public:
    wide_matrix product;
    any_bits elapsed = 0;

    frame_product(std::size_t n, int bits) : moving_frame(n, bits), product(n, std::vector<any_bits>(n)) {
        for (std::size_t i = 0; i < n; ++i) product[i][i] = 1;
    }

private:
    void stretched(const any_bits& now, const std::vector<any_bits>& r) override {
        const std::size_t n = product.size();
        for (std::size_t i = 0; i < n; ++i)
            for (std::size_t j = i; j < n; ++j) {
                product[i][j] *= r[i * n + i];
                for (std::size_t k = i + 1; k <= j; ++k) product[i][j] += r[i * n + k] * product[k][j];
            }
        elapsed = now;
    }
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
    call.run(found, variational_system(call.system, first.size()),
             frame.with_dense_frame(call.start, first.size()), frame);
    const bits_scope scope(line.bits);
    if (frame.elapsed != 0)
        for (const any_bits& value : singular_values(frame.product))
            found.exponents.emplace_back(log(value) / frame.elapsed, scalar);
    return found;
}

} // namespace furiko::core
