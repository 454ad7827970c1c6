#pragma once

#include <furiko/detail/planning/plan.hpp>
#include <furiko/detail/planning/starts.hpp>
#include <furiko/run/observer.hpp>

namespace furiko {
namespace detail {

FURIKO_INLINE std::vector<std::string> run_request::varied() const {
    return generate_state<std::vector<std::string>>(
        options.parameters.size(), [&](std::size_t i) { return options.parameters[i].name; });
}

FURIKO_INLINE std::string run_request::why_plain(bool engine_by_default, const char* otherwise) const {
    if (options.path == path::plain) return "the plain path was asked for";
    const bool insists = options.path == path::engine || line.bits != scalar.bits();
    if (insists) checked_bits(line.bits);
    if (!insists && line.bits > max_bits) return "the scalar has more bits than the engine's limit";
    return insists || engine_by_default ? "" : otherwise;
}

FURIKO_INLINE void give_checked_parameters(std::vector<member>& members,
                                           const std::vector<member_parameter<core::real>>& varied,
                                           const parameter_set<any_bits>& parameters,
                                           const parameter_check& check) {
    std::vector<std::string> names;
    for (const auto& [name, values] : varied) {
        parameters.index_of(name);
        require(std::find(names.begin(), names.end(), name) == names.end(), "a parameter is named twice");
        require(values.size() == members.size(), "the parameter " + name + " has " +
                                                     std::to_string(values.size()) + " values for " +
                                                     std::to_string(members.size()) + " members");
        names.push_back(name);
        for (std::size_t i = 0; i < members.size(); ++i) members[i].parameters.push_back(values[i]);
    }
    for (std::size_t i = 0; i < members.size(); ++i)
        check_member(i, [&] { check(names, members[i].parameters); });
}

// Inline, these would be repeated in every typed call.
FURIKO_INLINE observer_calls::observer_calls() = default;
FURIKO_INLINE observer_calls::observer_calls(const observer_calls& other) = default;
FURIKO_INLINE observer_calls& observer_calls::operator=(const observer_calls& other) = default;
FURIKO_INLINE observer_calls::~observer_calls() = default;

} // namespace detail

FURIKO_INLINE core::model::model(detail::model_parts&& parts) : parts_(std::move(parts)) {}
FURIKO_INLINE core::model::model(const model& other) = default;
FURIKO_INLINE core::model& core::model::operator=(const model& other) = default;
FURIKO_INLINE core::model::~model() = default;

} // namespace furiko
