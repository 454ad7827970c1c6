// Times furiko on request; see protocol.hpp.
#include "jobs.hpp"

namespace {

bench::reply answer(const bench::request& asked) {
    using namespace bench;
    static const std::map<std::string, reply (*)(const request&)> jobs{{"float", in_hardware},
                                                                       {"double", in_hardware},
                                                                       {"long double", in_hardware},
                                                                       {"any_bits", in_any_bits},
                                                                       {"engine", in_any_bits},
                                                                       {"cpp_bin_float", in_boost},
                                                                       {"gmp", in_boost},
                                                                       {"mpfr", in_boost},
                                                                       {"enclose", enclosure},
                                                                       {"digits", to_digits},
                                                                       {"method", with_any_method},
                                                                       {"controlled", with_step_control},
                                                                       {"bruss", large_stiff_system},
                                                                       {"text", from_text},
                                                                       {"solve", default_run},
                                                                       {"events", with_events},
                                                                       {"orbits", lorenz_orbits},
                                                                       {"neuron", neuron_study},
                                                                       {"gyre", gyre_survey},
                                                                       {"springs", verlet_on_springs},
                                                                       {"spectrum", lorenz_spectrum},
                                                                       {"derive", derive_chain},
                                                                       {"about", about}};
    if (!jobs.contains(asked["job"])) asked.refuse("job");
    return jobs.at(asked["job"])(asked);
}

} // namespace

int main() { bench::serve(answer); }
