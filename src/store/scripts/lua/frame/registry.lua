-- The registry: one sorted set on each server, which never expires. It has the name of each lock,
-- scored by when to see whether that is idle, and two records with negative scores.
--
-- A Cluster's node has the first of the possible keys that lies in one of its slots.
--#include frame/base

local REGISTRIES = 64
local EPOCH_SCORE, CURSOR_SCORE = -1, -2
-- The score of a name that a scan has found: no script has written its record.
local FOUND_SCORE = 0

local function registry_key(prefix, number)
  return prefix .. '{locks:' .. number .. '}'
end

-- Returns its `key`, its `number` and its stored `epoch_text`, or nil if a script can reach none.
local function find_registry(prefix)
  for number = 1, REGISTRIES do
    local key = registry_key(prefix, number)
    local stored = redis.pcall('ZRANGEBYSCORE', key, EPOCH_SCORE, EPOCH_SCORE)
    if not is_refusal(stored) then return { key = key, number = tostring(number), epoch_text = stored[1] } end
  end
end

local function prefix_of(state)
  return string.match(state.key_base, '^[^{]*')
end

local function name_of(state)
  return string.sub(state.lock_key, #prefix_of(state) + 1)
end

-- Where scripts are confined to their slot, each lock is a registry to itself.
local function registry_of(state)
  if not state.registry then
    local own_key = state.key_base .. 'registry'
    state.registry = find_registry(prefix_of(state))
      or { key = own_key, epoch_text = call('ZRANGEBYSCORE', own_key, EPOCH_SCORE, EPOCH_SCORE)[1] }
  end
  return state.registry
end

-- An epoch that cannot be read is as good as lost.
local function stored_epoch(registry)
  return try_decode(registry.epoch_text) or {}
end

local function store_epoch(registry, epoch)
  if registry.epoch_text then call('ZREM', registry.key, registry.epoch_text) end
  registry.epoch_text = cjson.encode(epoch)
  call('ZADD', registry.key, EPOCH_SCORE, registry.epoch_text)
end
