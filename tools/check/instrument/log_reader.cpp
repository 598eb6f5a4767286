// Turns the records that a twin has logged into faults.
#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <utility>

#include "check/instrument/native.hpp"
#include "check/intercept/journal.hpp"
#include "check/report/image_rules.hpp"

namespace cltally::check {
namespace {
using Role = CheckVariable::Role;
using Arithmetic = UndefinedArithmetic::Operation;

struct Record {
  explicit Record(const std::uint32_t* words)
      : kind(words[_ck_kind_and_variable] & 0xFFFF),
        variable(words[_ck_kind_and_variable] >> 16),
        site(words[_ck_site_and_other] & 0xFFFF),
        other(words[_ck_site_and_other] >> 16),
        calls(words[_ck_calls_of_first]),
        count(std::max(words[_ck_count], 1U)),
        item(words[_ck_item_of_first]),
        least_item(~words[_ck_least_item]),
        greatest_item(words[_ck_greatest_item]),
        least(static_cast<std::int32_t>(~words[_ck_least_a] ^ 0x80000000U)),
        greatest(static_cast<std::int32_t>(words[_ck_greatest_a] ^ 0x80000000U)) {
    std::memcpy(&a, words + _ck_first_a, sizeof a);
    std::memcpy(&b, words + _ck_first_b, sizeof b);
  }

  unsigned kind, variable, site, other, calls, count, item, least_item, greatest_item;
  std::int64_t least, greatest, a = 0, b = 0;
};

/// The findings about garbage that was stored in a buffer, by its mark there.
std::vector<std::string>& stored_garbage() {
  static auto& findings = *new std::vector<std::string>;
  return findings;
}

class LogReader {
 public:
  LogReader(const KernelPlan& plan, QueuedLaunch& launch, const std::vector<std::uint64_t>& offset,
            const std::vector<std::uint32_t>& log)
      : plan_(plan), launch_(launch), offset_(offset), log_(log) {
    const auto* local_size = &log[_ck_log_local_size];
    if (*local_size == 0) return;  // No work-item ran.
    launch.shape.local.assign(local_size, local_size + launch.shape.global.size());
    local_bits_ = std::bit_width(volume(launch.shape.local) - 1 + (plan.copies ? 1 : 0));
    for (std::size_t at = _ck_log_table; log[_ck_log_records] != 0 && at < _ck_log_owners;
         at += _ck_record_words) {
      if (log[at + _ck_key] != 0) records_.emplace_back(&log[at]);
    }
    std::sort(records_.begin(), records_.end(), [](const Record& x, const Record& y) {
      return std::tuple(x.site, x.kind, x.other, x.variable) <
             std::tuple(y.site, y.kind, y.other, y.variable);
    });
  }

  void read(bool has_extents) {
    if (log_[_ck_log_full] != 0) add_gap(launch_.kernel, "the faults that did not fit into the log");
    for (const Record& record : records_) read(record);
    for (const Record& record : records_) {
      if (record.kind == _ck_garbage_used || record.kind == _ck_garbage_stored) read_use(record);
    }
    for (const Record& record : records_) {
      if (record.kind == _ck_unwritten || record.kind == _ck_undefined) read_unused(record);
    }
    for (unsigned number = 0; number < plan_.variables.size(); ++number) {
      if (plan_.variables[number].role == Role::buffer && view_of(number).buffer)
        note_use_of_buffer(number, has_extents);
    }
  }

 private:
  const CheckSite& site_of(const Record& record) const { return plan_.sites.at(record.site); }
  const View& view_of(unsigned variable) const {
    return launch_.arguments.at(plan_.variables.at(variable).parameter).view;
  }

  Object object_of(unsigned number) const {
    if (number >= plan_.variables.size()) return {.name = "an array", .row_lengths = {}};
    const CheckVariable& variable = plan_.variables[number];
    Object object = variable.object;
    if (variable.role == Role::local_argument) object.size = launch_.arguments.at(variable.parameter).size;
    if (variable.role != Role::buffer) return object;
    const View& view = view_of(number);
    object.size = view.size;
    object.is_null = !view.buffer;
    object.is_sub_buffer = view.buffer && view.size < view.buffer->size;
    object.buffer = view.buffer ? view.buffer->serial : 0;
    return object;
  }

  std::vector<std::int64_t> global_id(unsigned item) const {
    std::uint64_t group = item >> local_bits_;
    std::uint64_t local = (item & ((1U << local_bits_) - 1)) % volume(launch_.shape.local);
    std::vector<std::int64_t> id;
    for (std::size_t axis = 0; axis < offset_.size(); ++axis) {
      const std::uint64_t size = launch_.shape.local[axis];
      const std::uint64_t groups = (launch_.shape.global[axis] + size - 1) / size;
      id.push_back(static_cast<std::int64_t>(offset_[axis] + group % groups * size + local % size));
      group /= groups;
      local /= size;
    }
    return id;
  }

  std::string who(unsigned item) const {
    const bool is_copy = (item & ((1U << local_bits_) - 1)) == volume(launch_.shape.local);
    return is_copy ? fmt::format("work-group {}'s copy", item >> local_bits_) : work_item(global_id(item));
  }

  Deed deed_of(const Record& record) const {
    Deed deed{who(record.item), site_of(record).mode(), site_of(record).place, {}};
    for (unsigned calls = record.calls; calls != 0; calls >>= 16)
      deed.calls.push_back(plan_.sites.at(calls & 0xFFFF).place);
    return deed;
  }

  /// `make` returns the finding, the first time.
  template <typename Make>
  Finding& report(const Record& record, const std::string& detail, Make make) const {
    Finding& finding = journal().record(key_for(record, detail), [&] {
      Finding fresh = make();
      fresh.kernel = launch_.kernel;
      return fresh;
    });
    finding.count += record.count - 1;
    for (const unsigned item : {record.least_item, record.greatest_item})
      include_work_item(finding, global_id(item));
    return finding;
  }

  std::string key_for(const Record& record, const std::string& detail) const {
    return fmt::format("{} {} {} {}", launch_.kernel, site_of(record).place.line, record.variable, detail);
  }

  template <typename Make>
  Finding& report_access(const Record& record, const std::string& detail, Make make) const {
    const Object object = object_of(record.variable);
    Finding& finding = report(record, detail, [&] { return make(object); });
    for (const std::int64_t offset : {record.least, record.greatest}) {
      const auto size = static_cast<std::int64_t>(object.size);
      finding.indices.include(
          record.kind == _ck_past_row
              ? offset
              : object.index_at(record.kind == _ck_past_end ? std::max(offset, size) : offset));
    }
    return finding;
  }

  void forbid(const Record& record, ForbiddenAccess::Because because) const {
    report_access(record, fmt::format("forbidden {}", static_cast<int>(because)), [&](const Object& object) {
      return describe(ForbiddenAccess{object, deed_of(record), record.a, because});
    });
  }

  void read_overrun(const Record& record) const {
    if (object_of(record.variable).is_null && host_state().explains_null_buffer()) return;
    const CheckSite& site = site_of(record);
    const auto spoils_index = [&](const Record& r) {
      return r.kind == _ck_garbage_used && (site_of(r).how & _ck_value_is_index) != 0 &&
             site_of(r).place.line == site.place.line;
    };
    const auto is_unchecked = [](const Record& r) { return r.kind == _ck_unchecked_pointer; };
    if (std::any_of(records_.begin(), records_.end(), spoils_index) &&
        std::none_of(records_.begin(), records_.end(), is_unchecked))
      return;
    report_access(record, record.kind == _ck_past_end ? "past" : "before", [&](const Object& object) {
      return describe(Overrun{object, deed_of(record), record.a < 0 ? record.a : std::max(record.a, record.b),
                              record.a + static_cast<std::int64_t>(site.size),
                              site.by_counter ? Overrun::Index::from_counter
                              : site.by_data  ? Overrun::Index::from_data
                                              : Overrun::Index::computed});
    });
  }

  void read_forbidden(const Record& record) const {
    const std::uint64_t flags = view_of(record.variable).flags;
    const unsigned how = site_of(record).how;
    if ((how & _ck_reads) != 0 && (flags & CL_MEM_WRITE_ONLY) != 0)
      return forbid(record, ForbiddenAccess::Because::write_only);
    if ((flags & CL_MEM_READ_ONLY) != 0) return forbid(record, ForbiddenAccess::Because::read_only);
    add_gap(launch_.kernel,
            fmt::format("races on {}, which line {} writes by a way that could not be foreseen",
                        object_of(record.variable).name, site_of(record).place.line));
  }

  void read_race(const Record& record) {
    const CheckSite& later = site_of(record);
    const unsigned modes = record.b >> 32;
    const auto other_item = static_cast<unsigned>(record.b);
    unsigned number = record.other;
    while (number + _ck_site_tags < plan_.sites.size() && !plan_.sites[number].is_shared)
      number += _ck_site_tags;
    const CheckSite& earlier = plan_.sites.at(number);
    const Mode mode = (modes & _ck_writes) != 0      ? Mode::write
                      : (modes & _ck_is_atomic) != 0 ? Mode::atomic
                                                     : Mode::read;
    const bool is_local = object_of(record.variable).space == Space::local;

    Race::Grade grade = Race::Grade::harmful;
    if (record.kind == _ck_race_of_equals) grade = Race::Grade::equal_values;
    if (record.kind == _ck_race_unfenced && !is_local) grade = Race::Grade::local_fence_only;
    if (record.kind == _ck_handed_over && earlier.is_announced) {
      const auto lacks_fence = [&](const Record& r) {
        return r.kind == _ck_unfenced_release && r.other == number;
      };
      if (mode != Mode::write || std::none_of(records_.begin(), records_.end(), lacks_fence)) return;
      grade = Race::Grade::missing_fence;
    }
    // A read that comes before its owner's write finds garbage, and the cure is the missing barrier.
    if (grade == Race::Grade::harmful && (later.how & (_ck_reads | _ck_writes)) == _ck_writes)
      early_reads_.insert(record.variable);
    if (grade == Race::Grade::harmful && (earlier.how & (_ck_reads | _ck_writes)) == _ck_writes)
      early_reads_.insert(record.variable);

    const bool is_update = mode == Mode::write && (later.how & (_ck_reads | _ck_is_atomic)) == _ck_reads &&
                           earlier.place.line == later.place.line &&
                           (&earlier == &later || later.mode() == Mode::read);
    Finding& finding = report_access(
        record, fmt::format("race {} {}", static_cast<int>(grade), earlier.place.line),
        [&](const Object& object) {
          Deed deed = deed_of(record);
          if (is_update) deed.mode = Mode::read;
          return describe(Race{
              object,
              {other_item == record.item ? "another work-item" : who(other_item), mode, earlier.place, {}},
              deed,
              record.a,
              grade,
              other_item >> local_bits_ == record.item >> local_bits_,
              record.kind == _ck_race_unfenced,
              &earlier == &later,
              is_update,
              plan_.uses_id});
        });
    include_work_item(finding, global_id(other_item));
  }

  void read_divergence(const Record& record) const {
    launch_.assume_everything_written();  // The work-group was kept from some of its work.
    report(record, fmt::format("barrier {}", record.other), [&] {
      const unsigned group = record.item >> local_bits_;
      Finding finding = describe(Divergence{group,
                                            deed_of(record),
                                            who(group << local_bits_ | static_cast<unsigned>(record.a)),
                                            0,
                                            volume(launch_.shape.local),
                                            {}});
      finding.cause = fmt::format("branch {}", record.other);
      if (const Excerpt& branch = plan_.sites.at(record.other).place; branch.line != finding.line())
        finding.excerpts.emplace_back(branch).label = "the work-items part here";
      return finding;
    });
  }

  UndefinedArithmetic arithmetic_of(const Record& record) const {
    const CheckSite& site = site_of(record);
    const auto number = [&](std::int64_t value) {
      return site.type == "ulong" ? std::to_string(static_cast<std::uint64_t>(value)) : std::to_string(value);
    };
    const std::string expression =
        site.operation == Arithmetic::conversion
            ? fmt::format("{:g}", std::bit_cast<float>(static_cast<std::uint32_t>(record.a)))
        : site.operation == Arithmetic::mul24
            ? fmt::format("mul24({}, {})", record.a, record.b)
            : fmt::format("{} {} {}", number(record.a), site.name, number(record.b));
    return {site.operation, deed_of(record), expression, site.type, "", {}};
  }

  void read_overflow(const Record& record) const {
    report(record, "overflow", [&] {
      UndefinedArithmetic fault = arithmetic_of(record);
      fault.effect = site_of(record).effect;
      Finding finding = describe(fault);
      const std::vector<std::string>& spoils = site_of(record).spoils;
      finding.spoils = {spoils.begin(), spoils.end()};
      if (!spoils.empty()) finding.variable = spoils.front();
      return finding;
    });
  }

  std::optional<unsigned> sampler_of(const CheckSite& site) const {
    if (site.sampler_parameter < 0) return site.sampler;
    cl_sampler sampler = nullptr;
    launch_.arguments.at(site.sampler_parameter).value.copy(reinterpret_cast<char*>(&sampler), sizeof(void*));
    const auto get = [&](cl_sampler_info name) {
      return query<cl_uint>(below().clGetSamplerInfo, sampler, name);
    };
    return get(CL_SAMPLER_NORMALIZED_COORDS) | (get(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE) << 1 |
           (get(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? 0x20 : 0x10);
  }

  void read_image(const Record& record) const {
    const CheckSite& site = site_of(record);
    const std::string name = site.variable < 0 ? "an image" : plan_.variables[site.variable].object.name;
    const std::optional<unsigned> sampler = sampler_of(site);
    if (record.kind == _ck_image_used) {
      const auto channel_type = static_cast<std::uint32_t>(record.a);
      if (letter_for_function(site.name) != letter_for_channel(channel_type)) {
        report(record, "channel", [&] {
          return describe(ImageMismatch{name, deed_of(record), site.name, channel_type});
        });
      } else if (sampler && !sampler_suits(*sampler, site.name, site.has_whole_coordinate)) {
        report(record, "sampler", [&] {
          return describe(SamplerMismatch{name, deed_of(record), site.name});
        });
      }
      return note_use_of_images(site);
    }
    if (!sampler || sampler_clamps(*sampler) ||
        sampler_normalises(*sampler) != (record.kind == _ck_outside_unit_image))
      return;
    report(record, "outside", [&] {
      const ImageShape shape = site.variable < 0 ? ImageShape{.axes = 2} : view_of(site.variable).image;
      const auto place = std::bit_cast<std::array<float, 4>>(std::array{record.a, record.b});
      return describe(ImageOverrun{name,
                                   deed_of(record),
                                   {place.begin(), place.begin() + shape.axes},
                                   {shape.extent.begin(), shape.extent.begin() + shape.axes}});
    });
  }

  void note_use_of_images(const CheckSite& site) const {
    for (int number = 0; number < static_cast<int>(plan_.variables.size()); ++number) {
      if (plan_.variables[number].role != Role::image || (site.variable >= 0 && site.variable != number))
        continue;
      const View& view = view_of(number);
      if (!view.buffer) continue;
      if (site.variable >= 0) launch_.touches.push_back({view.buffer, site.mode(), {view.offset, view.size}});
      if (site.mode() != Mode::write) continue;
      fetch_device_marks(*view.buffer);
      view.buffer->shadow.fill(view.offset, view.size, defined);
    }
  }

  void read_extent(const Record& record) const {
    const View& view = view_of(record.variable);
    const Mode mode = site_of(record).mode();
    const std::size_t end = record.greatest == INT32_MAX ? view.size : record.greatest + site_of(record).size;
    const Spans bytes(view.offset + record.least, end - record.least);
    launch_.touches.push_back({view.buffer, mode, bytes});
    const auto& mappings = view.buffer->mappings;
    if (std::any_of(mappings.begin(), mappings.end(), [&](const Buffer::Mapping& m) {
          return (m.writable || mode != Mode::read) && m.bytes.overlap(bytes);
        }))
      forbid(record, ForbiddenAccess::Because::mapped);
  }

  void read(const Record& record) {
    const CheckSite& site = site_of(record);
    switch (record.kind) {
      case _ck_before_start:
      case _ck_past_end:
        return read_overrun(record);
      case _ck_past_row:
        report_access(record, "row", [&](const Object& object) {
          return describe(RowOverrun{object, deed_of(record), record.a, site.row_length});
        });
        return;
      case _ck_wild_pointer:
        report(record, "wild", [&] { return describe(WildPointer{deed_of(record)}); });
        return;
      case _ck_misaligned:
        report_access(record, "misaligned", [&](const Object& object) {
          return describe(Misalignment{object, deed_of(record), record.a, site.size});
        });
        return;
      case _ck_forbidden:
        return read_forbidden(record);
      case _ck_race:
      case _ck_race_unfenced:
      case _ck_race_of_equals:
      case _ck_handed_over:
        return read_race(record);
      case _ck_divergence:
        return read_divergence(record);
      case _ck_copies_differ:
      case _ck_unawaited_copy:
        launch_.assume_everything_written();
        report(record, "copy", [&] {
          return describe(MisusedCopy{site.place, record.kind == _ck_unawaited_copy});
        });
        return;
      case _ck_overflow:
        return read_overflow(record);
      case _ck_outside_image:
      case _ck_outside_unit_image:
      case _ck_image_used:
        return read_image(record);
      case _ck_extent:
        return read_extent(record);
      case _ck_unchecked_pointer:
        return add_gap(launch_.kernel,
                       fmt::format("the access on line {}, through a pointer whose variable is not known",
                                   site.place.line));
      case _ck_too_many_barriers:
        return add_gap(launch_.kernel, "races within a work-group, after more barriers than can be counted");
      default:
        return;
    }
  }

  /// True if what a read found is only the effect of something else that is reported.
  bool is_excused(const Record& origin) const {
    if (origin.kind != _ck_unwritten || origin.variable >= plan_.variables.size()) return false;
    const CheckVariable& variable = plan_.variables[origin.variable];
    if (variable.role == Role::buffer && host_state().excuses(*view_of(origin.variable).buffer)) return true;
    if (variable.object.space != Space::private_) return early_reads_.contains(origin.variable);
    return std::any_of(records_.begin(), records_.end(),
                       [](const Record& r) { return r.kind == _ck_unchecked_pointer; });
  }

  /// Unwritten memory beside written memory is often only spare room.
  bool is_tail(const Record& origin) const {
    if (origin.kind != _ck_unwritten) return false;
    const CheckVariable& variable = plan_.variables.at(origin.variable);
    if (variable.role == Role::buffer) return view_of(origin.variable).buffer->last_writing_launch != 0;
    return !variable.object.is_scalar || variable.object.space == Space::local ||
           !variable.element.fields.empty();
  }

  Finding& report_garbage(const Record& origin, const std::string& effect, const Excerpt& use) const {
    if (origin.kind == _ck_undefined) {
      return report(origin, "garbage", [&] {
        UndefinedArithmetic fault = arithmetic_of(origin);
        fault.effect = effect;
        fault.use = use;
        Finding finding = describe(fault);
        finding.is_warning = effect.empty();
        return finding;
      });
    }
    return report_access(origin, "garbage", [&](Object object) {
      if (site_of(origin).variable >= 0) object.size = 0;
      return describe(UnwrittenRead{object, deed_of(origin), origin.a, effect, use});
    });
  }

  void read_use(const Record& use) {
    const auto found = std::find_if(records_.begin(), records_.end(), [&](const Record& r) {
      return r.site == use.other && (r.kind == _ck_unwritten || r.kind == _ck_undefined);
    });
    Record origin = found == records_.end() ? use : *found;
    if (found == records_.end()) {  // A private variable that was declared without a value.
      if (plan_.sites.at(use.other).variable < 0) return;
      origin.kind = _ck_unwritten;
      origin.site = use.other;
      origin.variable = plan_.sites[use.other].variable;
      origin.least = origin.greatest = origin.a = 0;
    }
    origin.count = use.count;
    used_.insert(origin.site);
    if ((site_of(use).how & _ck_value_is_index) != 0)
      launch_.assume_everything_written();  // Nobody knows where to.
    if (is_excused(origin)) return;

    const bool is_stored = use.kind == _ck_garbage_stored;
    const std::string key = key_for(origin, "garbage");
    const bool is_first = !journal().stands(key);
    Finding& finding =
        report_garbage(origin, is_stored ? "goes into a result" : site_of(use).effect, site_of(use).place);
    finding.spoils.insert(site_of(use).spoils.begin(), site_of(use).spoils.end());
    if (!is_stored || !is_tail(origin) || plan_.variables.at(use.variable).role != Role::buffer) {
      journal().confirm(key);
    } else if (is_first && finding.count == use.count) {
      // It becomes an error if the host reads the first element that got it.
      finding.is_warning = true;
      const View& view = view_of(use.variable);
      fetch_device_marks(*view.buffer);
      stored_garbage().push_back(key);
      view.buffer->shadow.fill(view.offset + use.least, site_of(use).size,
                               first_origin + stored_garbage().size() - 1);
      device_part(*view.buffer).stored_garbage.push_back(key);
    }
  }

  /// Garbage is not followed everywhere, so it may have been used even if that was not seen.
  void read_unused(const Record& origin) const {
    const CheckSite& site = site_of(origin);
    const bool is_dropped = (site.how & _ck_value_is_followed) == 0 && !site.value_is_lost;
    if (used_.contains(origin.site) || is_dropped || is_excused(origin)) return;
    const bool is_blank_input = origin.kind == _ck_unwritten &&
                                plan_.variables.at(origin.variable).role == Role::buffer && !is_tail(origin);
    if (!site.value_is_lost && (origin.kind == _ck_unwritten || site.has_lanes) && !is_blank_input) return;
    if (origin.kind == _ck_unwritten && (site.how & _ck_value_is_masked) != 0) return;
    report_garbage(origin, is_blank_input && site.value_is_lost ? "is passed on" : "", {});
  }

  void check_unread(unsigned number, bool is_read_otherwise, bool is_written) const {
    Buffer& buffer = *view_of(number).buffer;
    Range offsets;
    std::size_t bytes_by_two_groups = 0;
    const Record* first = nullptr;
    for (const Record& record : records_) {
      if (record.kind != _ck_read_by_local_id || record.variable != number) continue;
      bytes_by_two_groups += record.count * site_of(record).size;
      offsets.include({record.least, record.greatest + static_cast<std::int64_t>(site_of(record).size) - 1});
      if (first == nullptr) first = &record;
    }
    if (is_read_otherwise) {
      device_part(buffer).was_read = true;
      journal().set_withdrawn(std::exchange(buffer.unread_finding, ""), true);
    }
    if (first == nullptr || device_part(buffer).was_read || is_written) return;

    // The buffer must be long enough to have a share for every work-group, or it is just a shared table.
    const Object object = object_of(number);
    const std::size_t group_size = volume(launch_.shape.local);
    const std::size_t items = volume(launch_.shape.global);
    const std::size_t read =
        std::min<std::size_t>(object.index_at(offsets.high) - object.index_at(offsets.low) + 1,
                              bytes_by_two_groups / 2 / object.element_size);
    const std::size_t share = (object.length() + items - 1) / items * group_size;
    if (items == group_size || object.length() <= items / 2 || read < group_size || read > share ||
        read >= object.length())
      return;
    if (device_part(buffer).marks != nullptr) return;  // Scratch space with room to spare.
    report_access(*first, "unread", [&](const Object&) {
      return describe(UnreadInput{object, site_of(*first).place, read, items / group_size});
    });
    buffer.unread_finding = key_for(*first, "unread");
  }

  void note_use_of_buffer(unsigned number, bool has_extents) const {
    const CheckVariable& variable = plan_.variables[number];
    const View& view = view_of(number);
    const auto touched = [&](Mode mode) {
      return number < 32 ? (log_[_ck_log_touched + static_cast<std::size_t>(mode)] >> number & 1) != 0
                         : mode == Mode::read || variable.first_write != 0;
    };
    for (const Mode mode : {Mode::write, Mode::atomic, Mode::read}) {
      if (!has_extents && number < 32 && touched(mode))
        launch_.touches.push_back({view.buffer, mode, {view.offset, view.size}});
    }
    const bool is_written = touched(Mode::write) || touched(Mode::atomic);
    check_unread(number, touched(Mode::read), is_written);

    Buffer& buffer = *view.buffer;
    if (!is_written && buffer.last_writing_launch != 0) return;
    if (is_written) buffer.last_writing_launch = launch_.shape.number;
    const std::string& name = variable.object.name;
    buffer.role = {launch_.kernel,
                   name,
                   is_written ? plan_.sites.at(variable.first_write).place : plan_.signature,
                   variable.element,
                   view.offset,
                   variable.appended_to,
                   variable.scattered && is_written,
                   variable.per_group && is_written,
                   launch_.shape};
    buffer.role.writer.label = is_written ? name + " is written here" : "this launch never wrote " + name;
  }

  const KernelPlan& plan_;
  QueuedLaunch& launch_;
  const std::vector<std::uint64_t>& offset_;
  const std::vector<std::uint32_t>& log_;
  unsigned local_bits_ = 0;
  std::vector<Record> records_;
  std::set<unsigned> early_reads_;  ///< Variables.
  std::set<unsigned> used_;         ///< The sites whose garbage was used.
};

}  // namespace

void read_log(const KernelPlan& plan, QueuedLaunch& launch, const std::vector<std::uint64_t>& global_offset,
              bool has_extents, const std::vector<std::uint32_t>& log) {
  const Journal::During during(launch);
  LogReader(plan, launch, global_offset, log).read(has_extents);
}

void confirm_garbage(Mark mark) { journal().confirm(stored_garbage().at(mark - first_origin)); }

}  // namespace cltally::check
