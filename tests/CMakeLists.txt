# Files are found by their folder, so a new test needs no change here.

option(FURIKO_UNIT_TESTS_ONLY "Leave out the tests that need other compilers, Python or the examples" OFF)

set(tests_dir ${CMAKE_CURRENT_SOURCE_DIR})

# Sanitizer run times older than the kernel crash at random unless addresses are laid out the plain way.
execute_process(COMMAND setarch -R true RESULT_VARIABLE setarch_failed OUTPUT_QUIET ERROR_QUIET)
if(setarch_failed EQUAL 0)
    set(plain_addresses setarch -R)
endif()

find_package(Catch2 QUIET)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
    add_library(furiko_catch2 INTERFACE)
    target_link_libraries(furiko_catch2 INTERFACE Catch2::Catch2WithMain)
elseif(Catch2_FOUND)
    add_library(furiko_catch2 STATIC support/main.cpp)
    target_link_libraries(furiko_catch2 PUBLIC Catch2::Catch2)
    set_target_properties(furiko_catch2 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

# One Catch2 program from some folders. As one unit it parses Boost and instantiates each template only once.
function(furiko_add_unit_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES;FLAGS")
    set(libraries furiko_catch2 furiko_mpfr ${arg_LIBRARIES})
    furiko_check_available("the tests of ${name}" ${libraries})
    if(NOT available)
        return()
    endif()
    list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
    file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
    # A run uses the engine only if that was included before it.
    furiko_write_unit(test_${name}.cpp furiko/run/ensemble.hpp ${sources})
    add_executable(test_${name} ${CMAKE_CURRENT_BINARY_DIR}/test_${name}.cpp)
    target_include_directories(test_${name} PRIVATE ${tests_dir})
    target_compile_options(test_${name} PRIVATE ${arg_FLAGS})
    target_link_options(test_${name} PRIVATE ${arg_FLAGS})
    target_link_libraries(test_${name} PRIVATE furiko_program ${libraries})
    if(furiko::compiled IN_LIST libraries)
        # The linker keeps the first copy of each inline function, and the library's is the optimised one.
        target_link_options(test_${name} PRIVATE $<TARGET_OBJECTS:furiko_compiled_core>)
    endif()
    add_test(NAME ${name} COMMAND ${plain_addresses} $<TARGET_FILE:test_${name}>)
endfunction()

# Only numerics spends long enough outside furiko::compiled to repay optimising. The tests of run/ are in
# running/, since `run` is the script.
furiko_add_unit_tests(core FOLDERS core LIBRARIES furiko_compiled_core)
furiko_add_unit_tests(numerics FOLDERS numbers models methods FLAGS -O1 LIBRARIES furiko::compiled)
furiko_add_unit_tests(runs FOLDERS detail/tape detail/engine methods/taylor running analysis analysis/digits
                      analysis/proofs analysis/solve
                      LIBRARIES furiko::compiled)
furiko_add_unit_tests(systems FOLDERS mechanics io interop LIBRARIES furiko::compiled furiko_eigen)

if(FURIKO_UNIT_TESTS_ONLY)
    return()
endif()

furiko_add_unit_tests(threads FOLDERS threads FLAGS -fsanitize=thread -g1)

# The system's Python, which sees the distribution's VTK and Selenium, comes before any other on the PATH.
find_program(FURIKO_PYTHON python3 HINTS /usr/bin)
find_program(FURIKO_CLANG clang++)

# For compilers that CMake does not drive. The link shows them Boost without the rest of the host's headers.
if(TARGET Boost::headers)
    get_target_property(boost_dirs Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
else()
    set(boost_dirs ${Boost_INCLUDE_DIR})
endif()
list(GET boost_dirs 0 boost_dir)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/boost_only)
file(CREATE_LINK ${boost_dir}/boost ${CMAKE_CURRENT_BINARY_DIR}/boost_only/boost SYMBOLIC)
set(library_flags -std=c++20 -I${PROJECT_SOURCE_DIR}/include -isystem${CMAKE_CURRENT_BINARY_DIR}/boost_only)

# Builds the program `name` in the current build folder with the given compiler and flags.
function(furiko_build_with name source compiler)
    set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_custom_command(OUTPUT ${program} DEPENDS ${source} DEPFILE ${program}.d COMMENT "Building ${name}" VERBATIM
                       COMMAND ${compiler} ${library_flags} -I${tests_dir} ${furiko_warnings} ${ARGN} -pthread
                               -MD -MF ${program}.d ${source} -o ${program})
    add_custom_target(build_${name} ALL DEPENDS ${program})
endfunction()

# Lists sources in compile_commands.json for clang-tidy and editors, without building them.
function(furiko_lint_only name)
    add_library(lint_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
    target_include_directories(lint_${name} PRIVATE ${tests_dir})
    target_link_libraries(lint_${name} PRIVATE furiko_program)
endfunction()

add_subdirectory(fuzz)
add_subdirectory(headers)
add_subdirectory(portability)
furiko_check_available("the tests that Python drives" FURIKO_PYTHON)
if(available)
    add_subdirectory(compile_errors)
    add_subdirectory(docs)
    add_subdirectory(kernels)
    add_subdirectory(layout)
    add_subdirectory(package)
    add_subdirectory(programs)
    add_subdirectory(python)
endif()

# The long ones start first, so that no core is idle at the end.
if(TEST runs)
    set_tests_properties(runs PROPERTIES COST 100)
endif()
