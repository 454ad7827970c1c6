#pragma once

#include <filesystem>
#include <furiko/system/ode_system.hpp>
#include <string_view>

namespace furiko {

/// A model from its equations in XPPAUT's format, such as "x'=y; y'=-sin(x); init x=1". A mistake throws
/// std::invalid_argument, which gives the line, the column and the cause.
ode_system parse_ode(std::string_view text);

/// The same from a file, in which text that XPPAUT would misread is refused as ambiguous. One that cannot be
/// read throws std::system_error.
ode_system read_ode(const std::filesystem::path& path);

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/ode_text.ipp>
#endif
