-- Asks for the lock. A plain `run` on one server is granted it at once. Any other call gets an
-- offer, which counts for nothing until confirm.
--
-- request  the claim; round; queue (may it wait?); careful (it wants an offer); arrival and slot, as
--          earlier replies gave them
-- replies  granted, offered, busy, nested, mismatch, paused, served, superseded, spent (--attempts),
--          overrun, out_of_step, not_yours, unmarked (not the fleet's server)
--#include usual/acquire
--#include frame/script
--#include lock/joining
--#include record/callers
--#include rules/fleet

local function describe_offer(state, hold, kind)
  local is_new = hold.phase == 'offered'
  return {
    token = hold.token, fence = hold.fence, slot = hold.slot, kind = kind,
    taken = state.request.quorum and is_new and state.lock.taken or nil, next_fence = not is_new and next_fence(state) or nil,
  }
end

local function turn_away(state, is, fields)
  -- What turned this waiter away may well turn the next one away too.
  state.wake_next = own_waiter(state)
  leave_queue(state)
  return is, fields
end

local function enter(state, hold, kind)
  local is, mark = find_barring_mark(state)
  if mark then return turn_away(state, is, describe_mark(state, mark)) end
  -- A token that its owner chose may be used again, so a late request could meet another hold.
  if state.request.careful or hold.kind ~= 'run' then return 'offered', describe_offer(state, hold, kind) end
  return 'granted', grant(state, hold, kind)
end

-- The one that the call asks for, or the first. On a quorum, rivals that come together would all be
-- offered the first on different servers, so each starts at a slot of its own.
local function free_slot(state)
  local request, taken = state.request, state.lock.holders > 0 and state.lock.taken or string.rep('0', state.request.slots)
  if request.slot and string.sub(taken, request.slot + 1, request.slot + 1) == '0' then return request.slot end
  local start = request.quorum and tonumber(string.sub(redis.sha1hex(request.call), 1, 7), 16) % request.slots or 0
  return (string.find(taken, '0', start + 1, true) or string.find(taken, '0', 1, true)) - 1
end

local function admit(state, waiter)
  local request, now = state.request, state.now
  local hold = {
    token = request.token, phase = 'offered', who = request.who, kind = request.kind,
    call = request.call, mode = request.mode, slots = request.slots, slot = request.slots and free_slot(state),
    fence = next_fence(state), at = now, ttl = request.ttl, history = request.history,
    despite_pause = request.despite_pause and 'asked',
  }
  if waiter.tick_is_open then hold.tick, hold.series = waiter.tick, series_of_call(state).key end
  open_hold(state, hold)
  if not request.careful then return 'granted', grant(state, hold, request.kind) end

  local member = { kind = request.kind, call = request.call, round = request.round, ends = now + math.min(request.ttl, OFFER) }
  put_member(state, hold, member_id(request), member)
  -- The round may fail, so the place in the queue is kept until confirm.
  if request.arrival or request.quorum and request.queue then stay_in_queue(state, waiter, 0) end
  return 'offered', describe_offer(state, hold, request.kind)
end

-- The reply to a request that this server has seen before, if this is one.
local function answer_copy(state, request)
  local receipt = read_receipt(state, request.call)
  if receipt then return not_yours(receipt) end
  local hold, member = find_membership(state)
  if not member or member.call ~= request.call or (member.round or math.huge) < request.round then return end
  if member.round ~= request.round then return not_yours() end
  if request.careful then return 'offered', describe_offer(state, hold, member.kind) end
  return 'granted', grant(state, hold, member.kind)
end

-- Whether `release` came for its token after this call had first been heard.
local function is_cancelled(state, request)
  local released = request.kind ~= 'run' and request.met and read_tombstone(state, 'released', redis.sha1hex(request.token))
  return released and tonumber(request.met) < tonumber(released.at) and tonumber(released.at) <= state.now_us
end

local function decide(state, request)
  take_back(state, request.round - 1)
  if is_cancelled(state, request) then return turn_away(state, not_yours({ how = 'cancelled' })) end

  local own = read_hold(state, request.token)
  local is, fields = find_repeat(state, own)
  if not is then is, fields = find_enclosing(state) end
  if is == 'enter' then return enter(state, fields.hold, fields.kind) end
  if is == 'doubted' then return answer_busy(state, as_waiter(state), nil, fields.quiet_for) end
  if not is then is, fields = find_bar(state, not request.queue and not request.gathering) end
  if is then return turn_away(state, is, fields) end

  local waiter = as_waiter(state)
  local ahead = waiter_ahead(state, waiter)
  local is_free = not own and has_room(state, request) and not (state.old and state.old.process)
  local quiet_for = quiet_remaining(state) or state.pause_due_in
  if is_free and not ahead and not quiet_for then return admit(state, waiter) end
  return answer_busy(state, waiter, ahead, (is_free or state.foreign) and quiet_for or nil)
end

local TYPES = { call = 'string', token = 'string', kind = 'string', mode = 'string', ttl = 'number', round = 'number' }
return run_script(KEYS, ARGV, TYPES, function(state, request)
  require_mark(state)
  state.takes_room = true
  local is, fields = answer_copy(state, request)
  if is then return is, fields end
  return note_call(state, decide(state, request))
end)
