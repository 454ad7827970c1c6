# The package is tested as people get it: pip builds a wheel, which goes into a fresh environment elsewhere.
furiko_check_available("the tests of the Python package" FURIKO_BUILD_EXAMPLES furiko_cli11)
if(NOT available)
    return()
endif()

add_test(NAME python COMMAND ${FURIKO_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/in_fresh_environment.py
                             ${CMAKE_CURRENT_BINARY_DIR}/wheel)
set_tests_properties(python PROPERTIES COST 300 TIMEOUT 1800
                     ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};FURIKO_EXAMPLES=${PROJECT_BINARY_DIR}/examples")
