#pragma once

#include <furiko/detail/digits/proof/bound.hpp>
#include <span>

namespace furiko::detail::proof {

/// Lemma 12: the errors that a state may have, as the sum of an ellipsoid and of the linear image of a box.
/// Unlike a box, both can be turned and stretched without growing.
struct error_set {
    std::size_t size = 0;
    /// The matrix Q by rows. For every v, the ellipsoid's points z have (v z)^2 <= v Q v.
    bounds shape = bounds(size * size);
    /// The image of each of the box's half edges, one after another.
    bounds axes{};
    /// How many errors the ellipsoid has taken in.
    double count = 0;

    /// Holds every |z| <= radii.
    static error_set around(const bounds& radii) {
        error_set made{radii.size()};
        made.add_box(radii, bounds(radii.size()));
        return made;
    }

    /// For each component, at least its largest error.
    bounds radii() const {
        bounds found;
        for (std::size_t i = 0; i < size; ++i) found.push_back(sqrt(shape[i * size + i]));
        for (std::size_t at = 0; at < axes.size(); ++at) found[at % size] += abs(axes[at]);
        for (bound& each : found) each = up(each);
        return found;
    }

    /// Becomes a set that holds map * z + r, for its own points z and any |r| <= rest.
    void transform(const bounds& map, bounds rest) {
        bounds widths(size), turned(shape.size()), moved(axes.size());
        const bounds before = radii();
        for (std::size_t l = 0; l < size; ++l) {
            const bound width = sqrt(shape[l * size + l]);
            for (std::size_t i = 0; i < size; ++i) {
                const bound& element = map[i * size + l];
                widths[i] += abs(element) * width;
                if (!axes.empty()) rest[i] += 0x1p-45 * abs(element) * before[l];
                for (std::size_t j = 0; j < size; ++j) turned[i * size + j] += element * shape[l * size + j];
                for (std::size_t at = 0; at < axes.size(); at += size)
                    moved[at + i] += element * axes[at + l];
            }
        }
        for (std::size_t i = 0; i < size; ++i)
            for (std::size_t j = 0; j <= i; ++j) {
                bound total = 0;
                for (std::size_t l = 0; l < size; ++l) total += turned[i * size + l] * map[j * size + l];
                shape[i * size + j] = shape[j * size + i] = total;
            }
        axes = std::move(moved);
        add_box(rest, widths);
    }

    /// Holds the sum of weights[j] * z[j] and of any |r| <= rest, where z[j] is in parts[j] and the weights
    /// are at most these in size. The parts have no axes.
    static error_set sum_of(std::span<const error_set> parts, const bounds& weights, const bounds& rest) {
        error_set total{rest.size()};
        bound all = 0;
        for (const bound& each : weights) all += each;
        for (std::size_t j = 0; j < parts.size(); ++j) {
            const bound factor = up(all * weights[j]);
            for (std::size_t at = 0; at < total.shape.size(); ++at)
                total.shape[at] += factor * parts[j].shape[at];
            total.count = std::max(total.count, parts[j].count);
        }
        total.add_box(rest, total.radii());
        return total;
    }

private:
    /// The sum of the ellipsoids A and B lies in (1 + p) A + (1 + 1/p) B, for any p > 0. Element (i, j) of
    /// the shape has a rounding error of at most 2^-45 widths[i] widths[j].
    void add_box(const bounds& rest, const bounds& widths) {
        const auto n = static_cast<double>(size);
        // With p = 1/count all errors so far weigh alike, whatever the components' scales are. A larger p is
        // better where the new error outweighs them in every component.
        bound ratio = 0x1p20;
        for (std::size_t i = 0; i < size; ++i)
            if (shape[i * size + i] > 0)
                ratio = std::min(ratio, sqrt(n * rest[i] * rest[i] / shape[i * size + i]));
        const bound of_old = 1 + std::max(ratio, bound(1 / std::clamp(count++, 1.0, 0x1p40))),
                    of_new = 1 + 1 / (of_old - 1);
        for (bound& each : shape) each *= of_old;
        for (std::size_t i = 0; i < size; ++i) {
            const bound box = rest[i] + negligible();
            shape[i * size + i] += up(n * (of_new * box * box + 0x1p-44 * of_old * widths[i] * widths[i]));
        }
    }
};

} // namespace furiko::detail::proof
