#pragma once

#include <concepts>
#include <functional>
#include <furiko/core/model.hpp>
#include <furiko/core/spread.hpp>
#include <furiko/detail/core/float_mode.hpp>
#include <furiko/detail/run/member.hpp>
#include <furiko/detail/run/processes.hpp>
#include <furiko/detail/run/snapshot.hpp>
#include <furiko/detail/run/timeline.hpp>
#include <furiko/run/observer.hpp>
#include <string>
#include <vector>

namespace furiko::detail {

/// The observers of a run, as the run loop sees them.
class observer_list : public sample_sink {
public:
    // By default nothing is done with a sample.
    void put(std::size_t /*index*/, std::size_t /*slot*/, const any_bits& /*time*/,
             std::span<const any_bits> /*state*/) override {}
    void put(std::size_t /*index*/, std::size_t /*slot*/, double /*time*/,
             std::span<const double> /*state*/) override {}

    /// How many samples may be computed before they are delivered.
    virtual std::size_t capacity() const { return 1024; }
    virtual void open(std::size_t /*slots*/) {}
    virtual void deliver(std::span<const exact> /*times*/, const std::vector<member>& /*members*/,
                         const processes& /*workers*/) {}
    /// A member that ended early is at a time that is no sample's.
    virtual void close(const std::vector<member>& /*members*/) {}

    /// The caller has listed the times, so the end of the run is no sample of itself.
    bool keeps_to_times = false;

    std::vector<std::string> save() const {
        std::vector<std::string> saved;
        for (const auto& each : savers_) saved.push_back(each());
        return saved;
    }
    void restore(const std::vector<std::string>& saved) const {
        if (saved.size() != restorers_.size())
            throw std::runtime_error("it is of a run with other observers");
        for (std::size_t i = 0; i < saved.size(); ++i) restorers_[i](saved[i]);
    }
    void note_endings(const std::vector<member>& members) {
        ending_ =
            members.size() == 1 ? members[0].ending.value_or(outcome::finished) : first_failure(members);
    }
    /// From this time on the samples have no digit left.
    void note_loss(double time) const {
        for (const auto& each : told_of_loss_) each(time);
    }
    void finish(bool cancelled) const {
        const host_float_mode mode;
        for (const auto& each : told_of_ending_) each(cancelled ? outcome::cancelled : ending_);
        for (const auto& each : finishers_) each();
    }

protected:
    template <class Observer>
    void add_optional_members(Observer& given) {
        auto& observer = unwrapped(given);
        if constexpr (requires { observer.finish(); }) finishers_.emplace_back([&] { observer.finish(); });
        if constexpr (requires { observer.set_outcome(outcome::finished); })
            told_of_ending_.emplace_back([&](outcome how) { observer.set_outcome(how); });
        if constexpr (requires { observer.set_lost_at(0.0); })
            told_of_loss_.emplace_back([&](double time) { observer.set_lost_at(time); });
        if constexpr (requires { observer.restore(observer.save()); })
            add_saver([&] { return observer.save(); },
                      [&](std::string_view saved) { observer.restore(saved); });
    }
    void add_saver(std::function<std::string()> save, std::function<void(std::string_view)> restore) {
        savers_.push_back(std::move(save));
        restorers_.push_back(std::move(restore));
    }

private:
    std::vector<std::function<std::string()>> savers_;
    std::vector<std::function<void(std::string_view)>> restorers_;
    std::vector<std::function<void()>> finishers_;
    std::vector<std::function<void(outcome)>> told_of_ending_;
    std::vector<std::function<void(double)>> told_of_loss_;
    outcome ending_ = outcome::finished;
};

/// The engine computes with guard bits. What the caller gets, and the caller's own code, has the caller's.
template <class Sample, class T>
class typed_observers : public observer_list {
public:
    template <class... Observers>
    void add(Observers&... observers) {
        (calls_.emplace_back(std::ref(observers)), ...);
        (add_optional_members(observers), ...);
    }
    bool is_empty() const { return calls_.empty(); }

protected:
    void add_call(std::function<void(const Sample&, const T&)> call) { calls_.push_back(std::move(call)); }

    void show(const Sample& sample, const T& time) const {
        const host_float_mode mode;
        for (const auto& call : calls_) call(sample, time);
    }

    template <class State, class Values>
    void fill(State& state, const Values& values) const {
        const bits_scope scope(caller_bits_);
        if (size_of(state) != values.size()) state = state_traits<State>::make(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) at(state, i) = scalar_cast<T>(values[i]);
    }

    int caller_bits_ = working_bits();

private:
    std::vector<std::function<void(const Sample&, const T&)>> calls_;
};

/// Passes each sample on as it is computed.
template <class State, class T = value_t<State>>
class single_observers : public typed_observers<State, T> {
public:
    explicit single_observers(int direction) : direction_(direction) {}

    void put(std::size_t /*index*/, std::size_t /*slot*/, const any_bits& time,
             std::span<const any_bits> x) override {
        pass_on(time, x);
    }
    void put(std::size_t /*index*/, std::size_t /*slot*/, double time, std::span<const double> x) override {
        pass_on(time, x);
    }

    void close(const std::vector<member>& members) override {
        const member& m = members[0];
        const bool is_later = !isnan(m.last_sample_time) &&
                              is_before(narrow<T>(m.last_sample_time), narrow<T>(m.time), direction_);
        if (!this->wants_every_step && !this->keeps_to_times && is_later) pass_on(m.time, std::span(m.state));
    }

private:
    template <class Time, class Values>
    void pass_on(const Time& time, const Values& x) {
        const bits_scope scope(this->caller_bits_);
        this->fill(state_, x);
        this->show(state_, scalar_cast<T>(time));
    }

    int direction_;
    State state_{};
};

/// Holds the members' samples of one segment, then passes them on in order and notes their spread.
template <class State, class T = value_t<State>>
class ensemble_observers final : public typed_observers<std::vector<State>, T> {
public:
    /// The spread is carried through a checkpoint like any observer.
    struct spread_history {
        std::vector<spread_sample<T>> samples;

        std::string save() const {
            std::vector<any_bits> values;
            for (const auto& [time, log10_spread] : samples)
                values.insert(values.end(), {widen(time), log10_spread});
            return encode(values);
        }
        void restore(std::string_view saved) {
            std::vector<any_bits> values;
            decode(saved, values);
            samples.clear();
            for (std::size_t i = 0; i + 1 < values.size(); i += 2)
                samples.push_back({narrow<T>(values[i]),
                                   isnan(values[i + 1]) ? -HUGE_VAL : static_cast<double>(values[i + 1])});
        }
    };

    ensemble_observers(std::size_t members, std::size_t size) : members_(members), size_(size) {
        this->add_optional_members(spread);
    }

    std::size_t capacity() const override {
        constexpr std::size_t budget = std::size_t{16} << 20U;
        const std::size_t value_bytes =
            sizeof(T) + (hardware_float<T> ? 0 : static_cast<std::size_t>(bits_of<T>()) / 8);
        return std::clamp<std::size_t>(budget / (members_ * size_ * value_bytes), 1, 1024);
    }

    void open(std::size_t slots) override {
        if (states_.size() < slots) states_.resize(slots, std::vector<State>(members_));
        arrived_.assign(slots * members_, 0);
    }
    void put(std::size_t index, std::size_t slot, const any_bits& /*time*/,
             std::span<const any_bits> x) override {
        keep(index, slot, x);
    }
    void put(std::size_t index, std::size_t slot, double /*time*/, std::span<const double> x) override {
        keep(index, slot, x);
    }

    /// A member that has ended shows its last good state, and does not count for the spread.
    void deliver(std::span<const exact> times, const std::vector<member>& members,
                 const processes& workers) override {
        const auto [first, last] = workers.own_share(members_);
        for (std::size_t slot = 0; slot < times.size(); ++slot)
            for (std::size_t i = first; i < last; ++i)
                if (arrived(slot, i) == 0)
                    this->fill(states_[slot][i], std::span(members[i].state).first(size_));
        if (!workers.is_alone() && !times.empty()) send_to_first(times.size(), workers);
        for (std::size_t slot = 0; slot < times.size() && workers.leads(); ++slot) {
            const auto counts = [&](std::size_t i) { return arrived(slot, i) != 0; };
            if (std::count(&arrived(slot, 0), &arrived(slot, 0) + members_, 1) == 0) continue;
            spread.samples.push_back({times[slot].as<T>(), log10_spread_of(states_[slot], counts)});
            this->show(states_[slot], spread.samples.back().time);
        }
    }

    spread_history spread;

private:
    char& arrived(std::size_t slot, std::size_t index) { return arrived_[slot * members_ + index]; }

    template <class Values>
    void keep(std::size_t index, std::size_t slot, const Values& x) {
        this->fill(states_[slot][index], x.first(size_));
        arrived(slot, index) = 1;
    }

    void send_to_first(std::size_t slots, const processes& workers) {
        const auto for_share = [&](std::pair<std::size_t, std::size_t> range, const auto& visit) {
            for (std::size_t slot = 0; slot < slots; ++slot)
                for (std::size_t i = range.first; i < range.second; ++i)
                    visit(arrived(slot, i), states_[slot][i]);
        };
        snapshot_writer own;
        if (!workers.leads())
            for_share(workers.own_share(members_),
                      [&](char has, const State& x) { own.write_all(has, widen_state(x)); });
        const std::vector<std::string> messages = workers.gather(std::move(own.text), false);
        for (std::size_t rank = 1; rank < messages.size(); ++rank) {
            snapshot_reader reader(messages[rank]);
            std::vector<any_bits> values;
            for_share(workers.share(members_, rank), [&](char& has, State& x) {
                reader.read_all(has, values);
                this->fill(x, values);
            });
        }
    }

    std::size_t members_, size_;
    std::vector<std::vector<State>> states_;
    std::vector<char> arrived_;
};

} // namespace furiko::detail
