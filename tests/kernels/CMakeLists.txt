# The engine must give the same bits with every kernel, compiler and way of fusing a * b + c.
set(source ${CMAKE_CURRENT_SOURCE_DIR}/fingerprint.cpp)
furiko_lint_only(fingerprint ${source})

set(here ${CMAKE_CURRENT_BINARY_DIR})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(fma -mfma)
endif()
# GCC fuses from -O2 on.
furiko_build_with(fingerprint_fused ${source} ${CMAKE_CXX_COMPILER} -O2 -ffp-contract=fast ${fma})
set(builds --fused ${here}/fingerprint_fused)

furiko_check_available("the kernels built by clang++" FURIKO_CLANG)
if(available)
    furiko_build_with(fingerprint_clang ${source} ${FURIKO_CLANG} -O1 -ffp-contract=off)
    list(APPEND builds --native ${here}/fingerprint_clang)
endif()

find_program(FURIKO_AARCH64_CXX aarch64-linux-gnu-g++)
find_program(FURIKO_QEMU qemu-aarch64)
furiko_check_available("the NEON kernel under emulation" FURIKO_AARCH64_CXX FURIKO_QEMU)
if(available)
    furiko_build_with(fingerprint_aarch64 ${source} ${FURIKO_AARCH64_CXX} -O2 -static -Wno-psabi)
    list(APPEND builds --aarch64 ${FURIKO_QEMU} ${here}/fingerprint_aarch64)
endif()

add_test(NAME kernels COMMAND ${FURIKO_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/same_bits.py ${builds})
