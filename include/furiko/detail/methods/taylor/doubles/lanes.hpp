#pragma once

#include <furiko/detail/methods/taylor/doubles/work.hpp>

namespace furiko::detail {

/// Tries a Taylor step in double for the members in all lanes at once.
class double_lanes {
public:
    /// A function has a certain sign where it is `margin` times its noise.
    double_lanes(const series_program& program, const taylor_settings& settings, double margin,
                 const double_lanes_kernel& kernel)
        : work(program, settings, margin, kernel.width),
          values(lane_program(program.values, false), kernel.run_tape, kernel.width), kernel_(kernel) {
        for (node_id id = 0; id < program.value_of.size(); ++id)
            if (program.value_of[id] != no_node)
                work.values.emplace_back(work.layout.terms_of(id), values.output_lanes(program.value_of[id]));
    }

    /// Each lane needs its inputs in `values`, and its length in `work`.
    void try_steps() {
        values.run();
        kernel_.try_step(work);
    }

    double_lanes_work work;
    double_machine values;

private:
    const double_lanes_kernel& kernel_;
};

} // namespace furiko::detail
