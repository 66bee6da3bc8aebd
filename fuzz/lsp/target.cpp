// What the language server does with a stream before any check: frames, JSON, URIs and the changes of a text.

#include "fuzz/target.h"

#include <vector>

#include "doc/json.h"
#include "lsp/buffers.h"
#include "lsp/frames.h"
#include "lsp/rpc_error.h"
#include "lsp/uri.h"

namespace crosscheck::fuzz {
namespace {

std::vector<lsp::Frame> frames_of(std::string_view stream, std::size_t piece) {
  lsp::FrameReader reader;
  std::vector<lsp::Frame> frames;
  for (std::size_t at = 0; at < stream.size(); at += piece) {
    reader.add(stream.substr(at, piece));
    while (std::optional<lsp::Frame> frame = reader.next()) frames.push_back(*std::move(frame));
  }
  return frames;
}

void try_params(const doc::Value& params) {
  const doc::Value& document = params["textDocument"];
  if (const std::optional<fs::path> path = lsp::path_of_uri(document["uri"].str()))
    require(lsp::path_of_uri(lsp::uri_of_path(*path)) == path, "a path's URI reads back");
  for (const lsp::Encoding encoding : {lsp::Encoding::kUtf8, lsp::Encoding::kUtf16, lsp::Encoding::kUtf32}) {
    try {
      const std::string text = lsp::with_changes(document["text"].str(), params["contentChanges"], encoding);
      const lsp::LineIndex lines(text, encoding);
      const std::size_t offset = lines.offset_of(params["position"]);
      require(offset <= text.size() && lines.offset_of(lines.position_of(offset)) == offset, "a position reads back");
    } catch (const lsp::RpcError&) {
      // The editor is told.
    }
  }
}

}  // namespace

void try_input(std::string_view input) {
  const std::vector<lsp::Frame> frames = frames_of(input, input.size());
  require(frames == frames_of(input, 3), "the messages do not depend on how the bytes arrive");
  for (const lsp::Frame& frame : frames) {
    if (const std::optional<doc::Value> message = doc::try_parse_json(frame.body)) try_params((*message)["params"]);
  }
}

}  // namespace crosscheck::fuzz
