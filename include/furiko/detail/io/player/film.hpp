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
    static constexpr std::size_t max_components = 8;   // their plots still share a monitor

    /// Adds a sample of `members` members; shape_of(m) is the geometry of one. `speed` is the
    /// `posture_speed` of the first.
    void add(double time, double log10_spread, std::size_t members,
             const std::function<geometry(std::size_t)>& shape_of, std::optional<double> speed = {});

    /// The same for a model that has no figure. values_of(m) gives some components of a member, and `rates`
    /// has those of the first.
    void add_components(double time, double log10_spread, std::size_t members,
                        const std::function<std::vector<double>(std::size_t)>& values_of,
                        const std::vector<double>& rates);

    /// A film goes on as it began, and one from a checkpoint may have begun with either kind of sample.
    bool has_shapes() const { return points() > 0; }

    /// The film as the page's script expects it.
    std::string json() const;

    std::string save() const;

    static film restored(std::string_view bytes);

private:
    static constexpr std::uint64_t format = 2; // the first had no count of components

    static void check(bool holds);

    static std::uint64_t take_varint(std::string_view& bytes);

    void begin(const geometry& shape);

    /// The members of a new sample that are drawn, spread evenly from the first to the last.
    std::vector<std::size_t> chosen(double time, std::size_t members) const;

    std::uint64_t points() const { return carts_ + 2 * rods_ + bobs_; }

    /// As many members as a browser can animate smoothly.
    std::uint64_t drawn(std::uint64_t members) const;

    static std::size_t cost(const std::string& frame) { return frame.size() + 4; }
    bool fits() const { return bytes_ <= max_bytes && frames_.size() <= max_frames; }
    void keep(std::string frame);
    void keep_latest(std::string frame, std::size_t members);

    void thin();

    std::string with_frames(std::string bytes) const;

    std::uint64_t members_ = 0, rods_ = 0, bobs_ = 0, carts_ = 0, components_ = 0, samples_ = 0, stride_ = 1;
    double spacing_ = 1;
    std::vector<std::string> frames_;
    std::size_t bytes_ = 0;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/player/film.ipp>
#endif
