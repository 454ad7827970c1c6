# The header-only form. Each public header must compile alone, and two units that include every header must
# link, which finds a definition that lacks `inline` or FURIKO_INLINE.
furiko_check_available("the test of the headers" furiko_mpfr furiko_eigen furiko_mpi)
if(NOT available)
    return()
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/*.hpp)
set(public_headers ${headers})
list(FILTER public_headers EXCLUDE REGEX "^furiko/detail/")

# A header that another includes before any other of ours is compiled alone as part of that one.
set(leading ${public_headers})
set(reached ${public_headers})
while(reached)
    list(POP_FRONT reached header)
    file(STRINGS ${PROJECT_SOURCE_DIR}/include/${header} first REGEX "^#include <furiko/.*hpp>" LIMIT_COUNT 1)
    if(first MATCHES "<(.*)>")
        list(REMOVE_ITEM leading ${CMAKE_MATCH_1})
        list(APPEND reached ${CMAKE_MATCH_1})
    endif()
endwhile()
list(REMOVE_ITEM leading furiko/furiko.hpp) # it only lists others
foreach(header IN LISTS leading)
    string(MAKE_C_IDENTIFIER ${header} unit)
    furiko_write_unit(${unit}.cpp ${header})
    list(APPEND units ${CMAKE_CURRENT_BINARY_DIR}/${unit}.cpp)
endforeach()

set(libraries furiko_program furiko_mpfr furiko_eigen furiko_mpi)
add_library(each_header OBJECT ${units})
target_link_libraries(each_header PRIVATE ${libraries})
# Without the .ipp files a header is quicker to parse, and cannot lean on what they include.
target_compile_definitions(each_header PRIVATE FURIKO_COMPILED)
# The standard library would take most of the time of each.
target_precompile_headers(each_header PRIVATE <cmath> <functional> <memory> <optional> <ostream>)
set_target_properties(each_header PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# One object, linked twice, serves as both units.
furiko_write_unit(all_headers.cpp ${headers})
add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(all_headers PUBLIC ${libraries})
add_executable(test_headers main.cpp)
target_link_libraries(test_headers PRIVATE all_headers)
target_link_options(test_headers PRIVATE $<TARGET_OBJECTS:all_headers>)
add_test(NAME headers COMMAND test_headers)

add_executable(test_narrow narrow.cpp)
target_link_libraries(test_narrow PRIVATE furiko_program)
add_test(NAME headers/narrow COMMAND test_narrow)
