#pragma once

#include <furiko/detail/digits/checking/fingerprint.hpp>
#include <furiko/detail/digits/proving/column_balls.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// Stands between a checked pass and the observers. It adds the further columns to each sample, and takes the
/// members' fingerprints.
class pass_witness final : public observer_list {
public:
    column_doubts doubts;

    pass_witness(const digits_problem& problem, observer_list& observers)
        : problem_(problem), observers_(observers),
          tolerance_(ldexp(any_bits(1), -binary_digits(problem.digits))), prints_(blank_prints()),
          earlier_(prints_), skipped_(problem.count) {}

    void begin_pass() {
        prints_ = blank_prints();
        doubts.count = 0;
        column_error_ = 0;
    }

    /// Makes this pass the one to compare with. The next may leave out the times that it found ambiguous.
    void keep_prints(bool skips_anew) {
        earlier_ = prints_;
        for (std::size_t i = 0; skips_anew && i < problem_.count; ++i)
            skipped_[i] = prints_[i].ambiguous_times;
    }

    /// In bits: how far a member's samples are from those of that pass, and how far a column may be off.
    bit_size apart(std::size_t index) const { return prints_[index].apart_from(earlier_[index]); }
    bit_size column_error_size() const { return size_in_bits(column_error_); }

    /// Each process has seen the samples of its own members.
    void collect(const processes& all) {
        if (all.is_alone()) return;
        snapshot_writer own;
        for (auto [i, last] = all.own_share(problem_.count); i < last; ++i) prints_[i].write(own);
        const std::vector<std::string> messages = all.gather(std::move(own.text), true);
        for (std::size_t rank = 0; rank < messages.size(); ++rank) {
            snapshot_reader reader(messages[rank]);
            for (auto [i, last] = all.share(problem_.count, rank); i < last; ++i) prints_[i].read(reader);
        }
    }

    void write(snapshot_writer& writer) const {
        writer.write_all(skipped_, doubts.count, doubts.before, column_error_);
        for (const auto* prints : {&prints_, &earlier_})
            for (const fingerprint& each : *prints) each.write(writer);
    }

    void read(snapshot_reader& reader) {
        reader.read_all(skipped_, doubts.count, doubts.before, column_error_);
        snapshot_reader::expect(skipped_.size() == problem_.count);
        for (auto* prints : {&prints_, &earlier_})
            for (fingerprint& each : *prints) each.read(reader);
    }

    /// The precision goes from `bits` now to `final_bits` at the end of the pass. `posed` has the columns.
    void begin_segment(const digits_problem& posed, std::uint64_t samples_done, int bits, int final_bits,
                       bool shown) {
        if (posed.columns)
            columns_.emplace(with_rounded_as_they_stand(*posed.columns), posed.line().from,
                             posed.balls_at(0, bits), posed.range);
        samples_done_ = samples_done;
        bits_ = bits + 2 * limbs::digit_bits;
        final_bits_ = final_bits;
        is_shown_ = shown;
        distances_.clear();
    }

    /// It takes out the events that only the check has asked to be listed.
    void end_segment(std::vector<member>& members, std::uint64_t number, const timeline& line) {
        const bits_scope scope(bits_);
        distances_.insert(distances_.begin(), distance_to(line.from));
        distances_.push_back(distance_to(line.until));
        for (std::size_t i = 0; i < members.size(); ++i) {
            member& m = members[i];
            const bool has_ended = m.ending != outcome::finished;
            if (has_ended) note_if_ambiguous(i, m.time);
            if (m.ending == outcome::stopped && columns_)
                fingerprint::add(prints_[i].samples, 0, last_row(m));
            for (std::size_t left = m.events.size(); left-- > 0;) {
                const event_record& hit = m.events[left];
                if (distance_to(exact(hit.time)) < distances_[0] - tolerance_) break;
                if (problem_.events()[hit.index].changes_state()) note_if_ambiguous(i, hit.time);
            }
            std::erase_if(m.events,
                          [&](const event_record& hit) { return !problem_.events()[hit.index].record; });
            if (has_ended || is_skipped(i, line.until)) continue;
            std::vector<any_bits> sizes;
            const bits_scope rough(64);
            for (const any_bits& x : m.state) sizes.push_back(x < 0 ? -log(1 - x) : log(1 + x));
            fingerprint::add(prints_[i].course, number, sizes);
        }
    }

    /// A member that has ended early gives the observers a last sample.
    std::vector<any_bits> last_row(const member& m) { return with_columns(m.state, exact(m.time)); }

    std::size_t capacity() const override {
        return is_shown_ ? observers_.capacity() : observer_list::capacity();
    }
    void open(std::size_t slots) override {
        if (is_shown_) observers_.open(slots);
    }
    void deliver(std::span<const exact> times, const std::vector<member>& members,
                 const processes& workers) override {
        if (is_shown_) observers_.deliver(times, members, workers);
        samples_done_ += times.size();
        const bits_scope scope(bits_);
        for (const exact& time : times) distances_.push_back(distance_to(time));
    }

    void put(std::size_t index, std::size_t slot, const any_bits& time,
             std::span<const any_bits> x) override {
        const std::uint64_t number = samples_done_ + slot;
        const auto exact_time = [&] { return *problem_.run.samples.time(number); };
        std::vector<any_bits> row;
        if (columns_) x = row = with_columns({x.begin(), x.end()}, exact_time());
        if (is_shown_) observers_.put(index, slot, time, x);
        const bits_scope scope(bits_);
        if (skipped_[index].empty() || !is_skipped(index, exact_time()))
            fingerprint::add(prints_[index].samples, number, x);
    }
    using observer_list::put;

private:
    std::vector<fingerprint> blank_prints() const {
        const std::size_t most = std::max<std::size_t>(4096 / problem_.count, 4);
        const std::size_t values = problem_.run.samples.count() * problem_.system.size();
        const fingerprint blank{std::vector<any_bits>(std::clamp<std::size_t>(values, 4, most)),
                                std::vector<any_bits>(4)};
        return std::vector(problem_.count, blank);
    }

    any_bits distance_to(const exact& time) const { return problem_.line().distance_to(time).as<any_bits>(); }

    /// Whether one of some rising distances is as near to this one as the digits that were asked for.
    bool has_near(const std::vector<any_bits>& rising, const any_bits& distance) const {
        const auto next = std::lower_bound(rising.begin(), rising.end(), distance - tolerance_);
        return next != rising.end() && *next <= distance + tolerance_;
    }

    bool is_skipped(std::size_t index, const exact& time) const {
        return has_near(skipped_[index], distance_to(time));
    }

    void note_if_ambiguous(std::size_t index, const any_bits& time) {
        const any_bits distance = distance_to(exact(time));
        std::vector<any_bits>& noted = prints_[index].ambiguous_times;
        if (has_near(distances_, distance))
            noted.insert(std::lower_bound(noted.begin(), noted.end(), distance), distance);
    }

    /// The state counts as right to its last bits, since the comparison of the passes sees what it lacks.
    std::vector<any_bits> with_columns(std::vector<any_bits> row, const exact& time) {
        if (!columns_) return row;
        const bits_scope scope(bits_);
        std::vector<proof::ball> state;
        state.reserve(row.size());
        for (const any_bits& x : row)
            state.push_back({x, (1 + proof::size_of(x)) * proof::power_of_two(-final_bits_)});
        for (const proof::ball& value : columns_->at(state, time, doubts)) {
            row.push_back(value.middle);
            column_error_ = fmax(column_error_, static_cast<any_bits>(value.radius));
        }
        return row;
    }

    const digits_problem& problem_;
    observer_list& observers_;
    any_bits tolerance_;
    std::vector<fingerprint> prints_, earlier_;
    std::vector<std::vector<any_bits>> skipped_; ///< the distances that each member's fingerprint leaves out
    any_bits column_error_;

    std::optional<column_balls> columns_;
    std::uint64_t samples_done_ = 0;
    int bits_ = 64, final_bits_ = 64;
    bool is_shown_ = false;
    std::vector<any_bits> distances_; ///< of this segment's samples from the start
};

} // namespace furiko::detail
