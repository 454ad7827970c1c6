#include "program.hpp"
#include <CLI/CLI.hpp>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <csignal>
#include <numeric>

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

std::string plain(const std::string& text) { return boost::to_lower_copy(boost::trim_copy(text)); }

/// Levenshtein's distance.
std::size_t edits(const std::string& a, const std::string& b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a)
        for (std::size_t j = 1, diagonal = row[0]++; j < row.size(); ++j)
            diagonal = std::exchange(
                row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    return row.back();
}

/// Dashes of any kind, underscores and letter case do not count.
std::string letters_of(const std::string& word) {
    std::string letters = plain(word.substr(0, 100));
    std::erase_if(letters, [](char each) { return std::isalnum(static_cast<unsigned char>(each)) == 0; });
    return letters;
}

/// A word processor turns two dashes into one of these.
bool starts_with_dash(const std::string& word) {
    return word.starts_with('-') || word.starts_with("–") || word.starts_with("—") || word.starts_with("−");
}

} // namespace

std::string quoted(const std::string& text) {
    return '"' + text.substr(0, 60) + (text.size() > 60 ? "...\"" : "\"");
}

std::string suggestion(const std::string& typed, const std::vector<std::string>& names) {
    const std::string letters = letters_of(typed);
    std::string best;
    std::size_t least = std::min<std::size_t>(3, 1 + letters.size() / 3);
    for (const std::string& name : names) {
        const std::string own = letters_of(name);
        const bool is_part = letters.size() > 2 && (own.starts_with(letters) || own.ends_with(letters));
        if (const std::size_t distance = std::min(edits(letters, own), is_part ? 1 : least);
            distance < least) {
            least = distance;
            best = name;
        }
    }
    return best.empty() ? "" : "; did you mean " + best + '?';
}

struct program::parser : CLI::App {
    using CLI::App::App;

    /// They wait for the flags that tell how many bits they need.
    std::vector<std::function<void()>> formulas;

    /// CLI11 lists the words that it could not place. This names the slip that led to them.
    void check_words(const std::vector<std::string>& words) const {
        std::vector<std::string> flags, seen;
        std::size_t free_places = 0;
        for (const CLI::Option* each : get_options())
            if (each->get_positional())
                ++free_places;
            else
                flags.push_back(each->get_name());

        for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
            const std::string flag = words[i].substr(0, words[i].find('='));
            const CLI::Option* known = flag.starts_with('-') ? get_option_no_throw(flag) : nullptr;
            if (known == nullptr) {
                if (starts_with_dash(flag))
                    throw usage_error("there is no flag " + quoted(flag) + suggestion(flag, flags));
                const bool is_bare_flag = std::find(flags.begin(), flags.end(), "--" + flag) != flags.end();
                if (free_places-- > 0) continue;
                throw usage_error(quoted(words[i]) + " belongs to no flag" +
                                  (is_bare_flag
                                       ? suggestion(flag, flags)
                                       : "; write a list with commas, and a text with spaces in quotes"));
            }
            if (std::find(seen.begin(), seen.end(), flag) != seen.end())
                throw usage_error(flag + " is given twice");
            if (known->get_expected_max() <= 1) seen.push_back(flag);
            if (known->get_expected_min() == 0 || flag != words[i]) continue;
            if (++i == words.size() || words[i].starts_with("--")) throw usage_error(flag + " needs a value");
        }
    }
};

program::~program() = default;

program::program(const std::string& name, const std::string& summary)
    : parser_(std::make_unique<parser>(summary, name)) {
    parser_->get_formatter()->column_width(36);
}

void program::number(const std::string& flag, furiko::exact& value, const std::string& about) {
    add_formula(flag, "X", about, furiko::to_string(value), [this, &value](const std::string& text) {
        value = furiko::core::evaluate(text, formula_bits());
    });
}

void program::number(const std::string& flag, std::optional<furiko::exact>& value, const std::string& about) {
    add_formula(flag, "X", about, "", [this, &value](const std::string& text) {
        value = furiko::core::evaluate(text, formula_bits());
    });
}

void program::list(const std::string& flag, std::vector<furiko::exact>& values, const std::string& about) {
    std::string shown;
    for (const furiko::exact& x : values) shown.append(shown.empty() ? "" : ",") += furiko::to_string(x);
    add_formula(flag, "LIST", about, shown, [this, &values](const std::string& text) {
        const std::vector<number_type> read = furiko::core::evaluate_list(text, formula_bits());
        values.assign(read.begin(), read.end());
    });
}

std::int64_t program::whole_number(const std::string& text, std::int64_t low, std::int64_t high) {
    const furiko::exact x = furiko::core::evaluate(text);
    const furiko::precision_scope enough(64);
    const auto whole = x < low || x > high ? low : static_cast<std::int64_t>(x.as<furiko::any_bits>());
    require(x == whole, quoted(text) + " is not a whole number from " + std::to_string(low) + " to " +
                            std::to_string(high));
    return whole;
}

void program::choice(const std::string& flag, std::string& value, const std::vector<std::string>& names,
                     const std::string& about) {
    std::string all;
    for (const std::string& name : names) all.append(all.empty() ? "" : "|") += name;
    add(flag, all, about, value, [&value, names, all](const std::string& text) {
        require(std::find(names.begin(), names.end(), plain(text)) != names.end(),
                quoted(text) + " is not one of " + all + suggestion(text, names));
        value = plain(text);
    });
}

void program::text(const std::string& flag, const std::string& kind, std::string& value,
                   const std::string& about) {
    add(flag, kind, about, value, [&value](const std::string& given) { value = given; });
}

void program::texts(const std::string& flag, const std::string& kind, std::string& joined,
                    const std::string& about) {
    const auto read = [&joined](const std::vector<std::string>& all) {
        for (const std::string& each : all) joined.append(joined.empty() ? "" : ",") += each;
    };
    parser_->add_option_function<std::vector<std::string>>(flag, read, about)
        ->type_name(kind)
        ->allow_extra_args(false);
}

void program::toggle(const std::string& flag, bool& value, const std::string& about) {
    parser_->add_flag(flag, value, about);
}

const std::filesystem::path& program::out() {
    const std::string& name = parser_->get_name();
    out_ = "out/" + name.substr(name.rfind(' ') + 1);
    add("--out", "DIR", "The folder for the results", out_.string(), [this](const std::string& text) {
        require(!text.empty(), "the folder's name is empty");
        out_ = text;
    });
    return out_;
}

void program::footer(const std::string& text) { parser_->footer(text); }
bool program::has(const std::string& flag) const { return parser_->count(flag) > 0; }

void program::refuse(const std::vector<std::string>& flags, const std::string& why) const {
    for (const std::string& flag : flags) require(!has(flag), std::string(flag).append(" ").append(why));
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
    } catch (const usage_error& error) {
        return fail(error.what() + std::string(" (see --help)"), 2);
    } catch (const std::bad_alloc&) {
        return fail("out of memory", 1);
    } catch (const std::exception& error) {
        return fail(error.what(), 1);
    }
}

void program::add(const std::string& flag, const std::string& kind, const std::string& about,
                  const std::string& usual, const reader& read) {
    const auto named_read = [flag, read](const std::string& text) { with_flag(flag, [&] { read(text); }); };
    parser_->add_option_function<std::string>(flag, named_read, about)->type_name(kind)->default_str(usual);
}

void program::add_formula(const std::string& flag, const std::string& kind, const std::string& about,
                          const std::string& usual, const reader& read) {
    add(flag, kind, about, usual, [this, flag, read](const std::string& text) {
        parser_->formulas.emplace_back([flag, read, text] { with_flag(flag, [&] { read(text); }); });
    });
}

bool program::read_flags(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (std::any_of(words.begin(), words.end(),
                    [](const std::string& each) { return each == "--help" || each == "-h"; })) {
        std::cout << parser_->help();
        return false;
    }
    parser_->check_words(words);
    try {
        parser_->parse(argc, argv);
        for (const auto& read : parser_->formulas) read();
    } catch (const CLI::Error& error) {
        throw usage_error(error.what());
    } catch (const std::invalid_argument& error) {
        throw usage_error(error.what());
    }
    return true;
}

int program::fail(std::string cause, int code) const {
    std::replace(cause.begin(), cause.end(), '\n', ' ');
    std::cerr << parser_->get_name() + ": " + cause + '\n';
    return code;
}

} // namespace examples
