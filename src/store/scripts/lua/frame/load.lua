-- Loading: the lock's record, and whose its key is. `state` carries all that a script has read and decided.
--#include frame/base
--#include migrate

local FORMAT = '2'
-- These parts of `state.lock` are fields of their own, for usual/. The rest is the JSON in `lock`.
local PLAIN_FIELDS = {
  'fence', 'value', 'mode', 'paused', 'server', 'epoch', 'counted',
  'holders', 'leases', 'clock', 'keep', 'visit', 'born', 'kept', 'success', 'successes', 'failures', 'releases',
}
-- Those that come first are texts, and the others numbers.
local TEXT_FIELDS = 7

local function new_state(keys, request, now_us)
  return {
    lock_key = keys[1], state_key = keys[2], leases_key = keys[3], queue_key = keys[4], waiters_key = keys[5],
    key_base = string.sub(keys[2], 1, -1 - #'state'),
    request = request, now_us = now_us, now = math.floor(now_us / 1000),
    -- What has been read, or false if it is not there: by token, by lease, and by call.
    holds = {}, steps = {}, waiters = {},
    -- For commit: fields of the state key, ends of leases, commands, and tasks that may fail.
    fields = {}, lease_ends = {}, writes = {}, aside = {},
    -- For wake-ups: how many holds have ended, and how many waiters have left.
    freed = 0, dequeued = 0,
  }
end

local function refuse_newer_format(state, format)
  if not tonumber(format) then error('the format of its record is not readable', 0) end
  error({ refusal = redis.error_reply('NEWFORMAT ' .. state.lock_key .. ' is stored in format ' .. format), format = format })
end

local function read_lock(state)
  local stored = call('HMGET', state.state_key, 'format', 'lock', unpack(PLAIN_FIELDS))
  local format = stored[1] or '1'
  if format ~= '1' and format ~= FORMAT then refuse_newer_format(state, format) end
  local lock = stored[2] and decode(stored[2], 'its record')
  if format == '1' then return migrate(state, lock) end
  for index, field in ipairs(lock and PLAIN_FIELDS or {}) do
    local text = stored[index + 2]
    if text ~= '' then lock[field] = index <= TEXT_FIELDS and text or tonumber(text) end
  end
  local is_whole = lock and tonumber(lock.fence or '') and lock.holders and lock.leases and lock.clock
  return is_whole and lock or error('its record lacks a field', 0)
end

local function load_lock(state)
  local lock = read_lock(state)
  state.lock = lock
  if not lock.value then
    -- The key cannot be ours, so its value, which may be huge, is not read.
    state.foreign = call('PTTL', state.lock_key) ~= -2
    return
  end
  local value = unless_moved('GET', redis.pcall('GET', state.lock_key))
  if is_refusal(value) and not is_wrong_type(value) then error({ refusal = value }) end
  state.owns_key = value == lock.value
  state.foreign = value and not state.owns_key
  -- The key is only for other programs to see. It has an expiry, so a full server may evict it.
  if not value then state.changed = true end
end
