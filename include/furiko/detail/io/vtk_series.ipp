#pragma once

#include <charconv>
#include <fstream>
#include <furiko/detail/io/markup.hpp>
#include <furiko/detail/io/vtk_series.hpp>
#include <furiko/io/write_file.hpp>
#include <furiko/numbers/print.hpp>
#include <iterator>

namespace furiko::detail {

FURIKO_INLINE vtk_series::vtk_series(const std::filesystem::path& path)
    : path_(std::filesystem::absolute(checked(path))), index_(path) {}

FURIKO_INLINE void vtk_series::add(double time, const std::string& frame) {
    begin();
    const std::filesystem::path file = frame_path(count_);
    index_.write("<DataSet timestep=\"" + to_string(time) + "\" file=\"" +
                 escape_markup(file.filename().string()) + "\"/>\n");
    write_file(file, frame);
    frames_crc_.add(frame);
    ++count_;
}

FURIKO_INLINE void vtk_series::finish() {
    if (finished_) return;
    begin();
    // ParaView would offer the frames of an earlier, longer run as part of this one. The last goes first,
    // so that a kill leaves no gap to hide the rest.
    std::size_t end = count_;
    while (std::filesystem::is_regular_file(frame_path(end))) ++end;
    while (end > count_) std::filesystem::remove(frame_path(--end));
    saved_at_finish_ = save();
    index_.write("</Collection>\n</VTKFile>\n");
    index_.commit();
    finished_ = true;
}

FURIKO_INLINE std::string vtk_series::save() {
    return finished_ ? saved_at_finish_ : mark(count_, frames_crc_) + index_.save();
}

FURIKO_INLINE void vtk_series::restore(std::string_view saved) {
    std::size_t count = 0;
    std::from_chars(saved.data(), saved.data() + saved.size(), count);
    crc32 crc;
    for (std::size_t i = 0; i < count; ++i) {
        std::ifstream in(frame_path(i), std::ios::binary);
        if (!in) refuse("its frame \"" + frame_path(i).filename().string() + "\" is missing");
        crc.add(std::string(std::istreambuf_iterator<char>(in), {}));
    }
    const std::string frames = mark(count, crc);
    if (!saved.starts_with(frames)) refuse("its frames are not those that the checkpoint recorded");
    index_.restore(saved.substr(frames.size()));
    count_ = count;
    frames_crc_ = crc;
    finished_ = false;
}

FURIKO_INLINE const std::filesystem::path& vtk_series::checked(const std::filesystem::path& path) {
    require(path.extension() == ".pvd",
            "the name of a VTK series must end in .pvd, unlike " + in_quotes(path.string()));
    return path;
}

FURIKO_INLINE std::string vtk_series::mark(std::size_t count, const crc32& crc) {
    return std::to_string(count) + ' ' + std::to_string(crc.value()) + ' ';
}

FURIKO_INLINE void vtk_series::refuse(const std::string& cause) const {
    throw std::runtime_error("cannot resume \"" + path_.string() + "\": " + cause);
}

FURIKO_INLINE std::filesystem::path vtk_series::frame_path(std::size_t index) const {
    std::string digits = std::to_string(index);
    if (digits.size() < 6) digits.insert(0, 6 - digits.size(), '0');
    return path_.parent_path() / (path_.stem().string() + '_' + digits + ".vtp");
}

FURIKO_INLINE void vtk_series::begin() {
    if (index_.size() > 0) return;
    // An earlier run's index would give wrong times to the frames that now replace its own.
    if (!std::filesystem::is_symlink(path_)) std::filesystem::remove(path_);
    index_.write("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n");
}

} // namespace furiko::detail
