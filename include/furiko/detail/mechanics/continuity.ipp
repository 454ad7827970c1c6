#pragma once

#include <furiko/detail/mechanics/continuity.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/tape/formula_text.hpp>
#include <furiko/detail/tape/scattered_constants.hpp>

namespace furiko::detail {

/// Compares the outputs of a tape on the two sides of one comparison, at the working precision.
class surface_probe {
public:
    using vector = std::vector<any_bits>;

    surface_probe(const tape& function, node_id comparison)
        : values_(function), surface_(record([&](recording& session) {
              const expressions point = session.inputs(function.inputs);
              const expressions sides =
                  replay(function.computing(function.nodes[comparison].operands()), point);
              expressions outputs = gradient(sides[1] - sides[0], point);
              outputs.push_back(sides[1] - sides[0]);
              return outputs;
          })) {}

    /// By how much each output jumps where Newton's method from x meets the surface; zeros if it does not.
    vector jumps_near(vector x, const any_bits& scale) {
        vector jumps(values_.outputs());
        if (!move_to_surface(x, scale)) return jumps;
        // The difference of a continuous function shrinks with the gap.
        const vector wide_gap = differences(x, ldexp(scale, -64)),
                     narrow_gap = differences(x, ldexp(scale, -128));
        for (std::size_t i = 0; i < jumps.size(); ++i)
            if (2 * abs(narrow_gap[i]) > abs(wide_gap[i]) &&
                abs(narrow_gap[i]) > ldexp(abs(values_.output(i)), -200))
                jumps[i] = narrow_gap[i];
        return jumps;
    }

private:
    bool move_to_surface(vector& x, const any_bits& scale) {
        for (int round = 0; round < 40; ++round) {
            surface_.run(x);
            steepness_ = 0;
            for (std::size_t i = 0; i < x.size(); ++i) steepness_ += surface_.output(i) * surface_.output(i);
            steepness_ = sqrt(steepness_);
            const any_bits distance = surface_.output(x.size()) / steepness_;
            if (!(abs(distance) < 0x1p200)) return false;
            if (abs(distance) < ldexp(scale, -160)) return true;
            x = along_normal(x, -distance);
        }
        return false;
    }

    vector along_normal(vector x, const any_bits& distance) const {
        const any_bits factor = distance / steepness_;
        for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * surface_.output(i);
        return x;
    }

    vector differences(const vector& x, const any_bits& gap) {
        vector found(values_.outputs());
        for (const int side : {1, -1}) {
            values_.run(along_normal(x, side * gap));
            for (std::size_t i = 0; i < found.size(); ++i) found[i] += side * values_.output(i);
        }
        return found;
    }

    tape_evaluator<any_bits> values_, surface_;
    any_bits steepness_;
};

/// The comparisons that read one of the first inputs, and serve anything but abs, min and max.
inline std::vector<node_id> suspect_comparisons(const tape& function, std::size_t inputs) {
    const std::vector<bool> moves = function.dependent_on(inputs);
    std::vector<bool> is_suspect(function.size());
    for (node_id id = 0; id < function.size(); ++id)
        if (kink_name(function, id) == nullptr)
            for (const node_id operand : function.nodes[id].operands()) is_suspect[operand] = true;
    std::vector<node_id> found;
    for (node_id id = 0; id < function.size(); ++id)
        if (is_suspect[id] && moves[id] && is_comparison(function.nodes[id].op)) found.push_back(id);
    return found;
}

/// Tries points of sizes from atoms to planets. A jump that the rounding of a double explains is none.
inline bool jumps_at(const tape& function, node_id comparison, std::size_t points) {
    constexpr std::array<int, 8> exponents{0, 2, -2, 5, 10, -10, 40, -40};
    const bits_scope scope(512);
    surface_probe probe(function, comparison);
    for (std::size_t k = 0; k < points; ++k) {
        const any_bits scale = ldexp(any_bits(1), exponents[k % exponents.size()]);
        std::vector<any_bits> x;
        for (std::size_t i = 0; i < function.inputs; ++i) x.push_back(scale * scattered(i, k).as<any_bits>());
        const std::vector<any_bits> jumps = probe.jumps_near(x, scale);
        if (std::all_of(jumps.begin(), jumps.end(), [](const any_bits& jump) { return jump == 0; })) continue;
        const bits_scope other_last_bits(576);
        const std::vector<any_bits> moved =
            surface_probe(with_rounded_constants_moved(function, 1), comparison).jumps_near(x, scale);
        for (std::size_t i = 0; i < jumps.size(); ++i)
            if (2 * abs(moved[i] - jumps[i]) < abs(jumps[i])) return true;
    }
    return false;
}

FURIKO_INLINE continuity::continuity(std::vector<demand> demands, char second_half,
                                     std::vector<exact> parameters)
    : demands_(std::move(demands)), second_half_(second_half), parameters_(std::move(parameters)) {
    for (const auto& [subject, function, inputs] : demands_) {
        const std::vector<bool> moves = function.dependent_on(inputs);
        for (node_id id = 0; id < function.size(); ++id)
            if (moves[id] && is_stair(function.nodes[id].op))
                refuse(subject +
                       " takes floor or fmod of the state, and no equation of motion holds at their jumps");
    }
    std::erase_if(demands_,
                  [](const demand& each) { return suspect_comparisons(each.function, each.inputs).empty(); });
    holds_by_form = demands_.empty();
    refuse_jump(parameters_);

    // A wall whose height is a parameter may be flat for now.
    const auto changed = [&](std::size_t first, std::size_t end) {
        std::vector<exact> values = parameters_;
        for (std::size_t i = first; i < end; ++i)
            values[i] += (values[i] == 0 ? 1 : values[i]) * scattered(i, 0) / 8;
        return values;
    };
    if (parameters_.empty() || find_jump(changed(0, parameters_.size())).empty()) demands_.clear();
    for (std::size_t i = 0; i < parameters_.size() && !demands_.empty(); ++i)
        if (!find_jump(changed(i, i + 1)).empty()) decisive_.push_back(i);
}

FURIKO_INLINE std::string continuity::find_jump(const std::vector<exact>& parameters) const {
    for (const auto& [subject, general, inputs] : demands_) {
        const tape function = with_constants(general, general.inputs - parameters.size(), parameters);
        const std::vector<node_id> suspects = suspect_comparisons(function, inputs);
        for (const node_id id : suspects) {
            // A large model gets fewer points, so that making it takes no more than seconds.
            if (!jumps_at(function, id,
                          std::clamp<std::size_t>(500'000 / suspects.size() / function.size(), 2, 64)))
                continue;
            std::vector<std::string> names;
            for (const char letter : {'q', second_half_})
                for (std::size_t i = 0; i < function.inputs / 2; ++i)
                    names.push_back(std::string(1, letter).append("[") + std::to_string(i) + ']');
            names.emplace_back("t");
            return subject + " jumps where " + formula_text(function, names).surface_of(id) +
                   " changes its sign";
        }
    }
    return "";
}

FURIKO_INLINE void continuity::refuse_jump(const std::vector<exact>& parameters) const {
    const std::string jump = find_jump(parameters);
    require(jump.empty(),
            jump + ", and no equation of motion holds there: make the step steep but continuous, or "
                   "give the impact as an event");
}

} // namespace furiko::detail
