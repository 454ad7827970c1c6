// One kernel. Each part builds on those before it.
#include <furiko/detail/methods/taylor/doubles/pack.inc>
#include <furiko/detail/methods/taylor/doubles/recurrences.inc>
//
#include <furiko/detail/bounds/rules.inc>
#include <furiko/detail/methods/taylor/doubles/bounds.inc>
#include <furiko/detail/methods/taylor/doubles/control.inc>

[[gnu::flatten]] inline void run_tape(std::span<const limbs::double_instruction> program) {
    set::run_doubles<lane_count>(program);
}

inline constexpr double_lanes_kernel functions{lane_count, set::entry<run_tape>, set::entry<try_step>};
