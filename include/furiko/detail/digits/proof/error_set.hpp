#pragma once

#include <furiko/detail/digits/proof/ball.hpp>
#include <map>
#include <span>

namespace furiko::detail::proof {

/// A row of a matrix by its columns, without those in which it is zero.
using sparse_row = std::map<std::size_t, ball>;

/// A step with full matrices costs the cube of the size. A larger set is only a box (lemma 24).
inline constexpr std::size_t most_full = 256;

/// Lemma 12: the errors that a state may have, as the sum of an ellipsoid and of the linear image of a box.
/// Unlike a box, both can be turned and stretched without growing.
struct error_set {
    std::size_t size = 0;
    /// The matrix Q by rows. For every v, the ellipsoid's points z have (v z)^2 <= v Q v. A box has its radii
    /// here.
    bounds shape = bounds(is_box() ? size : size * size);
    /// The image of each of the box's half edges, one after another.
    bounds axes{};
    /// How many errors the ellipsoid has taken in.
    double count = 0;

    bool is_box() const { return size > most_full; }

    /// Holds every |z| <= radii.
    static error_set around(const bounds& radii) {
        error_set made{radii.size()};
        if (made.is_box())
            made.transform(bounds(), radii);
        else
            made.add_box(radii, bounds(radii.size()));
        return made;
    }

    /// For each component, at least its largest error.
    bounds radii() const {
        if (is_box()) return shape;
        bounds found;
        for (std::size_t i = 0; i < size; ++i) found.push_back(sqrt(shape[i * size + i]));
        for (std::size_t at = 0; at < axes.size(); ++at) found[at % size] += abs(axes[at]);
        for (bound& each : found) each = up(each);
        return found;
    }

    /// Whether the errors of the steps far outweigh the image of the box.
    bool is_loose() const {
        bound ellipsoid = 0;
        for (std::size_t i = 0; !is_box() && i < size; ++i)
            ellipsoid = larger(ellipsoid, sqrt(shape[i * size + i]));
        return 16 * ellipsoid > 15 * largest(radii());
    }

    /// At least |row * z|. `radii` are its own.
    bound along(const sparse_row& row, const bounds& radii) const {
        bound doubt = 0, plain = 0, square = 0;
        for (const auto& [j, slope] : row) {
            doubt += slope.radius * radii[j];
            plain += magnitude(slope.middle) * radii[j];
        }
        if (is_box()) return up(doubt + plain);
        bounds images(axes.size() / size);
        for (const auto& [i, first] : row) {
            const bound weight(first.middle);
            for (const auto& [j, second] : row) square += weight * shape[i * size + j] * bound(second.middle);
            for (std::size_t k = 0; k < images.size(); ++k) images[k] += weight * axes[k * size + i];
        }
        // Both sums may cancel. Their rounding is within the last term.
        bound total = doubt + sqrt(abs(square)) + 0x1p-17 * plain;
        for (const bound& each : images) total += abs(each);
        return up(total);
    }

    /// Becomes a set that holds M z + r, for its own points z, any M that the rows enclose and any |r| <=
    /// rest.
    void transform(const std::vector<sparse_row>& rows, bounds rest) {
        const bounds before = radii();
        bounds map(is_box() ? 0 : size * size);
        for (std::size_t i = 0; i < size; ++i)
            for (const auto& [j, slope] : rows[i]) {
                rest[i] +=
                    (is_box() ? slope.most() : slope.radius + 0x1p-50 * magnitude(slope.middle)) * before[j];
                if (!is_box()) map[i * size + j] = bound(slope.middle);
            }
        transform(map, std::move(rest));
    }

    /// The same for one full matrix. A box has none, and takes all into the rest.
    void transform(const bounds& map, bounds rest) {
        if (is_box()) {
            for (std::size_t i = 0; i < size; ++i) shape[i] = up(rest[i] + negligible());
            return;
        }
        bounds moved(axes.size());
        const bounds before = axes.empty() ? bounds() : radii();
        for (std::size_t l = 0; l < size && !axes.empty(); ++l)
            for (std::size_t i = 0; i < size; ++i) {
                const bound& element = map[i * size + l];
                if (element == 0) continue;
                rest[i] += 0x1p-44 * abs(element) * before[l];
                for (std::size_t at = 0; at < axes.size(); at += size)
                    moved[at + i] += element * axes[at + l];
            }
        axes = std::move(moved);
        add_box(rest, turn_shape(map));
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
    /// Replaces Q by F Q F^T, and returns a width for each component that the result does not exceed. In
    /// units of the widths all elements are at most 1, so doubles hold them, and what is below 2^-200 is lost
    /// in the rounding.
    bounds turn_shape(const bounds& map) {
        bounds before, widths(size);
        for (std::size_t l = 0; l < size; ++l) before.push_back(sqrt(shape[l * size + l]));
        for (std::size_t at = 0; at < map.size(); ++at) widths[at / size] += abs(map[at]) * before[at % size];
        const auto part = [](const bound& x, const bound& whole) {
            const bound ratio = x / whole;
            return whole == 0 || abs(ratio) < 0x1p-200
                       ? 0
                       : std::ldexp(ratio.mantissa(),
                                    static_cast<int>(std::clamp<std::int64_t>(ratio.exponent(), -256, 256)));
        };
        std::vector<double> f, q;
        for (std::size_t i = 0; i < size; ++i)
            for (std::size_t j = 0; j < size; ++j) {
                f.push_back(part(map[i * size + j] * before[j], widths[i]));
                q.push_back(part(shape[i * size + j], before[i] * before[j]));
            }
        // The transpose of F X. Most elements of a large F are zero.
        const auto turned = [&](const std::vector<double>& x) {
            std::vector<double> product(x.size()), row(size);
            for (std::size_t i = 0; i < size; ++i) {
                for (std::size_t l = 0; l < size; ++l)
                    if (const double element = f[i * size + l]; element != 0)
                        for (std::size_t j = 0; j < size; ++j) row[j] += element * x[l * size + j];
                for (std::size_t j = 0; j < size; ++j) product[j * size + i] = std::exchange(row[j], 0);
            }
            return product;
        };
        q = turned(turned(q));
        for (std::size_t i = 0; i < size; ++i)
            for (std::size_t j = 0; j <= i; ++j)
                shape[i * size + j] = shape[j * size + i] = q[i * size + j] * widths[i] * widths[j];
        return widths;
    }

    /// The sum of the ellipsoids A and B lies in (1 + p) A + (1 + 1/p) B, for any p > 0. Element (i, j) of
    /// the shape has a rounding error of at most 2^-43 widths[i] widths[j].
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
            shape[i * size + i] += up(n * (of_new * box * box + 0x1p-42 * of_old * widths[i] * widths[i]));
        }
    }
};

} // namespace furiko::detail::proof
