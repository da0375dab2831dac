#include "search/replay/image.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include <fmt/format.h>

#include "runtime/capture/capture.h"
#include "runtime/capture/data_file.h"
#include "search/statistics.h"

namespace acctune::search {
namespace {

using codegen::Extent;
using codegen::ParameterUse;
using runtime::size_of;

/// For comparing with a snapshot on the host.
constexpr size_t kStagingBytes = 32 << 20;

bool is_fixed(const Extent& block) {
  return block.begin - runtime::kFixedAddresses < runtime::kFixedAddressRange.count();
}

/// The whole granules that the blocks at fixed addresses lie in.
std::vector<Extent> granules_under(std::span<const Extent> blocks) {
  const std::uint64_t granule = runtime::kFixedAddressGranule.count();
  std::vector<Extent> runs;
  for (const Extent& block : blocks) {
    if (!is_fixed(block)) continue;
    const DeviceAddress begin = block.begin / granule * granule;
    if (runs.empty() || runs.back().end < begin) runs.push_back({begin});
    runs.back().end = round_up(block.end, granule);
  }
  return runs;
}

void add_use(ParameterUse& all, const ParameterUse& use) {
  all.read = all.read || use.read;
  if (!use.written) return;
  const ir::Type type = ir::part_type(use.written_type);
  all.written_type = all.written && all.written_type != type ? ir::Type::Void : type;
  all.written = true;
  all.rounds_by_schedule = all.rounds_by_schedule || use.rounds_by_schedule;
}

double real_at(const std::byte* bytes, ir::Type type) {
  float single = 0;
  double twice = 0;
  if (type == ir::Type::Float32) {
    std::memcpy(&single, bytes, sizeof single);
    return single;
  }
  std::memcpy(&twice, bytes, sizeof twice);
  return twice;
}

/// The median size of the values that changed, in windows spread over the block.
double typical_size(const Snapshot& before, const Snapshot& after, size_t size, ir::Type type) {
  constexpr size_t kWindow = 4096;
  constexpr size_t kWindows = 32;
  const size_t element = ir::size_of(type);
  std::vector<double> sizes;
  std::array<std::byte, kWindow> old{};
  std::array<std::byte, kWindow> now{};
  for (size_t offset = 0; offset < size; offset += round_up(size / kWindows + 1, kWindow)) {
    const size_t length = std::min(kWindow, size - offset);
    before.download(old.data(), offset, Bytes(length));
    after.download(now.data(), offset, Bytes(length));
    for (size_t at = 0; at + element <= length; at += element) {
      const double value = real_at(&now[at], type);
      if (std::memcmp(&old[at], &now[at], element) != 0 && std::isfinite(value)) sizes.push_back(std::abs(value));
    }
  }
  return sizes.empty() ? 0 : median(sizes);
}

std::string value_text(const std::byte* bytes, ir::Type type) {
  if (type == ir::Type::Float32) return fmt::to_string(static_cast<float>(real_at(bytes, type)));
  if (type == ir::Type::Float64) return fmt::to_string(real_at(bytes, type));
  const int spare_bits = 64 - 8 * ir::size_of(type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, ir::size_of(type));
  return ir::is_signed(type) ? fmt::to_string(static_cast<std::int64_t>(bits << spare_bits) >> spare_bits)
                             : fmt::to_string(bits);
}

}  // namespace

Image::Image(runtime::Device& device, runtime::Stream& stream, Comparer& comparer, const Problem& problem,
             double fast_math_tolerance)
    : device_(device),
      stream_(stream),
      comparer_(comparer),
      problem_(problem),
      fast_math_tolerance_(fast_math_tolerance),
      arguments_(problem.group().capture->arguments) {
  place_blocks();
  relocate_pointers();
  place_scalars();
  // Outputs first, since they need the room on the device most.
  for (const bool written : {true, false}) {
    for (Block& block : blocks_) {
      if (block.use.written == written) block.captured.emplace(device_, stream_, block.extent, block.in_file);
    }
  }
}

void Image::place_blocks() {
  const runtime::Capture& capture = *problem_.group().capture;
  const codegen::Kernel& kernel = problem_.kernel();
  for (const Extent& run : granules_under(capture.blocks)) fixed_memory_.emplace_back(device_, run.begin, size_of(run));
  std::vector<Extent> places;
  size_t offset = 0;
  for (const Extent& old : capture.blocks) {
    const DeviceAddress begin =
        is_fixed(old) ? old.begin : moved_memory_.emplace_back(device_, old.begin, size_of(old)).address();
    places.push_back({begin, begin + size_of(old).count()});
    Block& block = blocks_.emplace_back("data reached through a stored pointer", places.back());
    block.in_file = file_.part(offset, size_of(old));
    offset += size_of(old).count();
    block.use.read = kernel.follows_loaded_pointers;
    if (kernel.writes_untracked_memory) {
      ParameterUse anywhere = kernel.untracked_writes;
      anywhere.written = true;
      add_use(block.use, anywhere);
    }
  }
  runtime::load_blocks(stream_, places, capture.file);
}

void Image::relocate_pointers() {
  const codegen::Kernel& kernel = problem_.kernel();
  const std::vector<Extent>& old = problem_.group().capture->blocks;
  for (size_t parameter = 0; parameter < arguments_.size(); ++parameter) {
    codegen::Argument& argument = arguments_[parameter];
    if (!kernel.uses[parameter].used || !runtime::is_pointer(kernel, parameter) || !argument.extent.is_known())
      continue;
    const size_t index = std::ranges::upper_bound(old, argument.extent.begin, {}, &Extent::end) - old.begin();
    Block& block = blocks_.at(index);
    const DeviceAddress shift = block.extent.begin - old[index].begin;
    argument.set(argument.get<DeviceAddress>() + shift);
    argument.extent = {argument.extent.begin + shift, argument.extent.end + shift};
    if (!block.use.used || kernel.uses[parameter].written) {
      block.name = fmt::format("'{}'", kernel.region.code[kernel.region.parameters[parameter].variable].name);
    }
    block.use.used = true;
    add_use(block.use, kernel.uses[parameter]);
  }
}

void Image::place_scalars() {
  const codegen::Kernel& kernel = problem_.kernel();
  for (size_t parameter = 0; parameter < arguments_.size(); ++parameter) {
    codegen::Argument& argument = arguments_[parameter];
    if (!runtime::is_shared_scalar(kernel, parameter) || (argument.source == 0 && argument.result == 0)) continue;
    const ir::Parameter& declared = kernel.region.parameters[parameter];
    const ir::Variable& variable = kernel.region.code[declared.variable];
    const Bytes size(ir::size_of(variable.type));
    const DeviceAddress cell = moved_memory_.emplace_back(device_, 0, size).address();
    stream_.upload(cell, argument.value.data(), size);
    Block block{fmt::format("'{}'", variable.name), {cell, cell + size.count()}, kernel.uses[parameter], true};
    block.use.read = argument.source != 0;
    block.use.written_type = ir::part_type(variable.type);
    if (argument.source != 0) argument.source = cell;
    if (argument.result != 0) argument.result = cell;
    // What is left in a scalar that nothing reads again may differ from one schedule to the next.
    block.is_compared = declared.live_after;
    blocks_.push_back(std::move(block));
  }
  stream_.synchronise();
}

void Image::restore_outputs() const {
  for (const Block& block : blocks_) {
    if (block.use.written) block.captured->restore();
  }
}

void Image::restore_overwritten_inputs() const {
  for (const Block& block : blocks_) {
    if (block.use.written && block.use.read) block.captured->restore();
  }
}

void Image::restore_all() const {
  for (const Block& block : blocks_) block.captured->restore();
}

bool Image::overwrites_inputs() const {
  return std::ranges::any_of(blocks_, [](const Block& block) { return block.use.written && block.use.read; });
}

void Image::keep_as_reference() {
  for (Block& block : blocks_) {
    if (!block.use.written) continue;
    block.reference.emplace(device_, stream_, block.extent);
    if ((block.use.rounds_by_schedule || fast_math_tolerance_ > 0) && ir::is_real(block.use.written_type)) {
      block.scale =
          typical_size(*block.captured, *block.reference, size_of(block.extent).count(), block.use.written_type);
    }
  }
}

/// A sum of n terms is off by at most n roundings, and in any order that a schedule makes, by about the root of that.
/// The floors leave room for some cancellation.
Leeway Image::leeway_of(const Block& block, Role role) const {
  const ir::Type type = block.use.written_type;
  if (role == Role::Approximate && block.use.written) {
    const Leeway exact = leeway_of(block, Role::Variant);
    return {type, std::max(exact.single, fast_math_tolerance_), std::max(exact.twice, fast_math_tolerance_),
            block.scale};
  }
  if (role == Role::Repeat || !block.use.rounds_by_schedule) return {};
  const double values =
      static_cast<double>(size_of(block.extent).count()) / (ir::is_real(type) ? ir::size_of(type) : 8);
  double terms = problem_.iterations() / std::max(values, 1.0);
  for (const std::int64_t trips : problem_.key().shape) terms = std::max(terms, static_cast<double>(trips));
  const double roundings = role == Role::Variant ? std::min(terms, 8 * std::sqrt(terms)) : terms;
  return {type, std::max(FLT_EPSILON * roundings, 1e-5), std::max(DBL_EPSILON * roundings, 1e-10), block.scale};
}

double Image::rounding() const {
  double largest = 0;
  for (const Block& block : blocks_) {
    const Leeway leeway = leeway_of(block, Role::Variant);
    if (leeway.type == ir::Type::Float64) largest = std::max(largest, leeway.twice);
    if (leeway.type == ir::Type::Float32 || leeway.type == ir::Type::Void) largest = std::max(largest, leeway.single);
  }
  return largest;
}

std::optional<std::string> Image::difference(Role role) {
  largest_error_ = 0;
  for (const bool written : {true, false}) {
    if (written && problem_.kernel().is_order_dependent) continue;
    for (const Block& block : blocks_) {
      if (block.use.written != written || !block.is_compared) continue;
      if (block.is_scalar && role == Role::SequentialSample) continue;
      if (auto found = difference_in(block, role)) return found;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Image::difference_in(const Block& block, Role role) {
  const Snapshot& expected = block.use.written ? *block.reference : *block.captured;
  const bool only_changes = role == Role::SequentialSample && block.use.written;
  const size_t size = size_of(block.extent).count();
  // Two pieces must fit in the sixteenth of the device that snapshots leave free.
  const size_t piece = std::min(kStagingBytes, round_up<size_t>(device_.info().memory.count() / 64, 4096));
  const size_t step = expected.is_on_device() && block.captured->is_on_device() ? size : piece;
  AlignedLike expected_staging;
  AlignedLike captured_staging;
  for (size_t offset = 0; offset < size; offset += step) {
    const Bytes length(std::min(step, size - offset));
    Differences found = comparer_.compare(block.extent.begin + offset, expected.piece(offset, length, expected_staging),
                                          only_changes ? block.captured->piece(offset, length, captured_staging) : 0,
                                          length, leeway_of(block, role));
    found.first += offset;
    largest_error_ = std::max(largest_error_, found.largest_error);
    if (found.count > 0) return describe(block, expected, found);
  }
  return std::nullopt;
}

std::string Image::describe(const Block& block, const Snapshot& expected, const Differences& found) const {
  if (!block.use.written) return fmt::format("{} was overwritten at byte {}", block.name, found.first);
  const ir::Type type = block.use.written_type == ir::Type::Void ? ir::Type::UInt8 : block.use.written_type;
  const size_t element = ir::size_of(type);
  const size_t index = found.first / element;
  if (index >= size_of(block.extent).count() / element) return fmt::format("{} differs", block.name);
  std::array<std::byte, sizeof(double)> value{};
  std::array<std::byte, sizeof(double)> wanted{};
  stream_.download(value.data(), block.extent.begin + index * element, Bytes(element));
  stream_.synchronise();
  expected.download(wanted.data(), index * element, Bytes(element));
  return fmt::format("{}{} is {} instead of {}", block.is_scalar ? "" : fmt::format("element {} of ", index),
                     block.name, value_text(value.data(), type), value_text(wanted.data(), type));
}

}  // namespace acctune::search
