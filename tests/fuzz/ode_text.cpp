// A text is either refused with a message of one line, or a system or a table whose parts fit together.
#include <furiko/detail/io/ode_text.ipp>

#include <cstdlib>
#include <optional>

/// Long arrays, long sums and large exponents are allowed, but take seconds when every branch is traced.
bool has_long_number(std::string_view text) {
    std::size_t digits = 0;
    const bool has_sum = furiko::detail::ode::lowered(text).find("sum") != std::string::npos;
    bool counts = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char letter = text[i];
        if (letter >= '0' && letter <= '9') {
            if (++digits > 2 && (counts || has_sum)) return true;
        } else if (letter != '-' && letter != '+' && letter != ' ') {
            counts =
                letter == '[' || letter == 'e' || letter == 'E' || (i > 0 && text.substr(i - 1, 2) == "..");
            digits = 0;
        }
    }
    return false;
}

void read_as_model(std::string_view text, bool is_file) {
    std::optional<furiko::ode_system> system;
    try {
        system = furiko::detail::ode::system_from(text, {is_file});
    } catch (const std::invalid_argument& error) {
        if (std::string_view(error.what()).find_first_of("\r\n") != std::string_view::npos) std::abort();
        return;
    }
    try {
        const auto start = system->start<double>();
        if ((*system)(start, 0.0).size() != system->names().size()) std::abort();
        if (system->columns(start, 0.0).size() != system->column_names().size()) std::abort();
    } catch (const std::invalid_argument& error) {
        if (!std::string_view(error.what()).ends_with("is not finite")) std::abort();
    }
}

void read_as_table(std::string_view text) {
    try {
        const auto table = furiko::detail::ode::table_reader::read(text);
        if (table.values->values.size() != table.count) std::abort();
    } catch (const std::invalid_argument& error) {
        if (!std::string_view(error.what()).starts_with("line ")) std::abort();
    }
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    const std::string_view text(data, size);
    if (has_long_number(text)) return 0;
    read_as_model(text, size % 2 == 0);
    read_as_table(text);
    return 0;
}
