# The C++ blocks of the README and the docs become one program. The test runs each of them, and the commands.
furiko_check_available("the test of the manual" furiko_mpfr furiko_eigen furiko_mpi FURIKO_BUILD_EXAMPLES furiko_cli11)
if(NOT available)
    return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
set(unit ${CMAKE_CURRENT_BINARY_DIR}/manual_programs.cpp)
add_custom_command(OUTPUT ${unit} DEPENDS manual.py ${PROJECT_SOURCE_DIR}/README.md ${pages} VERBATIM
                   COMMAND ${FURIKO_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/manual.py ${unit})
add_executable(manual_programs ${unit})
target_compile_options(manual_programs PRIVATE -Wall -Wextra -Werror)
# The linker keeps the first copy of each inline function, and the library's is the optimised one.
target_link_options(manual_programs PRIVATE $<TARGET_OBJECTS:furiko_compiled_core>)
target_link_libraries(manual_programs PRIVATE furiko::compiled furiko_mpfr furiko_eigen)
set_target_properties(manual_programs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME docs/manual COMMAND ${FURIKO_PYTHON} -B -m unittest -v test_manual)
set(environment FURIKO_EXAMPLES=${PROJECT_BINARY_DIR}/examples FURIKO_MANUAL=$<TARGET_FILE:manual_programs>
                PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${tests_dir}/programs)
set_tests_properties(docs/manual PROPERTIES COST 200 ENVIRONMENT "${environment}")
