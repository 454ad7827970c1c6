// Linking this with each header's own unit is the test. Running it shows that start-up code is sound.
#include "all_headers.hpp"

int main() {}
