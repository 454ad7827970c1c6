#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace furiko::detail::limbs {

/// The tables of a precision are shared by all threads and by the runs that are alive together. The latest
/// are kept for the next run.
template <std::constructible_from<int> Tables>
std::shared_ptr<const Tables> shared_tables(int digits) {
    static std::mutex mutex;
    static std::map<int, std::weak_ptr<const Tables>> alive;
    static std::shared_ptr<const Tables> latest;
    const std::lock_guard lock(mutex);
    auto tables = alive[digits].lock();
    if (!tables) alive[digits] = tables = std::make_shared<const Tables>(digits);
    return latest = tables;
}

} // namespace furiko::detail::limbs
