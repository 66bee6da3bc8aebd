#include "assist/editing.h"

namespace crosscheck::test {
namespace {

const std::string kXrVariable = "{{- $xr := .observed.composite.resource }}\n";
const std::string kTemplateBucket =
    "apiVersion: store.example.org/v1\nkind: Bucket\nmetadata:\n  annotations:\n    {{ setResourceNameAnnotation "
    "\"logs\" }}\n";

TEST_CASE("template: the XR's fields complete, also in a template that does not parse") {
  Editing editor;
  for (const char* text : {
           "a: {{ .observed.composite.resource.spec.‸ }}",
           "a: {{ $xr.spec.‸}}",
           "a: {{ $xr.spec.si‸ze | quote }}",
           "{{ $s := $xr.spec | default dict }}{{ $s.‸ }}",
           "{{ with $xr.spec }}{{ .‸ }}{{ end }}",
           "{{ range list 1 }}{{ $.observed.composite.resource.spec.‸ }}{{ end }}",
           "{{ (getCompositeResource .).spec.‸ }}",
           "{{ index $xr \"spec\" \"‸\" }}",
           "{{ dig \"spec\" \"‸\" \"\" $xr }}",
           "{{ define \"d\" }}{{ .spec.‸ }}{{ end }}{{ include \"d\" $xr }}",
           "a: {{ $xr.spec.‸",
           "a: {{ $xr.spec.‸\nb: {{ 1 }}",
           "{{ if and (eq (lower $xr.spec.‸",
           "{{ with $xr.spec }}{{ if .‸ }}",
           "{{ index $xr.spec \"‸",
           "{{ nosuch 1 }}{{ $unknown }}{{ oops\n{{ $xr.spec.‸ | }}\n{{ end }}",
           "{{/* {{ if */}}é: {{ \"}}\" }}{{ $xr.spec.‸ }}",
       }) {
    CAPTURE(text);
    CHECK(editor.inline_template(kXrVariable + text).labels() == kSpecLabels);
  }
  CHECK(editor.inline_template(kXrVariable + "{{ range $i, $u := $xr.spec.users }}{{ $u.‸").labels() == "name size");
  CHECK(editor.inline_template(kXrVariable + "{{ if eq $xr.spec.size \"‸\" }}").labels() == "small large");
  CHECK(editor.inline_template("{{ .observed.‸ }}").labels() == "composite resources");
  CHECK(
      editor.inline_template("{{ (index .context \"apiextensions.crossplane.io/environment\").network.‸ }}").labels() ==
      "id cidr");
  CHECK(editor.inline_template(kTemplateBucket + "a: {{ .observed.resources.‸ }}").labels() == "logs");
  CHECK(editor.inline_template(kTemplateBucket + "a: {{ (getComposedResource . \"logs\").status.atProvider.‸ }}")
            .labels() == "arn");
  CHECK(editor.inline_template(kXrVariable + "{{ if 1 }}{{ $gone := 1 }}{{ end }}{{ $‸ }}").labels() == "$xr");
  CHECK(editor.inline_template("{{ toYa‸ }}").accept("toYaml") == "{{ toYaml }}");
}

TEST_CASE("template: a resource's fields complete between the actions") {
  Editing editor;
  const std::string head = kTemplateBucket + "spec:\n  forProvider:\n";
  CHECK(editor.inline_template(head + "    ‸").labels() == kBucketLabels);
  CHECK(editor.inline_template(head + "{{- if .x }}\n    acl: {{ .y }}\n{{- end }}\n    ‸").labels() ==
        "location filter rules versioned");
  CHECK(editor.inline_template(head + "    rules:\n    {{- range .x }}\n    - ‸\n    {{- end }}").accept("days") ==
        "- days: ");
  CHECK(editor.inline_template(head + "    acl: ‸").labels() == "private \"no\"");
  CHECK(editor.inline_template(head + "    acl: {{ .x }}‸").labels().empty());
  CHECK(editor.inline_template(head + "---\napiVersion: example.org/v1\nkind: App\nstatus:\n  ‸").labels() ==
        "url conditions");
}

TEST_CASE("template: the files of a folder are one template, with the step's delimiters") {
  Editing editor;
  editor.step("go-templating", "gotemplating.fn.crossplane.io/v1beta1/GoTemplate",
              "source: FileSystem\nfileSystem: {dirPath: ./parts}\ndelims: {left: '[[', right: ']]'}");
  editor.write("parts/0.yaml", "[[ $xr := .observed.composite.resource ]]\n[[ define \"name\" ]]x[[ end ]]");
  CHECK(editor.write("parts/1.yaml", "# [[ $xr.spec.‸ ]]").labels() == kSpecLabels);
  CHECK(editor.write("parts/1.yaml", "# [[ $x‸r.spec.size ]]").definitions() == "parts/0.yaml:1:$xr");
  CHECK(editor.write("parts/1.yaml", "# [[ include \"na‸me\" . ]]").definitions() == "parts/0.yaml:2:name");
  CHECK(editor.write("parts/1.yaml", "# [[ $xr.spec.re‸gion ]]").hover().ends_with("- one: `\"eu\"`\n- two: `\"us\"`"));
}

TEST_CASE("template: a hover shows the value in each example") {
  Editing editor;
  const auto hover = [&](const std::string& text) { return editor.inline_template(kXrVariable + text).hover(); };
  CHECK_CONTAINS(hover("# {{ $xr.spec.si‸ze }}"), "How much it gets.");
  CHECK(editor.hover().ends_with("- one: `\"small\"`\n- two: `\"large\"`"));
  CHECK(editor.definitions() == "xrd.yaml:21:size");
  CHECK(hover("# {{ $xr.spec.size | up‸per }}").ends_with("- one: `\"SMALL\"`\n- two: `\"LARGE\"`"));
  CHECK(hover("# {{ range $xr.spec.users }}{{ .na‸me }}{{ end }}")
            .ends_with("- one: not reached\n- two: `\"ann\"`, `\"bob\"`"));
  CHECK(hover("{{ $r‸ := $xr.spec.region }}").starts_with("`spec.region` of App: string, required"));
  CHECK(editor.hover().ends_with("- one: `\"eu\"`\n- two: `\"us\"`"));
  for (const char* text :
       {"# {{ $xr.sp‸ec.size }}", "# {{ $xr.spec.adminPassword | b64‸enc }}", "# {{ toJ‸son $xr.spec }}"}) {
    CAPTURE(text);
    CHECK_CONTAINS(hover(text), "REDACTED");
    CHECK(!has_substring(editor.hover(), "hunter2"));
  }
  CHECK(editor.inline_template("{{ $a‸ := 1 }}\n{{ with $a := $a }}\n{{ $a }}{{ end }}\n{{ $a }}").references() ==
        "composition.yaml:23:$a composition.yaml:25:$a");
}

}  // namespace
}  // namespace crosscheck::test
