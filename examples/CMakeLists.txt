furiko_check_available("the examples" furiko_cli11)
if(NOT available)
    return()
endif()

function(furiko_set_up_example target)
    target_compile_options(${target} PRIVATE -O1) # the library's hot code is in furiko::compiled, at -O2
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
    target_link_libraries(${target} PRIVATE furiko_example_support ${ARGN})
endfunction()

# The command. As one unit it parses the library's headers only once.
file(GLOB parts CONFIGURE_DEPENDS command/*.cpp)
furiko_write_unit(furiko.cpp ${parts})
add_executable(furiko_command ${CMAKE_CURRENT_BINARY_DIR}/furiko.cpp)
furiko_set_up_example(furiko_command)
set_target_properties(furiko_command PROPERTIES OUTPUT_NAME furiko)
target_compile_definitions(furiko_command PRIVATE FURIKO_VERSION="${PROJECT_VERSION}")
if(FURIKO_INSTALL)
    install(TARGETS furiko_command OPTIONAL) # the headers can be installed without building anything
endif()

if(NOT FURIKO_BUILD_EXAMPLES)
    return()
endif()

# Every NAME.cpp here is a program. NAME/*.cpp are further parts of it, and of NAME_mpi.
file(GLOB mains CONFIGURE_DEPENDS *.cpp)
foreach(main IN LISTS mains)
    cmake_path(GET main STEM name)
    execute_process(COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/needs ${name}
                    OUTPUT_VARIABLE needs COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[a-z0-9]+" libraries "${needs}")
    list(REMOVE_ITEM libraries gnuplot)
    list(TRANSFORM libraries PREPEND furiko_)
    furiko_check_available("the example ${name}" ${libraries})
    if(NOT available)
        continue()
    endif()

    add_executable(${name} ${main})
    furiko_set_up_example(${name} furiko::compiled ${libraries})
    string(REGEX REPLACE "_mpi$" "" family ${name})
    file(GLOB parts CONFIGURE_DEPENDS ${family}/*.cpp)
    if(parts AND NOT TARGET ${family}_parts)
        add_library(${family}_parts OBJECT ${parts})
        furiko_set_up_example(${family}_parts furiko::compiled ${libraries})
    endif()
    if(parts)
        target_link_libraries(${name} PRIVATE ${family}_parts)
    endif()
endforeach()
