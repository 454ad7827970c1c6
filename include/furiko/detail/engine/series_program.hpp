#pragma once

#include <algorithm>
#include <bit>
#include <furiko/detail/engine/sums.hpp>
#include <vector>

namespace furiko::detail {

/// How one coefficient of a series follows from those known so far. Unknown ones count as zero.
struct series_rule {
    struct addend {
        node_id series;
        int weight;
    };
    enum class scaling { none, times_order, over_order };

    node_id out;
    std::vector<signed_product> products{}; ///< Cauchy products
    std::vector<signed_product> scaled{};   ///< b is constant during a step
    std::vector<addend> addends{};
    scaling scale = scaling::none;
    /// If set, the rule takes its first addend where this is not zero, and else its second.
    node_id condition = no_node;
    /// Constant terms that may cancel each other. They add only rounding error, to the value.
    std::vector<node_id> offsets{};
};

/// The Taylor recurrences of x' = f(x, t), with coefficient k scaled by h^k. Series 0..size are x, then t.
struct series_program {
    std::size_t size = 0;
    /// From x, t and one flag for each switch to the coefficients of order 0.
    tape values;
    /// For each series its output of `values`, or no_node if it starts at zero.
    std::vector<node_id> value_of;
    std::vector<series_rule> rules;
    /// The state's coefficients of order k + 1, from the rates' of order k.
    std::vector<series_rule> integrals;
    node_id step = no_node; ///< the constant h
    std::vector<node_id> rates;
    /// Functions whose roots matter: the events, then for each comparison a < b the switch b - a.
    std::vector<node_id> watched;
    std::size_t events = 0;
    /// Arguments of exp and tanh, which can look constant and yet wake up within a step.
    std::vector<node_id> saturating;

    node_id time() const { return static_cast<node_id>(size); }
    std::size_t switches() const { return watched.size() - events; }
};

/// Coefficients are compared by their size: the exponent e for which |c| lies in [2^(e - 1), 2^e).
using bit_size = std::int64_t;
inline constexpr bit_size size_of_zero = -(bit_size{1} << 40);
inline constexpr bit_size size_of_infinity = bit_size{1} << 40;

template <scalar T>
bit_size size_in_bits(const T& x) {
    if constexpr (std::same_as<T, double>) {
        const auto field = static_cast<bit_size>(std::bit_cast<std::uint64_t>(x) >> 52U & 0x7ffU);
        return field == 0 ? size_of_zero : field == 0x7ff ? size_of_infinity : field - 1022;
    } else {
        using std::isfinite;
        return !isfinite(x) ? size_of_infinity : x == 0 ? size_of_zero : top_bit(x);
    }
}

/// For each series the size of what was added up in its value, which sets its rounding error.
inline std::vector<bit_size> rounding_scales(const series_program& program,
                                             const std::vector<bit_size>& sizes) {
    std::vector<bit_size> scales = sizes;
    for (const series_rule& rule : program.rules) {
        bit_size& scale = scales[rule.out];
        for (const auto* terms : {&rule.products, &rule.scaled})
            for (const signed_product& term : *terms)
                scale = std::max({scale, scales[term.a] + sizes[term.b], scales[term.b] + sizes[term.a]});
        for (const auto& [series, weight] : rule.addends)
            scale = std::max(scale, scales[series] + size_in_bits(static_cast<double>(weight)) - 1);
        for (const node_id offset : rule.offsets) scale = std::max(scale, sizes[offset]);
    }
    return scales;
}

/// A Taylor step keeps all coefficients of all series.
inline void require_series_fit(double bytes) {
    require(bytes <= 8e9,
            "the Taylor series of this model at this precision need more than the limit of 8 GB");
}

} // namespace furiko::detail
