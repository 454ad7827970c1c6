#pragma once

#include <furiko/detail/analysis/orbits/periodicity.hpp>
#include <furiko/detail/catalogue/description.hpp>
#include <furiko/detail/numbers/text.hpp>
#include <furiko/numbers/parse.hpp>

namespace furiko {
namespace detail {

FURIKO_INLINE std::size_t place_of(std::string_view given, const std::vector<std::string>& names) {
    const std::string_view wanted = trimmed(given);
    const auto is_alike = [&](const std::string& name) {
        const auto lower = [](char letter) {
            return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
        };
        return std::equal(name.begin(), name.end(), wanted.begin(), wanted.end(),
                          [&](char a, char b) { return lower(a) == lower(b); });
    };
    auto found = std::find(names.begin(), names.end(), wanted);
    if (found == names.end()) found = std::find_if(names.begin(), names.end(), is_alike);
    return static_cast<std::size_t>(found - names.begin());
}

FURIKO_INLINE std::string listed(const std::vector<std::string>& names, const char* between) {
    constexpr std::size_t most = 20;
    std::string list;
    for (std::size_t i = 0; i < names.size() && i <= most; ++i)
        list.append(i == 0 ? "" : between).append(i < most ? names[i] : "...");
    return names.empty() ? "none" : list;
}

inline model_parts described(const ode_system& given) {
    const auto system = std::make_shared<const ode_system>(given);
    const auto all = std::make_shared<model_description>();
    all->names = system->names();
    all->names.resize(system->equations());
    all->column_names = system->column_names();
    if (system->has_energy()) all->column_names.emplace_back("energy");
    all->size = system->size();
    all->defaults = system->defaults();
    all->columns = [system](const expressions& x, const expression& t) {
        expressions values = system->columns(x, t);
        if (system->has_energy()) values.push_back(system->energy(x, t));
        return values;
    };
    all->compiled = {[system](const std::vector<double>& x, double t) { return (*system)(x, t); },
                     [system](const std::vector<double>& x) { return system->geometry(x); }};
    all->start = [system](const core::precision& wanted) {
        const bits_scope scope(wanted.bits());
        const core::start own = system->start<any_bits>().in_core();
        return core::start(own.exact_values(), own.errors(), wanted);
    };
    all->rebuild = [system](const parameter_set<any_bits>& parameters) {
        return system->rebuild(parameters);
    };
    all->record = [system] { return *system; };
    model_parts parts = recorded_parts(*system);
    parts.description = all;
    return parts;
}

} // namespace detail

namespace core {

FURIKO_INLINE model::model(const ode_system& system) : model(detail::described(system)) {}

FURIKO_INLINE std::size_t model::size() const { return parts_.description->size; }
FURIKO_INLINE const std::vector<std::string>& model::names() const { return parts_.description->names; }
FURIKO_INLINE const ode_defaults& model::defaults() const { return parts_.description->defaults; }
FURIKO_INLINE const ode_system& model::system() const { return parts_.description->system(); }
FURIKO_INLINE const std::vector<std::string>& model::column_names() const {
    return parts_.description->column_names;
}
FURIKO_INLINE column_function model::columns() const { return parts_.description->columns; }

FURIKO_INLINE model model::with_parameter(std::string_view name, const exact_for<real>& value) const {
    parameter_set<any_bits> changed = parameters();
    changed.set(name, value);
    return parts_.description->rebuild(changed);
}

FURIKO_INLINE std::size_t model::component(std::string_view given) const {
    using namespace detail;
    if (const std::size_t place = place_of(given, names()); place < names().size()) return place;
    const exact number = trimmed(given).find_first_of("+-0123456789") == 0 ? parse(given) : -1;
    require(number >= 0 && number < names().size() && fraction::denominator(number) == 1,
            in_quotes(given) + " is not one of " + listed(names(), ",") + ", nor a whole number below " +
                std::to_string(names().size()) + "; they count from 0");
    return static_cast<std::size_t>(fraction::numerator(number));
}

FURIKO_INLINE std::string model::parameter_name(std::string_view given) const {
    using namespace detail;
    const auto all = generate_state<std::vector<std::string>>(
        parameters().size(), [&](std::size_t i) { return parameters().name(i); });
    const std::size_t place = place_of(given, all);
    require(place < all.size(),
            "the model has no parameter " + in_quotes(trimmed(given)) + "; it has " + listed(all, ", "));
    return all[place];
}

FURIKO_INLINE std::vector<bool> model::angles() const {
    const detail::core_scope scope(53);
    const bool has_start = parts_.system == nullptr || system().recorded().start;
    return detail::angles_of(system().recorded(),
                             has_start ? start(53).held() : std::vector<any_bits>(size()));
}

FURIKO_INLINE core::start model::start(const precision& wanted) const {
    const detail::core_scope scope(wanted);
    return parts_.description->start(wanted);
}

FURIKO_INLINE std::string model::check(const core::start& other) const {
    detail::require_length(other.size(), size(), "the start");
    const detail::core_scope scope(other.precision());
    return parts_.description->check ? parts_.description->check(other) : "";
}

FURIKO_INLINE state model::columns(const state& x, const real& t) const {
    detail::require_length(x.size(), size(), "the state");
    if (column_names().empty()) return {};
    const detail::core_scope scope(x[0].bits());
    return x[0].is_double() ? parts_.description->columns_at<double>(x, t)
                            : parts_.description->columns_at<any_bits>(x, t);
}

FURIKO_INLINE std::vector<double> model::operator()(const std::vector<double>& x, double t) const {
    return parts_.description->compiled(x, t);
}
FURIKO_INLINE geometry model::geometry(const std::vector<double>& x) const {
    return parts_.description->compiled.geometry(x);
}

} // namespace core
} // namespace furiko
