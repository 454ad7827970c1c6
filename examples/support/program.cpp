#include "program.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <csignal>
#include <streambuf>

namespace examples {
namespace {

void check_writable(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
    if (error) throw std::system_error(error, "cannot write in the folder \"" + folder.string() + '"');
}

/// Stands between std::cout and its buffer while it lives. A stream remembers that a write has failed, but
/// not why, and by the end of a job errno has long been overwritten.
class watched_output : public std::streambuf {
public:
    watched_output() : buffer_(std::cout.rdbuf(this)) {}
    watched_output(const watched_output&) = delete;
    watched_output& operator=(const watched_output&) = delete;
    ~watched_output() override { std::cout.rdbuf(buffer_); }

    void finish() {
        if (sync() != 0 || !std::cout || std::ferror(stdout) != 0)
            throw std::system_error(cause_ != 0 ? cause_ : EIO, std::generic_category(),
                                    "cannot write to standard output");
    }

private:
    bool noted(bool has_worked) {
        if (!has_worked && cause_ == 0) cause_ = errno;
        return has_worked;
    }

    std::streamsize xsputn(const char* text, std::streamsize count) override {
        return noted(buffer_->sputn(text, count) == count) ? count : 0;
    }
    int_type overflow(int_type letter) override {
        const char text = traits_type::to_char_type(letter);
        return letter == traits_type::eof() || xsputn(&text, 1) == 1 ? 0 : traits_type::eof();
    }
    int sync() override { return noted(buffer_->pubsync() == 0) ? 0 : -1; }

    std::streambuf* buffer_;
    int cause_ = 0;
};

} // namespace

std::vector<furiko::exact> parse_list(std::string_view text) {
    std::vector<furiko::exact> values;
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
        end = text.find(',', start);
        values.push_back(furiko::parse(text.substr(start, end - start)));
    }
    return values;
}

program::~program() = default;

program::program(const std::string& name, const std::string& summary) : CLI::App(summary, name) {
    option_defaults()->always_capture_default();
    get_formatter()->column_width(36);
}

CLI::Option* program::number(const std::string& flag, furiko::exact& value, const std::string& about) {
    return add(flag, "X", about, [&value](const std::string& text) { value = furiko::parse(text); })
        ->default_str(furiko::to_string(value));
}

CLI::Option* program::number(const std::string& flag, std::optional<furiko::exact>& value,
                             const std::string& about) {
    return add(flag, "X", about, [&value](const std::string& text) { value = furiko::parse(text); });
}

CLI::Option* program::list(const std::string& flag, std::vector<furiko::exact>& values,
                           const std::string& about) {
    std::string shown;
    for (const furiko::exact& x : values) shown.append(shown.empty() ? "" : ",") += furiko::to_string(x);
    return add(flag, "LIST", about, [&values](const std::string& text) { values = parse_list(text); })
        ->default_str(shown);
}

CLI::Option* program::choice(const std::string& flag, std::string& value,
                             const std::vector<std::string>& names, const std::string& about) {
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

const std::filesystem::path& program::out() {
    out_ = "out/" + get_name();
    add("--out", "DIR", "The folder for the results", [this](const std::string& text) {
        require(!text.empty(), "the folder's name is empty");
        out_ = text;
    })->default_str(out_.string());
    return out_;
}

int program::run(int argc, char** argv, const std::function<void()>& job) {
    // A limit on file size then gives an error like a full disk, instead of ending the process.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        watched_output output;
        if (read_flags(argc, argv)) {
            if (!out_.empty()) check_writable(out_);
            job();
        }
        output.finish();
        return 0;
    } catch (const CLI::Error& error) {
        return fail(error.what() + std::string(" (see --help)"), 2);
    } catch (const std::bad_alloc&) {
        return fail("out of memory", 1);
    } catch (const std::exception& error) {
        return fail(error.what(), 1);
    }
}

CLI::Option* program::add(const std::string& flag, const std::string& kind, const std::string& about,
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

bool program::read_flags(int argc, char** argv) {
    try {
        parse(argc, argv);
        return true;
    } catch (const CLI::Success& request) {
        exit(request);
        return false;
    }
}

int program::fail(std::string cause, int code) const {
    std::replace(cause.begin(), cause.end(), '\n', ' ');
    std::cerr << get_name() + ": " + cause + '\n';
    return code;
}

} // namespace examples
