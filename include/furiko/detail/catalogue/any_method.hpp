#pragma once

#include <furiko/detail/catalogue/description.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/projected.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>

// Methods for the core, which learns the model and the precision at run time.
namespace furiko::detail {

/// The stepper of any method.
template <class Model, class T>
struct any_stepper {
    std::function<bool(const Model&, std::vector<T>&, const T&, const T&)> step;
    std::string text{};

    bool operator()(const Model& model, std::vector<T>& x, const T& t, const T& h) const {
        return step(model, x, t, h);
    }
    std::string remark() const { return text; }
};

/// Any method with a fixed step, so that the runs of all of them are compiled once.
class any_fixed_method {
public:
    exact dt;
    bool projects = false;
    static constexpr bool is_explicit = true; // of those that have a maker for expressions

    template <fixed_step_method Method>
    explicit any_fixed_method(const Method& method) : dt(step_of<any_bits>(method)), name_(method.name()) {
        add<ode_system, double>(method);
        add<ode_system, any_bits>(method);
        if constexpr (Method::is_explicit) add<ode_system, expression>(method);
        // Such a method needs nothing of a model but its rates.
        if constexpr (requires(const compiled_model& f, const std::vector<double>& x) {
                          method.step(f, x, 0.0, 0.0);
                      })
            add<compiled_model, double>(method);
    }

    std::string name() const { return projects ? "projected " + name_ : name_; }
    template <class Model, class T>
    bool serves() const {
        return std::get<maker<Model, T>>(makers_) != nullptr;
    }

    template <class Model, class T>
    any_stepper<Model, T> stepper(const Model& model, const std::vector<T>& example) const {
        any_stepper<Model, T> inner = std::get<maker<Model, T>>(makers_)(model, example);
        if constexpr (has_projection<Model, std::vector<T>>)
            if (projects) return {projecting_stepper<any_stepper<Model, T>>{inner}, inner.text};
        return inner;
    }

private:
    template <class Model, class T>
    using maker = std::function<any_stepper<Model, T>(const Model&, const std::vector<T>&)>;

    template <class Model, class T, class Method>
    void add(const Method& method) {
        std::get<maker<Model, T>>(makers_) =
            [method](const Model& model, const std::vector<T>& example) -> any_stepper<Model, T> {
            if constexpr (std::same_as<Model, compiled_model> &&
                          std::same_as<Method, rk4<decltype(Method::dt)>>) {
                return {[](const Model& own, std::vector<T>& x, T t, T h) {
                    return own.rk4_step(x, t, h), true;
                }};
            } else {
                const auto stepper = make_stepper(method, model, example);
                if constexpr (requires { stepper.remark(); })
                    return {stepper, stepper.remark()};
                else
                    return {stepper};
            }
        };
    }

    std::string name_;
    std::tuple<maker<ode_system, double>, maker<ode_system, any_bits>, maker<ode_system, expression>,
               maker<compiled_model, double>>
        makers_;
};

core::method fixed_at_run_time(const any_fixed_method& method);
core::method controlled_at_run_time(formula_kind kind, std::string name, const step_limits& limits);

template <class Method>
struct method_at_run_time {
    static core::method of(const Method& method) {
        if constexpr (fixed_step_method<Method>)
            return fixed_at_run_time(any_fixed_method(method));
        else if constexpr (std::same_as<Method, taylor>)
            return taylor_method(method);
        else
            return controlled_at_run_time(std::same_as<Method, radau> ? formula_kind::radau
                                                                      : formula_kind::dopri5,
                                          method.name(), method);
    }
};

} // namespace furiko::detail
