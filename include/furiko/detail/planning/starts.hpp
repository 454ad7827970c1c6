#pragma once

#include <furiko/basics/start.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/run/model.hpp>
#include <furiko/run/options.hpp>

// The members of a run, from the caller's starts and parameters.
namespace furiko::detail {

/// An exact value as a run takes it: with more bits if the engine has been given more.
inline any_bits run_value(const exact& value, const core::precision& scalar, int bits) {
    return bits == scalar.bits() ? scalar.rounded(value)
                                 : wide::rounded(fraction::unrounded(value, bits), bits);
}

inline member member_at(const core::start& start, const any_bits& time, int bits) {
    if (bits <= start.precision().bits()) return {start.held_without_underflow(), time};
    member m{{}, time};
    for (const exact& value : start.exact_values())
        m.state.push_back(run_value(value, start.precision(), bits));
    return m;
}

/// Runs a check of one member, and names the member if it is wrong.
template <std::invocable Check>
void check_member(std::size_t index, const Check& check) {
    try {
        check();
    } catch (const std::invalid_argument& error) {
        refuse("member " + std::to_string(index) + ": " + error.what());
    }
}

inline void give_parameters(std::vector<member>& members, const model_parts& model,
                            const std::vector<member_parameter<core::real>>& varied) {
    require(varied.empty() || model.give_parameters, "the model has no named parameters");
    if (!varied.empty()) model.give_parameters(members, varied);
}

} // namespace furiko::detail
