#pragma once

#include <furiko/detail/checkpoints/identity.hpp>
#include <furiko/detail/loop/timeline.hpp>
#include <furiko/run/options.hpp>

// A method plans a run: it chooses the path, and makes what the threads run.
namespace furiko::detail {

struct run_request {
    const model_parts& model;
    const core::method& method;
    core::precision scalar;
    timeline line;
    const core::run_options& options;
    /// They get the inputs that their parameters call for.
    std::vector<member>& members;
    bool is_ensemble = false;

    std::size_t size() const { return members[0].state.size(); }
    /// The parameters that the members carry.
    std::vector<std::string> varied() const;
    /// Why the engine is not wanted; empty if it is.
    std::string why_plain(bool engine_by_default, const char* otherwise) const;
};

class kept_solution;

/// Makes what gives the state of a member at any time of its run.
using solution_keeper = std::function<std::shared_ptr<const kept_solution>(member&&)>;

struct plan {
    runner_factory make_runner;
    execution how;
    std::optional<exact> step{};

    /// Looks at a member where it has ended.
    std::function<bool(const member&)> is_stiff{};
    /// What made a member fail, in the terms of the model, or "". `explain_endings` makes it.
    std::function<std::string(const member&)> why_ended{};
    /// It refers to the request's model and events.
    model_identity identity{};
    /// Set if the solution is to be kept.
    solution_keeper keep{};
};

/// Throws if the model refuses these values of the named parameters.
using parameter_check = std::function<void(const std::vector<std::string>&, const std::vector<exact>&)>;

void give_checked_parameters(std::vector<member>& members,
                             const std::vector<member_parameter<core::real>>& varied,
                             const parameter_set<any_bits>& parameters, const parameter_check& check);

/// A caller's scalar with expression templates is swapped for one without, unless the model insists on it.
template <class Model, class State,
          class Plain = typename scalar_traits<value_t<State>>::without_expression_templates>
using working_state_t = std::conditional_t<model_of<model_cast_t<Model, Plain>, rebind_t<State, Plain>>,
                                           rebind_t<State, Plain>, State>;

/// It calls the model itself.
template <class State, class Model>
rate_probe probe_of(const Model& model) {
    return [&model](const std::vector<any_bits>& start, const std::vector<exact>& shift, const exact& t) {
        using Working = working_state_t<Model, State>;
        auto x = cast_state<Working>(start);
        for (std::size_t i = 0; i < start.size(); ++i) at(x, i) += shift[i].as<value_t<State>>();
        return widen_state(rates(held_model<Working>(model), x, t.as<value_t<Working>>()));
    };
}

#define FURIKO_COPIED_FIELDS(linkage)                                                                        \
    linkage template void copy_field(execution&, const execution&);                                          \
    linkage template void copy_field(std::optional<checkpoint>&, const std::optional<checkpoint>&);          \
    linkage template void copy_field(cluster&, const cluster&);                                              \
    linkage template void copy_field(std::string&, const std::string&);                                      \
    linkage template void copy_field(std::function<void(double)>&, const std::function<void(double)>&);      \
    linkage template void copy_field(std::function<bool()>&, const std::function<bool()>&);                  \
    linkage template void copy_field(std::vector<double>&, const std::vector<double>&)
#ifdef FURIKO_COMPILED
FURIKO_COPIED_FIELDS(extern);
#endif

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/planning/plan.ipp>
#endif
