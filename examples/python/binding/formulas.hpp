#pragma once

// What Python has recorded of a function, to be recorded again by the library.

#include "numbers.hpp"

#include <furiko/mechanics/hamiltonian.hpp>
#include <furiko/mechanics/lagrangian.hpp>

#include <map>
#include <variant>

namespace binding {

using furiko::expression;
using expressions = std::vector<expression>;

/// A list of operations, each on earlier ones. It needs neither Python nor its lock.
class formulas {
public:
    /// A node is ("input", index), ("constant", number), or the name of an operation and its operands.
    formulas(const nb::list& nodes, const nb::list& outputs) {
        const auto made = std::make_shared<program>();
        for (const nb::handle node : nodes) {
            const auto name = nb::cast<std::string>(node[0]);
            step& next = made->steps.emplace_back();
            if (name == "constant") {
                next.constant = number_from(node[1]);
                continue;
            }
            if (name != "input") next.apply = operations().at(name);
            for (std::size_t i = 1; i < nb::len(node); ++i)
                next.operands.at(i - 1) = nb::cast<std::size_t>(node[i]);
        }
        for (const nb::handle each : outputs) made->outputs.push_back(nb::cast<std::size_t>(each));
        program_ = made;
    }

    /// The inputs are the time, the state and the parameters.
    expressions operator()(const expressions& x, const expression& t,
                           const furiko::parameter_set<expression>& parameters = {}) const {
        expressions inputs{t};
        inputs.insert(inputs.end(), x.begin(), x.end());
        for (std::size_t i = 0; i < parameters.size(); ++i) inputs.push_back(parameters[i]);
        std::vector<value> all;
        all.reserve(program_->steps.size());
        for (const auto& [apply, at, constant] : program_->steps)
            all.push_back(apply      ? apply({all[at[0]], all[at[1]], all[at[2]]})
                          : constant ? value(expression(*constant))
                                     : value(inputs.at(at[0])));
        expressions outputs;
        for (const std::size_t each : program_->outputs) outputs.push_back(std::get<expression>(all[each]));
        return outputs;
    }

private:
    using condition = decltype(expression() < expression());
    using value = std::variant<expression, condition>;

    struct operands {
        const value &first, &second, &third;

        const expression& a() const { return std::get<expression>(first); }
        const expression& b() const { return std::get<expression>(second); }
        const expression& c() const { return std::get<expression>(third); }
        const condition& p() const { return std::get<condition>(first); }
        const condition& q() const { return std::get<condition>(second); }
    };
    using operation = value (*)(const operands&);

    struct step {
        operation apply = nullptr;
        std::array<std::size_t, 3> operands{};
        std::optional<number> constant;
    };
    struct program {
        std::vector<step> steps;
        std::vector<std::size_t> outputs;
    };

    /// By NumPy's names.
    static const std::map<std::string, operation>& operations() {
        // clang-format off
#define OPERATION(name, result) {#name, [](const operands& x) { return value(result); }},
#define UNARY(name, function) OPERATION(name, function(x.a()))
#define BINARY(name, function) OPERATION(name, function(x.a(), x.b()))
#define INFIX(name, symbol) OPERATION(name, x.a() symbol x.b())
        static const std::map<std::string, operation> all{
            INFIX(add, +) INFIX(subtract, -) INFIX(multiply, *) INFIX(divide, /) UNARY(negative, -)
            INFIX(less, <) INFIX(less_equal, <=) INFIX(greater, >) INFIX(greater_equal, >=)
            INFIX(equal, ==) INFIX(not_equal, !=)
            OPERATION(logical_and, x.p() && x.q()) OPERATION(logical_or, x.p() || x.q())
            OPERATION(logical_not, !x.p()) OPERATION(where, furiko::select(x.p(), x.b(), x.c()))
            UNARY(sqrt, sqrt) UNARY(cbrt, cbrt) BINARY(power, pow) BINARY(hypot, hypot)
            UNARY(exp, exp) UNARY(exp2, exp2) UNARY(expm1, expm1) UNARY(erf, erf)
            UNARY(log, log) UNARY(log2, log2) UNARY(log10, log10) UNARY(log1p, log1p)
            UNARY(sin, sin) UNARY(cos, cos) UNARY(tan, tan) UNARY(sinh, sinh) UNARY(cosh, cosh) UNARY(tanh, tanh)
            UNARY(arcsin, asin) UNARY(arccos, acos) UNARY(arctan, atan) BINARY(arctan2, atan2)
            UNARY(arcsinh, asinh) UNARY(arccosh, acosh) UNARY(arctanh, atanh)
            UNARY(absolute, abs) BINARY(minimum, min) BINARY(maximum, max) BINARY(fmin, fmin) BINARY(fmax, fmax)
            BINARY(copysign, copysign) UNARY(floor, floor) UNARY(ceil, ceil) UNARY(trunc, trunc) BINARY(fmod, fmod)};
#undef INFIX
#undef BINARY
#undef UNARY
#undef OPERATION
        // clang-format on
        return all;
    }

    std::shared_ptr<const program> program_;
};

/// A function of the two halves of the state, as mechanics wants it.
inline auto of_halves(const formulas& function) {
    return [function](const expressions& q, const expressions& v, const expression& t,
                      const furiko::parameter_set<expression>& parameters) {
        expressions x = q;
        x.insert(x.end(), v.begin(), v.end());
        return function(x, t, parameters);
    };
}

/// The kind is "rates", "lagrangian" or "hamiltonian".
inline furiko::ode_system system_from(const std::string& kind, const formulas& function,
                                      const formulas* forces, const std::vector<std::string>& names,
                                      const furiko::parameter_set<furiko::any_bits>& parameters) {
    if (kind == "rates") return {furiko::parametric_model(parameters, function), names};
    furiko::mechanics_options<furiko::any_bits, std::dynamic_extent> options{names.size() / 2, parameters};
    if (forces != nullptr) options.forces = of_halves(*forces);
    const std::vector<furiko::any_bits> example(names.size());
    if (kind == "lagrangian")
        return {furiko::from_lagrangian<furiko::any_bits>(of_halves(function), options), example, names};
    return {furiko::from_hamiltonian<furiko::any_bits>(of_halves(function), options), example, names};
}

} // namespace binding
