#pragma once

// Everything that needs only the standard library and Boost's headers.

#include <furiko/analysis/growth_rate.hpp>
#include <furiko/core/model.hpp>
#include <furiko/core/parse.hpp>
#include <furiko/core/print.hpp>
#include <furiko/core/sin_cos.hpp>
#include <furiko/core/spread.hpp>
#include <furiko/io/checkpoint.hpp>
#include <furiko/io/csv.hpp>
#include <furiko/io/html_player.hpp>
#include <furiko/io/stop_signals.hpp>
#include <furiko/io/vtk.hpp>
#include <furiko/methods/euler.hpp>
#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/heun.hpp>
#include <furiko/methods/newmark.hpp>
#include <furiko/methods/projected.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/arenstorf.hpp>
#include <furiko/models/cart_pendulum.hpp>
#include <furiko/models/free_pendulum.hpp>
#include <furiko/models/henon_heiles.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/models/rossler.hpp>
#include <furiko/models/spring_chain.hpp>
#include <furiko/run/ensemble.hpp>
#include <furiko/run/integrate.hpp>
#include <furiko/run/simulation.hpp>
