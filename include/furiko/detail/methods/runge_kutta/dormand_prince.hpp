#pragma once

#include <array>
#include <furiko/detail/methods/runge_kutta/formula.hpp>
#include <utility>

namespace furiko::detail {

/// The pair of orders 5 and 4 by Dormand and Prince (1980), with Shampine's interpolant of order 4 (1986).
/// The stages are computed in the field's own kind of state, so that the compiler can inline the model.
template <class Field, scalar T>
class dormand_prince final : public step_formula<T> {
    using State = typename Field::state;
    using Real = value_t<State>;
    using typename step_formula<T>::relation;
    using typename step_formula<T>::verdict;

public:
    dormand_prince(Field& field, std::size_t size)
        : field_(field), x_(state_traits<State>::make(size)), y_(x_) {
        this->degree = this->links = 4;
        this->dilution = 6; // the sizes of its weights add up to 0.16
        k_.fill(x_);
    }

    verdict attempt(std::span<const T> x, const T& t, const T& h, const T& end, relation to_last,
                    const error_scale<T>& allowed) override {
        const std::size_t size = size_of(x_);
#pragma GCC unroll 6
        for (std::size_t i = 0; i < size; ++i) at(x_, i) = converted<Real>(x[i]);
        h_ = converted<Real>(h);
        const auto first = converted<Real>(t), last = converted<Real>(end);
        // The last stage of one step is the first of the next.
        if (to_last == relation::goes_on) {
            if constexpr (std::is_trivially_copyable_v<State>)
                k_[0] = k_[6];
            else
                std::swap(k_[0], k_[6]);
        }
        const bool is_defined =
            (to_last != relation::none || field_.compute(x_, first, k_[0])) && later_stages(first, last);
        const auto error_row = scaled<7>(error_weights_, h_);
        T largest = 0;
        bool is_finite = is_defined;
#pragma GCC unroll 6
        for (std::size_t i = 0; i < size; ++i) {
            const T& there = this->finish[i] = converted<T>(at(y_, i));
            const T error = allowed.share(converted<T>(combined<7>(error_row, i)), i, x[i], there);
            largest = std::max(largest, error);
            is_finite &= in_range(there) && error >= 0;
        }
        return {is_finite ? largest : narrow<T>(wide::nan())};
    }

    std::vector<T> polynomial(std::size_t i) const override {
        const Real rise = at(y_, i) - at(x_, i), first = h_ * at(k_[0], i), last = h_ * at(k_[6], i);
        // Hermite's cubic through both ends, and a multiple of s^2 (1 - s)^2.
        const Real bulge = h_ * combined<7>(bulge_weights_, i);
        return {converted<T>(at(x_, i)), converted<T>(first),
                converted<T>(Real(3 * rise - 2 * first - last + bulge)),
                converted<T>(Real(first + last - 2 * rise - 2 * bulge)), converted<T>(bulge)};
    }

    T sway(std::size_t i) const override {
        using std::abs;
        const Real rise = at(y_, i) - at(x_, i);
        const Real bend = abs(h_ * at(k_[0], i) - rise) + abs(h_ * at(k_[6], i) - rise);
        return converted<T>(Real(bend / 4 + abs(h_ * combined<7>(bulge_weights_, i)) / 16));
    }

private:
    using weights = std::array<Real, 7>;

    static weights fractions(std::initializer_list<std::pair<std::int64_t, std::int64_t>> all) {
        weights row{};
        auto next = row.begin();
        for (const auto& [above, below] : all) {
            // Both are exact from double on, so their quotient is rounded once too, and far sooner.
            if constexpr (hardware_float<Real> && !std::same_as<Real, float>)
                *next++ = static_cast<Real>(above) / static_cast<Real>(below);
            else
                *next++ = fraction::make(above, below).template as<Real>();
        }
        return row;
    }

    template <scalar To, scalar From>
    static To converted(const From& x) {
        if constexpr (std::same_as<To, From>)
            return x;
        else
            return scalar_cast<To>(x);
    }

    /// h times the weights of the first stages.
    template <std::size_t Count>
    static std::array<Real, Count> scaled(const weights& row, const Real& h) {
        return [&]<std::size_t... J>(std::index_sequence<J...>) {
            return std::array<Real, Count>{Real(h * row[J])...};
        }
        (std::make_index_sequence<Count>());
    }

    /// The weighted sum of the first stages' rates. From the sixth stage on, the second has no weight.
    template <std::size_t Count, class Row>
    Real combined(const Row& row, std::size_t i) const {
        Real total = row[0] * at(k_[0], i);
#pragma GCC unroll 8
        for (std::size_t j = Count < 6 ? 1 : 2; j < Count; ++j) total += row[j] * at(k_[j], i);
        return total;
    }

    template <std::size_t Stage>
    bool stage(State& y, const Real& h, const Real& t) {
        const auto row = scaled<Stage>(a_[Stage - 1], h);
        const std::size_t size = size_of(x_);
#pragma GCC unroll 6
        for (std::size_t i = 0; i < size; ++i) {
            if constexpr (Stage == 1 || Stage == 6) {
                at(y, i) = at(x_, i) + combined<Stage>(row, i);
            } else {
                // The newest rate comes last, so that little waits for it. Only the end must be rounded once.
                const Real known = at(x_, i) + combined<Stage - 1>(row, i);
                at(y, i) = known + Real(row[Stage - 1] * at(k_[Stage - 1], i));
            }
        }
        return field_.compute(y, t, k_[Stage]);
    }

    bool six_stages(State& y, const Real& h, const Real& first, const Real& last) {
        return stage<1>(y, h, first + c_[0] * h) && stage<2>(y, h, first + c_[1] * h) &&
               stage<3>(y, h, first + c_[2] * h) && stage<4>(y, h, first + c_[3] * h) &&
               stage<5>(y, h, last) && stage<6>(y, h, last);
    }
    bool later_stages(const Real& first, const Real& last) { return six_stages(y_, h_, first, last); }
    /// A few doubles stay in registers from stage to stage, if the model is inlined.
    [[gnu::flatten]] bool later_stages(const Real& first,
                                       const Real& last) requires(std::is_trivially_copyable_v<State> &&
                                                                  sizeof(State) <= 4 * sizeof(double)) {
        State y = x_;
        const bool is_defined = six_stages(y, Real(h_), first, last);
        for (std::size_t i = 0; i < size_of(y); ++i) at(y_, i) = at(y, i);
        return is_defined;
    }

    // clang-format off
    const weights c_ = fractions({{1, 5}, {3, 10}, {4, 5}, {8, 9}});
    const std::array<weights, 6> a_{
        fractions({{1, 5}}),
        fractions({{3, 40}, {9, 40}}),
        fractions({{44, 45}, {-56, 15}, {32, 9}}),
        fractions({{19372, 6561}, {-25360, 2187}, {64448, 6561}, {-212, 729}}),
        fractions({{9017, 3168}, {-355, 33}, {46732, 5247}, {49, 176}, {-5103, 18656}}),
        fractions({{35, 384}, {0, 1}, {500, 1113}, {125, 192}, {-2187, 6784}, {11, 84}})};
    const weights error_weights_ =
        fractions({{71, 57600}, {0, 1}, {-71, 16695}, {71, 1920}, {-17253, 339200}, {22, 525}, {-1, 40}});
    const weights bulge_weights_ =
        fractions({{-12715105075, 11282082432}, {0, 1}, {87487479700, 32700410799}, {-10690763975, 1880347072},
                   {701980252875, 199316789632}, {-1453857185, 822651844}, {69997945, 29380423}});
    // clang-format on

    Field& field_;
    State x_, y_;
    std::array<State, 7> k_;
    Real h_ = 0;
};

} // namespace furiko::detail
