#include "assist/editing.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/xrd_text.h"

namespace crosscheck::test {
namespace {

std::string indented(std::string_view lines, std::size_t spaces) {
  std::string text;
  for (const std::string_view line : split_lines(lines)) text += std::string(spaces, ' ').append(line) + "\n";
  return text;
}

}  // namespace

Editing::Editing() {
  write("crosscheck.yaml", "version: 1\n");
  // `region` is at line 20, and `size` at line 21.
  write("xrd.yaml", xrd_text("example.org", "App", R"(spec:
  type: object
  description: What the app should be.
  required: [region]
  properties:
    region: {type: string, description: "Where it runs. ![x](http://example.org/x.png)."}
    size: {type: string, enum: [small, large], default: small, description: How much it gets.}
    public: {type: boolean}
    adminPassword: {type: string, default: opensesame}
    users:
      type: array
      items:
        type: object
        properties:
          name: {type: string}
          size: {type: integer, minimum: 1}
status:
  type: object
  properties:
    url: {type: string}
)"));
  write("crd.yaml", R"(apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: buckets.store.example.org}
spec:
  group: store.example.org
  scope: Namespaced
  names: {kind: Bucket, plural: buckets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              properties:
                manifest: {type: object, x-kubernetes-preserve-unknown-fields: true}
                forProvider:
                  type: object
                  required: [location]
                  properties:
                    location: {type: string, description: Where the data is kept.}
                    acl: {type: string, enum: [private, "no"]}
                    filter: {type: string}
                    versioned: {type: boolean}
                    rules:
                      type: array
                      items: {type: object, properties: {days: {type: integer}, prefix: {type: string}}}
            status: {type: object, properties: {atProvider: {type: object, properties: {arn: {type: string}}}}}
)");
  write("environment.yaml", R"(apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: cluster}
data:
  domain: example.org
  network: {id: net-1, cidr: 10.0.0.0/16}
  apiToken: tok-8f3kq0zz
---
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: unused}
data: {other: x}
)");
  const std::string head = "apiVersion: example.org/v1\nkind: App\n";
  write("one.yaml",
        head + "metadata: {name: one, namespace: a}\nspec:\n  region: eu\n  adminPassword: hunter2hunter2\n");
  write("two.yaml", head +
                        "metadata: {name: two, namespace: a}\nspec:\n  region: us\n  size: large\n"
                        "  users: [{name: ann, size: 2}, {name: bob}]\n");
}

Editing& Editing::write(const std::string& file, std::string_view text) {
  std::string written(text);
  if (is_foreign) written = replace_all("# größe 😀\n" + written, "\n", "\r\n");
  if (const std::size_t at = written.find(kCursor); at != std::string::npos) {
    written.erase(at, kCursor.size());
    file_ = folder.path() / file;
    offset_ = at;
  }
  folder.write(file, (is_foreign ? "\xEF\xBB\xBF" : "") + written);
  analysis_.reset();
  return *this;
}

Editing& Editing::step(std::string_view function, std::string_view type, std::string_view fields) {
  return write("composition.yaml", fmt::format(R"(apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {{name: apps}}
spec:
  compositeTypeRef: {{apiVersion: example.org/v1, kind: App}}
  mode: Pipeline
  pipeline:
    - step: environment
      functionRef: {{name: function-environment-configs}}
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs: [{{ref: {{name: cluster}}}}]
    - step: compose
      functionRef: {{name: function-{}}}
      input:
        apiVersion: {}
        kind: {}
{})",
                                               function, type.substr(0, type.rfind('/')),
                                               type.substr(type.rfind('/') + 1), indented(fields, 8)));
}

Editing& Editing::inline_kcl(std::string_view code) {
  return step("kcl", "krm.kcl.dev/v1alpha1/KCLInput", "spec:\n  source: |\n" + indented(code, 4));
}

Editing& Editing::inline_template(std::string_view text) {
  return step("go-templating", "gotemplating.fn.crossplane.io/v1beta1/GoTemplate",
              "inline:\n  template: |\n" + indented(text, 4) + "source: Inline");
}

Editing& Editing::patches(std::string_view fields) {
  return step("patch-and-transform", "pt.fn.crossplane.io/v1beta1/Resources", fields);
}

Editing& Editing::kcl(std::string_view code) {
  return step("kcl", "krm.kcl.dev/v1alpha1/KCLInput", "spec: {source: ./code}").write("code/main.k", code);
}

const analysis::Analysis& Editing::analysis() {
  if (!analysis_)
    analysis_.emplace(sources_.emplace(), workspace::Request{folder.path()}, analysis::Options{.offline = is_offline});
  return *analysis_;
}

assist::Completions Editing::complete() { return assist::complete(analysis(), file_, offset_); }

std::string Editing::labels() {
  std::string text;
  for (const assist::Candidate& candidate : complete().candidates) text += (text.empty() ? "" : " ") + candidate.label;
  return text;
}

std::string Editing::accept(std::string_view label) {
  const assist::Completions offered = complete();
  for (const assist::Candidate& candidate : offered.candidates) {
    if (candidate.label != label) continue;
    std::string text(sources_->text(sources_->load(file_)));
    text.replace(offered.replaced.begin, offered.replaced.end - offered.replaced.begin, candidate.insertion);
    const std::size_t start = text.find_first_not_of(' ', text.rfind('\n', offset_ - 1) + 1);
    return text.substr(start, text.find_first_of("\r\n", start) - start);
  }
  return "only " + labels();
}

std::string Editing::hover() { return assist::hover(analysis(), file_, offset_).value_or(assist::Hover()).markdown; }

std::string Editing::listed(const std::vector<assist::Place>& places) {
  std::string list;
  for (const assist::Place& place : places) {
    const std::string_view text = sources_->text(sources_->load(place.file));
    const auto line =
        std::count(text.begin(), text.begin() + place.span.begin, '\n') + (text.starts_with("# größe") ? 0 : 1);
    list += fmt::format("{}{}:{}:{}", list.empty() ? "" : " ", place.file.lexically_relative(folder.path()).string(),
                        line, text.substr(place.span.begin, place.span.end - place.span.begin));
  }
  return list;
}

}  // namespace crosscheck::test
