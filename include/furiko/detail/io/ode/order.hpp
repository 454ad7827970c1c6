#pragma once

#include <furiko/detail/io/ode/definitions.hpp>
#include <optional>

namespace furiko::detail::ode {

/// Finds circular definitions, and counts the work before any of it is done.
class evaluation_order {
public:
    /// Returns the derived and the fixed quantities, each after those that it names.
    static std::vector<std::size_t> of(definitions& all) {
        evaluation_order order(all);
        order.check();
        if (!order.used_early_.empty())
            all.notes.push_back(short_list("the fixed quantities were sorted, since XPPAUT would take the "
                                           "value from the step before for ",
                                           order.used_early_, ""));
        return std::move(order.quantities_);
    }

private:
    /// What a formula reads and costs, with all the functions that it calls.
    struct summary {
        std::size_t operations = 0, depth = 0;
        std::optional<std::size_t> varying{}; ///< the time, a component or a fixed quantity
        std::optional<std::size_t> latest_fixed{};
    };

    explicit evaluation_order(const definitions& all)
        : all_(all), summaries_(all.symbols.size()), is_open_(all.symbols.size()) {
        std::size_t count = 0;
        rank_.resize(all.symbols.size());
        for (const std::size_t index : all.quantities) rank_[index] = count++;
    }

    void check() {
        for (const std::size_t index : all_.quantities) visit(index, all_.symbols[index].place);
        for (const std::size_t index : quantities_) count(all_.symbols[index].body);
        for (const std::size_t index : all_.components) count(all_.symbols[index].body);
        for (const column& each : all_.columns) count(each.source);
        for (const start_value& each : all_.starts)
            require_constant(count(each.source), each.place, "a start");
        for (const trigger& each : all_.triggers) {
            count(each.condition);
            for (const assignment& change : each.changes) count(change.source);
        }
    }

    summary count(const formula& terms) {
        const summary found = summarised(terms);
        if ((total_ += found.operations) > max_operations)
            throw mistake(terms.at(0).place,
                          "with its functions written out, the model passes the limit of 10 "
                          "million operations");
        return found;
    }

    void require_constant(const summary& found, position place, const std::string& what) const {
        if (found.varying)
            throw mistake(place, what + " can depend only on parameters and numbers, not on " +
                                     name(*found.varying));
    }

    std::string name(std::size_t index) const { return in_quotes(all_.symbols[index].spelling); }

    const summary& visit(std::size_t index, position used_at) {
        if (summaries_[index]) return *summaries_[index];
        if (is_open_[index]) throw mistake(used_at, "the definition of " + name(index) + " is circular");
        const symbol& defined = all_.symbols[index];
        is_open_[index] = true;
        if (++nesting_ > max_nesting) refuse_depth(used_at);
        const summary found = summarised(defined.body);
        --nesting_;
        if (found.depth > max_nesting) refuse_depth(defined.place);

        if (defined.is == role::derived) require_constant(found, defined.place, "a quantity with !");
        if (defined.is == role::fixed && found.latest_fixed && rank_[*found.latest_fixed] > rank_[index])
            used_early_.push_back(name(*found.latest_fixed) + " in " + name(index));
        if (defined.points) require_constant(found, defined.place, "the formula of a table");
        if (defined.is != role::function) quantities_.push_back(index);
        return summaries_[index].emplace(found);
    }

    [[noreturn]] static void refuse_depth(position place) {
        throw mistake(place, "definitions have a limit of 200 levels of nesting");
    }

    summary summarised(const formula& terms) {
        summary found{terms.size()};
        const auto reads_fixed = [&](std::size_t index) {
            if (!found.latest_fixed || rank_[index] > rank_[*found.latest_fixed]) found.latest_fixed = index;
        };
        for (const term& each : terms) {
            if (!each.has_symbol()) continue;
            const role is = all_.symbols[each.index].is;
            if (is == role::time || is == role::component || is == role::fixed) found.varying = each.index;
            if (each.what == term::kind::shift) continue;
            if (is == role::derived || is == role::fixed) visit(each.index, each.place);
            if (is == role::fixed) reads_fixed(each.index);
            if (is != role::function) continue;
            const summary& called = visit(each.index, each.place);
            const std::size_t calls = all_.symbols[each.index].points ? 2 : 1;
            found.operations = std::min(found.operations + calls * called.operations, max_operations + 1);
            found.depth = std::max(found.depth, called.depth + 1);
            if (called.varying) found.varying = called.varying;
            if (called.latest_fixed) reads_fixed(*called.latest_fixed);
        }
        return found;
    }

    const definitions& all_;
    std::vector<std::optional<summary>> summaries_;
    std::vector<bool> is_open_;
    std::vector<std::size_t> rank_; ///< in the text
    std::vector<std::size_t> quantities_;
    std::vector<std::string> used_early_;
    std::size_t nesting_ = 0, total_ = 0;
};

} // namespace furiko::detail::ode
