#pragma once

#include <algorithm>
#include <furiko/detail/methods/implicit/sparse_jacobian.hpp>
#include <furiko/detail/methods/model_tape.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace furiko::detail {

/// The derivatives of a model's rates by its state: exact from its tape, or else by finite differences.
template <state_vector State>
class linearisation {
    using T = value_t<State>;

public:
    explicit linearisation(std::shared_ptr<const sparse_jacobian> recorded)
        : recorded_(std::move(recorded)), inputs_(recorded_->slopes.inputs) {
        if (recorded_->order) exact_.emplace(recorded_->slopes);
    }
    explicit linearisation(const tape& rates)
        : linearisation(std::make_shared<const sparse_jacobian>(rates)) {}

    std::string remark() const {
        return exact_ ? "Newton's method uses exact derivatives"
                      : "Newton's method uses finite differences, because " + recorded_->slopes.failure;
    }

    /// Calls use(i, j, derivative of rate i by component j), but may leave out zeros. Several calls for one
    /// entry add up.
    template <class Model, class Use>
    void for_each_slope(const Model& model, const State& x, const T& t, const Use& use) {
        if (!exact_ || !evaluate(model, x, t))
            return by_differences(
                model, x, t, [](std::size_t) { return true; },
                [&](std::size_t j, const State& column) {
                    for (std::size_t i = 0; i < size_of(x); ++i)
                        if (at(column, i) != 0) use(i, j, at(column, i));
                });
        const sparsity& entries = recorded_->entries;
        // A derivative may not exist, as that of |v| = sqrt(v.v) at rest.
        std::map<std::size_t, std::vector<std::size_t>> missing; // the rows, for each column
        for (std::size_t k = 0; k < entries.size(); ++k) {
            const bool exists = in_range(exact_->output(k));
            use(entries[k].first, entries[k].second, exists ? exact_->output(k) : zero_);
            if (!exists) missing[entries[k].second].push_back(entries[k].first);
        }
        if (missing.empty()) return;
        by_differences(
            model, x, t, [&](std::size_t j) { return missing.contains(j); },
            [&](std::size_t j, const State& column) {
                for (const std::size_t i : missing[j]) use(i, j, at(column, i));
            });
    }

private:
    template <class Model>
    bool evaluate(const Model& model, const State& x, const T& t) {
        auto next = std::copy_n(x.data(), size_of(x), inputs_.begin());
        *next++ = t;
        if constexpr (has_controls<Model>)
            std::copy_n(model.controls().data(), model.controls().size(), next);
        try {
            exact_->run(inputs_);
        } catch (const std::overflow_error&) { // GMP's way to say NaN
            return false;
        }

        return true;
    }

    /// Calls use(j, the derivatives by component j) for each j that is wanted.
    template <class Model, class Wanted, class Use>
    static void by_differences(const Model& model, State x, const T& t, const Wanted& is_wanted,
                               const Use& use) {
        using std::abs, std::ldexp;
        const State here = rates(model, x, t);
        T largest = 0;
        for (const T& value : view(x)) largest = std::max<T>(largest, abs(value));
        // A component that is zero, or nearly so, still needs a nudge that shows in the rates.
        const T smallest = largest == 0 ? T(1) : T(ldexp(largest, -bits_of<T>() / 4));
        for (std::size_t j = 0; j < size_of(x); ++j) {
            if (!is_wanted(j)) continue;
            const T kept = at(x, j);
            at(x, j) += ldexp(std::max<T>(abs(kept), smallest), -bits_of<T>() / 2);
            const T nudge = at(x, j) - kept;
            State column = rates(model, x, t);
            for (std::size_t i = 0; i < size_of(x); ++i)
                at(column, i) = nudge == 0 ? T(0) : T((at(column, i) - at(here, i)) / nudge);
            use(j, column);
            at(x, j) = kept;
        }
    }

    std::shared_ptr<const sparse_jacobian> recorded_;
    std::vector<T> inputs_;
    T zero_ = 0;
    std::optional<tape_evaluator<T>> exact_;
};

} // namespace furiko::detail
