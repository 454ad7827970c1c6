#pragma once

#include <furiko/detail/io/atomic_file.hpp>

#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace furiko::detail {

/// The lines of a CSV table, on their way to a file or a stream.
class csv_table {
public:
    csv_table(const std::filesystem::path& path, std::vector<std::string> names,
              std::vector<std::string> further_names);
    csv_table(std::ostream& stream, std::vector<std::string> names, std::vector<std::string> further_names);

    bool has_header() const { return has_header_; }

    void sync();

    void finish();

    std::string save();

    void restore(std::string_view saved);

    bool can_rewind() const { return static_cast<bool>(file_); }

    void check_names(std::size_t size);

    /// Writes `line`, the names of a state of `size` components, and the further names.
    void write_header(std::string line, std::size_t size);

    void write_line(std::string line);

    /// A cell that holds this as text.
    static std::string field(const std::string& name);

private:
    static void check_stream(const std::ostream& stream);
    void flush_stream();

    std::optional<atomic_file> file_;
    std::ostream* stream_ = nullptr;
    std::vector<std::string> names_, further_names_;
    bool has_header_ = false;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/csv_table.ipp>
#endif
