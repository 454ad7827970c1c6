# What furiko's own programs share: examples, tests and benchmarks. None of it reaches a consumer.

option(FURIKO_STRICT "Treat warnings as errors, and a missing dependency too instead of skipping its users" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(furiko_warnings -Wall -Wextra -Wconversion)
if(FURIKO_STRICT)
    list(APPEND furiko_warnings -Werror)
endif()

# Link furiko_program to get the library and the warnings.
add_library(furiko_program INTERFACE)
target_link_libraries(furiko_program INTERFACE furiko::furiko)
target_compile_options(furiko_program INTERFACE ${furiko_warnings})

# A program that also links furiko::compiled shares one build of the library's code.
foreach(part furiko_compiled_core furiko_compiled)
    target_compile_options(${part} PRIVATE ${furiko_warnings})
    set_target_properties(${part} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
                                             EXPORT_COMPILE_COMMANDS ON)
endforeach()

# Each optional dependency that is found becomes a target furiko_NAME.
function(furiko_find_c_library name)
    find_path(FURIKO_${name}_INCLUDE_DIR ${name}.h)
    find_library(FURIKO_${name}_LIBRARY ${name})
    if(FURIKO_${name}_INCLUDE_DIR AND FURIKO_${name}_LIBRARY)
        add_library(furiko_${name} INTERFACE IMPORTED)
        target_include_directories(furiko_${name} INTERFACE ${FURIKO_${name}_INCLUDE_DIR})
        target_link_libraries(furiko_${name} INTERFACE ${FURIKO_${name}_LIBRARY} ${ARGN})
    endif()
endfunction()

function(furiko_find_package name package target)
    find_package(${package} QUIET ${ARGN})
    if(TARGET ${target})
        add_library(furiko_${name} INTERFACE IMPORTED)
        target_link_libraries(furiko_${name} INTERFACE ${target})
    endif()
endfunction()

furiko_find_c_library(gmp)
if(TARGET furiko_gmp)
    furiko_find_c_library(mpfr furiko_gmp)
endif()
furiko_find_package(cli11 CLI11 CLI11::CLI11)
furiko_find_package(eigen Eigen3 Eigen3::Eigen NO_MODULE)
set(MPI_CXX_SKIP_MPICXX ON)
furiko_find_package(mpi MPI MPI::MPI_CXX COMPONENTS CXX)

if(TARGET furiko_cli11)
    add_library(furiko_example_support STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/program.cpp)
    target_link_libraries(furiko_example_support PUBLIC furiko_program furiko_compiled_core PRIVATE furiko_cli11)
endif()

# Sets `available` if each further argument names a target or a true variable; otherwise says why `job` is left out.
function(furiko_check_available job)
    set(available TRUE PARENT_SCOPE)
    foreach(need IN LISTS ARGN)
        if(NOT TARGET ${need} AND NOT ${need})
            string(REGEX REPLACE "^(furiko|FURIKO)_" "" need ${need})
            if(FURIKO_STRICT)
                message(FATAL_ERROR "Not found: ${need}, which is needed for ${job}")
            endif()
            message(STATUS "Leaving out ${job}: ${need} was not found")
            set(available FALSE PARENT_SCOPE)
        endif()
    endforeach()
endfunction()

# Writes a source file that includes the given files.
function(furiko_write_unit path)
    list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n")
    string(JOIN "" text ${ARGN})
    file(CONFIGURE OUTPUT ${path} CONTENT "@text@" @ONLY)
endfunction()
