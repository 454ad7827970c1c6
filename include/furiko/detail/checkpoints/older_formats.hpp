#pragma once

#include <furiko/detail/checkpoints/identity.hpp>
#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/digits/proof/anchors.hpp>
#include <furiko/detail/digits/proof/obstacle.hpp>
#include <furiko/detail/tape/model_recording.hpp>
#include <furiko/detail/tape/recorded_system.hpp>

// What earlier releases wrote otherwise. It is read here, once, when a run resumes; the next save is in the
// present format.
namespace furiko::detail {

inline std::string model_line(const tape& written) {
    return "model = hash " + std::to_string(written.hash());
}

/// Version 1.1 derived some equations otherwise. Version 1.0 kept a checksum of the rates at two points,
/// which rates_at(away) gives.
[[gnu::cold]] inline bool is_older_model_line(const std::string& stored, const model_identity& model,
                                              const std::function<std::vector<any_bits>(bool)>& rates_at) {
    const auto& former = model.model->formerly_recorded;
    if (former && stored == model_line(former(model.size))) return true;
    checksum all;
    for (const int away : {0, 1}) {
        const std::vector<any_bits> values = rates_at(away == 1);
        if (values.empty()) all.add(away);
        std::int64_t largest = -max_exponent;
        for (const any_bits& value : values)
            largest = std::max(largest, value == 0 ? largest : wide::top(value));
        for (const any_bits& value : values)
            all.add(wide::rounded_at(value,
                                     std::max(wide::top(value), largest - 8) - std::min(30, model.bits / 2)));
    }
    return stored == "model = " + all.text();
}

/// Version 1.0 kept the constants of the simplified events, and which inputs they read.
[[gnu::cold]] inline bool is_older_events_line(const std::string& stored,
                                               const std::vector<recorded_event>& events) {
    checksum all;
    for (const recorded_event& each : events) {
        for (const exact& constant : std::multiset(each.when.constants.begin(), each.when.constants.end()))
            all.add(to_string(constant));
        std::vector<int> reads(each.when.inputs);
        for (const node& one : each.when.nodes)
            if (one.op == operation::input) reads[one.args[0]] = 1;
        all.add(reads, each.direction, each.stop, each.record, each.changes_state());
    }
    return stored == "events = " + std::to_string(events.size()) + ", " + all.text();
}

/// The first number in the progress of a run to digits. In version 1.0, 1 to 3 were the stages of a checked
/// run. In version 1.1 that was 5, and the reason why it has no proof was a number.
enum digits_stage : int { estimating = 0, proving = 4, checking = 6 };

/// Version 1.0 knew only checked runs, and integrated a thin line of `count` members by a few anchors, which
/// become the members here. Version 1.1 went on with those. `starts` is what the present format keeps of the
/// starts.
[[gnu::cold]] inline std::string in_present_format(std::string_view saved, std::size_t count,
                                                   std::string starts) {
    int stage = 0, why = static_cast<int>(proof::obstacle::was_checked);
    std::string search(saved);
    snapshot_reader(saved).read(stage);
    if (stage == estimating || stage == proving || stage == checking) return search;
    if (stage == 5) decode(saved, stage, starts, why, search);

    // The fields of `checked_search`, up to its members.
    std::vector<std::int64_t> cells;
    std::array<std::int64_t, 10> plan{};
    int degree = 0;
    std::vector<member> members;
    snapshot_reader reader(search);
    reader.read_all(stage, cells);
    for (std::int64_t& each : plan) reader.read(each);
    const std::string before = search.substr(0, search.size() - reader.rest().size());
    reader.read_all(degree, members);
    if (degree != 0) {
        snapshot_reader::expect(degree > 0 && degree <= 48 && std::cmp_equal(members.size(), degree + 2));
        std::int64_t bits = 64;
        for (const member& m : members) {
            snapshot_reader::expect(m.state.size() == members[0].state.size());
            for (const any_bits& x : m.state) bits = std::max(bits, bit_length(wide::magnitude(x)));
        }
        const bits_scope scope(static_cast<int>(std::min<std::int64_t>(bits, 2 * max_bits)) + 64);
        const anchor_line anchors(count, degree);
        std::vector<member> all(count, members[0]);
        for (std::size_t i = 0; i < count; ++i)
            all[i].state = anchor_line::blend(
                anchors.weights(i), [&](std::size_t j) -> const auto& { return members[j].state; });
        search = before + encode(0, all) + std::string(reader.rest());
    }
    return encode(int{checking}, starts, to_string(proof::obstacle_numbered(why)), search);
}

} // namespace furiko::detail
