#include "runtime/launch/rehearsal.h"

#include <array>
#include <iomanip>
#include <ranges>
#include <sstream>
#include <utility>

#include <fmt/ranges.h>

#include "runtime/environment.h"
#include "runtime/jit/compiler.h"
#include "runtime/jit/kernel_cache.h"

namespace acctune::runtime {
namespace {

constexpr size_t kMostRecipes = 256;
/// These are prepared even if the driver is ready first.
constexpr size_t kFewestRecipes = 8;

KernelCache cache_for(const DeviceInfo& device) {
  return {KernelCache::default_folder(), compiler_identity(device.target)};
}

template <class Numbers>
std::string counted(const Numbers& numbers) {
  return fmt::format("{} {}", std::ranges::size(numbers), fmt::join(numbers, " "));
}

template <class Number>
std::vector<Number> read_counted(std::istream& in) {
  size_t count = 0;
  in >> count;
  std::vector<Number> numbers(count);
  for (Number& number : numbers) in >> number;
  return numbers;
}

std::string to_line(const Recipe& recipe) {
  const codegen::Facts& facts = recipe.facts;
  return fmt::format("{} {} {} {} {:?} {:d} {:d} {} {} {} {} {}\n", recipe.region->home, recipe.region->index,
                     recipe.kernel, recipe.region->outline.kernels[recipe.kernel].hash, recipe.schedule,
                     facts.no_overlap, facts.fits_32_bits, counted(facts.proven), counted(facts.aligned),
                     counted(facts.overhangs), counted(std::views::keys(facts.sizes)),
                     counted(std::views::values(facts.sizes)));
}

std::optional<Recipe> read_recipe(std::istream& in) {
  Recipe recipe;
  codegen::Facts& facts = recipe.facts;
  size_t module = 0;
  size_t region = 0;
  std::string hash;
  in >> module >> region >> recipe.kernel >> hash >> std::quoted(recipe.schedule);
  in >> facts.no_overlap >> facts.fits_32_bits;
  facts.proven = read_counted<int>(in);
  facts.aligned = read_counted<size_t>(in);
  facts.overhangs = read_counted<int>(in);
  const auto folded = read_counted<size_t>(in);
  const auto sizes = read_counted<std::int64_t>(in);
  if (!in) return std::nullopt;
  for (size_t k = 0; k < folded.size(); ++k) facts.sizes[folded[k]] = sizes.at(k);
  recipe.region = &region_in(module, region);
  return recipe.region->outline.kernels.at(recipe.kernel).hash == hash ? std::optional(recipe) : std::nullopt;
}

}  // namespace

Rehearsal::Rehearsal(DeviceInfo device, codegen::CodeOptions options)
    : device_(std::move(device)), options_(options), thread_([this](const std::stop_token& stop) {
        try {
          prepare(stop);
        } catch (const std::exception&) {
          // The launch that needs the kernel meets the same trouble, and says where.
          return;
        }
      }) {}

void Rehearsal::prepare(const std::stop_token& stop) {
  KernelCache cache = cache_for(device_);
  key_ = fmt::format("recipes 2 {} {} {}", program_hash(), device_.key.name, environment("ACCTUNE_DB", "acctune.db"));
  last_run_ = cache.find(key_).value_or("");
  std::istringstream lines(last_run_);
  while (prepared_.size() < kFewestRecipes || !stop.stop_requested()) {
    std::optional<Recipe> recipe = read_recipe(lines);
    if (!recipe) return;
    codegen::KernelCode code =
        codegen::generate(recipe->region->outline.kernels[recipe->kernel], ir::parse_schedule(recipe->schedule),
                          recipe->facts, device_.target, options_);
    auto binary = cache.find(codegen::translation_unit(std::array{&std::as_const(code)}, device_.target));
    if (!binary) return;
    prepared_.push_back({std::move(*recipe), std::move(code), std::move(*binary)});
  }
}

std::vector<PreparedKernel> Rehearsal::finish() {
  thread_ = {};
  return std::move(prepared_);
}

void Rehearsal::remember(const std::vector<Recipe>& used) const {
  std::string lines;
  for (const Recipe& recipe : used | std::views::take(kMostRecipes)) lines += to_line(recipe);
  if (!key_.empty() && lines != last_run_) cache_for(device_).store(key_, lines);
}

}  // namespace acctune::runtime
