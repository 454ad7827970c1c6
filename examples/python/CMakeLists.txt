# The compiled part of the Python package. pip builds it, by way of pyproject.toml.

find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
    message(FATAL_ERROR "furiko's package needs the headers of Python 3.11 or later: on Debian, install python3-dev")
endif()
if(NOT TARGET furiko_cli11)
    message(FATAL_ERROR "furiko's package needs CLI11: install libcli11-dev on Debian, or cli11 from conda-forge")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF) # nanobind's own sources are not ours to lint
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(furiko_python NB_SUPPRESS_WARNINGS binding/module.cpp)
set_target_properties(furiko_python PROPERTIES OUTPUT_NAME _core EXPORT_COMPILE_COMMANDS ON)
target_compile_definitions(furiko_python PRIVATE FURIKO_VERSION="${PROJECT_VERSION}")
target_compile_options(furiko_python PRIVATE -O1)
target_compile_options(nanobind-static PRIVATE -O2)
target_link_libraries(furiko_python PRIVATE furiko_program furiko::compiled)
# The linker keeps the first copy of each inline function, and the library's is the optimised one.
target_link_options(furiko_python PRIVATE $<TARGET_OBJECTS:furiko_compiled_core>)

if(SKBUILD)
    install(TARGETS furiko_python LIBRARY DESTINATION furiko COMPONENT python)
    install(TARGETS furiko_command RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
