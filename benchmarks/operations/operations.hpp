#pragma once

#include <array>
#include <benchmark/benchmark.h>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

// What the timings of single operations share. Each is named LIBRARY/OPERATION/BITS, and reports results a
// second.
namespace bench {

inline constexpr std::array precisions{64, 128, 256, 512, 1024, 2048, 4096};

/// Each pass works through this many pairs of operands, few enough to stay in the cache.
inline constexpr std::size_t batch = 32;

/// The same decimals from 1 to 4 for every library, with more digits than any precision holds.
inline std::vector<std::string> operands(unsigned seed) {
    std::mt19937 random(seed);
    std::vector<std::string> texts(batch);
    for (std::string& text : texts) {
        text = std::to_string(1 + random() % 3) + '.';
        while (text.size() < 1300) text += static_cast<char>('0' + random() % 10);
    }
    return texts;
}

/// Registers the timing of pass(numbers), where make(bits) gives the numbers.
void add_operation(const std::string& name, const auto& make, const auto& pass) {
    for (const int bits : precisions)
        benchmark::RegisterBenchmark(
            (name + '/' + std::to_string(bits)).c_str(), [=](benchmark::State& state) {
                auto numbers = make(bits);
                pass(numbers); // builds tables and caches
                for ([[maybe_unused]] const auto turn : state) {
                    pass(numbers);
                    benchmark::ClobberMemory();
                }
                state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(batch));
                if constexpr (requires { numbers.fmas_in_product(); })
                    state.counters["fmas_in_product"] = numbers.fmas_in_product();
            });
}

} // namespace bench
