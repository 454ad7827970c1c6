#pragma once

#include <algorithm>
#include <cstdint>
#include <furiko/detail/methods/implicit/stage_matrix.hpp>
#include <vector>

namespace furiko::detail {

/// Solves the equations u = F(u) of an implicit step to the working precision.
template <scalar T>
class newton {
public:
    /// For so many components. The stages and their coefficients a are those of `stage_matrix`.
    newton(std::vector<T> a, std::size_t stages, std::size_t size)
        : unknowns(stages * size), scales(unknowns), change_(unknowns), slopes_(size),
          matrix_(std::move(a), stages, size) {
        // A method that cannot shorten its step needs exchanges of rows wherever they are affordable. The
        // steps
        // of a small system, as in a control loop, then allocate nothing.
        if (size >= 32) return;
        matrix_.keep_full();
        slopes_.reserve(stages);
    }

    std::vector<T> unknowns; ///< the first guess, and then the solution
    std::vector<T> scales;   ///< the number to which each unknown will be added
    T extent = 0;            ///< the size of anything else whose rounding errors reach F

    /// image(F) writes F(unknowns), and slopes(stage_slopes) adds the J for which dF/du is h a J. False if it
    /// fails.
    template <class Image, class Slopes>
    bool solve(const T& h, const Image& image, const Slopes& slopes) {
        const std::int64_t bits = bits_of<T>();
        sizes best{-nothing, -nothing, 0};
        std::int64_t ceiling = 0;
        bool fresh = true;
        for (int round = 0; round < max_rounds; ++round) {
            if (!improve(h, image, slopes, fresh)) return false;
            const sizes now = measure();
            if (now.own <= 1 - bits) return true;

            // Cancellation inside F can keep the changes above the last bit. Then they stop shrinking.
            const bool stalled = now.own >= best.own && now.overall >= best.overall;
            if (stalled && fresh && now.overall < -bits * 3 / 5) return true;

            if (round == 0) ceiling = now.largest + 64;
            if (now.largest > ceiling) return false;
            // Close to the solution, the last matrix does nearly as well as a new one.
            fresh = now.overall > -bits / 4 || now.own > best.own - bits / 8;
            best = {std::min(best.own, now.own), std::min(best.overall, now.overall), 0};
        }
        return false;
    }

private:
    static constexpr int max_rounds = 60;

    static constexpr std::int64_t nothing = -(std::int64_t{1} << 40); // the exponent of zero

    /// Binary exponents: of the worst change relative to its own unknown, of the largest change relative to
    /// the largest number, and of that number.
    struct sizes {
        std::int64_t own, overall, largest;
    };

    template <class Image, class Slopes>
    bool improve(const T& h, const Image& image, const Slopes& slopes, bool fresh_matrix) {
        const std::size_t n = unknowns.size();
        image(change_);
        for (std::size_t i = 0; i < n; ++i) change_[i] -= unknowns[i];
        if (!all_in_range(change_)) return false;
        if (fresh_matrix) {
            slopes_.clear();
            slopes(slopes_);
            if (!matrix_.setup(slopes_, h)) return false;
        }
        matrix_.solve(change_);
        for (std::size_t i = 0; i < n; ++i) unknowns[i] += change_[i];
        return all_in_range(unknowns);
    }

    sizes measure() const {
        const auto exponent = [](const T& x) { return x == 0 ? nothing : top_bit(x); };
        sizes found{nothing, nothing, exponent(extent)};
        for (std::size_t i = 0; i < unknowns.size(); ++i) {
            const std::int64_t size = std::max(exponent(unknowns[i]), exponent(scales[i]));
            const std::int64_t change = exponent(change_[i]);
            if (change != nothing) found.own = std::max(found.own, change - size);
            found.overall = std::max(found.overall, change);
            found.largest = std::max(found.largest, size);
        }
        found.overall -= found.largest;
        return found;
    }

    std::vector<T> change_;
    stage_slopes<T> slopes_;
    stage_matrix<T> matrix_;
};

} // namespace furiko::detail
