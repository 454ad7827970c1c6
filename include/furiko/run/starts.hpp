#pragma once

#include <furiko/basics/start.hpp>
#include <furiko/run/observer.hpp>

// The starts of an ensemble.
namespace furiko {

template <class T>
struct offset_options {
    std::int64_t count = 0;
    exact_for<T> offset = 0;
    std::size_t component = 0;

    static void for_fields(auto& x, auto use) { use(x.count, x.offset, x.component); }
};

namespace detail {

void check_ensemble_size(std::int64_t members, std::size_t size);

/// Starts along a line, in no particular precision. Member i is at position i.
class start_line {
public:
    start_line(const core::start& first, offset_options<core::real> options);

    std::size_t size() const { return static_cast<std::size_t>(options_.count); }
    std::vector<exact> exact_values_at(const exact& position) const;
    /// That of a rounded offset grows along the line.
    start_balls errors_at(const exact& position) const;
    int bits_needed() const;

private:
    std::vector<exact> first_;
    start_balls errors_;
    offset_options<core::real> options_;
};

} // namespace detail

namespace core {

/// The starts of an ensemble, which have one precision.
class starts {
public:
    starts(std::vector<start> list);

    std::size_t size() const { return count_; }
    start operator[](std::size_t i) const { return at_(i); }
    const core::precision& precision() const { return precision_; }

    // The rest is for the library.
    starts(std::size_t count, std::function<start(std::size_t)> at, const core::precision& wanted);
    starts(const detail::start_line& along, const core::precision& wanted);
    /// Refuses them for a run with these bits if they would not differ, or are too many.
    void check(int bits) const;

    std::shared_ptr<const detail::start_line> line;

private:
    std::size_t count_;
    std::function<start(std::size_t)> at_;
    core::precision precision_;
};

inline starts offset_ensemble(const start& first, const offset_options<real>& options) {
    return {detail::start_line(first, options), first.precision()};
}

} // namespace core

/// Starts along a line: member i has i * offset added to one component. They are made when they are needed.
template <state_vector State>
class ensemble_line {
public:
    using value_type = exact_state<State>;

    explicit ensemble_line(detail::start_line line) : line_(std::move(line)) {}

    std::size_t size() const { return line_.size(); }
    value_type operator[](std::size_t i) const {
        return value_type(line_.exact_values_at(i), line_.errors_at(i));
    }
    /// The fewest bits that tell neighbouring members apart, and hold their offset to within a sixteenth.
    int bits_needed() const { return line_.bits_needed(); }

    /// For the library.
    core::starts in_core() const { return {line_, core::precision::of<detail::value_t<State>>()}; }

private:
    detail::start_line line_;
};

/// `count` starts that differ by `offset` in one component.
template <start_state Start>
ensemble_line<detail::state_t<Start>>
offset_ensemble(const Start& start, const offset_options<detail::scalar_t<Start>>& options) {
    const detail::default_float_mode mode;
    return ensemble_line<detail::state_t<Start>>(
        {detail::in_core(start), detail::converted_to<offset_options<core::real>>(options)});
}

/// An `ensemble_line`, or a std::vector or std::array of starts.
template <class Starts>
concept start_list = start_state<typename Starts::value_type> && requires(const Starts& starts) {
    starts[starts.size()];
};

namespace detail {

template <class Starts>
using member_state_t = state_t<typename Starts::value_type>;

template <class Observer, class State>
concept ensemble_observer = observer_of<Observer, std::vector<State>, value_t<State>>;

/// It may refer to them.
template <start_list Starts>
core::starts starts_in_core(const Starts& starts) {
    if constexpr (requires { starts.in_core(); })
        return starts.in_core();
    else
        return {starts.size(), [&starts](std::size_t i) { return in_core(starts[i]); },
                core::precision::of<value_t<member_state_t<Starts>>>()};
}

} // namespace detail
} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/planning/start_lists.ipp>
#endif
