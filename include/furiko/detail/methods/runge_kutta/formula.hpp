#pragma once

#include <cmath>
#include <furiko/detail/methods/runge_kutta/error_scale.hpp>
#include <furiko/detail/methods/runge_kutta/stage_clocks.hpp>
#include <memory>
#include <span>
#include <vector>

// The two parts that a Runge-Kutta method with step control is made of: a model, and the formula of a step.
namespace furiko::detail {

/// The rates of a model, whatever its type.
template <scalar T>
class vector_field {
public:
    virtual ~vector_field() = default;

    /// They are NaN where the model is not defined.
    virtual void rates(std::span<const T> x, const T& t, std::span<T> out) = 0;
    std::vector<T> rates_at(std::span<const T> x, const T& t) {
        std::vector<T> found(x.size());
        rates(x, t, found);
        return found;
    }
    /// Takes the parameters of a member, if it calls the model itself.
    virtual void take_parameters(const std::vector<exact>& /*values*/) {}

    const std::vector<T>& constants_at(const T& t) {
        if (clocks->count() > 0) clocks->read(t, std::span(constants).last(clocks->count()));
        return constants;
    }

    /// A tape reads these after the time: a member's inputs, the switches' flags, the held values, and the
    /// clocks as they were last read.
    std::vector<T> constants;
    const stage_clocks<T>* clocks = nullptr;
};

template <scalar T>
class step_formula {
public:
    struct verdict {
        /// In units of what is allowed. NaN if a stage is undefined.
        T error;
        bool has_converged = true;
        /// The next step may be at most this many doublings longer.
        double room = 3;
    };
    /// What the formula may reuse from the call before.
    enum class relation { none, same_start, goes_on };

    virtual ~step_formula() = default;

    /// Tries a step of h from (x, t), whose end is at the time `end`.
    virtual verdict attempt(std::span<const T> x, const T& t, const T& h, const T& end, relation to_last,
                            const error_scale<T>& allowed) = 0;
    /// Of the last attempt, in the fraction of the step.
    virtual std::vector<T> polynomial(std::size_t component) const = 0;
    std::vector<std::vector<T>> polynomials(std::size_t count) const {
        std::vector<std::vector<T>> all(count);
        for (std::size_t i = 0; i < count; ++i) all[i] = polynomial(i);
        return all;
    }
    /// How far a polynomial may stray from the line between its ends.
    virtual T sway(std::size_t component) const {
        using std::abs;
        const std::vector<T> terms = polynomial(component);
        T total = 0;
        for (std::size_t k = 2; k < terms.size(); ++k) total += abs(terms[k]);
        return total;
    }
    /// Turns h times a change of the rates into the change of the last attempt.
    virtual void damp(std::vector<T>& /*change*/) {}

    /// The end of the last attempt. The stepper keeps further values behind the model's components.
    std::vector<T> finish;
    /// That of the polynomials. The estimated error falls like the next higher power of the step.
    int degree = 0;
    /// Through how many components in a row such a change travels besides.
    int links = 1;
    /// The estimated error shows at most one part in this many of it.
    int dilution = 1;
};

/// What each thread of a run has for itself.
template <scalar T>
struct method_parts {
    std::unique_ptr<vector_field<T>> field;
    std::unique_ptr<step_formula<T>> formula;
};

/// The coefficients of the polynomial with these values at these rising nodes. Newton's divided differences
/// keep its values accurate, where a matrix that is multiplied out beforehand would lose 2.5 bits a node.
template <scalar T>
std::vector<T> interpolated(const std::vector<T>& nodes, std::vector<T> values) {
    const std::size_t last = nodes.size() - 1;
    for (std::size_t k = 1; k <= last; ++k)
        for (std::size_t i = last; i >= k; --i)
            values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - k]);
    for (std::size_t k = last; k-- > 0;)
        for (std::size_t i = k; i < last; ++i) values[i] -= nodes[k] * values[i + 1];
    return values;
}

} // namespace furiko::detail
