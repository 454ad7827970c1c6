#pragma once

#include <boost/crc.hpp>
#include <furiko/detail/numbers/crc.hpp>

namespace furiko::detail {

FURIKO_INLINE void crc32::add(std::string_view bytes) {
    boost::crc_32_type crc(remainder_);
    crc.process_bytes(bytes.data(), bytes.size());
    remainder_ = crc.get_interim_remainder();
}

FURIKO_INLINE std::uint32_t crc32::value() const { return boost::crc_32_type(remainder_).checksum(); }

} // namespace furiko::detail
