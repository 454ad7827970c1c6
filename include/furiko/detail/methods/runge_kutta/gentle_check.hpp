#pragma once

#include <furiko/detail/methods/runge_kutta/fields.hpp>
#include <furiko/detail/methods/runge_kutta/gentleness.hpp>
#include <furiko/detail/methods/runge_kutta/tape_ranges.hpp>

namespace furiko::detail {

/// Shows that every operation of a function is gentle in a step. It finds the ranges for that in two ways.
template <scalar T>
class gentle_check {
public:
    using Real = bound_number_for<T>;
    using range = interval<Real>;

    explicit gentle_check(const tape& function)
        : outputs_(function.outputs), witnesses_(function.computing(list_work(function))), box_(witnesses_),
          is_wild_(function.size()) {
        for (node_id id = 0; id < witnesses_.size(); ++id)
            if (witnesses_.nodes[id].op == operation::input)
                inputs_.push_back({witnesses_.nodes[id].args[0], id});
    }

    /// An input goes from one value to another, and strays from the line between them by at most `sway`.
    struct path {
        Real from, to, sway;
    };

    /// By interval arithmetic on a box around many steps, which is kept. path_of(i) is that of input i. Any
    /// part of a gentle box is gentle, so the answer does not depend on the steps before.
    template <std::invocable<std::size_t> Path>
    bool holds_in_box(const Path& path_of) {
        using std::abs;
        bool is_inside = has_box_;
        for (input& each : inputs_) {
            const auto [from, to, sway] = path_of(each.number);
            if (!(abs(to) + sway < infinity)) return false;
            each.step = {std::min(from, to) - sway, std::max(from, to) + sway};
            each.rises = to > from;
            is_inside =
                is_inside && each.step.low >= box_[each.id].low && each.step.high <= box_[each.id].high;
        }
        if (is_inside) return true;
        has_box_ = try_box(steps_ahead_);
        steps_ahead_ = has_box_ ? std::min(steps_ahead_ * 1.125, 64.0) : std::max(steps_ahead_ / 2, 2.0);
        return has_box_ || try_box(0);
    }

    /// Intervals grow too wide in a long formula. But where all operations before a witness are gentle, a few
    /// of its values show its range: it dips between them by less than their second differences. `run(s,
    /// function, out)` runs a function at the fraction s of the step.
    template <class Run>
    bool holds_at_points(const Run& run) {
        using std::abs;
        if (!at_point_) at_point_.emplace(witnesses_);
        std::array<std::vector<T>, 5> values;
        for (std::size_t k = 0; k < values.size(); ++k) {
            values[k].resize(witnesses_.outputs.size());
            run(T(static_cast<T>(k) / 4), *at_point_, values[k]);
        }
        return all_are_gentle([&](std::size_t witness) {
            std::array<Real, 5> at{};
            Real bend = 0;
            for (std::size_t k = 0; k < at.size(); ++k) {
                if (!in_range(values[k][witness])) return range{};
                at[k] = roughly<Real>(values[k][witness]);
                if (k >= 2) bend = std::max(bend, abs(at[k] - 2 * at[k - 1] + at[k - 2]));
            }
            const auto [low, high] = std::minmax_element(at.begin(), at.end());
            return range{*low - bend, *high + bend};
        });
    }

private:
    struct input {
        std::size_t number;
        node_id id;
        range step{};
        bool rises = false;
    };
    /// A suspect, or an operation that passes one on.
    struct instruction {
        node what;
        node_id out;
        bool is_suspect;
        std::size_t witness; ///< the first of a suspect's two, or the condition of a `select`
    };

    /// Returns the witnesses. Only a function that makes choices has to know which suspects reach its
    /// outputs.
    std::vector<node_id> list_work(const tape& function) {
        has_choices_ = std::any_of(function.nodes.begin(), function.nodes.end(),
                                   [](const node& each) { return each.op == operation::select; });
        const std::vector<node_id> suspects = suspects_of(function);
        std::vector<node_id> witnesses;
        for (node_id id = 0; id < function.size(); ++id) {
            const node& each = function.nodes[id];
            const bool is_suspect = std::binary_search(suspects.begin(), suspects.end(), id);
            if (is_suspect || has_choices_) work_.push_back({each, id, is_suspect, witnesses.size()});
            if (each.op == operation::select) witnesses.push_back(each.args[0]);
            if (is_suspect)
                for (const node_id witness : witnesses_of(function, id)) witnesses.push_back(witness);
        }
        return witnesses;
    }

    bool try_box(double steps_ahead) {
        for (const input& each : inputs_) {
            const Real ahead = steps_ahead * (each.step.high - each.step.low), behind = ahead / 8;
            box_[each.id] = {each.step.low - (each.rises ? behind : ahead),
                             each.step.high + (each.rises ? ahead : behind)};
        }
        box_.run();
        return all_are_gentle([&](std::size_t witness) { return box_[witnesses_.outputs[witness]]; });
    }

    /// The branch that a `select` does not take may do what it likes.
    template <std::invocable<std::size_t> Range>
    bool all_are_gentle(const Range& range_of_witness) {
        const auto is_wild = [&](node_id id) -> bool { return is_wild_[id]; };
        for (const auto& [what, out, is_suspect, witness] : work_) {
            const bool fails = is_suspect && !is_gentle<Real>(what.op, range_of_witness(witness),
                                                              range_of_witness(witness + 1));
            if (!has_choices_ && fails) return false;
            if (!has_choices_) continue;
            const auto operands = what.operands();
            is_wild_[out] = what.op == operation::select
                                ? is_wild(operands[range_of_witness(witness).most() > 0 ? 1 : 2])
                                : fails || std::any_of(operands.begin(), operands.end(), is_wild);
        }
        return !has_choices_ || std::none_of(outputs_.begin(), outputs_.end(), is_wild);
    }

    std::vector<instruction> work_;
    bool has_choices_ = false;
    std::vector<node_id> outputs_;
    tape witnesses_;
    tape_ranges<Real> box_;
    std::optional<tape_at_point<T>> at_point_;
    std::vector<bool> is_wild_;
    std::vector<input> inputs_;
    bool has_box_ = false;
    double steps_ahead_ = 8;
};

} // namespace furiko::detail
