#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "doc/value.h"

/// Reads the inputs of a render that are named one by one rather than discovered. Everything here throws `Error`.
namespace crosscheck::workspace {

/// The objects of a text. Each must have a `kind`.
std::vector<doc::Value> read_render_objects(const Sources& sources, FileId file);

/// The objects of a file, or of the YAML files directly in a folder.
std::vector<doc::Value> load_render_objects(Sources& sources, const std::filesystem::path& path);

/// The first object, or the first of `kind` if that is given. `origin` names where they were read.
doc::Value first_render_object(const std::vector<doc::Value>& objects, std::string_view origin,
                               std::string_view kind = {});

/// The Functions of a functions file, which may also hold DeploymentRuntimeConfigs and nothing else.
std::vector<doc::Value> only_functions(std::vector<doc::Value> objects);

}  // namespace crosscheck::workspace
