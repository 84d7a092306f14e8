-- The usual case, as in usual/acquire.lua: a plain `run` has succeeded.
--
-- ARGV[4..] call, token, who
--#include usual/queue
repeat
  if ARGV[3] ~= 'usual' then break end
  local call_id, token, who = unpack(ARGV, 4)
  local lock_key, state_key, leases_key, queue_key, _, receipt_key = unpack(KEYS)
  local format, leases, paused, last_write, keep, kept, counted, successes, text = unpack(
    redis.pcall('HMGET', state_key, 'format', 'leases', 'paused', 'clock', 'keep', 'kept', 'counted', 'successes', 'hold:' .. token)
  )
  if format ~= '2' or leases ~= '1' or paused ~= '' or counted ~= 'writers' then break end
  local _, hold = pcall(cjson.decode, text)
  local member = type(hold) == 'table' and hold.phase == 'held' and hold.members[call_id]
  -- A step that would have paused the lock has had its record kept for ever.
  if not member or hold.history == 0 or keep == '99999999999999' then break end

  local clock = redis.call('TIME')
  local now_us_text = clock[1] .. string.sub('00000' .. clock[2], -6)
  local ended = string.sub(now_us_text, 1, -4)
  local now = ended + 0
  if now < last_write + 0 or now > member.ends then break end
  local key_base, queue = string.sub(state_key, 1, -6), redis.pcall('ZRANGE', queue_key, '0', '0')
  if queue.err or queue[1] and not usual_waiter(key_base, queue[1]) or redis.pcall('GET', lock_key) ~= token then break end

  local entry = '{"kind":"run","outcome":"exited","exit_code":0,"fence":"' .. hold.fence .. '","at":' .. hold.at
    .. ',"ended":' .. ended .. ',"who":' .. who .. '}'
  kept, successes = tostring(math.max(kept, now + hold.history)), (tonumber(successes) or 0) + 1
  redis.call('DEL', lock_key, leases_key)
  redis.call(
    'HSET', state_key, 'value', '', 'mode', '', 'holders', '0', 'leases', '0', 'clock', ended, 'kept', kept,
    'success', ended, 'successes', tostring(successes), 'last', entry
  )
  redis.call('HDEL', state_key, 'hold:' .. token)
  redis.call('SET', receipt_key, '{"how":"released"}', 'PX', '120000')
  if queue[1] then wake_usual_waiter(key_base, queue[1], now) end

  local log_key = key_base .. 'log'
  redis.pcall('ZADD', log_key, '-' .. ended, entry)
  redis.pcall('PEXPIREAT', log_key, kept)
  redis.pcall('PEXPIREAT', key_base .. 'trouble', kept)
  -- Readers stop at a thousand entries, so the oldest can go sixteen at a time.
  local dropped = successes % 16 == 0 and redis.pcall('ZRANGE', log_key, '1000', '-1')
  if dropped and dropped[1] then redis.pcall('ZREM', log_key, unpack(dropped)) end
  return '{"is":"released","now":"' .. now_us_text .. '"}'
until true
