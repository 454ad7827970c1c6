// The most fused multiply-adds that a core does in a second, in each of the engine's vector widths.
#include <benchmark/benchmark.h>
#include <cstdint>

namespace {

/// Twelve independent chains hide the latency, and still fit in sixteen registers.
template <class Vector>
[[gnu::always_inline]] inline void run_chains(benchmark::State& state) {
    constexpr int chains = 12;
    constexpr int length = 4096;
    const volatile double unknown = 0.5;
    for ([[maybe_unused]] const auto turn : state) {
        const Vector half = Vector{} + unknown;
        Vector x[chains];
#pragma GCC unroll 12
        for (Vector& each : x) each = Vector{} + unknown;
        for (int n = 0; n < length; ++n) {
#pragma GCC unroll 12
            for (Vector& each : x) each = each * half + half;
        }
        Vector total{};
#pragma GCC unroll 12
        for (const Vector& each : x) total += each;
        benchmark::DoNotOptimize(total);
    }
    constexpr std::int64_t lanes = sizeof(Vector) / sizeof(double);
    state.SetItemsProcessed(state.iterations() * chains * length * lanes);
}

#if defined(__x86_64__)
using four [[gnu::vector_size(32)]] = double;
using eight [[gnu::vector_size(64)]] = double;
[[gnu::target("avx2,fma")]] void avx2(benchmark::State& state) { run_chains<four>(state); }
[[gnu::target("avx2,fma,avx512f")]] void avx512(benchmark::State& state) { run_chains<eight>(state); }

const bool registered = [] {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        benchmark::RegisterBenchmark("avx2/fma/53", avx2);
    if (__builtin_cpu_supports("avx512f")) benchmark::RegisterBenchmark("avx512/fma/53", avx512);
    return true;
}();
#elif defined(__aarch64__)
using two [[gnu::vector_size(16)]] = double;
void neon(benchmark::State& state) { run_chains<two>(state); }
BENCHMARK(neon)->Name("neon/fma/53");
#endif

} // namespace
