#pragma once

#include "commands.hpp"
#include <furiko/core.hpp>

namespace command {

namespace core = furiko::core;
using examples::require;

/// MODEL or --equations, and --set, --state and --bits, which all subcommands share.
class model_flags {
public:
    /// Missing for a text.
    std::optional<core::catalogue_model> built_in;
    std::string equations;
    int bits = 53;
    /// Those that the subcommand is asked for, if any.
    int digits = 0;

    explicit model_flags(examples::program& app);
    model_flags(const model_flags&) = delete;
    model_flags& operator=(const model_flags&) = delete;

    /// The model with its parameters set. Call it first.
    core::model read(bool lists_events = true);
    /// That of --state, whose named components replace those of the model's own.
    core::start start(const core::model& model, const core::precision& precision) const;
    /// The same at --bits. It prints a remark if that is doubtful.
    core::start start(const core::model& model) const;

    /// The text of a flag such as --follow, which is NAME=END.
    std::pair<std::string, furiko::exact> parameter_end(const std::string& flag, const std::string& text,
                                                        const core::model& model) const;
    /// That of --vary, which is NAME=FROM:TO:COUNT.
    furiko::grid_axis<core::real> axis(const std::string& text, const core::model& model,
                                       bool may_be_component) const;
    /// For pictures and the names of files.
    std::string title() const;

private:
    core::model text_model(bool lists_events) const;
    /// Whether --set names it.
    bool sets(const std::string& parameter) const;

    examples::program& app_;
    std::string name_, settings_, state_, rigid_state_;
};

/// --out and --format.
class picture_flags {
public:
    explicit picture_flags(examples::program& app) : out_(app.out()) {
        app.choice("--format", format_, {"png", "pdf", "svg"}, "That of the picture");
    }
    picture_flags(const picture_flags&) = delete;
    picture_flags& operator=(const picture_flags&) = delete;

    std::filesystem::path path(const std::string& name) const { return out_ / (name + '.' + format_); }

private:
    const std::filesystem::path& out_;
    std::string format_ = "png";
};

/// A picture needs no more than that.
inline std::vector<double> in_double(const core::state& x) { return std::vector<double>(x.begin(), x.end()); }

/// A message of the library, with the command's flags in place of its advice for C++.
std::string in_flags(std::string text);

/// For a title or a caption.
std::string brief(const furiko::exact& number);

/// The end of a run from this time: after the text's `total`, or else after the usual length.
furiko::exact end_after(const core::model& model, const furiko::exact& from, const furiko::exact& usual);

/// The names of the components, and then those of the further columns.
std::vector<std::string> row_names(const core::model& model);

/// A sample without the parameters that a text's events set. Further columns may follow the state.
core::state printed_part(const core::model& model, core::state values);

} // namespace command
