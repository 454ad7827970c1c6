#pragma once

#include <functional>
#include <furiko/detail/methods/runge_kutta/fields.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>
#include <numbers>

namespace furiko::detail {

/// The function of an event that is not recorded, at the time of a stage. It may ask the field for the rates.
template <scalar T>
using plain_height = std::function<T(std::span<const T>, const T&, vector_field<T>&)>;

/// The functions of the events and switches, known only by their values. Along a step each is replaced by the
/// polynomial through some of those.
template <scalar T>
class watched_functions {
public:
    /// `plain` has an entry for each event, which is empty if the tape has its function.
    watched_functions(const switched_tapes& tapes, std::vector<plain_height<T>> plain, vector_field<T>& field,
                      int step_degree)
        : tape_(tapes.heights), on_tape_(tape_), plain_(std::move(plain)), field_(field),
          count_(tapes.traits.size()) {
        // A few degrees more than the step has, for functions that are not linear. Chebyshev's nodes need not
        // be exact, and are cut short so that they are the same on every machine.
        const int degree = std::max(step_degree, std::min(std::max(step_degree + 3, 8), bits_of<T>() / 3));
        for (int j = 0; count_ > 0 && j <= degree; ++j)
            nodes_.push_back(
                static_cast<T>(std::lround(0x1p19 * (1 - std::cos(std::numbers::pi * j / degree)))) /
                (1 << 20));
    }

    std::size_t count() const { return count_; }
    bool is_plain(std::size_t i) const { return i < plain_.size() && plain_[i]; }
    const bounded_polynomial<T>& operator[](std::size_t i) const { return along_step_[i]; }

    /// The slopes are central differences along the motion.
    std::vector<watched_value<T>> read(std::span<const T> x, const T& t, int direction,
                                       const error_scale<T>& allowed) {
        using std::abs;
        const std::vector<T> rates = field_.rates_at(x, t);
        std::vector<T> ahead(x.size()), behind(x.size());
        T size = 0, speed = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            size = std::max<T>(size, abs(x[i]));
            speed = std::max<T>(speed, abs(rates[i]));
        }
        const T brief =
            power_of_two<T>(-bits_of<T>() / 3) * (size > 0 && speed > size ? T(size / speed) : T(1));
        for (std::size_t i = 0; i < x.size(); ++i) {
            ahead[i] = x[i] + brief * rates[i];
            behind[i] = x[i] - brief * rates[i];
        }
        const std::vector<T> now = values(x, t), doubts = uncertainties(x, t, now, allowed);
        const std::vector<T> later = values(ahead, t + brief), earlier = values(behind, t - brief);
        std::vector<watched_value<T>> found;
        for (std::size_t i = 0; i < count_; ++i)
            found.push_back({or_zero(now[i]),
                             or_zero(times_sign(T((later[i] - earlier[i]) / (2 * brief)), direction)),
                             doubts[i]});
        return found;
    }

    /// Returns false if a function may have a root that its polynomial is too coarse to place. The step is
    /// given by the polynomials of the state, and may answer for the recorded functions itself.
    bool follow(std::vector<std::vector<T>> step, const T& t, const T& h, const error_scale<T>& allowed,
                bool has_recorded) {
        start_ = t;
        length_ = h;
        state_ = std::move(step);
        std::vector<std::vector<T>> samples(count_);
        std::vector<T> doubts(count_);
        for (const T& s : nodes_) {
            const std::vector<T> x = values_at(state_, s);
            const std::vector<T> now = values(x, t + s * h);
            for (std::size_t i = 0; i < count_; ++i) samples[i].push_back(now[i]);
            if (s != 0 && s != 1) continue;
            const std::vector<T> here = uncertainties(x, t + s * h, now, allowed);
            for (std::size_t i = 0; i < count_; ++i) doubts[i] = std::max(doubts[i], here[i]);
        }
        along_step_.clear();
        bool is_resolved = true;
        for (std::size_t i = 0; i < count_; ++i)
            is_resolved &= fit(samples[i], doubts[i], allowed.relative()) || (has_recorded && !is_plain(i));
        return is_resolved;
    }

    /// What a very short step would leave of a function's uncertainty, at a fraction of the last one.
    T uncertainty_at(std::size_t i, const T& s, const error_scale<T>& allowed) {
        const std::vector<T> x = values_at(state_, s);
        return uncertainties(x, start_ + s * length_, values(x, start_ + s * length_), allowed)[i];
    }

    /// The function itself, at a fraction of the last step.
    T value_at(std::size_t i, const T& s) { return values(values_at(state_, s), start_ + s * length_)[i]; }

private:
    static T or_zero(const T& x) { return in_range(x) ? x : T(0); }

    /// With a stride, every operation on the tape and every clock is rounded a little differently.
    std::vector<T> values(std::span<const T> x, const T& t, std::size_t stride = 0) {
        std::vector<T> found(count_);
        const std::size_t first_clock = tape_.inputs - field_.clocks->count();
        on_tape_(x, field_.constants_at(t), found, [&](node_id id, T& value) {
            const auto& [op, args] = tape_.nodes[id];
            if (stride != 0 && (op != operation::input || args[0] >= first_clock))
                value += value * (irregular<T>(id, stride) * last_bits_);
        });
        const T late = stride == 0 || plain_.empty() ? t : T(t + field_.clocks->callers_time(t) * last_bits_);
        for (std::size_t i = 0; i < plain_.size(); ++i)
            if (plain_[i]) found[i] = plain_[i](x, late, field_);
        return found;
    }

    /// How much the functions change when the state moves by its allowed error, and the time and the
    /// operations by their rounding.
    std::vector<T> uncertainties(std::span<const T> x, const T& t, const std::vector<T>& here,
                                 const error_scale<T>& allowed) {
        using std::abs;
        std::vector<T> found(count_), moved(x.size());
        for (const std::size_t stride : irregular_strides) {
            for (std::size_t k = 0; k < x.size(); ++k)
                moved[k] = x[k] + allowed(k, x[k], x[k]) * irregular<T>(k, stride);
            const std::vector<T> there = values(moved, t + t * last_bits_, stride);
            for (std::size_t i = 0; i < count_; ++i) found[i] += or_zero(abs(there[i] - here[i]));
        }
        return found;
    }

    /// How far a polynomial stays from zero. It may dip between the points of a grid, by less than its second
    /// differences there.
    static T clearance(const std::vector<T>& terms) {
        using std::abs;
        const int sign = sign_of(terms[0]), points = 4 * static_cast<int>(terms.size());
        T least = abs(terms[0]), bend = 0, last = least, rise = 0;
        for (int j = 1; j <= points; ++j) {
            const T now = times_sign(horner(terms, T(static_cast<T>(j) / static_cast<T>(points))), sign);
            if (j > 1) bend = std::max<T>(bend, abs(now - last - rise));
            rise = now - std::exchange(last, now);
            least = std::min(least, now);
        }
        return least - bend;
    }

    bool fit(const std::vector<T>& samples, const T& doubt, const T& tolerance) {
        using std::abs;
        if (!all_in_range(samples)) { // it has no sign where it is undefined
            along_step_.push_back({{0, 0}, 1});
            return std::none_of(samples.begin(), samples.end(), in_range<T>);
        }
        const auto [lowest, highest] = std::minmax_element(samples.begin(), samples.end());
        const T size = std::max<T>(*highest, -*lowest);
        const std::vector<T> terms = interpolated(nodes_, samples);
        // The last two coefficients of its Chebyshev series stand for all that the polynomial lacks.
        const std::size_t m = terms.size() - 1;
        const T lack = (abs(terms[m]) + abs(4 * terms[m - 1] + static_cast<T>(2 * m) * terms[m])) *
                       power_of_two<T>(1 - 2 * static_cast<std::int64_t>(m));
        const T noise = doubt + 8 * last_bits_ * size;
        along_step_.push_back({terms, noise + lack});
        return lack <= noise + tolerance * size || 1024 * lack < clearance(terms);
    }

    const tape& tape_;
    tape_at_point<T> on_tape_;
    std::vector<plain_height<T>> plain_;
    vector_field<T>& field_;
    std::size_t count_;
    std::vector<T> nodes_;
    T last_bits_ = power_of_two<T>(2 - bits_of<T>());

    // The last step.
    T start_ = 0, length_ = 0;
    std::vector<std::vector<T>> state_;
    std::vector<bounded_polynomial<T>> along_step_;
};

} // namespace furiko::detail
