// Catch2 2's main(), compiled once for all tests. Version 3 brings its own.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
