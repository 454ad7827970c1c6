#pragma once

#include <furiko/basics/geometry.hpp>
#include <furiko/detail/numbers/linkage.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace furiko::detail {

/// The frames of the HTML player, in bounded memory: the first sample, every stride-th, and the latest. The
/// stride doubles whenever they outgrow the budget.
class film {
public:
    static constexpr std::size_t max_bytes = 7'000'000; // 9.33 MB in base64
    static constexpr std::size_t max_frames = 40'000;
    static constexpr std::size_t max_points = 100'000; // of one member; two such frames always fit

    /// Adds a sample of `members` members; shape_of(m) is the geometry of one. `speed` is the
    /// `posture_speed` of the first.
    void add(double time, double log10_spread, std::size_t members,
             const std::function<geometry(std::size_t)>& shape_of, std::optional<double> speed = {});

    /// The film as the page's script expects it.
    std::string json() const;

    std::string save() const;

    static film restored(std::string_view bytes);

private:
    static constexpr std::uint64_t format = 1;

    static void check(bool holds);

    static std::uint64_t take_varint(std::string_view& bytes);

    void begin(const geometry& shape, std::size_t members);

    std::uint64_t points() const { return carts_ + 2 * rods_ + bobs_; }

    /// As many members as a browser can animate smoothly, spread evenly from the first to the last.
    std::uint64_t drawn() const;

    static std::size_t cost(const std::string& frame) { return frame.size() + 4; }
    bool fits() const { return bytes_ <= max_bytes && frames_.size() <= max_frames; }
    void keep(std::string frame);

    void thin();

    std::string with_frames(std::string bytes) const;

    std::uint64_t members_ = 0, rods_ = 0, bobs_ = 0, carts_ = 0, samples_ = 0, stride_ = 1;
    double spacing_ = 1;
    std::vector<std::string> frames_;
    std::size_t bytes_ = 0;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/player/film.ipp>
#endif
