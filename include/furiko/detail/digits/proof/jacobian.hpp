#pragma once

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
        : program_(program), read_(components_read(program).value()), derivatives_(read_.size()),
          values_(read_.size()) {
        for (std::size_t id = 0; id < read_.size(); ++id) derivatives_[id].resize(read_[id].size());
        for (node_id id = 0; id < program.size; ++id) by(id, id) = one_;
    }

    /// For each series that a rate needs, the components that it depends on, in order. Nothing if they are
    /// too many.
    static std::optional<std::vector<std::vector<node_id>>> components_read(const series_program& program) {
        std::vector<bool> is_needed(program.value_of.size());
        for (const node_id id : program.rates) is_needed[id] = true;
        for (std::size_t left = program.nodes.size(); left-- > 0;)
            if (const series_node& each = program.nodes[left]; is_needed[each.out])
                for_operands(program, each, [&](node_id id) { is_needed[id] = true; });
        std::vector<std::vector<node_id>> read(is_needed.size());
        for (node_id id = 0; id < program.size; ++id) read[id] = {id};
        std::size_t count = 0;
        for (const series_node& each : program.nodes) {
            if (!is_needed[each.out]) continue;
            std::vector<node_id>& own = read[each.out];
            for_operands(program, each,
                         [&](node_id id) { own.insert(own.end(), read[id].begin(), read[id].end()); });
            std::sort(own.begin(), own.end());
            own.erase(std::unique(own.begin(), own.end()), own.end());
            count += own.size();
            // Lemma 1 allows no longer sums.
            if (count > 2'000'000'000 / sizeof(taylor_model) || own.size() > 1 << 18) return {};
        }
        return read;
    }

    const std::vector<jacobian_entry>& enclose(const step_polynomials& step, const series_errors& errors,
                                               const taylor_model& h) {
        step_ = &step;
        errors_ = &errors;
        std::fill(values_.begin(), values_.end(), std::nullopt);
        is_open_.assign(read_.size(), false);
        for (const open_kink& kink : errors.kinks)
            for (const auto& [id, factor] : kink.choices) is_open_[id] = true;
        for (const series_node& each : program_.nodes)
            if (!read_[each.out].empty()) differentiate(each);
        entries_.clear();
        for (std::size_t i = 0; i < program_.size; ++i)
            for (const node_id j : read_[program_.rates[i]]) {
                entries_.push_back({i, j, {}});
                entries_.back().value.add_product(1, h, by(program_.rates[i], j));
            }
        return entries_;
    }

private:
    /// The derivative of a series by a component that it reads.
    taylor_model& by(node_id id, node_id j) {
        const auto place = std::lower_bound(read_[id].begin(), read_[id].end(), j) - read_[id].begin();
        return derivatives_[id][static_cast<std::size_t>(place)];
    }

    const taylor_model& value(node_id id) {
        if (!values_[id]) values_[id] = taylor_model::of(step_->rough(), id, (*errors_)[id]);
        return *values_[id];
    }

    /// dy += factor * slope * du
    void add(node_id y, double factor, const taylor_model& slope, node_id u) {
        for (std::size_t k = 0; k < read_[u].size(); ++k)
            by(y, read_[u][k]).add_product(factor, slope, derivatives_[u][k]);
    }

    /// Lemma 21: across a kink the slope lies between those of the two branches.
    void add_both(node_id y, node_id first, node_id second) {
        add(y, 0.5, one_, first);
        add(y, -0.5, one_, second);
        for (taylor_model& each : derivatives_[y]) each = taylor_model::constant(0, each.most());
        add(y, 0.5, one_, first);
        add(y, 0.5, one_, second);
    }

    void differentiate(const series_node& each) {
        const series_rule& rule = program_.rules[each.rule];
        const node_id y = each.out, u = each.operands[0];
        std::fill(derivatives_[y].begin(), derivatives_[y].end(), taylor_model{});
        if (is_open_[y]) {
            add_both(y, rule.addends[0].series, rule.addends[1].series);
        } else if (each.op == operation::add || each.op == operation::select) {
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
            std::fill(derivatives_[y].begin(), derivatives_[y].end(), taylor_model{.error = infinity});
    }

    const series_program& program_;
    std::vector<std::vector<node_id>> read_;
    std::vector<std::vector<taylor_model>> derivatives_; ///< of each series, by what it reads
    std::vector<std::optional<taylor_model>> values_;
    std::vector<bool> is_open_; ///< whether a series is a choice of an open kink
    const taylor_model one_ = taylor_model::constant(1, 0);
    const step_polynomials* step_ = nullptr;
    const series_errors* errors_ = nullptr;
    std::vector<jacobian_entry> entries_;
};

} // namespace furiko::detail::proof
