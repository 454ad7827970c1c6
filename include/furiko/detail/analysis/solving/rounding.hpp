#pragma once

#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/events/event_evaluator.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <random>

// Two plain runs would round alike wherever a sum swallows a term, and would round the constants alike. These
// make a twin's rounding errors larger and its own. The tapes take a state of `size` components and the time.
namespace furiko::detail::solving {

/// From 1/2 to 1 in size and of either sign, so that no draw leaves a value nearly as it is.
inline double draw(std::minstd_rand& random) {
    const auto word = random() >> 8U;
    return static_cast<double>((word & 0x3ffU) + 0x400) * ((word & 0x400U) != 0 ? 0x1p-11 : -0x1p-11);
}

/// The nodes that are arithmetic on the time alone. The methods compute those with twice the bits.
inline std::vector<bool> clocks_of(const tape& function, std::size_t size) {
    const std::vector<bool> varies = function.dependent_on(function.inputs);
    std::vector<bool> is_clock(function.size());
    for (node_id id = 0; id < function.size(); ++id) {
        const node& each = function.nodes[id];
        bool found = each.op == operation::input ? each.args[0] == size : varies[id] && is_rational(each.op);
        for (const node_id operand : each.operands())
            found = found && (is_clock[operand] || !varies[operand]);
        is_clock[id] = found;
    }
    return is_clock;
}

/// The function with the errors that double makes in its constants `factor` times as large. Such errors
/// never average out, as those of the steps do.
inline tape with_constants_rounded_worse(const tape& function, std::size_t size, int factor) {
    const std::vector<bool> varies = function.dependent_on(function.inputs),
                            is_clock = clocks_of(function, size);
    std::vector<node_id> fixed;
    std::vector<std::size_t> place(function.size());
    for (node_id id = 0; id < function.size(); ++id) {
        place[id] = fixed.size();
        if (!varies[id]) fixed.push_back(id);
    }
    const bits_scope scope(128);
    const tape constants = function.computing(fixed);
    const tape_evaluator<double> rounded(constants);
    const tape_evaluator<any_bits> precise(constants);
    const auto worse = [&](node_id id, const expression& value) -> expression {
        if (varies[id]) return value;
        const any_bits& truth = precise.output(place[id]);
        const any_bits moved = truth + factor * (rounded.output(place[id]) - truth);
        return in_range(moved) ? expression(exact(moved)) : value;
    };
    return record([&](recording& session) {
        expressions outputs = replay(function, session.inputs(function.inputs), [&](node_id id, auto args) {
            const node& each = function.nodes[id];
            for (std::size_t i = 0; varies[id] && !is_clock[id] && i < arity(each.op); ++i)
                args[i] = worse(each.args[i], args[i]);
            return std::optional(expression::apply(each.op, args[0], args[1], args[2]));
        });
        for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = worse(function.outputs[i], outputs[i]);
        return outputs;
    });
}

/// An event's reset at so many bits, with its errors 2^gain times as large, and reversed, so that a switch at
/// the true value lies between the two. What it computes exactly, as it does a counter, stays exact. The
/// errors show against so many more bits that no double is too small to count.
inline auto reset_rounded_worse(const recorded_event& event, int bits, int gain) {
    using state = std::vector<any_bits>;
    const auto at = [&](int precision) {
        const bits_scope scope(precision);
        return [precision, changed = event.changed,
                function = event_evaluator<any_bits>(*event.reset, event.state_size)](
                   state x, const state& before, const any_bits& t) mutable {
            const bits_scope own(precision);
            function.reset(x, before, t, changed);
            return x;
        };
    };
    return [bits, gain, rounded = at(bits), precise = at(std::min(bits + 1100, max_bits))](
               state& x, const state& before, const any_bits& t) mutable {
        const state truth = precise(x, before, t);
        x = rounded(x, before, t);
        for (std::size_t i = 0; i < x.size(); ++i)
            if (const any_bits error = x[i] - truth[i]; error != 0 && in_range(error))
                x[i] -= ldexp(error + times_sign(ldexp(abs(x[i]), -bits), sign_of(error)), gain);
    };
}

/// The function's values, and then how they change if each rounded operand is off by the relative error that
/// a further input gives. A switch keeps its side, since the run finds where it flips.
inline tape with_shaken_operands(const tape& function, std::size_t size) {
    const std::vector<bool> varies = function.dependent_on(function.inputs),
                            is_clock = clocks_of(function, size);
    const auto is_rounded = [&](operation reader, std::size_t which, node_id id) {
        if (const exact* value = function.constant_at(id))
            return !in_range(value->as<double>()) || exact(value->as<double>()) != *value;
        if (is_clock[id]) return reader != operation::sin && reader != operation::cos;
        return function.nodes[id].op != operation::input && (reader != operation::select || which > 0);
    };
    return record([&](recording& session) {
        const expressions point = session.inputs(function.inputs);
        std::vector<std::array<expression, 3>> unshaken(function.size());
        expressions outputs = replay(function, point, [&](node_id id, const auto& args) {
            unshaken[id] = args;
            return std::optional<expression>();
        });
        expressions errors(function.size());
        const expressions shaken = replay(function, point, [&](node_id id, auto args) {
            const node& each = function.nodes[id];
            const bool stays =
                is_clock[id] || (is_switch(each.op) && varies[id]) || each.op == operation::entry;
            if (stays) args = unshaken[id];
            for (std::size_t i = 0; !stays && i < arity(each.op); ++i) {
                if (!is_rounded(each.op, i, each.args[i])) continue;
                expression& error = errors[each.args[i]];
                if (!error.was_written()) error = session.input();
                args[i] += args[i] * error;
            }
            return std::optional(expression::apply(each.op, args[0], args[1], args[2]));
        });
        for (std::size_t i = 0; i < shaken.size(); ++i) outputs.push_back(shaken[i] - outputs[i]);
        return outputs;
    });
}

/// What rounding errors of the relative size `unit` do to a function at one point.
template <scalar T>
class rounding_noise {
public:
    /// `shaken` comes from `with_shaken_operands`.
    rounding_noise(const tape& shaken, std::size_t size, T unit)
        : function_(shaken), inputs_(shaken.inputs), size_(size), count_(shaken.outputs.size() / 2),
          unit_(std::move(unit)) {}

    /// Draws one error for each operand.
    void shake(std::span<const T> x, const T& t, std::minstd_rand& random) {
        std::copy(x.begin(), x.end(), inputs_.begin());
        inputs_[size_] = t;
        for (T& error : std::span(inputs_).subspan(size_ + 1)) error = unit_ * draw(random);
        function_.run(inputs_);
    }
    const T& value(std::size_t i) const { return function_.output(i); }
    /// At a point where the function is undefined, the steps have not used its value either.
    T change(std::size_t i) const {
        return in_range(function_.output(count_ + i)) ? function_.output(count_ + i) : T(0);
    }

    /// The larger change of each value, of those under the last errors and under their opposites.
    std::vector<T> sizes() {
        using std::abs;
        std::vector<T> found(count_);
        for (int round = 0; round < 2; ++round) {
            for (T& error : std::span(inputs_).subspan(size_ + 1)) error = -error;
            function_.run(inputs_);
            for (std::size_t i = 0; i < count_; ++i) found[i] = std::max<T>(found[i], abs(change(i)));
        }
        return found;
    }

    /// If the function gives rates: for how much of a step of length h an error in each rate adds up, before
    /// the component's own decay takes it away. Within each of the `groups`, no component's rate reads
    /// another.
    std::vector<T> memories(const T& h, const std::vector<std::vector<std::size_t>>& groups) {
        using std::abs, std::sqrt;
        std::vector<T> rates, found(size_, h);
        for (std::size_t i = 0; i < size_; ++i) rates.push_back(value(i));
        const std::vector<T> point(inputs_.begin(), inputs_.begin() + static_cast<std::ptrdiff_t>(size_));
        const auto shift = [&, part = T(sqrt(unit_))](std::size_t i) -> T {
            return part * (point[i] == 0 ? T(1) : point[i]);
        };
        for (const std::vector<std::size_t>& group : groups) {
            for (const std::size_t i : group) inputs_[i] += shift(i);
            function_.run(inputs_);
            for (const std::size_t i : group) {
                inputs_[i] = point[i];
                if (const T decay = abs((value(i) - rates[i]) / shift(i)); in_range(decay))
                    found[i] /= 1 + h * decay;
            }
        }
        function_.run(inputs_);
        return found;
    }

private:
    tape_evaluator<T> function_;
    std::vector<T> inputs_;
    std::size_t size_, count_;
    T unit_;
};

} // namespace furiko::detail::solving
