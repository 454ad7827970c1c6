#include "runs.hpp"

#include <functional>
#include <furiko/methods/euler.hpp>
#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/heun.hpp>
#include <furiko/methods/newmark.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/henon_heiles.hpp>

namespace bench {
namespace {

/// The fixed-step method that a request names, so that the run is compiled once for all of them.
struct named_method {
    furiko::exact dt;
    request asked;

    /// True of those that are sent to the engine.
    static constexpr bool is_explicit = true;
    bool suits_engine() const { return name() != "newmark" && name() != "gauss_legendre"; }
    std::string name() const { return asked["method"]; }

    template <class Model, class State, class T = typename State::value_type>
    std::function<bool(const Model&, State&, const T&, const T&)> stepper(const Model& model,
                                                                          const State& x) const {
        using furiko::detail::make_stepper;
        if (name() == "euler") return make_stepper(furiko::euler{dt}, model, x);
        if (name() == "heun") return make_stepper(furiko::heun{dt}, model, x);
        if (name() == "rk4") return make_stepper(furiko::rk4{dt}, model, x);
        if (name() == "verlet") return make_stepper(furiko::verlet{dt, asked.integer("order")}, model, x);
        if constexpr (furiko::scalar<T>) {
            if (name() == "newmark") return make_stepper(furiko::newmark{dt}, model, x);
            if (name() == "gauss_legendre")
                return make_stepper(furiko::gauss_legendre{dt, asked.integer("order") / 2}, model, x);
        }
        asked.refuse("method");
    }
};

/// Hénon–Heiles suits every method, Verlet too.
template <class T>
reply henon_heiles_in(const request& asked) {
    using namespace furiko::literals;
    const furiko::henon_heiles<T> model;
    const auto first = in_scalar<T>(start(0, -0.15_exact, 0.47_exact, 0.05_exact));
    furiko::run_options<std::array<T, 4>> options{.until = furiko::parse(asked["until"])};
    if (asked["method"] == "taylor") {
        const furiko::taylor method{.tolerance = furiko::parse(asked["tolerance"])};
        return timed([&] { return integrate(model, method, first, options); });
    }
    const named_method method{furiko::parse(asked["dt"]), asked};
    if constexpr (std::same_as<T, furiko::any_bits>)
        if (method.suits_engine()) options.path = furiko::path::engine;
    return timed([&] { return integrate(model, method, first, options); });
}

} // namespace

reply with_any_method(const request& asked) {
    if (asked.integer("bits") == 53) return henon_heiles_in<double>(asked);
    const furiko::precision_scope scope(asked.integer("bits"));
    return henon_heiles_in<furiko::any_bits>(asked);
}

} // namespace bench
