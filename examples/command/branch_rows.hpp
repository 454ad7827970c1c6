#pragma once

#include "branch_picture.hpp"
#include "model_flags.hpp"
#include "support/radius.hpp"

// What the subcommands orbit and equilibrium print and draw alike.
namespace command {

/// One row of CSV. It reaches a pipe at once, since the next may take a while.
class row {
public:
    row& operator<<(const std::string& cell) {
        text_.append(std::exchange(is_first_, false) ? "" : ",").append(cell);
        return *this;
    }
    row& operator<<(const core::real& cell) { return *this << to_string(cell); }
    row& operator<<(const furiko::eigenvalue<core::real>& parts) { return *this << parts.real << parts.imag; }
    template <class Cell>
    row& operator<<(const std::optional<Cell>& cell) {
        return cell ? *this << *cell : *this << "";
    }
    template <class Cell>
    row& operator<<(const std::vector<Cell>& cells) {
        for (const Cell& each : cells) *this << each;
        return *this;
    }
    void print() const { std::cout << text_ << std::endl; }

private:
    std::string text_;
    bool is_first_ = true;
};

inline std::vector<std::string> eigenvalue_names(std::size_t count) {
    std::vector<std::string> names;
    for (std::size_t k = 0; k < count; ++k)
        names.insert(names.end(), {"real_" + std::to_string(k), "imag_" + std::to_string(k)});
    return names;
}

inline std::vector<std::string> range_names(const core::model& model) {
    std::vector<std::string> names;
    for (const std::string& each : model.names())
        names.insert(names.end(), {"least_" + each, "largest_" + each});
    return names;
}
inline core::state range_of(const core::model& model, const core::orbit_result& orbit) {
    core::state cells;
    for (std::size_t i = 0; i < model.names().size(); ++i)
        cells.insert(cells.end(), {orbit.least[i], orbit.largest[i]});
    return cells;
}

/// A radius that holds for all these numbers as they are printed; empty without a proof.
inline std::string radius_cell(const core::state& numbers, const std::optional<core::real>& radius) {
    if (!radius) return "";
    furiko::any_bits most = 0;
    for (const core::real& each : numbers) most = fmax(most, examples::radius_of_text(each, *radius));
    return examples::radius_text(most);
}

inline std::string stability_cell(const std::optional<bool>& is_stable) {
    return !is_stable ? "" : *is_stable ? "stable" : "unstable";
}

/// For a diagram of a component, and for one of the period.
inline branch_panel::point drawn(const core::branch_point& orbit, std::optional<std::size_t> component) {
    static const std::array marks{"", "fold", "period doubling", "torus", "branch point"};
    const bool is_ordinary = orbit.kind == furiko::orbit_kind::orbit;
    return {orbit.branch,
            !is_ordinary         ? ""
            : orbit.unstable > 0 ? "unstable orbit"
                                 : "stable orbit",
            marks.at(static_cast<std::size_t>(orbit.kind)), orbit.parameter.as<double>(),
            in_double(component ? core::state{orbit.largest[*component], orbit.least[*component]}
                                : core::state{orbit.period})};
}

/// It is missing if all have the same period, as with a drive.
inline std::optional<branch_panel> period_panel(const std::vector<core::branch_point>& orbits,
                                                const std::string& parameter) {
    branch_panel panel{parameter, "period"};
    double shortest = HUGE_VAL, longest = 0;
    int part = 0; // the line breaks where the period doubles
    for (std::size_t k = 0; k < orbits.size(); ++k) {
        const core::branch_point& each = orbits[k];
        if (k > 0 && (each.branch != orbits[k - 1].branch ||
                      each.period.as<double>() > 1.9 * orbits[k - 1].period.as<double>()))
            ++part;
        panel.points.push_back(drawn(each, {}));
        panel.points.back().branch = part;
        shortest = std::min(shortest, each.period.as<double>());
        longest = std::max(longest, each.period.as<double>());
    }
    panel.is_logarithmic = longest > 30 * shortest;
    return longest > shortest * (1 + 1e-6) ? std::optional(panel) : std::nullopt;
}

/// Prints how the branches have ended, and throws if one has failed.
template <class Result>
void conclude(const Result& found) {
    for (const furiko::warning& each : found.execution.warnings)
        if (each.kind == furiko::warning_kind::branch_end) std::cerr << "note: " << each.text << '\n';
    if (found.outcome == furiko::outcome::step_limit && found.reason.ends_with("points"))
        throw std::runtime_error(found.reason + "; raise --max-points");
    if (!found) throw std::runtime_error(found.reason);
}

} // namespace command
