# Each header is compiled alone, and all those units are linked with one more that includes every header,
# which finds a definition that lacks `inline`.
furiko_check_available("the test of the headers" furiko_mpfr furiko_eigen furiko_mpi)
if(NOT available)
    return()
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/*.hpp)
# A header that another includes before any other of ours is compiled alone as part of that one.
set(leading ${headers})
foreach(header IN LISTS headers)
    file(STRINGS ${PROJECT_SOURCE_DIR}/include/${header} first REGEX "^#include <furiko/" LIMIT_COUNT 1)
    string(REGEX REPLACE ".*<(.*)>.*" "\\1" first "${first}")
    list(REMOVE_ITEM leading "${first}")
endforeach()
foreach(header IN LISTS leading)
    string(MAKE_C_IDENTIFIER ${header} unit)
    furiko_write_unit(${unit}.cpp ${header})
    list(APPEND units ${CMAKE_CURRENT_BINARY_DIR}/${unit}.cpp)
endforeach()

add_library(each_header OBJECT ${units})
target_link_libraries(each_header PUBLIC furiko_program furiko_mpfr furiko_eigen furiko_mpi)
# Parsing Boost anew would cost two seconds a header.
target_precompile_headers(each_header PRIVATE <boost/multiprecision/cpp_bin_float.hpp>)
set_target_properties(each_header PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

furiko_write_unit(all_headers.hpp ${headers})
add_executable(test_headers main.cpp)
target_include_directories(test_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_headers PRIVATE each_header)
add_test(NAME headers COMMAND test_headers)
