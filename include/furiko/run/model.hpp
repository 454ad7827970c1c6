#pragma once

#include <furiko/basics/model.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/run/columns.hpp>
#include <furiko/run/method.hpp>
#include <furiko/run/options.hpp>
#include <furiko/system/ode_defaults.hpp>
#include <memory>

namespace furiko {

class ode_system;

namespace detail {

struct tape;
struct recording_request;
struct taylor_job;
struct step_limits;
struct model_description;
using runner_maker = runner_factory (*)(taylor_job);

/// What a run needs of a model, whatever its type. A typed call fills in only the parts that it uses, so that
/// no others are compiled. They refer to the model.
struct model_parts {
    parameter_set<any_bits> parameters{};
    /// Missing if the run never calls the model with expressions.
    std::function<tape(const recording_request&)> record{};
    /// Only an `ode_system` has events of its own. It has names too, and so has a built-in model.
    const ode_system* system = nullptr;
    bool has_events = false;
    std::vector<std::string> names{};
    /// The rates as version 1.1 recorded them for a state of this size, if that may differ.
    std::function<tape(std::size_t)> formerly_recorded{};
    /// These two throw if the model refuses the starts, or the values of its parameters.
    std::function<void(const std::vector<member>&, int bits)> check_starts{};
    std::function<void(std::vector<member>&, const std::vector<member_parameter<core::real>>&)>
        give_parameters{};
    /// Taylor's method off the engine.
    runner_maker (*plain_taylor)(const core::precision&) = nullptr;
    /// For `solve`: radau or else dopri5, which call the model if it cannot be recorded.
    std::function<planner(bool is_stiff, const step_limits&)> unrecorded{};
    /// That of a model which a caller of the core has made. It keeps the model alive.
    std::shared_ptr<const model_description> description{};
};

} // namespace detail

namespace core {

/// A model as a value, with its names, its own start and its further columns. `built_in` makes one too.
class model {
public:
    model(const ode_system& system);
    model(const model& other);
    model& operator=(const model& other);
    ~model();

    /// Of the state. Its first components have the `names`, and any others are parameters that events set.
    std::size_t size() const;
    const std::vector<std::string>& names() const;
    const parameter_set<any_bits>& parameters() const { return parts_.parameters; }
    model with_parameter(std::string_view name, const exact_for<real>& value) const;
    bool has_events() const { return parts_.has_events; }
    const ode_defaults& defaults() const;
    /// A built-in model is recorded when this is first called.
    const ode_system& system() const;

    /// These two find what a person has typed: a component by its name or its number from 0, and the model's
    /// own spelling of a parameter. Letter case matters only where it tells two names apart.
    std::size_t component(std::string_view given) const;
    std::string parameter_name(std::string_view given) const;

    /// For each component, whether the model reads it only as an angle, so that whole turns change nothing.
    std::vector<bool> angles() const;

    /// That of its text or of the catalogue.
    core::start start(const precision& wanted) const;
    /// Throws if another start is impossible. Returns a remark if it is doubtful, and else nothing.
    std::string check(const core::start& other) const;

    /// What is worth printing beside the state: the `aux` of a text, and the energy.
    const std::vector<std::string>& column_names() const;
    /// For the option `.columns`, and else at one point, in the precision of x.
    column_function columns() const;
    state columns(const state& x, const real& t) const;

    /// In double, which is enough for pictures.
    std::vector<double> operator()(const std::vector<double>& x, double t) const;
    furiko::geometry geometry(const std::vector<double>& x) const;

    // For the library.
    explicit model(detail::model_parts&& parts);
    const detail::model_parts& parts() const { return parts_; }

private:
    detail::model_parts parts_;
};

} // namespace core
} // namespace furiko
