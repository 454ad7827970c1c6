# Every C++ block of the README and the docs compiles. The README's first one is also run.
furiko_check_available("the test of the docs" furiko_mpfr furiko_eigen furiko_mpi)
if(NOT available)
    return()
endif()

set(dirs "$<TARGET_PROPERTY:test_headers,INCLUDE_DIRECTORIES>")
list(JOIN CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES "|" implicit)
string(REPLACE "+" "[+]" implicit "${implicit}")
set(system_flags "-isystem$<JOIN:$<FILTER:${dirs},EXCLUDE,^(${implicit})$>,;-isystem>")
set(check ${FURIKO_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_blocks.py)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    add_test(NAME docs/${name} COMMAND_EXPAND_LISTS
             COMMAND ${check} compile ${page} ${CMAKE_CXX_COMPILER} ${library_flags} "${system_flags}")
endforeach()
add_test(NAME docs/first_program
         COMMAND ${check} run-first ${PROJECT_SOURCE_DIR}/README.md ${CMAKE_CXX_COMPILER} ${library_flags})
