-- Turning what a script decided into writes. All is read and encoded before the first one is sent.
--#include frame/sweep
--#include lock/holds
--#include rules/pauses
--#include record/log

local SWEPT_PER_VISIT = 8

local function write_fields(state)
  local lock, rest, record = state.lock, {}, { 'HSET', state.state_key, 'format', FORMAT }
  for field, value in pairs(lock) do rest[field] = value end
  for _, field in ipairs(PLAIN_FIELDS) do
    -- All numbers have 14 digits at most.
    record[#record + 1], record[#record + 2], rest[field] = field, tostring(lock[field] or ''), nil
  end
  state.fields.lock = rest
  state.writes[#state.writes + 1] = record
  for field, value in pairs(state.fields) do
    if value then
      -- Lua passes only some thousand arguments.
      if #record > 100 then
        record = { 'HSET', state.state_key }
        state.writes[#state.writes + 1] = record
      end
      record[#record + 1], record[#record + 2] = field, type(value) == 'table' and cjson.encode(value) or value
    else
      write(state, 'HDEL', state.state_key, field)
    end
  end
  for lease, ends in pairs(state.lease_ends) do
    if ends then write(state, 'ZADD', state.leases_key, digits(ends), lease) else write(state, 'ZREM', state.leases_key, lease) end
  end
end

-- Until when the record must stay. A fence is forgotten only once this server's clock has passed it.
local function needed_until(state, held_until, pause_ends)
  local lock = state.lock
  local needed = math.max(
    state.now + state.request.history, pause_ends or 0, lock.rules_until or 0, lock.kept or 0, math.ceil(lock.fence / 1000)
  )
  if lock.holders == 0 then return math.min(needed + LINGER, NEVER) end
  if lock.armed then return NEVER end
  local for_other_holds = lock.keep ~= NEVER and lock.keep or 0
  return math.min(math.max(math.max(needed, held_until + state.request.history) + LINGER, for_other_holds), NEVER)
end

-- Has the registry list the lock, and sweeps others. A lock that is in use does so once an hour.
local function visit_registry(state, keep)
  local lock, now, registry = state.lock, state.now, registry_of(state)
  lock.visit = now + math.min(math.max(state.request.history, OFFER), HOUR)
  write(state, 'ZADD', registry.key, digits(math.max(keep, lock.visit + LINGER)), name_of(state))
  write_aside(state, sweep, registry.key, prefix_of(state), now, SWEPT_PER_VISIT)
end

local function write_lock(state)
  local lock, now = state.lock, state.now
  local held_until, pause_ends = lock.holders > 0 and outermost_lease(state, -1).ends or now, paused_until(state)
  if lock.holders == 0 then lock.value, lock.mode, lock.slots, lock.taken = pause_ends and 'paused', nil, nil, nil end
  keep_log(state)
  local keep = needed_until(state, held_until, pause_ends)
  local is_visit_due = now >= (lock.visit or 0) or now < lock.visit - HOUR or keep < lock.keep - HOUR
  if is_visit_due then visit_registry(state, keep) end
  lock.keep, lock.clock, lock.paused = keep, now, pause_ends and 'yes'
  lock.identity = lock.identity or state.request.quorum
  write_fields(state)

  local key_until = math.max(held_until, pause_ends or 0)
  if state.foreign then
    return
  elseif key_until == NEVER then
    write(state, 'SET', state.lock_key, lock.value)
  elseif lock.value then
    write(state, 'SET', state.lock_key, lock.value, 'PX', digits(math.max(key_until - now, 1)))
  elseif state.owns_key then
    write(state, 'DEL', state.lock_key)
  end
end

-- Writes that change nothing. A replica refuses them, and so cannot report on a lock. A full server
-- judges a script by its first write: it refuses ZADD, and allows ZREM and then all the rest.
local function test_server(state)
  if not state.takes_room then return call('ZREM', state.leases_key, '') end
  -- A user who may not finish a grant must not begin one.
  call('ZADD', state.leases_key, 'XX', 0, '')
  call('SET', state.key_base .. 'none', '', 'XX')
end

local function commit(state)
  -- Whatever is written beside a lock needs a record, which turns older releases away.
  if state.changed or state.lock.fence == '0' and state.writes[1] then
    write_lock(state)
  elseif state.lock.holders > 0 then
    write(state, 'HSET', state.state_key, 'clock', digits(state.now))
  end
  test_server(state)
  if state.new_epoch then store_epoch(registry_of(state), state.new_epoch) end
  for _, command in ipairs(state.writes) do call(unpack(command)) end
  for _, task in ipairs(state.aside) do pcall(unpack(task)) end
end
