#pragma once

#include <furiko/run/model.hpp>
#include <string_view>

namespace furiko::core {

/// One of the library's models. All but the name is for people to read.
struct catalogue_model {
    std::string_view name, title, settings, state;
};

std::vector<catalogue_model> built_in_models();

/// The model of that name, with settings such as "l=1,1,0.5, g=pi^2". They are evaluated to this many bits.
model built_in(std::string_view name, std::string_view settings = "", int bits = 1024);

} // namespace furiko::core

#ifndef FURIKO_COMPILED
#include <furiko/detail/catalogue/model.ipp>
#include <furiko/detail/catalogue/models.ipp>
#endif
