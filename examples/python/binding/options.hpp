#pragma once

// From Python's keywords to the library's options, which have the same names.

#include "formulas.hpp"
#include "guest.hpp"
#include "names.hpp"

#include <nanobind/stl/filesystem.h>

namespace binding {

// clang-format off
#define FURIKO_OPTIONS(X) \
    X(until) X(every) X(times) X(every_step) X(digits) X(prove) X(aim) X(tolerance) X(absolute) X(max_step) \
    X(events) X(columns) X(keep_solution) X(parameters) X(path) X(falling_precision) X(interpolate) X(cost) \
    X(radius) X(max_pieces) X(method) X(transient) X(count) X(settle) X(component) X(surface) X(value) \
    X(direction) X(enclose) X(period) X(fixed) X(fixed_period) X(max_iterations) X(turns) X(loops) \
    X(max_period) X(drive_period) X(steps) X(parameter) X(doublings) X(max_points) X(switches) X(cycles) \
    X(curve) X(curve_until) X(axes) X(measure) X(values) X(duration) X(scale) X(to) X(offset) X(shape) X(seed) \
    X(name) X(when) X(stop) X(record) X(reset) X(rate_of) X(dt) X(order) X(stages) X(beta) X(gamma) X(project) \
    X(checkpoint) X(threads) X(max_steps) X(progress) X(cancelled)
// clang-format on

/// Reads what a call has been given.
class reader {
public:
    /// The precision of the results, and that to which a formula is evaluated.
    int bits, formula_bits;
    guest host;

    /// A model that is only called has no recording, and so no names.
    reader(const core::model* model, int result_bits, int bits_of_formulas)
        : bits(result_bits), formula_bits(bits_of_formulas), model_(model) {}

    template <class T>
    T as(nb::handle given) {
        T made{};
        std::string known = std::exchange(known_, {});
        read(given, made);
        known_ = std::move(known);
        return made;
    }

    /// Takes the keywords that the options have. A keyword that is None keeps its default.
    template <class Options>
    Options take(nb::dict& keywords) {
        Options options{};
        if constexpr (requires { options.cancelled; }) options.cancelled = host.watch({});
        if constexpr (requires { options.from; }) {
            if (model_ != nullptr) options.from = model_->defaults().from;
            take(keywords, "from_", options.from);
        }
#define FURIKO_TAKE(field)                                                                                   \
    if constexpr (requires { options.field; }) take(keywords, #field, options.field);
        FURIKO_OPTIONS(FURIKO_TAKE)
#undef FURIKO_TAKE
        return options;
    }

    /// The same, and no keyword may be left.
    template <class Options>
    Options take_last(nb::dict keywords) {
        auto options = take<Options>(keywords);
        for (const auto& [name, value] : keywords)
            if (!value.is_none())
                throw nb::type_error(("there is no option " + nb::cast<std::string>(name) +
                                      " here; beside those of the call itself it has " + known_)
                                         .c_str());
        return options;
    }

    core::method method(nb::handle given) {
        return core::built_in_method(nb::cast<std::string>(given.attr("name")), settings_of(given));
    }

private:
    template <class T>
    void take(nb::dict& keywords, const char* name, T& option) {
        known_.append(known_.empty() ? "" : ", ").append(name);
        if (!keywords.contains(name)) return;
        const nb::object given = keywords.attr("pop")(name);
        try {
            if (!given.is_none()) option = as<T>(given);
        } catch (const std::invalid_argument& fault) {
            throw std::invalid_argument(name + (": " + std::string(fault.what())));
        } catch (const nb::cast_error&) {
            throw nb::type_error(
                (name + (" cannot be " + std::string(nb::repr(given).c_str()).substr(0, 60))).c_str());
        }
    }

    template <class T>
    void read(nb::handle given, T& to) {
        if constexpr (std::derived_from<T, furiko::exact>) {
            to = model_ ? number_from(given, formula_bits, model_->parameters())
                        : number_from(given, formula_bits);
        } else if constexpr (std::same_as<T, furiko::exact>) {
            to = as<number>(given);
        } else if constexpr (std::same_as<T, bool>) {
            to = static_cast<bool>(nb::bool_(given));
        } else if constexpr (std::is_enum_v<T>) {
            read_name(nb::str(given).c_str(), to);
        } else if constexpr (std::is_arithmetic_v<T>) {
            // Of all whole numbers only a component is ever given by a name.
            const bool is_name = std::same_as<T, std::size_t> && model_ && nb::isinstance<nb::str>(given);
            to = is_name ? static_cast<T>(model_->component(nb::cast<std::string>(given)))
                         : nb::cast<T>(from_package("furiko._numbers", "whole")(given));
        } else if constexpr (requires { to.recorded; }) {
            read_event_function(given, to);
        } else if constexpr (std::constructible_from<T, std::nullptr_t> && !std::is_aggregate_v<T>) {
            to = T([reset = nb::cast<formulas>(given)](expressions& x, const expression& t) {
                x = reset(x, t);
            });
        } else {

            to = take_last<T>(nb::cast<nb::dict>(given.attr("copy")()));
        }
    }

    template <class T>
    void read(nb::handle given, std::optional<T>& to) {
        to = as<T>(given);
    }

    template <class T>
    void read(nb::handle given, std::vector<T>& to) {
        for (const nb::handle each : from_package("furiko._numbers", "listed")(given))
            to.push_back(as<T>(each));
    }

    /// Every text among the options names a parameter.
    void read(nb::handle given, std::string& to) {
        to = model_->parameter_name(nb::cast<std::string>(given));
    }

    void read(nb::handle given, std::function<void(double)>& to) { to = host.calling<double>(given); }
    void read(nb::handle given, std::function<bool()>& to) { to = host.watch(given); }

    void read(nb::handle given, furiko::column_function& to) {
        to = given.is(nb::bool_(true)) ? model_->columns()
                                       : furiko::column_function(nb::cast<formulas>(given));
    }

    static void read(nb::handle given, furiko::checkpoint& to) {
        to = furiko::checkpoint_file(nb::cast<std::filesystem::path>(given[0]), {nb::cast<double>(given[1])});
    }

    void read(nb::handle given, furiko::taylor& to) {
        require(method(given).name().starts_with("taylor"), "only Taylor's method serves here");
        const core::method_settings settings = settings_of(given);
        to = {settings.tolerance, settings.max_step};
    }

    core::method_settings settings_of(nb::handle method) {
        return as<core::method_settings>(method.attr("settings"));
    }

    template <class Enumeration>
    static void read_name(const std::string& name, Enumeration& to) {
        const names all = names_of(to);
        const auto found = std::find(all.begin(), all.end(), name);
        std::string list;
        for (const std::string_view each : all) list.append(list.empty() ? "" : ", ").append(each);
        require(found != all.end(), '"' + name + "\" is not one of " + list);
        to = static_cast<Enumeration>(found - all.begin() + first_value<Enumeration>);
    }

    template <class Function>
    void read_event_function(nb::handle given, Function& to) {
        if (nb::isinstance<formulas>(given))
            to = [when = nb::cast<formulas>(given)](const auto& x, const auto& t) {
                return when(x, t).at(0);
            };
        else if constexpr (!std::same_as<Function, decltype(core::event::when)>)
            to = furiko::untraced([when = host.called(given)](const std::vector<double>& x, double t) {
                return when(x, t).at(0);
            });
    }

    const core::model* model_;
    std::string known_; ///< the keywords that have been looked for
};

/// A start as it was given: some or all components, and for the others those of the model.
class start_request {
public:
    start_request(nb::handle given, reader& read) : bits_(read.bits) {
        for (const nb::handle each : given)
            changes_.emplace_back(read.as<std::size_t>(each[0]), read.as<number>(each[1]));
    }

    core::start operator()(const core::model& model) const {
        std::vector<number> values;
        for (const auto& [index, value] : changes_)
            if (index == values.size()) values.push_back(value);
        return values.size() == model.size() ? core::start(values, bits_) : model.start(bits_).with(changes_);
    }

private:
    int bits_;
    std::vector<std::pair<std::size_t, number>> changes_;
};

} // namespace binding
