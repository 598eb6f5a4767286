// The check before each access to memory. It returns the same pointer, or one to a sink if the access must
// not happen.

static _ck_object _ck_make_object(ulong base, ulong size, uint info) {
  const _ck_object object = {base, size, 0, 0, 0, 0, info, 0};
  return object;
}

static _ck_object _ck_unknown(void) { return _ck_make_object(0, 0, _ck_is_unknown); }

enum { _ck_largest_plain_read = 128 };

// `facts` has the size, the offsets of the cells and of the marks, and the flags.
static _ck_object _ck_buffer(ulong base, global ulong* cells, global uchar* marks, ulong4 facts, uint info) {
  _ck_object object = _ck_make_object(base, facts.x, info | ((uint)facts.w & (_ck_is_buffer - 1 | _ck_is_unwatched) & ~0xFFFFu));
  if (facts.y != ULONG_MAX) object.cells = cells + facts.y;
  if (facts.z != ULONG_MAX) object.marks = marks + facts.z;
  if ((facts.y & facts.z) == ULONG_MAX && (object.info & (_ck_is_write_only | _ck_wants_extents)) == 0)
    object.plain_size = sub_sat(object.size, (ulong)_ck_largest_plain_read);
  return object;
}

static _ck_object _ck_local_object(private _ck_state* _ck, ulong base, ulong size, ulong first_cell, uint info) {
  _ck_object object = _ck_make_object(base, size, info);
  object.cells = _ck->slot + first_cell;
  return object;
}

static _ck_object _ck_marked_object(ulong base, ulong size, uint info, uchar* marks) {
  _ck_object object = _ck_make_object(base, size, info);
  object.private_marks = marks;
  return object;
}

#if _CK_OBJECTS
// For a pointer that came out of memory: the variable that holds the address, or else the nearest within 1 MiB.
// Private variables that are gone may overlap one that lives, which is the youngest.
__attribute__((noinline)) static int _ck_find(_ck_object* objects, uint space, ulong address) {
  int nearest = -1;
  const bool may_be_unlisted = space == _ck_in_constant || (space == _ck_in_private && _CK_HAS_NAMELESS);
  ulong least = may_be_unlisted ? 1 : 1 << 20;
  for (int i = 0; i < _CK_OBJECTS; ++i) {
    const ulong base = objects[i].base;
    if (objects[i].info >> _ck_space_shift != space || objects[i].size == 0) continue;
    const bool holds = address - base < objects[i].size;
    if (holds && space != _ck_in_private) return i;
    const ulong distance = holds ? 0 : address < base ? base - address + 1 : address - base - objects[i].size + 1;
    if (distance < least || (holds && objects[i].age > objects[nearest].age)) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}
#endif

// The address of a private variable is taken, and may come back out of memory.
static void _ck_list_private(private _ck_state* _ck, uint number, _ck_object object) {
#if _CK_PRIVATE_OBJECTS
  object.age = ++_ck->addresses_taken;
  _ck->objects[_CK_OBJECTS - 1 - number] = object;
#endif
}

// The second look is volatile, since a GPU's cache may hold marks from before another work-group's write.
#define _CK_MARK_FUNCTIONS(name, space, again)                                  \
  static bool _ck_any_##name(const space uchar* marks, uint size) {             \
    if (marks[0] != 0) return true;                                             \
    for (uint byte = 0; byte < size; ++byte)                                    \
      if (((again space uchar*)marks)[byte] != 0) return true;                  \
    return false;                                                               \
  }
_CK_MARK_FUNCTIONS(global_mark, global, volatile)
_CK_MARK_FUNCTIONS(private_mark, , )

static bool _ck_fail(_CK_PARAMETERS, uint site, uint how) {
  _ck_spoil(_CK, site, how & _ck_reads ? how : 0, _ck_follows_a_fault);
  return false;
}

static bool _ck_check(_CK_PARAMETERS, _ck_object object, uint space, ulong address, uint size, uint alignment,
                      uint site, uint how, uint digest) {
  if ((how & (_ck_writes | _ck_by_local_id | _ck_acquires)) == 0 && size <= _ck_largest_plain_read &&
      address - object.base < object.plain_size && (((uint)(address - object.base) & (alignment - 1)) | _ck->is_muted) == 0) {
    _ck->read |= 1u << (object.info & 31);
    return true;
  }
  if (_ck->is_muted) {
    _ck->is_muted = 0;
    return _ck_fail(_CK, site, how);
  }
  if (object.info & _ck_is_unknown) {
#if _CK_OBJECTS
    const int found = _ck_find(_ck->objects, space, address);
#else
    const int found = -1;
#endif
    if (found < 0) {
      const bool may_be_sound = space == _ck_in_private || space == _ck_in_constant;
      _ck_report(_CK, may_be_sound ? _ck_unchecked_pointer : _ck_wild_pointer, site, 0, 0, 0, 0);
      return may_be_sound || _ck_fail(_CK, site, how);
    }
    object = _ck->objects[found];
  }

  const uint info = object.info;
  const ulong at = address - object.base;
  const bool is_misaligned = space != _ck_in_private && ((space == _ck_in_local ? address : at) & (alignment - 1)) != 0;
  if (at >= object.size || at + size > object.size || is_misaligned) {
    const uint kind = (long)at < 0 ? _ck_before_start : at + size > object.size ? _ck_past_end : _ck_misaligned;
    _ck_report(_CK, kind, site, 0, info, at, object.size);
    return _ck_fail(_CK, site, how);
  }

  if (space == _ck_in_global || space == _ck_in_constant) {
    const uint forbidden = (how & _ck_reads ? _ck_is_write_only : 0) | (how & _ck_writes ? _ck_is_read_only | _ck_is_unwatched : 0);
    if ((how & _ck_by_local_id) && _ck->is_outer_group && (info & _ck_is_buffer))
      _ck_report(_CK, _ck_read_by_local_id, site, 0, info, at, 0);
    if ((info & (forbidden | _ck_wants_extents)) != 0) {
      if (info & forbidden) _ck_report(_CK, _ck_forbidden, site, 0, info, at, 0);
      if (info & _ck_is_buffer) _ck_report(_CK, _ck_extent, site, 0, info, at, 0);
    }
    const uint bit = (info & 0xFFFF) < 32 && (info & _ck_is_buffer) ? 1u << (info & 31) : 0;
    if ((how & _ck_is_atomic) && (how & _ck_writes)) {
      _ck->updated |= bit;
    } else {
      if (how & _ck_writes) _ck->written |= bit;
      if ((how & _ck_reads) && !(how & _ck_by_local_id)) _ck->read |= bit;
    }
  }

  const uint stored = how & _ck_stores_followed_value ? _ck->garbage & _ck_cause : 0;
  // Local and private memory can hold garbage that was read, but cannot say that it came from arithmetic.
  const bool stays_garbage = stored != 0 && stored < _ck_from_arithmetic && space != _ck_in_global;
  bool was_written = true;
  if (space != _ck_in_private && space != _ck_in_constant && object.cells != 0) {
    const bool is_local = space == _ck_in_local;
    was_written = _ck_watch(_CK, object, is_local, at, size, site, how, digest, !stays_garbage) || !is_local;
  }
  if ((space == _ck_in_global || space == _ck_in_constant) && object.marks != 0) {
    if (how & _ck_reads) was_written = _ck_any_global_mark(object.marks + at, size);
    if ((how & _ck_writes) && alignment >= 4 && size % 4 == 0) {
      for (uint word = 0; word < size / 4; ++word) ((global uint*)(object.marks + at))[word] = 0x01010101;
    } else if (how & _ck_writes) {
      for (uint byte = 0; byte < size; ++byte) object.marks[at + byte] = 1;
    }
  }
  if (space == _ck_in_private && object.private_marks != 0) {
    if (how & _ck_reads) was_written = _ck_any_private_mark(object.private_marks + at, size);
    for (uint byte = 0; (how & _ck_writes) && byte < size; ++byte) object.private_marks[at + byte] = was_written && !stays_garbage;
  }

  if ((how & _ck_reads) && !was_written) {
    _ck_report(_CK, _ck_unwritten, site, 0, info, at, object.size);
    _ck_spoil(_CK, site, how, site);
  }
  if (stored != 0 && stored < _ck_follows_a_fault && !stays_garbage)
    _ck_report(_CK, _ck_garbage_stored, site, stored & 0xFFFF, info, at, 0);

#if _CK_HANDS_OVER
  if ((how & _ck_releases) && _ck->unfenced_write != 0)
    _ck_report(_CK, _ck_unfenced_release, site, _ck->unfenced_write, 0, 0, 0);
  if ((how & (_ck_writes | _ck_is_atomic)) == _ck_writes && space == _ck_in_global) _ck->unfenced_write = site;
  if (how & _ck_acquires) _ck->shared[_ck_has_acquired] = 1;
#endif
  return true;
}

static constant char _ck_constant_sink[_CK_SINK] __attribute__((aligned(128))) = {0};

// The access is to `size` bytes at `offset` from the pointer. Reads of a global sink find zeros.
#define _CK_ACCESS(name, space, number, sink)                                                                  \
  _CK_CHECK space char* _ck_##name(_CK_PARAMETERS, _ck_object object, space char* pointer, uint offset,        \
                                   uint size, uint alignment, uint site, uint how, uint digest) {              \
    if (_ck_check(_CK, object, number, (size_t)pointer + offset, size, alignment, site, how, digest))          \
      return pointer;                                                                                          \
    return sink - (offset & ~127u);                                                                            \
  }
_CK_ACCESS(global, global, _ck_in_global, _ck->global_sink + (how & _ck_writes ? _CK_SINK : 0))
_CK_ACCESS(local, local, _ck_in_local, _ck->local_sink)
_CK_ACCESS(private, private, _ck_in_private, _ck->private_sink)
_CK_ACCESS(constant, constant, _ck_in_constant, (constant char*)_ck_constant_sink)

#if _CK_HAS_GENERIC
static char* _ck_generic(_CK_PARAMETERS, _ck_object object, char* pointer, uint offset, uint size, uint alignment,
                         uint site, uint how, uint digest) {
  uint space = object.info & _ck_is_unknown ? _ck_in_private : object.info >> _ck_space_shift;
#if _CK_OBJECTS
  for (int i = 0; i < _CK_OBJECTS && (object.info & _ck_is_unknown); ++i) {
    const _ck_object candidate = _ck->objects[i];
    const uint its_space = candidate.info >> _ck_space_shift;
    const char* start = its_space == _ck_in_local ? (char*)(local char*)candidate.base : (char*)(global char*)candidate.base;
    if (its_space <= _ck_in_local && (ulong)(pointer - start) < candidate.size) {
      object = candidate;
      space = its_space;
    }
  }
#endif
  if (space == _ck_in_global) return _ck_global(_CK, object, (global char*)pointer, offset, size, alignment, site, how, digest);
  if (space == _ck_in_local) return _ck_local(_CK, object, (local char*)pointer, offset, size, alignment, site, how, digest);
  return _ck_private(_CK, object, (private char*)pointer, offset, size, alignment, site, how, digest);
}
#endif

// An index into one row or member, which must be in range even if the address is.
_CK_CHECK long _ck_row(_CK_PARAMETERS, uint site, uint info, long index, ulong length) {
  if ((ulong)index < length) return index;
  _ck_report(_CK, _ck_past_row, site, 0, info & _ck_is_unknown ? 0xFFFF : info, index, 0);
  _ck->is_muted = 1;
  return 0;
}

#if _CK_COPIES
// The work-items make an asynchronous copy between them, in the name of one past the last. The site of its source
// follows that of its target. Returns the number of elements that are left for the device to copy.
#define _CK_COPY(from_space, to_space)                                                                            \
  static size_t _ck_copy_to_##to_space(_CK_PARAMETERS, _ck_object target, to_space char* to, size_t to_stride,    \
                                       _ck_object source, from_space char* from, size_t from_stride, uint size,   \
                                       uint site, size_t count) {                                                 \
    const uint item = _ck->item;                                                                                  \
    _ck->item = item >> _ck->local_bits << _ck->local_bits | _ck_group_size();                                    \
    for (size_t i = _ck_local_id(); i < count; i += _ck_group_size()) {                                           \
      to_space char* into = _ck_##to_space(_CK, target, to + i * to_stride * size, 0, size, 1, site, _ck_writes, 0); \
      from_space char* value =                                                                                    \
          _ck_##from_space(_CK, source, from + i * from_stride * size, 0, size, 1, site + 1, _ck_reads, 0);       \
      for (uint byte = 0; byte < size; ++byte) into[byte] = value[byte];                                          \
    }                                                                                                             \
    _ck->item = item;                                                                                             \
    _ck->unawaited_copy = site;                                                                                   \
    return 0;                                                                                                     \
  }
_CK_COPY(global, local)
_CK_COPY(local, global)
#endif

#if _CK_USES_IMAGES
// `extent` is 0 on the axes that do not count. Returns whether the coordinate is inside.
static bool _ck_pixel(_CK_PARAMETERS, uint site, int channel_type, float4 place, float4 extent, bool may_be_normalised) {
  _ck_report(_CK, _ck_image_used, site, 0, 0, channel_type, 0);
  const long2 packed = as_long2(place);
  if (may_be_normalised && any(extent > 0 & !(place >= 0 & place < 1))) _ck_report(_CK, _ck_outside_unit_image, site, 0, 0, packed.x, packed.y);
  if (!any(extent > 0 & !(place >= 0 & place < extent))) return true;
  _ck_report(_CK, _ck_outside_image, site, 0, 0, packed.x, packed.y);
  return false;
}
#endif
