#pragma once

// Numbers on their way from Python and back, with no digit lost.

#include <furiko/core.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace binding {

namespace core = furiko::core;
namespace nb = nanobind;

using number = furiko::exact_for<core::real>;

inline void require(bool holds, const std::string& otherwise) {
    if (!holds) throw std::invalid_argument(otherwise);
}

/// One of the package's own functions or classes.
inline nb::object from_package(const char* module, const char* name) {
    return nb::module_::import_(module).attr(name);
}

/// A float means the short decimal that prints it. One that needs 16 digits has been computed, and so
/// rounded.
inline number as_typed(double x) {
    require(std::isfinite(x), "a number must be finite, but this one is " + furiko::to_string(x));
    std::array<char, 32> text{};
    char* const first = text.data();
    char* const end =
        std::to_chars(first, first + text.size(), std::abs(x), std::chars_format::scientific).ptr;
    constexpr std::ptrdiff_t most_digits = 15;
    if (std::find(first, end, 'e') - first > most_digits + 1) return number(furiko::exact(x), 53);
    const furiko::exact size = furiko::parse(std::string_view(first, end));
    return x < 0 ? -size : size;
}

inline furiko::exact whole_number(nb::handle given) {
    const auto bytes = nb::cast<nb::bytes>(from_package("furiko._numbers", "magnitude")(given));
    furiko::exact size;
    for (const char byte : std::string_view(bytes.c_str(), bytes.size()))
        size = size * 256 + static_cast<unsigned char>(byte);
    return nb::borrow(given) < nb::int_(0) ? -size : size;
}

/// A formula is evaluated to these bits, and may name these parameters.
inline number number_from(nb::handle given, int bits = 1024,
                          const furiko::parameter_set<furiko::any_bits>& parameters = {}) {
    if (double x = 0; PyFloat_Check(given.ptr()) && nb::try_cast(given, x))
        return !PyFloat_CheckExact(given.ptr()) && nb::hasattr(given, "is_binary") ? number(furiko::exact(x))
                                                                                   : as_typed(x);
    if (std::int64_t n = 0; PyLong_Check(given.ptr()) && nb::try_cast(given, n)) return n;
    if (nb::isinstance<nb::str>(given)) return core::evaluate(nb::cast<std::string>(given), bits, parameters);
    const nb::object plain = from_package("furiko._numbers", "plain")(given);
    if (!nb::isinstance<nb::tuple>(plain)) return number_from(plain);
    return number(whole_number(plain[0]) / whole_number(plain[1]), nb::cast<int>(plain[2]));
}

/// How the numbers of one precision are written as doubles. First comes the nearest double. A wider number
/// goes on with its exponent, and with the digits of its fraction in base 2^48.
class packing {
public:
    explicit packing(int bits) : bits_(bits) {}

    std::size_t width() const {
        return bits_ == 53 ? 1 : 2 + static_cast<std::size_t>((bits_ + base - 1) / base);
    }

    static void append(double x, std::vector<double>& to) { to.push_back(x); }
    void append(const core::real& x, std::vector<double>& to) const {
        const std::size_t end = to.size() + width();
        to.push_back(x.as<double>());
        if (bits_ != 53 && isfinite(x)) {
            const furiko::precision_scope scope(std::max(bits_, 64));
            int exponent = 0;
            furiko::any_bits rest = frexp(x.as<furiko::any_bits>(), &exponent);
            to.push_back(exponent);
            while (rest != 0 && to.size() < end) {
                rest = ldexp(rest, base);
                const furiko::any_bits digit = trunc(rest);
                to.push_back(static_cast<double>(digit));
                rest -= digit;
            }
        }
        to.resize(end);
    }

    /// In the precision of this thread.
    static furiko::any_bits unpacked(std::span<const double> packed) {
        if (packed.size() == 1 || packed[2] == 0) return packed[0];
        furiko::any_bits fraction = 0;
        for (std::size_t k = packed.size(); k-- > 2;) fraction = ldexp(fraction + packed[k], -base);
        return ldexp(fraction, static_cast<std::int64_t>(packed[1]));
    }

private:
    static constexpr int base = 48;

    int bits_;
};

inline nb::object array_of(std::vector<double> values) {
    auto kept = std::make_unique<std::vector<double>>(std::move(values));
    const nb::capsule owner(kept.get(),
                            [](void* own) noexcept { delete static_cast<std::vector<double>*>(own); });
    std::vector<double>& own = *kept.release();
    return nb::ndarray<nb::numpy, double>(own.data(), {own.size()}, owner).cast();
}

} // namespace binding
