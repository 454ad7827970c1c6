#pragma once

#include <cstdint>
#include <furiko/detail/numbers/linkage.hpp>
#include <string_view>

namespace furiko::detail {

/// The CRC-32 of zlib, of the bytes that it has been given so far.
class crc32 {
public:
    void add(std::string_view bytes);
    std::uint32_t value() const;

private:
    std::uint32_t remainder_ = 0xffffffff;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/crc.ipp>
#endif
