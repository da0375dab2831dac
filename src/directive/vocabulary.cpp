#include "directive/vocabulary.h"

#include <array>

namespace acctune::directive {
namespace {

using enum ClauseKind;

template <class... Kinds>
constexpr std::uint64_t set_of(Kinds... kinds) {
  return ((std::uint64_t{1} << static_cast<unsigned>(kinds)) | ...);
}

constexpr auto kQueues = set_of(Async, Wait);
constexpr auto kSizes = set_of(NumGangs, NumWorkers, VectorLength);
constexpr auto kMappings = set_of(Copy, Copyin, Copyout, Create, Present, Deviceptr);
constexpr auto kData = kQueues | kMappings | set_of(If, Default, DeviceType, NoCreate, Attach);
constexpr auto kKernels = kData | kSizes | set_of(Self);
constexpr auto kSerial = kData | set_of(Self, Private, Firstprivate, Reduction);
constexpr auto kLevels = set_of(Gang, Worker, Vector, Seq);
constexpr auto kScheduling = kLevels | set_of(Collapse, Tile, Independent, Auto);
constexpr auto kLoop = kScheduling | set_of(DeviceType, Private, Reduction);
constexpr auto kDeviceChoice = set_of(DeviceType, DeviceNum, If);

constexpr std::uint64_t clauses_of(Kind directive) {
  switch (directive) {
    case Kind::Parallel: return kSerial | kSizes;
    case Kind::Serial: return kSerial;
    case Kind::Kernels: return kKernels;
    case Kind::ParallelLoop: return kSerial | kSizes | kLoop;
    case Kind::SerialLoop: return kSerial | kLoop;
    case Kind::KernelsLoop: return kKernels | kLoop;
    case Kind::Loop: return kLoop;
    case Kind::Data: return kData;
    case Kind::EnterData: return kQueues | set_of(If, Copyin, Create, Attach);
    case Kind::ExitData: return kQueues | set_of(If, Copyout, Delete, Detach, Finalize);
    case Kind::HostData: return set_of(UseDevice, If, IfPresent);
    case Kind::Update: return kQueues | set_of(DeviceType, If, IfPresent, Self, Device);
    case Kind::Declare: return kMappings | set_of(DeviceResident, Link);
    case Kind::Cache: return set_of(Cache);
    case Kind::Atomic: return set_of(Read, Write, Update, Capture);
    case Kind::Routine: return kLevels | set_of(Bind, DeviceType, Nohost);
    case Kind::Wait: return kQueues | set_of(If);
    case Kind::Init:
    case Kind::Shutdown: return kDeviceChoice;
    case Kind::Set: break;
  }
  return kDeviceChoice | set_of(DefaultAsync);
}

constexpr auto kDirectiveWords = std::to_array<DirectiveWord>({
    {"parallel loop", Kind::ParallelLoop},
    {"serial loop", Kind::SerialLoop},
    {"kernels loop", Kind::KernelsLoop},
    {"parallel", Kind::Parallel},
    {"serial", Kind::Serial},
    {"kernels", Kind::Kernels},
    {"loop", Kind::Loop},
    {"data", Kind::Data},
    {"enter data", Kind::EnterData},
    {"exit data", Kind::ExitData},
    {"host_data", Kind::HostData},
    {"update", Kind::Update},
    {"declare", Kind::Declare},
    {"cache", Kind::Cache},
    {"atomic", Kind::Atomic},
    {"routine", Kind::Routine},
    {"wait", Kind::Wait},
    {"init", Kind::Init},
    {"shutdown", Kind::Shutdown},
    {"set", Kind::Set},
});

constexpr auto kClauseWords = std::to_array<ClauseWord>({
    {"async", Async, Form::OptionalExpression},
    {"wait", Wait, Form::Wait},
    {"if", If, Form::Expression},
    {"self", Self, Form::OptionalExpression},
    {"host", Self, Form::Variables},
    {"default", Default, Form::Names},
    {"device_type", DeviceType, Form::Names},
    {"dtype", DeviceType, Form::Names},
    {"device_num", DeviceNum, Form::Expression},
    {"default_async", DefaultAsync, Form::Expression},
    {"num_gangs", NumGangs, Form::Expressions},
    {"num_workers", NumWorkers, Form::Expression},
    {"vector_length", VectorLength, Form::Expression},
    {"copy", Copy, Form::Variables},
    {"pcopy", Copy, Form::Variables, true},
    {"present_or_copy", Copy, Form::Variables, true},
    {"copyin", Copyin, Form::Variables},
    {"pcopyin", Copyin, Form::Variables, true},
    {"present_or_copyin", Copyin, Form::Variables, true},
    {"copyout", Copyout, Form::Variables},
    {"pcopyout", Copyout, Form::Variables, true},
    {"present_or_copyout", Copyout, Form::Variables, true},
    {"create", Create, Form::Variables},
    {"pcreate", Create, Form::Variables, true},
    {"present_or_create", Create, Form::Variables, true},
    {"no_create", NoCreate, Form::Variables},
    {"present", Present, Form::Variables},
    {"deviceptr", Deviceptr, Form::Variables},
    {"attach", Attach, Form::Variables},
    {"detach", Detach, Form::Variables},
    {"delete", Delete, Form::Variables},
    {"device_resident", DeviceResident, Form::Variables},
    {"link", Link, Form::Variables},
    {"use_device", UseDevice, Form::Variables},
    {"device", Device, Form::Variables},
    {"finalize", Finalize, Form::Nothing},
    {"if_present", IfPresent, Form::Nothing},
    {"private", Private, Form::Variables},
    {"firstprivate", Firstprivate, Form::Variables},
    {"reduction", Reduction, Form::Reduction},
    {"collapse", Collapse, Form::Expression},
    {"tile", Tile, Form::Expressions},
    {"gang", Gang, Form::Gang},
    {"worker", Worker, Form::OptionalExpression},
    {"vector", Vector, Form::OptionalExpression},
    {"seq", Seq, Form::Nothing},
    {"independent", Independent, Form::Nothing},
    {"auto", Auto, Form::Nothing},
    {"bind", Bind, Form::Expression},
    {"nohost", Nohost, Form::Nothing},
    {"read", Read, Form::Nothing},
    {"write", Write, Form::Nothing},
    {"update", Update, Form::Nothing},
    {"capture", Capture, Form::Nothing},
    {"cache", Cache, Form::Variables},
});

constexpr auto kCOperators = std::to_array<OperatorWord>({
    {"+", Operator::Add},
    {"*", Operator::Multiply},
    {"max", Operator::Max},
    {"min", Operator::Min},
    {"&", Operator::BitAnd},
    {"|", Operator::BitOr},
    {"^", Operator::BitXor},
    {"&&", Operator::And},
    {"||", Operator::Or},
});

constexpr auto kFortranOperators = std::to_array<OperatorWord>({
    {"+", Operator::Add},
    {"*", Operator::Multiply},
    {"max", Operator::Max},
    {"min", Operator::Min},
    {"iand", Operator::BitAnd},
    {"ior", Operator::BitOr},
    {"ieor", Operator::BitXor},
    {".and.", Operator::And},
    {".or.", Operator::Or},
    {".eqv.", Operator::Eqv},
    {".neqv.", Operator::Neqv},
});

}  // namespace

std::span<const DirectiveWord> directive_words() { return kDirectiveWords; }

std::span<const ClauseWord> clause_words() { return kClauseWords; }

std::span<const OperatorWord> operator_words(Dialect dialect) {
  if (dialect == Dialect::C) return kCOperators;
  return kFortranOperators;
}

bool allows(Kind directive, ClauseKind clause) { return (clauses_of(directive) & set_of(clause)) != 0; }

bool may_follow_device_type(ClauseKind clause) {
  return ((kQueues | kSizes | kScheduling | set_of(Bind, DeviceType)) & set_of(clause)) != 0;
}

bool has_device_groups(Kind directive) {
  return directive != Kind::Init && directive != Kind::Shutdown && directive != Kind::Set;
}

}  // namespace acctune::directive
