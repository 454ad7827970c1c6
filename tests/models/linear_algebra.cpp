#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/detail/basics/linear_algebra.hpp>
#include <random>

TEST_CASE("LU solves systems that need pivoting, and reports a singular one") {
    std::mt19937 random(2);
    for (std::size_t n = 2; n < 12; ++n) {
        furiko::detail::lu_matrix<double> a(n);
        std::vector<double> x(n), b(n);
        for (double& each : x) each = std::uniform_real_distribution(-1.0, 1.0)(random);
        for (std::size_t i = 0; i < n; ++i)
            for (std::size_t j = 0; j < n; ++j) {
                a(i, j) = i == j ? 0 : std::uniform_real_distribution(-1.0, 1.0)(random);
                b[i] += a(i, j) * x[j];
            }
        REQUIRE(a.factor());
        a.solve(b);
        CHECK(stepping::gap(b, x) < 1e-11);
    }
    furiko::detail::lu_matrix<double> ones(2);
    ones(0, 0) = ones(0, 1) = ones(1, 0) = ones(1, 1) = 1;
    CHECK_FALSE(ones.factor());
}
