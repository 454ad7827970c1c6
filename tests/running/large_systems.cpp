#include <furiko/methods/gauss_legendre.hpp>

#include "running/adaptive_support.hpp"

#include <numeric>
#include <random>

namespace adaptive_test {

using namespace furiko::literals;

/// The heat equation, with its points in a random order. Its slowest mode decays at a known rate.
class shuffled_rod {
public:
    explicit shuffled_rod(std::size_t points) : places_(points) {
        std::iota(places_.begin(), places_.end(), 0U);
        std::shuffle(places_.begin(), places_.end(), std::mt19937(7));
    }

    template <class State, class T>
    State operator()(const State& u, const T& /*t*/) const {
        State rates = u;
        for (std::size_t i = 0, n = places_.size(); i < n; ++i)
            rates[places_[i]] =
                T((n + 1) * (n + 1)) * ((i > 0 ? u[places_[i - 1]] : T(0)) - 2 * u[places_[i]] +
                                        (i + 1 < n ? u[places_[i + 1]] : T(0)));
        return rates;
    }

    template <class T>
    std::vector<T> mode_at(const T& t) const {
        using std::exp, std::sin, std::atan;
        const T gaps = T(places_.size() + 1), angle = 4 * atan(T(1)) / gaps, root = 2 * gaps * sin(angle / 2);
        std::vector<T> u(places_.size());
        for (std::size_t i = 0; i < u.size(); ++i)
            u[places_[i]] = exp(-root * root * t) * sin(T(i + 1) * angle);
        return u;
    }

private:
    std::vector<std::size_t> places_;
};

template <class T, class Method>
T error_on_rod(std::size_t points, const Method& method) {
    using std::abs;
    const shuffled_rod rod(points);
    const auto end = integrate(rod, method, rod.mode_at(T(0)), {.until = 0.125_exact}).value();
    const auto expected = rod.mode_at(T(1) / 8);
    T most = 0;
    for (std::size_t i = 0; i < points; ++i) most = std::max<T>(most, abs(end[i] - expected[i]));
    return most;
}

TEST_CASE("implicit methods find a band in any order, far past the size of a full matrix") {
    CHECK(error_on_rod<double>(8000, radau{.tolerance = 1e-8}) < 1e-8);
    CHECK(error_on_rod<double>(4000, gauss_legendre{1.0 / 128, 2}) < 1e-7);
    const precision_scope scope(128);
    CHECK(error_on_rod<any_bits>(40, radau{.tolerance = 1e-24_exact}) < 1e-23_exact);
}

TEST_CASE("the order of elimination adds few entries to a shuffled band or an arrow") {
    std::vector<std::uint32_t> places(500);
    std::iota(places.begin(), places.end(), 0U);
    std::shuffle(places.begin(), places.end(), std::mt19937(3));
    detail::sparsity band, arrow;
    for (std::size_t i = 1; i < places.size(); ++i) {
        band.insert(band.end(), {{places[i - 1], places[i]}, {places[i], places[i - 1]}});
        arrow.insert(arrow.end(), {{places[0], places[i]}, {places[i], places[0]}});
    }
    for (const detail::sparsity& entries : {band, arrow})
        CHECK(detail::elimination(500, entries).columns.size() == 500 + entries.size());
}

TEST_CASE("the recording of many events grows only with their number") {
    const auto size = [](const std::string& count) {
        const ode_system system =
            parse_ode("x[1.." + count + "]'=1; global 1 x[1.." + count + "]-2 {x[j]=0}");
        std::size_t nodes = 0;
        for (const auto& each : system.recorded().events)
            nodes += each.when.size() + each.reset->size() + each.reset->outputs.size();
        return nodes;
    };
    CHECK(size("2000") == 10 * size("200"));

    const ode_system saw = parse_ode("x'=1; global 1 x-1 {x=0}").with_events_unlisted();
    const auto run = integrate(saw, taylor{}, doubles{0}, {.until = 100.5});
    CHECK((run.events.empty() && std::abs(run.state[0] - 0.5) < 1e-12));
}

} // namespace adaptive_test
