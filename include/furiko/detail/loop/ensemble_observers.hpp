#pragma once

#include <furiko/basics/spread.hpp>
#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/loop/observers.hpp>

namespace furiko::detail {

/// Holds the members' samples of one segment, then passes them on in order and notes their spread.
class ensemble_observers final : public observer_list {
public:
    std::vector<spread_sample<core::real>> spread;

    ensemble_observers(const std::vector<core::ensemble_observer>& observers, const core::precision& shown,
                       std::size_t members, std::size_t size)
        : shown_(shown), members_(members), size_(size) {
        add_saver([this] { return saved_spread(); },
                  [this](std::string_view saved) { restore_spread(saved); });
        add(observers);
    }

    std::size_t capacity() const override {
        constexpr std::size_t budget = std::size_t{32} << 20U;
        const std::size_t value_bytes = sizeof(core::real) + static_cast<std::size_t>(shown_.bits()) / 8;
        return std::clamp<std::size_t>(budget / (members_ * size_ * value_bytes), 1, 1024);
    }

    void open(std::size_t slots) override {
        while (states_.size() < slots) states_.emplace_back(members_, core::state(size_));
        arrived_.assign(slots * members_, 0);
    }

    void put(std::size_t index, std::size_t slot, const any_bits& /*time*/,
             std::span<const any_bits> x) override {
        fill(states_[slot][index], x);
        arrived(slot, index) = 1;
    }
    void put(std::size_t index, std::size_t slot, double /*time*/, std::span<const double> x) override {
        fill(states_[slot][index], x);
        arrived(slot, index) = 1;
    }

    /// A member that has ended shows its last good state, and does not count for the spread.
    void deliver(std::span<const exact> times, const std::vector<member>& members,
                 const processes& workers) override {
        const auto [first, last] = workers.own_share(members_);
        for (std::size_t slot = 0; slot < times.size(); ++slot)
            for (std::size_t i = first; i < last; ++i)
                if (arrived(slot, i) == 0) fill(states_[slot][i], members[i].state);
        if (!workers.is_alone() && !times.empty()) send_to_first(times.size(), workers);

        for (std::size_t slot = 0; slot < times.size() && workers.leads(); ++slot) {
            if (std::count(&arrived(slot, 0), &arrived(slot, 0) + members_, 1) == 0) continue;
            const auto counts = [&](std::size_t i) { return arrived(slot, i) != 0; };
            const auto gap = [&](const core::real& high, const core::real& low) {
                const bits_scope scope(shown_.stored_bits());
                return log10_size(high.as<any_bits>() - low.as<any_bits>());
            };
            spread.push_back({{times[slot], shown_}, log10_spread_of(states_[slot], counts, gap)});
            const bits_scope scope(shown_.working_bits);
            const host_float_mode mode;
            for (const observer_calls* each : all_)
                if (each->see_members) each->see_members(states_[slot], spread.back().time);
        }
    }

private:
    char& arrived(std::size_t slot, std::size_t index) { return arrived_[slot * members_ + index]; }

    template <class Values>
    void fill(core::state& state, const Values& x) const {
        for (std::size_t i = 0; i < size_; ++i) state[i].assign(x[i], shown_);
    }

    std::string saved_spread() const {
        std::vector<any_bits> values;
        for (const auto& [time, log10_spread] : spread)
            values.insert(values.end(), {time.as<any_bits>(), log10_spread});
        return encode(values);
    }

    void restore_spread(std::string_view saved) {
        std::vector<any_bits> values;
        decode(saved, values);
        spread.clear();
        for (std::size_t i = 0; i + 1 < values.size(); i += 2)
            spread.push_back(
                {{values[i], shown_}, isnan(values[i + 1]) ? -HUGE_VAL : static_cast<double>(values[i + 1])});
    }

    void send_to_first(std::size_t slots, const processes& workers) {
        const auto for_share = [&](std::pair<std::size_t, std::size_t> range, const auto& visit) {
            for (std::size_t slot = 0; slot < slots; ++slot)
                for (std::size_t i = range.first; i < range.second; ++i)
                    visit(arrived(slot, i), states_[slot][i]);
        };
        snapshot_writer own;
        if (!workers.leads())
            for_share(workers.own_share(members_), [&](char has, const core::state& x) {
                own.write_all(has, converted_to<std::vector<any_bits>>(x));
            });
        const std::vector<std::string> messages = workers.gather(std::move(own.text), false);
        for (std::size_t rank = 1; rank < messages.size(); ++rank) {
            snapshot_reader reader(messages[rank]);
            std::vector<any_bits> values;
            for_share(workers.share(members_, rank), [&](char& has, core::state& x) {
                reader.read_all(has, values);
                snapshot_reader::expect(values.size() == size_);
                fill(x, values);
            });
        }
    }

    core::precision shown_;
    std::size_t members_, size_;
    std::vector<std::vector<core::state>> states_;
    std::vector<char> arrived_;
};

} // namespace furiko::detail
