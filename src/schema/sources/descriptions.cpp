#include "schema/sources/descriptions.h"

#include <zlib.h>

#include <optional>
#include <string>
#include <vector>

#include "base/digest.h"
#include "base/files.h"
#include "doc/json.h"
#include "schema/sources/cache.h"

namespace crosscheck::schema {
namespace {

/// The API server takes no CRD of a tenth of this.
constexpr std::size_t kLargestDescribedSchema = std::size_t{32} << 20U;

fs::path described_name(std::string_view short_json) {
  return fs::path("descriptions") / (hex_digest(Digest::kSha256, short_json) + ".json.z");
}

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(text.data()), text.size(),
                Z_BEST_SPEED) != Z_OK)
    throw Error("cannot compress a schema");
  bytes.resize(size);
  return bytes;
}

/// Empty if the bytes are damaged.
std::string inflated(std::string_view bytes) {
  for (std::size_t room = 16 * bytes.size() + 1; room <= 2 * kLargestDescribedSchema; room *= 2) {
    std::string text(room, '\0');
    uLongf size = room;
    const int status = uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
                                  reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    if (status != Z_BUF_ERROR) return text.substr(0, status == Z_OK ? size : 0);
  }
  return {};
}

}  // namespace

void set_descriptions_aside(const fs::path& cache, doc::Value& schema) {
  const std::string whole = cache.empty() ? "" : doc::to_json(schema);
  drop_descriptions(schema);
  const std::string rest = doc::to_json(schema);
  if (whole.size() > rest.size()) write_file_atomically(cache / described_name(rest), deflated(whole));
}

doc::Value with_descriptions(const fs::path& cache, const doc::Value& schema) {
  const fs::path name = described_name(doc::to_json(schema));
  std::vector<fs::path> folders = {cache};
  std::error_code ignored;
  for (fs::directory_iterator package(cache / "packages" / "by-digest", ignored), end; package != end;
       package.increment(ignored))
    folders.push_back(package->path());
  for (const fs::path& folder : folders) {
    if (!fs::is_regular_file(folder / name, ignored)) continue;
    if (std::optional<doc::Value> whole = doc::try_parse_json(inflated(read_file(folder / name))))
      return *std::move(whole);
  }
  return schema;
}

}  // namespace crosscheck::schema
