#pragma once

#include <furiko/detail/io/locked_file.hpp>
#include <vector>

#include <furiko/detail/numbers/crc.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace furiko::detail {

/// A file that appears under its name only when it is whole and on the disk. Until commit() it is
/// NAME.partial, which is removed on failure unless a checkpoint may refer to it. Where the file system has
/// no locks, each writer has a NAME.partial.NUMBER of its own, so the last to commit leaves one whole file.
class atomic_file {
public:
    /// Creates the folders and claims the file, so that a bad path fails before any work.
    explicit atomic_file(const std::filesystem::path& path);

    atomic_file(atomic_file&&) = default;
    atomic_file& operator=(atomic_file&&) = delete;
    ~atomic_file();

    void write(std::string_view bytes);

    std::uint64_t size() const { return size_; }

    /// Puts all that was written on the disk, so that commit() needs no more room.
    void sync();

    /// Gives the file its name. Further calls do nothing.
    void commit();

    /// Puts all that was written on the disk, and returns a short mark of it: its length and CRC.
    std::string save();

    /// Goes back to a mark, whether the earlier process stopped before or after its commit().
    /// Changes nothing unless the marked bytes are found.
    void restore(std::string_view saved);

private:
    static std::string mark(std::uint64_t size, const crc32& crc);

    std::string failure() const;
    [[noreturn]] void fail(int cause) const;

    /// What an earlier process left stays until the first write, since restore() may want it.
    void open_partial();

    void check_target() const;

    /// The file that replaces another gets its permissions, and gets them before it holds anything.
    void take_permissions() const;

    /// Those from which restore() may take the marked bytes, if its own partial file lacks them.
    std::vector<std::filesystem::path> other_copies() const;

    void cut_to(std::uint64_t size);

    void put(std::string_view bytes);

    void flush();

    void sync_folder() const;

    std::string name_;
    std::filesystem::path target_, partial_;
    std::filesystem::path
        inherited_; ///< an earlier writer's own partial file, from which this one has resumed
    locked_file file_;
    std::string buffer_;
    std::uint64_t size_ = 0;
    crc32 crc_;
    int write_error_ = 0;
    bool stale_ = false; // the partial file still holds an earlier process's bytes
    bool keep_ = false;  // a checkpoint may refer to the partial file
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/atomic_file.ipp>
#endif
