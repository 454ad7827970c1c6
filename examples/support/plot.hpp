#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <furiko/io/write_file.hpp>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace examples {

/// A figure drawn by gnuplot.
///
///     examples::plot figure;
///     figure.add("energy", t, e); // one row of $energy
///     figure.save(out / "energy.png", "set xlabel 't'\n plot $energy with lines title 'RK4'");
class plot {
public:
    explicit plot(int width = 1200, int height = 750) : width_(width), height_(height) {}

    /// Appends a row of numbers of any type to the data block $name. One that is not finite leaves a gap.
    void add(const std::string& name, const auto&... values) {
        std::string& block = blocks_[name];
        (append(block, static_cast<double>(values)), ...);
        block += '\n';
    }

    /// Ends a curve, or a row of a grid, in $name.
    void gap(const std::string& name) { blocks_[name] += '\n'; }

    /// Text as a gnuplot string, for a title that comes from outside the program. Follow it by `noenhanced`.
    static std::string quote(const std::string& text) {
        std::string quoted = "'";
        for (const char c : text)
            quoted += c == '\'' ? "''" : std::string(1, c == '\n' || c == '\r' ? ' ' : c);
        return quoted + "'";
    }

    /// Runs the gnuplot commands in `script` on the data, and writes the picture. It is a PNG file, unless
    /// its name ends in .pdf or .svg.
    void save(const std::filesystem::path& path, const std::string& script) const {
        const std::string size = std::to_string(width_) + ',' + std::to_string(height_);
        // A PDF's size is in inches, and its lines and letters are in points.
        const std::string terminal = path.extension() == ".pdf"
                                         ? "pdfcairo fontscale 0.5 linewidth 0.6 pointscale 0.5 size " +
                                               std::to_string(width_) + "/144.," + std::to_string(height_) +
                                               "/144."
                                     : path.extension() == ".svg" ? "svg fontscale 1.3 size " + size
                                                                  : "pngcairo size " + size;
        std::string input = "set terminal " + terminal + " font 'sans,13' background 'white'\n" + style;
        for (const auto& [name, rows] : blocks_)
            input.append("$" + name).append(" << END\n" + rows + "END\n");
        furiko::write_file(path, run_gnuplot(input + script + '\n', path));
    }

private:
    // The colours are Okabe and Ito's, which colour-blind readers can tell apart.
    static constexpr const char* style = R"(set encoding utf8
set linetype 1 linecolor '#0072b2' linewidth 2 pointtype 7
set linetype 2 linecolor '#d55e00' linewidth 2 pointtype 5
set linetype 3 linecolor '#009e73' linewidth 2 pointtype 9
set linetype 4 linecolor '#cc79a7' linewidth 2 pointtype 13
set linetype 5 linecolor '#e69f00' linewidth 2 pointtype 11
set linetype 6 linecolor '#56b4e9' linewidth 2 pointtype 6
set linetype 7 linecolor '#333333' linewidth 2 pointtype 4
set linetype cycle 7
set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')
set border 3 linecolor '#555555'
set tics nomirror out scale 0.6 textcolor '#333333'
set grid back linetype 1 linewidth 1 linecolor '#e6e6e6'
set key Left reverse samplen 2
set title font ',15'
)";

    static void append(std::string& row, double value) {
        std::array<char, 32> text{"NaN"};
        if (std::isfinite(value)) *std::to_chars(text.begin(), text.end() - 1, value).ptr = '\0';
        row.append(text.data()) += ' ';
    }

    static std::string read_all(std::FILE* file) {
        std::string bytes;
        for (int c = std::getc(file); c != EOF; c = std::getc(file)) bytes += static_cast<char>(c);
        return bytes;
    }

    /// Input and complaints go through unnamed files, so that neither side can block the other.
    static std::string run_gnuplot(const std::string& script, const std::filesystem::path& path) {
        using file = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
        const std::string failure = "cannot draw \"" + path.string() + "\": ";
        const file input(std::tmpfile(), std::fclose);
        const file errors(std::tmpfile(), std::fclose);
        if (!input || !errors || std::fputs(script.c_str(), input.get()) < 0 || std::fflush(input.get()) != 0)
            throw std::system_error(errno, std::generic_category(), failure + "no temporary file");
        std::rewind(input.get());

        const auto name = [](const file& f) { return "/dev/fd/" + std::to_string(fileno(f.get())); };
        const std::string command = "exec 2>" + name(errors) + "; gnuplot --default-settings " + name(input);
        file output(popen(command.c_str(), "r"), pclose);
        if (!output) throw std::system_error(errno, std::generic_category(), failure + "gnuplot");
        std::string picture = read_all(output.get());
        if (pclose(output.release()) == 0 && !picture.empty()) return picture;

        std::rewind(errors.get());
        std::string reason = read_all(errors.get());
        reason.erase(reason.find_last_not_of(" \n") + 1);
        reason.erase(0, reason.rfind('\n') + 1);
        throw std::runtime_error(failure + "gnuplot failed: " + (reason.empty() ? "no picture" : reason));
    }

    int width_, height_;
    std::map<std::string, std::string> blocks_;
};

} // namespace examples
