#pragma once

#include <furiko/basics/start.hpp>

// Between the options and results of a typed call and those of the core, which are the same structs for
// another state. Each of them lists its fields in `for_fields`.
namespace furiko::detail {

template <class Struct>
concept has_fields = requires(Struct& x) {
    Struct::for_fields(x, 0);
};

/// furiko::compiled has this for the larger fields.
template <class Field>
void copy_field(Field& to, const Field& from) {
    to = from;
}

template <class To, class From>
void convert(To& to, const From& from) {
    if constexpr (std::same_as<To, From>) {
        copy_field(to, from);
    } else if constexpr (std::same_as<From, core::real>) {
        to = from.template as<To>();
    } else if constexpr (requires { from.has_value(); }) {
        if (from) convert(to.emplace(), *from);
    } else if constexpr (requires { from.data(); }) {
        if (size_of(to) != size_of(from)) to = state_traits<To>::make(size_of(from));
        require_length(size_of(from), size_of(to), "the state");
        for (std::size_t i = 0; i < size_of(from); ++i) convert(at(to, i), at(from, i));
    } else if constexpr (has_fields<From>) {
        To::for_fields(to, [&](auto&... own) {
            From::for_fields(from, [&](const auto&... other) { (detail::convert(own, other), ...); });
        });
    } else {
        to = To(from);
    }
}

template <class To, class From>
To converted_to(const From& from) {
    To made{};
    convert(made, from);
    return made;
}

} // namespace furiko::detail
