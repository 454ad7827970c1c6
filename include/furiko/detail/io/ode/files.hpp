#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <furiko/detail/io/ode/mistake.hpp>
#include <system_error>

namespace furiko::detail::ode {

/// It stops once it has more than the limit of a text.
inline std::string contents_of(const std::filesystem::path& path) {
    errno = 0;
    std::ifstream file(path, std::ios::binary);
    std::string text, piece(1 << 16, ' ');
    // In pieces, because a pipe has no size and a device no end.
    while (file && text.size() <= max_text) {
        file.read(piece.data(), static_cast<std::streamsize>(piece.size()));
        text.append(piece, 0, static_cast<std::size_t>(file.gcount()));
    }
    if (!file && !file.eof())
        throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                                "cannot read \"" + path.string() + '"');
    return text;
}

/// Without a byte-order mark.
inline std::string_view as_text(std::string_view bytes) {
    require(bytes.size() <= max_text, "the text is longer than the limit of 64 MB");
    require(bytes.substr(0, 8).find('\0') == std::string_view::npos,
            "this is UTF-16 or no text at all: save it as UTF-8");
    return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

} // namespace furiko::detail::ode
