#pragma once

#include <furiko/detail/tape/evaluator.hpp>
#include <vector>

namespace furiko::detail {

/// Runs a tape of an event, at a cost that does not grow with the components that it leaves alone.
template <scalar T>
class event_evaluator {
public:
    /// The tape takes `size` components, the time, and then the free parameters.
    event_evaluator(const tape& function, std::size_t size) : size_(size), evaluator_(compacted(function)) {}

    /// Both states have the parameters after their components. `before` is that before the events of this
    /// moment.
    void run(const std::vector<T>& x, const std::vector<T>& before, const T& t) {
        inputs_.clear();
        for (const auto& [number, is_earlier] : read_)
            inputs_.push_back(number == size_ ? t
                                              : (is_earlier ? before : x)[number - (number > size_ ? 1 : 0)]);
        evaluator_.run(inputs_);
    }
    const T& output(std::size_t i) const { return evaluator_.output(i); }

    /// For a reset that gives these components.
    void reset(std::vector<T>& x, const std::vector<T>& before, const T& t,
               const std::vector<std::size_t>& changed) {
        run(x, before, t);
        for (std::size_t k = 0; k < changed.size(); ++k) x[changed[k]] = output(k);
    }

private:
    tape compacted(const tape& function) {
        tape made = function;
        for (node& each : made.nodes) {
            const bool is_earlier = each.op == operation::earlier;
            if (!is_earlier && each.op != operation::input) continue;
            read_.emplace_back(is_earlier ? function.nodes[each.args[0]].args[0] : each.args[0], is_earlier);
            each = {operation::input, {static_cast<node_id>(read_.size() - 1), 0, 0}};
        }
        made.inputs = read_.size();
        return made;
    }

    std::size_t size_;
    std::vector<std::pair<std::size_t, bool>> read_;
    tape_evaluator<T> evaluator_;
    std::vector<T> inputs_;
};

} // namespace furiko::detail
