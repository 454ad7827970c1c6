#include "operations.hpp"

#include <flint/gr.h>
#include <flint/nfloat.h>
#include <stdexcept>

namespace {

void check(int status) {
    if (status != GR_SUCCESS) throw std::runtime_error("an operation of nfloat failed");
}

struct numbers {
    gr_ctx_t context;
    std::size_t stride;
    std::vector<ulong> x, y, out;

    explicit numbers(int bits) {
        check(nfloat_ctx_init(context, bits, 0));
        stride = static_cast<std::size_t>(NFLOAT_CTX_DATA_NLIMBS(context));
        x = out = filled(1);
        y = filled(2);
    }

    std::vector<ulong> filled(unsigned seed) {
        const std::vector<std::string> texts = bench::operands(seed);
        std::vector<ulong> all(bench::batch * stride);
        for (std::size_t i = 0; i < bench::batch; ++i)
            check(nfloat_set_str(&all[i * stride], texts[i].c_str(), context));
        return all;
    }
};

void add(const std::string& name, const auto& pass) {
    bench::add_operation(
        "nfloat/" + name, [](int bits) { return numbers(bits); }, pass);
}

/// FLINT has faster loops of its own for these.
void add_vector(const std::string& name, auto* operation) {
    add(name, [operation](numbers& n) {
        check(operation(n.out.data(), n.x.data(), n.y.data(), bench::batch, n.context));
    });
}

void add_single(const std::string& name, auto* operation) {
    add(name, [operation](numbers& n) {
        for (std::size_t i = 0; i < n.x.size(); i += n.stride) {
            if constexpr (requires { operation(&n.out[i], &n.x[i], n.context); })
                check(operation(&n.out[i], &n.x[i], n.context));
            else
                check(operation(&n.out[i], &n.x[i], &n.y[i], n.context));
        }
    });
}

const bool registered = [] {
    add_vector("add", _nfloat_vec_add);
    add_vector("multiply", _nfloat_vec_mul);
    add_single("divide", nfloat_div);
    add_single("sqrt", nfloat_sqrt);
    add_single("sin", nfloat_sin);
    return true;
}();

} // namespace
