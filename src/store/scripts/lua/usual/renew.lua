-- The usual case, as in usual/acquire.lua: a plain `run` that has the lock to itself renews in time.
--
-- ARGV[4..] call, token, ttl, history
repeat
  if ARGV[3] ~= 'usual' then break end
  local call_id, token, ttl, history = unpack(ARGV, 4)
  local lock_key, state_key, leases_key = unpack(KEYS)
  local format, leases, paused, last_write, keep, kept, visit, server, epoch, text = unpack(
    redis.pcall('HMGET', state_key, 'format', 'leases', 'paused', 'clock', 'keep', 'kept', 'visit', 'server', 'epoch', 'hold:' .. token)
  )
  if format ~= '2' or leases ~= '1' or paused ~= '' or server == '' or kept == '' then break end
  local _, hold = pcall(cjson.decode, text)
  local member = type(hold) == 'table' and hold.phase == 'held' and hold.members[call_id]
  if not member or member.lapsed then break end

  local clock = redis.call('TIME')
  local now_us = clock[1] * 1000000 + clock[2]
  local now = math.floor(now_us / 1000)
  local is_upkeep_due = now >= visit + 0 or kept + 0 < now + history / 2
  if now < last_write + 0 or now > member.ends or is_upkeep_due then break end
  local info = redis.pcall('INFO', 'replication')
  if type(info) ~= 'string' or not string.find(info, 'role:master', 1, true) then break end
  if not string.find(info, 'master_replid:' .. server, 1, true) or redis.pcall('GET', lock_key) ~= token then break end
  local prefix = string.match(state_key, '^[^{]*')
  local registry_key = prefix .. '{locks:' .. string.match(epoch, '^%d*') .. '}'
  if type(redis.pcall('ZSCORE', registry_key, string.sub(lock_key, #prefix + 1))) ~= 'string' then break end

  -- A full server judges a script by its first write, and allows this one.
  member.ends, hold.renewed, hold.spared_from, hold.spared_until = math.max(member.ends, now + ttl), now, nil, nil
  local ends = tostring(member.ends)
  redis.call('PEXPIREAT', lock_key, ends)
  if redis.pcall('ZADD', leases_key, 'XX', 'CH', ends, call_id .. ' ' .. token) ~= 1 then break end
  text = cjson.encode(hold)
  redis.call('HSET', state_key, 'hold:' .. token, text, 'clock', tostring(now), 'keep', tostring(math.max(keep, member.ends + history + 120000)))
  return '{"is":"granted","kind":"run","now":"' .. string.format('%.0f', now_us) .. '","ends":' .. ends .. ',"hold":' .. text .. '}'
until true
