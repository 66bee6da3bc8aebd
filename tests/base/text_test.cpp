#include "base/text.h"

#include "base/digest.h"
#include "base/encoding.h"
#include "base/line_diff.h"
#include "base/unicode.h"
#include "support/check.h"

namespace crosscheck {

TEST_CASE("split keeps empty pieces, and a final newline starts no line") {
  CHECK(split("a,,b,", ',') == std::vector<std::string_view>{"a", "", "b", ""});
  CHECK(split_lines("a\n\nb\n") == std::vector<std::string_view>{"a", "", "b"});
  CHECK(split_lines("").empty());
}

TEST_CASE("a star stays within one segment of a path glob, and a double star does not") {
  CHECK(matches_wildcard("polaris/*Missing", "polaris/cpuLimitsMissing"));
  CHECK_FALSE(matches_wildcard("a*c", "abcd"));
  CHECK(matches_path_glob("apps/**/*.yaml", "apps/web.yaml"));
  CHECK(matches_path_glob("apps/**/*.yaml", "apps/a/b/web.yaml"));
  CHECK_FALSE(matches_path_glob("apps/*.yaml", "apps/a/web.yaml"));
}

TEST_CASE("suggestions cover typos, case and a changed ending, and nothing far off") {
  const std::vector<std::string> fields = {"replicas", "storageClass", "image", "id"};
  CHECK(closest_match("replcias", fields) == "replicas");
  CHECK(closest_match("IMAGE", fields) == "image");
  CHECK(closest_match("storageClassName", fields) == "storageClass");
  CHECK_FALSE(closest_match("resources", fields));
  CHECK_FALSE(closest_match("x", {"y"}));
}

TEST_CASE("files are decoded to UTF-8 by their byte-order mark") {
  CHECK(decode_text("\xEF\xBB\xBFk: v") == "k: v");
  CHECK(decode_text(std::string("\xFF\xFEk\0\xE9\0\x3D\xD8\x00\xDE", 10)) == "k\u00e9\U0001F600");
  CHECK(decode_text(std::string("\xFE\xFF\0k", 4)) == "k");
  CHECK_FALSE(is_valid_utf8("\xC3("));
}

TEST_CASE("digests and encodings match the published vectors") {
  CHECK(hex_digest(Digest::kMd5, "abc") == "900150983cd24fb0d6963f7d28e17f72");
  CHECK(hex_digest(Digest::kSha1, "abc") == "a9993e364706816aba3e25717850c26c9cd0d89d");
  CHECK(hex_digest(Digest::kSha256, "abc").starts_with("ba7816bf8f01cfea"));
  CHECK(hex_digest(Digest::kSha512, "abc").starts_with("ddaf35a193617aba"));
  CHECK(stable_hash("a") == 0xaf63dc4c8601ec8c);
  CHECK(base64_encode("fooba") == "Zm9vYmE=");
  CHECK(percent_encode("a b/\u00e9") == "a%20b%2F%C3%A9");
  for (const char* malformed : {"Zm9", "Z===", "Zm=v", "Zm9*"}) CHECK_FALSE(base64_decode(malformed));
  CHECK_FALSE(percent_decode("%2"));
}

TEST_CASE("a unified diff has git's hunks") {
  CHECK(unified_line_diff("a\n", "a\n", "x", "y").empty());
  CHECK(unified_line_diff("a\n", "b\n", "x", "y") == "--- x\n+++ y\n@@ -1 +1 @@\n-a\n+b\n");
  CHECK(unified_line_diff("", "b", "x", "y") == "--- x\n+++ y\n@@ -0,0 +1 @@\n+b\n\\ No newline at end of file\n");
  CHECK(unified_line_diff("1\n2\n3\n4\n5\n6\n7\n8\n9\n", "0\n2\n3\n4\n5\n6\n7\n8\n", "x", "y") ==
        "--- x\n+++ y\n@@ -1,4 +1,4 @@\n-1\n+0\n 2\n 3\n 4\n@@ -6,4 +6,3 @@\n 6\n 7\n 8\n-9\n");
}

}  // namespace crosscheck
