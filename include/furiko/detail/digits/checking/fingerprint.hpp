#pragma once

#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/digits/common.hpp>
#include <vector>

namespace furiko::detail {

/// What a checked pass keeps of one member's way, to compare it with the next pass. Its size is fixed. Where
/// there are more values than places, each place has a sum of them with irregular weights. Two such sums
/// agree only if all their terms do, but for a chance cancellation in every place that is affected.
struct fingerprint {
    /// Of the samples, and of the logarithms of the states between the segments.
    std::vector<any_bits> samples{}, course{};
    /// The distances from the start at which the state jumped or the run ended, just as one of those was due.
    /// Rounding decides there what the state is.
    std::vector<any_bits> ambiguous_times{};

    /// Adds the values of row number `row`. NaN counts as a number that nothing else is near.
    static void add(std::vector<any_bits>& places, std::uint64_t row, std::span<const any_bits> values) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::uint64_t number = row * values.size() + i;
            std::uint64_t mixed = (number + 1) * 0x9e3779b97f4a7c15U;
            mixed = (mixed ^ mixed >> 31U) * 0xbf58476d1ce4e5b9U >> 43U;
            const double weight =
                (mixed % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(mixed >> 1U) * 0x1p-20);
            places[number % places.size()] +=
                weight * (isnan(values[i]) ? any_bits(0x1.234567p9) : values[i]);
        }
    }

    /// The size in bits of the largest difference in a sample. Two passes that have parted on the way meet
    /// again only by chance, as on the same of two equilibria, so their courses must agree to a few digits
    /// too.
    bit_size apart_from(const fingerprint& other) const {
        return difference_size(course, other.course) > -8 ? size_of_infinity
                                                          : difference_size(samples, other.samples);
    }

    void write(snapshot_writer& writer) const { writer.write_all(samples, course, ambiguous_times); }

    void read(snapshot_reader& reader) {
        const auto sizes = std::pair(samples.size(), course.size());
        reader.read_all(samples, course, ambiguous_times);
        snapshot_reader::expect(sizes == std::pair(samples.size(), course.size()) &&
                                all_in_range(ambiguous_times));
    }
};

} // namespace furiko::detail
