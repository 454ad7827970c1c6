// The HTML player's part of a checkpoint is either refused, or a film that can go on.
#include <furiko/detail/io/player/film.hpp>
#include <stdexcept>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using furiko::detail::film;
    film restored;
    try {
        restored = film::restored({data, size});
        if (restored.has_shapes())
            restored.add(1, 0, 1, [](std::size_t) { return furiko::geometry{.bobs = {{1, 2, 3}}}; });
        else
            restored.add_components(1, 0, 1, [](std::size_t) { return std::vector<double>{1}; }, {2});
    } catch (const std::runtime_error&) {
        return 0;
    } catch (const std::invalid_argument&) {
        // The film was of another scene.
    }
    if (film::restored(restored.save()).json() != restored.json()) std::abort();
    return 0;
}
