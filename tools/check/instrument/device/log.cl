// What each work-item keeps, and how it reports. The rewriter defines the macros _CK_* that say what the kernel
// needs. Every name starts with _ck, so as not to meet one of the program's.

// Memory that a pointer was derived from.
typedef struct {
  ulong base;
  ulong size;
  ulong plain_size;              // A read that starts below this needs no other check.
  volatile global ulong* cells;  // For races; null if they are not checked.
  global uchar* marks;           // 1 for each byte that is written; null if all are.
  uchar* private_marks;
  uint info;
  uint age;  // Of a private variable in the list for look-ups: when its address was last taken.
} _ck_object;

// The words that a work-group shares.
enum { _ck_slot, _ck_finished, _ck_has_acquired, _ck_first_vote, _ck_dissent, _ck_dissenter, _ck_other_vote, _ck_shared_words };

typedef struct {
  volatile global uint* log;
  uint item;  // The work-group's number, above `local_bits` of the local id.
  uint local_bits;
  uint item_bits;
  uint barriers;
  uint since_local_fence;  // In barriers.
  uint since_global_fence;
  uint unfenced_write;
  uint votes;
  uint garbage;      // In the expression that is being computed.
  uint garbage_met;  // How often any has turned up, whatever became of it.
  uint is_muted;     // The next access has a faulty index, which is already reported.
  uint read, written, updated;
  uint addresses_taken;
  uint unawaited_copy;
  bool is_outer_group;  // The first or the last.
  bool slot_is_local;
  volatile local uint* shared;
  volatile global ulong* slot;
  volatile local ulong* local_slot;
  _ck_object* objects;
  global char* global_sink;
  local char* local_sink;
  private char* private_sink;
} _ck_state;

// Every check starts with these. `_ck_calls` has the sites of the two innermost calls.
#define _CK_PARAMETERS private _ck_state *_ck, uint _ck_calls
#define _CK _ck, _ck_calls
#define _ck_as(x, type) as_##type(x)

// Checks run fastest inline, but a GPU's compiler takes minutes over hundreds of them. A CPU's chooses for itself,
// and PoCL 3.1's may crash if it is not left to.
#if _CK_IS_LARGE && !_CK_ON_CPU
#define _CK_CHECK __attribute__((noinline)) static
#else
#define _CK_CHECK static
#endif

static void _ck_raise(volatile global uint* word, uint value) {
  if (*word < value) atomic_max(word, value);
}

__attribute__((noinline)) static void _ck_write_record(volatile global uint* log, uint kind_and_variable, uint sites,
                                                       uint calls, uint item, long a, long b) {
  uint key = (kind_and_variable * 0x9E3779B1u ^ sites) * 0x85EBCA6Bu;
  key = (key ^ key >> 15) | 1;
  for (uint probe = 0; probe < _ck_table_records; ++probe) {
    volatile global uint* record = log + _ck_log_table + (key / 2 + probe) % _ck_table_records * _ck_record_words;
    uint owner = record[_ck_key];
    if (owner == 0) owner = atomic_cmpxchg(record + _ck_key, 0, key);
    if (owner == 0) {
      atomic_inc(log + _ck_log_records);
      record[_ck_kind_and_variable] = kind_and_variable;
      record[_ck_site_and_other] = sites;
      record[_ck_calls_of_first] = calls;
      record[_ck_item_of_first] = item;
      *(volatile global long*)(record + _ck_first_a) = a;
      *(volatile global long*)(record + _ck_first_b) = b;
    } else if (owner != key) {
      continue;
    }
    if ((kind_and_variable & 0xFFFF) < _ck_uncounted && record[_ck_count] < INT_MAX) atomic_inc(record + _ck_count);
    const uint biased = (uint)(a < INT_MIN ? INT_MIN : a > INT_MAX ? INT_MAX : a) ^ 0x80000000u;
    _ck_raise(record + _ck_least_a, ~biased);
    _ck_raise(record + _ck_greatest_a, biased);
    if ((kind_and_variable & 0xFFFF) > _ck_uncounted && owner != 0) return;
    _ck_raise(record + _ck_least_item, ~item);
    _ck_raise(record + _ck_greatest_item, item);
    return;
  }
  log[_ck_log_full] = 1;
}

static void _ck_report(_CK_PARAMETERS, uint kind, uint site, uint other, uint info, long a, long b) {
  _ck_write_record(_ck->log, kind | info << 16, site | other << 16, _ck_calls, _ck->item, a, b);
}

// Garbage arises or is passed on. `how` says what becomes of the value.
_CK_CHECK void _ck_spoil(_CK_PARAMETERS, uint site, uint how, uint garbage) {
  const uint cause = garbage & _ck_cause;
  _ck->garbage_met += cause != 0;
  if (cause < (how & _ck_value_is_masked ? _ck_from_arithmetic : 1)) return;
  if ((how & _ck_value_is_followed) && cause > (_ck->garbage & _ck_cause)) _ck->garbage = garbage;
  if ((how & _ck_value_is_index) && cause == _ck_follows_a_fault) _ck->is_muted = 1;
  if ((how & _ck_value_decides) && cause < _ck_follows_a_fault)
    _ck_report(_CK, _ck_garbage_used, site, cause & 0xFFFF, 0, 0, 0);
}

// The garbage in some parts of a value. Spare lanes often stay unwritten, so one written lane passes for all.
static uint _ck_in_lanes(uint garbage, uint parts) {
  return (garbage & _ck_from_arithmetic ? (garbage & parts) == parts : (garbage & parts) != 0) ? 0 : garbage;
}

static uint _ck_in_fields(uint garbage, uint parts) { return (garbage & parts) == parts ? 0 : garbage & _ck_cause; }

// After a call: `_ck->garbage` is that of the result, and `before` what the caller had gathered.
static void _ck_pass_on(_CK_PARAMETERS, uint site, uint how, uint before) {
  const uint garbage = _ck->garbage;
  _ck->garbage = before;
  _ck_spoil(_CK, site, how, garbage);
}

static uint _ck_local_id(void) {
  return get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}

static uint _ck_group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// A work-group shadows its local memory in more of that if there are no slots, and else borrows one.
static void _ck_begin(private _ck_state* _ck, global uint* log, global ulong* slots, uint slot_count, uint slot_cells) {
  const uint id = _ck_local_id();
  const uint group = get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
  const uint groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
  _ck->log = log;
  _ck->local_bits = 32 - clz(_ck_group_size() - 1 + _CK_COPIES);
  _ck->item_bits = min(_ck->local_bits + 32 - clz(groups - 1), 29u);
  _ck->item = group << _ck->local_bits | id;
  _ck->is_outer_group = group == 0 || group == groups - 1;
  _ck->slot_is_local = slot_count == 0;
  if (group == 0 && id == 0) {
    for (uint axis = 0; axis < 3; ++axis) log[_ck_log_local_size + axis] = get_local_size(axis);
  }
#if _CK_SHARES
  if (id == 0) {
    for (uint word = 0; word < _ck_shared_words; ++word) _ck->shared[word] = 0;
#if _CK_WATCHES_LOCAL
    if (slot_count != 0) {
      uint slot = group % slot_count;
      while (atomic_cmpxchg(_ck->log + _ck_log_owners + slot, 0, 1) != 0) slot = (slot + 1) % slot_count;
      _ck->shared[_ck_slot] = slot;
    }
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
#if _CK_WATCHES_LOCAL
  _ck->slot = slots + (ulong)_ck->shared[_ck_slot] * slot_cells;
  for (uint cell = id; cell < slot_cells; cell += _ck_group_size()) {
    if (_ck->slot_is_local) _ck->local_slot[cell] = 0;
    if (!_ck->slot_is_local) _ck->slot[cell] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

static void _ck_add_touches(volatile global uint* word, uint bits) {
  // A plain read, so that a cache can answer.
  if ((bits & ~*(global uint*)word) != 0) atomic_or(word, bits);
}

static void _ck_end(private _ck_state* _ck) {
  if (_CK_COPIES && _ck->unawaited_copy != 0) _ck_report(_ck, 0, _ck_unawaited_copy, _ck->unawaited_copy, 0, 0, 0, 0);
  _ck_add_touches(_ck->log + _ck_log_touched, _ck->read);
  _ck_add_touches(_ck->log + _ck_log_touched + 1, _ck->written);
  _ck_add_touches(_ck->log + _ck_log_touched + 2, _ck->updated);
#if _CK_WATCHES_LOCAL
  if (!_ck->slot_is_local && atomic_inc(_ck->shared + _ck_finished) == _ck_group_size() - 1)
    atomic_xchg(_ck->log + _ck_log_owners + _ck->shared[_ck_slot], 0);
#endif
}

static void _ck_count_barrier(private _ck_state* _ck, uint fences) {
  ++_ck->barriers;
  _ck->since_local_fence = fences & CLK_LOCAL_MEM_FENCE ? 0 : _ck->since_local_fence + 1;
  _ck->since_global_fence = fences & CLK_GLOBAL_MEM_FENCE ? 0 : _ck->since_global_fence + 1;
  if (fences & CLK_GLOBAL_MEM_FENCE) _ck->unfenced_write = 0;
}

#if _CK_VOTES
// Before a branch that could keep some work-items from a barrier, all compare their conditions. `waiters` says
// which of them are then sure to reach one. If there are such, a disagreement is reported, and all go the way of
// the others. If not, the work-group is split until the branches meet again.
// They vote on the arguments of an asynchronous copy too, and get 0 if those differ.
enum { _ck_none_is_sure, _ck_true_waits, _ck_false_waits, _ck_all_copy };

__attribute__((always_inline)) static long _ck_vote(_CK_PARAMETERS, private uint* split, uint site, uint barrier_site,
                                                    uint waiters, long value) {
  const uint ballot = (uint)(value ^ value >> 32);
  const uint id = _ck->item & ((1u << _ck->local_bits) - 1);
  ++_ck->votes;
  if (id == 0) _ck->shared[_ck_first_vote] = ballot;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint first = _ck->shared[_ck_first_vote];
  if (ballot != first) {
    _ck->shared[_ck_dissent] = _ck->votes;
    _ck->shared[_ck_dissenter] = id;
    _ck->shared[_ck_other_vote] = first != 0 ? first : ballot;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (_ck->shared[_ck_dissent] != _ck->votes) return value;
  if (waiters == _ck_all_copy) {
    _ck_report(_CK, _ck_copies_differ, site, 0, 0, 0, 0);
    return 0;
  }
  const uint opponent = ballot != first ? 0 : _ck->shared[_ck_dissenter];
  if (waiters == _ck_none_is_sure) {
    *split = site | opponent << 16;
    return value;
  }
  if ((value != 0) == (waiters == _ck_true_waits)) _ck_report(_CK, _ck_divergence, barrier_site, site, 0, opponent, 0);
  return waiters == _ck_true_waits ? 0 : _ck->shared[_ck_other_vote];
}

static void _ck_diverge(_CK_PARAMETERS, uint site, uint split) {
  _ck_report(_CK, _ck_divergence, site, split & 0xFFFF, 0, split >> 16, 0);
}
#endif
