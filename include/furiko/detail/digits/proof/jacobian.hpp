#pragma once

#include <bit>
#include <furiko/detail/digits/proof/series_errors.hpp>
#include <furiko/detail/digits/proof/taylor_model.hpp>

namespace furiko::detail::proof {

/// An element of the matrix h df/dx that may not be zero.
struct jacobian_entry {
    std::size_t row, column;
    taylor_model value;
};

/// Lemma 10: encloses h df/dx wherever `series_errors` holds, by the chain rule on Taylor models.
class jacobian {
public:
    explicit jacobian(const series_program& program)
        : program_(program), read_(components_read(program)), first_(read_.size() + 1), values_(read_.size()),
          is_needed_(read_.size()) {
        for (std::size_t id = 0; id < read_.size(); ++id)
            first_[id + 1] = first_[id] + static_cast<std::size_t>(std::popcount(read_[id]));
        require_series_fit(static_cast<double>(first_.back() * sizeof(taylor_model)));
        derivatives_.resize(first_.back());
        for (node_id id = 0; id < program.size; ++id) by(id, id) = taylor_model::constant(1, 0);
        for (const node_id id : program.rates) is_needed_[id] = true;
        for (std::size_t left = program.nodes.size(); left-- > 0;) {
            const series_node& each = program.nodes[left];
            if (is_needed_[each.out]) for_operands(each, [&](node_id id) { is_needed_[id] = true; });
        }
    }

    const std::vector<jacobian_entry>& enclose(const step_polynomials& step, const series_errors& errors,
                                               const taylor_model& h) {
        step_ = &step;
        errors_ = &errors;
        std::fill(values_.begin(), values_.end(), std::nullopt);
        for (const series_node& each : program_.nodes)
            if (is_needed_[each.out] && read_[each.out] != 0) differentiate(each);
        entries_.clear();
        for (std::size_t i = 0; i < program_.size; ++i)
            for_components(program_.rates[i], [&](std::size_t j) {
                entries_.push_back({i, j, {}});
                entries_.back().value.add_product(1, h, by(program_.rates[i], j));
            });
        return entries_;
    }

private:
    template <class Visit>
    void for_operands(const series_node& each, const Visit& visit) const {
        for (const node_id id : each.operands)
            if (id != no_node) visit(id);
        if (each.op != operation::add && each.op != operation::select) return;
        for (const node_id id : each.needs) visit(id);
        for (const auto& addend : program_.rules[each.rule].addends) visit(addend.series);
    }

    template <class Visit>
    void for_components(node_id id, const Visit& visit) const {
        for (std::uint64_t left = read_[id]; left != 0; left &= left - 1)
            visit(static_cast<std::size_t>(std::countr_zero(left)));
    }

    /// The derivative of a series by a component that it reads.
    taylor_model& by(node_id id, std::size_t j) {
        const std::uint64_t earlier = read_[id] & ((std::uint64_t{1} << j) - 1);
        return derivatives_[first_[id] + static_cast<std::size_t>(std::popcount(earlier))];
    }

    const taylor_model& value(node_id id) {
        if (!values_[id]) values_[id] = taylor_model::of(step_->rough(), id, (*errors_)[id]);
        return *values_[id];
    }

    /// dy += factor * slope * du
    void add(node_id y, double factor, const taylor_model& slope, node_id u) {
        for_components(u, [&](std::size_t j) { by(y, j).add_product(factor, slope, by(u, j)); });
    }

    void differentiate(const series_node& each) {
        const series_rule& rule = program_.rules[each.rule];
        const node_id y = each.out, u = each.operands[0];
        for_components(y, [&](std::size_t j) { by(y, j) = {}; });
        if (each.op == operation::add || each.op == operation::select) {
            for (const auto* terms : {&rule.products, &rule.scaled})
                for (const auto& [a, b, negative] : *terms) {
                    add(y, (negative ? -1 : 1) * (a == b ? 2 : 1), value(b), a);
                    if (a != b) add(y, negative ? -1 : 1, value(a), b);
                }
            for (const auto& [id, weight] : taken_addends(*step_, rule)) add(y, weight, one_, id);
        } else if (each.op == operation::divide) {
            const node_id b = each.operands[1];
            const taylor_model inverse = value(b).inverse(errors_->range(b).least());
            taylor_model slope;
            slope.add_product(-1, value(y), inverse);
            add(y, 1, inverse, u);
            add(y, 1, slope, b);
        } else if (each.op == operation::sqrt) {
            add(y, 0.5, value(y).inverse(errors_->range(y).least()), u);
        } else {
            add(y, rule.products[0].negative ? -1 : 1, value(each.slopes[0]), u);
        }
        // Where an operation has no bound, it may have no derivative.
        if (!is_bounded((*errors_)[y]))
            for_components(y, [&](std::size_t j) { by(y, j) = {.error = infinity}; });
    }

    const series_program& program_;
    std::vector<std::uint64_t> read_;
    std::vector<std::size_t> first_; ///< of each series' derivatives
    std::vector<taylor_model> derivatives_;
    std::vector<std::optional<taylor_model>> values_;
    std::vector<bool> is_needed_;
    const taylor_model one_ = taylor_model::constant(1, 0);
    const step_polynomials* step_ = nullptr;
    const series_errors* errors_ = nullptr;
    std::vector<jacobian_entry> entries_;
};

} // namespace furiko::detail::proof
