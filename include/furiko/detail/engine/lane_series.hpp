#pragma once

#include <furiko/detail/engine/limb_machine.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// Taylor series of one trajectory in each lane. Coefficient k is scaled by radius^k and held in plain fixed
/// point. A step reaches at most a quarter of the radius, so each order can drop two more bits.
class lane_series {
public:
    static constexpr int bits_per_order = 2;
    static constexpr int highest_bits = limbs::digit_bits * limbs::max_fixed_digits - limbs::guard_bits;
    /// Coefficients of a larger size have overflowed.
    static constexpr bit_size largest_size = limbs::half_digit_bits - 2;

    lane_series(const series_program& program, int bits, int order)
        : program_(program), kernel_(limbs::chosen_kernel()),
          values_(lane_program(program.values, true), kernel_, bits), bits_(bits), order_(order),
          layout_(values_.layout()),
          stride_(((order + 1) | 1) *
                  static_cast<std::ptrdiff_t>(width())), // odd, to use every set of the cache
          memory_((program.value_of.size() + program.size + 1) * rows() * static_cast<std::size_t>(stride_)),
          rough_(rough_place(fraction() + 1, 0)),
          inverses_(static_cast<std::size_t>(order + 1) * layout_.doubles()), peak_(width()),
          unused_peak_(width()), rank_(program.value_of.size(), -1) {
        const bits_scope scope(bits + limbs::digit_bits);
        for (int k = 1; k <= order; ++k) layout_.store_all(inverse(k), any_bits(1) / k);
        for (const series_rule& rule : program.rules) rank_[rule.out] = &rule - program.rules.data();
    }

    std::size_t width() const { return kernel_.width; }

    /// The inputs are the state and the clocks.
    void set_input(std::size_t i, std::size_t lane, const any_bits& x) { values_.set(i, lane, x); }
    void evaluate() { values_.run(); }

    /// Starts a lane's series at the point last evaluated. Returns the size of the largest value.
    bit_size begin(std::size_t lane, double radius) {
        bit_size largest = size_of_zero;
        for (node_id id = 0; id < program_.value_of.size(); ++id)
            if (program_.value_of[id] != no_node) largest = std::max(largest, take_value(id, lane));
        store(at(program_.step, 0) + lane, radius);
        return largest;
    }

    void expand() {
        std::fill(peak_.begin(), peak_.end(), 0.0);
        for (int k = 1; k <= order_; ++k) {
            for (const series_rule& rule : program_.integrals) apply(rule, k - 1, k);
            if (k == order_) break;
            for (const series_rule& rule : program_.rules) apply(rule, k, k);
        }
    }

    /// The size of the largest coefficient of any series.
    bit_size peak(std::size_t lane) const { return size_in_bits(peak_[lane] * 0x1p-24); }

    bit_size size(node_id id, int k, std::size_t lane) const {
        for (int i = 0; i <= digits_at(k); ++i)
            if (const double digit = (at(id, k) + lane)[i * stride_]; digit != 0)
                return size_in_bits(digit) - limbs::half_digit_bits - bit_size{limbs::digit_bits} * i;
        return size_of_zero;
    }

    /// A coefficient as the recurrences read it: to 50 bits, and exactly.
    double stored(node_id id, int k, std::size_t lane) const {
        if (k > 0) return rough_[rough_place(id, k) + lane];
        const double* digit = at(id, k) + lane;
        double total = 0;
        for (int i = digits_at(k); i >= 0; --i) total = total * 0x1p-48 + digit[i * stride_];
        return total * 0x1p-24;
    }
    any_bits coefficient(node_id id, int k, std::size_t lane) const { return load(at(id, k) + lane); }

    int order() const { return order_; }
    /// A product with n digits reads n + 1, which for order 0 are those of a register.
    int digits_at(int k) const {
        return std::max(1, (bits_ + limbs::guard_bits - bits_per_order * k - 1) / limbs::digit_bits + 1);
    }

    /// Sums the state's series at each lane's fraction s of its radius, for `quotient`.
    void set_fraction(std::size_t lane, const any_bits& s) { store(at(fraction(), 0) + lane, s); }
    void sum_series() {
        for (node_id i = 0; i < program_.size; ++i) {
            double* total = at(sums(i), 0);
            for (int row = 0; row < layout_.digits; ++row) std::fill_n(total + row * stride_, width(), 0.0);
            for (int k = order_; k > 0; --k) horner_step(total, at(i, k), k - 1);
        }
    }
    /// (x(s) - x(0)) / s
    any_bits quotient(node_id i, std::size_t lane) const { return load(at(sums(i), 0) + lane); }

private:
    using digit_buffer = std::array<std::int64_t, limbs::max_fixed_digits + 1>;

    std::size_t rows() const { return static_cast<std::size_t>(layout_.digits); }

    // Two more kinds of series follow the program's, as room for single numbers.
    std::size_t fraction() const { return program_.value_of.size(); }
    std::size_t sums(node_id i) const { return fraction() + 1 + i; }

    std::size_t offset(std::size_t id, int k) const {
        return id * rows() * static_cast<std::size_t>(stride_) + static_cast<std::size_t>(k) * width();
    }
    double* at(std::size_t id, int k) { return &memory_[offset(id, k)]; }
    const double* at(std::size_t id, int k) const { return &memory_[offset(id, k)]; }
    std::size_t rough_place(std::size_t id, int k) const {
        return id * static_cast<std::size_t>(stride_) + static_cast<std::size_t>(k) * width();
    }
    double* inverse(int k) { return &inverses_[static_cast<std::size_t>(k) * layout_.doubles()]; }

    void store(double* to, const any_bits& x) const {
        digit_buffer digits{};
        limbs::to_digits(x, layout_.unit(0), std::span(digits).first(rows()));
        for (std::size_t i = 0; i < rows(); ++i, to += stride_) *to = static_cast<double>(digits[i]);
    }

    any_bits load(const double* from) const {
        digit_buffer digits{};
        for (std::size_t i = 0; i < rows(); ++i, from += stride_)
            digits[i] = static_cast<std::int64_t>(*from);
        return limbs::from_digits(std::span(digits).first(rows()), layout_.unit(0));
    }

    /// Copies a value from its floating register, and returns its size.
    bit_size take_value(node_id id, std::size_t lane) {
        const double* from = values_.output_register(program_.value_of[id]);
        if (from[lane] > 0) return size_of_infinity;
        const auto zeros = static_cast<int>(std::min<double>(-from[lane], layout_.digits));
        double* to = at(id, 0) + lane;
        for (int i = 0; i < layout_.digits; ++i)
            to[i * stride_] = i < zeros ? 0 : from[layout_.at(i - zeros, lane)];
        return size(id, 0, lane);
    }

    /// Coefficient `order` of the rule's series, from its operands' up to k.
    void apply(const series_rule& rule, int k, int order) {
        // The last step's coefficients are still there, so those that are not known yet are left out.
        const auto unknown = [&](node_id id) { return rank_[id] >= rank_[rule.out] ? 1 : 0; };
        products_.clear();
        for (const auto& [a, b, negative] : rule.products) {
            const int first = unknown(b);
            const int last = k - unknown(a);
            products_.push_back({at(a, first), at(b, k - first), last - first + 1, negative});
        }
        for (const auto& [a, b, negative] : rule.scaled)
            products_.push_back({at(a, k), at(b, 0), 1, negative});
        addends_.clear();
        const int times = rule.scale == series_rule::scaling::times_order ? order : 1;
        for (const auto& [series, weight] : rule.addends) addends_.push_back({at(series, k), weight * times});
        const double* factor = rule.scale == series_rule::scaling::over_order ? inverse(order) : nullptr;
        kernel_.sum_fixed(at(rule.out, order),
                          {products_, addends_, stride_, factor, &rough_[rough_place(rule.out, order)]},
                          digits_at(order), peak_.data());
    }

    /// total = addend + s * total, with the digits of order k.
    void horner_step(double* total, const double* addend, int k) {
        const limbs::fixed_product product{at(fraction(), 0), total, 1, false};
        const limbs::fixed_addend once{addend, 1};
        kernel_.sum_fixed(total,
                          {{&product, 1}, {&once, 1}, stride_, nullptr, &rough_[rough_place(fraction(), 0)]},
                          digits_at(k), unused_peak_.data());
    }

    const series_program& program_;
    const limbs::kernel& kernel_;
    limb_machine values_;
    int bits_, order_;
    limbs::layout layout_;
    std::ptrdiff_t stride_;
    limbs::aligned_doubles memory_;
    limbs::aligned_doubles rough_;    ///< the bounds of each lane would otherwise read all digits again
    limbs::aligned_doubles inverses_; ///< the registers 1/k
    std::vector<double> peak_, unused_peak_;
    /// The place of each series' rule, or -1 for those that are known before any rule runs.
    std::vector<std::ptrdiff_t> rank_;
    std::vector<limbs::fixed_product> products_;
    std::vector<limbs::fixed_addend> addends_;
};

} // namespace furiko::detail
