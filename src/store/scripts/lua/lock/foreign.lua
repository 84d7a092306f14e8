-- A lock key that redflock did not write.
--#include frame/base

-- More than any token has.
local FOREIGN_BYTES = 1024

-- The start of its value, or nil if it is no string. The documented ACL allows only GET.
local function foreign_value(state)
  local value = redis.pcall('GETRANGE', state.lock_key, 0, FOREIGN_BYTES - 1)
  if is_refusal(value) then value = redis.pcall('GET', state.lock_key) end
  if is_refusal(value) and not is_wrong_type(value) then error({ refusal = value }) end
  return type(value) == 'string' and string.sub(value, 1, FOREIGN_BYTES) or nil
end

local function foreign_digest(state)
  local value = foreign_value(state)
  return value and redis.sha1hex(value)
end

local function describe_foreign(state, digest)
  local expires_in = call('PTTL', state.lock_key)
  return { expires_in = expires_in >= 0 and expires_in or nil, digest = digest }
end

local function delete_foreign(state)
  write(state, 'DEL', state.lock_key)
  state.foreign, state.freed, state.changed = false, state.freed + 1, true
end
