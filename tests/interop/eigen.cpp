#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/interop/eigen.hpp>
#include <furiko/mechanics/lagrangian.hpp>
#include <furiko/methods/euler.hpp>
#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/heun.hpp>
#include <furiko/methods/newmark.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/run/ensemble.hpp>

#include <Eigen/SVD>

using namespace furiko::literals;

TEMPLATE_TEST_CASE("every method takes Eigen vectors, and a model that returns an expression", "",
                   Eigen::Vector2d, Eigen::VectorXd) {
    using matrix = Eigen::Matrix<double, TestType::RowsAtCompileTime, TestType::RowsAtCompileTime>;
    const matrix turn = Eigen::Matrix2d{{0, 1}, {-1, 0}};
    const auto model = [&turn](const auto& x, const auto& /*t*/) { return turn * x; };
    const TestType start = Eigen::Vector2d(1, 0), end = Eigen::Vector2d(std::cos(1), -std::sin(1));
    const auto error = [&](const auto& method) {
        return (stepping::after(model, method, start, 1) - end).norm();
    };

    CHECK(error(furiko::euler{0.001}) < 1e-3);
    CHECK(error(furiko::heun{0.001}) < 1e-6);
    CHECK(error(furiko::rk4{0.001}) < 1e-13);
    CHECK(error(furiko::verlet{0.001}) < 1e-6);
    CHECK(error(furiko::newmark{0.001}) < 1e-6);
    CHECK(error(furiko::gauss_legendre{0.001}) < 1e-13);

    const auto lanes = furiko::integrate_ensemble(
        model, furiko::rk4{0.001}, furiko::offset_ensemble(start, {.count = 3, .offset = 1}), {.until = 1});
    CHECK(lanes.execution.path == furiko::path::engine);
    CHECK((lanes.members[2].state - 3 * end).norm() < 1e-12);

    int samples = 0;
    const auto run = furiko::integrate(
        model, furiko::taylor{}, start,
        {.until = 2,
         .every = 0.5,
         .events = {{.when = [](const auto& x, auto) { return x.sum(); }, .stop = true}}},
        [&](const TestType& x, double /*t*/) { samples += std::abs(x.norm() - 1) < 1e-15 ? 1 : 0; });
    CHECK_THAT(run.time, WithinAbs(std::atan(1), 1e-15));
    CHECK(samples == 3);
}

TEST_CASE("Eigen's vector algebra is recorded at 512 bits") {
    using real = furiko::any_bits;
    using vector = Eigen::Matrix<real, Eigen::Dynamic, 1>;
    const furiko::precision_scope scope(512);
    const auto orbit = [](const auto& x, const auto& /*t*/) {
        auto rates = x;
        rates << x.tail(2), -2 * x.head(2) / (2 * pow(x.head(2).norm(), 3));
        return rates;
    };
    const furiko::exact_state<vector> start{1, 0, 0, 1};
    const auto run = furiko::integrate(orbit, furiko::taylor{}, start, {.until = 1});
    CHECK(abs(run.state[0] - cos(real(1))) < 1e-150);
    CHECK(abs(stepping::after(orbit, furiko::gauss_legendre{0.25_exact, 10}, start, 1)[1] - sin(real(1))) <
          1e-25);
}

TEST_CASE("Boost's numbers and the library's models go with Eigen vectors") {
    using real = furiko::bin_bits<512>;
    using vector = Eigen::Matrix<real, 2, 1>;
    const auto decay = [](const auto& x, const auto& t) { return -t * x; };
    const vector end = stepping::after(decay, furiko::euler{0.1_exact}, vector(1, 2), 0.2_exact);
    CHECK(abs(end[1] - real(198) / 100) < 1e-150);

    const furiko::rigid_chain<double, 1> rod;
    const auto derived =
        furiko::from_lagrangian<double, 1>([](const auto& q, const auto& v, const auto& /*t*/) {
            return Eigen::Vector2<furiko::expression>(v[0], v[0]).squaredNorm() / 12 + cos(q[0]) / 2;
        });
    const Eigen::Vector2d start(1, 0);
    const furiko::gauss_legendre method{0.1};
    CHECK((stepping::after(rod, method, start, 1) - stepping::after(derived, method, start, 1)).norm() <
          1e-14);

    const auto too_long = [](const auto& x, const auto& /*t*/) { return x.template replicate<2, 1>(); };
    CHECK_THROWS_WITH(stepping::after(too_long, furiko::euler{0.1}, Eigen::VectorXd(start), 1),
                      ContainsSubstring("has 4 components"));
}

TEST_CASE("Eigen's careful norms and its SVD work on any_bits") {
    using furiko::any_bits;
    const furiko::precision_scope scope(200);
    const Eigen::Matrix<any_bits, 2, 1> legs(3, 4);
    CHECK(abs(legs.stableNorm() - 5) < 1e-58);
    CHECK(abs(legs.hypotNorm() - 5) < 1e-58);
    // The singular values of a shear by 1 are the golden ratio and its inverse.
    Eigen::Matrix<any_bits, 2, 2> shear;
    shear << 1, 1, 0, 1;
    CHECK(abs(Eigen::JacobiSVD(shear).singularValues()[0] - (1 + sqrt(any_bits(5))) / 2) < 1e-58);
}
