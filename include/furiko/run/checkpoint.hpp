#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace furiko {
namespace detail {

struct run_job;
struct plan;
struct member;
class executor;
class observer_list;

/// The loop of a run that has a checkpoint or a cluster.
void run_resumable(const run_job& job, const plan& chosen, std::vector<member>& members, executor& workers,
                   observer_list& observers);

} // namespace detail

/// Where a run keeps its progress, so that the same call can resume it. `checkpoint_file` makes one.
struct checkpoint {
    std::string name{};  ///< for messages
    std::string label{}; ///< the caller's own settings; a checkpoint with another label is refused
    double every_seconds = 60;
    std::function<std::optional<std::string>()> load{};
    std::function<void(std::string_view)> save{};
    /// Optional: keeps other runs out for as long as what it returns lives.
    std::function<std::shared_ptr<void>()> claim{};
    /// For the library. Only a program that makes a checkpoint compiles the code for it, from
    /// furiko/io/checkpoint.hpp.
    decltype(&detail::run_resumable) loop = detail::run_resumable;
};

} // namespace furiko
