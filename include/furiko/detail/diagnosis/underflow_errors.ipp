#pragma once

#include <algorithm>
#include <furiko/detail/diagnosis/underflow_errors.hpp>
#include <furiko/detail/numbers/linkage.hpp>

namespace furiko::detail {

FURIKO_INLINE void underflow_errors::load(const underflow_record& record) {
    errors_.clear();
    for (const any_bits& error : record.errors) errors_.emplace_back(error);
    unseen_ = rough_float(record.unseen);
    patience_ = rough_float(record.patience);
}

FURIKO_INLINE underflow_record underflow_errors::stored() const {
    const bits_scope scope(64);
    underflow_record record{{}, static_cast<any_bits>(unseen_), static_cast<any_bits>(patience_)};
    for (const rough_float& error : errors_) record.errors.push_back(static_cast<any_bits>(error));
    return record;
}

FURIKO_INLINE void underflow_errors::note(std::size_t component, std::size_t size, const rough_float& from,
                                          bool rises) {
    // One that comes from far above has landed on zero. In a long chain that starts at rest, there are always
    // some that rise from below, and following them would cost more than the run.
    if (abs(from) > scales_.lift || (rises && size > slope_matrix::largest_group)) return;
    if (errors_.empty()) unseen_ = 0;
    errors_.resize(size);
    if (errors_[component] != 0) return;
    errors_[component] = from < 0 ? -scales_.error : scales_.error;
    patience_ = 0;
}

FURIKO_INLINE bool underflow_errors::put_off(const rough_float& length) {
    if (unseen_ + length > patience_) return false;
    unseen_ += length;
    return true;
}

FURIKO_INLINE bool underflow_errors::follow(const step& along) {
    const auto rates_at = [&](const rough_float& time) -> function {
        return [&along, time](const vector& x) { return along.rates(x, time); };
    };
    vector x = along.state(0);
    if (disturbs_others(x, rates_at(0), along.length)) return false;
    const std::vector<std::size_t> places = affected(x, rates_at(0));
    slope_matrix first = slopes(places, x, rates_at(0));
    if (!settle(places, first.flow(errors_at(places), std::exchange(unseen_, 0)), x)) return false;

    // A component that is exactly zero holds no step back, so J needs steps of its own. Simpson's rule takes
    // them, and the midpoint rule judges them.
    bool is_steady = true;
    const rough_float shortest = std::min(along.length, longest_) * 0x1p-20;
    for (rough_float done = 0, piece = longest_; done < along.length;) {
        const rough_float end = std::min(done + piece, along.length), h = end - done, half = done + h / 2;
        x = along.state(end);
        const slope_matrix middle = slopes(places, along.state(half), rates_at(half));
        const slope_matrix last = slopes(places, x, rates_at(end));
        const vector before = errors_at(places);
        vector after = middle.flow(before, h);
        if (first != middle || middle != last) {
            is_steady = false;
            const vector coarse =
                std::exchange(after, last.flow(middle.flow(first.flow(before, h / 6), h / 1.5), h / 6));
            if (h > shortest && !agree(before, coarse, after)) {
                piece = h / 2;
                continue;
            }
        }
        if (!settle(places, after, x)) return false;
        first = last;
        done = end;
        piece = std::min(2 * h, longest_);
    }

    double least_depth = infinity;
    for (const std::size_t i : places) {
        if (abs(x[i]) >= scales_.low && abs(errors_[i]) <= scales_.allowed * abs(x[i])) errors_[i] = 0;
        least_depth = std::min(least_depth, depth(errors_[i]));
    }
    if (least_depth == infinity) errors_.clear(); // other terms have driven them all up again
    // What is put off is too brief to bring an error to the surface, even at J's highest rate.
    patience_ = std::min(longest_, 64 * along.length);
    if (!is_steady) patience_ = std::min(patience_, (4 + least_depth / 16) / first.norm());
    return true;
}

FURIKO_INLINE void underflow_errors::carry(const vector& x, const function& reset) {
    const std::vector<std::size_t> places = affected(x, reset);
    const vector after = slopes(places, x, reset).times(errors_at(places));
    for (std::size_t k = 0; k < places.size(); ++k) errors_[places[k]] = after[k];
    patience_ = 0;
}

/// Those that have an error, and the low ones that they drive. One on an invariant plane is neither.
FURIKO_INLINE std::vector<std::size_t> underflow_errors::affected(const vector& x, const function& f) const {
    std::vector<std::size_t> places, others;
    for (std::size_t i = 0; i < errors_.size(); ++i)
        if (errors_[i] != 0 || abs(x[i]) < scales_.low) (errors_[i] != 0 ? places : others).push_back(i);
    const vector here = others.empty() ? vector() : f(x);
    for (std::size_t k = 0; k < places.size() && places.size() < slope_matrix::largest_group; ++k) {
        if (others.empty()) break;
        const vector column = slopes_by(places[k], x, here, f);
        const auto is_driven = [&](std::size_t i) { return column[i] != 0; };
        std::copy_if(others.begin(), others.end(), std::back_inserter(places), is_driven);
        std::erase_if(others, is_driven);
    }
    return places;
}

FURIKO_INLINE underflow_errors::vector
underflow_errors::slopes_by(std::size_t component, vector x, const vector& here, const function& f) const {
    const rough_float lift = x[component] < 0 ? -scales_.lift : scales_.lift;
    x[component] += lift;
    vector column = f(x);
    for (std::size_t i = 0; i < errors_.size(); ++i) {
        column[i] = (column[i] - here[i]) / lift;
        if (!(abs(column[i]) < infinity)) column[i] = 0; // the model is not defined on that side
    }
    return column;
}

FURIKO_INLINE slope_matrix underflow_errors::slopes(const std::vector<std::size_t>& places, const vector& x,
                                                    const function& f) const {
    const vector here = f(x);
    slope_matrix found(places.size());
    for (std::size_t j = 0; j < places.size(); ++j) {
        const vector column = slopes_by(places[j], x, here, f);
        for (std::size_t i = 0; i < places.size(); ++i) found(i, j) = column[places[i]];
    }
    return found;
}

FURIKO_INLINE underflow_errors::vector
underflow_errors::errors_at(const std::vector<std::size_t>& places) const {
    vector found;
    for (const std::size_t i : places) found.push_back(errors_[i]);
    return found;
}

FURIKO_INLINE double underflow_errors::depth(const rough_float& error) const {
    return std::max(-about_log2(abs(error) / scales_.error), 0.0);
}

/// The deeper an error lies, the less exactly that has to be known. So a long decay takes few steps.
FURIKO_INLINE bool underflow_errors::agree(const vector& before, const vector& coarse,
                                           const vector& fine) const {
    for (std::size_t k = 0; k < fine.size(); ++k) {
        if (coarse[k] == 0 || fine[k] == 0) continue;
        const double deepest = std::max(depth(fine[k]), before[k] == 0 ? 0 : depth(before[k]));
        if (std::abs(about_log2(abs(coarse[k] / fine[k]))) > 0.125 + deepest / 4096) return false;
    }
    return true;
}

/// Takes the errors at the state x, and returns false if one of them matters.
FURIKO_INLINE bool underflow_errors::settle(const std::vector<std::size_t>& places, const vector& errors,
                                            const vector& x) {
    bool is_harmless = true;
    for (std::size_t k = 0; k < places.size(); ++k) {
        const rough_float& value = x[places[k]];
        rough_float& error = errors_[places[k]] = errors[k];
        // Rounding may keep a component from reaching zero, however far its true value falls.
        if (value != 0 && abs(value) < scales_.low && abs(error) < scales_.error)
            error = value < 0 ? -scales_.error : scales_.error;
        if (abs(error) > scales_.returned + scales_.allowed * abs(value)) is_harmless = false;
    }
    return is_harmless;
}

/// A logarithm, a ratio or a low power of a component that has underflowed is of ordinary size.
FURIKO_INLINE bool underflow_errors::disturbs_others(const vector& x, const function& rates,
                                                     const rough_float& time) const {
    vector moved = x;
    for (std::size_t i = 0; i < errors_.size(); ++i) moved[i] += errors_[i];
    const vector here = rates(x), there = rates(moved);
    for (std::size_t i = 0; i < errors_.size(); ++i) {
        const rough_float effect = abs(there[i] - here[i]) * time;
        if (effect > scales_.faint + scales_.allowed * (abs(x[i]) + abs(here[i]) * time)) return true;
    }
    return false;
}

} // namespace furiko::detail
