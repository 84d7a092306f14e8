-- What every script needs. docs/internals/protocol.md describes the records; times are milliseconds
-- on the server's clock unless a name ends in _us.

-- How long records outlast their last use. It covers retries and delayed requests.
local LINGER = 120000
-- An offer that nobody confirms frees the lock by itself after this long.
local OFFER = 3000
-- A waiter that has not checked in for this long may be passed.
local SILENT = 4200
-- A holder that can reach the server does so within this long.
local RECLAIM = 3000
local HOUR, DAY, YEAR = 3600000, 86400000, 31557600000
-- The latest time that cjson prints whole, in the year 5138.
local NEVER = 99999999999999

-- Lua and cjson print 14 digits, so fences, revisions and microseconds travel as strings.
local function digits(number)
  return string.format('%.0f', number)
end

local function is_refusal(reply)
  return type(reply) == 'table' and reply.err ~= nil
end

local function is_wrong_type(reply)
  return string.find(reply.err, 'WRONGTYPE', 1, true) ~= nil
end

-- What these commands say of a key that is not there. The rest give an empty list.
local IF_MISSING = { GET = false, HGET = false, ZSCORE = false, PTTL = -2, ZCARD = 0 }

-- A node that gives a slot away refuses each key of it that it lacks. A reader makes do with what is there.
local function unless_moved(command, reply)
  if ARGV[2] ~= 'slot is moving' or not is_refusal(reply) or not string.find(reply.err, 'non local key', 1, true) then return reply end
  if IF_MISSING[command] == nil then return {} end
  return IF_MISSING[command]
end

-- A refusal goes to the client as Redis worded it. Any other error means a damaged record.
local function call(command, key, ...)
  local reply = unless_moved(command, redis.pcall(command, key, ...))
  if not is_refusal(reply) then return reply end
  error(is_wrong_type(reply) and key .. ' has the wrong type' or { refusal = reply }, 0)
end

local function try_decode(text)
  local _, record = pcall(cjson.decode, text)
  return type(record) == 'table' and record or nil
end

local function decode(text, what)
  return try_decode(text) or error(what .. ' is not readable', 0)
end

-- Notes a command for commit. Until then nothing is written.
local function write(state, ...)
  state.writes[#state.writes + 1] = { ... }
end

-- Notes a field of the state key: a text, a record, or false to delete it.
local function write_field(state, field, value)
  state.fields[field], state.changed = value, true
end

-- Notes a task for after commit. The history never stands in a lock's way, so its failure is ignored.
local function write_aside(state, ...)
  state.aside[#state.aside + 1] = { ... }
end

-- A rule needs the lock's record until then.
local function keep_until(state, time)
  if time > (state.lock.rules_until or 0) then state.lock.rules_until, state.changed = time, true end
end

-- Whether this request may act by token. It must answer a reply of this server (`looked`) that is
-- recent, and not older than the change that it would undo, if any. A late copy is neither.
local function is_timely(state, changed_us)
  local looked_us, changed_us = tonumber(state.request.looked or 0), tonumber(changed_us or 0)
  local clock_went_back = changed_us > state.now_us
  return state.now_us - looked_us <= state.request.timeout * 1000 and (changed_us <= looked_us or clock_went_back)
end
