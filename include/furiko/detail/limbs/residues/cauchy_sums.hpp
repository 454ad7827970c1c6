#pragma once

#include <furiko/detail/limbs/residues/crew.hpp>
#include <furiko/detail/limbs/residues/relaxed.hpp>
#include <furiko/detail/limbs/shared_tables.hpp>
#include <map>
#include <numeric>

namespace furiko::detail::limbs {

/// Columns for the kernels, with the zeros that they read before the first.
class column_room {
public:
    explicit column_room(std::ptrdiff_t columns)
        : length_(whole_rows(columns) + group_size), memory_(static_cast<std::size_t>(2 * length_)) {}

    split_columns columns() { return {memory_.data() + group_size, memory_.data() + length_ + group_size}; }
    split_columns zeros(std::ptrdiff_t count) {
        for (std::int64_t* part : {columns().low, columns().high}) std::fill_n(part, whole_rows(count), 0);
        return columns();
    }

private:
    std::ptrdiff_t length_;
    std::vector<std::int64_t, boost::alignment::aligned_allocator<std::int64_t, 64>> memory_;
};

/// Room for the digits of one number, with zeros around them.
class digit_room {
public:
    explicit digit_room(std::ptrdiff_t most)
        : memory_(static_cast<std::size_t>(whole_rows(most) + 3 * group_size)) {}

    double* digits() { return memory_.data() + group_size; }
    /// What carries out of the last column is lost.
    packed_number carry(const residue_kernel& kernel, split_columns from, std::ptrdiff_t count,
                        std::int64_t unit) {
        kernel.carry(digits(), from, count);
        std::fill_n(digits() + count, 2 * group_size, 0.0);
        return {digits(), count, unit};
    }

private:
    aligned_doubles memory_;
};

/// The upper digits of sums of Cauchy products, which are summed exactly in residues. Each order takes only
/// as many primes as the sizes of the coefficients call for. The results depend on no kernel and no thread.
class cauchy_sums {
public:
    /// Of two factors, by their numbers.
    struct product {
        std::size_t a, b;
        bool negative;
        std::size_t owner; ///< the products of one owner are added up, and have the same stage
        std::size_t stage;
    };
    struct result {
        std::size_t owner;
        packed_number value;
    };

    /// The factors come as `relaxed_products` takes them.
    cauchy_sums(const residue_kernel& kernel, const fixed_point& format, int max_order,
                std::vector<residue_factor> factors, std::vector<std::size_t> stage_ends,
                std::vector<product> products)
        : kernel_(kernel), tables_(shared_tables<residue_tables>(format.bits / digit_bits)),
          relaxed_(kernel, *tables_, max_order, std::move(stage_ends), products.size()),
          products_(std::move(products)),
          most_columns_(
              whole_rows(std::ssize(tables_->groups()) * group_size + 1 - tables_->lowest_column())),
          total_(most_columns_) {
        relaxed_.factors = std::move(factors);
    }

    /// For new series.
    void begin(std::size_t threads) {
        for (residue_factor& each : relaxed_.factors) each.unit.reset();
        sums_.clear();
        // With fewer digits for each, threads would mostly wait for each other.
        constexpr std::size_t digits_per_thread = 32;
        const std::size_t parts = std::clamp<std::size_t>(
            static_cast<std::size_t>(tables_->unwanted_digits) / digits_per_thread, 1, threads);
        if (crew_ && crew_->size() == parts) return;
        crew_.emplace(parts, [this](std::size_t part) { do_part(part); });
        while (parts_.size() < parts) parts_.emplace_back(relaxed_.make_room(), most_columns_);
    }

    /// The sums of one stage at an order from 1 on. Each errs by little more than half of its second digit's
    /// unit, and one that is left out is below the unit of its third. They come by owner, and one may have
    /// several.
    std::span<const result> at(int order, std::size_t stage) {
        choose_units(order);
        job_.order = order;
        job_.stage = stage;
        job_.sums.clear();
        std::int64_t bits = 0;
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            if (sums_[i].stage != stage) continue;
            const std::int64_t own = size_at(sums_[i], order) - digit_bits * sums_[i].unit;
            if (own > digit_bits * tables_->unwanted_digits) job_.sums.push_back(i);
            bits = std::max(bits, own);
        }
        if (job_.sums.empty()) return {};
        std::sort(job_.sums.begin(), job_.sums.end(), [&](std::size_t a, std::size_t b) {
            return std::pair(sums_[a].owner, a) < std::pair(sums_[b].owner, b);
        });
        job_.basis = &tables_->basis_for(bits);
        job_.columns = (bits + 2) / digit_bits + 1 - tables_->lowest_column();
        relaxed_.provide(job_.basis->groups);
        while (digits_.size() < job_.sums.size()) digits_.emplace_back(most_columns_);
        for (part_room& each : parts_)
            while (each.totals.size() < job_.sums.size()) each.totals.push_back({column_room(most_columns_)});
        crew_->run();
        results_.clear();
        for (std::size_t i = 0; i < job_.sums.size(); ++i)
            results_.push_back({sums_[job_.sums[i]].owner, add_parts(i)});
        return results_;
    }

private:
    /// Products of one owner whose units lie close together.
    struct sum {
        std::size_t owner, stage;
        std::int64_t unit;
        std::vector<const product*> products{};
        /// The most that its products can be in this stretch of orders, without the stretch's own
        /// coefficients.
        std::size_t stretch = 0;
        std::int64_t settled_size = fixed_point::empty;
    };

    /// What a thread adds to a sum.
    struct alignas(64) partial_sum {
        column_room columns;
        double turns = 0;
    };
    struct alignas(64) part_room {
        part_room(relaxed_products::room for_products, std::ptrdiff_t columns)
            : work(std::move(for_products)), batch(most_together, column_room(columns)) {}

        relaxed_products::room work;
        std::vector<column_room> batch;
        std::vector<partial_sum> totals;
    };

    /// A factor keeps its unit until it has outgrown the spare digits. One that has been zero so far changes
    /// no residue by getting its first, but in the first orders it costs little to gather all sums anew.
    void choose_units(int order) {
        bool is_new = false, has_changed = false;
        for (auto& [series, unit] : relaxed_.factors) {
            if (series->peak() == fixed_point::empty ||
                (unit && series->unit() <= *unit + tables_->spare_digits))
                continue;
            (unit ? has_changed : is_new) = true;
            unit = series->unit();
        }
        if (has_changed || (is_new && (order < 4 || sums_.empty()))) {
            sums_.clear();
            relaxed_.restart();
            is_gathered_.assign(products_.size(), false);
        }
        if (has_changed || is_new) gather_products();
    }

    /// Gives each product whose factors are no longer zero a place in a sum.
    void gather_products() {
        std::multimap<std::int64_t, const product*> by_unit;
        for (std::size_t i = 0; i < products_.size(); ++i) {
            const auto &a = relaxed_.factors[products_[i].a].unit, &b = relaxed_.factors[products_[i].b].unit;
            if (!a || !b || is_gathered_[i]) continue;
            is_gathered_[i] = true;
            by_unit.emplace(*a + *b, &products_[i]);
        }
        std::map<std::size_t, std::size_t> latest; // of each owner
        for (std::size_t i = 0; i < sums_.size(); ++i) latest[sums_[i].owner] = i;
        for (const auto& [unit, each] : by_unit) {
            std::size_t& i = latest.try_emplace(each->owner, sums_.size()).first->second;
            if (i == sums_.size() || unit < sums_[i].unit || unit > sums_[i].unit + tables_->spare_digits) {
                i = sums_.size();
                sums_.push_back({each->owner, each->stage, unit});
                relaxed_.sums.emplace_back();
            }
            sums_[i].products.push_back(each);
            sums_[i].stretch = 0;
            relaxed_.sums[i].push_back({relaxed_.place_of(each->a), relaxed_.place_of(each->b),
                                        static_cast<int>(unit - sums_[i].unit), each->negative});
        }
    }

    /// At least the size in bits. Orders that add up to one in stretch s lie in stretches that add up to s or
    /// s - 1.
    std::int64_t size_at(sum& wanted, int order) const {
        const auto last = static_cast<std::size_t>(order / packed_series::stretch);
        const auto largest = [&](std::size_t i, std::size_t j) {
            std::int64_t size = fixed_point::empty;
            for (const product* each : wanted.products)
                size = std::max(size, relaxed_.factors[each->a].series->size_in_stretch(i) +
                                          relaxed_.factors[each->b].series->size_in_stretch(j));
            return size;
        };
        if (std::exchange(wanted.stretch, last) != last) {
            wanted.settled_size = largest(0, last - 1);
            for (std::size_t i = 1; i < last; ++i)
                wanted.settled_size =
                    std::max({wanted.settled_size, largest(i, last - i), largest(i, last - 1 - i)});
        }
        const std::size_t terms = wanted.products.size() * static_cast<std::size_t>(order + 1);
        return std::max({wanted.settled_size, largest(0, last), largest(last, 0)}) +
               static_cast<std::int64_t>(std::bit_width(terms));
    }

    /// The caller's thread starts first, so it gets the most groups.
    void do_part(std::size_t part) noexcept {
        const group_share own{part, job_.basis->groups, crew_->size()};
        part_room& room = parts_[part];
        relaxed_.catch_up(own, job_.order, job_.stage, room.work);
        for (const std::size_t i : job_.sums) relaxed_.complete(own, i, job_.order, room.work);
        for (std::size_t first = 0, count = 0; first < job_.sums.size(); first += count) {
            count = next_batch(job_.sums.size() - first);
            std::array<reconstruction, most_together> batch{};
            std::array<std::array<double, group_size>, most_together> turns{};
            for (std::size_t i = 0; i < count; ++i)
                batch[i] = {nullptr, room.batch[i].zeros(job_.columns), turns[i].data()};
            for (std::size_t g = own.first; g < own.end; g += own.stride) {
                for (std::size_t i = 0; i < count; ++i)
                    batch[i].residues = relaxed_.residues(g, job_.sums[first + i], job_.order);
                kernel_.reconstruct(tables_->groups()[g], job_.basis->cofactors[g].data(),
                                    std::span(batch).first(count), job_.columns);
            }
            for (std::size_t i = 0; i < count; ++i) {
                partial_sum& total = room.totals[first + i];
                std::fill_n(total.columns.columns().low, whole_rows(job_.columns), 0);
                kernel_.join(total.columns.columns().low, batch[i].columns, job_.columns);
                total.turns = std::accumulate(turns[i].begin(), turns[i].end(), 0.0);
            }
        }
    }

    /// The turns are within a quarter of a whole number, so their rounding errors do not show.
    packed_number add_parts(std::size_t i) {
        const std::span parts(parts_.data(), crew_->size());
        double turns = 0;
        for (const part_room& each : parts) turns += each.totals[i].turns;
        turns = std::floor(turns + 0.5);
        const packed_product whole_turns{
            {&turns, 1, 0}, {job_.basis->modulus.data() + group_size, job_.columns, 0}, true};
        kernel_.sum_products(total_.columns(), job_.columns, 0, {&whole_turns, 1});
        for (part_room& each : parts)
            kernel_.join(total_.columns().low, each.totals[i].columns.columns(), job_.columns);
        return digits_[i].carry(kernel_, total_.columns(), job_.columns,
                                sums_[job_.sums[i]].unit + tables_->lowest_column());
    }

    const residue_kernel& kernel_;
    std::shared_ptr<const residue_tables> tables_;
    relaxed_products relaxed_;
    std::vector<product> products_;
    std::vector<bool> is_gathered_;
    std::ptrdiff_t most_columns_;
    std::vector<sum> sums_;
    std::vector<part_room> parts_;

    /// What the threads are to do. It changes often, and so has a line of the cache to itself.
    struct alignas(64) {
        int order = 0;
        std::size_t stage = 0;
        std::ptrdiff_t columns = 0;
        const residue_tables::basis* basis = nullptr;
        std::vector<std::size_t> sums;
    } job_;

    column_room total_;
    std::vector<digit_room> digits_;
    std::vector<result> results_;
    std::optional<crew> crew_;
};

} // namespace furiko::detail::limbs
