#pragma once

#include <cerrno>
#include <furiko/detail/io/csv_table.hpp>
#include <furiko/detail/numbers/text.hpp>

namespace furiko::detail {

FURIKO_INLINE csv_table::csv_table(const std::filesystem::path& path, std::vector<std::string> names,
                                   std::vector<std::string> further_names)
    : file_(path), names_(std::move(names)), further_names_(std::move(further_names)) {}

FURIKO_INLINE csv_table::csv_table(std::ostream& stream, std::vector<std::string> names,
                                   std::vector<std::string> further_names)
    : stream_(&stream), names_(std::move(names)), further_names_(std::move(further_names)) {}

FURIKO_INLINE void csv_table::sync() {
    if (file_)
        file_->sync();
    else
        flush_stream();
}

FURIKO_INLINE void csv_table::finish() {
    if (!has_header_ && !names_.empty()) write_header("t", names_.size());
    if (file_)
        file_->commit();
    else
        flush_stream();
}

FURIKO_INLINE std::string csv_table::save() {
    if (file_) return file_->save();
    flush_stream();
    return has_header_ ? "begun" : "empty";
}

FURIKO_INLINE void csv_table::restore(std::string_view saved) {
    if (file_)
        file_->restore(saved);
    else if (saved != "begun" && saved != "empty")
        throw std::runtime_error("cannot resume the CSV stream: the checkpoint is of another writer");
    has_header_ = file_ ? file_->size() > 0 : saved == "begun";
}

FURIKO_INLINE void csv_table::check_names(std::size_t size) {
    if (names_.empty())
        for (std::size_t i = 0; i < size; ++i) names_.push_back('x' + std::to_string(i));
    if (size != names_.size())
        throw std::invalid_argument("the CSV writer has " + std::to_string(names_.size()) +
                                    " column names for a state of " + std::to_string(size) + " components");
}

FURIKO_INLINE void csv_table::write_header(std::string line, std::size_t size) {
    check_names(size);
    for (const std::string& name : names_) line.append(",") += field(name);
    for (const std::string& name : further_names_) line.append(",") += field(name);
    write_line(std::move(line));
    has_header_ = true;
}

FURIKO_INLINE void csv_table::write_line(std::string line) {
    line += '\n';
    if (file_) return file_->write(line);
    errno = 0;
    check_stream(stream_->write(line.data(), static_cast<std::streamsize>(line.size())));
}

FURIKO_INLINE std::string csv_table::field(const std::string& name) {
    // A spreadsheet computes a cell that begins like a formula, unless an apostrophe marks it as text.
    std::string text = trimmed(name).find_first_of("=+-@") == 0 ? '\'' + name : name;
    if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
    return '"' + replaced(text, "\"", "\"\"") + '"';
}

FURIKO_INLINE void csv_table::check_stream(const std::ostream& stream) {
    if (!stream)
        throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                                "cannot write the CSV output");
}

FURIKO_INLINE void csv_table::flush_stream() {
    errno = 0;
    check_stream(stream_->flush());
}

} // namespace furiko::detail
