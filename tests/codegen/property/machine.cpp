#include "codegen/property/machine.h"

#include <dlfcn.h>

#include <cstdlib>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "codegen/outlined.h"
#include "codegen/property/schedules.h"
#include "runtime/device/devices.h"
#include "runtime/device/launcher.h"
#include "runtime/jit/compiler.h"
#include "support/process.h"

namespace acctune::test {
namespace {

using codegen::Argument;

/// There are always two at least.
size_t schedule_count() {
  const char* count = std::getenv("ACCTUNE_TEST_SCHEDULES");
  return count != nullptr ? std::stoul(count) : 6;
}

/// The host compiler ignores the directives, so this shares no code with what is tested.
State run_sequentially(const std::string& source, State state) {
  const TemporaryFolder folder("acctune test");
  write_file(folder.path() / "run.c", source);
  const Outcome built =
      run({.arguments = {"gcc", "-w", "-shared", "-fPIC", "run.c", "-o", "run.so"}, .folder = folder.path()});
  if (!built.succeeded()) throw std::runtime_error(built.errors);
  const std::unique_ptr<void, int (*)(void*)> library(dlopen((folder.path() / "run.so").c_str(), RTLD_NOW), dlclose);
  std::vector<std::int64_t*> arrays;
  for (auto& [name, values] : state) arrays.push_back(values.data());
  reinterpret_cast<void (*)(std::int64_t**)>(dlsym(library.get(), "run"))(arrays.data());
  return state;
}

/// A region's data on a device, each variable in an allocation of its own.
class Data {
 public:
  Data(runtime::Device& device, runtime::Stream& stream, const codegen::Outline& outline, State initial)
      : stream_(stream), outline_(outline), state_(std::move(initial)) {
    arguments.resize(outline.parameters.size());
    for (size_t index = 0; index < arguments.size(); ++index) {
      const codegen::OutlineParameter& parameter = outline.parameters[index];
      const auto* values = values_of(index);
      if (values != nullptr) arguments[index].set(values->front());
      const bool is_temporary = parameter.origin == codegen::Origin::Temporary;
      const runtime::Buffer& buffer =
          buffers_.emplace_back(device, is_temporary ? codegen::temporary_bytes(outline, index, arguments)
                                                     : Bytes(8 * (values != nullptr ? values->size() : 1)));
      if (values != nullptr) stream.upload(buffer.address(), values->data(), buffer.size());
      if (parameter.passing == ir::Passing::SharedScalar)
        arguments[index].source = arguments[index].result = buffer.address();
      if (parameter.passing != ir::Passing::Array) continue;
      arguments[index].set(buffer.address());
      arguments[index].extent = {buffer.address(), buffer.address() + buffer.size().count()};
    }
    stream.synchronise();
  }

  State download() {
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (auto* values = values_of(index))
        stream_.download(values->data(), buffers_[index].address(), buffers_[index].size());
    }
    stream_.synchronise();
    return state_;
  }

  std::vector<Argument> arguments;

 private:
  std::vector<std::int64_t>* values_of(size_t index) {
    const auto found = state_.find(outline_.parameters[index].name);
    return found == state_.end() || outline_.parameters[index].origin != codegen::Origin::Host ? nullptr
                                                                                               : &found->second;
  }

  runtime::Stream& stream_;
  const codegen::Outline& outline_;
  State state_;
  std::vector<runtime::Buffer> buffers_;
};

struct Variant {
  ir::Schedule schedule;
  codegen::KernelCode code;
};

/// By kernel, then by trial. The facts do not change with the counters of these programs' host loops.
std::vector<std::vector<Variant>> make_variants(const codegen::Outline& outline, codegen::Arguments arguments,
                                                const codegen::Target& target, Dice& dice,
                                                const std::vector<ir::Schedule>& given = {}) {
  std::vector<std::vector<Variant>> variants;
  for (const codegen::Kernel& kernel : outline.kernels) {
    const codegen::Situation situation(kernel, arguments, target);
    variants.emplace_back();
    for (const ir::Schedule& schedule : given.empty() ? random_schedules(situation, dice, schedule_count()) : given) {
      // The general variant must be right wherever the special one is.
      codegen::Facts facts = situation.facts_for(schedule);
      facts.no_overlap = facts.no_overlap && dice.chance(70);
      facts.fits_32_bits = facts.fits_32_bits && dice.chance(80);
      variants.back().push_back({schedule, codegen::generate(kernel, schedule, facts, target,
                                                             {.checked = dice.chance(10) || !given.empty()})});
    }
  }
  return variants;
}

std::string compile_all(const std::vector<std::vector<Variant>>& variants, const codegen::Target& target) {
  std::map<std::string, const codegen::KernelCode*> distinct;
  for (const auto& of_kernel : variants) {
    for (const Variant& variant : of_kernel) distinct[variant.code.entry] = &variant.code;
  }
  std::vector<const codegen::KernelCode*> codes;
  codes.reserve(distinct.size());
  for (const auto& [entry, code] : distinct) codes.push_back(code);
  return runtime::compile(codes, target).binary;
}

std::string first_difference(const State& found, const State& expected) {
  for (const auto& [name, values] : expected) {
    const auto [wrong, right] = std::ranges::mismatch(found.at(name), values);
    if (right != values.end()) return fmt::format("{}[{}] is {}, not {}", name, right - values.begin(), *wrong, *right);
  }
  return {};
}

/// Starting a GPU takes longer than a test.
runtime::Device& started(runtime::DeviceKind kind) {
  static auto& devices = *new std::map<runtime::DeviceKind, std::unique_ptr<runtime::Device>>;
  if (!devices.contains(kind)) devices[kind] = runtime::open_device(kind, 0);
  return *devices[kind];
}

}  // namespace

std::vector<int> seeds(int count) {
  const char* range = std::getenv("ACCTUNE_TEST_SEEDS");
  const std::string text = range != nullptr ? range : fmt::format("0:{}", count);
  std::vector<int> all;
  for (int seed = std::stoi(text); seed < std::stoi(text.substr(text.find(':') + 1)); ++seed) all.push_back(seed);
  return all;
}

void expect_sequential_result(runtime::DeviceKind kind, int seed, const std::string& region,
                              const std::vector<ir::Schedule>& schedules) {
  Dice dice(seed);
  const std::string source = random_program(dice, region);
  SCOPED_TRACE(source);
  const State initial = random_state(dice);
  const State expected = run_sequentially(source, initial);
  const codegen::Outline outline = outline_of(source);

  runtime::Device& device = started(kind);
  const codegen::Target& target = device.info().target;
  const auto stream = device.make_stream();
  runtime::Launcher launcher(device, *stream);
  const auto variants =
      make_variants(outline, Data(device, *stream, outline, initial).arguments, target, dice, schedules);
  const auto program = device.load(compile_all(variants, target));
  for (size_t trial = 0; trial < variants.front().size(); ++trial) {
    std::string tried;
    for (const auto& of_kernel : variants)
      tried += fmt::format("// {}\n{}", ir::to_string(of_kernel[trial].schedule), of_kernel[trial].code.source);
    SCOPED_TRACE(tried);
    Data data(device, *stream, outline, initial);
    codegen::for_each_launch(outline, data.arguments, [&](size_t kernel) {
      if (codegen::is_branched_around(outline.kernels[kernel], data.arguments)) return;
      const Variant& variant = variants[kernel][trial];
      launcher.launch(program->function(variant.code.entry), variant.code,
                      codegen::geometry_of(variant.code, variant.schedule, data.arguments, target), data.arguments);
    });
    State found;
    ASSERT_NO_THROW(found = data.download());
    ASSERT_EQ(first_difference(found, expected), "");
    ASSERT_FALSE(launcher.take_fault());
  }
}

std::string cuda_text(int seed) {
  Dice dice(seed);
  const codegen::Outline outline = outline_of(random_program(dice));
  runtime::Device& device = started(runtime::DeviceKind::Nvidia);
  const auto stream = device.make_stream();
  const Data data(device, *stream, outline, random_state(dice));
  std::string text;
  for (const auto& of_kernel : make_variants(outline, data.arguments, device.info().target, dice)) {
    for (const Variant& variant : of_kernel) text += variant.code.source;
  }
  return text;
}

void expect_to_compile(const codegen::Target& target, int seed) {
  Dice dice(seed);
  const std::string source = random_program(dice);
  SCOPED_TRACE(source);
  EXPECT_FALSE(compile_all(make_variants(outline_of(source), {}, target, dice), target).empty());
}

}  // namespace acctune::test
