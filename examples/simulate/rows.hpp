#pragma once

#include "support/models.hpp"
#include "support/radius.hpp"

#include <furiko/io/csv.hpp>

#include <functional>
#include <iostream>
#include <optional>
#include <stdexcept>

namespace simulate {

/// Prints the state, then the further columns of a text or the energy of a built-in model, and for the free
/// pendulum what becomes of its rod. The error of the row, if it is known, comes last.
template <furiko::scalar T>
class rows {
public:
    using energy_function = std::function<T(const std::vector<T>&)>;

    /// `error_name` heads the last column, if there is one. The samples then bring their further columns.
    rows(const examples::problem& problem, energy_function energy, const std::string& error_name)
        : problem_(problem), energy_(std::move(energy)), pendulum_(pendulum_of(problem)) {
        if (error_name.empty())
            plain_.emplace(std::cout, header(problem.column_names()));
        else
            with_error_.emplace(
                std::cout, header(problem.column_names()),
                furiko::csv_column<error_column>{error_name, [this](const auto&) { return error_; }});
    }
    rows(const rows&) = delete;
    rows& operator=(const rows&) = delete;

    void operator()(const std::vector<T>& x, const T& t, const std::optional<std::vector<T>>& errors) {
        if (plain_) return (*plain_)(with_columns(x, t), t);
        const std::vector<T> row = printed_part(x);
        error_ = errors ? largest(row, printed_part(*errors)) : "";
        (*with_error_)(row, t);
    }

private:
    using error_column = std::function<std::string(const std::vector<T>&)>;

    static std::optional<furiko::free_pendulum<T>> pendulum_of(const examples::problem& problem) {
        const auto* found = std::get_if<furiko::free_pendulum<furiko::any_bits>>(&problem.model);
        return found ? std::optional(furiko::model_cast<T>(*found)) : std::nullopt;
    }

    std::vector<std::string> header(std::vector<std::string> names) const {
        if (energy_) names.emplace_back("energy");
        if (pendulum_) names.insert(names.end(), {"tension", "residual"});
        return names;
    }

    std::vector<T> with_columns(const std::vector<T>& x, const T& t) const {
        std::vector<T> row = problem_.columns(x, t);
        if (energy_) row.push_back(energy_(x));
        if (pendulum_) row.insert(row.end(), {pendulum_->tension(x, t), pendulum_->residual(x).length});
        if (energy_ && !furiko::detail::all_in_range(row))
            throw std::runtime_error("stopped at t = " + furiko::to_string(t, 12) +
                                     ": the state has grown until its energy is not finite");
        return row;
    }

    /// Without the parameters that a text's events set.
    std::vector<T> printed_part(std::vector<T> values) const {
        if (const furiko::ode_system* text = problem_.from_text())
            values.erase(values.begin() + static_cast<std::ptrdiff_t>(text->equations()),
                         values.begin() + static_cast<std::ptrdiff_t>(text->size()));
        return values;
    }

    /// A column that is undefined shows that by itself.
    static std::string largest(const std::vector<T>& row, const std::vector<T>& errors) {
        furiko::any_bits most = 0;
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (!furiko::detail::in_range(row[i])) continue;
            if (!furiko::detail::in_range(errors[i])) return "inf";
            most = fmax(most, examples::radius_of_text(row[i], errors[i]));
        }
        return examples::radius_text(most);
    }

    const examples::problem& problem_;
    energy_function energy_;
    std::optional<furiko::free_pendulum<T>> pendulum_;
    std::string error_;
    std::optional<furiko::csv_writer<>> plain_;
    std::optional<furiko::csv_writer<error_column>> with_error_;
};

} // namespace simulate
