#pragma once

#include <furiko/detail/io/markup.hpp>
#include <furiko/detail/io/vtk_frame.hpp>
#include <furiko/numbers/print.hpp>

namespace furiko::detail {

FURIKO_INLINE void vtk_frame::add(const geometry& shape, std::size_t member, double value) {
    const std::string member_text = std::to_string(member) + '\n';
    const std::string value_text = to_string(value) + '\n';
    const auto add_point = [&](const geometry::point& p, const char* part) {
        // ParaView's camera starts with y up, looking along -z. Turn the scene to face it.
        points_.append(to_string(p[0]) + ' ').append(to_string(p[2]) + ' ').append(to_string(-p[1]) + '\n');
        members_ += member_text;
        values_ += value_text;
        parts_ += part;
        ++point_count_;
    };
    for (const geometry::rod& rod : shape.rods) {
        rod_ends_ += counting(point_count_, 1, 2);
        add_point(rod.from, "0\n");
        add_point(rod.to, "0\n");
    }
    rod_count_ += shape.rods.size();
    for (const geometry::point& bob : shape.bobs) add_point(bob, "1\n");
    for (const geometry::point& cart : shape.carts) add_point(cart, "2\n");
}

FURIKO_INLINE std::string vtk_frame::text(double time, std::string_view value_name) const {
    const std::string points = std::to_string(point_count_);
    std::string xml = "<?xml version=\"1.0\"?>\n<VTKFile type=\"PolyData\" version=\"1.0\">\n<PolyData>\n";
    xml += element("FieldData", array("Float64", "TimeValue", to_string(time) + '\n', one_tuple));
    xml += "<Piece NumberOfPoints=\"" + points + "\" NumberOfVerts=\"" + points + "\" NumberOfLines=\"" +
           std::to_string(rod_count_) + "\">\n";
    xml += "<PointData Scalars=\"" + escape_markup(value_name.empty() ? "member" : value_name) + "\">\n";
    xml += array("Int32", "member", members_) + array("Int32", "part", parts_);
    if (!value_name.empty()) xml += array("Float64", value_name, values_);
    xml += "</PointData>\n";
    xml += element("Points", array("Float64", "position", points_, three_components));
    xml += element("Verts", cells(counting(0, 1, point_count_), counting(1, 1, point_count_)));
    xml += element("Lines", cells(rod_ends_, counting(2, 2, rod_count_)));
    return xml + "</Piece>\n</PolyData>\n</VTKFile>\n";
}

FURIKO_INLINE std::string vtk_frame::counting(std::size_t first, std::size_t step, std::size_t count) {
    std::string numbers;
    for (std::size_t i = 0; i < count; ++i) numbers += std::to_string(first + i * step) + '\n';
    return numbers;
}

FURIKO_INLINE std::string vtk_frame::element(const std::string& tag, const std::string& content) {
    return '<' + tag + ">\n" + content + "</" + tag + ">\n";
}

FURIKO_INLINE std::string vtk_frame::array(const std::string& type, std::string_view name,
                                           const std::string& numbers, const char* shape) {
    return "<DataArray type=\"" + type + "\" Name=\"" + escape_markup(name) + '"' + shape +
           " format=\"ascii\">\n" + numbers + "</DataArray>\n";
}

FURIKO_INLINE std::string vtk_frame::cells(const std::string& points, const std::string& ends) {
    return array("Int64", "connectivity", points) + array("Int64", "offsets", ends);
}

} // namespace furiko::detail
