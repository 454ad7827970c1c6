#include "operations.hpp"

#include <furiko/detail/limbs/arithmetic.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/limbs/instruction_sets.hpp>
#include <furiko/numbers/parse.hpp>

namespace {

using namespace furiko::detail::limbs;

struct registers {
    arithmetic math;
    aligned_doubles x, y, out, spare;

    registers(const kernel& chosen, int bits)
        : math(chosen, digits_for(bits)), x(filled(1)), y(filled(2)), out(x), spare(math.doubles()) {}

    aligned_doubles filled(unsigned seed) const {
        const furiko::precision_scope scope(math.bits());
        const std::vector<std::string> texts = bench::operands(seed);
        aligned_doubles all(bench::batch / math.width * math.doubles());
        for (std::size_t i = 0; i < texts.size(); ++i)
            math.store(&all[i / math.width * math.doubles()], i % math.width,
                       furiko::parse<furiko::any_bits>(texts[i]));
        return all;
    }

    /// Two for each exact product, and one for each of the n + 1 that are rounded.
    double fmas_in_product() const {
        const int n = math.digits;
        const int exact_products = n <= one_lane::largest_triangle ? n + n * n / 4 : n * (n + 1) / 2;
        return 2 * exact_products + n + 1;
    }
};

void add(const char* name, const auto& operation) {
    for (const kernel* each : available_kernels())
        bench::add_operation(
            std::string(each->name) + '/' + name, [each](int bits) { return registers(*each, bits); },
            [operation](registers& r) {
                for (std::size_t i = 0; i < r.x.size(); i += r.math.doubles())
                    operation(r.math, &r.out[i], &r.x[i], &r.y[i], r.spare.data());
            });
}

const bool registered = [] {
    add("add", [](arithmetic& math, double* out, const double* x, const double* y, double*) {
        math.sum(out, std::array{math.plus(x), math.plus(y)});
    });
    add("multiply", [](arithmetic& math, double* out, const double* x, const double* y, double*) {
        math.sum(out, std::array{term{x, y}});
    });
    add("divide", [](arithmetic& math, double* out, const double* x, const double* y, double* spare) {
        math.reciprocal(spare, y);
        math.sum(out, std::array{term{x, spare}});
    });
    add("sqrt",
        [](arithmetic& math, double* out, const double* x, const double*, double*) { math.sqrt(out, x); });
    add("sin", [](arithmetic& math, double* out, const double* x, const double*, double* spare) {
        math.sin_cos(out, spare, x);
    });
    return true;
}();

} // namespace
