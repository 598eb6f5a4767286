// Accesses to memory, whether by an operator, a built-in function or inline assembly.
#include <clang/AST/RecordLayout.h>
#include <fmt/core.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

#include "check/instrument/rewrite/rewriter.hpp"
#include "check/report/image_rules.hpp"

namespace cltally::check {
namespace {
using namespace clang;

QualType pointee_of(const Expr* pointer) {
  return pointer->isLValue() ? pointer->getType() : pointer->getType()->getPointeeType();
}

const char* space_name(QualType type) {
  switch (type.getAddressSpace()) {
    case LangAS::opencl_global:
      return "global";
    case LangAS::opencl_local:
      return "local";
    case LangAS::opencl_constant:
      return "constant";
    case LangAS::opencl_generic:
      return "generic";
    default:
      return "private";
  }
}

/// The first number in a name such as vload_half4 or .v2.u32.
unsigned number_in(StringRef name, unsigned otherwise) {
  unsigned number = 0;
  return name.drop_until(llvm::isDigit).consumeInteger(10, number) ? otherwise : number;
}

/// The array that is subscripted, if it is one and not a pointer.
const Expr* array_of(const ArraySubscriptExpr& subscript) {
  const Expr* base = subscript.getBase()->IgnoreParenImpCasts();
  return base->getType()->isConstantArrayType() ? base : nullptr;
}

/// True of f().values[i], which has no address.
bool is_in_temporary(const Expr* part) {
  part = part->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(part))
    return !member->isArrow() && is_in_temporary(member->getBase());
  const auto* subscript = dyn_cast<ArraySubscriptExpr>(part);
  if (subscript == nullptr) return !part->isLValue();
  return array_of(*subscript) != nullptr && is_in_temporary(array_of(*subscript));
}

}  // namespace

std::string Rewriter::pointer_type(const Expr* pointer) const {
  std::string type =
      spelling_of(pointer->isLValue() ? unit_->ast->getPointerType(pointer->getType()) : pointer->getType());
  if (!type.empty()) return type;
  for (unsigned token = begin_of(pointer); token < end_of(pointer); ++token)
    type += unit_->tokens[token] + " ";
  return fmt::format("__typeof__({}({}) + 0)", pointer->isLValue() ? "&" : "", type);
}

std::string Rewriter::digest_of(const std::string& value, QualType type) const {
  const auto* vector = type->getAs<ExtVectorType>();  // One of three lanes has a fourth that means nothing.
  return fmt::format(
      "_ck_digest(&{}, {})", value,
      vector == nullptr ? size_of(type) : size_of(vector->getElementType()) * vector->getNumElements());
}

/// Also rewrites the indices and pointers inside the lvalue.
Rewriter::Place Rewriter::place_of(const Expr* lvalue) {
  expression(lvalue, lost);
  Place place{.size = size_of(lvalue->getType()), .alignment = alignment_of(lvalue->getType())};
  for (place.core = lvalue->IgnoreParens(); !place.is_pointer; place.core = place.core->IgnoreParens()) {
    const auto* subscript = dyn_cast<ArraySubscriptExpr>(place.core);
    if (const auto* member = dyn_cast<MemberExpr>(place.core)) {
      place.offset += unit_->ast->getFieldOffset(member->getMemberDecl()) / 8;
      place.is_pointer = member->isArrow();
      place.core = member->getBase();
    } else if (const auto* lanes = dyn_cast<ExtVectorElementExpr>(place.core)) {
      llvm::SmallVector<std::uint32_t, 16> indices;
      lanes->getEncodedElementAccess(indices);
      const auto [first, last] = std::minmax_element(indices.begin(), indices.end());
      place.is_pointer = lanes->isArrow();
      place.core = lanes->getBase();
      const QualType vector =
          place.is_pointer ? place.core->getType()->getPointeeType() : place.core->getType();
      place.alignment = size_of(vector->castAs<ExtVectorType>()->getElementType());
      place.offset = *first * place.alignment;
      place.size = (*last - *first + 1) * place.alignment;
    } else if (subscript != nullptr && subscript->getBase()->getType()->isVectorType()) {
      place.core = subscript->getBase();
      place.offset = 0;
      place.size = size_of(place.core->getType());
    } else {
      break;
    }
  }

  const auto* name = dyn_cast<DeclRefExpr>(place.core);
  if (name != nullptr && !is_shared(name->getType())) place.variable = dyn_cast<VarDecl>(name->getDecl());
  const auto* unary = dyn_cast<UnaryOperator>(place.core);
  place.is_in_memory =
      place.is_pointer || isa<ArraySubscriptExpr>(place.core) ||
      (unary != nullptr && unary->getOpcode() == UO_Deref) ||
      (name != nullptr && is_shared(name->getType()) && !name->getType()->isOpenCLSpecificType());
  if (!place.is_pointer && is_in_temporary(place.core)) {
    check_rows(place.core, _ck_reads);
    place.is_in_memory = false;
  }
  if (place.is_in_memory) place.alignment = std::min(place.alignment, alignment_of(pointee_of(place.core)));
  return place;
}

void Rewriter::check_rows(const Expr* lvalue, unsigned how) {
  const Expr* step = lvalue->IgnoreParens();
  if (const auto* member = dyn_cast<MemberExpr>(step); member != nullptr && !member->isArrow())
    return check_rows(member->getBase(), how);
  const auto* subscript = dyn_cast<ArraySubscriptExpr>(step);
  const Expr* array = subscript == nullptr ? nullptr : array_of(*subscript);
  if (array == nullptr || isa<DeclRefExpr>(array)) return;
  check_rows(array, how);
  const std::uint64_t length = unit_->ast->getAsConstantArrayType(array->getType())->getSize().getZExtValue();
  Expr::EvalResult index;
  // A last member of length one is the old way to declare a list of any length.
  if (length <= 1 ||
      (subscript->getIdx()->EvaluateAsInt(index, *unit_->ast) && index.Val.getInt().getZExtValue() < length))
    return;
  const unsigned site = add_site(*subscript);
  plan_.sites[site].how = how;
  plan_.sites[site].row_length = length;
  replace(subscript->getIdx(), fmt::format("_ck_row(_CK, {}, {}.info, {}, {})", site, origin_of(array),
                                           text(subscript->getIdx()), length));
}

std::string Rewriter::checked_pointer(const Access& access, const std::string& pointer) {
  const QualType type = pointee_of(access.pointer);
  const std::string_view space = space_name(type);
  const unsigned labels = flow_.labels(access.pointer) | flow_.labels(access.index);
  const unsigned sources = labels & (from_local_id | from_group_id | from_data | from_counter);
  const bool writes = (access.how & _ck_writes) != 0;
  const bool by_local_id =
      access.how == _ck_reads && sources == from_local_id && (space == "global" || space == "constant");

  const unsigned number = add_site(*access.at, access.fate);
  CheckSite& site = plan_.sites[number];
  site.how |= access.how | (by_local_id ? _ck_by_local_id : 0);
  site.size = access.size;
  site.is_shared = is_shared(type);
  site.by_counter = (labels & from_counter) != 0;
  site.by_data = (labels & from_data) != 0;
  if (site.is_shared) {
    const auto loop = llvm::find_if(frames_, [](const Frame& frame) { return frame.is_body; });
    shared_sites_[number] = {function_, begin_of(loop == frames_.end() ? access.at : loop->statement)};
    if ((access.how & _ck_releases) != 0) releases_.push_back({function_, begin_of(access.at)});
  }
  for (const VarDecl* root : site.is_shared&& writes ? flow_.roots(access.pointer) : Variables()) {
    if (!numbers_.contains(root)) continue;
    CheckVariable& variable = plan_.variables[numbers_[root]];
    if (variable.first_write == 0) variable.first_write = static_cast<int>(number);
    variable.appended_to = variable.appended_to || site.by_counter;
    variable.scattered = variable.scattered || site.by_data;
    variable.per_group = variable.per_group && sources == from_group_id;
  }

  // The compiler may load the whole vector to get at one lane.
  const bool has_lanes = isa<ExtVectorElementExpr>(access.at->IgnoreParenImpCasts()) || access.offset != 0 ||
                         access.size < size_of(type);
  const std::uint64_t room =
      std::bit_ceil(has_lanes ? std::max<std::uint64_t>(std::min<std::uint64_t>(size_of(type), 256),
                                                        access.offset % 128 + access.size)
                              : access.size);
  plan_.sink_bytes = std::max(plan_.sink_bytes, room);
  if (space == "local" || space == "generic") local_sink_ = std::max(local_sink_, room);
  if (space == "private" || space == "generic") private_sink_ = std::max(private_sink_, room);
  uses_generic_ = uses_generic_ || space == "generic";
  return fmt::format("_ck_{}(_CK, {}, ({} char*)({}), {}, {}, {}, {}, {}, {})", space,
                     origin_of(access.pointer), space == "generic" ? "" : space, pointer, access.offset,
                     access.size, access.alignment, number, plan_.sites[number].how, access.digest);
}

std::string Rewriter::check_place(const Place& place, const Expr& at, unsigned how, Fate fate,
                                  const std::string& digest, bool is_named_twice) {
  if (!place.is_pointer) check_rows(place.core, how);
  const std::string checked =
      checked_pointer({&at, place.core, place.size, place.alignment, how, fate, digest, place.offset},
                      (place.is_pointer ? "" : "&") + text(place.core));
  const std::string_view space = space_name(pointee_of(place.core));
  const std::string pointer =
      is_named_twice ? temporary(fmt::format("{} char*", space == "generic" ? "" : space)) : checked;
  replace(place.core,
          fmt::format("({}({}){})", place.is_pointer ? "" : "*", pointer_type(place.core), pointer));
  return is_named_twice ? pointer + " = " + checked + ", " : "";
}

void Rewriter::check_argument(const Expr& at, const Expr* pointer, unsigned how, Fate fate,
                              std::uint64_t size) {
  // A built-in function may take a generic pointer, but the check is simpler without.
  while (isa<ImplicitCastExpr>(pointer) &&
         cast<CastExpr>(pointer)->getCastKind() == CK_AddressSpaceConversion)
    pointer = cast<CastExpr>(pointer)->getSubExpr();
  expression(pointer, lost);
  const QualType type = pointee_of(pointer);
  const std::string checked = checked_pointer(
      {&at, pointer, size == 0 ? size_of(type) : size, size == 0 ? alignment_of(type) : size, how, fate},
      text(pointer));
  replace(pointer, fmt::format("(({}){})", pointer_type(pointer), checked));
}

void Rewriter::vector_access(const CallExpr& call, const std::string& name, Fate fate) {
  const bool stores = name.starts_with("vstore");
  const Expr* index = call.getArg(stores ? 1 : 0);
  const Expr* pointer = call.getArg(stores ? 2 : 1);
  while (isa<ImplicitCastExpr>(pointer) &&
         cast<CastExpr>(pointer)->getCastKind() == CK_AddressSpaceConversion)
    pointer = cast<CastExpr>(pointer)->getSubExpr();
  expression(index, indexes);
  expression(pointer, lost);
  const unsigned lanes = number_in(name, 1);
  const unsigned stride = lanes == 3 && name.find("a_half") != std::string::npos ? 4 : lanes;
  const std::uint64_t lane_size = size_of(pointee_of(pointer));
  Access access{&call, pointer, lanes * lane_size, lane_size, _ck_reads, fate};
  access.index = index;

  std::string first;
  std::string value;
  if (stores) {
    expression(call.getArg(0), followed);
    value = temporary(spelling_of(call.getArg(0)->getType()));
    first = fmt::format("_ck->garbage = 0, {} = {}, ", value, text(call.getArg(0)));
    access.how = _ck_writes | _ck_stores_followed_value;
    access.digest = digest_of(value, call.getArg(0)->getType());
  }
  const std::string checked =
      checked_pointer(access, fmt::format("({}) + (size_t)({}) * {}", text(pointer), text(index), stride));
  replace(&call, fmt::format("(({}{}({}{}0, ({}){})))", first, name, value, stores ? ", " : "",
                             pointer_type(pointer), checked));
}

void Rewriter::atomic(const Expr& call, Fate fate) {
  const std::string operation = atomic_operation(call);
  const Expr* target = atomic_target(call);
  const bool overwrites = operation == "store" || operation == "xchg";
  unsigned how =
      _ck_is_atomic | (operation == "store" ? 0 : _ck_reads) | (operation == "load" ? 0 : _ck_writes);
  if (flow_.acquires(&call)) how |= _ck_acquires;
  if (operation != "load" && flow_.releases(&call)) how |= _ck_releases;
  plan_.uses_id = plan_.uses_id || fate.how != 0 || fate.is_lost;  // A ticket tells work-items apart too.

  // OpenCL 2 orders other memory too, unless it is told to relax.
  bool fences = pointee_of(target)->isAtomicType() || isa<AtomicExpr>(call);
  for (const Stmt* child : call.children()) {
    const auto* operand = cast<Expr>(child);
    if (operand == target || operand->IgnoreParenImpCasts()->getType()->isFunctionType() ||
        operand->getType()->isFunctionPointerType())
      continue;
    if (text(operand).find("relaxed") != std::string::npos) fences = false;
    if (operand->getType()->isPointerType()) {
      check_argument(call, operand, _ck_reads | _ck_writes, dropped);
    } else {
      expression(operand, {_ck_value_decides, "goes into an atomic", false});
    }
  }
  check_argument(
      call, target, how,
      overwrites || operation == "load" ? fate : Fate{_ck_value_decides, "is updated by an atomic", false});
  if (fences && (how & _ck_releases) != 0) replace(&call, "((_ck->unfenced_write = 0, " + text(&call) + "))");
}

void Rewriter::group_copy(const CallExpr& call) {
  const bool is_strided = call.getNumArgs() == 5;
  for (const Expr* argument : call.arguments()) expression(argument, lost);
  if (llvm::any_of(call.arguments(),
                   [&](const Expr* argument) { return argument->HasSideEffects(*unit_->ast, false); }))
    return note_gap(call, "the asynchronous copy");
  plan_.copies = true;
  std::string digest = "0UL";
  for (unsigned i = 0; i + 1 < call.getNumArgs(); ++i)
    digest = fmt::format("({}) * 0x9E3779B1 + (size_t)({})", digest, text(call.getArg(i)));
  const unsigned site = plan_.sites.size();
  const std::uint64_t size = size_of(pointee_of(call.getArg(0)));
  std::string ends;
  for (const unsigned end : {0U, 1U}) {
    const Expr* pointer = call.getArg(end);
    const std::string_view space = space_name(pointee_of(pointer));
    checked_pointer({&call, pointer, size, 1, end == 0 ? _ck_writes : _ck_reads, dropped},
                    "");  // For its site.
    ends += fmt::format("{}, ({} char*)({}), {}, ", origin_of(pointer), space, text(pointer),
                        is_strided && space == "global" ? text(call.getArg(3)) : "1");
  }
  std::string count = text(call.getArg(2));
  if (llvm::any_of(llvm::seq(0U, call.getNumArgs() - 1),
                   [&](unsigned i) { return (flow_.labels(call.getArg(i)) & varies) != 0; })) {
    votes_ = true;
    count = fmt::format("_ck_vote(_CK, &_ck_split, {}, 0, _ck_all_copy, ({}) * 2 + 1) ? {} : 0", site, digest,
                        count);
  }
  if (guarded_.contains(&call))
    count = fmt::format("_ck_split ? (_ck_diverge(_CK, {}, _ck_split), 0) : {}", site, count);
  replace(call.getArg(2), fmt::format("_ck_copy_to_{}(_CK, {}{}, {}, {})",
                                      space_name(pointee_of(call.getArg(0))), ends, size, site, count));
}

void Rewriter::image_access(const CallExpr& call, const std::string& name) {
  const bool writes = name.starts_with("write");
  const bool has_sampler = call.getArg(1)->getType()->isSamplerT();
  const Expr* coordinate = call.getArg(has_sampler ? 2 : 1);
  for (const Expr* argument : call.arguments()) {
    expression(argument, argument == coordinate ? indexes
                         : writes               ? Fate{_ck_value_decides, "goes into a result", false}
                                                : lost);
  }
  const unsigned number = add_site(call);
  CheckSite& site = plan_.sites[number];
  site.how = writes ? _ck_writes : _ck_reads;
  site.name = name;
  site.has_whole_coordinate = coordinate->getType()->hasIntegerRepresentation();
  const Variables images = flow_.roots(call.getArg(0));
  if (images.size() == 1 && numbers_.contains(*images.begin())) site.variable = numbers_[*images.begin()];
  if (!has_sampler) site.sampler = 0;
  const Variables samplers = has_sampler ? flow_.roots(call.getArg(1)) : Variables();
  const VarDecl* sampler = samplers.size() == 1 ? *samplers.begin() : nullptr;
  const Expr* bits = sampler != nullptr ? sampler->getInit() : has_sampler ? call.getArg(1) : nullptr;
  Expr::EvalResult value;
  if (bits != nullptr && bits->IgnoreParenCasts()->EvaluateAsInt(
                             value, sampler == nullptr ? *unit_->ast : sampler->getASTContext()))
    site.sampler = value.Val.getInt().getZExtValue();
  if (const auto* parameter = dyn_cast_or_null<ParmVarDecl>(sampler))
    site.sampler_parameter = static_cast<int>(parameter->getFunctionScopeIndex());
  if (!site.sampler && site.sampler_parameter < 0)
    note_gap(call, "the coordinate of the read with one of several samplers");

  const std::string image = text(call.getArg(0));
  const std::string type = call.getArg(0)->getType().getCanonicalType().getAsString();
  const auto is = [&](const char* part) { return type.find(part) != std::string::npos; };
  std::array<std::string, 4> extent = {"get_image_width(" + image + ")", "0", "0", "0"};
  std::size_t axes = 1;
  if (!is("image1d")) extent.at(axes++) = "get_image_height(" + image + ")";
  if (is("image3d")) extent.at(axes++) = "get_image_depth(" + image + ")";
  if (is("_array") && !has_sampler)
    extent.at(axes) = "get_image_array_size(" + image + ")";  // A sampler clamps the layer.
  if (site.sampler && sampler_clamps(*site.sampler)) extent.fill("0");

  const std::string kept = temporary(spelling_of(coordinate->getType()));
  const auto* vector = coordinate->getType()->getAs<ExtVectorType>();
  const std::string place = vector == nullptr               ? "(float4)((float)" + kept + ", 0, 0, 0)"
                            : vector->getNumElements() == 2 ? "(float4)(convert_float2(" + kept + "), 0, 0)"
                                                            : "convert_float4(" + kept + ")";
  const std::string check = fmt::format(
      "{} = {}, _ck_pixel(_CK, {}, get_image_channel_data_type({}), {}, (float4)({}, {}, {}, 0), {:d})", kept,
      text(coordinate), number, image, place, extent[0], extent[1], extent[2], !site.has_whole_coordinate);
  replace(coordinate, kept);
  replace(&call,
          fmt::format(fmt::runtime(writes ? "(({} ? {} : (void)0))" : "(({}, {}))"), check, text(&call)));
  uses_images_ = true;
}

void Rewriter::barrier(const CallExpr& call, const std::string& name) {
  for (const Expr* argument : call.arguments()) expression(argument, lost);
  if (name.ends_with("barrier")) {
    // A device may need the flags to be a constant.
    replace(&call, fmt::format("((_ck_count_barrier(_ck, {}), {}))", text(call.getArg(0)), text(&call)));
  } else if (name == "wait_group_events") {
    const char* both = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";
    replace(&call, fmt::format("(({}, _ck->unawaited_copy = 0, _ck_count_barrier(_ck, {}), barrier({})))",
                               text(&call), both, both));
  }
  if (!guarded_.contains(&call)) return;
  replace(&call, fmt::format("((_ck_split ? (_ck_diverge(_CK, {}, _ck_split), ({})0) : {}))", add_site(call),
                             spelling_of(call.getType()), text(&call)));
}

void Rewriter::builtin(const CallExpr& call, const std::string& name, Fate fate) {
  if (name.starts_with("vload") || name.starts_with("vstore")) return vector_access(call, name, fate);
  if (name.starts_with("async_work_group")) return group_copy(call);
  if (name.starts_with("read_image") || name.starts_with("write_image")) return image_access(call, name);
  if (is_barrier(name)) return barrier(call, name);

  // These may discard garbage, and a doubt must not become an accusation.
  const bool chooses = is_one_of(name, {"select", "bitselect", "shuffle", "shuffle2"}) ||
                       name.find("sub_group") != std::string::npos;
  const bool writes_result = is_one_of(name, {"fract", "modf", "sincos", "frexp", "remquo", "lgamma_r"}) ||
                             name.ends_with("_overflow") || name.ends_with("nontemporal_store");
  const bool only_looks =
      name.ends_with("prefetch") || is_one_of(name, {"printf", "to_global", "to_local", "to_private",
                                                     "get_fence", "__builtin_assume_aligned"});
  for (const Expr* argument : call.arguments()) {
    if (!argument->getType()->isPointerType() || only_looks) {
      expression(argument, chooses            ? dropped
                           : name == "printf" ? Fate{_ck_value_decides, "is printed", false}
                                              : fate);
    } else if (writes_result || name.ends_with("nontemporal_load")) {
      check_argument(call, argument, writes_result ? _ck_writes : _ck_reads, fate);
    } else {
      expression(argument, lost);
      note_gap(call, "what " + name + " does with its pointer");
    }
  }

  if (is_fence(name)) replace(&call, "((_ck->unfenced_write = 0, " + text(&call) + "))");
  if (name.starts_with("convert_") && name.find("_sat") == std::string::npos &&
      call.getType()->hasIntegerRepresentation() && call.getArg(0)->getType()->hasFloatingRepresentation()) {
    const char rounding = name.find("_rt") == std::string::npos ? 'z' : name.back();
    replace(call.getArg(0), checked_conversion(call, text(call.getArg(0)), call.getArg(0)->getType(),
                                               call.getType(), rounding, fate));
  }
  if (name == "mul24" || name == "mad24") {
    const unsigned site = add_site(call, fate);
    plan_.sites[site].operation = UndefinedArithmetic::Operation::mul24;
    replace(&call, fmt::format("_ck_mad24_{0}(_CK, {1}, {2}, {3}, ({0})({4}), ({0})({5}), ({0})({6}))",
                               instantiate("_CK_MAD24", call.getType()), site, garbage_met_before(call),
                               fate.how, text(call.getArg(0)), text(call.getArg(1)),
                               name == "mad24" ? text(call.getArg(2)) : "0"));
  }
}

/// PTX names its access: ld.relaxed.gpu.global.v2.u64 reads 16 bytes atomically.
void Rewriter::assembly(const GCCAsmStmt& code) {
  const std::string whole = code.generateAsmString(*unit_->ast);
  const StringRef instruction =
      StringRef(whole).ltrim().take_until([](char letter) { return std::isspace(letter) != 0; });
  const StringRef verb = instruction.split('.').first;
  const bool is_single = StringRef(whole).count(';') <= 1;
  unsigned how = verb == "ld"                      ? _ck_reads
                 : verb == "st"                    ? _ck_writes
                 : verb == "atom" || verb == "red" ? _ck_reads | _ck_writes
                                                   : 0;
  if (is_atomic_instruction(instruction)) how |= _ck_is_atomic;
  const unsigned size = number_in(instruction.rsplit('.').second, 8) / 8 *
                        (instruction.contains(".v4")   ? 4
                         : instruction.contains(".v2") ? 2
                                                       : 1);

  bool is_understood =
      whole.find('[') == std::string::npos || verb.contains("prefetch") || instruction.contains("prefetch");
  for (const Expr* output : code.outputs()) {
    const Place place = place_of(output);
    if (place.is_in_memory) check_place(place, *output, _ck_writes, dropped);
  }
  for (const Expr* input : code.inputs()) {
    const Expr* pointer = input;
    while (!pointer->getType()->isPointerType() && isa<CastExpr, ParenExpr>(pointer))
      pointer = cast<Expr>(*pointer->child_begin());
    const bool is_address = pointer->getType()->isPointerType() && !pointer->isLValue();
    if (is_address && is_single && (how & (_ck_reads | _ck_writes)) != 0 &&
        whole.find('+') == std::string::npos) {
      const bool releases = (how & _ck_is_atomic) != 0 && verb != "ld" && flow_.is_acquired(pointer);
      check_argument(*pointer, pointer,
                     how | (flow_.acquires(input) ? _ck_acquires : 0) | (releases ? _ck_releases : 0), lost,
                     size);
      is_understood = true;
    } else {
      expression(input, lost);
    }
  }
  if (!is_understood) note_gap(code, "the memory that the inline assembly uses");
  if (whole.find("bar.sync") != std::string::npos) note_gap(code, "the barrier in the inline assembly");
  if (verb == "membar" || verb == "fence" || instruction.contains(".release") ||
      instruction.contains(".acq_rel"))
    replace(&code, "{ _ck->unfenced_write = 0; " + text(&code) + "}");
}

void Rewriter::find_announced_accesses() {
  for (const auto& [number, position] : shared_sites_) {
    plan_.sites[number].is_announced = llvm::any_of(releases_, [from = position](const Position& release) {
      return release.function != from.function || release.token >= from.token;
    });
  }
}

}  // namespace cltally::check
