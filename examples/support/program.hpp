#pragma once

#include "progress.hpp"
#include <filesystem>
#include <functional>
#include <furiko/io/formula.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>
#include <memory>
#include <optional>

namespace examples {

/// Refuses a wrong argument.
inline void require(bool holds, const std::string& message) {
    if (!holds) throw std::invalid_argument(message);
}

/// A command line that cannot be read. The program then exits with 2, and points to --help.
struct usage_error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// In quotes for a message, and cut short if it is long.
std::string quoted(const std::string& text);

/// "; did you mean NAME?" if one of the names is near to what was typed, and else nothing.
std::string suggestion(const std::string& typed, const std::vector<std::string>& names);

/// What every program does with its command line and its errors. A variable's value when its flag is added is
/// the default that --help shows.
///
///     examples::program app("energy", "Compares three methods");
///     furiko::exact dt = 0.005_exact;
///     app.number("--dt", dt, "The step");
///     const auto& out = app.out();
///     return app.run(argc, argv, [&] { ... });
class program {
public:
    using number_type = furiko::exact_for<furiko::core::real>;

    program(const std::string& name, const std::string& summary);
    program(const program&) = delete;
    program& operator=(const program&) = delete;
    ~program();

    /// To how many bits a formula is evaluated. It is asked once all the other flags have been read.
    std::function<int()> formula_bits = [] { return 1024; };

    /// A number or a formula. An optional one has no default.
    void number(const std::string& flag, furiko::exact& value, const std::string& about);
    void number(const std::string& flag, std::optional<furiko::exact>& value, const std::string& about);
    void list(const std::string& flag, std::vector<furiko::exact>& values, const std::string& about);

    /// A whole number from `low` to `high`. A default outside that range means "not given", and is not shown.
    template <std::integral Integer>
    void count(const std::string& flag, Integer& value, std::type_identity_t<Integer> low,
               std::type_identity_t<Integer> high, const std::string& about) {
        add(flag, "N", about, value < low || value > high ? "" : std::to_string(value),
            [&value, low, high](const std::string& text) {
                value = static_cast<Integer>(
                    whole_number(text, static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)));
            });
    }
    static std::int64_t whole_number(const std::string& text, std::int64_t low, std::int64_t high);

    /// One of `names`, in any letter case.
    void choice(const std::string& flag, std::string& value, const std::vector<std::string>& names,
                const std::string& about);
    /// Any text. A `flag` without dashes is a positional argument.
    void text(const std::string& flag, const std::string& kind, std::string& value, const std::string& about);
    /// One that may be repeated. Its values are joined by commas.
    void texts(const std::string& flag, const std::string& kind, std::string& joined,
               const std::string& about);
    /// One without a value.
    void toggle(const std::string& flag, bool& value, const std::string& about);

    /// Adds --out. By the time the job starts, the folder exists and has been found writable.
    const std::filesystem::path& out();
    void footer(const std::string& text);
    bool has(const std::string& flag) const;
    /// Refuses the flags that do not apply, if any of them was given.
    void refuse(const std::vector<std::string>& flags, const std::string& why) const;

    /// Reads the command line, does the job, and returns main's exit code. A failure is one line of text.
    int run(int argc, char** argv, const std::function<void()>& job);

private:
    struct parser;
    using reader = std::function<void(const std::string&)>;

    void add(const std::string& flag, const std::string& kind, const std::string& about,
             const std::string& usual, const reader& read);
    void add_formula(const std::string& flag, const std::string& kind, const std::string& about,
                     const std::string& usual, const reader& read);
    /// False if the user only asked for help.
    bool read_flags(int argc, char** argv);
    int fail(std::string cause, int code) const;

    std::unique_ptr<parser> parser_;
    std::filesystem::path out_;
};

/// Calls read(), and names the flag in its complaint.
template <std::invocable Read>
auto with_flag(const std::string& flag, const Read& read) {
    try {
        return read();
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(flag + ": " + error.what());
    }
}

} // namespace examples
