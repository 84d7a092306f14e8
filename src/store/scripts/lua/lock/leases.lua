-- The passing of time: members end when their leases do, and a hold with its last member.
--#include lock/holds
--#include record/lapses
--#include record/runs
--#include rules/pauses
--#include rules/marks

-- Scripts that come at most this far apart have seen the time between them pass.
local WATCHED = 2000

local function end_hold(state, hold, ended)
  record_run(state, hold, 'expired', nil, ended)
  if hold.phase == 'offered' then take_back_marks(state, hold.call, math.huge) end
  for _, id in ipairs(member_ids(state, hold)) do put_member(state, hold, id, false) end
  mark_slot(state, hold, '0')
  set_armed(state, hold, nil)
  state.holds[hold.token], state.lock.holders, state.freed = false, state.lock.holders - 1, state.freed + 1
  write_field(state, 'hold:' .. hold.token, false)
end

-- To be called once members have been dropped.
local function end_hold_if_empty(state, hold, ended)
  if hold.steps == 0 and not next(hold.members) then end_hold(state, hold, ended) end
end

-- A process times its job by its lease, so only a plain acquire's may get shorter.
local function set_lease(state, hold, id, member, ttl)
  if member.kind == 'plain' then
    member.touched = digits(state.now_us)
    if (member.ends or 0) > state.now + ttl then member.ends, member.acquired = 0, member.touched end
  end
  member.ends, member.ttl, member.lapsed = math.max(member.lapsed or member.ends or 0, state.now + ttl), ttl, nil
  put_member(state, hold, id, member)
end

-- For `is_timely`: when a plain hold was last acquired or cut short,
local function acquired_us(hold)
  return hold.members.plain and hold.members.plain.acquired or hold.at * 1000
end

-- and when its lease was last set, if `ttl` would shorten it. Calls that lengthen it may overlap.
local function shortens_lease_of(state, hold, ttl)
  local member = hold and hold.members.plain
  return member and member.ends > state.now + (ttl or hold.ttl) and member.touched or nil
end

-- Rebuilds `leases` if the server has evicted it. If the clock has gone back under a hold, no time is taken to
-- have passed since the last script, so that no lease and no window of --once-within lasts until it catches up.
local function mend_leases(state)
  local lock = state.lock
  local shift = math.min(state.now - lock.clock, 0)
  if state.old or call('ZCARD', state.leases_key) == lock.leases and (shift == 0 or lock.leases == 0) then return end
  local function move_window(timed)
    if not (timed and timed.tick) then return end
    timed.tick = timed.tick + shift
    move_window(timed.before)
  end
  for _, timed in pairs({ lock, lock.served, lock.failed }) do move_window(timed) end
  local function index(lease, member)
    member.ends, member.lapsed = member.ends + shift, member.lapsed and member.lapsed + shift
    state.lease_ends[lease], lock.leases = member.ends, lock.leases + 1
  end
  write(state, 'DEL', state.leases_key)
  state.has_all_leases, state.changed, lock.leases = true, true, 0
  local holders = 0
  for _, text in ipairs(call('HVALS', state.state_key)) do
    local record = string.sub(text, 1, 1) == '{' and decode(text, 'its record') or {}
    if record.members then
      for id, member in pairs(record.members) do index(lease_name(record, id), member) end
      record.at = math.min(record.at, state.now)
      if not record.series then move_window(record) end
      if record.spared_until then record.spared_from, record.spared_until = record.spared_from + shift, record.spared_until + shift end
      state.holds[record.token], state.fields['hold:' .. record.token], holders = record, record, holders + 1
    elseif record.token then
      local lease = lease_name(record, record.id)
      index(lease, record)
      state.steps[lease], state.fields['step:' .. lease] = record, record
    end
  end
  if holders ~= lock.holders then error('a hold is missing', 0) end
end

-- Time that no script saw pass may be a jump of the clock. So a lease that it has ended, or nearly,
-- lasts until its holder could have renewed it. That happens once for each renewal. If its end would
-- pause the lock, `state.pause_due_in` keeps the other places shut until then.
local function spare_unwatched_leases(state)
  local now, unwatched = state.now, state.now - state.lock.clock
  if state.request.guard == 0 then return end
  for _, lease in ipairs(find_leases(state, 'ZRANGEBYSCORE', '-inf', digits(now + RECLAIM))) do
    local hold = hold_of(state, lease)
    local member = read_member(state, hold, lease.id)
    -- An offer and a floor have no ttl, since nobody renews them.
    local grace = member.ttl and not member.lapsed and math.min(RECLAIM, math.floor(member.ttl / 2))
    if grace and unwatched > math.min(WATCHED, grace) and member.ends < now + grace then
      member.lapsed, member.ends = member.ends, now + grace
      if (hold.spared_until or 0) < now then hold.spared_from = member.lapsed end
      hold.spared_until = math.max(hold.spared_until or 0, member.ends)
      put_member(state, hold, lease.id, member)
    end
    local would_pause = (member.lapsed or now) < now and member.ends >= now and pauses_on_failure(hold, member)
    if would_pause then state.pause_due_in = member.ends + 1 - now end
  end
end

-- Ends what has lapsed, and every hold if another program has taken the lock's key.
local function expire(state)
  expire_record(state)
  local lapsed_by = state.foreign and NEVER or state.now - 1
  for _, lease in ipairs(find_leases(state, 'ZRANGEBYSCORE', '-inf', digits(lapsed_by))) do
    local hold = lease.ends <= lapsed_by and hold_of(state, lease)
    if hold then
      local member = read_member(state, hold, lease.id) or error('a lease has no member', 0)
      local ended = math.min(member.lapsed or member.ends, state.now)
      if pauses_on_failure(hold, member) then
        pause_after(state, pause_id(hold, lease.id), failure_of(state, hold, member, 'expired'), ended)
      end
      if member.kind == 'join' then record_step(state, hold, lease.id, member, 'expired') end
      put_member(state, hold, lease.id, false)
      if OWNERS[member.kind] and hold.phase == 'held' and not has_member(hold, OWNERS) then note_lapse(state, hold.token) end
      end_hold_if_empty(state, hold, ended)
    end
  end
  drop_pauses(state, function(pause) return (pause.ends or NEVER) < state.now end)
end
