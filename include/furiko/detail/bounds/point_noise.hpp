#pragma once

#include <furiko/detail/bounds/series_bounds.hpp>
#include <vector>

namespace furiko::detail {

/// The rounding error of computing each series' function directly, at one point of a step. No step can do
/// better, however short it is.
template <bound_number Real>
class point_noise {
public:
    point_noise(const series_program& program, const series_bounds<Real>& bounds)
        : program_(program), bounds_(bounds), values_(program.value_of.size()), noise_(values_.size()) {}

    /// In the middle of the step. The control allows errors of this size, so they must come from true values:
    /// where a polynomial is poor, only those at the start are.
    void find_typical() {
        const bool at_start = bounds_.has_ranges();
        for (node_id id = 0; id < values_.size(); ++id)
            values_[id] = at_start ? bounds_.polynomials[id].first : bounds_.polynomials.middle(id);
        propagate(false);
    }

    /// At the fraction s, where the state still has the rounding of its start.
    void find_at(const Real& s) {
        for (node_id id = 0; id < values_.size(); ++id)
            values_[id] =
                bounds_[id].has_range ? bounds_.polynomials[id].first : bounds_.polynomials.value(id, s);
        propagate(true);
    }

    const Real& operator[](node_id id) const { return noise_[id]; }

private:
    Real size(node_id id) const {
        using std::abs;
        return abs(values_[id]);
    }

    bool is_mostly_noise(node_id id) const { return size(id) < certainty * certainty * noise_[id]; }

    void propagate(bool keeps_start) {
        using std::abs;
        const rounding_model<Real>& rounding = bounds_.rounding();
        const auto set = [&](node_id id, const Real& inherited) {
            noise_[id] = inherited + rounding.unit * size(id) + rounding.underflow;
            if (!(noise_[id] + bounds_[id].error < infinity)) noise_[id] = 0; // at a pole it excuses nothing
            // What a range has bounded, such as a quotient that an overflow makes zero, counts as error
            // there.
            const Real along = bounds_[id].noise + (bounds_.uses_ranges() ? bounds_[id].error : Real(0));
            if (!bounds_[id].has_range && !keeps_start) noise_[id] = std::min(noise_[id], along);
        };
        for (const node_id id : program_.constants) set(id, 0);
        for (node_id id = 0; id < program_.size; ++id)
            set(id, keeps_start ? rounding.unit * abs(bounds_.polynomials[id].first) : Real(0));
        for (std::size_t i = 0; i < program_.clocks(); ++i)
            set(static_cast<node_id>(program_.size + i), bounds_.clock_noise(i));
        for (const series_node& each : program_.nodes)
            if (bounds_.is_live(each.out)) set(each.out, inherited_by(each));
    }

    Real inherited_by(const series_node& each) const {
        using std::sqrt;
        const auto [a, b] = each.operands;
        switch (each.op) {
        case operation::add: return inherited_by_sum(program_.rules[each.rule]);
        case operation::select: return noise_[bounds_.chosen(each)];
        case operation::zero_times: return 0;
        case operation::sqrt: return std::min(sqrt(noise_[a]), noise_[a] / (2 * size(each.out)));
        case operation::divide:
            if (bounds_.is_cancelled(each.out)) return bounds_[each.out].noise;
            // Where the operands of a 0/0 have few digits left, no step could tell more of it.
            if (bounds_.trusts_zero_over_zero && is_mostly_noise(a) && is_mostly_noise(b))
                return bounds_[each.out].error;
            // The scalar makes zero of a quotient whose divisor overflows, and that is a rounding like any
            // other. The overflow may have shrunk on its way here, as under a root.
            if (!bounds_.polynomials[b].is_finite)
                return size(a) / std::max(bounds_.range(b).least(), sqrt(sqrt(bounds_.rounding().largest)));
            return (noise_[a] + size(each.out) * noise_[b]) / size(b);
        default: break;
        }
        if (bounds_[each.out].has_range) {
            const Real &u = values_[a], &y = values_[each.out];
            return change_of<Real>(each.op, {u, u}, {y, y}, b == no_node ? Real(0) : values_[b], noise_[a]);
        }
        Real total = 0;
        for (std::size_t i = 0; i < 2; ++i)
            if (each.slopes[i] != no_node) total += size(each.slopes[i]) * noise_[each.operands[i]];
        return total;
    }

    Real inherited_by_sum(const series_rule& rule) const {
        Real total = 0;
        for (const auto* terms : {&rule.products, &rule.scaled})
            for (const auto& [a, b, negative] : *terms)
                total += size(a) * noise_[b] + (size(b) + noise_[b]) * noise_[a];
        for (const auto* terms : {&rule.addends, &rule.offsets})
            for (const auto& [series, weight] : *terms) total += std::abs(weight) * noise_[series];
        return total;
    }

    const series_program& program_;
    const series_bounds<Real>& bounds_;
    std::vector<Real> values_, noise_;
};

} // namespace furiko::detail
