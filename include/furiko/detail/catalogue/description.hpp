#pragma once

#include <furiko/detail/planning/recorded_columns.hpp>
#include <furiko/detail/planning/recorded_model.hpp>
#include <mutex>

namespace furiko::detail {

/// A model in double, as the compiler has built it.
struct compiled_model {
    using state = std::vector<double>;

    std::function<state(const state&, double)> rates;
    std::function<furiko::geometry(const state&)> geometry;
    /// That of a built-in model, in its own kind of state. It is several times as quick as one from `rates`.
    std::function<void(state&, double t, double h)> rk4_step{};

    state operator()(const state& x, double t) const { return rates(x, t); }
};

/// What a `core::model` knows beside the parts that a run needs.
struct model_description {
    std::vector<std::string> names, column_names;
    std::size_t size = 0;
    ode_defaults defaults;
    column_function columns;
    compiled_model compiled;
    std::function<core::start(const core::precision&)> start;
    std::function<std::string(const core::start&)> check;
    std::function<core::model(const parameter_set<any_bits>&)> rebuild;
    /// It owns the model, to which the parts refer.
    std::function<ode_system()> record;

    /// The recording of a chain grows with the cube of its rods, so it waits until it is needed.
    const ode_system& system() const {
        const std::lock_guard lock(mutex_);
        return system_ ? *system_ : system_.emplace(record());
    }

    template <scalar T>
    core::state columns_at(const core::state& x, const core::real& t) const {
        const std::lock_guard lock(mutex_);
        if (!written_columns_) written_columns_ = record_columns(columns, size, {});
        const auto values = bound_columns_.run<std::vector<T>>(*written_columns_, parameter_set<any_bits>(),
                                                               converted_to<std::vector<T>>(x), t.as<T>());
        return converted_to<core::state>(values);
    }

private:
    mutable std::mutex mutex_;
    mutable std::optional<ode_system> system_;
    mutable std::optional<tape> written_columns_;
    bound_tape bound_columns_;
};

/// Letter case matters only where it tells two names apart, as M and m. Returns the number of names if none
/// fits.
std::size_t place_of(std::string_view given, const std::vector<std::string>& names);

/// For a message.
std::string listed(const std::vector<std::string>& names, const char* between);

} // namespace furiko::detail
