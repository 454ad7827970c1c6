#pragma once

#include <furiko/detail/catalogue/description.hpp>
#include <furiko/detail/numbers/text.hpp>
#include <furiko/io/formula.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/models/free_pendulum.hpp>

// How a model of the library, its settings and its start become a `core::model`.
namespace furiko::detail {

/// The settings of a built-in model. If a name comes twice, the last one counts.
class catalogue_settings {
public:
    catalogue_settings(std::string_view model, std::string_view text, int bits)
        : model_(model), given_(core::assignments(text)), bits_(bits) {}

    /// Puts each value into the field that has its name.
    void read(const std::vector<std::string>& names, auto&... fields) const {
        for (const auto& each : given_) {
            [[maybe_unused]] std::size_t left = checked_place(each.first, names);
            try {
                ((left-- == 0 ? assign(fields, each.second) : void()), ...);
            } catch (const std::invalid_argument& error) {
                refuse(each.first + ": " + error.what());
            }
        }
    }

private:
    std::size_t checked_place(const std::string& name, const std::vector<std::string>& names) const {
        const std::size_t place = place_of(name, names);
        require(place < names.size(),
                model_ + " has no parameter " + in_quotes(name) + "; it has " + listed(names, ", "));
        return place;
    }

    template <class Number>
    void assign(Number& field, const std::string& text) const {
        field = exact_for<any_bits>(core::evaluate(text, bits_));
    }
    void assign(std::vector<exact_for<any_bits>>& field, const std::string& text) const {
        field = converted_to<std::vector<exact_for<any_bits>>>(core::evaluate_list(text, bits_));
    }
    static void assign(track& field, const std::string& text) {
        const std::size_t place = place_of(text, {"rail", "plane"});
        require(place < 2, in_quotes(text) + " is not one of rail|plane");
        field = place == 0 ? track::rail : track::plane;
    }

    std::string model_;
    std::vector<std::pair<std::string, std::string>> given_;
    int bits_;
};

/// What the catalogue says of a model beside its equations.
struct catalogue_entry {
    std::vector<std::string> names;
    std::function<core::start(const core::precision&)> start;
    std::function<std::string(const core::start&)> check{};
};

template <class Model>
compiled_model compiled_from(const Model& wide) {
    using State = typename model_cast_t<Model, double>::state;
    const auto model = std::make_shared<const model_cast_t<Model, double>>(model_cast<double>(wide));
    return {
        [model](const std::vector<double>& x, double t) {
            return copy_state<std::vector<double>>((*model)(copy_state<State>(x), t));
        },
        [model](const std::vector<double>& x) -> geometry { return model->geometry(copy_state<State>(x)); },
        [model](std::vector<double>& x, double t, double h) {
            const State next = rk4<double>::step(*model, copy_state<State>(x), t, h);
            std::copy(next.begin(), next.end(), x.begin());
        }};
}

template <class Model>
core::model in_catalogue(const Model& given, const catalogue_entry& entry) {
    using Recorded = model_cast_t<Model, expression>;
    constexpr bool has_rod = requires(const Recorded& copy, const expressions& x) { copy.tension(x, x[0]); };
    const auto model = std::make_shared<const Model>(given);
    const auto all = std::make_shared<model_description>();
    all->names = entry.names;
    all->size = entry.names.size();
    if constexpr (has_energy<Recorded, expressions>) all->column_names = {"energy"};
    if constexpr (has_rod) all->column_names = {"energy", "tension", "residual"};
    all->columns = [model]([[maybe_unused]] const expressions& x, [[maybe_unused]] const expression& t) {
        [[maybe_unused]] const Recorded copy = model_cast<expression>(*model);
        expressions values;
        if constexpr (has_energy<Recorded, expressions>) values.push_back(copy.energy(x));
        if constexpr (has_rod) values.insert(values.end(), {copy.tension(x, t), copy.residual(x).length});
        return values;
    };
    all->compiled = compiled_from(*model);
    all->start = entry.start;
    all->check = entry.check;
    all->rebuild = [model, entry](const parameter_set<any_bits>& parameters) {
        return in_catalogue(model->rebuild(parameters), entry);
    };
    all->record = [model, names = entry.names] { return ode_system(*model, names); };
    model_parts parts = recorded_parts(*model);
    parts.names = entry.names;
    parts.description = all;
    return core::model(std::move(parts));
}

} // namespace furiko::detail
