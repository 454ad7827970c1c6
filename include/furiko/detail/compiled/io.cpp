// Files, and the equations of mechanics. They share a unit because each unit has to parse Boost.
#include <furiko/detail/io/atomic_file.ipp>
#include <furiko/detail/io/checkpoint.ipp>
#include <furiko/detail/io/csv_table.ipp>
#include <furiko/detail/io/locked_file.ipp>
#include <furiko/detail/io/player/film.ipp>
#include <furiko/detail/io/player/page.ipp>
#include <furiko/detail/io/vtk_frame.ipp>
#include <furiko/detail/io/vtk_series.ipp>
#include <furiko/detail/mechanics/continuity.ipp>
#include <furiko/detail/mechanics/euler_lagrange.ipp>
#include <furiko/detail/mechanics/hamilton.ipp>
