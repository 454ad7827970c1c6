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

add_test(NAME docs/blocks COMMAND_EXPAND_LISTS
         COMMAND ${check} compile ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER} ${library_flags} "${system_flags}")
add_test(NAME docs/first_program
         COMMAND ${check} run-first ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER} ${library_flags})
