#pragma once

#include <string>
#include <string_view>

/// Pieces of the rules' examples.
namespace crosscheck::policy {

/// An object's first lines, followed by `rest`.
inline std::string example_object(std::string_view api_version, std::string_view kind, std::string_view name,
                                  std::string_view rest = {}) {
  std::string text = "apiVersion: ";
  text.append(api_version).append("\nkind: ").append(kind).append("\nmetadata: {name: ").append(name).append("}");
  return rest.empty() ? text : text.append("\n").append(rest);
}

/// A Deployment named `web` whose pods are labelled `app: web`. `pod` is more lines of their spec.
inline std::string example_deployment(std::string_view pod = {}) {
  return example_object("apps/v1", "Deployment", "web",
                        "spec:\n  replicas: 2\n  selector:\n    matchLabels: {app: web}\n  template:\n    metadata:\n"
                        "      labels: {app: web}\n    spec:\n      containers:\n"
                        "        - {name: web, image: \"example.com/web:1.4.2\"}")
      .append(pod.empty() ? "" : "\n      ")
      .append(pod);
}

inline std::string example_stream(const std::string& first, const std::string& second) {
  return first + "\n---\n" + second;
}

}  // namespace crosscheck::policy
