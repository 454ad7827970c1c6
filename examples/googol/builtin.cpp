#include "run.hpp"

googol::findings googol::in_double(const job& asked) { return run<double>(asked, furiko::path::automatic); }

googol::findings googol::on_lanes(const job& asked) {
    const furiko::precision_scope precision(asked.bits);
    return run<furiko::any_bits>(asked, furiko::path::automatic);
}
