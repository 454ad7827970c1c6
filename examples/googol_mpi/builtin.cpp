#include "googol/builtin.cpp"
