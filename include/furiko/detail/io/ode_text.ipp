#pragma once

#include <furiko/detail/io/ode/names.hpp>
#include <furiko/detail/io/ode/recorder.hpp>
#include <furiko/detail/io/ode/text_reader.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/io/ode_text.hpp>

namespace furiko {
namespace detail::ode {

inline ode_system system_from(std::string_view bytes, origin from) {
    const default_float_mode mode;
    const std::string_view text = as_text(bytes);
    try {
        definitions all = text_reader::read(text, std::move(from));
        leave_out_unsupported(all);
        require(!all.components.empty(), "the text has no differential equation, such as x' = -x");
        look_up_names(all);
        return system_recorder(all).system();
    } catch (const mistake& found) {
        throw std::invalid_argument(described(found, text));
    }
}

} // namespace detail::ode

FURIKO_INLINE ode_system parse_ode(std::string_view text) { return detail::ode::system_from(text, {}); }

FURIKO_INLINE ode_system read_ode(const std::filesystem::path& path) {
    const std::string text = detail::ode::contents_of(path);
    try {
        const std::string extension = detail::ode::lowered(path.extension().string());
        detail::require(extension != ".dif" && extension != ".dis",
                        "XPPAUT takes a file with this ending for a map, and maps are not supported");
        return detail::ode::system_from(text, {true, path.parent_path()});
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(path.string() + ": " + error.what());
    }
}

} // namespace furiko
