#pragma once

#include <furiko/detail/tape/tape.hpp>
#include <furiko/numbers/real.hpp>
#include <map>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace furiko::detail {

/// Gets the library out of a model that would go on for ever while it is recorded.
struct recording_abandoned {};

/// What a recording keeps of the arithmetic in which the model was written.
struct fidelity {
    /// 0 * a and a - a stay undefined where a is.
    bool keeps_domains = false;
    /// hypot scales its operands, as it must in a scalar with a narrow range.
    bool scales_hypot = false;
    /// Nothing is simplified, so the tape rounds just as the model does.
    bool is_verbatim = false;

    static fidelity of(const core::precision& scalar) { return {true, scalar.is_hardware()}; }
    static fidelity verbatim() { return {true, true, true}; }
};

/// While it lives, the recordings that this thread begins keep rounded constants apart from exact ones, as a
/// verbatim recording always does. Others fold both alike, since no plain run cares about the difference.
class keeping_rounded {
public:
    keeping_rounded() : previous_(std::exchange(is_on(), true)) {}
    keeping_rounded(const keeping_rounded&) = delete;
    keeping_rounded& operator=(const keeping_rounded&) = delete;
    ~keeping_rounded() { is_on() = previous_; }

    static bool& is_on();

private:
    bool previous_;
};

/// Appends operations to a tape. It folds constants, merges equal nodes, and moves signs outwards so that
/// more nodes are equal.
class tape_builder {
public:
    static constexpr node_id zero = 0;
    static constexpr node_id one = 1;
    static constexpr std::size_t max_nodes = 10'000'000;

    /// Records a/b as a * (1/b), so that quotients share a reciprocal.
    bool shares_reciprocals = false;
    /// Set only while users' code runs. The zeros of derivatives are exact, and need no care.
    fidelity keeps;

    explicit tape_builder(bool keeps_rounded);
    ~tape_builder();

    /// Spares a long recording the copies of its growth.
    void reserve(std::size_t nodes) {
        tape_.nodes.reserve(nodes);
        tape_.ranks.reserve(nodes);
        facts_.reserve(nodes);
    }

    const tape& recorded() const { return tape_; }
    model_remarks& remarks() { return tape_.remarks; }
    void add_tables(std::span<const std::shared_ptr<const table>> tables) { tape_.add_tables(tables); }

    void fail(std::string_view reason);
    /// The answer to a branch is made up, so a loop on it might never end.
    void fail_at_branch();

    node_id input();
    /// An input that stands for a constant. What depends on such inputs alone is gathered as constants are.
    node_id parameter();
    /// `rounded_bits` is 0 for an exact number.
    node_id constant(const exact& value, int rounded_bits = 0);
    /// The same constant as a node of another builder is.
    node_id constant_of(const tape_builder& source, node_id id);
    node_id apply(operation op, node_id a, node_id b = 0, node_id c = 0);

    /// Null unless the node is a constant, or would be one if it were simplified.
    const exact* value_as_it_stands(node_id id) const { return tape_.constant_at(facts_[id].folded); }
    /// Null too if that value rests on a rounded constant.
    const exact* known_value(node_id id) const {
        return facts_[id].is_rounded ? nullptr : value_as_it_stands(id);
    }
    /// Whether the node is a rational function of one or more parameters, and of nothing else.
    bool is_parametric(node_id id) const { return facts_[id].is_parametric; }

private:
    struct node_facts {
        node_id folded;
        bool may_be_undefined, is_parametric, is_rounded;
    };

    node_id& slot_of(const node& each);
    node_id append(const node& each);
    void fold_beside(node_id id, const node& each);
    node_id simplified(operation op, node_id a, node_id b, node_id c);
    bool may_be_undefined(const node& each) const;
    bool foldable(node_id a, node_id b) const;
    node_id erased(node_id a);
    node_id negate(node_id a);
    node_id add(node_id a, node_id b);
    node_id subtract(node_id a, node_id b);
    node_id multiply(node_id a, node_id b);
    node_id divide(node_id a, node_id b);

    bool is_constant(node_id id) const { return tape_.constant_at(id) != nullptr && !facts_[id].is_rounded; }
    bool is_fixed(node_id id) const { return is_constant(id) || is_parametric(id); }
    bool is_negation(node_id id) const { return tape_.nodes[id].op == operation::negate; }
    node_id operand(node_id id, std::size_t i = 0) const { return tape_.nodes[id].args[i]; }
    const exact& value(node_id id) const { return *tape_.constant_at(id); }

    tape tape_;
    std::vector<node_facts> facts_;
    /// A hash table of the nodes, with open addressing: a large model spends most of its planning here.
    std::vector<node_id> slots_;
    std::map<std::pair<int, exact>, node_id> constant_ids_;
    bool keeps_rounded_;
    int coarsest_folded_ = 0; ///< the fewest bits of a rounded constant that was taken for an exact one
    int branches_ = 0;
};

/// The tape that this thread writes to. Outside a recording it collects constants.
std::shared_ptr<tape_builder>& current_builder();

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/tape/builder.ipp>
#endif
