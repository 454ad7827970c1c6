// A checkpoint is either refused with std::runtime_error, or a run goes on from it. The input is tried as a
// whole file, as a snapshot, and as the progress of a run, since chance would get past neither the checksum
// nor the settings.
#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/io/checkpoint_format.hpp>
#include <furiko/io/checkpoint.hpp>
#include <furiko/methods/euler.hpp>
#include <furiko/run/integrate.hpp>

#include <cstdlib>
#include <sstream>

namespace {

using namespace furiko::detail;
using pair = std::array<double, 2>;

/// Returns the last snapshot that the run saved.
std::string run_from(const std::optional<std::string>& saved) {
    std::string last;
    const furiko::checkpoint store{.load = [&] { return saved; },
                                   .save = [&](std::string_view bytes) { last = bytes; }};
    const auto spring = [](const pair& x, double /*t*/) { return pair{x[1], -x[0]}; };
    (void)integrate(spring, furiko::euler{0.25}, pair{1, 0}, {.until = 4, .every = 1, .checkpoint = store},
                    [](const pair& /*x*/, double /*t*/) {});
    return last;
}

std::vector<std::string> own_settings() {
    std::vector<std::string> settings;
    std::string progress;
    decode(run_from({}), settings, progress);
    return settings;
}

void refuses_or_does(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::runtime_error& error) {
        if (*error.what() == '\0') std::abort();
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const std::vector<std::string> settings = own_settings();
    const std::string input(data, size);
    refuses_or_does([&] {
        std::istringstream file(input);
        const std::string body = checkpoint_body(file, size);
        if (checkpoint_header(body) + body != input && checkpoint_header(body, 1) + body != input)
            std::abort();
    });
    refuses_or_does([&] { run_from(input); });
    refuses_or_does([&] { run_from(encode(settings, input)); });
    return 0;
}
