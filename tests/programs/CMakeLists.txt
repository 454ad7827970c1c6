# Every test_*.py is a test. It finds the examples in $FURIKO_EXAMPLES, and the programs built from
# this folder's *.cpp in $FURIKO_TEST_PROGRAMS.
furiko_check_available("the tests of the programs" FURIKO_BUILD_EXAMPLES furiko_cli11)
if(NOT available)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE ${tests_dir})
    furiko_set_up_example(${name} furiko::compiled)
endforeach()

set(environment FURIKO_EXAMPLES=${PROJECT_BINARY_DIR}/examples FURIKO_TEST_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}
                PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM module)
    string(REGEX REPLACE "^test_" programs/ name ${module})
    add_test(NAME ${name} COMMAND ${FURIKO_PYTHON} -B -m unittest -v ${module})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
