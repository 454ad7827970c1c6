#pragma once

#include <furiko/detail/digits/proof/passage.hpp>
#include <furiko/detail/digits/proof/tube.hpp>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/tape/formula_text.hpp>

namespace furiko::detail {

/// What is proved of one trajectory at one time. A member carries it as its state, so that threads,
/// processes and checkpoints need know nothing of proofs.
struct proved_point {
    std::vector<any_bits> centre;
    proof::error_set errors;
    /// The exact distance from the start of the run, except that the rounded span stands for the true one.
    any_bits elapsed{};
    /// The largest error and the largest size of a sample, since they were last set to zero. A step that ends
    /// the proof leaves its defect here.
    proof::bound sample_error = 0, sample_size = 0;
    /// What has ended the proof, or is about to.
    proof::obstacle obstacle = proof::obstacle::none;
    /// Only the first anchor of a line has this.
    std::optional<proof::line_of_starts> line{};
    /// The watched function that the obstacle is about.
    std::optional<std::size_t> culprit{};
    /// A member has a place of its own for these. They are empty until they have been found.
    proof::side_list sides{};

    proof::balls box() const { return proof::box_of(centre, errors.radii()); }

    /// The first obstacle that is final stays.
    void note(const proof::hindrance& found) {
        if (!is_final(obstacle)) std::tie(obstacle, culprit) = std::tie(found.why, found.function);
    }

    /// Why the proof has ended, for a model whose components have these names.
    std::string obstacle_text(const proof::problem& posed, std::vector<std::string> names) const {
        if (!culprit || *culprit >= posed.duties.size()) return to_string(obstacle);
        for (std::size_t i = names.size(); i < posed.size(); ++i) names.push_back('x' + std::to_string(i));
        names.emplace_back("t");
        const auto formula_of = [&](std::size_t i) {
            return formula_text(posed.watched, names).of(posed.watched.outputs[i]);
        };
        for (std::size_t i = posed.program->events; i < posed.duties.size(); ++i)
            names.push_back(formula_of(i) + " > 0");
        const std::string formula = formula_of(*culprit);
        switch (posed.duties[*culprit]) {
        case proof::duty::event: return to_string(obstacle, "the function " + formula + " of an event");
        case proof::duty::choice: return to_string(obstacle, "the function " + formula + " of a switch");
        case proof::duty::divisor: return to_string(obstacle, "the divisor " + formula);
        case proof::duty::positive: break;
        }
        return to_string(obstacle, "the operand " + formula + " of a root, a power or a logarithm");
    }

    /// A start, rounded to the working precision.
    static proved_point at(const std::vector<exact_ball>& start) {
        proved_point made;
        proof::bounds radii;
        for (const exact_ball& value : start) {
            const proof::ball rounded = proof::ball::around(value);
            made.centre.push_back(rounded.middle);
            radii.push_back(rounded.radius);
        }
        made.errors = proof::error_set::around(radii);
        return made;
    }

    std::vector<any_bits> packed() const {
        std::vector<any_bits> all = centre;
        const std::size_t hindrance =
            static_cast<std::size_t>(obstacle) + (culprit ? obstacles * (*culprit + 1) : 0);
        all.insert(all.end(), {hindrance, errors.count, line ? line->spread.count : 0, elapsed});
        for_bounds(*this, [&](const proof::bound& each) { all.push_back(static_cast<any_bits>(each)); });
        return all;
    }

    static std::size_t packed_size(std::size_t size, std::size_t axes, bool has_line) {
        return size + 6 + size * ((size > proof::most_full ? 1 : size) + axes) +
               (has_line ? size * (size + 1) + 2 : 0);
    }

    /// Of a state of this size, whose box has this many axes.
    static proved_point unpacked(std::span<const any_bits> all, std::size_t size, std::size_t axes = 0) {
        proved_point made{{all.begin(), all.begin() + static_cast<std::ptrdiff_t>(size)}, {size}};
        made.errors.axes.resize(size * axes);
        made.errors.count = static_cast<double>(all[size + 1]);
        const auto hindrance =
            static_cast<std::size_t>(std::clamp(static_cast<double>(all[size]), 0.0, 0x1p40));
        made.obstacle = proof::obstacle_numbered(static_cast<int>(hindrance % obstacles));
        if (hindrance >= obstacles) made.culprit = hindrance / obstacles - 1;
        if (all.size() == packed_size(size, axes, true))
            made.line = {
                {size, proof::bounds(size * size), proof::bounds(size), static_cast<double>(all[size + 2])},
                0};
        made.elapsed = all[size + 3];
        std::size_t next = size + 4;
        for_bounds(made, [&](proof::bound& each) { each = proof::bound(all[next++]); });
        return made;
    }

private:
    /// The obstacle and its culprit share one number, in which this is the base.
    static constexpr std::size_t obstacles = 64;

    template <class Self, class Visit>
    static void for_bounds(Self& self, const Visit& visit) {
        const auto visit_set = [&](auto& set) {
            for (auto& each : set.shape) visit(each);
            for (auto& each : set.axes) visit(each);
        };
        visit(self.sample_error);
        visit(self.sample_size);
        visit_set(self.errors);
        if (!self.line) return;
        visit(self.line->radius);
        visit(self.line->peak);
        visit_set(self.line->spread);
    }
};

} // namespace furiko::detail
