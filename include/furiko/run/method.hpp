#pragma once

#include <functional>
#include <furiko/basics/method.hpp>
#include <furiko/detail/methods/step_limits.hpp>
#include <optional>

namespace furiko {
namespace detail {

struct plan;
struct run_request;
using planner = std::function<plan(const run_request&)>;

/// `taylor`, `dopri5` or `radau`.
template <class Method>
concept adaptive_method = std::convertible_to<Method, step_limits> && requires {
    Method::must_record;
};

/// Makes a `core::method` that serves every model and precision. furiko/core.hpp defines it.
template <class Method>
struct method_at_run_time;

} // namespace detail

/// What `integrate` takes as a method.
template <class Method>
concept method = fixed_step_method<Method> || detail::adaptive_method<Method>;

namespace core {

/// Any method as a value, such as rk4{dt}, taylor{} or one of your own.
class method {
public:
    template <furiko::method Method>
    method(const Method& given) : method(detail::method_at_run_time<Method>::of(given)) {}

    const std::string& name() const { return name_; }
    /// Missing if it chooses its own steps.
    const std::optional<exact>& dt() const { return dt_; }
    /// Whether it has a fixed step that the engine can take.
    bool is_explicit() const { return is_explicit_; }

    // The rest is for the library.
    method(std::string name, detail::planner planning, std::optional<exact> dt = {}, bool explicitly = false)
        : plan(std::move(planning)), name_(std::move(name)), dt_(std::move(dt)), is_explicit_(explicitly) {}

    detail::planner plan;

    /// Set if it is Taylor's.
    std::optional<detail::step_limits> taylor;

private:
    std::string name_;
    std::optional<exact> dt_;
    bool is_explicit_;
};

} // namespace core
} // namespace furiko
