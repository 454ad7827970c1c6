#pragma once

#include <fstream>
#include <furiko/detail/io/atomic_file.hpp>
#include <furiko/detail/io/checkpoint_format.hpp>
#include <furiko/detail/numbers/errors.hpp>
#include <furiko/io/checkpoint.hpp>

namespace furiko {
namespace detail {

inline std::optional<std::string> load_checkpoint(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    try {
        if (!fs::exists(path)) return {};
        if (!fs::is_regular_file(path)) throw std::runtime_error("it is not a regular file");
        std::ifstream file(path, std::ios::binary);
        if (!file) throw std::system_error(errno, std::generic_category());
        return checkpoint_body(file, fs::file_size(path));
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot resume from \"" + path.string() + "\": " + error.what());
    }
}

/// The checkpoint is replaced at every save, so the lock is on a file beside it, which is never committed.
inline std::shared_ptr<void> lock_checkpoint(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    const std::string failure = "cannot keep a checkpoint in \"" + path.string() + '"';
    try {
        if (!path.has_filename() || (fs::exists(path) && !fs::is_regular_file(path)))
            throw std::invalid_argument(failure + ": it is not a regular file");
        return std::make_shared<atomic_file>(fs::weakly_canonical(path).string() + ".lock");
    } catch (const std::system_error& error) {
        throw std::system_error(error.code(), failure);
    } catch (const std::runtime_error&) {
        throw std::runtime_error(failure + ": another run is using it");
    }
}

} // namespace detail

FURIKO_INLINE checkpoint checkpoint_file(const std::filesystem::path& path,
                                         const checkpoint_options& options) {
    detail::require(!path.empty(), "the checkpoint's file name is empty");
    const auto save = [path](std::string_view body) {
        detail::atomic_file file(path);
        file.write(detail::checkpoint_header(body));
        file.write(body);
        file.commit();
    };
    // A run made of several runs may claim the file again while it holds it.
    const auto claim = [path, held = std::make_shared<std::weak_ptr<void>>()] {
        std::shared_ptr<void> lock = held->lock();
        if (!lock) *held = lock = detail::lock_checkpoint(path);
        return lock;
    };
    return {.name = '"' + path.string() + '"',
            .label = options.label,
            .every_seconds = options.every_seconds,
            .load = [path] { return detail::load_checkpoint(path); },
            .save = save,
            .claim = claim};
}

} // namespace furiko
