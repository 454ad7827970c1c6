#pragma once

#include <furiko/detail/engine/double_machine.hpp>
#include <furiko/detail/engine/limb_machine.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/timeline.hpp>
#include <span>

namespace furiko::detail {

/// Members in the SIMD lanes of a `limb_machine` or a `double_machine`. It offers what `plain_batch` does.
/// The program's inputs are the state, the step's number, its length and the member's own inputs.
template <class Machine>
class lane_batch {
public:
    using number = typename Machine::number;

    lane_batch(const time_grid& steps, const lane_program& program, const limbs::kernel& kernel)
        : steps_(steps), machine_(program, kernel, steps.line().bits), values_(program.outputs.size()),
          reads_time_(program.reads_input[values_.size()]) {}

    std::size_t width() const { return machine_.width(); }
    number rounded(const exact& x) const {
        const bits_scope scope(steps_.line().bits + limbs::digit_bits);
        return x.as<number>();
    }
    number time(std::uint64_t n) const { return rounded(steps_.time(n)); }

    void load(std::size_t lane, const member& source) {
        for (std::size_t i = 0; i < values_.size(); ++i) machine_.set(i, lane, source.state[i]);
        for (std::size_t i = 0; i < source.inputs.size(); ++i)
            machine_.set(values_.size() + 2 + i, lane, source.inputs[i]);
    }
    void set_step(const exact& h) { machine_.set_all(values_.size() + 1, rounded(h)); }

    std::uint64_t try_step(std::uint64_t n) {
        if (reads_time_) machine_.set_all(values_.size(), n);
        machine_.run();
        return machine_.failed_lanes();
    }
    static outcome failure() { return outcome::not_finite; }
    void commit() { machine_.feed_back(); }

    std::span<const number> current(std::size_t lane) {
        for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = machine_.input(i, lane);
        return values_;
    }
    std::span<const number> tried(std::size_t lane) {
        for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = machine_.output(i, lane);
        return values_;
    }

private:
    const time_grid& steps_;
    Machine machine_;
    std::vector<number> values_;
    bool reads_time_;
};

} // namespace furiko::detail
