#pragma once

#include <furiko/detail/loop/controls.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>

namespace furiko::detail {

/// A branch is followed until an unknown reaches such a value.
struct wall {
    std::size_t from_end; ///< which unknown; 0 is the parameter
    exact value;
    int side; ///< 1 if it is a largest value, and -1 if a least one
    std::string remark{};
};

/// What the caller asks of all branches of a diagram.
struct branch_task {
    std::string parameter;
    exact first, until;
    std::vector<wall> walls;
    int max_points;
    int stepping_bits, locating_bits;
    controls caller;
};

template <class Options>
void check_branch(const Options& options, const core::precision& scalar) {
    require(!options.parameter.empty(), "the branch has no parameter: give .parameter");
    require(options.until.has_value(), "the branch has no end: give .until");
    require(in_range(scalar.rounded(*options.until)),
            "the end of the branch is outside the range of the scalar type");
    require(options.switches >= 0, "the number of .switches must not be negative");
    require(options.max_points >= 2, "a branch needs at least two points");
}

/// The walls at both ends of a range of the parameter.
inline std::vector<wall> walls_around(const exact& first, const exact& until) {
    const int side = until > first ? 1 : -1;
    return {{0, until, side}, {0, first, -side}};
}

/// The number that the caller reads when a value of the parameter is rounded to the scalar and printed. A
/// proof is for that.
inline exact as_printed(const any_bits& value, const core::precision& scalar) {
    const core::real shown(value, scalar);
    if (!scalar.is_hardware()) return parse(shortest_text(shown.as<any_bits>(), scalar));
    return parse(scalar.bits() < 53   ? to_string(shown.as<float>())
                 : scalar.bits() > 53 ? to_string(shown.as<long double>())
                                      : to_string(shown));
}

} // namespace furiko::detail
