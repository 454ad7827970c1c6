#pragma once

#include <furiko/basics/spread.hpp>
#include <furiko/detail/analysis/exponent_settling.hpp>
#include <furiko/detail/analysis/moving_frame.hpp>
#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/time/elapsed.hpp>
#include <numbers>
#include <string>
#include <vector>

namespace furiko::detail {

/// By what factor each vector of the frame has grown after some time. `any_bits` has the range for it.
struct growth_mark {
    any_bits elapsed;
    std::vector<any_bits> factors;

    any_bits rate_since(const growth_mark& earlier, std::size_t i) const {
        return log(factors[i] / earlier.factors[i]) / (elapsed - earlier.elapsed);
    }

    /// The diagonal of R has the factors of one step.
    void grow(const std::vector<any_bits>& r) {
        for (std::size_t i = 0; i < factors.size(); ++i) factors[i] *= r[i * factors.size() + i];
    }
};

/// Notes the frame's growth at the times of the history, at the ends of 20 equal parts of it, and after the
/// last step. It is carried through a checkpoint like any observer.
class growth_record final : public moving_frame {
public:
    std::vector<growth_mark> history, parts;
    growth_mark last;
    /// If it is given one for each vector.
    std::vector<growth_range> strays;

    growth_record(std::size_t size, std::size_t tangents, const timeline& line, const time_grid& grid)
        : moving_frame(size, line.bits), last{0, std::vector<any_bits>(tangents, 1)}, line_(line) {
        constexpr int part_count = 20;
        for (std::uint64_t h = 0, p = 0; h <= grid.intervals() || p <= part_count;) {
            const exact part_end = grid.line().time_at(grid.line().span() * p / part_count);
            const bool ends_part =
                p <= part_count &&
                (h > grid.intervals() || line.distance_to(part_end) <= line.distance_to(grid.time(h)));
            times_.push_back(ends_part ? part_end : grid.time(h));
            ends_part_.push_back(ends_part);
            ++(ends_part ? p : h);
        }
        add_saver([this] { return saved(); }, [this](std::string_view text) { read(text); });
    }

    const std::vector<exact>& times() const { return times_; }

private:
    void stretched(const any_bits& elapsed, const std::vector<any_bits>& r) override {
        last.elapsed = elapsed;
        last.grow(r);
        for (std::size_t i = 0; i < strays.size(); ++i)
            strays[i].note(static_cast<double>(elapsed), log10_size(last.factors[i]) * std::numbers::ln10);
    }

    void put(std::size_t /*index*/, std::size_t /*slot*/, const any_bits& /*time*/,
             std::span<const any_bits> state) override {
        note(state);
    }
    void put(std::size_t /*index*/, std::size_t /*slot*/, double /*time*/,
             std::span<const double> state) override {
        note(state);
    }

    /// A sample lies within a step, so the frame has grown a little since the last one.
    template <scalar T>
    void note(std::span<const T> state) {
        std::vector<T> copy(state.begin(), state.end());
        std::vector<any_bits> r = orthonormalise_in(std::span(copy));
        r.resize(last.factors.size() * last.factors.size(), wide::nan());
        const bits_scope scope(line_.bits);
        add_mark(last.factors).grow(r);
    }

    growth_mark& add_mark(std::vector<any_bits> factors) {
        const std::size_t number = history.size() + parts.size();
        snapshot_reader::expect(number < times_.size()); // a checkpoint may have brought too many
        return (ends_part_[number] ? parts : history)
            .emplace_back(
                growth_mark{precise_time(line_.distance_to(times_[number]), line_.bits), std::move(factors)});
    }

    std::string saved() const {
        snapshot_writer writer;
        writer.write_all(last.elapsed, last.factors, history.size() + parts.size());
        for (std::size_t h = 0, p = 0; h + p < history.size() + parts.size();)
            writer.write(ends_part_[h + p] ? parts[p++].factors : history[h++].factors);
        return std::move(writer.text);
    }

    void read(std::string_view text) {
        const std::size_t tangents = last.factors.size();
        std::vector<std::vector<any_bits>> marks;
        decode(text, last.elapsed, last.factors, marks);
        snapshot_reader::expect(last.factors.size() == tangents);
        for (std::vector<any_bits>& factors : marks) {
            snapshot_reader::expect(factors.size() == tangents);
            add_mark(std::move(factors));
        }
    }

    timeline line_;
    std::vector<exact> times_;
    std::vector<bool> ends_part_; ///< for each time
};

} // namespace furiko::detail
