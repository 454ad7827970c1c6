#pragma once

#include <algorithm>
#include <furiko/detail/numbers/errors.hpp>
#include <furiko/run/cluster.hpp>
#include <string>
#include <utility>
#include <vector>

namespace furiko::detail {

/// The processes of a run, as one of them sees them. They share the members in blocks, and the first leads.
class processes {
public:
    explicit processes(cluster all) : cluster_(std::move(all)) {
        require(cluster_.rank < cluster_.size, "a cluster's rank must be below its size");
        require(is_alone() || cluster_.gather, "a cluster of several processes needs its function .gather");
    }

    std::size_t rank() const { return cluster_.rank; }
    bool leads() const { return rank() == 0; }
    bool is_alone() const { return cluster_.size == 1; }

    std::vector<std::string> gather(std::string message, bool to_all) const {
        if (is_alone()) return {std::move(message)};
        return cluster_.gather(std::move(message), to_all);
    }

    /// Whether this holds on any of them. All must ask at the same point.
    bool any(bool holds) const {
        if (is_alone()) return holds;
        const std::vector<std::string> all = gather(holds ? "1" : "", true);
        return std::find(all.begin(), all.end(), "1") != all.end();
    }

    /// The members of one process are first..second.
    std::pair<std::size_t, std::size_t> share(std::size_t count, std::size_t of_rank) const {
        return {count * of_rank / cluster_.size, count * (of_rank + 1) / cluster_.size};
    }
    std::pair<std::size_t, std::size_t> own_share(std::size_t count) const { return share(count, rank()); }

private:
    cluster cluster_;
};

} // namespace furiko::detail
