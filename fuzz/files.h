#pragma once

// For the targets whose input is YAML. documents.cpp changes it a value at a time, since changing its
// bytes would seldom get past the YAML parser.

#include <memory>

#include <string_view>

#include "base/file_system.h"
#include "doc/value.h"

namespace crosscheck::fuzz {

inline const fs::path kTop = "/crosscheck-fuzz";

/// Null unless the input is one YAML document.
doc::Value document_in(std::string_view input, FileId file = 0);

/// A checkout at `kTop`, in memory, outside which nothing can be read. `files` maps each path to its text, to its one
/// document, or to a list of documents.
std::shared_ptr<FileSystem> checkout_of(const doc::Value& files);

/// From here on the process has an empty cache of its own, and finds no program, login or host but this machine.
void isolate_process();

}  // namespace crosscheck::fuzz
