-- What the usual case knows of the queue: a waiter that is present, and wants the lock for itself.
-- The times are SILENT, and twice that.

-- Its record, or nil if lock/queue.lua has to judge it.
local function usual_waiter(key_base, call_id)
  local _, waiter = pcall(cjson.decode, redis.pcall('HGET', key_base .. 'waiters', call_id))
  local left = tonumber(redis.pcall('PTTL', key_base .. 'here:' .. call_id)) or -1
  local is_usual = type(waiter) == 'table' and waiter.arrival and waiter.mode == 'exclusive' and not waiter.revision
  return is_usual and left >= 0 and left <= 8400 and waiter
end

local function wake_usual_waiter(key_base, call_id, now)
  redis.pcall('RPUSH', key_base .. 'wake:' .. call_id, '')
  redis.pcall('PEXPIREAT', key_base .. 'wake:' .. call_id, tostring(now + 4200))
end
