#pragma once

#include <furiko/detail/io/atomic_file.hpp>

namespace furiko {

/// Replaces a file in one step: after a crash it holds either the old bytes or the new.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
    detail::atomic_file file(path);
    file.write(bytes);
    file.commit();
}

} // namespace furiko
