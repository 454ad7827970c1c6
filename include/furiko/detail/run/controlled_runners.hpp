#pragma once

#include <furiko/detail/methods/runge_kutta/controlled_step.hpp>
#include <furiko/detail/methods/runge_kutta/dormand_prince.hpp>
#include <furiko/detail/methods/runge_kutta/driven_formula.hpp>
#include <furiko/detail/methods/runge_kutta/radau_formula.hpp>
#include <furiko/detail/run/adaptive_runner.hpp>

// The parts of `dopri5` and `radau` that depend on the arithmetic alone.
namespace furiko::detail {

template <scalar T>
runner_factory controlled_runners(controlled_method<T> method, adaptive_job run) {
    run.tolerance_bits = method.allowed.bits;
    return [method = std::make_shared<const controlled_method<T>>(std::move(method)),
            run = std::make_shared<const adaptive_job>(std::move(run))] {
        const bits_scope scope(run->working_bits());
        return std::make_unique<adaptive_runner<controlled_step<T>>>(run, method);
    };
}

/// `rates` is the tape from which the Jacobian is derived, or a failed one.
template <scalar T>
method_parts<T> radau_parts(std::unique_ptr<vector_field<T>> field, const tape& rates, std::size_t size,
                            std::size_t stages) {
    auto formula = std::make_unique<radau_formula<T>>(*field, rates, size, stages);
    return {std::move(field), std::move(formula)};
}

template <scalar T, class Field>
method_parts<T> dopri5_parts(std::unique_ptr<Field> field, std::size_t size) {
    auto formula = std::make_unique<dormand_prince<Field, T>>(*field, size);
    return {std::move(field), std::move(formula)};
}

/// Adds the tape to the parts that call a model which reads the time.
template <scalar T>
method_parts<T> driven_parts(method_parts<T> compiled, const switched_tapes& tapes) {
    auto [field, on_tape] =
        dopri5_parts<T>(std::make_unique<recorded_field<T>>(tapes), tapes.rates.outputs.size());
    auto formula = std::make_unique<driven_formula<T>>(std::move(compiled), std::move(on_tape), *field);
    return {std::move(field), std::move(formula)};
}

#define FURIKO_RUNGE_KUTTA(linkage, T)                                                                       \
    linkage template runner_factory controlled_runners(controlled_method<T>, adaptive_job);                  \
    linkage template method_parts<T> radau_parts(std::unique_ptr<vector_field<T>>, const tape&, std::size_t, \
                                                 std::size_t);                                               \
    linkage template method_parts<T> driven_parts(method_parts<T>, const switched_tapes&);                   \
    linkage template method_parts<T> dopri5_parts<T>(std::unique_ptr<recorded_field<T>>, std::size_t)

#ifdef FURIKO_COMPILED
FURIKO_RUNGE_KUTTA(extern, double);
FURIKO_RUNGE_KUTTA(extern, any_bits);
#endif

} // namespace furiko::detail
