// The layers of an image, laid over one another. Each line is an entry: its type as tar writes it, its name and a
// link's target. An empty line ends a layer. Nothing may change beside the image's folder.

#include "fuzz/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <string>

#include "base/files.h"
#include "base/text.h"
#include "net/image_layers.h"

namespace crosscheck::fuzz {
namespace {

constexpr std::size_t kTarBlock = 512;
constexpr std::size_t kLongestTarName = 100;
constexpr std::size_t kMostEntries = 12;
// So that even a faulty unpacker stays in our temporary folder, the image lies deeper than an input can climb.
constexpr std::size_t kMostStepsUp = 3;
constexpr const char* kOutside = "1/2/3/4/5/6/7/8/9";

std::string tar_header(char type, std::string_view name, std::string_view target) {
  std::string header(kTarBlock, '\0');
  const auto put = [&](std::size_t at, std::string_view text) { header.replace(at, text.size(), text); };
  put(0, name.substr(0, kLongestTarName));
  put(100, "0000644");
  put(124, "00000000000");
  put(148, "        ");
  header[156] = type;
  put(157, target.substr(0, kLongestTarName));
  put(257, "ustar");
  put(263, "00");
  const auto add = [](unsigned sum, char byte) { return sum + static_cast<unsigned char>(byte); };
  put(148, fmt::format("{:07o}", std::accumulate(header.begin(), header.end(), 0U, add)));
  return header;
}

void unpack(const std::vector<std::string_view>& lines, const fs::path& outside) {
  const auto place = [&](std::string_view name) {
    return (name.starts_with('/') ? outside.string() : "") + std::string(name);
  };
  net::ImageUnpacker unpacker(outside / "image");
  std::string layer;
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() > 1 && words[0].size() == 1)
      layer += tar_header(line[0], place(words[1]), words.size() > 2 ? place(words[2]) : "");
    if (line.empty()) unpacker.add_layer(std::exchange(layer, {}).append(2 * kTarBlock, '\0'));
  }
  unpacker.add_mount_point("tmp");
  unpacker.finish();
}

}  // namespace

void try_input(std::string_view input) {
  static const TemporaryFolder folder;
  static const fs::path witness = folder.write(fs::path(kOutside) / "a", "kept");
  const fs::path outside = witness.parent_path();
  const std::vector<std::string_view> lines = split(input, '\n');
  if (lines.size() > kMostEntries || input.size() - replace_all(input, "..", ".").size() > kMostStepsUp) return;
  accepts([&] { unpack(lines, outside); });
  require(fs::exists(witness) && fs::hard_link_count(witness) == 1 && read_file(witness) == "kept",
          "a file outside the image is left alone");
  fs::remove_all(outside / "image");
  require(list_files(folder.path(), /*recursive=*/true).size() == 1 &&
              std::distance(fs::directory_iterator(outside), {}) == 1,
          "nothing is made outside the image");
}

}  // namespace crosscheck::fuzz
