#pragma once

#include "program.hpp"
#include <furiko/io/checkpoint.hpp>

namespace examples {

/// The flags of a program whose runs can be resumed.
struct saving {
    std::string file;
    furiko::exact every = 60;

    void add_flags(program& app) {
        app.text("--checkpoint", "FILE", file, "Save progress here; the same command then resumes");
        app.number("--checkpoint-every", every, "The seconds between saves");
    }

    void check(const program& app) const {
        require(every >= 0, "--checkpoint-every must not be negative");
        if (!app.has("--checkpoint"))
            app.refuse({"--checkpoint-every"}, "is for --checkpoint, which needs the name of a file");
        require(!file.empty() || !app.has("--checkpoint"), "--checkpoint needs the name of a file");
    }

    /// Whether the checkpoint and this result would replace each other.
    bool is_at(const std::filesystem::path& result) const {
        const auto place = [](const std::filesystem::path& path) { return weakly_canonical(absolute(path)); };
        return !file.empty() && !result.empty() &&
               (place(file) == place(result) || place(file) == place(result.string() + ".partial"));
    }

    std::optional<furiko::checkpoint> checkpoint(const std::string& label = "") const {
        if (file.empty()) return {};
        return furiko::checkpoint_file(file, {.every_seconds = every.as<double>(), .label = label});
    }
};

} // namespace examples
