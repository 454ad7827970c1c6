#pragma once

#include <functional>
#include <furiko/numbers/scalar.hpp>
#include <vector>

namespace furiko {

/// Further quantities that follow from the state and the time, such as the energy. A generic lambda will do.
using column_function =
    std::function<std::vector<expression>(const std::vector<expression>& state, const expression& t)>;

} // namespace furiko
