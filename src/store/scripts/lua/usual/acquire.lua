-- The usual case, decided before the rest is defined: a plain `run` finds its lock free, with
-- nobody ahead, on a server that has forgotten nothing. It writes what the rest of acquire.lua
-- would, and leaves all else to that. Redis makes each function of a script anew at each call.
--
-- ARGV[4..] call, token, ttl, history, who, host, version, the longest quiet, the epochs and the floor in the host's
--           notes, round, waited, arrival (0 if it has none); with a fleet, its name and its mark's two keys
--#include usual/queue
repeat
  if ARGV[3] ~= 'usual' then break end
  local call_id, token, ttl, history, who, host, version, longest_quiet, noted_epochs, floor, round, waited, arrival,
    fleet, slot_mark_key, mark_key = unpack(ARGV, 4)
  local lock_key, state_key, leases_key, queue_key, waiters_key, receipt_key = unpack(KEYS)
  local format, value, fence, keep, kept, visit, server, born, epoch =
    unpack(redis.pcall('HMGET', state_key, 'format', 'value', 'fence', 'keep', 'kept', 'visit', 'server', 'born', 'epoch'))
  if format ~= '2' or value ~= '' or server == '' or kept == '' then break end
  if fleet and (redis.pcall('GET', slot_mark_key) or redis.pcall('GET', mark_key)) ~= fleet then break end

  local clock = redis.call('TIME')
  -- Printing a number costs as much as a command, so the time stays a text.
  local now_us_text = clock[1] .. string.sub('00000' .. clock[2], -6)
  local now_text = string.sub(now_us_text, 1, -4)
  local now_us, now = now_us_text + 0, now_text + 0
  local is_upkeep_due = now >= visit + 0 or now < visit - 3600000 or kept + 0 < now + history / 2
  local may_be_quiet = now < born + longest_quiet or noted_epochs ~= '*' and not string.find(noted_epochs, epoch, 1, true)
  if is_upkeep_due or may_be_quiet or floor + 0 >= now_us or fence + 0 >= now_us then break end
  local info = redis.pcall('INFO', 'replication')
  if type(info) ~= 'string' or not string.find(info, 'role:master', 1, true) then break end
  if not string.find(info, 'master_replid:' .. server, 1, true) then break end
  local key_base, queue = string.sub(state_key, 1, -6), redis.pcall('ZRANGE', queue_key, '0', '1', 'WITHSCORES')
  if queue.err or queue[1] and (queue[1] ~= call_id or queue[2] + 0 ~= arrival + 0) then break end
  local next_waiter = queue[3] and usual_waiter(key_base, queue[3])
  if queue[3] and not next_waiter or redis.pcall('PTTL', receipt_key) ~= -2 then break end
  local callers_key = key_base .. 'callers'
  local callers = redis.pcall('HMGET', callers_key, host, '{ends}')
  local at, calls = string.match(callers[1] or '', '"at":(%d+)'), string.match(callers[1] or '', '"calls":(%d+)')
  if not (at and calls and callers[2]) then break end

  local ends = tostring(now + ttl)
  if not redis.call('SET', lock_key, token, 'NX', 'PX', ttl) then break end
  if redis.pcall('ZADD', leases_key, ends, call_id .. ' ' .. token) ~= 1 then
    redis.call('DEL', lock_key)
    break
  end
  local hold = '{"phase":"held","mode":"exclusive","kind":"run","steps":0,"token":"' .. token .. '","call":"' .. call_id
    .. '","fence":"' .. now_us_text .. '","at":' .. now_text .. ',"ttl":' .. ttl .. ',"history":' .. history .. ',"who":' .. who
    .. ',"members":{"' .. call_id .. '":{"kind":"run","round":' .. round .. ',"call":"' .. call_id .. '","ttl":' .. ttl
    .. ',"ends":' .. ends .. '}}}'
  redis.call(
    'HSET', state_key, 'hold:' .. token, hold, 'value', token, 'mode', 'exclusive', 'holders', '1', 'leases', '1',
    'fence', now_us_text, 'clock', now_text, 'keep', tostring(math.max(keep, ends + history + 120000))
  )
  if round ~= '1' then
    redis.call('ZREM', queue_key, call_id)
    redis.pcall('HDEL', waiters_key, call_id)
    redis.call('DEL', key_base .. 'wake:' .. call_id, key_base .. 'here:' .. call_id)
  end
  -- As in lock/wake.lua, the next one is woken only if it would look late.
  if next_waiter and (next_waiter.due or math.huge) > now + 1600 then wake_usual_waiter(key_base, queue[3], now) end

  -- A call that has waited was counted in its first round, and another may have come from its host since.
  local call_field = '"call":"' .. string.sub(call_id, 1, 12) .. '"'
  local is_counted = string.find(callers[1], call_field, 1, true)
  if is_counted or round == '1' or at + 0 < now - waited then
    if not is_counted then at, calls = now - waited, calls + 1 end
    local caller = '{"host":' .. cjson.encode(host) .. ',' .. call_field .. ',"at":' .. at .. ',"calls":' .. calls
      .. ',"result":"ran","version":"' .. version .. '"}'
    local callers_end = tostring(math.max(callers[2], now + history))
    redis.pcall('HSET', callers_key, host, caller, '{ends}', callers_end)
    redis.pcall('PEXPIREAT', callers_key, callers_end)
  end
  return '{"is":"granted","kind":"run","now":"' .. now_us_text .. '","ends":' .. ends .. ',"hold":' .. hold .. '}'
until true
