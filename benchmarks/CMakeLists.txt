# furiko is built as a user would build it, and the peers at their fastest. They are separate programs, so that
# the linker cannot hand one side the other's inline functions.
set(furiko_flags -O2)
set(peer_flags -O3 -march=native)

set(FURIKO_PEERS "" CACHE PATH "A prefix that holds FLINT 3.2 or later")
furiko_find_package(benchmark benchmark benchmark::benchmark_main)
furiko_check_available("the benchmarks" furiko_mpfr furiko_benchmark)
if(NOT available)
    return()
endif()

function(add_benchmark name)
    cmake_parse_arguments(PARSE_ARGV 1 the "" "" "SOURCES;FLAGS;LIBRARIES")
    add_executable(${name} ${the_SOURCES})
    target_include_directories(${name} PRIVATE . ../tests)
    target_compile_options(${name} PRIVATE ${the_FLAGS})
    target_link_libraries(${name} PRIVATE furiko_program ${the_LIBRARIES})
endfunction()

file(GLOB worker_sources CONFIGURE_DEPENDS worker/*.cpp)
add_benchmark(furiko_worker SOURCES ${worker_sources} FLAGS ${furiko_flags} LIBRARIES furiko::compiled furiko_mpfr)
add_benchmark(same_flags_worker SOURCES same_flags.cpp FLAGS ${peer_flags} LIBRARIES furiko::furiko)
add_benchmark(odeint_worker SOURCES peers/odeint_rk4.cpp FLAGS ${peer_flags} LIBRARIES furiko_mpfr)
# rosenbrock4 needs uBLAS, which in Boost 1.74 does not compile as C++20.
add_executable(odeint_adaptive_worker peers/odeint_adaptive.cpp)
set_target_properties(odeint_adaptive_worker PROPERTIES CXX_STANDARD 17)
target_include_directories(odeint_adaptive_worker PRIVATE .)
target_compile_options(odeint_adaptive_worker PRIVATE ${peer_flags} ${furiko_warnings} -DNDEBUG)
target_link_libraries(odeint_adaptive_worker PRIVATE furiko::boost furiko_mpfr)

find_library(cvode sundials_cvode)
if(cvode)
    add_benchmark(cvode_worker SOURCES peers/cvode_band.cpp FLAGS ${peer_flags} LIBRARIES ${cvode})
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_executable(residue_lorenz peers/residue_lorenz.cpp)
    target_compile_features(residue_lorenz PRIVATE cxx_std_20)
    target_compile_options(residue_lorenz PRIVATE -O2 -w -ffp-contract=off -mavx2 -mfma)
    target_link_libraries(residue_lorenz PRIVATE gmpxx gmp)
    set_target_properties(residue_lorenz PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

add_benchmark(engine_operations SOURCES operations/engine.cpp operations/fma_peak.cpp
              FLAGS ${furiko_flags} LIBRARIES furiko_benchmark)
set_source_files_properties(operations/fma_peak.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
add_benchmark(mpfr_operations SOURCES operations/mpfr.cpp
              FLAGS ${peer_flags} LIBRARIES furiko_benchmark furiko_mpfr)

if(FURIKO_PEERS AND EXISTS "${FURIKO_PEERS}/include/flint/nfloat.h")
    find_library(flint flint PATHS "${FURIKO_PEERS}/lib" NO_DEFAULT_PATH NO_CACHE REQUIRED)
    add_benchmark(nfloat_operations SOURCES operations/nfloat.cpp
                  FLAGS ${peer_flags} LIBRARIES furiko_benchmark ${flint})
    target_include_directories(nfloat_operations SYSTEM PRIVATE "${FURIKO_PEERS}/include")
endif()
