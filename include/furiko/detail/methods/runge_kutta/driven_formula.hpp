#pragma once

#include <furiko/detail/methods/runge_kutta/formula.hpp>
#include <memory>

namespace furiko::detail {

/// One formula in two forms, for a model that reads the time. The compiler's own code is several times as
/// quick as the tape, but it gets the time rounded. So it takes the steps that are long enough for that
/// rounding to be below the tolerance.
template <scalar T>
class driven_formula final : public step_formula<T> {
    using typename step_formula<T>::relation;
    using typename step_formula<T>::verdict;

public:
    /// `field` is that of the formula on the tape.
    driven_formula(method_parts<T> compiled, std::unique_ptr<step_formula<T>> on_tape,
                   const vector_field<T>& field)
        : compiled_(std::move(compiled)), on_tape_(std::move(on_tape)), field_(field) {
        this->degree = on_tape_->degree;
        this->links = on_tape_->links;
        this->dilution = on_tape_->dilution;
    }

    verdict attempt(std::span<const T> x, const T& t, const T& h, const T& end, relation to_last,
                    const error_scale<T>& allowed) override {
        using std::abs;
        const T first = field_.clocks->callers_time(t);
        const bool may_round = abs(first) * last_bit_ <= abs(h) * allowed.relative();
        step_formula<T>* const chosen = may_round ? compiled_.formula.get() : on_tape_.get();
        if (std::exchange(last_, chosen) != chosen) to_last = relation::none;
        last_->finish.resize(x.size());
        verdict found = may_round
                            ? last_->attempt(x, first, h, field_.clocks->callers_time(end), to_last, allowed)
                            : last_->attempt(x, t, h, end, to_last, allowed);
        for (std::size_t i = 0; i < x.size(); ++i) this->finish[i] = last_->finish[i];
        return found;
    }

    std::vector<T> polynomial(std::size_t i) const override { return last_->polynomial(i); }
    T sway(std::size_t i) const override { return last_->sway(i); }

private:
    method_parts<T> compiled_;
    std::unique_ptr<step_formula<T>> on_tape_;
    const vector_field<T>& field_;
    step_formula<T>* last_ = nullptr;
    T last_bit_ = power_of_two<T>(1 - bits_of<T>());
};

} // namespace furiko::detail
