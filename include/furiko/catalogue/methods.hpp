#pragma once

#include <furiko/detail/catalogue/any_method.hpp>

namespace furiko::core {

/// What a method may be given beside its name. Each takes those that `built_in_methods` lists for it.
struct method_settings {
    std::optional<exact> dt{};
    std::optional<int> order{}, stages{};
    std::optional<exact> beta{}, gamma{};
    /// Follows each step by the model's projection.
    bool project = false;
    std::optional<exact> tolerance{}, absolute{}, max_step{};
};

struct catalogue_method {
    std::string name, title;
    std::vector<std::string> settings;
};

std::vector<catalogue_method> built_in_methods();

/// Refuses a setting that the method would ignore.
method built_in_method(std::string_view name, const method_settings& given = {});

} // namespace furiko::core

#ifndef FURIKO_COMPILED
#include <furiko/detail/catalogue/methods.ipp>
#endif
