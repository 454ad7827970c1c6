# Every NAME.cpp here is a program; NAME/*.cpp are further parts of it.
file(GLOB mains CONFIGURE_DEPENDS *.cpp)
foreach(main IN LISTS mains)
    cmake_path(GET main STEM name)
    file(GLOB parts CONFIGURE_DEPENDS ${name}/*.cpp)

    execute_process(COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/needs ${name}
                    OUTPUT_VARIABLE needs COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[a-z0-9]+" libraries "${needs}")
    list(REMOVE_ITEM libraries gnuplot)
    list(TRANSFORM libraries PREPEND furiko_)
    furiko_check_available("the example ${name}" ${libraries})
    if(NOT available)
        continue()
    endif()

    add_executable(${name} ${main} ${parts})
    target_include_directories(${name} PRIVATE .)
    target_compile_options(${name} PRIVATE -O2)
    target_link_libraries(${name} PRIVATE furiko_program ${libraries})
endforeach()
