#pragma once

#include "program.hpp"

#include <filesystem>
#include <furiko/models/arenstorf.hpp>
#include <furiko/models/cart_pendulum.hpp>
#include <furiko/models/free_pendulum.hpp>
#include <furiko/models/henon_heiles.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/n_body.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/models/rossler.hpp>
#include <furiko/models/spring_chain.hpp>
#include <furiko/system/ode_system.hpp>
#include <optional>

#include <functional>
#include <iostream>
#include <string>
#include <variant>
#include <vector>

namespace examples {

/// One of the library's models or one from text, with its start and the names of its components.
struct problem {
    using wide = furiko::any_bits;

    std::variant<furiko::triple_pendulum<wide>, furiko::rigid_chain<wide>, furiko::spring_chain<wide>,
                 furiko::cart_pendulum<wide>, furiko::free_pendulum<wide>, furiko::lorenz<wide>,
                 furiko::rossler<wide>, furiko::henon_heiles<wide>, furiko::arenstorf<wide>,
                 furiko::n_body<wide>, furiko::ode_system>
        model;
    std::vector<std::string> names;
    /// Empty for the start that a text gives.
    std::vector<furiko::exact> values;
    /// The values are the angles and rates of a rigid chain, from which the springs are to be preloaded.
    bool is_rigid_start = false;

    furiko::ode_system system() const;
    /// Null for a built-in model.
    const furiko::ode_system* from_text() const { return std::get_if<furiko::ode_system>(&model); }
    const furiko::parameter_set<wide>& parameters() const;
    /// Takes an RK4 step by a built-in model's own code, which is quicker than its recording.
    std::function<void(std::vector<double>&, double t, double h)> rk4_step() const;

    /// The names of the components, and then those of a text's further columns.
    std::vector<std::string> column_names() const;
    template <furiko::scalar T>
    std::vector<T> columns(const std::vector<T>& x, const T& t) const {
        std::vector<T> row = x;
        row.resize(names.size());
        if (from_text() != nullptr)
            for (T& each : from_text()->columns(x, t)) row.push_back(std::move(each));
        return row;
    }
    /// The columns that follow the state in a row, to be recorded: a text's `aux`, or else the energy and
    /// what becomes of the free pendulum's rod.
    std::function<std::vector<furiko::expression>(const std::vector<furiko::expression>&,
                                                  const furiko::expression&)>
    further_columns() const;
    /// A component by its name, or by its number from 0.
    std::size_t component(const std::string& flag, const std::string& given) const;
    /// The model's own spelling of a parameter's name.
    std::string parameter(const std::string& flag, const std::string& given) const;

    /// A formula in a text's start is rounded to `bits`, if it is not rational. A proof gets the formula
    /// itself, and so it does for the preloaded springs.
    template <furiko::scalar T>
    furiko::exact_state<std::vector<T>> start(int bits = 0) const {
        const furiko::parameter_set<T> rounded(parameters()); // throws if one is out of T's range
        if (values.empty()) return from_text()->start<T>(bits);
        furiko::exact_state<std::vector<T>> given(values);
        if (from_text() != nullptr) return furiko::exact_state<std::vector<T>>(values, errors_of_own_part());
        if (!is_rigid_start) return given;
        const std::vector<T> x =
            std::get<furiko::spring_chain<wide>>(model).rebuild(rounded).from_rigid(given);
        const std::vector<furiko::exact> held(x.begin(), x.end());
        return furiko::exact_state<std::vector<T>>(held, furiko::detail::errors_against(preloaded(), held));
    }
    /// `values` ends with the parameters that a text's events set, which may come from its formulas.
    furiko::detail::start_balls errors_of_own_part() const;
    /// The start of the springs, as formulas in the rigid chain's angles and rates.
    furiko::detail::start_balls preloaded() const;
};

/// The value of a formula such as 3*pi or 2*pi/w. It is exact if it is rational, and else has this many bits.
furiko::exact formula_value(const std::string& flag, const std::string& formula,
                            const furiko::parameter_set<furiko::any_bits>& parameters, int bits);

/// MODEL or --equations, and --set, --state and --bits, which several programs share.
class model_flags {
public:
    /// That of a built-in model, or else empty.
    std::string name;
    int bits = 53;

    explicit model_flags(program& app);
    model_flags(const model_flags&) = delete;
    model_flags& operator=(const model_flags&) = delete;

    problem read() const;
    /// For pictures and the names of files.
    std::string title() const;
    /// Null for a built-in model.
    const furiko::ode_system* text() const;
    furiko::ode_defaults defaults() const {
        return text() != nullptr ? text()->defaults() : furiko::ode_defaults{};
    }
    /// The end of a run from this time: after the text's `total`, or else after the usual length.
    furiko::exact end_after(const furiko::exact& from, const furiko::exact& usual) const;

    /// Calls job.operator()<T>() with double, or with furiko::any_bits at the chosen precision.
    template <class Job>
    void with_scalar(const Job& job) const {
        if (bits == 53) return job.template operator()<double>();
        const furiko::precision_scope scope(bits);
        job.template operator()<furiko::any_bits>();
    }

private:
    problem with_usual_start() const;

    std::filesystem::path file_;
    std::optional<std::string> equations_;
    mutable std::optional<furiko::ode_system> text_; ///< read when it is first needed
    std::vector<std::string> settings_;
    std::vector<furiko::exact> state_, rigid_state_;
};

} // namespace examples
