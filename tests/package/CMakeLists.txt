add_test(NAME package COMMAND ${FURIKO_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py -v)
set(environment CXX=${CMAKE_CXX_COMPILER} CMAKE_GENERATOR=${CMAKE_GENERATOR} BOOST_INCLUDEDIR=${boost_dir}
                FURIKO_BUILD=${PROJECT_BINARY_DIR})
set_tests_properties(package PROPERTIES COST 200 ENVIRONMENT "${environment}")
furiko_lint_only(consumer consumer/main.cpp)
