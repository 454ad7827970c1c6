#pragma once

#include <furiko/run/model.hpp>

namespace furiko::detail {

/// A line such as "until = 400".
struct setting {
    std::string text;
    /// Whether a stored line that differs means the same.
    std::function<bool(const std::string&)> accepts{};
};

/// The rates in the caller's scalar, at a start plus a shift and at a time.
using rate_probe = std::function<std::vector<any_bits>(const std::vector<any_bits>&,
                                                       const std::vector<exact>&, const exact&)>;

struct fidelity;
struct recorded_event;

/// How a checkpoint knows its model and its events. The functions are called only if there is a checkpoint.
struct model_identity {
    const model_parts* model = nullptr;
    std::size_t size = 0; ///< of the model's state
    int bits = 0;         ///< of the caller's scalar
    rate_probe rates_at{};
    /// Missing for a method that takes none.
    std::function<std::vector<recorded_event>(fidelity)> events{};
    bool has_events = false;
    /// In place of the model's own recording.
    std::function<tape()> written{};
};

} // namespace furiko::detail
