#include "net/image_layers.h"

#include "base/files.h"
#include "base/subprocess.h"
#include "support/check.h"
#include "support/registry.h"

namespace crosscheck::net {
namespace {

using test::make_tar;

/// What `tar` makes of an empty folder after `script`, with these arguments.
std::string layer_after(const std::string& script, const std::string& arguments = ".") {
  const TemporaryFolder folder;
  return run_process({.arguments = {"sh", "-c", script + " && tar -cPf - " + arguments}, .directory = folder.path()})
      .out;
}

TEST_CASE("layers: a later one replaces and hides") {
  const TemporaryFolder root;
  ImageUnpacker image(root.path());
  image.add_layer(make_tar({{"a/one", "1"}, {"a/two", "2"}, {"b/old", "3"}, {"c", "4"}}));
  image.add_layer(make_tar({{"a/.wh.one", ""}, {"b/-new", "5"}, {"b/.wh..wh..opq", ""}}));
  image.add_layer(layer_after("mkdir c && touch c/inner"));
  image.finish();
  const std::vector<fs::path> wanted = {root.path() / "a/two", root.path() / "b/-new", root.path() / "c/inner"};
  CHECK(list_files(root.path(), true) == wanted);
}

TEST_CASE("layers: an opaque folder that takes a link's place leaves the link's target alone") {
  const TemporaryFolder root;
  ImageUnpacker image(root.path());
  image.add_layer(layer_after("mkdir -p usr/lib && touch usr/lib/a && ln -s usr/lib lib"));
  image.add_layer(layer_after("mkdir lib && touch lib/.wh..wh..opq lib/b"));
  image.finish();
  CHECK(list_files(root.path(), true) == std::vector{root.path() / "lib/b", root.path() / "usr/lib/a"});
}

TEST_CASE("layers: a link is followed as it would be inside, and nothing leads out") {
  const TemporaryFolder outside;
  const fs::path kept = outside.write("kept", "as it was");
  const fs::path root = outside.path() / "root";
  ImageUnpacker image(root);
  image.add_layer(
      layer_after("ln -s " + outside.path().string() + " absolute && ln -s ../../.. up && ln -s loop loop"));
  image.add_layer(
      layer_after("mkdir absolute up && echo a > absolute/kept && echo b > up/kept", "absolute/kept up/kept"));
  CHECK(read_file(root / kept.relative_path()) == "a\n");
  CHECK(read_file(root / "kept") == "b\n");
  image.add_layer(layer_after("mkdir up && touch up/.wh.kept", "up/.wh.kept"));
  CHECK_FALSE(fs::exists(root / "kept"));

  for (const char* name : {"../kept", "a/../../kept", "../.wh.kept", ".wh...", "loop/a"})
    CHECK_THROWS_AS(image.add_layer(layer_after("touch a", std::string("--transform 's,^a$,") + name + ",' a")), Error);
  CHECK_THROWS_AS(image.add_layer(layer_after("touch a && ln a b", "--transform 's,^a$,../kept,RSh' a b")), Error);
  image.finish();
  CHECK(fs::read_symlink(root / "up") == "../../..");
  CHECK(read_file(kept) == "as it was");
}

}  // namespace
}  // namespace crosscheck::net
