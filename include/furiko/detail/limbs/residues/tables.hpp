#pragma once

#include <bit>
#include <furiko/detail/limbs/format.hpp>
#include <furiko/detail/limbs/residues/primes.hpp>
#include <furiko/detail/limbs/residues/work.hpp>

namespace furiko::detail::limbs {

/// The tables with which numbers of one precision go to their residues, and products come back.
class residue_tables {
public:
    /// What the Chinese remainder theorem needs for the primes of the first few groups, with the product M.
    struct basis {
        std::size_t groups;
        std::vector<double> modulus; ///< the digits of M from `lowest_column` on, after a row of zeros
        std::vector<aligned_doubles> cofactors; ///< of each group, as `reconstruct` reads them
    };

    /// The precision has this many whole digits, and so many of a product are never wanted.
    int unwanted_digits;
    /// A series may grow by so many digits before its residues are made again, and so many may lie between
    /// the units of two products in one sum.
    int spare_digits;
    /// The lengths of the blocks at each level of a relaxed product.
    std::vector<std::ptrdiff_t> blocks;

    explicit residue_tables(int digits)
        : unwanted_digits(digits), spare_digits(digits / 16 + 4), blocks(blocks_for(digits)),
          primes_(prime::largest(group_size * groups_for(digit_bits * (2 * longest() + spare_digits + 1)))) {
        for (std::size_t first = 0; first < primes_.size(); first += group_size) add_group(first);
        big_int product = 1;
        std::vector<std::int64_t> others(primes_.size(), 1); // the product of all other primes so far
        for (std::size_t count = 1; count <= primes_.size(); ++count) {
            const std::int64_t last = primes_[count - 1].value();
            product *= last;
            for (std::size_t i = 0; i < primes_.size(); ++i)
                if (i != count - 1) others[i] = primes_[i].times(others[i], last);
            if (count > static_cast<std::size_t>(digits) &&
                count == group_size * rounded_up(count / group_size))
                add_basis(product, std::span(others).first(count));
        }
    }
    residue_tables(const residue_tables&) = delete; // the groups point into it
    residue_tables& operator=(const residue_tables&) = delete;

    /// The most digits that a factor may have.
    int longest() const { return unwanted_digits + 3 + spare_digits; }
    /// Two digits more than are wanted take up the error of leaving out the others.
    int lowest_column() const { return unwanted_digits - 2; }

    std::span<const prime_group> groups() const { return groups_; }
    /// The smallest that tells apart all numbers of this size, with two bits to spare.
    const basis& basis_for(std::int64_t bits) const {
        const std::size_t needed = groups_for(bits);
        return *std::find_if(bases_.begin(), bases_.end(),
                             [&](const basis& each) { return each.groups >= needed; });
    }

private:
    /// Measured. Longer blocks save products, but cost more transforms, and waste more past the last order.
    static std::vector<std::ptrdiff_t> blocks_for(int digits) {
        if (digits < 36) return {1, 8, 32};
        if (digits < 200) return {1, 8, 32, 128};
        if (digits < 600) return {1, 8, 64, 256};
        return {1, 8, 64, 256, 1024};
    }

    /// Each basis has a table of its own, so an octave has at most eight.
    static std::size_t rounded_up(std::size_t groups) {
        const std::size_t spacing = std::max<std::size_t>(std::bit_floor(groups) / 8, 1);
        return (groups + spacing - 1) / spacing * spacing;
    }
    static std::size_t groups_for(std::int64_t bits) {
        return rounded_up(
            static_cast<std::size_t>(static_cast<double>(bits + 2) / (group_size * prime::bits)) + 1);
    }

    void add_group(std::size_t first) {
        const std::ptrdiff_t half = blocks.back();
        const auto rows = static_cast<std::size_t>(2 + longest() + 3 * half);
        double* primes = rows_.emplace_back(rows * group_size).data();
        double *powers = primes + 2 * group_size, *roots = powers + longest() * group_size;
        double* inverse_roots = roots + half * group_size;
        groups_.push_back({primes, powers, roots, inverse_roots});
        for (std::ptrdiff_t lane = 0; lane < group_size; ++lane) {
            const prime& p = primes_[first + static_cast<std::size_t>(lane)];
            const auto at = [&](double* table, std::ptrdiff_t row) -> double& {
                return table[row * group_size + lane];
            };
            const auto fill_with_powers = [&](double* table, std::ptrdiff_t count, std::int64_t base) {
                for (std::int64_t row = 0, x = 1; row < count; ++row, x = p.times(x, base))
                    at(table, row) = static_cast<double>(x);
            };
            at(primes, 0) = static_cast<double>(p.value());
            at(primes, 1) = 1 / at(primes, 0);
            fill_with_powers(powers, longest(), radix - p.value());
            fill_with_powers(inverse_roots + half * group_size, half, p.inverse(p.root_of_unity(2 * half)));
            for (std::ptrdiff_t row = half - 1; row > 0; --row)
                at(inverse_roots, row) = at(inverse_roots, 2 * row);
            // The power of a block's root is its number with the bits reversed.
            at(roots, 0) = 1;
            for (std::ptrdiff_t done = 1; done < half; done *= 2) {
                const auto root = static_cast<std::int64_t>(-at(inverse_roots, 4 * done - 1));
                for (std::ptrdiff_t row = 0; row < done; ++row)
                    at(roots, done + row) =
                        static_cast<double>(p.times(static_cast<std::int64_t>(at(roots, row)), root));
            }
        }
    }

    void add_basis(const big_int& product, std::span<const std::int64_t> others) {
        const std::ptrdiff_t columns = std::ssize(others) + 1 - lowest_column();
        std::vector<std::int64_t> digits(static_cast<std::size_t>(columns));
        to_digits(wide::make(product), digit_bits * lowest_column(), digits);
        basis& made =
            bases_.emplace_back(basis{others.size() / group_size, std::vector<double>(group_size), {}});
        for (std::size_t i = digits.size(); i-- > 0;) made.modulus.push_back(static_cast<double>(digits[i]));
        made.modulus.resize(made.modulus.size() + group_size);
        for (std::size_t first = 0; first < others.size(); first += group_size) {
            double* table = made.cofactors.emplace_back((1 + whole_rows(columns)) * group_size).data();
            const prime* group = &primes_[first];
            for (std::size_t lane = 0; lane < group_size; ++lane)
                table[lane] = static_cast<double>(group[lane].inverse(others[first + lane]));
            // Long division of M by each prime.
            std::array<std::int64_t, group_size> rests{};
            std::ptrdiff_t column = columns;
            for (const std::int64_t digit : digits) {
                const std::ptrdiff_t within = --column % group_size;
                double* out = table + (1 + column - within) * group_size + within;
                for (std::size_t lane = 0; lane < group_size; ++lane) {
                    const auto [quotient, rest] = group[lane].divided(rests[lane], radix, digit);
                    out[lane * group_size] = static_cast<double>(quotient);
                    rests[lane] = rest;
                }
            }
        }
    }

    std::vector<prime> primes_;
    std::vector<aligned_doubles> rows_;
    std::vector<prime_group> groups_;
    std::vector<basis> bases_;
};

} // namespace furiko::detail::limbs
