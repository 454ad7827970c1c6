#pragma once

#include <furiko/basics/method.hpp>
#include <furiko/detail/methods/composition.hpp>
#include <furiko/detail/methods/structure.hpp>
#include <string>
#include <vector>

namespace furiko {
namespace detail {

template <state_vector State>
class verlet_stepper {
    using T = value_t<State>;

public:
    template <class Model>
    verlet_stepper(int order, const Model& model, const State& example) {
        static_assert(!declares_velocity_dependence<Model>,
                      "verlet needs forces that do not depend on the velocities, and this model's do: use "
                      "gauss_legendre, which is symplectic too");
        require(order == 2 || order == 4 || order == 6 || order == 8,
                "the order of verlet must be 2, 4, 6 or 8");
        require_halves(example, "verlet");
        if constexpr (!has_acceleration<Model, State>) {
            const tape recorded = record_model<State>(model, size_of(example));
            if (recorded.failure.empty())
                accept(structure_of(recorded));
            else
                probes_left_ = probed_steps;
        }
        if constexpr (scalar<T>)
            for (const any_bits& w : composition_weights(order, scalar_traits<T>::stored_bits()))
                weights_.push_back(narrow<T>(w));
        else // the engine has some guard bits
            for (const any_bits& w : composition_weights(order, working_bits() + 256))
                weights_.emplace_back(w);
    }

    /// Half a kick, a drift and half a kick for each weight. Kicks that follow each other are done as one.
    template <class Model>
    bool operator()(const Model& model, State& x, const T& t, const T& h) {
        if constexpr (scalar<T>)
            if (probes_left_ > 0) {
                accept(probe_structure(model, x, t));
                --probes_left_;
            }
        T now = t;
        T previous = 0;
        for (const T& weight : weights_) {
            const T part = weight * h;
            kick(model, x, now, (previous + part) / 2);
            drift(model, x, now, part);
            now += part;
            previous = part;
        }
        kick(model, x, t + h, previous / 2);
        return true;
    }

private:
    void accept(const structure& found) {
        require(found.separable,
                "verlet needs a state of positions, then velocities, and forces that do not depend on the "
                "velocities, which this model does not have: use gauss_legendre, which is symplectic too");
        second_order_ = found.second_order;
    }

    template <class Model>
    static void kick(const Model& model, State& x, const T& t, const T& h) {
        const std::size_t n = size_of(x) / 2;
        if constexpr (has_acceleration<Model, State>) {
            const auto a = model.acceleration(std::span<const T>(x.data(), n), t);
            require_length(size_of(a), n, "the model's acceleration");
            for (std::size_t i = 0; i < n; ++i) at(x, n + i) += h * at(a, i);
        } else {
            const State rate = rates(model, x, t);
            for (std::size_t i = n; i < 2 * n; ++i) at(x, i) += h * at(rate, i);
        }
    }

    template <class Model>
    void drift(const Model& model, State& x, const T& t, const T& h) const {
        const std::size_t n = size_of(x) / 2;
        if (second_order_) {
            for (std::size_t i = 0; i < n; ++i) at(x, i) += h * at(x, n + i);
        } else { // the second half holds momenta
            const State rate = rates(model, x, t + h / 2);
            for (std::size_t i = 0; i < n; ++i) at(x, i) += h * at(rate, i);
        }
    }

    std::vector<T> weights_;
    bool second_order_ = true;
    int probes_left_ = 0;
};

} // namespace detail

/// Velocity Verlet, or its composition of order 4, 6 or 8: symplectic and time-reversible. The state is the
/// positions, then the velocities or momenta, and the forces must depend on positions and time alone.
template <detail::step_size Step>
struct verlet {
    Step dt;
    int order = 2;

    static constexpr bool is_explicit = true;
    std::string name() const { return order == 2 ? "verlet" : "verlet of order " + std::to_string(order); }

    template <class Model, state_vector State>
    detail::verlet_stepper<State> stepper(const Model& model, const State& example) const {
        return {order, model, example};
    }
};

template <class Step>
verlet(Step, int = 2) -> verlet<Step>;

} // namespace furiko
