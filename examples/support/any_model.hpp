#pragma once

#include <furiko/models/arenstorf.hpp>
#include <furiko/models/cart_pendulum.hpp>
#include <furiko/models/free_pendulum.hpp>
#include <furiko/models/henon_heiles.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/models/rossler.hpp>
#include <furiko/models/spring_chain.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace examples {

/// One of the library's models, chosen at run time, so that a program compiles each method only once.
template <furiko::number T>
class any_model {
public:
    using state = std::vector<T>;

    template <furiko::has_parameters Model>
    explicit any_model(Model model) : held_(std::make_shared<holder<Model>>(std::move(model))) {}

    state operator()(const state& x, const T& t) const { return held_->call(form::rates, x, t); }

    // For a model that lacks one of these forms, they change nothing.
    state to_momenta(const state& x, const T& t) const { return held_->call(form::momenta, x, t); }
    state to_velocities(const state& z, const T& t) const { return held_->call(form::velocities, z, t); }
    state canonical_rates(const state& z, const T& t) const { return held_->call(form::canonical, z, t); }
    state project(const state& x) const { return held_->call(form::projection, x, T(0)); }

    /// The model itself if it is a Model, else null.
    template <class Model>
    const Model* as() const {
        const auto* found = dynamic_cast<const holder<Model>*>(held_.get());
        return found ? &found->model : nullptr;
    }

    const furiko::parameter_set<T>& parameters() const { return held_->parameters(); }

    template <furiko::number U>
    any_model<U> rebuild(const furiko::parameter_set<U>& parameters) const {
        using namespace furiko;
        return rebuild_among<triple_pendulum<T>, rigid_chain<T>, spring_chain<T>, cart_pendulum<T>,
                             free_pendulum<T>, lorenz<T>, rossler<T>, henon_heiles<T>, arenstorf<T>>(
            parameters);
    }

    /// Zero for a model that has none.
    T energy(const state& x) const { return held_->energy(x); }
    furiko::geometry geometry(const state& x) const { return held_->geometry(x); }

private:
    enum class form { rates, momenta, velocities, canonical, projection };

    struct interface {
        virtual ~interface() = default;
        virtual state call(form which, const state& x, const T& t) const = 0;
        virtual const furiko::parameter_set<T>& parameters() const = 0;
        virtual T energy(const state& x) const = 0;
        virtual furiko::geometry geometry(const state& x) const = 0;
    };

    template <class Model>
    struct holder final : interface {
        explicit holder(Model given) : model(std::move(given)) {}

        state call(form which, const state& x, const T& t) const override {
            const auto listed = [](const auto& values) { return state(values.begin(), values.end()); };
            if constexpr (furiko::has_momenta<Model, state>) {
                if (which == form::momenta) return listed(model.to_momenta(x, t));
                if (which == form::velocities) return listed(model.to_velocities(x, t));
                if (which == form::canonical) return listed(model.canonical_rates(x, t));
            }
            if constexpr (furiko::has_projection<Model, state>)
                if (which == form::projection) return listed(model.project(x));
            return which == form::rates || which == form::canonical ? listed(model(x, t)) : x;
        }
        const furiko::parameter_set<T>& parameters() const override { return model.parameters(); }
        T energy(const state& x) const override {
            if constexpr (furiko::scalar<T> && furiko::has_energy<Model, state>) return model.energy(x);
            return 0;
        }
        furiko::geometry geometry(const state& x) const override {
            if constexpr (furiko::scalar<T>) return model.geometry(x);
            return {};
        }

        Model model;
    };

    template <class First, class... Others, class U>
    any_model<U> rebuild_among(const furiko::parameter_set<U>& parameters) const {
        if constexpr (sizeof...(Others) > 0)
            if (!as<First>()) return rebuild_among<Others...>(parameters);
        return any_model<U>(as<First>()->rebuild(parameters));
    }

    std::shared_ptr<const interface> held_;
};

} // namespace examples
