-- Holds and their members: reading them, and noting changes for commit.
--
-- Each member has a lease, and a hold lasts while it has a member. Owners and the floor are in the
-- hold's own record. Steps can be many, so each has a record to itself. The sorted set `leases`
-- only says where to look: it can be rebuilt from the records.
--#include frame/base

local function capacity(wish)
  return wish.mode == 'shared' and math.huge or wish.slots or 1
end

-- The same for all that can hold the lock together.
local function mode_name(wish)
  return wish.mode .. (wish.slots or '')
end

local function read_hold(state, token)
  if state.holds[token] == nil then
    local text = state.lock.holders > 0 and not state.has_all_leases and call('HGET', state.state_key, 'hold:' .. token)
    local hold = text and decode(text, 'a hold')
    local is_whole = not hold or type(hold.members) == 'table' and tonumber(hold.fence) and hold.at and hold.who
    if not is_whole then error('a hold lacks a field', 0) end
    state.holds[token] = hold
  end
  return state.holds[token] or nil
end

local function lease_name(hold, id)
  return id .. ' ' .. hold.token
end

local function read_member(state, hold, id)
  if hold.members[id] or hold.steps == 0 then return hold.members[id] end
  local lease = lease_name(hold, id)
  if state.steps[lease] == nil then
    local text = not state.has_all_leases and call('HGET', state.state_key, 'step:' .. lease)
    state.steps[lease] = text and decode(text, 'a step')
  end
  return state.steps[lease] or nil
end

-- A member to keep, or false to drop the one with this id.
local function put_member(state, hold, id, member)
  local lease, before = lease_name(hold, id), read_member(state, hold, id)
  if not (member or before) then return end
  local gain = (member and 1 or 0) - (before and 1 or 0)
  if (member or before).kind == 'join' then
    if member then member.id, member.token = id, hold.token end
    state.steps[lease], hold.steps = member, hold.steps + gain
    write_field(state, 'step:' .. lease, member)
  else
    hold.members[id] = member or nil
  end
  state.lock.leases, state.lease_ends[lease] = state.lock.leases + gain, member and member.ends
  write_field(state, 'hold:' .. hold.token, hold)
end

-- The leases that this command finds, and all that this script has set: each as `id`, `token` and
-- `ends`, the earliest first.
local function find_leases(state, command, from, to)
  local leases = {}
  local function add(name, ends)
    local id, token = string.match(name, '^(%S+) (.+)$')
    leases[#leases + 1] = { name = name, id = id or error('a lease is not readable', 0), token = token, ends = tonumber(ends) }
  end
  local stored = state.lock.leases > 0 and not state.has_all_leases and call(command, state.leases_key, from, to, 'WITHSCORES') or {}
  for index = 1, #stored, 2 do
    if state.lease_ends[stored[index]] == nil then add(stored[index], stored[index + 1]) end
  end
  for name, ends in pairs(state.lease_ends) do
    if ends then add(name, ends) end
  end
  table.sort(leases, function(one, other) return one.ends < other.ends or one.ends == other.ends and one.name < other.name end)
  return leases
end

local function all_leases(state)
  return find_leases(state, 'ZRANGE', 0, -1)
end

-- The lease that ends first (direction 1) or last (-1).
local function outermost_lease(state, direction)
  local reach = 0
  for _ in pairs(state.lease_ends) do reach = reach + 1 end
  if direction == 1 then return find_leases(state, 'ZRANGE', 0, reach)[1] end
  local leases = find_leases(state, 'ZRANGE', -1 - reach, -1)
  return leases[#leases]
end

local function hold_of(state, lease)
  return read_hold(state, lease.token) or error('a lease has no hold', 0)
end

local function all_holds(state)
  local holds, is_listed = {}, {}
  for _, lease in ipairs(all_leases(state)) do
    if not is_listed[lease.token] then holds[#holds + 1], is_listed[lease.token] = hold_of(state, lease), true end
  end
  return holds
end

-- In a fixed order, so that what is recorded of them is the same on every server.
local function member_ids(state, hold)
  local ids = {}
  for id in pairs(hold.members) do ids[#ids + 1] = id end
  for _, lease in ipairs(hold.steps > 0 and all_leases(state) or {}) do
    if lease.token == hold.token and not hold.members[lease.id] then ids[#ids + 1] = lease.id end
  end
  table.sort(ids)
  return ids
end

local function hold_ends(state, hold)
  if hold.steps > 0 and state.lock.holders == 1 then return outermost_lease(state, -1).ends end
  local ends = 0
  for _, id in ipairs(member_ids(state, hold)) do ends = math.max(ends, read_member(state, hold, id).ends) end
  return ends
end

-- What others may know of a hold.
local function describe_hold(hold, ends)
  return {
    who = hold.who, mode = hold.mode, slots = hold.slots, slot = hold.slot, fence = hold.fence, at = hold.at,
    ends = ends, phase = hold.phase, eviction = hold.eviction,
    lingers = hold.steps == 0 and next(hold.members) == 'floor' and not next(hold.members, 'floor') or nil,
  }
end

-- The eviction of this hold or, as its release tells, of another lock of the same job.
local function eviction_of(state, hold, outcome)
  return hold.eviction or outcome == 'evicted' and state.request.eviction or nil
end

local function has_member(hold, kinds)
  for _, member in pairs(hold.members) do
    if kinds[member.kind] then return true end
  end
  return kinds.join and hold.steps > 0
end

-- The members that `acquire` makes, and that a token releases.
local OWNERS = { plain = true, pid = true }

-- A plain acquire has no process, so every call with its token speaks for one member.
local function member_id(request)
  return request.kind == 'plain' and 'plain' or request.call
end

-- The hold that this call is a member of, its own or one that it joined, and that member.
local function find_membership(state)
  local request = state.request
  for index = 0, #request.inherited do
    local hold = read_hold(state, index == 0 and request.token or request.inherited[index].token)
    local member = hold and read_member(state, hold, member_id(request))
    if member then return hold, member end
  end
end

-- `lock.taken` has a digit for each slot: 0 if it is free, 1 if it is held, 2 if it is offered.
local function mark_slot(state, hold, digit)
  if not hold.slot then return end
  local taken = state.lock.taken
  state.lock.taken = string.sub(taken, 1, hold.slot) .. digit .. string.sub(taken, hold.slot + 2)
end

-- `lock.armed` counts the holds in which a lapse may pause the lock.
local function set_armed(state, hold, is_armed)
  local armed = (state.lock.armed or 0) + (is_armed and 1 or 0) - (hold.is_armed and 1 or 0)
  state.lock.armed, hold.is_armed = armed > 0 and armed or nil, is_armed
end

local function next_fence(state)
  return digits(math.max(state.now_us, state.lock.fence + 1, ((state.request.notes or {}).floor or 0) + 1))
end

local function raise_fence(state, fence)
  if tonumber(fence) > tonumber(state.lock.fence) then state.lock.fence, state.changed = fence, true end
end
