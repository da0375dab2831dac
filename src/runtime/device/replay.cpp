#include "runtime/device/replay.h"

#include <algorithm>
#include <cstring>

#include "codegen/signature.h"

namespace acctune::runtime {
namespace {

constexpr size_t kHeadWords = 4;
constexpr size_t kParameterWords = 2;
/// A sequence ends where its first launch comes again, once it is this long, so that the next is likely the same.
constexpr size_t kShortestSequence = 32;
constexpr size_t kLongestSequence = 96;
constexpr size_t kShortestGraph = 4;
constexpr size_t kMostSequences = 128;

}  // namespace

void Replay::add(Function function, const codegen::KernelCode& code, std::int64_t gangs,
                 std::span<void* const> parameters) {
  next_ = {address_of(function.handle), static_cast<std::uint64_t>(gangs), static_cast<std::uint64_t>(code.threads),
           parameters.size()};
  next_.resize(kHeadWords + kParameterWords * parameters.size());
  for (size_t index = 0; index < parameters.size(); ++index) {
    const bool is_value = code.signature->slots[index].kind == codegen::Slot::Kind::Value;
    std::memcpy(&next_[kHeadWords + kParameterWords * index], parameters[index],
                is_value ? sizeof(codegen::Argument::value) : sizeof(DeviceAddress));
  }
  const bool begins_again = count_ >= kShortestSequence &&
                            std::ranges::equal(next_, std::span(held_).first(std::min(next_.size(), held_.size())));
  if (begins_again || count_ >= kLongestSequence) submit();
  held_.insert(held_.end(), next_.begin(), next_.end());
  ++count_;
}

void Replay::launch_each(Stream& stream) {
  for (size_t at = 0; at < held_.size(); at += kHeadWords + kParameterWords * parameters_.size()) {
    parameters_.resize(held_[at + 3]);
    for (size_t index = 0; index < parameters_.size(); ++index)
      parameters_[index] = &held_[at + kHeadWords + kParameterWords * index];
    stream.launch({pointer_to(held_[at])}, static_cast<std::int64_t>(held_[at + 1]), static_cast<int>(held_[at + 2]),
                  parameters_.data());
  }
}

void Replay::submit() {
  if (count_ == 0) return;
  const Graph* graph = nullptr;
  if (count_ >= kShortestGraph) {
    if (graphs_.size() >= kMostSequences)
      std::erase_if(graphs_, [](const auto& entry) { return entry.second == nullptr; });
    std::string key(reinterpret_cast<const char*>(held_.data()), held_.size() * sizeof(std::uint64_t));
    if (const auto known = graphs_.find(key); known != graphs_.end()) {
      if (!known->second) known->second = stream_.capture([this](Stream& recorder) { launch_each(recorder); });
      graph = known->second.get();
    } else if (graphs_.size() < kMostSequences) {
      graphs_.emplace(std::move(key), nullptr);
    }
  }
  graph != nullptr ? graph->launch() : launch_each(stream_);
  held_.clear();
  count_ = 0;
}

}  // namespace acctune::runtime
