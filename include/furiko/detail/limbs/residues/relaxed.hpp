#pragma once

#include <furiko/detail/limbs/residues/packed_series.hpp>
#include <furiko/detail/limbs/residues/tables.hpp>
#include <memory>
#include <optional>

namespace furiko::detail::limbs {

/// A series that is multiplied, as the whole numbers that its coefficients are in some unit.
struct residue_factor {
    const packed_series* series;
    /// Missing while the series is zero.
    std::optional<std::int64_t> unit{};
};

/// The groups of primes that one thread takes.
struct group_share {
    std::size_t first, end, stride;
};

/// As few batches as `most_together` allows, and none of a single number if that can be helped.
constexpr std::size_t next_batch(std::size_t left) { return left == 4 ? 2 : std::min(left, most_together); }

/// Sums of Cauchy products in residues, whose factors arrive one order at a time: the relaxed product of van
/// der Hoeven (2002). The pair of orders (i, j) belongs to the level with the longest blocks that fit in
/// min(i, j). At the first level, pairs are multiplied directly. At the others, blocks are multiplied by
/// transforms as soon as both are known, and the result waits for its orders.
///
/// Each group of primes has its own memory and its own progress. So threads share nothing, and a group that
/// late orders do not need simply falls behind.
class relaxed_products {
public:
    /// What one thread works in.
    struct room {
        aligned_doubles digits, values;
        std::vector<block_pair> pairs;
    };

    /// Within an order, the factors become known in stages. Those of stage s end at stage_ends[s].
    std::vector<residue_factor> factors;
    std::vector<std::vector<residue_product>> sums;

    relaxed_products(const residue_kernel& kernel, const residue_tables& tables, int max_order,
                     std::vector<std::size_t> stage_ends, std::size_t most_sums)
        : kernel_(kernel), tables_(tables), stage_ends_(std::move(stage_ends)), most_sums_(most_sums),
          longest_(tables.blocks.back()) {
        for (std::size_t i = 0; i < tables.blocks.size(); ++i) {
            const std::ptrdiff_t block = tables.blocks[i];
            const std::ptrdiff_t first =
                block == longest_ ? max_order / block + 1 : tables.blocks[i + 1] / block;
            const std::ptrdiff_t latest = block == longest_ ? 0 : block == 1 ? longest_ : first;
            // A further row keeps blocks from meeting in the same sets of the cache.
            const std::ptrdiff_t size = (block == 1 ? 1 : 2 * block + 1) * group_size;
            levels_.push_back({block, first, latest, factor_size_, size});
            factor_size_ += (first + latest) * size;
        }
        factor_size_ |= group_size;
    }

    room make_room() const {
        room made{aligned_doubles(most_together * static_cast<std::size_t>(tables_.longest())),
                  aligned_doubles(static_cast<std::size_t>(2 * longest_ * group_size)),
                  {}};
        for (const level& each : levels_) made.pairs.reserve(static_cast<std::size_t>(2 * each.first));
        return made;
    }

    std::ptrdiff_t place_of(std::size_t factor) const {
        return static_cast<std::ptrdiff_t>(factor) * factor_size_;
    }

    /// Pages that the late orders of a group would fill are never touched.
    void provide(std::size_t groups) {
        const auto rows = static_cast<std::size_t>(pending_place(most_sums_, 0) / group_size);
        while (groups_.size() < groups) groups_.push_back({std::unique_ptr<row[]>(new row[rows])}); // NOLINT
    }

    /// Forgets all residues and sums. Without that, only products that have been zero so far may be added.
    void restart() {
        sums.clear();
        for (group& each : groups_) each.progress = 0;
    }

    /// Takes in all factors that are known before this stage of this order.
    void catch_up(const group_share& own, int order, std::size_t stage, room& work) noexcept {
        const std::size_t stages = stage_ends_.size(),
                          target = static_cast<std::size_t>(order) * stages + stage;
        std::size_t progress = target;
        for (std::size_t g = own.first; g < own.end; g += own.stride)
            progress = std::min(progress, groups_[g].progress);
        for (; progress < target; ++progress) {
            const auto for_groups = [&](const auto& task) {
                for (std::size_t g = own.first; g < own.end; g += own.stride)
                    if (groups_[g].progress == progress) task(groups_[g].memory(), tables_.groups()[g]);
            };
            const auto k = static_cast<int>(progress / stages);
            const std::size_t now = progress % stages;
            reduce(now == 0 ? 0 : stage_ends_[now - 1], stage_ends_[now], k, for_groups, work);
            if (now + 1 == stages) prepare(k + 1, for_groups, work);
            for (std::size_t g = own.first; g < own.end; g += own.stride)
                if (groups_[g].progress == progress) ++groups_[g].progress;
        }
    }

    /// Adds the pairs of the first level to a sum, once for each order.
    void complete(const group_share& own, std::size_t sum, int order, room& work) noexcept {
        list_pairs(levels_[0], order, work.pairs);
        for (std::size_t g = own.first; g < own.end; g += own.stride)
            kernel_.multiply(groups_[g].memory() + pending_place(sum, order), tables_.groups()[g],
                             groups_[g].memory(), sums[sum], work.pairs, 1);
    }

    const double* residues(std::size_t g, std::size_t sum, int order) const {
        return groups_[g].memory() + pending_place(sum, order);
    }

private:
    struct alignas(64) row {
        double lanes[group_size];
    };
    struct alignas(64) group {
        std::unique_ptr<row[]> rows;
        std::size_t progress = 0; ///< the stages that it has taken in, over all orders

        double* memory() const { return rows[0].lanes; }
    };

    /// Of each factor, a level needs only the first few blocks and the latest few.
    struct level {
        std::ptrdiff_t block, first, latest, start, size;

        std::ptrdiff_t place(std::ptrdiff_t i) const {
            return start + size * (i < first ? i : first + (i & (latest - 1)));
        }
    };

    /// What is known of a sum's next orders lies in a ring.
    std::ptrdiff_t pending_place(std::size_t sum, std::ptrdiff_t order) const {
        return place_of(stage_ends_.back()) +
               (static_cast<std::ptrdiff_t>(sum) * (2 * longest_ + 1) + (order & (2 * longest_ - 1))) *
                   group_size;
    }

    /// The blocks of a level whose numbers add up to `total`.
    static void list_pairs(const level& at, std::ptrdiff_t total, std::vector<block_pair>& pairs) {
        pairs.clear();
        for (std::ptrdiff_t i = at.block == 1 ? 0 : 1; i < at.first && 2 * i <= total; ++i) {
            pairs.push_back({at.place(i), at.place(total - i)});
            if (2 * i < total) pairs.push_back({at.place(total - i), at.place(i)});
        }
    }

    void reduce(std::size_t begin, std::size_t end, int k, const auto& for_groups, room& work) const {
        for (std::size_t count = 0; begin < end; begin += count) {
            count = next_batch(end - begin);
            std::array<packed_number, most_together> numbers;
            std::ptrdiff_t digits = 0;
            for (std::size_t i = 0; i < count; ++i)
                if (const auto& [series, unit] = factors[begin + i]; unit) {
                    packed_number& x = numbers[i] = (*series)[k].from_unit(*unit);
                    x.unit = x.count == 0 ? 0 : x.unit - *unit;
                    digits = std::max<std::ptrdiff_t>(digits, x.unit + x.count);
                }
            std::array<reduction, most_together> batch{};
            for (std::size_t i = 0; i < count; ++i) {
                double* aligned = work.digits.data() + static_cast<std::ptrdiff_t>(i) * digits;
                const packed_number& x = numbers[i];
                std::fill(std::copy_n(x.digits, x.count, std::fill_n(aligned, x.unit, 0.0)), aligned + digits,
                          0.0);
                batch[i] = {aligned, place_of(begin + i) + levels_[0].place(k)};
            }
            for_groups([&](double* memory, const prime_group& primes) {
                kernel_.reduce(memory, primes, std::span(batch).first(count), digits);
            });
        }
    }

    /// All orders before `next` are known. The coefficients of that order count as zero until they are.
    void prepare(int next, const auto& for_groups, room& work) const {
        // A step that starts again after a few orders need not have cleared whole rings.
        const std::ptrdiff_t first_blocks = 2 * levels_[1].block;
        const std::ptrdiff_t cleared = next == 1 ? first_blocks : next == first_blocks ? 2 * longest_ : 0;
        for_groups([&](double* memory, const prime_group& /*primes*/) {
            for (std::size_t sum = 0; sum < sums.size(); ++sum)
                std::fill_n(memory + pending_place(sum, next - 1), group_size, 0.0);
            for (std::size_t sum = 0; cleared > 0 && sum < most_sums_; ++sum)
                std::fill_n(memory + pending_place(sum, 0), cleared * group_size, 0.0);
        });
        for (const level& at : std::span(levels_).subspan(1)) {
            if (next % at.block != 0 || next == at.block) break;
            list_pairs(at, next / at.block, work.pairs);
            for_groups([&](double* memory, const prime_group& primes) {
                multiply_blocks(at, next, memory, primes, work);
            });
        }
        for_groups([&](double* memory, const prime_group& /*primes*/) {
            for (std::size_t i = 0; i < factors.size(); ++i)
                std::fill_n(memory + place_of(i) + levels_[0].place(next), group_size, 0.0);
        });
    }

    void multiply_blocks(const level& at, int next, double* memory, const prime_group& primes,
                         room& work) const {
        for (std::size_t i = 0; i < factors.size(); ++i)
            kernel_.transform(memory + place_of(i) + at.place(next / at.block - 1), primes,
                              memory + place_of(i) + levels_[0].place(next - at.block), at.block);
        for (std::size_t sum = 0; sum < sums.size(); ++sum) {
            std::fill_n(work.values.begin(), 2 * at.block * group_size, 0.0);
            kernel_.multiply(work.values.data(), primes, memory, sums[sum], work.pairs, 2 * at.block);
            kernel_.add_untransformed(memory + pending_place(sum, next),
                                      memory + pending_place(sum, next + at.block), primes,
                                      work.values.data(), at.block);
        }
    }

    const residue_kernel& kernel_;
    const residue_tables& tables_;
    std::vector<std::size_t> stage_ends_;
    std::size_t most_sums_;
    std::ptrdiff_t longest_; ///< block
    std::vector<level> levels_;
    std::ptrdiff_t factor_size_ = 0;
    std::vector<group> groups_;
};

} // namespace furiko::detail::limbs
