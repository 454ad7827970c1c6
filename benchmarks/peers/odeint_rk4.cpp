// A peer: the triple pendulum on Boost.Odeint's RK4, in double and in Boost's scalars of about 512 bits.
#include "protocol.hpp"

#include <array>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <boost/multiprecision/gmp.hpp>
#include <boost/multiprecision/mpfr.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <iomanip>

namespace {

namespace mp = boost::multiprecision;
template <unsigned Digits>
using stack_mpfr = mp::number<mp::mpfr_float_backend<Digits, mp::allocate_stack>, mp::et_off>;

template <class T>
T parse(const std::string& text) {
    if constexpr (std::is_same_v<T, double>)
        return std::stod(text);
    else
        return T(text);
}

// Uniform rods, lengths and masses 1, 1, 1/2, g = 1. Tuned, it calls mpfr_sin_cos three times; otherwise it
// follows the equations as printed, with nine calls of sin and cos.
template <class T, bool Tuned>
struct pendulum {
    T a[3][3] = {{T(11) / 6, T(1), T(1) / 8}, {T(1), T(5) / 6, T(1) / 8}, {T(1) / 8, T(1) / 8, T(1) / 24}};
    T b[3] = {T(2), T(1), T(1) / 8};

    void operator()(const std::array<T, 6>& x, std::array<T, 6>& dx, const T&) const {
        using std::cos, std::sin;
        T s[3], c[3], m[3][3], force[3], spin[3];
        for (std::size_t i = 0; i < 3; ++i) {
            if constexpr (Tuned)
                mpfr_sin_cos(s[i].backend().data(), c[i].backend().data(), x[i].backend().data(), MPFR_RNDN);
            else
                s[i] = sin(x[i]);
            force[i] = -b[i] * s[i];
            spin[i] = x[3 + i] * x[3 + i];
            m[i][i] = a[i][i];
            dx[i] = x[3 + i];
        }
        for (std::size_t i = 0; i < 3; ++i)
            for (std::size_t j = i + 1; j < 3; ++j) {
                m[i][j] = a[i][j] * (Tuned ? T(c[i] * c[j] + s[i] * s[j]) : T(cos(x[i] - x[j])));
                const T pull = a[i][j] * (Tuned ? T(s[i] * c[j] - c[i] * s[j]) : T(sin(x[i] - x[j])));
                force[i] -= pull * spin[j];
                force[j] += pull * spin[i];
            }
        for (std::size_t i = 0; i < 3; ++i)
            for (std::size_t j = i + 1; j < 3; ++j) {
                const T factor = m[i][j] / m[i][i];
                for (std::size_t k = j; k < 3; ++k) m[j][k] -= factor * m[i][k];
                force[j] -= factor * force[i];
            }
        for (std::size_t i = 3; i-- > 0;) {
            for (std::size_t j = i + 1; j < 3; ++j) force[i] -= m[i][j] * dx[3 + j];
            dx[3 + i] = force[i] / m[i][i];
        }
    }
};

/// Integrates the members one after the other.
template <class T, bool Tuned = false>
bench::reply run(const bench::request& asked) {
    std::vector<std::array<T, 6>> members;
    for (const std::string& start : bench::split(asked["starts"], ';')) {
        const std::vector<std::string> texts = bench::split(start, ',');
        auto& x = members.emplace_back();
        for (std::size_t i = 0; i < x.size(); ++i) x[i] = parse<T>(texts.at(i));
    }
    const T dt = parse<T>(asked["dt"]);
    const long steps = std::lround(std::stod(asked["until"]) / std::stod(asked["dt"]));
    boost::numeric::odeint::runge_kutta4<std::array<T, 6>, T> stepper;
    const pendulum<T, Tuned> model;

    const bench::stopwatch watch;
    for (auto& member : members) {
        auto x = member;
        for (long n = 0; n < steps; ++n) stepper.do_step(std::cref(model), x, T(0), dt);
        member = x;
    }
    bench::reply answer = watch.read();

    std::ostringstream state;
    state << std::setprecision(std::numeric_limits<T>::digits10);
    for (std::size_t i = 0; i < 6; ++i) state << (i == 0 ? "" : ",") << members[0][i];
    answer["state"] = state.str();
    return answer;
}

bench::reply answer(const bench::request& asked) {
    const std::string& job = asked["job"];
    if (job == "double") return run<double>(asked);
    if (job == "cpp_bin_float")
        return run<mp::number<mp::cpp_bin_float<512, mp::digit_base_2>, mp::et_off>>(asked);
    if (job == "gmp") return run<mp::number<mp::gmp_float<154>>>(asked);
    if (job == "mpfr") return run<stack_mpfr<153>>(asked);
    if (job == "mpfr_tuned") return run<stack_mpfr<153>, true>(asked);
    asked.refuse("job");
}

} // namespace

int main() { bench::serve(answer); }
