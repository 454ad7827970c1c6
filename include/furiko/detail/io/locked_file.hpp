#pragma once

#include <cstdint>
#include <filesystem>
#include <furiko/detail/numbers/linkage.hpp>
#include <string_view>
#include <utility>

namespace furiko::detail {

/// An open file that is appended to, and that no other writer can open meanwhile. This is all that the
/// writers need of the operating system beyond <filesystem>, which can neither lock nor sync. A function that
/// fails returns false and sets errno.
class locked_file {
public:
    enum class claim {
        granted,
        taken,      ///< another writer has it
        unlockable, ///< it is open, but its file system has no locks
        failed,
    };

    locked_file() = default;
    locked_file(locked_file&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    locked_file& operator=(locked_file&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~locked_file() { close(); }

    /// Creates the file if it is missing.
    claim open(const std::filesystem::path& path);
    bool is_open() const { return number_ >= 0; }
    void close();

    bool append(std::string_view bytes) const;
    bool cut_to(std::uint64_t size) const;
    /// Waits until the bytes are on the disk.
    bool sync() const;

    /// These two close it.
    bool rename(const std::filesystem::path& from, const std::filesystem::path& to);
    void remove(const std::filesystem::path& path);

    /// Waits until the names in a folder are on the disk.
    static bool sync_folder(const std::filesystem::path& folder);

private:
    int number_ = -1;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/locked_file.ipp>
#endif
