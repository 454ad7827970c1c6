#pragma once

#include <algorithm>
#include <furiko/detail/methods/implicit/elimination.hpp>
#include <furiko/detail/numbers/errors.hpp>
#include <queue>

namespace furiko::detail {

/// The entries off the diagonal, while pivots are taken out one after another.
class elimination_graph {
public:
    using indices = std::vector<std::uint32_t>;

    /// The columns of each row, with those of pivots that are gone.
    std::vector<indices> in_row;

    elimination_graph(std::size_t n, const sparsity& entries)
        : in_row(n), in_column_(n), left_in_row_(n), left_in_column_(n), is_gone_(n) {
        for (const auto& [row, column] : entries)
            if (row != column) in_row[row].push_back(column);
        for (std::uint32_t row = 0; row < n; ++row) {
            indices& own = in_row[row];
            std::sort(own.begin(), own.end());
            own.erase(std::unique(own.begin(), own.end()), own.end());
            for (const std::uint32_t column : own) note(row, column);
        }
    }

    bool is_gone(std::uint32_t k) const { return is_gone_[k]; }
    std::uint64_t cost(std::uint32_t k) const {
        return std::uint64_t{left_in_row_[k] + 1} * (left_in_column_[k] + 1);
    }

    /// Returns the indices whose costs have changed.
    const indices& take_out(std::uint32_t k) {
        require(count_ <= most_entries,
                "the matrix of an implicit step would pass the limit of 200 million entries");
        is_gone_[k] = true;
        changed_.clear();
        const auto is_left = [&](std::uint32_t i) { return !is_gone_[i]; };
        std::copy_if(in_row[k].begin(), in_row[k].end(), std::back_inserter(changed_), is_left);
        const std::size_t right = changed_.size();
        std::copy_if(in_column_[k].begin(), in_column_[k].end(), std::back_inserter(changed_), is_left);
        for (std::size_t j = 0; j < right; ++j) --left_in_column_[changed_[j]];
        for (std::size_t i = right; i < changed_.size(); ++i) {
            const std::uint32_t row = changed_[i];
            --left_in_row_[row];
            indices& own = in_row[row];
            auto place = own.begin();
            for (std::size_t j = 0; j < right; ++j) {
                place = std::lower_bound(place, own.end(), changed_[j]);
                if (changed_[j] == row || (place != own.end() && *place == changed_[j])) continue;
                place = own.insert(place, changed_[j]);
                note(row, changed_[j]);
            }
        }
        return changed_;
    }

private:
    static constexpr std::size_t most_entries = 200'000'000;

    void note(std::uint32_t row, std::uint32_t column) {
        in_column_[column].push_back(row);
        ++left_in_row_[row];
        ++left_in_column_[column];
        ++count_;
    }

    std::vector<indices> in_column_;
    indices left_in_row_, left_in_column_, changed_;
    std::vector<bool> is_gone_;
    std::size_t count_ = 0;
};

FURIKO_INLINE elimination::elimination(std::size_t n, const sparsity& entries) : places(n) {
    elimination_graph graph(n, entries);
    // A cost that has changed is entered again, and its old entry passed over.
    using candidate = std::pair<std::uint64_t, std::uint32_t>;
    std::priority_queue<candidate, std::vector<candidate>, std::greater<>> cheapest;
    for (std::uint32_t k = 0; k < n; ++k) cheapest.emplace(graph.cost(k), k);
    const double full = products_in_full(n), worthwhile = full / 4 - static_cast<double>(n * n) / 4;
    while (rows.size() < n) {
        const auto [cost, k] = cheapest.top();
        cheapest.pop();
        if (graph.is_gone(k) || cost != graph.cost(k)) continue;
        if ((products_ += static_cast<double>(cost)) > worthwhile) {
            rows.clear();
            products_ = full;
            return;
        }
        places[k] = static_cast<std::uint32_t>(rows.size());
        rows.push_back({k, 0, 0, 0});
        for (const std::uint32_t other : graph.take_out(k)) cheapest.emplace(graph.cost(other), other);
    }
    for (row& each : rows) {
        each.first = static_cast<std::uint32_t>(columns.size());
        columns.insert(columns.end(), graph.in_row[each.index].begin(), graph.in_row[each.index].end());
        columns.push_back(each.index);
        each.end = static_cast<std::uint32_t>(columns.size());
        std::sort(columns.begin() + each.first, columns.end(),
                  [&](std::uint32_t a, std::uint32_t b) { return places[a] < places[b]; });
        each.diagonal = static_cast<std::uint32_t>(place_of(each.index, each.index));
    }
}

FURIKO_INLINE std::size_t elimination::place_of(std::size_t row_index, std::size_t column) const {
    const row& own = rows[places[row_index]];
    const auto is_before = [&](std::uint32_t other) { return places[other] < places[column]; };
    return static_cast<std::size_t>(
        std::partition_point(columns.begin() + own.first, columns.begin() + own.end, is_before) -
        columns.begin());
}

FURIKO_INLINE std::vector<std::vector<std::size_t>> independent_groups(std::size_t n,
                                                                       const sparsity& entries) {
    std::vector<std::vector<std::size_t>> earlier_neighbours(n), groups;
    for (const auto& [row, column] : entries)
        if (row != column) earlier_neighbours[std::max(row, column)].push_back(std::min(row, column));
    std::vector<std::size_t> group_of(n), barred_for(n + 1, n);
    for (std::size_t i = 0; i < n; ++i) {
        for (const std::size_t other : earlier_neighbours[i]) barred_for[group_of[other]] = i;
        while (barred_for[group_of[i]] == i) ++group_of[i];
        groups.resize(std::max(groups.size(), group_of[i] + 1));
        groups[group_of[i]].push_back(i);
    }
    return groups;
}

} // namespace furiko::detail
