// A program that names only a fixed step gets neither Boost's numbers, nor the tape, nor the engine.

#include <furiko/methods/rk4.hpp>
#include <furiko/run/integrate.hpp>

#ifdef BOOST_VERSION
#error "a narrow header includes Boost"
#endif

template <class T>
concept is_defined = requires {
    sizeof(T);
};
static_assert(!is_defined<furiko::expression>);

int main() {
    using namespace furiko::literals;
    const auto growth = [](const auto& x, const auto& /*t*/) { return x; };
    const furiko::rk4 method{1_exact};
    const std::array<furiko::any_bits, 1> start{24};

    // One step multiplies by 1 + 1 + 1/2 + 1/6 + 1/24.
    if (abs(integrate(growth, method, start, {.until = 1}).value()[0] - 65) > 1e-150) return 1;
    try {
        static_cast<void>(integrate(growth, method, start, {.until = 1, .path = furiko::path::engine}));
    } catch (const std::invalid_argument& error) {
        return std::string_view(error.what()).ends_with("include furiko/furiko.hpp") ? 0 : 2;
    }
    return 3;
}
