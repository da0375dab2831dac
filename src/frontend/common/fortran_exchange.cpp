#include "frontend/common/fortran_exchange.h"

#include <fmt/core.h>

#include "ir/serialise.h"

namespace acctune::frontend::fortran {
namespace {

namespace fs = std::filesystem;

void for_each_field(Request& request, const auto& visit) {
  visit("source", request.source);
  visit("text", request.text);
  visit("reply", request.reply);
  visit("form", request.layout.form);
  visit("columns", request.layout.columns);
  visit("openmp", request.layout.has_openmp);
  visit("debug-lines", request.layout.has_debug_lines);
  visit("include-folder", request.include_folders);
  visit("module-folder", request.options.module_folders);
  visit("module-output", request.options.module_output);
  visit("intrinsic-folder", request.options.intrinsic_folder);
  visit("real-8", request.options.default_real_8);
  visit("double-8", request.options.default_double_8);
  visit("integer-8", request.options.default_integer_8);
  visit("implicit-none", request.options.implicit_none);
  visit("backslash", request.options.backslash);
  visit("summarises", request.options.summarises);
  visit("automatic", request.options.automatic);
  visit("underscoring", request.options.underscoring);
}

std::vector<std::string> values_of(const std::vector<fs::path>& paths) { return {paths.begin(), paths.end()}; }
std::vector<std::string> values_of(const fs::path& path) { return {path}; }
std::vector<std::string> values_of(const auto& number) { return {std::to_string(static_cast<int>(number))}; }

void take_value(std::vector<fs::path>& paths, const std::string& value) { paths.emplace_back(value); }
void take_value(fs::path& path, const std::string& value) { path = value; }
template <class Number>
void take_value(Number& number, const std::string& value) {
  number = static_cast<Number>(std::stoi(value));
}

/// A reply is a run of fields, each LENGTH:BYTES.
void put(std::string& reply, std::string_view field) { reply += fmt::format("{}:{}", field.size(), field); }

void put(std::string& reply, std::span<const Diagnostic> diagnostics) {
  put(reply, std::to_string(diagnostics.size()));
  for (const auto& [severity, position, message, advice] : diagnostics) {
    for (const int number : {static_cast<int>(severity), position.line, position.column})
      put(reply, std::to_string(number));
    for (const std::string& text : {position.file.path(), message, advice}) put(reply, text);
  }
}

std::string take(std::string_view& reply) {
  const size_t colon = reply.find(':');
  std::string field(reply.substr(colon + 1, std::stoul(std::string(reply.substr(0, colon)))));
  reply.remove_prefix(colon + 1 + field.size());
  return field;
}

std::vector<Diagnostic> take_diagnostics(std::string_view& reply) {
  std::vector<Diagnostic> diagnostics(std::stoul(take(reply)));
  for (auto& [severity, position, message, advice] : diagnostics) {
    take_value(severity, take(reply));
    take_value(position.line, take(reply));
    take_value(position.column, take(reply));
    position.file = FileName(take(reply));
    message = take(reply);
    advice = take(reply);
  }
  return diagnostics;
}

}  // namespace

std::vector<std::string> to_words(Request request) {
  std::vector<std::string> words;
  for_each_field(request, [&](std::string_view name, const auto& field) {
    for (const std::string& value : values_of(field)) words.push_back(fmt::format("{}={}", name, value));
  });
  return words;
}

Request request_from(std::span<const std::string> words) {
  Request request;
  for (const std::string& word : words) {
    for_each_field(request, [&](const std::string& name, auto& field) {
      if (word.starts_with(name + '=')) take_value(field, word.substr(name.size() + 1));
    });
  }
  return request;
}

std::string encode(const Translation& translation) {
  std::string reply;
  put(reply, std::span<const Diagnostic>());
  put(reply, translation.warnings);
  put(reply, translation.notes);
  put(reply, ir::serialise(translation.module));
  put(reply, translation.companion_source);
  if (translation.host_source) put(reply, *translation.host_source);
  return reply;
}

std::string encode(const UserError& error) {
  std::string reply;
  put(reply, std::span(&error.diagnostic(), 1));
  return reply;
}

Translation decode(std::string_view reply) {
  for (const Diagnostic& error : take_diagnostics(reply)) throw UserError(error.position, error.message, error.advice);
  Translation translation;
  translation.warnings = take_diagnostics(reply);
  translation.notes = take_diagnostics(reply);
  translation.module = ir::deserialise(take(reply));
  translation.companion_source = take(reply);
  if (!reply.empty()) translation.host_source = take(reply);
  return translation;
}

}  // namespace acctune::frontend::fortran
