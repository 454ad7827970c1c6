#pragma once

#include <furiko/basics/start.hpp>
#include <furiko/detail/io/csv_table.hpp>
#include <furiko/numbers/print.hpp>

#include <cerrno>
#include <concepts>
#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace furiko {

namespace detail {

template <class State>
concept printable_state = start_state<State> || std::same_as<State, core::state>;

} // namespace detail

/// A further column of a CSV file: `value(state)` or `value(state, t)`, such as the energy. It is a number or
/// a std::string. An empty std::optional leaves its cell empty.
template <class Function>
struct csv_column {
    std::string name;
    Function value;
};
template <class Function>
csv_column(std::string, Function) -> csv_column<Function>;

/// An observer that writes a row for each sample: t, the state, then any further columns. For an ensemble it
/// writes a row for each member, with `member` in front. Numbers read back exactly, in any locale.
template <class... Functions>
class csv_writer {
public:
    /// The file appears at finish(). Without `names` the state's columns are x0, x1, and so on.
    explicit csv_writer(const std::filesystem::path& path, std::vector<std::string> names = {},
                        csv_column<Functions>... further)
        : table_(path, std::move(names), {further.name...}), further_(std::move(further)...) {}

    /// Rows go to the stream as they come. It must outlive the writer.
    explicit csv_writer(std::ostream& stream, std::vector<std::string> names = {},
                        csv_column<Functions>... further)
        : table_(stream, std::move(names), {further.name...}), further_(std::move(further)...) {}

    template <detail::printable_state State, class T>
    void operator()(const State& x, const T& t) {
        if (!table_.has_header()) table_.write_header("t", detail::size_of(x));
        write_row(furiko::to_string(t), x, t);
    }

    template <detail::printable_state State, class T>
    void operator()(const std::vector<State>& members, const T& t) {
        if (!table_.has_header() && !members.empty())
            table_.write_header("member,t", detail::size_of(members[0]));
        const std::string time = ',' + furiko::to_string(t);
        for (std::size_t m = 0; m < members.size(); ++m) write_row(std::to_string(m) + time, members[m], t);
    }

    /// Puts the rows on the disk, so that a full one shows before any of several files is finished.
    void sync() { table_.sync(); }

    /// Gives the file its name, or flushes the stream. A run calls this at its end.
    void finish() { table_.finish(); }

    /// What a checkpoint keeps of this writer.
    std::string save() { return table_.save(); }

    /// Goes back to a save(). A stream cannot take rows back, so those that came after it are repeated.
    void restore(std::string_view saved) { table_.restore(saved); }

    bool can_rewind() const { return table_.can_rewind(); }

private:
    // Unqualified, to_string would find the one of newer Boost versions, which prints six decimals.
    template <class Value>
    static std::string printed(const Value& value) {
        if constexpr (std::integral<Value>)
            return std::to_string(value);
        else
            return furiko::to_string(value);
    }

    static std::string printed(const std::string& text) { return detail::csv_table::field(text); }

    template <class Value>
    static std::string printed(const std::optional<Value>& value) {
        return value ? printed(*value) : "";
    }

    template <class State, class T>
    void write_row(std::string line, const State& x, const T& t) {
        table_.check_names(detail::size_of(x));
        for (const auto& component : detail::view(x)) line.append(",") += furiko::to_string(component);
        [[maybe_unused]] const auto add = [&](auto& function) {
            if constexpr (std::invocable<decltype(function), const State&, const T&>)
                line.append(",") += printed(function(x, t));
            else
                line.append(",") += printed(function(x));
        };
        std::apply([&](auto&... column) { (add(column.value), ...); }, further_);
        table_.write_line(std::move(line));
    }

    detail::csv_table table_;
    std::tuple<csv_column<Functions>...> further_;
};

} // namespace furiko
