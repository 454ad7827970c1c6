#pragma once

namespace furiko {

/// std::complex takes only the built-in floats.
template <class T>
struct eigenvalue {
    T real, imag;

    static void for_fields(auto& x, auto use) { use(x.real, x.imag); }
};

/// An eigenvalue of the monodromy matrix.
template <class T>
using floquet_multiplier = eigenvalue<T>;

} // namespace furiko
