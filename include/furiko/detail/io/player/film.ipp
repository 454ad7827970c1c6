#pragma once

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <furiko/detail/io/player/film.hpp>
#include <furiko/detail/io/player/frame_code.hpp>
#include <furiko/numbers/print.hpp>

namespace furiko::detail {

FURIKO_INLINE void film::add(double time, double log10_spread, std::size_t members,
                             const std::function<geometry(std::size_t)>& shape_of,
                             std::optional<double> speed) {
    if (samples_ == 0 && members > 0) begin(shape_of(0));
    std::vector<geometry> shapes;
    for (const std::size_t m : chosen(time, members)) {
        const geometry& shape = shapes.emplace_back(shape_of(m));
        require(shape.rods.size() == rods_ && shape.bobs.size() == bobs_ && shape.carts.size() == carts_,
                "the HTML player needs the same rods, bobs and carts at every sample");
    }
    keep_latest(packed_frame(time, log10_spread, shapes, spacing_, speed), members);
}

FURIKO_INLINE void film::add_components(double time, double log10_spread, std::size_t members,
                                        const std::function<std::vector<double>(std::size_t)>& values_of,
                                        const std::vector<double>& rates) {
    if (samples_ == 0) components_ = rates.size();
    require(rates.size() == components_, "the HTML player needs the same components at every sample");
    std::string frame = frame_head(time, log10_spread);
    for (const std::size_t m : chosen(time, members))
        for (const double value : values_of(m)) append_little_endian(frame, value);
    for (const double rate : rates) append_rate(frame, rate);
    keep_latest(std::move(frame), members);
}

FURIKO_INLINE std::string film::json() const {
    std::string text = "{";
    for (const auto& [name, value] : {std::pair{"members", members_},
                                      {"drawn", drawn(members_)},
                                      {"rods", rods_},
                                      {"bobs", bobs_},
                                      {"carts", carts_},
                                      {"components", components_},
                                      {"samples", samples_},
                                      {"stride", stride_}})
        text.append("\"").append(name).append("\":").append(std::to_string(value)) += ',';
    text.append("\"spacing\":").append(to_string(spacing_)) += R"(,"frames":")";

    namespace codec = boost::archive::iterators;
    using base64 = codec::base64_from_binary<codec::transform_width<const char*, 6, 8>>;
    const std::string bytes = with_frames("");
    text.append(base64(bytes.data()), base64(bytes.data() + bytes.size()));
    return text + "\"}";
}

FURIKO_INLINE std::string film::save() const {
    std::string bytes;
    for (const std::uint64_t value : {std::uint64_t{format}, members_, rods_, bobs_, carts_, samples_,
                                      stride_, std::bit_cast<std::uint64_t>(spacing_), components_})
        append_varint(bytes, value);
    return with_frames(std::move(bytes));
}

FURIKO_INLINE film film::restored(std::string_view bytes) {
    film f;
    const std::uint64_t version = take_varint(bytes);
    check(version == 1 || version == format);
    for (std::uint64_t* value : {&f.members_, &f.rods_, &f.bobs_, &f.carts_, &f.samples_, &f.stride_}) {
        *value = take_varint(bytes);
        check(*value < std::uint64_t{1} << 50U);
    }
    f.spacing_ = std::bit_cast<double>(take_varint(bytes));
    if (version == format) f.components_ = take_varint(bytes);
    check(f.components_ <= (f.has_shapes() ? 0 : max_components));
    while (!bytes.empty()) {
        const std::uint64_t size = take_varint(bytes);
        check(size > 16 && size <= bytes.size());
        f.keep(std::string(bytes.substr(0, size)));
        bytes.remove_prefix(size);
        check(f.fits());
    }
    check(std::has_single_bit(f.stride_) && std::isnormal(f.spacing_) && f.points() <= max_points);
    check(f.frames_.size() == (f.samples_ == 0 ? 0 : 1 + (f.samples_ + f.stride_ - 2) / f.stride_));
    return f;
}

FURIKO_INLINE void film::check(bool holds) {
    if (!holds) throw std::runtime_error("cannot resume the HTML player: its saved frames are damaged");
}

FURIKO_INLINE std::uint64_t film::take_varint(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        check(!bytes.empty() && shift < 64);
        const std::uint64_t byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        value |= (byte & 127U) << shift;
        if (byte < 128) return value;
    }
}

FURIKO_INLINE void film::begin(const geometry& shape) {
    rods_ = shape.rods.size();
    bobs_ = shape.bobs.size();
    carts_ = shape.carts.size();
    require(points() > 0, "the model's geometry is empty, so the HTML player has nothing to draw");
    require(points() <= max_points, "the HTML player draws at most 100000 ends of rods, bobs and carts");
    spacing_ = grid_spacing(shape);
}

FURIKO_INLINE std::vector<std::size_t> film::chosen(double time, std::size_t members) const {
    require(members > 0, "the HTML player needs at least one member");
    require(std::isfinite(time), "the HTML player needs times that a double can hold");
    require(samples_ == 0 || members == members_, "the HTML player needs the same members at every sample");
    std::vector<std::size_t> all{0};
    for (std::size_t i = 1, n = drawn(members); i < n; ++i) all.push_back(i * (members - 1) / (n - 1));
    return all;
}

FURIKO_INLINE std::uint64_t film::drawn(std::uint64_t members) const {
    if (components_ > 0) return std::min<std::uint64_t>(members, 20); // each has whole curves, not one pose
    return std::min(members, std::clamp<std::uint64_t>(4000 / std::max<std::uint64_t>(points(), 1), 1, 200));
}

FURIKO_INLINE void film::keep(std::string frame) {
    bytes_ += cost(frame);
    frames_.push_back(std::move(frame));
}

FURIKO_INLINE void film::keep_latest(std::string frame, std::size_t members) {
    if (samples_ > 0 && (samples_ - 1) % stride_ != 0) { // kept only because it was the latest
        bytes_ -= cost(frames_.back());
        frames_.pop_back();
    }
    keep(std::move(frame));
    members_ = members;
    ++samples_;
    while (frames_.size() > 2 && !fits()) thin();
}

FURIKO_INLINE void film::thin() {
    std::vector<std::string> all = std::exchange(frames_, {});
    bytes_ = 0;
    for (std::size_t i = 0; i < all.size(); ++i)
        if (i % 2 == 0 || i + 1 == all.size()) keep(std::move(all[i]));
    stride_ *= 2;
}

FURIKO_INLINE std::string film::with_frames(std::string bytes) const {
    for (const std::string& frame : frames_) {
        append_varint(bytes, frame.size());
        bytes += frame;
    }
    return bytes;
}

} // namespace furiko::detail
