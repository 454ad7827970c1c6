#pragma once

#include <algorithm>
#include <furiko/detail/engine/series_program.hpp>
#include <vector>

namespace furiko::detail {

/// Follows the sizes of the state's terms. They decide nothing about a step: they only say when its bound,
/// which costs more, is worth computing.
template <class Series>
class term_trend {
public:
    term_trend(const Series& series, std::size_t size) : series_(series), peaks_(size) {}

    void restart() {
        std::fill(peaks_.begin(), peaks_.end(), peak{});
        slowest_ = 0;
    }

    /// How many bits the last two terms of some component lack to lie this many below its largest; 0 if none
    /// lacks any. The component that failed last time is asked first, and mostly settles it.
    bit_size lack(int order, int bits) {
        for (std::size_t asked = 0; asked < peaks_.size(); ++asked) {
            if (const bit_size fallen = fall(slowest_, order); fallen < bits) return bits - fallen;
            slowest_ = slowest_ + 1 < peaks_.size() ? slowest_ + 1 : 0;
        }
        return 0;
    }

    /// In bits per order, from the largest term on. A component whose terms have only just begun shows none
    /// yet.
    double slowest_decay(int order) {
        auto slowest = static_cast<double>(size_of_infinity);
        for (node_id i = 0; i < peaks_.size(); ++i) {
            const auto bits = static_cast<double>(fall(i, order));
            int from = 0;
            while (from < order && series_.size(i, from) == size_of_zero) ++from;
            if (2 * from > order) continue;
            while (from < order && series_.size(i, from) != peaks_[i].size) ++from;
            slowest = std::min(slowest, bits / (order + 1 - from));
        }
        return slowest;
    }

private:
    struct peak {
        bit_size size = size_of_zero;
        int terms_seen = 0;
    };

    bit_size fall(node_id i, int order) {
        bit_size largest = peaks_[i].size;
        int k = peaks_[i].terms_seen;
        for (; k <= order; ++k) largest = std::max(largest, series_.size(i, k));
        peaks_[i] = {largest, k};
        const bit_size last = std::max(series_.size(i, order), series_.size(i, order - 1) - 2);
        return last == size_of_zero ? size_of_infinity : largest - last;
    }

    const Series& series_;
    std::vector<peak> peaks_;
    node_id slowest_ = 0;
};

} // namespace furiko::detail
