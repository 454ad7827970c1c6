#pragma once

#include <furiko/detail/tape/recording.hpp>
#include <string>
#include <vector>

namespace furiko::detail {

/// Where a Lagrangian or a Hamiltonian jumps, the force is infinite for an instant. The derivatives of its
/// branches know nothing of that, so a particle would pass through a wall. Such a model is refused.
class continuity {
public:
    /// Something that must not jump at any switch which reads one of the first `inputs` of the tape.
    struct demand {
        std::string subject;
        tape function; ///< of the state, the time and the parameters
        std::size_t inputs;
    };

    /// Otherwise it has only been tried at some points.
    bool holds_by_form = true;

    continuity() = default;
    /// Throws std::invalid_argument at a jump. `second_half` is the letter for those components.
    continuity(std::vector<demand> demands, char second_half, std::vector<exact> parameters);

    /// The same for other values of the parameters.
    template <number T>
    void require_for(const parameter_set<T>& parameters) const {
        if (demands_.empty()) return;
        if constexpr (is_expression<T>)
            for (const std::size_t i : decisive_)
                if (parameters[i].constant_value() == nullptr)
                    expression::unrecordable("is continuous only for some values of " + parameters.name(i));
        if (exact_values(parameters) != parameters_) refuse_jump(exact_values(parameters));
    }

private:
    /// Empty if there is none.
    std::string find_jump(const std::vector<exact>& parameters) const;
    void refuse_jump(const std::vector<exact>& parameters) const;

    std::vector<demand> demands_; ///< empty once they are known to hold for other parameters too
    char second_half_ = 'v';
    std::vector<exact> parameters_;
    std::vector<std::size_t> decisive_; ///< the parameters that open a jump if they change
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/mechanics/continuity.ipp>
#endif
