#pragma once

#include <boost/multiprecision/number.hpp>
#include <boost/version.hpp>
#include <furiko/numbers/exact.hpp>
#include <type_traits>

static_assert(BOOST_VERSION >= 107400, "furiko needs Boost 1.74 or later");

// Boost.Multiprecision takes whatever converts to one of its numbers for a built-in type. These traits tell
// it about `exact` and `expression`, so that `x = 0.1_exact` and `x * 0.1_exact` mean what they say.
namespace furiko::detail {

template <class T>
concept converts_itself = requires {
    typename T::converts_to_any_scalar;
};

template <class Backend>
    requires std::is_class_v<Backend> && requires {
        typename Backend::signed_types;
    } && scalar<boost::multiprecision::number<Backend, boost::multiprecision::et_off>>
struct number_with_backend<Backend> {
    using type = boost::multiprecision::number<Backend, boost::multiprecision::et_off>;
};

template <class Backend, boost::multiprecision::expression_template_option Templates>
struct boost_scalar_traits : usual_scalar_traits<boost::multiprecision::number<Backend, Templates>> {
    using number = boost::multiprecision::number<Backend, Templates>;
    using without_expression_templates =
        boost::multiprecision::number<Backend, boost::multiprecision::et_off>;

    /// Where the precision is set at run time, all that the library makes has the default one.
    static void check_precision([[maybe_unused]] const number& x) {
        if constexpr (requires { Backend::default_precision(); })
            if (x.precision() > number::default_precision() && x.precision() > number(0).precision())
                refuse("a value has " + std::to_string(x.precision()) +
                       " digits, but the run computes with the default precision of " +
                       std::to_string(number::default_precision()) + ": call default_precision first");
    }

    static std::function<void()> thread_setup() {
        if constexpr (requires { Backend::thread_default_precision(); })
            return
                [digits = number::thread_default_precision()] { number::thread_default_precision(digits); };
        else
            return {}; // the precision is fixed, or shared by the whole process
    }
};

} // namespace furiko::detail

namespace boost::multiprecision {

template <furiko::detail::converts_itself T, class Number>
struct is_compatible_arithmetic_type<T, Number> : std::false_type {};

namespace detail {

template <furiko::detail::converts_itself T, class Backend>
struct canonical<T, Backend> {
    using type = Backend;
};

template <class Backend, expression_template_option Templates, furiko::detail::converts_itself T>
struct is_valid_mixed_compare<number<Backend, Templates>, T> : std::false_type {};

} // namespace detail
} // namespace boost::multiprecision
