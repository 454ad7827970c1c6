#pragma once

#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>

/// -log10 |x - truth|, without rounding either; infinite if they are equal.
template <furiko::scalar T>
double decimals_of(const T& x, const furiko::exact& truth) {
    return -furiko::detail::log10_size((furiko::exact(x) - truth).as<furiko::any_bits>());
}

template <furiko::scalar T>
double decimals_of(const T& x, const char* truth) {
    return decimals_of(x, furiko::parse(truth));
}
