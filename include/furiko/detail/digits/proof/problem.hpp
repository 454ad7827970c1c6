#pragma once

#include <furiko/detail/digits/proof/bound.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <memory>

namespace furiko::detail::proof {

/// What a watched function is to the model.
enum class duty {
    event,    ///< its roots are those of an event
    divisor,  ///< it must stay away from zero
    positive, ///< it is under a root or a logarithm
    choice,   ///< it is a switch
};

/// The side of its surface on which every solution is, or which it has yet to leave, for each watched
/// function. A switch is on if that is 1. A kink may have the side 0, which is either.
using side_list = std::vector<int>;

/// A model as a proof takes it. Its parameters follow its components, with rates of zero, and a tangent
/// vector may follow those.
struct problem {
    std::shared_ptr<const series_program> program;
    /// For each watched function of the program. The events come first.
    std::vector<duty> duties;
    /// Those of the series' select operations that a switch decides, and by what multiple of it their
    /// branches differ. It is missing unless all branches that the switch decides meet on its surface, which
    /// makes it a kink.
    std::vector<std::optional<std::vector<std::pair<node_id, bound>>>> kinks{};
    /// Their tapes take the whole state and the time. A reset gives the whole state, and not only what it
    /// changes.
    std::vector<recorded_event> events{};
    /// These take the state, the time and a flag for each switch. `slopes` then takes a change of the state
    /// and the time.
    tape rates{}, watched{}, slopes{};
    /// The rates and the events' functions with their comparisons, from the state and the time.
    tape whole{};
    bool has_tangent = false, has_remainders = false;

    std::size_t size() const { return program->size; }
    bool is_switch(std::size_t i) const { return duties[i] == duty::choice; }
    bool is_surface(std::size_t i) const { return is_switch(i) || duties[i] == duty::event; }
    bool has_surfaces() const { return !events.empty() || program->switches() > 0; }
    bool has_stairs() const { return !program->stairs.empty(); }
    /// Whether it is the switch of a stair. That stair's border is the next.
    bool is_stair(std::size_t i) const {
        return std::binary_search(program->stairs.begin(), program->stairs.end(), i);
    }
    bool is_border(std::size_t i) const { return i > 0 && is_stair(i - 1); }
    /// Its equations then hold only for as long as no switch changes its side.
    bool may_jump() const { return program->remarks.may_jump; }
    bool has_rounded_constants() const {
        return program->values.has_rounded_constants() || program->clock.function.has_rounded_constants();
    }

    /// A switch reads only those before it, and the other functions may read any.
    std::vector<std::size_t> in_order_of_reading() const {
        std::vector<std::size_t> order(duties.size());
        for (std::size_t i = 0; i < order.size(); ++i) order[i] = (program->events + i) % order.size();
        return order;
    }

    /// Appends the flags to the inputs of a tape. `either(i)` is that of a switch without a side.
    template <class Value, class Either>
    std::vector<Value> with_flags(std::vector<Value> inputs, const side_list& sides,
                                  const Either& either) const {
        for (std::size_t i = program->events; i < sides.size(); ++i)
            inputs.push_back(sides[i] == 0 ? either(i) : Value{sides[i] > 0 ? 1 : 0});
        return inputs;
    }
};

} // namespace furiko::detail::proof
