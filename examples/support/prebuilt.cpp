#define FURIKO_PREBUILT template
#include "prebuilt.hpp"
