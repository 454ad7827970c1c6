#pragma once

#include "progress.hpp"

#include <furiko/core/parse.hpp>
#include <furiko/core/print.hpp>
#include <furiko/io/atomic_file.hpp>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <concepts>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

namespace examples {

/// Comma-separated exact numbers.
inline std::vector<furiko::exact> parse_list(std::string_view text) {
    std::vector<furiko::exact> values;
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
        end = text.find(',', start);
        values.push_back(furiko::parse(text.substr(start, end - start)));
    }
    return values;
}

/// What every example does with its command line and its errors. It is a CLI::App, so CLI11's own calls work
/// too. A variable's value when its flag is added is the default that --help shows.
///
///     examples::program app("energy", "Compares three methods");
///     furiko::exact dt = 0.005_exact;
///     app.number("--dt", dt, "The step");
///     const auto& out = app.out();
///     return app.run(argc, argv, [&] { ... });
class program : public CLI::App {
public:
    program(const std::string& name, const std::string& summary) : CLI::App(summary, name) {
        option_defaults()->always_capture_default();
        get_formatter()->column_width(36);
    }

    /// A decimal or a fraction, read exactly.
    CLI::Option* number(const std::string& flag, furiko::exact& value, const std::string& about) {
        return add(flag, "X", about, [&value](const std::string& text) { value = furiko::parse(text); })
            ->default_str(furiko::to_string(value));
    }

    /// The same, with no default.
    CLI::Option* number(const std::string& flag, std::optional<furiko::exact>& value,
                        const std::string& about) {
        return add(flag, "X", about, [&value](const std::string& text) { value = furiko::parse(text); });
    }

    /// Comma-separated numbers, read exactly.
    CLI::Option* list(const std::string& flag, std::vector<furiko::exact>& values, const std::string& about) {
        std::string shown;
        for (const furiko::exact& x : values) shown.append(shown.empty() ? "" : ",") += furiko::to_string(x);
        return add(flag, "LIST", about, [&values](const std::string& text) { values = parse_list(text); })
            ->default_str(shown);
    }

    /// A whole number from `low` to `high`. A default outside that range means "not given", and is not shown.
    template <std::integral Integer>
    CLI::Option* count(const std::string& flag, Integer& value, std::type_identity_t<Integer> low,
                       std::type_identity_t<Integer> high, const std::string& about) {
        const auto read = [&value, low, high](const std::string& text) {
            using furiko::detail::fraction;
            const furiko::exact x = furiko::parse(text);
            if (fraction::denominator(x) != 1 || x < low || x > high)
                throw std::invalid_argument(furiko::detail::in_quotes(text) + " is not a whole number from " +
                                            std::to_string(low) + " to " + std::to_string(high));
            value = static_cast<Integer>(fraction::numerator(x));
        };
        return add(flag, "N", about, read)
            ->default_str(value < low || value > high ? "" : std::to_string(value));
    }
    using CLI::App::count;

    /// One of `names`, in any letter case. A `flag` without dashes is a positional argument.
    CLI::Option* choice(const std::string& flag, std::string& value, const std::vector<std::string>& names,
                        const std::string& about) {
        std::string all;
        for (const std::string& name : names) all.append(all.empty() ? "" : "|") += name;
        const auto read = [&value, names, all](const std::string& text) {
            const auto match = std::find_if(names.begin(), names.end(), [&](const std::string& name) {
                return boost::iequals(name, furiko::detail::trimmed(text));
            });
            if (match == names.end())
                throw std::invalid_argument(furiko::detail::in_quotes(text) + " is not one of " + all);
            value = *match;
        };
        return add(flag, all, about, read)->default_str(value);
    }

    /// Adds --out. By the time the job starts, the folder exists and has been found writable.
    const std::filesystem::path& out() {
        out_ = "out/" + get_name();
        add("--out", "DIR", "The folder for the results", [this](const std::string& text) {
            furiko::detail::require(!text.empty(), "the folder's name is empty");
            out_ = text;
        })->default_str(out_.string());
        return out_;
    }

    /// Reads the command line, does the job, and returns main's exit code. A failure is one line of text.
    int run(int argc, char** argv, const std::function<void()>& job) {
        // A limit on file size then gives an error like a full disk, instead of ending the process.
        std::signal(SIGXFSZ, SIG_IGN);
        try {
            if (read_flags(argc, argv)) {
                if (!out_.empty()) check_writable(out_);
                job();
            }
            if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
                return fail(std::string("cannot write to standard output: ") + std::strerror(errno), 1);
            return 0;
        } catch (const CLI::Error& error) {
            return fail(error.what() + std::string(" (see --help)"), 2);
        } catch (const std::bad_alloc&) {
            return fail("out of memory", 1);
        } catch (const std::exception& error) {
            return fail(error.what(), 1);
        }
    }

private:
    CLI::Option* add(const std::string& flag, const std::string& kind, const std::string& about,
                     const std::function<void(const std::string&)>& read) {
        const auto named_read = [flag, read](const std::string& text) {
            try {
                read(text);
            } catch (const std::invalid_argument& error) {
                throw CLI::ValidationError(flag, error.what());
            }
        };
        return add_option_function<std::string>(flag, named_read, about)->type_name(kind);
    }

    /// False if the user only asked for help.
    bool read_flags(int argc, char** argv) {
        try {
            parse(argc, argv);
            return true;
        } catch (const CLI::Success& request) {
            exit(request);
            return false;
        }
    }

    static void check_writable(const std::filesystem::path& folder) {
        std::error_code error;
        std::filesystem::create_directories(folder, error);
        if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
        if (error) throw std::system_error(error, "cannot write in the folder \"" + folder.string() + '"');
    }

    int fail(std::string cause, int code) const {
        std::replace(cause.begin(), cause.end(), '\n', ' ');
        std::cerr << get_name() + ": " + cause + '\n';
        return code;
    }

    std::filesystem::path out_;
};

} // namespace examples
