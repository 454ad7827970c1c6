#pragma once

#include <functional>
#include <furiko/basics/parameters.hpp>
#include <furiko/basics/state.hpp>
#include <furiko/system/expression.hpp>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace furiko::detail {

std::vector<node_id> ids_of(std::span<const expression> values);

/// While it lives, this thread's expressions write to a fresh tape.
class recording {
public:
    recording() : previous_(std::exchange(current_builder(), builder_)) {}
    recording(const recording&) = delete;
    recording& operator=(const recording&) = delete;
    ~recording() { current_builder() = previous_; }

    expression input() { return expression::from_node(builder_->input()); }
    expressions inputs(std::size_t count);
    tape finish(std::span<const expression> outputs) const;

    tape_builder& builder() { return *builder_; }

private:
    std::shared_ptr<tape_builder> builder_ = std::make_shared<tape_builder>(keeping_rounded::is_on());
    std::shared_ptr<tape_builder> previous_;
};

inline tape failed_tape(std::string reason) { return {{}, {}, 0, {}, std::move(reason)}; }

/// The tape of a function that asks the recording for its inputs, and returns its outputs.
tape record(const std::function<expressions(recording&)>& function);

inline tape zeros_tape(std::size_t outputs) {
    return record([&](recording& /*session*/) { return expressions(outputs); });
}

/// Gets a node and its new operands, and may return an expression to take its place.
using replacement = std::function<std::optional<expression>(node_id, const std::array<expression, 3>&)>;

/// Copies a tape into the current recording.
expressions replay(const tape& function, std::span<const expression> inputs, const replacement& replace = {});

/// The same, with the value of every node in place of the outputs.
expressions replay_nodes(const tape& function, std::span<const expression> inputs,
                         const replacement& replace = {});

/// Replays a tape whose inputs from number `first` on are parameters, with `arguments` for all the others.
expressions replay_with(const tape& function, expressions arguments, std::size_t first,
                        const parameter_set<expression>& parameters);

/// The tape with constants in place of its inputs from number `first` on.
tape with_constants(const tape& function, std::size_t first, std::span<const exact_for<any_bits>> values);

inline tape with_constants(const tape& function, std::size_t first, std::span<const exact> values) {
    return with_constants(function, first, std::vector<exact_for<any_bits>>(values.begin(), values.end()));
}

template <class T>
tape with_constants(const tape& function, std::size_t first, const parameter_set<T>& parameters) {
    std::vector<exact_for<any_bits>> values;
    for (std::size_t i = 0; i < parameters.size(); ++i) values.emplace_back(parameters.exact_value(i));
    return with_constants(function, first, values);
}

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/tape/recording.ipp>
#endif
