#pragma once

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <furiko/detail/io/atomic_file.hpp>
#include <random>

namespace furiko::detail {

inline constexpr std::size_t file_block_size = 1 << 16;

/// /dev/stdout and its like lead here. Such a name stands for an open stream, whatever file that goes to.
inline bool names_descriptor(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::canonical(path.parent_path(), error);
    return folder == "/dev/fd" ||
           (folder.filename() == "fd" && folder.generic_string().starts_with("/proc/"));
}

/// Hands over a file's first `size` bytes in blocks. False if it has fewer.
bool read_start(const std::filesystem::path& path, std::uint64_t size, const auto& take) {
    std::ifstream in(path, std::ios::binary);
    for (std::string block; size > 0; size -= block.size()) {
        block.resize(std::min<std::uint64_t>(size, file_block_size));
        if (!in.read(block.data(), static_cast<std::streamsize>(block.size()))) return false;
        take(block);
    }
    return true;
}

FURIKO_INLINE atomic_file::atomic_file(const std::filesystem::path& path) : name_(path.string()) {
    namespace fs = std::filesystem;
    if (!path.has_filename()) fail(path.empty() ? ENOENT : EISDIR);
    // A rename would replace a link or a device, where the user means to write through it.
    std::error_code error;
    if (fs::is_directory(path, error)) fail(EISDIR);
    if (fs::is_other(path, error)) throw std::runtime_error(failure() + ": it is not a regular file");
    target_ = fs::absolute(path);
    for (int depth = 0; depth < 40 && !names_descriptor(target_) && fs::is_symlink(target_, error); ++depth)
        target_ = target_.parent_path() / fs::read_symlink(target_);
    check_target();
    fs::create_directories(target_.parent_path(), error);
    if (error == std::errc::file_exists) fail(ENOTDIR); // libc++'s word for a file in a folder's place
    if (error) fail(error.default_error_condition().value());
    open_partial();
}

FURIKO_INLINE atomic_file::~atomic_file() {
    if (file_.is_open() && !keep_) file_.remove(partial_);
}

/// A rename asks only the folder for permission.
FURIKO_INLINE void atomic_file::check_target() const {
    namespace fs = std::filesystem;
    if (names_descriptor(target_))
        throw std::runtime_error(failure() + ": it stands for an open stream, which must not be replaced");
    std::error_code error;
    const fs::file_status status = fs::status(target_, error);
    if (!fs::exists(status)) return;
    // The bits count for an administrator too, whom the system would let write.
    constexpr fs::perms writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if ((status.permissions() & writable) == fs::perms::none || !std::ofstream(target_, std::ios::app))
        fail(EACCES);
}

FURIKO_INLINE void atomic_file::take_permissions() const {
    namespace fs = std::filesystem;
    std::error_code error; // some file systems have no permissions
    if (const fs::file_status status = fs::status(target_, error); fs::exists(status))
        fs::permissions(partial_, status.permissions() & fs::perms::all, error);
}

FURIKO_INLINE void atomic_file::write(std::string_view bytes) {
    if (!file_.is_open()) throw std::logic_error(failure() + ": it is already finished");
    buffer_ += bytes;
    crc_.add(bytes);
    size_ += bytes.size();
    if (buffer_.size() >= file_block_size) flush();
}

FURIKO_INLINE void atomic_file::commit() {
    if (write_error_ != 0) fail(write_error_);
    if (!file_.is_open()) return;
    sync();
    take_permissions();
    if (!file_.rename(partial_, target_)) fail(file_.is_open() ? errno : write_error_ = errno);
    sync_folder();
}

FURIKO_INLINE std::string atomic_file::save() {
    if (file_.is_open()) {
        sync();
        sync_folder();
        keep_ = true;
    }
    return mark(size_, crc_);
}

FURIKO_INLINE void atomic_file::restore(std::string_view saved) {
    std::uint64_t size = 0;
    for (const char digit : saved.substr(0, saved.find(' ')))
        size = size * 10 + static_cast<std::uint64_t>(digit - '0');
    crc32 crc;
    const auto holds_marked_bytes = [&](const std::filesystem::path& path) {
        crc = {};
        const auto add = [&](std::string_view block) { crc.add(block); };
        return read_start(path, size, add) && mark(size, crc) == saved;
    };
    const bool in_partial = holds_marked_bytes(partial_);
    const std::vector<std::filesystem::path> copies = in_partial ? std::vector{partial_} : other_copies();
    const auto source =
        in_partial ? copies.begin() : std::find_if(copies.begin(), copies.end(), holds_marked_bytes);
    if (source == copies.end())
        throw std::runtime_error("cannot resume \"" + name_ +
                                 "\": it is missing, or not what the checkpoint recorded");

    if (!file_.is_open()) open_partial();
    buffer_.clear();
    cut_to(in_partial ? size : 0);
    keep_ = true;
    if (!in_partial && *source != target_) inherited_ = *source;
    if (!in_partial && !read_start(*source, size, [&](std::string_view block) { put(block); })) fail(EIO);
    size_ = size;
    crc_ = crc;
}

FURIKO_INLINE std::vector<std::filesystem::path> atomic_file::other_copies() const {
    std::vector<std::filesystem::path> found{target_};
    const std::filesystem::path stem = std::filesystem::path(target_) += ".partial";
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(target_.parent_path(), error))
        if (entry.path() == stem || entry.path().stem() == stem.filename()) found.push_back(entry.path());
    return found;
}

FURIKO_INLINE std::string atomic_file::mark(std::uint64_t size, const crc32& crc) {
    return std::to_string(size) + ' ' + std::to_string(crc.value());
}

FURIKO_INLINE std::string atomic_file::failure() const { return "cannot write \"" + name_ + '"'; }

FURIKO_INLINE void atomic_file::fail(int cause) const {
    throw std::system_error(cause, std::generic_category(), failure());
}

FURIKO_INLINE void atomic_file::open_partial() {
    using claim = locked_file::claim;
    (partial_ = target_) += ".partial";
    std::error_code error;
    claim outcome = file_.open(partial_);
    if (outcome == claim::unlockable) {
        std::filesystem::is_empty(partial_, error) ? file_.remove(partial_) : file_.close();
        std::random_device random;
        partial_ += '.' + std::to_string(std::uint64_t{random()} << 32U | random());
        outcome = file_.open(partial_);
    }
    if (outcome == claim::failed) fail(errno);
    if (outcome == claim::taken) throw std::runtime_error(failure() + ": another run is writing it");
    keep_ = stale_ = !std::filesystem::is_empty(partial_, error);
    take_permissions();
}

FURIKO_INLINE void atomic_file::cut_to(std::uint64_t size) {
    if (!file_.cut_to(size)) fail(errno);
    keep_ = stale_ = false;
    write_error_ = 0;
}

FURIKO_INLINE void atomic_file::put(std::string_view bytes) {
    // After one failed write the file has a hole or a repeat, so it must never be committed.
    if (write_error_ == 0 && !file_.append(bytes)) write_error_ = errno;
    if (write_error_ != 0) fail(write_error_);
}

FURIKO_INLINE void atomic_file::flush() {
    if (stale_) cut_to(0);
    put(buffer_);
    buffer_.clear();
}

FURIKO_INLINE void atomic_file::sync() {
    if (!file_.is_open()) return;
    flush();
    if (!file_.sync()) fail(write_error_ = errno);
    std::error_code ignored;
    if (!inherited_.empty())
        std::filesystem::remove(std::exchange(inherited_, {}), ignored); // ours has all its bytes now
}

FURIKO_INLINE void atomic_file::sync_folder() const {
    if (!locked_file::sync_folder(target_.parent_path())) fail(errno);
}

} // namespace furiko::detail
