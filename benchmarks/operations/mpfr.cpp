#include "operations.hpp"

#include <mpfr.h>

namespace {

struct numbers {
    mpfr_t x[bench::batch], y[bench::batch], out[bench::batch];

    explicit numbers(int bits) {
        const std::vector<std::string> xs = bench::operands(1), ys = bench::operands(2);
        for (std::size_t i = 0; i < bench::batch; ++i) {
            mpfr_inits2(bits, x[i], y[i], out[i], nullptr);
            mpfr_set_str(x[i], xs[i].c_str(), 10, MPFR_RNDN);
            mpfr_set_str(y[i], ys[i].c_str(), 10, MPFR_RNDN);
        }
    }
    numbers(const numbers&) = delete;
    numbers& operator=(const numbers&) = delete;
    ~numbers() {
        for (std::size_t i = 0; i < bench::batch; ++i) mpfr_clears(x[i], y[i], out[i], nullptr);
    }
};

void add(const std::string& name, auto* operation) {
    bench::add_operation(
        "mpfr/" + name, [](int bits) { return numbers(bits); },
        [operation](numbers& n) {
            for (std::size_t i = 0; i < bench::batch; ++i) {
                if constexpr (requires { operation(n.out[i], n.x[i], MPFR_RNDN); })
                    operation(n.out[i], n.x[i], MPFR_RNDN);
                else
                    operation(n.out[i], n.x[i], n.y[i], MPFR_RNDN);
            }
        });
}

const bool registered = [] {
    add("add", mpfr_add);
    add("multiply", mpfr_mul);
    add("divide", mpfr_div);
    add("sqrt", mpfr_sqrt);
    add("sin", mpfr_sin);
    return true;
}();

} // namespace
