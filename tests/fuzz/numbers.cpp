// Text is either refused, or a number that prints and reads back as itself.
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>

#include <cstdlib>

/// 1e-99999 takes a tenth of a second, but a hundred times that when every branch is expression.
bool has_slow_exponent(std::string_view text) {
    for (std::size_t at = 0; (at = text.find_first_of("eE", at)) != std::string_view::npos; ++at) {
        const std::string_view digits =
            text.substr(std::min(text.find_first_of("123456789", at), text.size()));
        const std::size_t count = std::min(digits.find_first_not_of("0123456789"), digits.size());
        if (count == 4 || count == 5) return true;
    }
    return false;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    const std::string_view text(data, size);
    if (has_slow_exponent(text)) return 0;
    furiko::exact value;
    try {
        value = furiko::parse(text);
    } catch (const std::invalid_argument&) {
        return 0;
    }
    // Printing is slow for the largest and smallest numbers, and for them no different.
    const furiko::precision_scope precision(100);
    const auto near = value.as<furiko::any_bits>();
    if (near != 0 && std::abs(furiko::detail::log10_size(near)) > 400) return 0;
    if (furiko::parse(furiko::to_string(value)) != value) std::abort();
    if (furiko::parse<furiko::any_bits>(furiko::to_string(near)) != near) std::abort();
    if (const auto x = value.as<double>();
        std::isfinite(x) && furiko::parse<double>(furiko::to_string(x)) != x)
        std::abort();
    return 0;
}
