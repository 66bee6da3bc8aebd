#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <random>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/moment.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "base/uuid.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/blake3.h"
#include "kcl/stdlib/support/sandbox.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

/// The engine follows the web's Encoding Standard, in which UTF-16 is written as UTF-8 and Latin-1 is Windows-1252.
std::string iconv_name(const std::string& label) {
  if (label == "utf8" || label == "utf-8" || label.starts_with("utf-16") || label == "unicode") return "";
  if (label == "ascii" || label == "us-ascii" || label == "latin1" || label == "iso-8859-1") return "windows-1252";
  const bool is_name = label.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
  if (label.empty() || !is_name || label.starts_with("utf")) fail("unknown encoding " + label);
  return label;
}

/// The static program cannot load the C library's converters, so it asks the system's own `iconv`.
std::string encoded_by_program(const std::string& text, const std::string& name) {
  if (!find_program("iconv")) fail("unknown encoding " + name + ", and there is no `iconv` on the PATH to ask");
  const auto convert = [&](const std::string& input) {
    return run_process({.arguments = {"iconv", "-f", "UTF-8", "-t", name}, .input = input});
  };
  ProcessResult result = convert(text);
  if (result.status == 0) return std::move(result.out);
  fail((convert("").status == 0 ? "encoding errors occurred while encoding to " : "unknown encoding ") + name);
}

std::string bytes_to_hash(const Call& call) {
  std::string text(text_argument(call, 0, "value"));
  const std::optional<Value> given = call.arg(1, "encoding");
  const std::string name = given ? iconv_name(replace_all(to_lower_ascii(given->string_or_empty()), " ", "-")) : "";
  const auto is_plain = [](unsigned char byte) { return byte < 0x80; };
  if (name.empty() || (name == "windows-1252" && std::all_of(text.begin(), text.end(), is_plain))) return text;
  iconv_t converter = iconv_open(name.c_str(), "UTF-8");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return encoded_by_program(text, name);
  std::string bytes(text.size() * 4 + 8, '\0');
  char* in = text.data();
  char* out = bytes.data();
  std::size_t in_left = text.size();
  std::size_t out_left = bytes.size();
  const std::size_t lost = iconv(converter, &in, &in_left, &out, &out_left);
  iconv(converter, nullptr, nullptr, &out, &out_left);
  iconv_close(converter);
  if (lost != 0) fail("encoding errors occurred while encoding to " + name);
  bytes.resize(bytes.size() - out_left);
  return bytes;
}

template <Digest Algorithm>
Value hash_text(Call& call) {
  return call.string(hex_digest(Algorithm, bytes_to_hash(call)));
}

Value random_uuid(Call& call) {
  Moment::note("crypto.uuid");
  std::random_device device;
  std::uniform_int_distribution<std::uint64_t> bits;
  return call.string(uuid_from_bits(bits(device), bits(device)));
}

Value hash_file(Call& call) {
  return call.string(hex_digest(Digest::kSha256, read_program_file(call, text_argument(call, 0, "filepath"))));
}

constexpr std::string_view kHashType = "(value: str, encoding?: str) -> str";

constexpr auto kCryptoModule = std::to_array<LibraryEntry>({
    {{"md5", hash_text<Digest::kMd5>}, kHashType},
    {{"sha1", hash_text<Digest::kSha1>}, kHashType},
    {{"sha224", hash_text<Digest::kSha224>}, kHashType},
    {{"sha256", hash_text<Digest::kSha256>}, kHashType},
    {{"sha384", hash_text<Digest::kSha384>}, kHashType},
    {{"sha512", hash_text<Digest::kSha512>}, kHashType},
    {{"blake3", [](Call& c) { return c.string(to_hex(blake3(bytes_to_hash(c)))); }}, kHashType},
    {{"uuid", random_uuid}, "() -> str"},
    {{"filesha256", hash_file}, "(filepath: str) -> str"},
});

}  // namespace

Table crypto_module() { return kCryptoModule; }

}  // namespace crosscheck::kcl::stdlib
