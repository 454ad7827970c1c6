#pragma once

#include <furiko/detail/checkpoints/snapshot.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace furiko {

template <scalar T>
struct moments_sample {
    T time;
    std::vector<T> mean;
    /// The sums of products are divided by one less than the members. A single member has zeros.
    std::vector<std::vector<T>> covariance;
};

/// An observer of an ensemble, which keeps the mean and the covariance of the members at each sample.
template <scalar T>
class ensemble_moments {
public:
    std::vector<moments_sample<T>> samples;

    template <state_vector State>
    void operator()(const std::vector<State>& members, const T& t) {
        using detail::at;
        const detail::default_float_mode mode;
        const std::size_t n = detail::size_of(members.at(0));
        const auto count = static_cast<T>(members.size());
        // Everything counts from the first member, so that a tiny cloud far from zero keeps its digits.
        std::vector<T> shift(n), deviation(n);
        for (const State& x : members)
            for (std::size_t i = 0; i < n; ++i) shift[i] += at(x, i) - at(members[0], i);
        moments_sample<T> made{t, {}, std::vector(n, std::vector<T>(n))};
        for (std::size_t i = 0; i < n; ++i) made.mean.push_back(at(members[0], i) + (shift[i] /= count));

        for (const State& x : members)
            for (std::size_t i = 0; i < n; ++i) {
                deviation[i] = T(at(x, i) - at(members[0], i)) - shift[i];
                for (std::size_t j = 0; j <= i; ++j) made.covariance[i][j] += deviation[i] * deviation[j];
            }
        for (std::size_t i = 0; members.size() > 1 && i < n; ++i)
            for (std::size_t j = 0; j <= i; ++j) made.covariance[j][i] = (made.covariance[i][j] /= count - 1);
        samples.push_back(std::move(made));
    }

    /// What a checkpoint keeps of it. Each sample is a table: the time, the mean, and the rows of the
    /// covariance.
    std::string save() const {
        std::vector<table> all;
        for (const auto& [time, mean, covariance] : samples) {
            table& rows = all.emplace_back(table{{detail::widen(time)}, detail::widen_state(mean)});
            for (const std::vector<T>& row : covariance) rows.push_back(detail::widen_state(row));
        }
        return detail::encode(all);
    }

    void restore(std::string_view saved) {
        std::vector<table> all;
        detail::decode(saved, all);
        samples.clear();
        for (const table& rows : all) {
            detail::snapshot_reader::expect(rows.size() > 2 && rows[0].size() == 1);
            samples.push_back(
                {detail::narrow<T>(rows[0][0]), detail::cast_state<std::vector<T>>(rows[1]), {}});
            for (std::size_t i = 2; i < rows.size(); ++i)
                samples.back().covariance.push_back(detail::cast_state<std::vector<T>>(rows[i]));
        }
    }

private:
    using table = std::vector<std::vector<any_bits>>;
};

} // namespace furiko
