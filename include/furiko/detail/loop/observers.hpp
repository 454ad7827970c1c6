#pragma once

#include <furiko/detail/loop/processes.hpp>
#include <furiko/detail/loop/results.hpp>
#include <furiko/run/observer.hpp>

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
        for (const observer_calls* each : all_)
            if (each->save) saved.push_back(each->save());
        return saved;
    }
    void restore(const std::vector<std::string>& saved) const {
        if (std::ssize(saved) != std::count_if(all_.begin(), all_.end(),
                                               [](const auto* each) { return each->restore != nullptr; }))
            throw std::runtime_error("it is of a run with other observers");
        auto next = saved.begin();
        for (const observer_calls* each : all_)
            if (each->restore) each->restore(*next++);
    }
    /// Whether they can be taken back to their start, to see another pass.
    bool can_rewind() const {
        return std::all_of(all_.begin(), all_.end(), [](const auto* each) { return each->can_rewind; });
    }

    void note_endings(const std::vector<member>& members) {
        ending_ =
            members.size() == 1 ? members[0].ending.value_or(outcome::finished) : first_failure(members);
    }
    /// From this time on the samples have no digit left.
    void note_loss(double time) const {
        for (const observer_calls* each : all_)
            if (each->set_lost_at) each->set_lost_at(time);
    }
    void finish(bool cancelled) const {
        const host_float_mode mode;
        for (const observer_calls* each : all_)
            if (each->set_outcome) each->set_outcome(cancelled ? outcome::cancelled : ending_);
        for (const observer_calls* each : all_)
            if (each->finish) each->finish();
    }

protected:
    void add_saver(std::function<std::string()> save, std::function<void(std::string_view)> restore) {
        own_.save = std::move(save);
        own_.restore = std::move(restore);
        own_.can_rewind = true;
        all_.push_back(&own_);
    }

    /// They outlive the list.
    void add(const auto& observers) {
        for (const observer_calls& each : observers) all_.push_back(&each);
    }

    std::vector<const observer_calls*> all_;

private:
    observer_calls own_;
    outcome ending_ = outcome::finished;
};

/// Passes each sample on as it is computed. The engine computes with guard bits, but what the caller gets,
/// and the caller's own code, has the caller's.
class single_observers : public observer_list {
public:
    single_observers(const std::vector<core::observer>& observers, const core::precision& shown,
                     int direction)
        : shown_(shown), direction_(direction) {
        add(observers);
    }

    bool is_empty() const {
        return std::none_of(all_.begin(), all_.end(), [](const auto* each) { return each->see != nullptr; });
    }

    void put(std::size_t /*index*/, std::size_t /*slot*/, const any_bits& time,
             std::span<const any_bits> x) override {
        pass_on(time, x);
    }
    void put(std::size_t /*index*/, std::size_t /*slot*/, double time, std::span<const double> x) override {
        pass_on(time, x);
    }

    void deliver(std::span<const exact> /*times*/, const std::vector<member>& members,
                 const processes& /*workers*/) override {
        if (all_.empty() || !all_[0]->see_event) return;
        for (const member& m = members[0]; events_seen_ < m.events.size(); ++events_seen_)
            all_[0]->see_event(m.events[events_seen_]);
    }

    void close(const std::vector<member>& members) override {
        const member& m = members[0];
        const bool is_later = !isnan(m.last_sample_time) && is_before(shown_.rounded(m.last_sample_time),
                                                                      shown_.rounded(m.time), direction_);
        if (!wants_every_step && !keeps_to_times && is_later) pass_on(m.time, std::span(m.state));
    }

protected:
    core::precision shown_;
    core::state error_;

private:
    template <class T>
    void pass_on(const T& time, std::span<const T> x) {
        state_.resize(x.size());
        for (std::size_t i = 0; i < x.size(); ++i) state_[i].assign(x[i], shown_);
        time_.assign(time, shown_);
        const bits_scope scope(shown_.working_bits);
        const host_float_mode mode;
        for (const observer_calls* each : all_)
            if (each->see) each->see(state_, time_, error_);
    }

    int direction_;
    std::size_t events_seen_ = 0;
    core::state state_;
    core::real time_;
};

/// Those of a run that may know the error of each sample.
class bounded_observers final : public single_observers {
public:
    using single_observers::put;
    using single_observers::single_observers;

    /// Whether a run that ends early has a last sample there.
    bool shows_early_end = false;

    void put_radii(std::vector<any_bits> radii) override { radii_ = std::move(radii); }
    void put(std::size_t index, std::size_t slot, const any_bits& time,
             std::span<const any_bits> x) override {
        if (!radii_.empty() &&
            std::any_of(all_.begin(), all_.end(), [](const auto* each) { return each->wants_error; }))
            error_ = radii_around(x, radii_, shown_);
        single_observers::put(index, slot, time, x);
        radii_.clear();
        error_.clear();
    }
    void close(const std::vector<member>& members) override {
        if (!radii_.empty()) error_ = radii_around(members[0].state, radii_, shown_);
        if (shows_early_end) single_observers::close(members);
    }

private:
    std::vector<any_bits> radii_;
};

} // namespace furiko::detail
