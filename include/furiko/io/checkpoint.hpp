#pragma once

#include <furiko/basics/outcome.hpp>
#include <furiko/basics/state.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/run/checkpoint.hpp>
#include <furiko/run/ensemble.hpp> // the loop that resumes, and the recording by which it knows a model

#include <filesystem>
#include <string>

namespace furiko {

struct checkpoint_options {
    double every_seconds = 60;
    /// Settings that the run cannot see, one a line. A checkpoint with another label is refused.
    std::string label{};
};

/// Keeps a run's progress in a file, for `.checkpoint`. If the file exists, the run resumes from it. Each
/// save replaces it in one step, so a kill or a full disk leaves the last good one. A file that is damaged,
/// of another run or in use is refused with the reason, and left as it is.
checkpoint checkpoint_file(const std::filesystem::path& path, const checkpoint_options& options = {});

} // namespace furiko

#ifndef FURIKO_COMPILED

#include <furiko/detail/io/checkpoint.ipp>
#endif
