# Defines furiko::compiled from the sources in this folder, in a checkout and in an installation alike.
# It is built only for a program that links it. The command needs only the part furiko_compiled_core.

if(TARGET furiko::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
endif()

set(FURIKO_COMPILED_FLAGS -O2 CACHE STRING "The flags with which GCC and Clang optimise furiko::compiled")

function(furiko_add_compiled_part name base)
    list(TRANSFORM ARGN REPLACE "(.+)" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/\\1.cpp")
    add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
    target_link_libraries(${name} PUBLIC ${base})
    target_compile_definitions(${name} PUBLIC FURIKO_COMPILED)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)
    if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
        separate_arguments(flags UNIX_COMMAND "${FURIKO_COMPILED_FLAGS}")
        target_compile_options(${name} PRIVATE ${flags})
    endif()
    # In position-independent code, GCC would otherwise inline none of the library's functions into another.
    target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
endfunction()

# Each further unit would compile again the inline functions that it shares with these two.
furiko_add_compiled_part(furiko_compiled_core furiko::furiko engine tools)
furiko_add_compiled_part(furiko_compiled furiko_compiled_core typed)
# GCC inlines the hot calls first. Most others of this unit run once, and would take a sixth of its time.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/tools.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=10>)
add_library(furiko::compiled ALIAS furiko_compiled)
