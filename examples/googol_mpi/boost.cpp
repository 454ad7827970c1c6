#include "googol/boost.cpp"
