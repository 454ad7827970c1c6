#pragma once

#include <furiko/basics/outcome.hpp>
#include <furiko/numbers/exact.hpp>
#include <set>
#include <string>
#include <vector>

namespace furiko::detail {

/// The text, the first few items and the ending. It is empty if there are no items.
std::string short_list(std::string text, const std::vector<std::string>& items, const char* ending);

/// What looks like a slip in a model. The run goes ahead with the model as it stands, and its result says so.
class model_remarks {
public:
    /// It stems from a Lagrangian or a Hamiltonian whose continuity has only been tried at some points.
    bool may_jump = false;

    /// Notes it if it looks like a decimal or a fraction that was typed and then rounded.
    void note_constant(const exact& value, bool is_float);
    void note_unwritten(std::size_t rate) { unwritten_.insert(rate); }

    /// For a run that covers the rounding of its constants.
    void forget_rounded() { rounded_.clear(); }

    void add(const model_remarks& other) {
        may_jump = may_jump || other.may_jump;
        rounded_.insert(other.rounded_.begin(), other.rounded_.end());
        unwritten_.insert(other.unwritten_.begin(), other.unwritten_.end());
    }

    /// A double is no slip in a run that is no more precise.
    [[gnu::cold]] execution added_to(execution how, int run_bits) const;

private:
    std::set<std::pair<int, std::string>> rounded_; ///< the bits of each number's type, and its description
    std::set<std::size_t> unwritten_;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/tape/remarks.ipp>
#endif
