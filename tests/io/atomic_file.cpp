#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

#include <furiko/detail/io/atomic_file.hpp>
#include <furiko/io/write_file.hpp>
#include <sys/stat.h>

#include <sys/resource.h>

#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace atomic_file_tests {
bool has_locks = true;
}

/// Takes the place of the C library's, to play a file system without locks.
extern "C" int flock(int file, int operation) noexcept { // NOLINT(readability-inconsistent-declaration-*)
    if (atomic_file_tests::has_locks) return static_cast<int>(syscall(SYS_flock, file, operation));
    errno = ENOSYS;
    return -1;
}

namespace atomic_file_tests {

using furiko::write_file;
using furiko::detail::atomic_file;
using listing = std::map<std::string, std::string>;

/// While it lives, writes past 1000 bytes fail as on a full disk.
class small_disk {
public:
    small_disk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit small{1000, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &small);
    }
    small_disk(const small_disk&) = delete;
    small_disk& operator=(const small_disk&) = delete;
    ~small_disk() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit before_{};
};

TEST_CASE("a file has its old bytes until the new ones are whole") {
    const support::scratch_folder folder;
    write_file(folder / "a/b/file", "old");
    const std::string large(200'000, 'x');
    {
        atomic_file abandoned(folder / "a/b/file");
        abandoned.write(large);
        CHECK(support::read_file(folder / "a/b/file") == "old");
    }
    CHECK(folder.files() == listing{{"a/b/file", "old"}});
    write_file(folder / "a/b/file", large);
    CHECK(folder.files() == listing{{"a/b/file", large}});
}

TEST_CASE("a full disk is an error, and the damaged file can never be committed") {
    const support::scratch_folder folder;
    write_file(folder / "file", "old");
    {
        atomic_file file(folder / "file");
        file.write(std::string(2000, 'x'));
        std::string message;
        try {
            const small_disk full;
            file.commit();
        } catch (const std::system_error& error) {
            message = error.what();
        }
        CHECK_THAT(message, ContainsSubstring((folder / "file").string()) && ContainsSubstring("too large"));
        CHECK_THROWS(file.commit());
    }
    CHECK(folder.files() == listing{{"file", "old"}});
}

TEST_CASE("a path that cannot be written is refused at once, with the cause") {
    const support::scratch_folder folder;
    write_file(folder / "sub/file", "kept");
    REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    CHECK_THROWS_WITH(atomic_file(folder / "sub/file/below"), ContainsSubstring("Not a directory"));
    CHECK_THROWS_WITH(atomic_file(folder / "sub"), ContainsSubstring("Is a directory"));
    CHECK_THROWS_WITH(atomic_file(folder / "pipe"), ContainsSubstring("not a regular file"));
    CHECK_THROWS_AS(atomic_file(""), std::system_error);
    CHECK(folder.files() == listing{{"sub/file", "kept"}});
}

TEST_CASE("a second writer of one file is refused, and does the first no harm") {
    const support::scratch_folder folder;
    atomic_file first(folder / "file");
    first.write("first");
    CHECK_THROWS_WITH(atomic_file(folder / "file"), ContainsSubstring("another run"));
    first.commit();
    CHECK(folder.files() == listing{{"file", "first"}});
    CHECK_THROWS_WITH(first.write("more"), ContainsSubstring("already finished"));
}

TEST_CASE("a symbolic link is written through") {
    const support::scratch_folder folder;
    std::filesystem::create_symlink("elsewhere/real", folder / "link");
    write_file(folder / "link", "text");
    CHECK(std::filesystem::is_symlink(folder / "link"));
    CHECK(support::read_file(folder / "elsewhere/real") == "text");
}

TEST_CASE("a saved partial file outlives its writer and a refused restore, but not a fresh start") {
    const support::scratch_folder folder;
    {
        atomic_file file(folder / "file");
        file.write("123456789");
        CHECK(file.save() == "9 3421780262"); // CRC-32's published check value, 0xCBF43926
    }
    for (const char* wrong : {"", "9", "9 1", "10 3421780262", "-9 3421780262", "99999999999999999999999 0"})
        CHECK_THROWS_WITH(atomic_file(folder / "file").restore(wrong), ContainsSubstring("cannot resume"));
    CHECK(folder.files() == listing{{"file.partial", "123456789"}});
    write_file(folder / "file", "new");
    CHECK(folder.files() == listing{{"file", "new"}});
}

TEST_CASE("without locks two writers of one path leave one whole file") {
    const support::scratch_folder folder;
    const std::string ones(200'000, '1'), twos(200'000, '2');
    has_locks = false;
    atomic_file first(folder / "file"), second(folder / "file");
    has_locks = true;
    first.write(ones);
    second.write(twos);
    first.commit();
    CHECK(support::read_file(folder / "file") == ones);
    second.commit();
    CHECK(folder.files() == listing{{"file", twos}});
}

TEST_CASE("a file keeps its permissions, and one that is read-only its bytes") {
    namespace fs = std::filesystem;
    const support::scratch_folder folder;
    write_file(folder / "file", "old");
    fs::permissions(folder / "file", fs::perms{0600});
    write_file(folder / "file", "new");
    CHECK(fs::status(folder / "file").permissions() == fs::perms{0600});
    fs::permissions(folder / "file", fs::perms{0444});
    CHECK_THROWS_WITH(atomic_file(folder / "file"), ContainsSubstring("Permission denied"));
    CHECK(folder.files() == listing{{"file", "new"}});
}

TEST_CASE("a log behind a name like /dev/stdout is not replaced") {
    const support::scratch_folder folder;
    write_file(folder / "log", "kept");
    const int log = open((folder / "log").c_str(), O_WRONLY | O_APPEND);
    const std::string name = "/dev/fd/" + std::to_string(log);
    std::filesystem::create_symlink(name, folder / "stdout");
    CHECK_THROWS_WITH(write_file(name, "rows"), ContainsSubstring("open stream"));
    CHECK_THROWS_WITH(write_file(folder / "stdout", "rows"), ContainsSubstring("open stream"));
    close(log);
    CHECK(support::read_file(folder / "log") == "kept");
}

} // namespace atomic_file_tests
