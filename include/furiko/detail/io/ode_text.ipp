#pragma once

#include <cerrno>
#include <fstream>
#include <furiko/detail/io/ode/names.hpp>
#include <furiko/detail/io/ode/recorder.hpp>
#include <furiko/detail/io/ode/text_reader.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/io/ode_text.hpp>
#include <system_error>

namespace furiko {

FURIKO_INLINE ode_system parse_ode(std::string_view text) {
    using namespace detail::ode;
    const detail::default_float_mode mode;
    detail::require(text.size() <= max_text, "the text is longer than the limit of 64 MB");
    detail::require(text.substr(0, 8).find('\0') == std::string_view::npos,
                    "this is UTF-16 or no text at all: save it as UTF-8");
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    try {
        definitions all = text_reader::read(text);
        detail::require(!all.components.empty(), "the text has no differential equation, such as x' = -x");
        look_up_names(all);
        return system_recorder(all).system();
    } catch (const mistake& found) {
        throw std::invalid_argument(described(found, text));
    }
}

FURIKO_INLINE ode_system read_ode(const std::filesystem::path& path) {
    errno = 0;
    std::ifstream file(path, std::ios::binary);
    std::string text, piece(1 << 16, ' ');
    // In pieces, because a pipe has no size and a device no end.
    while (file && text.size() <= detail::ode::max_text) {
        file.read(piece.data(), static_cast<std::streamsize>(piece.size()));
        text.append(piece, 0, static_cast<std::size_t>(file.gcount()));
    }
    if (!file && !file.eof())
        throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                                "cannot read \"" + path.string() + '"');
    try {
        const std::string extension = detail::ode::lowered(path.extension().string());
        detail::require(extension != ".dif" && extension != ".dis",
                        "XPPAUT takes a file with this ending for a map, and maps are not supported");
        return parse_ode(text);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(path.string() + ": " + error.what());
    }
}

} // namespace furiko
