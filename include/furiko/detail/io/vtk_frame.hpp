#pragma once

#include <furiko/basics/geometry.hpp>
#include <furiko/detail/numbers/linkage.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace furiko::detail {

/// The text of one .vtp file: a line for each rod, and a vertex for each end of a rod, bob and cart.
class vtk_frame {
public:
    void add(const geometry& shape, std::size_t member, double value);

    /// The values are left out if they have no name.
    std::string text(double time, std::string_view value_name) const;

private:
    static constexpr const char* one_tuple = R"( NumberOfTuples="1")";
    static constexpr const char* three_components = R"( NumberOfComponents="3")";

    static std::string counting(std::size_t first, std::size_t step, std::size_t count);
    static std::string element(const std::string& tag, const std::string& content);
    static std::string array(const std::string& type, std::string_view name, const std::string& numbers,
                             const char* shape = "");
    static std::string cells(const std::string& points, const std::string& ends);

    std::string points_, members_, parts_, values_, rod_ends_;
    std::size_t point_count_ = 0, rod_count_ = 0;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/vtk_frame.ipp>
#endif
