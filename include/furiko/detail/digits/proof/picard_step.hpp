#pragma once

#include <furiko/detail/digits/proof/passage.hpp>
#include <furiko/detail/digits/proof/ranges.hpp>

namespace furiko::detail::proof {

/// Lemma 20: one step in intervals, x(t + h) within x(t) + h f(box). It asks only that the rates be bounded,
/// so it passes a root at zero, or several switches at once. No event may cross within it.
class picard_step {
public:
    /// `start` holds the set at the exact time `from`.
    picard_step(const problem& posed, const passage_start& set, ranges start, exact from, int direction)
        : posed_(posed), set_(set), start_(std::move(start)), from_(std::move(from)), direction_(direction) {}

    /// About the largest rate that it has met.
    bound speed = 0;

    /// In so many equal parts. The sides of the switches at its end are not known.
    std::optional<passage> over(const exact& length, int parts) {
        if (std::count(start_.begin(), start_.end(), std::nullopt) > 0) return {};

        const exact h = direction_ * length / parts;
        std::vector<range> change(posed_.size());
        ranges all_along = start_;
        for (int k = 0; k < parts; ++k) {
            part_start_ = moved_by(change);
            if (!find_box(from_ + k * h, h) || !keeps_events(std::less_equal<>())) return {};
            for (std::size_t i = 0; i < change.size(); ++i) {
                change[i] = change[i] + range{h} * *values_[i];
                all_along[i] = hull(all_along[i], box_[i]);
                speed = larger(speed, size_above(values_[i]->most()));
            }
        }
        // A root at the very end would be an event.
        box_ = moved_by(change);
        if (!posed_.events.empty() && (!reach(from_ + parts * h, 0) || !keeps_events(std::less<>())))
            return {};

        passage made{length.as<any_bits>(), {}, set_.errors, set_.sides, {}, {}};
        std::vector<sparse_row> identity(change.size());
        bounds added;
        for (std::size_t i = 0; i < change.size(); ++i) {
            const ball moved = ball{set_.centre[i]} + ball_of(change[i]);
            made.centre.push_back(moved.middle);
            added.push_back(moved.radius);
            made.before.push_back(ball_of(*all_along[i]));
            identity[i][i] = {1};
        }
        made.after = made.before;
        made.errors.transform(identity, added);
        return made;
    }

private:
    ranges moved_by(const std::vector<range>& change) const {
        return generate_state<ranges>(change.size(), [&](std::size_t i) { return *start_[i] + change[i]; });
    }

    bool keeps_events(const auto& is_below) const {
        for (std::size_t i = 0; i < posed_.events.size(); ++i) {
            const range& height = *values_[posed_.size() + i];
            if (set_.sides[i] == 0 || !is_below(exact(0), set_.sides[i] > 0 ? height.low : -height.high))
                return false;
        }
        return true;
    }

    /// Evaluates the model on the box. Returns where that lets the solutions go, if it has a bound.
    std::optional<ranges> reach(const exact& from, const exact& h) {
        const range so_far = *hull(range{0}, range{h});
        ranges inputs = box_;
        inputs.emplace_back(range{from} + so_far);
        values_ = range_evaluator(posed_.whole, std::move(inputs)).outputs();
        if (std::count(values_.begin(), values_.end(), std::nullopt) > 0) return {};
        return generate_state<ranges>(box_.size(),
                                      [&](std::size_t i) { return *part_start_[i] + so_far * *values_[i]; });
    }

    /// No solution leaves a box if it can reach only the inside. That reach then holds them all too, and so
    /// does the next. One that holds its own reach, and on which the model has no gaps, holds a solution for
    /// certain.
    bool find_box(const exact& from, const exact& h) {
        const exact least = abs(h * h * h) * exact(ldexp(any_bits(1), -working_bits()));
        const auto all = [&](const ranges& next, const auto& holds) {
            return std::equal(next.begin(), next.end(), box_.begin(),
                              [&](const known_range& a, const known_range& b) {
                                  return holds(b->low, a->low) && holds(a->high, b->high);
                              });
        };
        box_ = part_start_;
        std::optional<ranges> next = reach(from, h);
        for (int round = 0; next && !all(*next, std::less<>()); ++round) {
            if (round == 16) return false;
            for (std::size_t i = 0; i < box_.size(); ++i) {
                const exact room = abs(h) * values_[i]->most() + least;
                box_[i] = *(*next)[i] + range{-room, room};
            }
            next = reach(from, h);
        }
        for (int round = 0; next && round < 8; ++round) {
            box_ = *next;
            next = reach(from, h);
            const auto has_gaps = [](const known_range& x) { return x->has_gaps; };
            if (next && all(*next, std::less_equal<>()) &&
                std::none_of(values_.begin(), values_.end(), has_gaps))
                return true;
        }
        return false;
    }

    const problem& posed_;
    passage_start set_;
    ranges start_;
    exact from_;
    int direction_;
    ranges part_start_, box_, values_;
};

} // namespace furiko::detail::proof
