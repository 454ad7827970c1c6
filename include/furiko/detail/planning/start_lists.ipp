#pragma once

#include <furiko/detail/planning/starts.hpp>
#include <furiko/run/starts.hpp>

namespace furiko {
namespace detail {

FURIKO_INLINE void check_ensemble_size(std::int64_t members, std::size_t size) {
    require(members >= 1, "an ensemble needs at least one member");
    require(members <= 10'000'000, "an ensemble has a limit of 10 million members");
    require(static_cast<std::size_t>(members) * size <= 200'000'000,
            "an ensemble has a limit of 200 million components in all");
}

FURIKO_INLINE start_line::start_line(const core::start& first, offset_options<core::real> options)
    : first_(first.exact_values()), errors_(first.errors()), options_(std::move(options)) {
    check_ensemble_size(options_.count, first_.size());
    require(options_.component < first_.size(),
            "the offset's component " + std::to_string(options_.component) +
                " is not below the state's length " + std::to_string(first_.size()));
    require(options_.count == 1 || options_.offset != 0, "the offset must not be zero");
}

FURIKO_INLINE std::vector<exact> start_line::exact_values_at(const exact& position) const {
    std::vector<exact> values = first_;
    values[options_.component] += position * options_.offset;
    return values;
}

FURIKO_INLINE start_balls start_line::errors_at(const exact& position) const {
    const exact each = as_meant(options_.offset, options_.offset.type_bits()).radius;
    if (each == 0) return errors_;
    return
        [first = errors_, size = first_.size(), i = options_.component, radius = position * each](int bits) {
            std::vector<exact_ball> errors = with_errors(std::vector<exact>(size), first, bits);
            errors[i].radius += radius;
            return errors;
        };
}

FURIKO_INLINE int start_line::bits_needed() const {
    if (size() == 1) return 0;
    const exact largest =
        std::max(abs(first_[options_.component]), abs(exact_values_at(size() - 1)[options_.component]));
    return static_cast<int>(bit_length(fraction::truncated(largest / abs(options_.offset)))) + 4;
}

} // namespace detail

namespace core {

FURIKO_INLINE starts::starts(std::size_t count, std::function<start(std::size_t)> at,
                             const core::precision& wanted)
    : count_(count), at_(std::move(at)), precision_(wanted) {}

FURIKO_INLINE starts::starts(std::vector<start> list) : count_(list.size()) {
    for (const start& each : list)
        detail::require(each.precision().bits() == list[0].precision().bits(),
                        "the starts of an ensemble must have one precision");
    if (!list.empty()) precision_ = list[0].precision();
    at_ = [kept = std::make_shared<const std::vector<start>>(std::move(list))](std::size_t i) {
        return kept->at(i);
    };
}

FURIKO_INLINE starts::starts(const detail::start_line& along, const core::precision& wanted)
    : line(std::make_shared<const detail::start_line>(along)), count_(along.size()), precision_(wanted) {
    at_ = [kept = line, wanted](std::size_t i) {
        return start(kept->exact_values_at(i), kept->errors_at(i), wanted);
    };
}

FURIKO_INLINE void starts::check(int bits) const {
    using namespace detail;
    std::size_t length = 0;
    if (count_ > 0) check_member(0, [&] { length = at_(0).size(); });
    check_ensemble_size(static_cast<std::int64_t>(count_), length);
    if (!line) return;
    require(line->bits_needed() <= bits, "the members would not differ: their offset needs at least " +
                                             std::to_string(line->bits_needed()) + " bits, but the run has " +
                                             std::to_string(bits));
    require(count_ == 1 || bits > precision_.bits() || at_(0).held() != at_(1).held(),
            "the members would not differ: their offset is below the range of the scalar type");
}

} // namespace core
} // namespace furiko
