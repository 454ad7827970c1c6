#pragma once

#include <cstdlib>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/limbs/instruction_sets.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/numbers/text.hpp>
#include <furiko/numbers/parse.hpp>
#include <string>
#include <vector>

namespace furiko::detail::limbs {

FURIKO_INLINE std::vector<const kernel*> available_kernels() {
    std::vector<const kernel*> kernels{&one_lane::functions};
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return kernels;
    kernels.push_back(&avx2::functions);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        kernels.push_back(&avx512::functions);
#elif defined(__aarch64__)
    kernels.push_back(&neon::functions);
#endif
    return kernels;
}

FURIKO_INLINE const kernel& chosen_kernel() {
    const std::vector<const kernel*> kernels = available_kernels();
    const char* setting = std::getenv("FURIKO_ISA");
    std::string wanted;
    for (const char letter : trimmed(setting == nullptr ? "" : setting))
        if (letter != '-')
            wanted += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    if (wanted.empty()) return *kernels.back();
    std::string names;
    for (const kernel* each : kernels) {
        if (wanted == each->name) return *each;
        names += std::string(names.empty() ? "" : ", ") + each->name;
    }
    throw std::invalid_argument("FURIKO_ISA is " + in_quotes(setting) + ", but this processor runs only " +
                                names);
}

} // namespace furiko::detail::limbs
