-- Granting, and taking a grant back.
--#include lock/leases
--#include lock/queue
--#include lock/tombstones
--#include rules/ticks
--#include rules/revisions

-- Counts a hold that `has_room` allowed. It is stored with its first member, and its slot is only offered until `grant`.
local function open_hold(state, hold)
  local lock = state.lock
  if lock.holders == 0 then
    lock.value = hold.mode == 'exclusive' and hold.token or hold.mode .. ':' .. hold.fence
    lock.mode, lock.slots, lock.taken = hold.mode, hold.slots, hold.slots and string.rep('0', hold.slots)
  end
  hold.members, hold.steps, hold.is_armed = {}, 0, nil
  state.holds[hold.token], lock.holders = hold, lock.holders + 1
  mark_slot(state, hold, '2')
  raise_fence(state, hold.fence)
end

-- A token that has been granted again is no longer the one that was evicted or has lapsed.
local function forget_earlier_end(state, hold)
  if hold.kind == 'run' then return end
  write(state, 'DEL', state.key_base .. 'evicted:' .. redis.sha1hex(hold.token))
  forget_lapse(state, hold.token)
end

-- What the client learns. It keeps the hold's record, which is all that restore needs.
local function describe_grant(hold, member)
  return { hold = hold, ends = member.ends, kind = member.kind }
end

-- From here on, the call's failure pauses the lock. A step answers only for itself.
local function arm_pause(state, hold, member)
  if state.request.pause_on_failure then
    (member.kind == 'join' and member or hold).pause_on_failure = true
  end
  if hold.pause_on_failure or member.pause_on_failure then set_armed(state, hold, true) end
end

-- What follows once a job is sure to start. A call for several locks puts that off until it has all.
local function take_effect(state, hold, member)
  local request = state.request
  if request.tick and not request.until_success and hold.tick then serve_tick(state, hold.tick, request.unsure) end
  if request.revision then raise_revision(state, request.unsure) end
  hold.revision = request.revision or hold.revision
  note_override(state, hold)
  arm_pause(state, hold, member)
end

-- The one way in which a call comes to hold a lock: as `kind`, in a hold that is open.
local function grant(state, hold, kind)
  local request, id = state.request, member_id(state.request)
  local member = read_member(state, hold, id) or { kind = kind, call = request.call }
  if hold.phase == 'offered' then hold.phase = 'held' end
  mark_slot(state, hold, '1')
  -- Once a second call has been told that it holds the lock, the first may not withdraw it.
  if member.call ~= request.call then member.call = nil end
  member.round = request.round or member.round
  set_lease(state, hold, id, member, request.ttl or hold.ttl)
  if request.token then member.acquired = member.touched end
  if kind == 'join' then member.who, member.command, member.at = request.who, request.command, member.at or state.now end
  if request.at_least and hold.at + request.at_least >= state.now then
    -- --hold-at-least is a member that nobody renews.
    local floor = hold.members.floor
    put_member(state, hold, 'floor', { kind = 'floor', ends = math.max(floor and floor.ends or 0, hold.at + request.at_least) })
  end
  if request.tick and request.began then
    give_tick(state, hold)
    open_tick(state, hold.tick)
  end
  if not request.gathering then take_effect(state, hold, member) end
  leave_queue(state)
  return describe_grant(hold, member)
end

-- Ends the part that this call's rounds up to `round` won, or with no round all of it.
local function take_back(state, round)
  local request = state.request
  local hold, member = find_membership(state)
  if member and member.call == request.call and (not round or (member.round or math.huge) <= round) then
    put_member(state, hold, member_id(request), false)
    if hold.call == request.call then
      put_member(state, hold, 'floor', false)
      if hold.steps == 0 and not next(hold.members) then hold.recorded = true end
    end
    end_hold_if_empty(state, hold)
  end
  take_back_marks(state, request.call, round)
end
