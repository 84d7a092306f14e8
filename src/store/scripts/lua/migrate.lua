-- The only reader of format 1, which 0.1.0 and 0.2.0 wrote. It reads such a record whole into the
-- state, as changes for commit, so the first script that commits converts it. The history, the
-- output and the callers are the same in both formats.
--
-- It sets `state.old`, with the `waiters` of an older release, and the `process` of one that holds
-- the lock or waits for it. Converting would stop that process, so nothing is written then.
--#include record/runs

-- `old` is the field `lock`, if there is a record. Returns the lock as format 2 has it.
local function migrate(state, old)
  local now = state.now
  local lock = { fence = '0', holders = 0, leases = 0, clock = now }
  local waiters = {}
  for _, text in ipairs(call('HVALS', state.key_base .. 'waiters')) do
    local waiter = try_decode(text)
    local seen = waiter and (waiter.contends or waiter.seen)
    if type(seen) == 'number' and seen + SILENT >= now then waiters[#waiters + 1] = waiter end
  end
  table.sort(waiters, function(one, other) return tonumber(one.arrival) < tonumber(other.arrival) end)
  state.is_new = not old
  if not (old or waiters[1]) then return lock end
  state.old, state.lock, state.has_all_leases = { waiters = waiters, process = waiters[1] and waiters[1].who }, lock, true
  if not old then return lock end
  if type(old.runs) ~= 'number' or not tonumber(old.fence) then error('its record lacks a field', 0) end

  local function read_field(field)
    return call('HGET', state.state_key, field)
  end

  local function convert_hold(token, hold)
    local members = hold.members
    hold.phase = hold.provisional and 'offered' or hold.evicted and 'evicted' or hold.released and 'released' or 'held'
    hold.token, hold.eviction, hold.members, hold.steps = token, hold.evicted, {}, 0
    -- Its own --history was not stored. 0.1.0 had `recorded` stand for --history 0 too.
    hold.history = hold.unlisted and 0 or math.max((old.history_until or 0) - hold.ends, 0)
    hold.recorded = not hold.unlisted and hold.recorded or nil
    hold.provisional, hold.evicted, hold.released, hold.unlisted, hold.ends, hold.vouched, hold.restored_on = nil
    for id, member in pairs(members) do
      if member.kind == 'join' then member.who, member.at = member.who or hold.who, member.at or hold.at end
      local is_process = member.kind ~= 'floor' and (member.kind ~= 'plain' or hold.phase == 'offered')
      if is_process and member.ends >= now then state.old.process = member.who or hold.who end
      if hold.pause_on_failure or member.pause_on_failure then set_armed(state, hold, true) end
      put_member(state, hold, id, member)
    end
    if lock.holders == 0 then lock.mode, lock.slots, lock.taken = hold.mode, hold.slots, hold.slots and string.rep('0', hold.slots) end
    state.holds[token], lock.holders = hold, lock.holders + 1
    mark_slot(state, hold, hold.phase == 'offered' and '2' or '1')
  end

  -- A mark that was only `offered` barred nobody but 0.1.0.
  local function convert_mark(mark)
    while mark and mark.offered do mark = mark.before end
    if mark then mark.before = convert_mark(mark.before) end
    return mark
  end

  -- 0.1.0 had no log, only a ring of ten runs. Those beyond `logged` are its own. It may also have begun anew.
  local function adopt_ring(logged)
    for number = math.max(old.runs > logged and logged or 0, old.runs - 10) + 1, old.runs ~= logged and old.runs or 0 do
      local run = try_decode(read_field('run:' .. number % 10))
      if run and tonumber(run.ended) then
        run.kind = 'run'
        count_run(state, run, add_entry(state, run, 0))
      end
    end
  end

  -- The first write fails, with nothing lost, if the user may not do what follows. Only deleting
  -- the key takes its expiry away.
  write(state, 'HSET', state.state_key, 'format', '1')
  write(state, 'DEL', state.state_key, state.leases_key, state.key_base .. 'expected')
  write(state, 'DEL', state.key_base .. 'queue', state.key_base .. 'waiters')
  local tally = old.tally or {}
  lock.fence, lock.confirmed, lock.identity, lock.value = old.fence, old.confirmed, old.server, old.value
  lock.served, lock.revision = convert_mark(old.served), convert_mark(old.revision)
  lock.tick, lock.failed, lock.expected, lock.rules_until = old.tick, old.failed, old.expected, old.tick_until
  lock.successes, lock.failures, lock.releases, lock.success = tally.successes, tally.failures, tally.releases, tally.success
  lock.kept = math.max(tally.kept or 0, old.runs ~= (tally.logged or 0) and old.history_until or 0)
  for _, field in ipairs({ 'last', 'lifted' }) do state.fields[field] = read_field(field) or nil end
  lock.counted = tally.read and 'readers' or state.fields.last and 'writers'
  if lock.kept >= now then adopt_ring(tally.logged or 0) end
  lock.success = old.success and math.max(old.success, lock.success or 0) or lock.success

  -- A year stood for a pause with no end.
  lock.pauses = old.pauses
  for _, pause in ipairs(old.pauses or {}) do
    if pause.ends - pause.since == YEAR and pause.ends >= now then pause.ends = nil end
  end
  for _, token in ipairs(call('ZRANGE', state.leases_key, 0, -1)) do
    local text = token ~= '{paused}' and read_field('hold:' .. token)
    local hold = text and decode(text, 'a hold')
    if hold and not (type(hold.members) == 'table' and tonumber(hold.fence) and hold.ends and hold.at and hold.who) then
      error('a hold lacks a field', 0)
    end
    if hold then convert_hold(token, hold) end
  end
  state.changed = true
  return lock
end
