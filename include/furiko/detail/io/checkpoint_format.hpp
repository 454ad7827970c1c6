#pragma once

#include <furiko/detail/numbers/crc.hpp>
#include <furiko/detail/numbers/errors.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <istream>
#include <sstream>
#include <string>
#include <string_view>

namespace furiko::detail {

inline constexpr std::string_view checkpoint_magic = "furiko checkpoint ";
inline constexpr std::uint64_t checkpoint_version = 2;

/// The file's first line: the magic words, the version, and the length and CRC-32 of all that follows.
inline std::string checkpoint_header(std::string_view body, std::uint64_t version = checkpoint_version) {
    crc32 crc;
    crc.add(body);
    return std::string(checkpoint_magic) + std::to_string(version) + ' ' + std::to_string(body.size()) + ' ' +
           std::to_string(crc.value()) + '\n';
}

/// What follows the header in a file of `size` bytes. Throws std::runtime_error with the reason if the file
/// is not sound, having read no more than it must.
inline std::string checkpoint_body(std::istream& file, std::uint64_t size) {
    const auto refuse_if = [](bool holds, const std::string& reason) {
        if (holds) throw std::runtime_error(reason);
    };
    const auto read = [&](std::uint64_t from, std::uint64_t count) {
        std::string bytes(count, '\0');
        file.seekg(static_cast<std::streamoff>(from)).read(bytes.data(), static_cast<std::streamsize>(count));
        refuse_if(!file, "it cannot be read");
        return bytes;
    };
    refuse_if(size == 0, "it is empty");
    const std::string start = read(0, std::min<std::uint64_t>(size, 80));
    refuse_if(!checkpoint_magic.starts_with(start.substr(0, checkpoint_magic.size())),
              "it is not a furiko checkpoint");

    std::size_t position = checkpoint_magic.size();
    const auto number = [&](char separator) {
        const std::size_t end = start.find_first_not_of("0123456789", position);
        refuse_if(end == std::string::npos && start.size() == size, "it is cut short, within its first line");
        std::uint64_t value = 0;
        refuse_if(end == std::string::npos || start[end] != separator ||
                      std::from_chars(&start[position], &start[end], value).ec != std::errc(),
                  "it is damaged: its first line makes no sense");
        position = end + 1;
        return value;
    };
    const std::uint64_t version = number(' ');
    refuse_if(version > checkpoint_version, "it has format version " + std::to_string(version) +
                                                ", from a later furiko; this one reads up to version " +
                                                std::to_string(checkpoint_version));
    const std::uint64_t length = number(' ');
    number('\n');
    const std::uint64_t present = size - position;
    refuse_if(present < length, "it is cut short: it has " + std::to_string(present) + " of " +
                                    std::to_string(length) + " bytes");
    refuse_if(present > length, "it is damaged: it is longer than its first line says");
    std::string body = read(position, length);
    refuse_if(version == 0 || !start.starts_with(checkpoint_header(body, version)),
              "it is damaged: its checksum does not match");
    return body;
}

} // namespace furiko::detail
