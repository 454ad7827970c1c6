#pragma once

#include <furiko/detail/tape/recording.hpp>
#include <map>
#include <optional>

namespace furiko::detail {

/// An expression of the present recording as a sum of exact multiples of other nodes. Two functions whose
/// forms are proportional vanish together, which no rounded number could show.
class linear_form {
public:
    explicit linear_form(const expression& x) {
        add(x.id(), 1);
        std::erase_if(terms, [](const auto& each) { return each.second == 0; });
    }

    /// The k for which this is k times the other, which is not zero.
    std::optional<exact> over(const linear_form& other) const {
        if (terms.empty()) return exact(0);
        if (terms.size() != other.terms.size()) return {};
        const exact factor = terms.begin()->second / other.terms.begin()->second;
        const auto agree = [&](const auto& a, const auto& b) {
            return a.first == b.first && a.second == factor * b.second;
        };
        return std::equal(terms.begin(), terms.end(), other.terms.begin(), agree) ? std::optional(factor)
                                                                                  : std::nullopt;
    }

    exact constant() const { return terms.contains(tape_builder::one) ? terms.at(tape_builder::one) : 0; }
    /// The node that it is a multiple of, but for a constant.
    std::optional<node_id> lone_node() const {
        return terms.size() == (constant() == 0 ? 1U : 2U) ? std::optional(terms.rbegin()->first)
                                                           : std::nullopt;
    }

    std::map<node_id, exact> terms;

private:
    /// Shared sums could take exponential time. A node that is left whole only makes forms differ.
    static constexpr int most_visits = 1000;

    void add(node_id id, const exact& weight) {
        const tape_builder& builder = *current_builder();
        const auto& [op, args] = builder.recorded().nodes[id];
        const bool expands = is_rational(op) && ++visits_ <= most_visits;
        const exact* first = expands ? builder.known_value(args[0]) : nullptr;
        const exact* second = expands && op != operation::negate ? builder.known_value(args[1]) : nullptr;
        if (const exact* value = builder.known_value(id)) {
            terms[tape_builder::one] += weight * *value;
        } else if (expands && op != operation::multiply && op != operation::divide) {
            add(args[0], op == operation::negate ? -weight : weight);
            if (op != operation::negate) add(args[1], op == operation::add ? weight : -weight);
        } else if (op == operation::multiply && first != nullptr) {
            add(args[1], weight * *first);
        } else if (second != nullptr && *second != 0) {
            add(args[0], op == operation::multiply ? weight * *second : weight / *second);
        } else {
            terms[id] += weight;
        }
    }

    int visits_ = 0;
};

} // namespace furiko::detail
