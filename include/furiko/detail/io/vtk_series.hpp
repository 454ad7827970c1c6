#pragma once

#include <furiko/detail/io/atomic_file.hpp>

#include <furiko/detail/numbers/crc.hpp>

#include <filesystem>
#include <string>
#include <string_view>

namespace furiko::detail {

/// NAME.pvd, which lists the times, and the frames NAME_000000.vtp and so on beside it.
class vtk_series {
public:
    explicit vtk_series(const std::filesystem::path& path);

    void add(double time, const std::string& frame);

    void finish();

    std::string save();

    void restore(std::string_view saved);

private:
    static const std::filesystem::path& checked(const std::filesystem::path& path);
    static std::string mark(std::size_t count, const crc32& crc);
    [[noreturn]] void refuse(const std::string& cause) const;

    std::filesystem::path frame_path(std::size_t index) const;

    void begin();

    std::filesystem::path path_;
    atomic_file index_;
    std::size_t count_ = 0;
    crc32 frames_crc_;
    bool finished_ = false;
    std::string saved_at_finish_;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/vtk_series.ipp>
#endif
