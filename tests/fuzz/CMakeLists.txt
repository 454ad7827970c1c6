# Every NAME.cpp is a libFuzzer target, with its seeds in NAME/.
set(FURIKO_FUZZ_RUNS 10000 CACHE STRING "How many inputs each fuzz test tries")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
furiko_check_available("the fuzz tests" FURIKO_CLANG)
if(NOT sources OR NOT available)
    return()
endif()
furiko_lint_only(fuzz ${sources})

foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    furiko_build_with(fuzz_${name} ${source} ${FURIKO_CLANG} -O1 -gline-tables-only
                      -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    # libFuzzer writes to the first folder it is given. That one starts empty, so that runs repeat.
    set(corpus ${CMAKE_CURRENT_BINARY_DIR}/${name}_corpus)
    file(GLOB seeds CONFIGURE_DEPENDS LIST_DIRECTORIES true ${name})
    add_test(NAME fuzz/${name}
             COMMAND sh -c [[rm -rf "$0" && mkdir "$0" && exec "$@"]] ${corpus} ${plain_addresses}
                     ${CMAKE_CURRENT_BINARY_DIR}/fuzz_${name} -seed=1 -runs=${FURIKO_FUZZ_RUNS} -timeout=60
                     ${corpus} ${seeds})
endforeach()
