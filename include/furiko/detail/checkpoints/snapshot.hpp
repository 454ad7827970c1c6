#pragma once

#include <charconv>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/processes.hpp>
#include <furiko/detail/numbers/crc.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace furiko::detail {

inline constexpr std::string_view underflow_mark = "underflow ", proved_mark = "proved ",
                                  detour_mark = "detour ";

/// Writes exact values as words of text, the same on every machine.
class snapshot_writer {
public:
    template <std::integral Integer>
    void write(Integer value) {
        text += std::to_string(+value) + ' ';
    }
    void write(std::string_view bytes) {
        write(bytes.size());
        text.append(bytes).push_back('\n');
    }
    /// A whole number in hexadecimal, which is odd or zero, then p and a power of two.
    void write(const any_bits& x);
    void write(const event_record& event) {
        if (!event.radii.empty()) {
            text += proved_mark;
            write(event.radii);
        }
        write_all(event.index, event.direction, event.time, event.state);
    }
    void write(const member& m) {
        for (const detour& each : m.detours) {
            text += detour_mark;
            write_all(each.slides ? 1 : 0, each.nodes, each.whole);
        }
        // Few members have these, so they have marks, and all others are written as in every release.
        if (!m.underflow.errors.empty()) {
            text += underflow_mark;
            write_all(m.underflow.errors, m.underflow.unseen, m.underflow.patience);
        }
        write_all(m.state, m.time, m.steps, m.ending ? static_cast<int>(*m.ending) : -1, m.last_sample_time,
                  m.next_step, m.sides, m.stalls, m.events);
        text.back() = '\n';
    }
    template <class Item>
    void write(const std::vector<Item>& items) {
        write(items.size());
        for (const Item& item : items) write(item);
    }
    void write(const std::string& bytes) { write(std::string_view(bytes)); }

    template <class... Items>
    void write_all(const Items&... items) {
        (write(items), ...);
    }

    std::string text;
};

/// Reads what `snapshot_writer` wrote. It trusts nothing, and throws std::runtime_error.
class snapshot_reader {
public:
    explicit snapshot_reader(std::string_view text) : rest_(text) {}

    static void expect(bool holds) {
        if (!holds) throw std::runtime_error("the saved run is damaged: its contents make no sense");
    }
    bool at_end() const { return rest_.empty(); }
    std::string_view rest() const { return rest_; }

    template <std::integral Integer>
    void read(Integer& value) {
        value = integer<Integer>(word());
    }
    void read(std::string& bytes) {
        const auto length = integer<std::size_t>(word());
        expect(length < rest_.size());
        bytes = rest_.substr(0, length);
        rest_.remove_prefix(length + 1);
    }
    void read(any_bits& x);
    void read(event_record& event) {
        if (rest_.starts_with(proved_mark)) {
            word();
            read(event.radii);
            expect(all_in_range(event.radii));
        }
        read_all(event.index, event.direction, event.time, event.state);
    }
    void read(member& m) {
        m.detours.clear();
        while (rest_.starts_with(detour_mark)) {
            word();
            int slides = 0;
            detour& each = m.detours.emplace_back();
            read_all(slides, each.nodes, each.whole);
            each.slides = slides != 0;
            expect(in_range(each.whole) && m.detours.size() <= 1000);
        }
        m.underflow = {};
        if (rest_.starts_with(underflow_mark)) {
            word();
            read_all(m.underflow.errors, m.underflow.unseen, m.underflow.patience);
        }
        int ending = 0;
        read_all(m.state, m.time, m.steps, ending, m.last_sample_time, m.next_step, m.sides, m.stalls,
                 m.events);
        expect(ending >= -1 && ending <= static_cast<int>(outcome::underflow));
        expect(m.underflow.errors.size() <= m.state.size() && m.underflow.unseen >= 0 &&
               m.underflow.patience >= 0);
        for (const any_bits& error : m.underflow.errors) expect(!isnan(error));
        expect(all_in_range(m.state) && in_range(m.time) && in_range(m.next_step) && m.next_step >= 0);
        expect(m.stalls >= 0 && m.stalls < 1'000'000'000);
        for (const event_record& event : m.events)
            expect(std::abs(std::int64_t{event.direction}) == 1 &&
                   (event.radii.empty() ? m.state.size() : event.radii.size() - 1) == event.state.size());
        for (const int side : m.sides) expect(side >= -1 && side <= 1);
        m.ending = ending < 0 ? std::nullopt : std::optional(static_cast<outcome>(ending));
    }
    template <class Item>
    void read(std::vector<Item>& items) {
        items.clear();
        for (auto left = integer<std::size_t>(word()); left > 0; --left) read(items.emplace_back());
    }

    template <class... Items>
    void read_all(Items&... items) {
        (read(items), ...);
    }

private:
    std::string_view word() {
        const std::size_t end = rest_.find_first_of(" \n");
        expect(end != std::string_view::npos);
        return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
    }

    template <class Integer>
    static Integer integer(std::string_view text) {
        Integer value = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        expect(error == std::errc() && end == text.data() + text.size());
        return value;
    }

    std::string_view rest_;
};

template <class... Items>
std::string encode(const Items&... items) {
    snapshot_writer writer;
    writer.write_all(items...);
    return std::move(writer.text);
}

template <class... Items>
void decode(std::string_view text, Items&... items) {
    snapshot_reader reader(text);
    reader.read_all(items...);
    snapshot_reader::expect(reader.at_end());
}

/// Brings the other processes' members up to date here, on the first process or on all.
[[gnu::cold]] inline void collect(const processes& all, std::vector<member>& members, bool to_all) {
    if (all.is_alone()) return;
    snapshot_writer own;
    const auto [first, last] = all.own_share(members.size());
    for (std::size_t i = first; i < last && (to_all || !all.leads()); ++i) own.write(members[i]);
    const std::vector<std::string> messages = all.gather(std::move(own.text), to_all);
    for (std::size_t rank = 0; rank < messages.size(); ++rank) {
        if (rank == all.rank()) continue;
        snapshot_reader reader(messages[rank]);
        const auto range = all.share(members.size(), rank);
        for (std::size_t i = range.first; i < range.second; ++i) reader.read(members[i]);
    }
}

class checksum {
public:
    template <class... Items>
    void add(const Items&... items) {
        crc_.add(encode(items...));
    }
    std::string text() const { return "checksum " + std::to_string(crc_.value()); }

private:
    crc32 crc_;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/checkpoints/snapshot.ipp>
#endif
